//! Splits PTX text into tokens, with one token of look-ahead.

use logos::Logos;

use crate::{Error, limits};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub enum Kind {
    /// A name or mnemonic, with any dotted suffixes: `%tid.x`, `ld.shared::cta.u32`.
    #[regex(r"([A-Za-z_$]|%[A-Za-z_$])[A-Za-z0-9_$]*(\.[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*)*")]
    Word,
    #[regex(r"\.[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z0-9_]+)*")]
    Directive,
    #[regex(r"(0[xX][0-9A-Fa-f]+|0[bB][01]+|[0-9]+)U?")]
    Integer,
    #[regex(r"0[fF][0-9A-Fa-f]{8}|0[dD][0-9A-Fa-f]{16}")]
    FloatBits,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Decimal,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
    #[regex(r"[-+*/%&|^~!?:;,=<>@(){}\[\]]|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Punctuation,
    /// Characters that form no token.
    Invalid,
    End,
}

pub struct Tokens<'a> {
    lexer: logos::Lexer<'a, Kind>,
    kind: Kind,
    text: &'a str,
    line: u32,
    /// The offset up to which `line` has counted.
    counted: usize,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self {
            lexer: Kind::lexer(text),
            kind: Kind::End,
            text: "",
            line: 1,
            counted: 0,
            depth: 0,
        };
        tokens.advance();
        tokens
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn peek(&self) -> &'a str {
        self.text
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    /// Whether a name is next, other than that of PTX's one predefined constant.
    pub fn at_name(&self) -> bool {
        self.kind == Kind::Word && self.text != "WARP_SZ"
    }

    /// Moves on, and returns the token that was next.
    pub fn advance(&mut self) -> &'a str {
        self.kind = match self.lexer.next() {
            Some(token) => token.unwrap_or(Kind::Invalid),
            None => Kind::End,
        };
        let start = self.lexer.span().start;
        let passed = &self.lexer.source().as_bytes()[self.counted..start];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.counted = start;
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    /// Takes a token of this kind, which an error calls `what`.
    pub fn take(&mut self, kind: Kind, what: &str) -> Result<&'a str, Error> {
        if self.kind == kind {
            Ok(self.advance())
        } else {
            Err(self.expected(what))
        }
    }

    pub fn name(&mut self) -> Result<&'a str, Error> {
        self.take(Kind::Word, "a name")
    }

    /// Takes an integer literal that fits `T`.
    pub fn integer<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let text = self.take(Kind::Integer, "an integer")?;
        let (digits, radix) = match text.trim_end_matches('U') {
            digits if digits.len() < 2 || !digits.starts_with('0') => (digits, 10),
            digits if digits[1..].starts_with(['x', 'X']) => (&digits[2..], 16),
            digits if digits[1..].starts_with(['b', 'B']) => (&digits[2..], 2),
            digits => (digits, 8),
        };
        u64::from_str_radix(digits, radix)
            .ok()
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| self.error(format!("the number `{text:.40}` is out of range")))
    }

    /// Takes every token up to and including `last`.
    pub fn skip_past(&mut self, last: &str) -> Result<(), Error> {
        while self.kind != Kind::End && self.text != last {
            self.advance();
        }
        self.expect(last)
    }

    /// Parses `item, item, ...` up to and including `close`. There may be no item.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs `parse` one level deeper. All recursion goes through here, which bounds the stack.
    pub fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == limits::NESTING {
            return Err(self.error(format!(
                "nesting is deeper than the limit of {} levels",
                limits::NESTING
            )));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn expected(&self, what: &str) -> Error {
        self.error(match self.kind {
            Kind::End => format!("expected {what}, but the text ends"),
            _ => format!("expected {what}, found `{:.40}`", self.text),
        })
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::Syntax {
            line: self.line,
            message: message.into(),
        }
    }
}
