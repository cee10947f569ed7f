//! Reads the lists of headers that compilers write.

use std::{iter, mem};

/// The prerequisites in a makefile fragment, as `-MD` writes one. Any text gives some answer.
pub fn parse(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut word = String::new();
    let mut past_targets = false;
    let mut chars = text.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        if c == '\\' {
            let more = iter::from_fn(|| chars.next_if_eq(&'\\')).count();
            // Backslashes are doubled only before a space, which an odd one then escapes.
            let before_space = chars.peek() == Some(&' ');
            word.extend(iter::repeat_n(
                '\\',
                if before_space { more.div_ceil(2) } else { more },
            ));
            if before_space && more % 2 == 1 {
                continue;
            }
        }
        let next = chars.peek().copied();
        let continues_line = c == '\\' && matches!(next, Some('\n' | '\r'));
        match (c, next) {
            ('\\', Some(' ' | '#')) | ('$', Some('$')) => word.extend(chars.next()),
            (':', Some(' ' | '\t' | '\r' | '\n')) if !past_targets => {
                word.clear();
                past_targets = true;
            }
            _ if continues_line || c.is_ascii_whitespace() => {
                let word = mem::take(&mut word);
                paths.extend((past_targets && !word.is_empty()).then_some(word));
                if continues_line {
                    chars.next_if_eq(&'\r');
                    chars.next_if_eq(&'\n');
                } else if c == '\n' {
                    past_targets = false;
                }
            }
            _ => word.push(c),
        }
    }
    paths
}

/// The paths that `clang -cc1 -header-include-file` writes: a line each, escaped as in C.
pub fn parse_list(text: &str) -> Vec<String> {
    text.lines()
        .map(|line| line.replace("\\\"", "\"").replace("\\\\", "\\"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn escapes_and_continued_lines_are_undone() {
        let text = "out.bc: a.c my\\ dir/b.h \\\r\n  c\\#1.h $$x.h \\\n d:e.h\n\nb.h:\nother : f.h";
        assert_eq!(
            parse(text),
            ["a.c", "my dir/b.h", "c#1.h", "$x.h", "d:e.h", "f.h"]
        );
    }

    #[test]
    fn backslashes_are_halved_only_before_a_space() {
        assert_eq!(parse(r"out: a\\\ b c\\ d\\e"), [r"a\ b", r"c\", r"d\\e"]);
    }

    #[test]
    fn text_without_a_rule_names_nothing() {
        for text in ["", "\\", "a.c b.h", "$", ":"] {
            assert!(parse(text).is_empty(), "{text:?}");
        }
    }
}
