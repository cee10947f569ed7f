//! The pointers that a loader fills in.

use object::read::elf::{SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex, elf};

use super::{Error, Section, Sections, section_holding};

const NONE: u32 = 0;
const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const ABS32: u32 = 6;
const RELATIVE64: u32 = 13;

/// At `address` go the bytes `first_byte..first_byte + size` of `value`, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation<'data> {
    pub address: u64,
    pub value: Value<'data>,
    pub first_byte: u8,
    pub size: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'data> {
    /// Wherever this address of the image is loaded. It may lie outside every section.
    Address(u64),
    /// The same wherever the image is loaded, as the null of a missing weak symbol is.
    Number(u64),
    /// A symbol that the image needs and does not define.
    Undefined { name: &'data str, addend: i64 },
}

pub(super) fn read<'data>(
    table: &Sections<'data>,
    image: &'data [u8],
    sections: &[Section],
) -> Result<Vec<Relocation<'data>>, Error> {
    let symbols = table.symbols(LE, image, elf::SHT_DYNSYM)?;
    let value_of = |index: u32, addend: i64| -> Result<Value, Error> {
        if index == 0 {
            return Ok(Value::Number(addend as u64));
        }
        let symbol = symbols.symbol(SymbolIndex(index as usize))?;
        let sum = symbol.st_value(LE).wrapping_add_signed(addend);
        Ok(match symbol.st_shndx(LE) {
            elf::SHN_UNDEF if !symbol.is_weak() => Value::Undefined {
                name: str::from_utf8(symbols.symbol_name(LE, symbol)?).unwrap_or_default(),
                addend,
            },
            elf::SHN_UNDEF | elf::SHN_ABS => Value::Number(sum),
            _ => Value::Address(sum),
        })
    };
    let mut relocations = Vec::new();
    // The linker has applied the tables that are not loaded.
    let loaded = table.iter().filter(|section| {
        section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0 && section.sh_size(LE) != 0
    });
    for section in loaded {
        let entries = section.rela(LE, image)?.map_or(&[][..], |found| found.0);
        for entry in entries {
            let (kind, addend) = (entry.r_type(LE, false), entry.r_addend.get(LE));
            let (first_byte, size) = match kind {
                NONE => continue,
                ABS64 | RELATIVE64 => (0, 8),
                ABS32 | ABS32_LO => (0, 4),
                ABS32_HI => (4, 4),
                _ => return Err(Error(format!("it has a relocation of type {kind}"))),
            };
            let address = entry.r_offset.get(LE);
            if section_holding(sections, address, size.into()).is_none() {
                return Err(Error("it has a relocation that lies in no section".into()));
            }
            let value = match kind {
                RELATIVE64 => Value::Address(addend as u64),
                _ => value_of(entry.r_sym(LE, false), addend)?,
            };
            relocations.push(Relocation {
                address,
                value,
                first_byte,
                size,
            });
        }
    }
    relocations.sort_by_key(|relocation| relocation.address);
    let overlap = |pair: &[Relocation]| pair[0].address + u64::from(pair[0].size) > pair[1].address;
    if relocations.windows(2).any(overlap) {
        return Err(Error("its relocations overlap".into()));
    }
    Ok(relocations)
}
