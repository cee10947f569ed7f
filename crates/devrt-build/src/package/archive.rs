//! Writes static archives, and the host objects that carry bitcode in them, without a tool.

use std::io::{self, Cursor};

use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, ObjectReader, write_archive_to_stream,
};
use devrt_bitcode::defined_symbols;
use devrt_toolchain::{Diagnostic, IoContext, Result, Vendor};
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionFlags, SectionKind, elf};

/// The linker wrapper takes this to suit all of a vendor's architectures.
pub const ANY_ARCH: &str = "generic";

const SHT_LLVM_OFFLOADING: u32 = 0x6fff_4c0b;

static READER: ObjectReader = ObjectReader {
    get_symbols: |member, found| match defined_symbols(member) {
        Some(names) => names.into_iter().try_for_each(found).map(|()| true),
        None => (DEFAULT_OBJECT_READER.get_symbols)(member, found),
    },
    ..DEFAULT_OBJECT_READER
};

/// An archive of object files or bitcode, with an index, and without dates or owners.
pub fn archive<'a>(
    names: &[String],
    members: impl IntoIterator<Item = &'a Vec<u8>>,
) -> Result<Vec<u8>> {
    let members: Vec<_> = names
        .iter()
        .zip(members)
        .map(|(name, bytes)| NewArchiveMember::new(bytes.as_slice(), &READER, name.clone()))
        .collect();
    let mut archive = Cursor::new(Vec::new());
    write_archive_to_stream(&mut archive, &members, ArchiveKind::Gnu, false, None)
        .cannot("make", "the archive")?;
    Ok(archive.into_inner())
}

/// An object for this machine with no code, from which clang's linker wrapper takes `bitcode`.
pub fn embed(vendor: Vendor, arch: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
    let machine = match std::env::consts::ARCH {
        "x86_64" => Architecture::X86_64,
        "aarch64" => Architecture::Aarch64,
        "powerpc64" => Architecture::PowerPc64,
        other => {
            return Err(Diagnostic::error(format!(
                "LLVM does not offload from {other} hosts"
            )));
        }
    };
    let mut object = Object::new(BinaryFormat::Elf, machine, Endianness::Little);
    let id = object.add_section(
        Vec::new(),
        b".llvm.offloading".to_vec(),
        SectionKind::Elf(SHT_LLVM_OFFLOADING),
    );
    let section = object.section_mut(id);
    section.flags = SectionFlags::Elf {
        sh_flags: elf::SHF_EXCLUDE.into(),
    };
    section.set_data(offload_binary(vendor, arch, bitcode), 8);
    // Without this section, linking the object would make the program's stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    object
        .write()
        .map_err(io::Error::other)
        .cannot("embed the bitcode for", arch)
}

/// Version 1 of LLVM's offload binary: a header, one entry, a table of strings, and the image.
fn offload_binary(vendor: Vendor, arch: &str, bitcode: &[u8]) -> Vec<u8> {
    const MAGIC: [u8; 4] = [0x10, 0xFF, 0x10, 0xAD];
    const HEADER: usize = 32;
    const ENTRY: usize = 40;
    const IMAGE_IS_BITCODE: u16 = 2;
    // A link always takes OpenMP code that exports a name to the host. An optional module must wait
    // until it is needed, so it has no kind.
    let kind_is_openmp = u16::from(arch != ANY_ARCH);

    let keys_and_values = ["triple", vendor.triple(), "arch", arch];
    let strings_at = HEADER + ENTRY + 8 * keys_and_values.len();
    let mut strings = Vec::new();
    let offsets = keys_and_values.map(|text| {
        let offset = strings_at + strings.len();
        strings.extend(text.bytes().chain([0]));
        offset
    });
    let image_at = (strings_at + strings.len()).next_multiple_of(8);
    let size = (image_at + bitcode.len()).next_multiple_of(8);
    let words = |values: &[usize]| -> Vec<u8> {
        values
            .iter()
            .flat_map(|&value| (value as u64).to_le_bytes())
            .collect()
    };

    let mut binary = [
        &MAGIC[..],
        &1u32.to_le_bytes(),
        &words(&[size, HEADER, ENTRY]),
        &IMAGE_IS_BITCODE.to_le_bytes(),
        &kind_is_openmp.to_le_bytes(),
        &0u32.to_le_bytes(),
        &words(&[
            HEADER + ENTRY,
            keys_and_values.len() / 2,
            image_at,
            bitcode.len(),
        ]),
        &words(&offsets),
        &strings,
    ]
    .concat();
    binary.resize(image_at, 0);
    binary.extend_from_slice(bitcode);
    binary.resize(size, 0);
    binary
}
