//! Compares one decoded instruction with LLVM's text for it.

use devrt_amdgcn::decode::{
    Decoder, EXEC, Encoding, Instruction, Location, Operand, Part, Rest, Segment, Type,
};

use super::modifiers;
use super::syntax::{Printed, PrintedOperand};

/// LLVM spells out the fields of their immediate, which the decoder leaves as a number.
const SYMBOLIC: [&str; 9] = [
    "s_waitcnt",
    "s_waitcnt_depctr",
    "s_delay_alu",
    "s_version",
    "s_set_gpr_idx_mode",
    "s_wait_event",
    "s_sendmsg",
    "s_sendmsghalt",
    "s_endpgm",
];

/// `code` is exactly the instruction that LLVM prints as `text`.
pub fn compare(decoder: Decoder, code: &[u8], text: &str) -> Result<(), String> {
    let describe = |problem| format!("{} `{text}` {code:02x?}: {problem}", decoder.architecture);
    let instruction = decoder
        .decode(code)
        .map_err(|it| describe(it.to_string()))?;
    let halves: Vec<_> =
        std::iter::successors(Some(&instruction), |it| it.partner.as_deref()).collect();
    let texts: Vec<_> = text.split(" :: ").collect();
    agree("size", usize::from(instruction.size), code.len())
        .and_then(|()| agree("halves", halves.len(), texts.len()))
        .and_then(|()| {
            let mut pairs = halves.into_iter().zip(texts);
            pairs.try_for_each(|(half, text)| compare_half(decoder, half, Printed::parse(text)))
        })
        .map_err(describe)
}

pub(super) fn agree<T: PartialEq + std::fmt::Debug>(
    subject: &str,
    ours: T,
    theirs: T,
) -> Result<(), String> {
    if ours == theirs {
        return Ok(());
    }
    Err(format!("{subject}: we have {ours:x?}, LLVM {theirs:x?}"))
}

fn compare_half(decoder: Decoder, ours: &Instruction, mut theirs: Printed) -> Result<(), String> {
    agree("mnemonic", ours.mnemonic, theirs.mnemonic)?;
    if ours.encoding == Encoding::Opaque || SYMBOLIC.contains(&ours.mnemonic) {
        return Ok(());
    }
    let operands = printed_operands(decoder, ours);
    agree("operands", operands.len(), theirs.operands.len())?;
    for (operand, &printed) in operands.iter().zip(&theirs.operands) {
        match operand {
            Some(operand) => compare_location(ours, operand, printed)?,
            None => agree("operand", "off", printed.core)?,
        }
    }
    if ours.memory.is_none() {
        let operands: Vec<_> = operands.into_iter().flatten().collect();
        compare_parts(ours, &operands, &mut theirs)?;
    }
    modifiers::compare(decoder, ours, theirs.modifiers)
}

/// Those that LLVM prints, in its order. `None` stands for `off`.
fn printed_operands(decoder: Decoder, instruction: &Instruction) -> Vec<Option<Operand>> {
    let (mut results, mut sources) = (instruction.results.to_vec(), instruction.sources.to_vec());
    let is = |part: &str| instruction.mnemonic.contains(part);
    let Some(memory) = &instruction.memory else {
        let is_accumulating = ["mac_", "c_f32_", "c_i32_", "pkaccum"].into_iter().any(is);
        if is_accumulating && !is("_nc_") || is("v_div_fmas") {
            sources.pop();
        } else if is("s_addk") || is("s_mulk") {
            sources.remove(0);
        } else if is("v_swap") {
            results.pop();
            sources.pop();
        } else if is("v_cmpx") {
            assert_eq!(results.pop().unwrap().location, Location::Scalar(EXEC));
        } else if is("v_dual_cndmask") {
            sources.pop();
        }
        return results.into_iter().chain(sources).map(Some).collect();
    };
    let (result, data) = (joined(&results), joined(&sources));
    let present = |operand: Option<Operand>| operand.map(Some);
    match memory.segment {
        _ if results.is_empty() && sources.is_empty() => Vec::new(),
        Segment::Lds => {
            if is("cmpst_") {
                sources.reverse();
            }
            let operands = result.into_iter().chain(memory.vector).chain(sources);
            operands.map(Some).collect()
        }
        Segment::Scalar | Segment::ScalarBuffer => {
            let immediate = match memory.offset {
                0 if !decoder.architecture.is_gfx9() => Location::Null,
                offset => Location::Constant(offset as u32 as u64),
            };
            let immediate = Operand::new(immediate, Type::I32, 1);
            let offset = memory
                .scalar
                .map(|_| memory.scalar_offset.unwrap_or(immediate));
            [result, memory.scalar, offset]
                .into_iter()
                .filter_map(present)
                .collect()
        }
        Segment::Buffer => {
            let terms: Vec<_> = memory.index.into_iter().chain(memory.vector).collect();
            vec![
                data.or(result),
                joined(&terms),
                memory.scalar,
                memory.scalar_offset,
            ]
        }
        segment => {
            let base = (segment != Segment::Flat).then_some(memory.scalar);
            let operands = [present(result), Some(memory.vector), present(data), base];
            operands.into_iter().flatten().collect()
        }
    }
}

