//! Describes NVIDIA's machine code.

use devrt_ptx::{Cubin, Function, Operand, Program, Symbol};
use devrt_toolchain::Vendor;

use super::calls::{self, References};
use super::{Damage, Format, Image, Kernel, Mode, damage, environment_of};

const ABI_VERSION_OFFSET: usize = 8;
const CUDA_13_ABI_VERSION: u8 = 8;

pub fn read(bytes: &[u8]) -> Result<Image, Damage> {
    let cubin = Cubin::parse(bytes).map_err(damage)?;
    let program = cubin.program().ok();
    let references = program.as_ref().map(references);
    let in_image = calls::in_symbol_table(&object::File::parse(bytes).map_err(damage)?);
    let kernels = cubin.kernels().into_iter().map(|kernel| Kernel {
        mode: Mode::of(cubin.symbol_bytes(&environment_of(&kernel.name))),
        registers: Some(kernel.registers),
        shared_bytes: Some(kernel.shared_bytes),
        stack_bytes: kernel.stack_bytes,
        runtime_calls: match &references {
            Some(references) => calls::reached_from(&kernel.name, references),
            None => in_image.clone(),
        },
        name: kernel.name,
    });
    let architecture = format!("sm_{}", cubin.architecture());
    Ok(Image {
        kernels: kernels.collect(),
        has_ptx: !cubin.ptx().is_empty(),
        is_new_cubin: bytes[ABI_VERSION_OFFSET] >= CUDA_13_ABI_VERSION,
        ..Image::new(Format::Cubin, Vendor::Nvidia.triple(), Some(&architecture))
    })
}

fn references(program: &Program) -> References<'_> {
    let mut references = References::new();
    for Function { name, body, .. } in &program.functions {
        let instructions = body.iter().flat_map(|body| &body.instructions);
        let operands = instructions.flat_map(|instruction| &instruction.operands);
        let named = operands.filter_map(|operand| match operand {
            Operand::Symbol(Symbol::Function(id), _) => Some(&*program.functions[id.0].name),
            _ => None,
        });
        references.entry(name).or_default().extend(named);
    }
    references
}
