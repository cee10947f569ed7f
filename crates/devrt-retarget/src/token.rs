//! Cuts IR text into statements of tokens, so that strings and comments are never rewritten.

use logos::Logos;

use crate::Error;

#[derive(Clone, Copy, Debug, Logos, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub enum Kind {
    #[regex(r#"@([-\w$.]+|"[^"]*")"#)]
    Global,
    #[regex(r#"%([-\w$.]+|"[^"]*")"#)]
    Local,
    #[regex(r#"([-\w$.]+|"[^"]*"):"#)]
    Label,
    #[regex(r"![-\w$.]*")]
    Metadata,
    #[regex(r"#\w+")]
    AttributeGroup,
    #[regex(r#"c?"[^"]*""#)]
    String,
    #[regex(r"[a-zA-Z_$][\w$.]*")]
    Word,
    #[regex(r"-?[0-9][\w.+-]*")]
    Number,
    #[regex(r"[=,*()\[\]{}<>|]|\.\.\.")]
    Punctuation,
    #[token("\n")]
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    /// The text without its sigil and quotes.
    pub fn name(self) -> &'a str {
        self.text.trim_start_matches(['@', '%']).trim_matches('"')
    }

    pub fn is_integer_type(self) -> bool {
        let bits = self.text.strip_prefix('i');
        bits.is_some_and(|bits| bits.parse::<u32>().is_ok())
    }
}

/// One line, or the several of a `switch`. It has at least one token.
pub struct Statement<'a> {
    pub line: usize,
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Statement<'a> {
    pub fn first(&self) -> Token<'a> {
        self.tokens[0]
    }

    pub fn has(&self, text: &str) -> bool {
        self.tokens.iter().any(|token| token.text == text)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Token<'a>> {
        self.tokens
            .iter()
            .copied()
            .filter(move |token| token.kind == kind)
    }

    pub fn unknown(&self, what: &str) -> Error {
        Error::Unknown {
            line: self.line,
            what: what.to_owned(),
        }
    }
}

pub fn statements(text: &str) -> Result<Vec<Statement<'_>>, Error> {
    let (mut statements, mut tokens) = (Vec::new(), Vec::new());
    let (mut line, mut open_brackets) = (1, 0usize);
    let mut lexer = Kind::lexer(text);
    while let Some(kind) = lexer.next() {
        let token = Token {
            kind: kind.map_err(|()| Error::Malformed(line))?,
            text: lexer.slice(),
        };
        match token.text {
            "[" => open_brackets += 1,
            "]" => open_brackets = open_brackets.checked_sub(1).ok_or(Error::Malformed(line))?,
            _ => {}
        }
        if token.kind != Kind::Newline {
            tokens.push(token);
            continue;
        }
        if open_brackets == 0 && !tokens.is_empty() {
            statements.push(Statement {
                line,
                tokens: std::mem::take(&mut tokens),
            });
        }
        line += 1;
    }
    if !tokens.is_empty() {
        statements.push(Statement { line, tokens });
    }
    Ok(statements)
}

/// The length of the parenthesised group that `tokens` starts with, or 0.
pub fn group_length(tokens: &[Token]) -> usize {
    if tokens.first().is_none_or(|token| token.text != "(") {
        return 0;
    }
    let mut depth = 0;
    let closing = tokens.iter().position(|token| {
        depth += i64::from(token.text == "(") - i64::from(token.text == ")");
        depth == 0
    });
    closing.map_or(tokens.len(), |index| index + 1)
}
