//! Finds where an image ends, for those who are given only its start.

use object::LittleEndian as LE;
use object::read::elf::FileHeader;

use super::{Error, header};

/// The length of the image whose first 64 bytes are `start`. LLVM's linker puts the table of
/// sections last.
pub fn length(start: &[u8]) -> Result<u64, Error> {
    let header = header(start)?;
    let table = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
    let end = header.e_shoff(LE).checked_add(table);
    end.ok_or_else(|| Error("its header is damaged".into()))
}
