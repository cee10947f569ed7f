//! Changes the values of string attributes in a module, giving the very bytes that LLVM would
//! have written for the changed module.
//!
//! Attributes live in one block near the start. When its size changes, the function bodies move,
//! so the offsets that point at them are rewritten too: they are all in the module's symbol table,
//! and one more record points at that table.

use crate::stream::{
    ATTRIBUTE_GROUPS, Abbreviation, Block, Content, Entry, MODULE, Writer, entries, inner_block,
    overwrite, top_block,
};

const BLOCK_INFO: u64 = 0;
const VALUE_SYMBOLS: u64 = 14;

const SET_BLOCK_ID: u64 = 1;
const FUNCTION_OFFSET: u64 = 3;
const SYMBOLS_OFFSET: u64 = 13;
const STRING_ATTRIBUTE: u64 = 4;

#[derive(Clone, Debug)]
pub struct Replacement {
    pub key: &'static str,
    pub from: String,
    pub to: String,
}

/// `None` if the file is not laid out as LLVM's writer lays it out.
pub fn replace_attributes(file: &[u8], replacements: &[Replacement]) -> Option<Vec<u8>> {
    let module = top_block(file, MODULE)?;
    let contents = entries(file, &module, &[])?;
    let block = |id| inner_block(&contents, id);
    let (groups, symbols) = (block(ATTRIBUTE_GROUPS)?, block(VALUE_SYMBOLS)?);
    let pointer = contents
        .iter()
        .filter_map(Entry::record)
        .find(|record| record.values.first() == Some(&SYMBOLS_OFFSET) && record.last.len() == 32)?;
    (groups.body.end <= symbols.body.start && pointer.last.end <= symbols.body.start * 8)
        .then_some(())?;

    let new_groups = rewrite_groups(file, groups, replacements)?;
    let shift = (new_groups.len() as i64 - groups.body.len() as i64) / 4;
    let inherited = inherited_abbreviations(file, block(BLOCK_INFO)?, VALUE_SYMBOLS)?;
    let new_symbols = shift_functions(file, symbols, &inherited, shift)?;

    // From the end of the file backwards, so that positions stay valid.
    let mut result = file.to_vec();
    let growth = replace_body(&mut result, symbols, new_symbols);
    overwrite(
        &mut result,
        pointer.last.clone(),
        pointer.values.last()?.checked_add_signed(shift)?,
    );
    let growth = growth + replace_body(&mut result, groups, new_groups);
    set_length(
        &mut result,
        &module,
        module.body.len().checked_add_signed(growth)?,
    );
    Some(result)
}

fn rewrite_groups(file: &[u8], block: &Block, replacements: &[Replacement]) -> Option<Vec<u8>> {
    let encode = |key: &str, value: &str| -> Vec<u64> {
        let text = key.bytes().chain([0]).chain(value.bytes()).chain([0]);
        [STRING_ATTRIBUTE]
            .into_iter()
            .chain(text.map(u64::from))
            .collect()
    };
    let mut writer = Writer::default();
    for entry in entries(file, block, &[])? {
        let mut values = entry.record()?.values.clone();
        for Replacement { key, from, to } in replacements {
            let old = encode(key, from);
            if let Some(start) = values.windows(old.len()).position(|window| window == old) {
                values.splice(start..start + old.len(), encode(key, to));
            }
        }
        let (code, operands) = values.split_first()?;
        writer.plain_record(block, *code, operands);
    }
    Some(writer.end(block))
}

fn shift_functions(
    file: &[u8],
    block: &Block,
    inherited: &[Abbreviation],
    words: i64,
) -> Option<Vec<u8>> {
    let mut writer = Writer::default();
    for Entry { content, bits } in entries(file, block, inherited)? {
        match content {
            Content::Abbreviation(_) => writer.copy(file, bits),
            Content::Record(record) if record.last.end == bits.end => {
                let [FUNCTION_OFFSET, _, offset] = record.values[..] else {
                    return None;
                };
                writer.copy(file, bits.start..record.last.start);
                writer.variable(offset.checked_add_signed(words)?, 8);
            }
            _ => return None,
        }
    }
    Some(writer.end(block))
}

fn inherited_abbreviations(file: &[u8], info: &Block, id: u64) -> Option<Vec<Abbreviation>> {
    let mut applies = false;
    let mut abbreviations = Vec::new();
    for entry in entries(file, info, &[])? {
        match entry.content {
            Content::Record(record) if record.values.first() == Some(&SET_BLOCK_ID) => {
                applies = record.values.get(1) == Some(&id);
            }
            Content::Abbreviation(abbreviation) if applies => abbreviations.push(abbreviation),
            _ => {}
        }
    }
    Some(abbreviations)
}

/// Returns by how many bytes the file has grown.
fn replace_body(file: &mut Vec<u8>, block: &Block, body: Vec<u8>) -> isize {
    let growth = body.len() as isize - block.body.len() as isize;
    set_length(file, block, body.len());
    file.splice(block.body.clone(), body);
    growth
}

fn set_length(file: &mut [u8], block: &Block, bytes: usize) {
    let end = block.body.start * 8;
    overwrite(file, end - 32..end, bytes as u64 / 4);
}
