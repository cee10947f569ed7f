//! Calls the decoder and the reader on input of any quality, and checks what they promise of the
//! result. The targets in `fuzz/` include this file.

use devrt_amdgcn::Architecture;
use devrt_amdgcn::decode::{Decoder, Instruction, Location};
use devrt_image::code_object::{self, CodeObject, Metadata};

pub fn decode(code: &[u8]) {
    let wide = Decoder {
        architecture: Architecture::Gfx1100,
        lanes: 64,
    };
    for decoder in Architecture::ALL
        .map(Decoder::new)
        .into_iter()
        .chain([wide])
    {
        for (offset, decoded) in decoder.instructions(code) {
            let Ok(instruction) = decoded else { continue };
            check_operands(&instruction);
            instruction.target(offset as u64);
            // It needs all of its bytes, and no others.
            let own = &code[offset..][..instruction.size.into()];
            assert_eq!(decoder.decode(own), Ok(instruction));
            assert!(decoder.decode(&own[..own.len() - 1]).is_err());
        }
    }
}

fn check_operands(instruction: &Instruction) {
    let memory = instruction.memory.iter();
    let terms = memory.flat_map(|it| [it.vector, it.scalar, it.scalar_offset, it.index]);
    let data = instruction.results.iter().chain(&instruction.sources);
    for operand in data.copied().chain(terms.flatten()) {
        let end = |first: u8| u32::from(first) + u32::from(operand.registers);
        assert!(match operand.location {
            Location::Scalar(first) => end(first) <= 128,
            Location::Vector(first) | Location::Accumulator(first) => end(first) <= 256,
            Location::Constant(bits) => operand.registers == 2 || bits >> 32 == 0,
            Location::Null | Location::Special(_) => true,
        });
    }
    assert!(instruction.results.iter().all(|it| it.constant().is_none()));
    if let Some(partner) = &instruction.partner {
        check_operands(partner);
    }
}

pub fn read_code_object(image: &[u8]) {
    let _ = code_object::length(image);
    let _ = Metadata::read(image);
    let Ok(object) = CodeObject::parse(image) else {
        return;
    };
    for section in &object.sections {
        let size = section.addresses.end - section.addresses.start;
        assert!([0, size].contains(&(section.bytes.len() as u64)));
    }
    for relocation in &object.relocations {
        assert!(object.section_at(relocation.address).is_some());
    }
    for kernel in &object.kernels {
        assert!(object.section_at(kernel.entry).unwrap().is_code);
    }
    object.references();
    let lowered = devrt_amdgcn::lower(&object).into_iter();
    for function in lowered.flat_map(|it| it.program.functions).take(16) {
        let _ = function.body.as_ref();
    }
    let lines = object.lines();
    for symbol in object.symbols.iter().take(16) {
        object.bytes(symbol.addresses());
        let map = lines.of(symbol.addresses());
        for address in symbol.addresses().step_by(4).take(64) {
            map.lookup(address as u32);
        }
    }
}
