//! Reads just enough of a C or C++ construct to see that all its threads update a variable.
//!
//! It follows blocks, `for` loops and the directives that start or share out work. At anything else
//! that could keep a thread from the update, it gives up.

pub const MOST_LINES: usize = 400;
const DEEPEST_NESTING: u32 = 32;

/// Who shares the variable at its update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sharers {
    pub teams: bool,
    pub threads: bool,
}

/// A word, or one other character. A preprocessor line starts with `#` and ends with a line break.
#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    line: u32,
}

enum Search {
    Found(u32, Sharers),
    GivenUp,
}

/// `text` starts with a `target` directive. Gives the update's line, counted from 0, if the update
/// is the construct's first use of `name`.
pub fn update_by_all(text: &str, name: &str) -> Option<(u32, Sharers)> {
    let tokens = tokens(text);
    let mut reader = Reader {
        rest: &tokens,
        name,
    };
    reader
        .starts_with(&["#", "pragma", "omp", "target"])
        .then_some(())?;
    match reader.statement(Sharers::default(), 0) {
        Err(Search::Found(line, sharers)) => Some((line, sharers)),
        _ => None,
    }
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line, mut in_directive) = (Vec::new(), text, 0, false);
    while let Some(first) = rest.chars().next() {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        let past = |end: &str| {
            rest[1..]
                .find(end)
                .map_or(rest.len(), |at| 1 + at + end.len())
        };
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => (past("*/"), false),
            '\\' if in_directive => (past("\n"), false),
            '"' | '\'' => (length_of_literal(rest), true),
            '\n' => (1, std::mem::take(&mut in_directive)),
            _ if is_in_word(first) => (rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let text;
        (text, rest) = rest.split_at(length);
        tokens.extend(is_token.then_some(Token { text, line }));
        line += text.matches('\n').count() as u32;
        in_directive |= text == "#";
    }
    tokens
}

fn length_of_literal(text: &str) -> usize {
    let (quote, mut is_escaped) = (text.as_bytes()[0], false);
    let end = text.bytes().skip(1).position(|byte| {
        let is_end = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map_or(text.len(), |end| end + 2)
}

struct Reader<'r> {
    rest: &'r [Token<'r>],
    name: &'r str,
}

fn has(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| words.contains(&token.text))
}

impl<'r> Reader<'r> {
    fn starts_with(&self, words: &[&str]) -> bool {
        let first = self.rest.iter().take(words.len());
        first.map(|it| it.text).eq(words.iter().copied())
    }

