//! Reads the table of symbols that LLVM writes beside a module, for linkers.

use crate::stream::{entries, top_block};

const STRING_TABLE: u64 = 23;
const SYMBOL_TABLE: u64 = 25;

/// The names that a module defines for others.
pub fn defined_symbols(file: &[u8]) -> Option<Vec<&[u8]>> {
    // The table is an array of words. Its header gives the place and number of the symbols.
    const SYMBOLS_AT: usize = 7;
    const UNDEFINED: u32 = 1 << 3;
    const GLOBAL: u32 = 1 << 10;
    const LLVM_INTERNAL: u32 = 1 << 11;

    let strings = blob(file, STRING_TABLE)?;
    let (words, _) = blob(file, SYMBOL_TABLE)?.as_chunks();
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let (offset, count) = (*words.get(SYMBOLS_AT)?, *words.get(SYMBOLS_AT + 1)?);
    let (symbols, _) = words.get(offset as usize / 4..)?.as_chunks::<6>();
    symbols
        .get(..count as usize)?
        .iter()
        .filter(|[.., flags]| flags & (UNDEFINED | GLOBAL | LLVM_INTERNAL) == GLOBAL)
        .map(|&[name, length, _, _, _, _]| strings.get(name as usize..)?.get(..length as usize))
        .collect()
}

fn blob(file: &[u8], id: u64) -> Option<&[u8]> {
    let contents = entries(file, &top_block(file, id)?, &[])?;
    let record = contents.iter().find_map(|entry| entry.record())?;
    file.get(record.blob.clone())
}
