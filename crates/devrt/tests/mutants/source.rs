//! Finds the directives of a C or C++ file, their clauses, and the code that they govern.

use std::ops::{Range, RangeInclusive};

pub struct Source {
    pub text: String,
    /// The same, with comments, strings and line continuations made into spaces.
    code: String,
}

/// One `#pragma omp`.
pub struct Directive<'s> {
    pub span: Range<usize>,
    /// Those of its name too.
    pub clauses: Vec<Clause<'s>>,
}

pub struct Clause<'s> {
    pub span: Range<usize>,
    pub name: &'s str,
    /// What is in its brackets.
    pub argument: &'s str,
}

fn is_in_a_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_a_word(c)).filter(|it| !it.is_empty())
}

impl Source {
    pub fn new(text: String) -> Self {
        let (mut code, mut rest) = (String::new(), text.as_str());
        while let Some(first) = rest.chars().next() {
            let hidden = match first {
                '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                '\\' if rest.starts_with("\\\n") => 2,
                '"' | '\'' => {
                    let mut is_escaped = true;
                    let ends = |c| {
                        let is_end = c == first && !is_escaped;
                        is_escaped = c == '\\' && !is_escaped;
                        is_end
                    };
                    rest.find(ends).map_or(1, |end| end + 1)
                }
                _ => 0,
            };
            match hidden {
                0 => code.push(first),
                _ => code.push_str(&" ".repeat(hidden)),
            }
            rest = &rest[hidden.max(first.len_utf8())..];
        }
        Self { text, code }
    }

    pub fn directives(&self) -> Vec<Directive<'_>> {
        let each = |(start, opening): (usize, &str)| {
            let end = self.end_of_line(start);
            Directive {
                span: start..end,
                clauses: self.clauses(start + opening.len()..end),
            }
        };
        self.code.match_indices("#pragma omp ").map(each).collect()
    }

    /// The uses of a macro or a function, but not its definition as a macro.
    pub fn calls(&self, name: &str) -> Vec<Clause<'_>> {
        let starts = self.code.match_indices(name).map(|(start, _)| start);
        let uses = starts.filter(|&start| !self.code[..start].ends_with("#define "));
        uses.map(|start| self.clause_at(start)).collect()
    }

    fn clauses(&self, mut span: Range<usize>) -> Vec<Clause<'_>> {
        let mut clauses = Vec::new();
        while let Some(skipped) = self.code[span.clone()].find(is_in_a_word) {
            let clause = self.clause_at(span.start + skipped);
            span.start = clause.span.end;
            clauses.push(clause);
        }
        clauses
    }

    fn clause_at(&self, start: usize) -> Clause<'_> {
        let name = words(&self.code[start..]).next().unwrap();
        let after = start + name.len();
        let (argument, end) = match self.code[after..].starts_with('(') {
            true => {
                let close = self.closing(after + 1);
                (&self.code[after + 1..close], close + 1)
            }
            false => ("", after),
        };
        Clause {
            span: start..end,
            name,
            argument,
        }
    }

    /// A directive with the statement after it.
    pub fn construct(&self, directive: &Directive) -> RangeInclusive<u64> {
        let mut at = directive.span.end;
        loop {
            at += self.code[at..].find(['#', ';', '(', '{']).unwrap();
            at = match self.code.as_bytes()[at] {
                b'#' => self.end_of_line(at),
                b'(' => self.closing(at + 1),
                b'{' => return self.lines(directive.span.start..self.closing(at + 1)),
                _ => return self.lines(directive.span.start..at),
            };
        }
    }

    /// The innermost braces around a place.
    pub fn block_around(&self, at: usize) -> RangeInclusive<u64> {
        let mut openings = self.code[..at].rmatch_indices('{').map(|(start, _)| start);
        let start = openings.find(|start| self.closing(start + 1) > at).unwrap();
        self.lines(start..self.closing(at))
    }

    pub fn lines(&self, span: Range<usize>) -> RangeInclusive<u64> {
        let line = |at| 1 + self.text[..at].matches('\n').count() as u64;
        line(span.start)..=line(span.end)
    }

    /// The text with `span` replaced. Every line keeps its number.
    pub fn replacing(&self, span: Range<usize>, new: &str) -> String {
        let breaks = " \\\n".repeat(self.text[span.clone()].matches('\n').count());
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        format!("{before}{new}{breaks}{after}")
    }

    /// A span in one line, without comments.
    pub fn quoted(&self, span: Range<usize>) -> String {
        Vec::from_iter(self.code[span].split_whitespace()).join(" ")
    }

    fn end_of_line(&self, at: usize) -> usize {
        let line = self.code[at..].lines().next().unwrap_or_default();
        at + line.trim_end().len()
    }

    /// The first bracket from `at` on that closes one before it.
    fn closing(&self, at: usize) -> usize {
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            depth < 0
        };
        at + self.code[at..].find(closes).expect("the brackets match")
    }
}

impl Directive<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.clauses.iter().any(|it| it.name == name)
    }

    pub fn is(&self, name: &str) -> bool {
        self.clauses[0].name == name
    }
}

impl<'s> Clause<'s> {
    /// What stands before its colon, and its list.
    pub fn parts(&self) -> (&'s str, &'s str) {
        let outside = self.argument.split('[').next().unwrap_or_default();
        match outside.find(" : ").or_else(|| outside.find(": ")) {
            Some(at) => (&outside[..at], &self.argument[at + 2..]),
            None => ("", self.argument),
        }
    }

    /// The names of its items, without their sections.
    pub fn variables(&self) -> Vec<String> {
        let items = self.parts().1.split(',');
        let name = |item| words(item).next().map(String::from);
        items.filter_map(name).collect()
    }
}
