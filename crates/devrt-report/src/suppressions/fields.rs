//! Splits a line into fields, as people and spreadsheets separate and quote them.

use std::ops::Range;

const SEPARATORS: [char; 3] = [',', ';', '|'];
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];

pub struct Field<'a> {
    /// Without its quotes. It is empty where two separators meet.
    pub text: &'a str,
    pub span: Range<usize>,
}

/// Fails with the span of a quotation that is not closed. Spaces within brackets part nothing.
pub fn split(line: &str) -> Result<Vec<Field<'_>>, Range<usize>> {
    let (mut fields, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !is_comment(rest) {
        let start = line.len() - rest.len();
        let quoted =
            (QUOTES.iter()).find_map(|&(open, close)| Some((rest.strip_prefix(open)?, close)));
        let (text, after) = match quoted {
            Some((inside, close)) => inside.split_once(close).ok_or(start..line.len())?,
            None => rest.split_at(bare_length(rest)),
        };
        // A spreadsheet quotes a comment that holds its separator.
        if is_comment(text) {
            break;
        }
        fields.push(Field {
            text: text.trim(),
            span: start..line.len() - after.len(),
        });
        rest = after.trim_start();
        rest = rest.strip_prefix(SEPARATORS).unwrap_or(rest).trim_start();
    }
    while fields.pop_if(|field| field.text.is_empty()).is_some() {}
    Ok(fields)
}

fn is_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

fn bare_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let ends_field = |character: char| {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let parts = character.is_whitespace() || SEPARATORS.contains(&character);
        depth == 0 && (parts || character == '#')
    };
    text.find(ends_field).unwrap_or(text.len())
}

/// `text` as one field of a pattern, with a wildcard for what cannot be typed.
pub fn spelled(text: &str) -> String {
    let is_untypable = |c: char| c.is_control() || c == '"' || c == char::REPLACEMENT_CHARACTER;
    let text = text.replace(is_untypable, "?");
    let text = match is_comment(&text) {
        true => format!("?{}", &text[1..]),
        false => text,
    };
    let line = format!("{text} next");
    match split(&line).as_deref() {
        Ok([first, _]) if first.text == text => text,
        _ => format!("\"{text}\""),
    }
}
