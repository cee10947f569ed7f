//! Compares the modifiers that belong to no one operand.

use std::collections::BTreeMap;

use devrt_amdgcn::Architecture;
use devrt_amdgcn::decode::{Decoder, Dpp, Instruction, Memory, Permutation, Scale, Segment};

use super::compare::agree;
use super::syntax::integer;

/// Each modifier that is not zero. A flag is 1, and a list has its first element lowest.
type Modifiers<'a> = BTreeMap<&'a str, i64>;

pub fn compare(
    decoder: Decoder,
    instruction: &Instruction,
    printed: BTreeMap<&str, &str>,
) -> Result<(), String> {
    let mut ours = Modifiers::from([("clamp", instruction.clamp.into())]);
    match instruction.scale {
        Scale::One => {}
        Scale::Two => ours.extend([("mul", 2)]),
        Scale::Four => ours.extend([("mul", 4)]),
        Scale::Half => ours.extend([("div", 2)]),
    }
    if let Some(dpp) = instruction.dpp {
        add_dpp(&mut ours, dpp, decoder.architecture);
    }
    if let Some(memory) = &instruction.memory {
        add_memory(&mut ours, instruction, memory, decoder.architecture);
    }
    let mut theirs = Modifiers::new();
    for (name, text) in printed {
        let list = |width| {
            let digits = text.bytes().filter(u8::is_ascii_digit).rev();
            digits.fold(0, |all, digit| all << width | i64::from(digit - b'0'))
        };
        let value = match name {
            "quad_perm" => list(2),
            "dpp8" => list(3),
            _ if text.is_empty() => 1,
            _ if text.starts_with("swizzle") => ours["offset"],
            _ => integer(text).ok_or(text)?,
        };
        theirs.insert(name, value);
    }
    for modifiers in [&mut ours, &mut theirs] {
        modifiers.retain(|_, value| *value != 0);
    }
    agree("modifiers", ours, theirs)
}

fn add_dpp(modifiers: &mut Modifiers, dpp: Dpp, architecture: Architecture) {
    modifiers.insert("fi", dpp.fetch_inactive.into());
    let (name, value) = match dpp.permutation {
        Permutation::Eight(lanes) => return modifiers.extend([("dpp8", lanes.into())]),
        Permutation::Quad(lanes) => ("quad_perm", lanes),
        Permutation::RowShiftLeft(lanes) => ("row_shl", lanes),
        Permutation::RowShiftRight(lanes) => ("row_shr", lanes),
        Permutation::RowRotateRight(lanes) => ("row_ror", lanes),
        Permutation::WaveShiftLeft => ("wave_shl", 1),
        Permutation::WaveRotateLeft => ("wave_rol", 1),
        Permutation::WaveShiftRight => ("wave_shr", 1),
        Permutation::WaveRotateRight => ("wave_ror", 1),
        Permutation::RowMirror => ("row_mirror", 1),
        Permutation::RowHalfMirror => ("row_half_mirror", 1),
        Permutation::Broadcast15 => ("row_bcast", 15),
        Permutation::Broadcast31 => ("row_bcast", 31),
        Permutation::RowShare(lane) if architecture.is_gfx9() => ("row_newbcast", lane),
        Permutation::RowShare(lane) => ("row_share", lane),
        Permutation::RowXor(lanes) => ("row_xmask", lanes),
    };
    modifiers.extend([
        (name, value.into()),
        ("row_mask", dpp.row_mask.into()),
        ("bank_mask", dpp.bank_mask.into()),
        ("bound_ctrl", dpp.bound_control.into()),
    ]);
}

fn add_memory(
    modifiers: &mut Modifiers,
    instruction: &Instruction,
    memory: &Memory,
    architecture: Architecture,
) {
    let is_scalar = matches!(memory.segment, Segment::Scalar | Segment::ScalarBuffer);
    let names = match architecture {
        Architecture::Gfx942 if !is_scalar => ["sc0", "nt", "dlc", "sc1"],
        _ => ["glc", "slc", "dlc", "scc"],
    };
    let cache = memory.cache;
    let bits = [cache.glc, cache.slc, cache.dlc, cache.scc];
    modifiers.extend(names.into_iter().zip(bits.map(i64::from)));
    if memory.segment == Segment::Buffer {
        modifiers.insert("offen", memory.vector.is_some().into());
        modifiers.insert("idxen", memory.index.is_some().into());
    }
    if instruction.name.contains("_2addr") {
        let is_strided = ["st64", "stride64"].map(|it| instruction.mnemonic.contains(it));
        let data = instruction.results.iter().chain(&instruction.sources);
        let element = data.map(|it| 4 * i32::from(it.registers)).max().unwrap();
        let unit = element * if is_strided.contains(&true) { 64 } else { 1 };
        modifiers.insert("offset0", (memory.offset / unit).into());
        modifiers.insert("offset1", (memory.second_offset / unit).into());
    } else if !is_scalar || memory.scalar_offset.is_some() {
        modifiers.insert("offset", memory.offset.into());
    }
}