    /// The tokens up to and with the first of `ends` that is outside all brackets.
    fn take_through(&mut self, ends: &[&str]) -> Result<&'r [Token<'r>], Search> {
        let mut depth = 0;
        let last = self.rest.iter().position(|token| {
            depth += i32::from(["(", "[", "{"].contains(&token.text));
            depth -= i32::from([")", "]", "}"].contains(&token.text));
            depth == 0 && ends.contains(&token.text)
        });
        let taken;
        (taken, self.rest) = self.rest.split_at(last.ok_or(Search::GivenUp)? + 1);
        Ok(taken)
    }

    /// Returns if the statement has ended without a use of the variable.
    fn statement(&mut self, sharers: Sharers, depth: u32) -> Result<(), Search> {
        let first = self.rest.first().filter(|_| depth < DEEPEST_NESTING);
        let passed = match first.ok_or(Search::GivenUp)?.text {
            "#" => {
                let sharers = self.directive(sharers)?;
                return self.statement(sharers, depth + 1);
            }
            "{" => {
                self.rest = &self.rest[1..];
                while !self.starts_with(&["}"]) {
                    self.statement(sharers, depth + 1)?;
                }
                self.rest = &self.rest[1..];
                return Ok(());
            }
            "for" if !has(self.take_through(&[")"])?, &[self.name]) => {
                return self.statement(sharers, depth + 1);
            }
            "for" | "do" => return Err(Search::GivenUp),
            _ => self.take_through(&[";", "}"])?,
        };
        if self.is_update(passed) && sharers != Sharers::default() {
            return Err(Search::Found(passed[0].line, sharers));
        }
        match has(
            passed,
            &[self.name, "continue", "break", "return", "goto", "#"],
        ) {
            true => Err(Search::GivenUp),
            false => Ok(()),
        }
    }

    /// Who shares the variable in the statement that follows.
    fn directive(&mut self, outer: Sharers) -> Result<Sharers, Search> {
        let spreading = [
            "target",
            "teams",
            "distribute",
            "parallel",
            "for",
            "loop",
            "simd",
        ];
        let is_known = spreading
            .iter()
            .any(|it| self.starts_with(&["#", "pragma", "omp", it]));
        let words = self.take_through(&["\n"])?;
        let is_limited = words
            .windows(3)
            .any(|it| it[0].text == "(" && it[1].text == "1");
        let is_named = has(words, &[self.name]);
        let is_doubtful = has(
            words,
            &[
                "if",
                "default",
                "defaultmap",
                "sections",
                "masked",
                "master",
            ],
        );
        // An inner reduction still adds its total to the variable that the outer threads share.
        if !is_known || is_doubtful || is_named && !is_reduced(words, self.name) {
            return Err(Search::GivenUp);
        }
        let adds = |word| !is_named && !is_limited && has(words, &[word]);
        Ok(Sharers {
            teams: outer.teams && !is_named || adds("teams"),
            threads: outer.threads && (!is_named || has(words, &["parallel"])) || adds("parallel"),
        })
    }

    fn is_update(&self, statement: &[Token]) -> bool {
        match Vec::from_iter(statement.iter().map(|it| it.text))[..] {
            [name, "+", "+", ";"] | [name, "-", "-", ";"] => name == self.name,
            ["+", "+", name, ";"] | ["-", "-", name, ";"] => name == self.name,
            [name, "+" | "-" | "*" | "/" | "&" | "|" | "^", "=", ..] => name == self.name,
            [name, "=", ref value @ ..] => name == self.name && value.contains(&name),
            _ => false,
        }
    }
}

/// Whether each clause that names the variable is a `reduction`.
fn is_reduced(words: &[Token], name: &str) -> bool {
    let mut clauses = words.split_inclusive(|it| it.text == ")");
    clauses.all(|clause| !has(clause, &[name]) || has(clause, &["reduction"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOOP: &str = "#pragma omp target teams distribute parallel for";

    fn line_in(clauses: &str, body: &str) -> Option<u32> {
        let text = format!("{LOOP} {clauses}\nfor (int i = 0; i < n; i++)\n{body}\nsum += 1;");
        update_by_all(&text, "sum").map(|(line, _)| line)
    }

    #[test]
    fn an_update_that_each_thread_makes_is_found() {
        assert_eq!(line_in("", "sum += a[i];"), Some(2));
        assert_eq!(line_in("\\\r\n map(a)", "sum = fmax(sum, a[i]);"), Some(3));
        let body = "{ /* sum\n*/ if (i) { f(\"}\\\"sum\"); }\nfor (;;) ++sum; }";
        assert_eq!(line_in("", body), Some(4));
    }

    #[test]
    fn nothing_else_is() {
        for (clauses, body) in [
            ("", "a[i] = sum;"),
            ("", "a[i] = 0;"),
            ("", "if (a[i]) sum++;"),
            ("", "if (a[i]) f(); else sum++;"),
            ("", "{ if (i) continue; sum++; }"),
            ("", "{ sum = 0; sum += i; }"),
            ("", "{ int sum = 1; sum += i; }"),
            ("", "#pragma omp atomic\nsum++;"),
            ("", "{\n#if 0\nsum++;\n#endif\n}"),
            ("", "{ sum.part += 1"),
            ("firstprivate(sum)", "sum++;"),
            ("reduction(+ : sum)", "sum++;"),
            ("if (parallel : n > 9)", "sum++;"),
            ("num_teams(1) thread_limit(1)", "sum++;"),
        ] {
            assert_eq!(line_in(clauses, body), None, "{clauses} {body}");
        }
        assert_eq!(update_by_all("#pragma omp target\nsum++;", "sum"), None);
    }
}
