//! What the process has mapped.

use std::ops::Range;

pub struct Mapping {
    pub addresses: Range<u64>,
    pub writable: bool,
}

/// The readable mappings, as of now.
pub fn mappings() -> Vec<Mapping> {
    let table = std::fs::read("/proc/self/maps").unwrap_or_default();
    String::from_utf8_lossy(&table)
        .lines()
        .filter_map(parse)
        .collect()
}

fn parse(line: &str) -> Option<Mapping> {
    let (start, rest) = line.split_once('-')?;
    let (end, rest) = rest.split_once(' ')?;
    let number = |digits| u64::from_str_radix(digits, 16).ok();
    // Some of the kernel's `[vvar]` pages claim to be readable and are not.
    let readable = rest.starts_with('r') && !rest.contains(" [v");
    readable.then_some(Mapping {
        addresses: number(start)?..number(end)?,
        writable: rest.starts_with("rw"),
    })
}
