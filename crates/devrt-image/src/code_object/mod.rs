//! Reads AMD's ELF images, as LLVM's "User Guide for AMDGPU Backend" describes them.
//!
//! Addresses are those of an image that is loaded at 0.

mod descriptor;
mod length;
mod lines;
mod metadata;
mod references;
mod relocation;
mod symbols;
mod target;

use std::ops::Range;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable};

pub use descriptor::{Descriptor, FloatMode, InitialRegisters};
pub use length::length;
pub use lines::Lines;
pub use metadata::{Argument, KernelMetadata, Metadata};
pub use references::References;
pub use relocation::{Relocation, Value};
pub use symbols::{Symbol, SymbolKind};
pub use target::TargetId;

type Header = FileHeader64<LE>;
type Sections<'data> = SectionTable<'data, Header>;

/// The address at which every image ends, at the latest. So an address fits in 32 bits.
pub const ADDRESS_LIMIT: u64 = u32::MAX as u64;

/// Why an image was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a usable AMD code object: {0}")]
pub struct Error(pub String);

/// A linked ELF image for an AMD GPU.
pub struct CodeObject<'data> {
    pub target: TargetId,
    /// The code object version: 5 or 6.
    pub version: u32,
    /// Those that are loaded and not empty, in rising order. None overlaps another.
    pub sections: Vec<Section<'data>>,
    /// Functions and variables, in rising order. Each lies within a section. Variables in LDS and
    /// the compiler's own constants, such as strings and tables, have none.
    pub symbols: Vec<Symbol<'data>>,
    /// In rising order. Each lies within a section.
    pub relocations: Vec<Relocation<'data>>,
    pub kernels: Vec<Kernel>,
    image: &'data [u8],
    table: Sections<'data>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'data> {
    pub name: &'data str,
    pub addresses: Range<u64>,
    /// A power of two.
    pub align: u64,
    /// All its bytes before relocation, or none if it starts as zeros.
    pub bytes: &'data [u8],
    pub is_writable: bool,
    pub is_code: bool,
    /// It holds tables for the loader, such as symbols or notes, and nothing of the program.
    pub is_for_loader: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub metadata: KernelMetadata,
    /// That of the symbol `metadata.symbol`, which a dispatch packet holds.
    pub descriptor_address: u64,
    pub descriptor: Descriptor,
    /// Its first instruction, in a section of code.
    pub entry: u64,
}

impl<'data> CodeObject<'data> {
    pub fn parse(image: &'data [u8]) -> Result<Self, Error> {
        let header = header(image)?;
        if header.e_type(LE) != elf::ET_DYN {
            return Err(Error("it has not been linked".into()));
        }
        let version = version(header)?;
        let table = header.sections(LE, image)?;
        let metadata = Metadata::read(image)?;
        let sections = loaded_sections(&table, image)?;
        let mut object = Self {
            target: TargetId::parse(&metadata.target)?,
            version,
            symbols: symbols::read(&table, image, &sections)?,
            relocations: relocation::read(&table, image, &sections)?,
            sections,
            kernels: Vec::new(),
            image,
            table,
        };
        object.kernels = descriptor::kernels(&object, metadata.kernels)?;
        Ok(object)
    }

    pub fn section_at(&self, address: u64) -> Option<&Section<'data>> {
        section_holding(&self.sections, address, 1)
    }

    /// The bytes at `addresses` before relocation, if the file holds them all in one section.
    pub fn bytes(&self, addresses: Range<u64>) -> Option<&'data [u8]> {
        let size = addresses.end.checked_sub(addresses.start)?;
        let section = section_holding(&self.sections, addresses.start, size)?;
        let start = (addresses.start - section.addresses.start) as usize;
        section.bytes.get(start..start + size as usize)
    }

    /// Prefers a public symbol to a private one.
    pub fn symbol(&self, name: &str) -> Option<&Symbol<'data>> {
        let named = self.symbols.iter().filter(|symbol| symbol.name == name);
        named.min_by_key(|symbol| !symbol.is_public)
    }

    /// The source lines of all its code, which are read anew at each call.
    pub fn lines(&self) -> Lines {
        Lines::read(|name| self.section_named(name).unwrap_or_default())
    }

    /// The bytes of any section, loaded or not.
    pub fn section_named(&self, name: &str) -> Option<&'data [u8]> {
        let (_, section) = self.table.section_by_name(LE, name.as_bytes())?;
        section.data(LE, self.image).ok()
    }
}

fn header(image: &[u8]) -> Result<&Header, Error> {
    match Header::parse(image) {
        Ok(header) if header.is_little_endian() && header.e_machine(LE) == elf::EM_AMDGPU => {
            Ok(header)
        }
        Ok(_) => Err(Error(
            "it is ELF for another machine than an AMD GPU".into(),
        )),
        Err(_) => Err(Error("it is not a 64-bit ELF file".into())),
    }
}

fn version(header: &Header) -> Result<u32, Error> {
    match u32::from(header.e_ident.abi_version) + 2 {
        version @ (5 | 6) => Ok(version),
        version => Err(Error(format!(
            "it has version {version}; compile with -mcode-object-version=5 or 6"
        ))),
    }
}

fn loaded_sections<'data>(
    table: &Sections<'data>,
    image: &'data [u8],
) -> Result<Vec<Section<'data>>, Error> {
    let mut sections = Vec::new();
    // Sections share no bytes of the file, so together they are no longer than it.
    let mut unread = image.len();
    for section in table.iter() {
        let has = |flag: u32| section.sh_flags(LE) & u64::from(flag) != 0;
        if !has(elf::SHF_ALLOC) || section.sh_size(LE) == 0 {
            continue;
        }
        let name = str::from_utf8(table.section_name(LE, section)?).unwrap_or_default();
        let (start, align) = (section.sh_addr(LE), section.sh_addralign(LE).max(1));
        let end = start.saturating_add(section.sh_size(LE));
        if end > ADDRESS_LIMIT {
            return Err(Error(format!("its section {name} ends above 4 GiB")));
        }
        let bytes = section.data(LE, image)?;
        if !align.is_power_of_two() || align > ADDRESS_LIMIT || bytes.len() > unread {
            return Err(Error(format!("its section {name} is damaged")));
        }
        unread -= bytes.len();
        let is_of_program = matches!(
            section.sh_type(LE),
            elf::SHT_PROGBITS | elf::SHT_NOBITS | elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY
        );
        sections.push(Section {
            name,
            addresses: start..end,
            align,
            bytes,
            is_writable: has(elf::SHF_WRITE),
            is_code: has(elf::SHF_EXECINSTR),
            is_for_loader: !is_of_program || name == ".relro_padding",
        });
    }
    sections.sort_by_key(|section| section.addresses.start);
    let overlap = |pair: &[Section]| pair[0].addresses.end > pair[1].addresses.start;
    if sections.windows(2).any(overlap) {
        return Err(Error("its sections overlap".into()));
    }
    Ok(sections)
}

fn section_holding<'a, 'data>(
    sections: &'a [Section<'data>],
    address: u64,
    size: u64,
) -> Option<&'a Section<'data>> {
    let following = sections.partition_point(|section| section.addresses.start <= address);
    let section = sections.get(following.checked_sub(1)?)?;
    (address.checked_add(size)? <= section.addresses.end).then_some(section)
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self(error.to_string())
    }
}