/// One operand for several that follow each other.
fn joined(operands: &[Operand]) -> Option<Operand> {
    let number = |operand: &Operand| match operand.location {
        Location::Vector(number) | Location::Accumulator(number) => Some(number),
        _ => None,
    };
    operands.iter().copied().reduce(|mut all, next| {
        let follows = number(&all).map(|first| first.wrapping_add(all.registers)) == number(&next);
        all.registers = if follows {
            all.registers + next.registers
        } else {
            0
        };
        all
    })
}

fn compare_location(
    instruction: &Instruction,
    ours: &Operand,
    theirs: PrintedOperand,
) -> Result<(), String> {
    if let Some(registers) = theirs.registers() {
        return agree("registers", (ours.location, ours.registers), registers);
    }
    if theirs.core.ends_with(')') {
        return agree("a symbolic constant", ours.constant().is_some(), true);
    }
    let value = theirs.value(ours.ty).ok_or(theirs.core)?;
    let (Location::Constant(bits), Location::Constant(printed)) = (ours.location, value) else {
        return agree("value", ours.location, value);
    };
    let is_immediate = matches!(instruction.encoding, Encoding::Sopk | Encoding::Sopp)
        && instruction.mnemonic != "s_setreg_imm32_b32";
    let width = match ours.ty {
        _ if is_immediate || instruction.mnemonic == "v_pk_fmac_f16" => 16,
        Type::PackedF32 | Type::PackedB32 | Type::Mask => 32,
        ty => ty.bits().unwrap_or(64),
    };
    agree("constant", bits << (64 - width), printed << (64 - width))
}

/// Compares which bits of each operand count, and their signs. Takes the modifiers that say so.
fn compare_parts(
    instruction: &Instruction,
    operands: &[Operand],
    theirs: &mut Printed,
) -> Result<(), String> {
    let mut list = |name| {
        let text = theirs.modifiers.remove(name)?;
        let bits = text.bytes().filter(u8::is_ascii_digit);
        Some(bits.map(|digit| digit - b'0').collect::<Vec<u8>>())
    };
    let [op_sel, op_sel_hi, neg_lo, neg_hi] =
        ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"].map(&mut list);
    let bit = |list: &Option<Vec<u8>>, index: usize| list.as_ref()?.get(index).copied();
    let as_number =
        |list: &Option<Vec<u8>>| (0..3).map(|it| bit(list, it).unwrap_or(0) << it).sum();
    let is_mixed = instruction.name.starts_with("v_fma_mix");
    let has_signs = instruction.name.contains("_iu");
    if instruction.name.starts_with("v_permlane") || has_signs {
        let list = if has_signs { &neg_lo } else { &op_sel };
        return agree("op_sel", instruction.op_sel, as_number(list));
    }
    let is_exec_only = instruction.mnemonic.starts_with("v_cmpx");
    let results = instruction.results.len() - usize::from(is_exec_only);
    for (place, (ours, printed)) in operands.iter().zip(&theirs.operands).enumerate() {
        let source = place.checked_sub(results);
        let of_source = |list| source.and_then(|index| bit(list, index));
        let low = match source {
            Some(index) => bit(&op_sel, index),
            None if is_mixed => Some(instruction.name.contains("mixhi").into()),
            None if instruction.encoding == Encoding::Vop3p => None,
            None => op_sel.as_ref().and_then(|list| list.last().copied()),
        };
        let low = low.unwrap_or(0) | u8::from(printed.is_high);
        let high = of_source(&op_sel_hi).unwrap_or((!is_mixed).into());
        let select = match source {
            Some(index) => theirs.modifiers.remove(&*format!("src{index}_sel")),
            None if place == 0 => theirs.modifiers.remove("dst_sel"),
            None => None,
        };
        let select = select.and_then(|name| name.split_once('_'));
        let is_packed_format = instruction.encoding == Encoding::Vop3p;
        let expected = match (select, ours.ty.element()) {
            (Some(("BYTE", index)), _) => (Part::Byte(index.parse().unwrap()), ours.high_part),
            (Some((_, index)), _) => (Part::Half(index.parse().unwrap()), ours.high_part),
            (_, Some(_)) if !is_packed_format => (Part::Half(0), Part::Half(1)),
            (_, Some(Type::F32 | Type::B32)) => (Part::Word(low), Part::Word(high)),
            (_, Some(_)) => (Part::Half(low), Part::Half(high)),
            _ if ours.ty.bits() == Some(16) => (Part::Half(low), Part::Whole),
            _ if low == 1 && source == Some(2) && instruction.name.starts_with("v_align") => {
                (Part::Half(1), Part::Whole)
            }
            _ => (Part::Whole, Part::Whole),
        };
        agree("parts", (ours.part, ours.high_part), expected)?;
        if is_mixed && source.is_some() {
            agree("is a half", ours.ty == Type::F16, high == 1)?;
        }
        let neg = printed.neg || of_source(&neg_lo) == Some(1);
        let signs = (printed.abs, neg, of_source(&neg_hi) == Some(1));
        agree("signs", (ours.abs, ours.neg, ours.neg_high), signs)?;
        let rest = match source {
            Some(_) if printed.sext => Rest::SignExtend,
            None if place == 0 => match theirs.modifiers.remove("dst_unused") {
                Some("UNUSED_SEXT") => Rest::SignExtend,
                Some("UNUSED_PRESERVE") => Rest::Keep,
                _ => Rest::Zero,
            },
            _ => Rest::Zero,
        };
        if select.is_some() {
            agree("rest", ours.rest, rest)?;
        }
    }
    Ok(())
}
