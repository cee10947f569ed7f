//! The functions and variables that an image names.

use std::ops::Range;

use object::LittleEndian as LE;
use object::elf;
use object::read::elf::Sym;

use super::{Error, Section, Sections, section_holding};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol<'data> {
    pub name: &'data str,
    pub address: u64,
    pub size: u64,
    pub kind: SymbolKind,
    /// A driver finds it by name.
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Also a kernel.
    Function,
    /// Also a kernel's descriptor.
    Variable,
}

impl Symbol<'_> {
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.size
    }
}

pub(super) fn read<'data>(
    table: &Sections<'data>,
    image: &'data [u8],
    sections: &[Section],
) -> Result<Vec<Symbol<'data>>, Error> {
    let mut symbols = table.symbols(LE, image, elf::SHT_SYMTAB)?;
    if symbols.is_empty() {
        symbols = table.symbols(LE, image, elf::SHT_DYNSYM)?;
    }
    // Names may share their ends, but only a damaged image makes much of that.
    let mut unread = 16 * image.len();
    let mut found = Vec::new();
    for symbol in symbols.iter() {
        let kind = match symbol.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT => SymbolKind::Variable,
            _ => continue,
        };
        if symbol.is_undefined(LE) || symbol.st_shndx(LE) >= elf::SHN_LORESERVE {
            continue;
        }
        let name = symbols.symbol_name(LE, symbol)?;
        let rest = unread.checked_sub(name.len());
        unread = rest.ok_or_else(|| Error("its symbols' names are damaged".into()))?;
        let name = str::from_utf8(name).unwrap_or_default();
        let (address, size) = (symbol.st_value(LE), symbol.st_size(LE));
        if section_holding(sections, address, size).is_some() {
            found.push(Symbol {
                name,
                address,
                size,
                kind,
                is_public: !symbol.is_local(),
            });
        } else if size != 0 {
            return Err(Error(format!("its symbol {name} lies in no section")));
        }
    }
    found.sort_by_key(|symbol| (symbol.address, symbol.size));
    Ok(found)
}
