//! Describes AMD's machine code, from the metadata note that its compiler leaves.

use devrt_image::code_object::Metadata;
use devrt_toolchain::Vendor;
use object::{Object, ObjectSection, ObjectSymbol};

use super::{Damage, Format, Image, Kernel, Mode, calls, compiler_release, damage, environment_of};

pub fn read(bytes: &[u8]) -> Result<Image, Damage> {
    let file = object::File::parse(bytes).map_err(damage)?;
    let metadata = Metadata::read(bytes).map_err(|error| damage(error.0))?;
    let in_image = calls::in_symbol_table(&file);
    let kernels = metadata.kernels.into_iter().map(|kernel| Kernel {
        mode: Mode::of(symbol_bytes(&file, &environment_of(&kernel.name))),
        name: kernel.name,
        registers: Some(kernel.vector_registers),
        shared_bytes: Some(kernel.shared_bytes.into()),
        stack_bytes: Some(kernel.stack_bytes),
        runtime_calls: in_image.clone(),
    });
    let architecture = metadata.target.split_once("--").map(|(_, name)| name);
    Ok(Image {
        kernels: kernels.collect(),
        llvm: compiler_release(&file),
        ..Image::new(Format::CodeObject, Vendor::Amd.triple(), architecture)
    })
}

fn symbol_bytes<'data>(file: &object::File<'data>, name: &str) -> Option<&'data [u8]> {
    let mut symbols = file.dynamic_symbols().chain(file.symbols());
    let symbol = symbols.find(|symbol| symbol.name() == Ok(name))?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), symbol.size()).ok()?
}
