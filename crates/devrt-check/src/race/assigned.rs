//! Names a variable from the source line that writes it.
//!
//! Line tables hold no names of local variables, but a line mostly assigns to just one.

use std::collections::BTreeSet;

use devrt_finding::{Location, SourceLine};

use crate::location::lines_from;

/// In lines. A statement further from its directive is likely to be another's.
const LONGEST_CONSTRUCT: usize = 12;

/// The one variable that `write` assigns to or, of several, the one that `other` mentions too.
pub fn variable(write: &Location, other: &Location) -> Option<String> {
    let (write, other) = (text_of(write)?, text_of(other).unwrap_or_default());
    let mut names = targets(&write);
    if names.len() > 1 {
        names.retain(|name| words(&other).any(|word| word == *name));
    }
    let name = names.pop_first().filter(|_| names.is_empty());
    name.map(str::to_owned)
}

/// Whether a statement on this line names the variable that `item` is, or is a part of.
pub fn is_named_at(location: &Location, item: &str) -> bool {
    let text = text_of(location).filter(|text| !text.trim_start().starts_with('#'));
    let name = words(item).find(|word| !word.is_empty() && *word != "this");
    text.is_some_and(|text| words(&text).any(|word| Some(word) == name))
}

/// The optimiser drops the line of an access that it merges or moves, which is then laid to the
/// directive. This gives the first statement below that assigns to the variable, or else names it.
pub fn statement_for(location: Location, item: &str, writes: bool) -> Location {
    let below = || {
        let Location::Source(lines) = &location else {
            return None;
        };
        let (start, name) = (lines.first()?, words(item).find(|word| !word.is_empty())?);
        let mut texts = lines_from(start)?.take(LONGEST_CONSTRUCT).peekable();
        texts
            .peek()
            .filter(|text| text.trim_start().starts_with("#pragma"))?;
        let mut is_continued = false;
        let down = texts.position(|text| {
            let is_directive = is_continued || text.trim_start().starts_with('#');
            is_continued = is_directive && text.trim_end().ends_with('\\');
            !is_directive
                && match writes {
                    true => targets(&text).contains(name),
                    false => words(&text).any(|word| word == name),
                }
        })?;
        let line = start.line + down as u32;
        Some(Location::Source(vec![SourceLine {
            line,
            ..start.clone()
        }]))
    };
    below().unwrap_or(location)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_name(it))
}

fn text_of(location: &Location) -> Option<String> {
    let Location::Source(lines) = location else {
        return None;
    };
    lines_from(lines.first()?)?.next()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The names before an `=`, `+=` or the like, or beside a `++` or `--`.
fn targets(line: &str) -> BTreeSet<&str> {
    let code = line.split("//").next().unwrap_or(line);
    let (mut names, mut rest) = (BTreeSet::new(), code);
    while let Some(start) = rest
        .find(is_in_name)
        .filter(|_| !code.trim_start().starts_with('#'))
    {
        let before = code[..code.len() - rest.len() + start].trim_end();
        let length = rest[start..].find(|it| !is_in_name(it));
        let name;
        (name, rest) = rest[start..].split_at(length.unwrap_or(rest.len() - start));
        let after = past_parts(rest);
        let operator = after.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
        let operator = ["<<", ">>"]
            .iter()
            .fold(operator, |it, shift| it.trim_start_matches(shift));
        let is_assigned = operator.starts_with('=') && !operator.starts_with("==")
            || ["++", "--"]
                .iter()
                .any(|it| after.starts_with(it) || before.ends_with(it));
        if is_assigned && !before.ends_with('.') && !before.ends_with("->") {
            names.insert(name);
        }
    }
    names
}

/// Skips the subscripts and members after a name.
fn past_parts(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if let Some(member) = text.strip_prefix('.').or(text.strip_prefix("->")) {
            text = member.trim_start_matches(is_in_name);
        } else if text.starts_with('[') {
            let mut depth = 0;
            let end = text.find(|it| {
                depth += i32::from(it == '[') - i32::from(it == ']');
                depth == 0
            });
            text = end.map_or("", |end| &text[end + 1..]);
        } else {
            return text;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_assigned_is_a_target() {
        for (line, expected) in [
            ("  tmp = a[i] + 1; // x = 2", "tmp"),
            ("for (j = 0; j <= n; ++j)", "j"),
            (
                "if (a == b && c != d || e >= f) cell[k[i]].mass <<= 2;",
                "cell",
            ),
            ("p->count++, total -= größe;", "p total"),
            ("#pragma omp for linear(i = 1)", ""),
            ("x[", ""),
        ] {
            assert_eq!(Vec::from_iter(targets(line)).join(" "), expected, "{line}");
        }
    }
}
