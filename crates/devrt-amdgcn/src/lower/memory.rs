//! Loads, stores and cache controls, for every kind of memory.

use devrt_simt::{Access, Kind, Order, Register, Update, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::registers::number_of;
use crate::decode::{Instruction, Memory, Operand, Part, Rest, Segment};

/// The most that one access has.
const ELEMENTS: usize = 8;

type Values = SmallVec<[Value; 8]>;

impl Lowering<'_> {
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Option<()> {
        let name = instruction.name;
        match name {
            // The emulator has no caches.
            _ if name.starts_with("s_dcache") || name == "s_gl1_inv" => return Some(()),
            "ds_append" => return self.count_lanes(instruction, Update::Add),
            "ds_consume" => return self.count_lanes(instruction, Update::Subtract),
            _ => {}
        }
        let memory = instruction.memory.as_deref()?;
        let (operation, ty) = name.rsplit_once('_')?;
        if let Some(operation) = operation.strip_prefix("atomic_") {
            return self.atomic(instruction, memory, operation, ty);
        }
        let (kind, bits) = ty.split_at_checked(1)?;
        let bytes = bits.parse::<u16>().ok()? / 8;
        let (base, mut access) = self.aim(memory, bytes.min(4) as u8)?;
        access.signed = kind == "i";
        // An atomic load or store must not be torn.
        if access.order != Order::Plain && bytes % 8 == 0 && memory.segment != Segment::Scalar {
            access.size = 8;
        }
        let elements = usize::from(bytes) / usize::from(access.size.max(1));
        let accesses = each_address(memory, access);
        match operation {
            "load" | "load_2addr" | "load_d16" => {
                let is_scalar = memory.segment == Segment::Scalar;
                for (result, access) in instruction.results.iter().zip(accesses) {
                    let values = self.load(base, access, elements, is_scalar);
                    self.receive(result, access, &values)?;
                }
            }
            "store" | "store_2addr" => {
                for (source, mut access) in instruction.sources.iter().zip(accesses) {
                    access.elements = elements as u8;
                    let mut inputs = self.stored(source, access)?;
                    inputs.insert(0, base);
                    self.code.perform(Kind::Store(access), &inputs);
                    if memory.offset == memory.second_offset {
                        break;
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn load(&mut self, base: Value, mut access: Access, count: usize, is_scalar: bool) -> Values {
        let output = |_| match is_scalar {
            true => self.code.scalar(),
            false => self.code.temporary(),
        };
        let outputs: SmallVec<[Register; 8]> = (0..count).map(output).collect();
        let mut widened = self.listing.widened_words(self.index).unwrap_or(0);
        for outputs in outputs.chunks(ELEMENTS) {
            access.elements = outputs.len() as u8;
            access.overhanging = widened as u8;
            widened >>= ELEMENTS;
            self.code.push(Kind::Load(access), &[base], outputs);
            access.offset = access.offset.wrapping_add(access.bytes());
            access.is_implicit = true;
        }
        outputs.into_iter().map(Value::from).collect()
    }

    /// Writes the elements that were loaded.
    fn receive(&mut self, result: &Operand, access: Access, values: &[Value]) -> Option<()> {
        let Some(first) = number_of(result.location) else {
            return Some(());
        };
        if let Part::Half(half) = result.part {
            let old = match result.rest {
                Rest::Keep => self.word(first),
                _ => self.number(0),
            };
            let word = self.with_bits(old, 16 * u32::from(half), 16, *values.first()?);
            self.set_word(first, word);
            return Some(());
        }
        for (index, &value) in (0..).zip(values) {
            match access.size {
                8 => self.set_pair(first + 2 * index, value),
                _ => self.set_word(first + index, value),
            }
        }
        Some(())
    }

    /// The elements to store.
    fn stored(&mut self, source: &Operand, access: Access) -> Option<Values> {
        let first = number_of(source.location)?;
        let element = |index| match (source.part, access.size) {
            (Part::Half(1), _) => {
                let word = self.word(first);
                self.bits_of(word, 16, 16)
            }
            (_, 8) => self.pair(first + 2 * index),
            _ => self.word(first + index),
        };
        Some((0..access.elements.into()).map(element).collect())
    }
}

/// The access at the first address, and the one at the second, which only `_2addr` forms use.
pub fn each_address(memory: &Memory, first: Access) -> [Access; 2] {
    let second = Access {
        offset: i64::from(memory.second_offset) as u64,
        ..first
    };
    [first, second]
}
