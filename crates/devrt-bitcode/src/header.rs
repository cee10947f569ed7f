//! Who wrote a module, and for which target.

use crate::stream::{ATTRIBUTE_GROUPS, Entry, MODULE, entries, inner_block, top_block};

const IDENTIFICATION: u64 = 13;
const PRODUCER_RECORD: u64 = 1;
const TRIPLE_RECORD: u64 = 2;
const GROUP_RECORD: u64 = 3;

#[derive(Debug)]
pub struct Header {
    /// Such as `LLVM22.1.8`.
    pub producer: String,
    pub triple: String,
    /// The `target-cpu` of the first function that has one.
    pub cpu: Option<String>,
}

/// `None` if the bitcode is damaged.
pub fn header(file: &[u8]) -> Option<Header> {
    let identification = entries(file, &top_block(file, IDENTIFICATION)?, &[])?;
    let module = entries(file, &top_block(file, MODULE)?, &[])?;
    let groups = match inner_block(&module, ATTRIBUTE_GROUPS) {
        Some(block) => entries(file, block, &[])?,
        None => Vec::new(),
    };
    let cpu = texts(&groups, GROUP_RECORD).find_map(|attributes| {
        let (_, rest) = attributes.split_once("target-cpu\0")?;
        rest.split('\0').next().map(str::to_owned)
    });
    Some(Header {
        producer: texts(&identification, PRODUCER_RECORD).next()?,
        triple: texts(&module, TRIPLE_RECORD).next().unwrap_or_default(),
        cpu,
    })
}

/// The records of one kind, each with its operands taken as letters.
fn texts(entries: &[Entry], code: u64) -> impl Iterator<Item = String> {
    entries.iter().filter_map(move |entry| {
        let letters = entry.record()?.values.strip_prefix(&[code])?;
        Some(letters.iter().map(|&letter| letter as u8 as char).collect())
    })
}
