//! Reads the user's text files, and makes any text safe to print.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// At most `limit` bytes of a file, and whether that was all. Every line ends in `\n` alone.
pub fn read(path: &Path, limit: u64) -> io::Result<(String, bool)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    // A byte order mark overrides the encoding.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok((text, bytes.len() as u64 <= limit))
}

/// Without what could steer a terminal, start a line or reverse the direction of writing.
pub fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        '\t' => c,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}

/// `1 error`, `1,024 errors`
pub fn counted(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", indicatif::HumanCount(number))
}
