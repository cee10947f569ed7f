//! `atom` and `red`. They are atomic on the host too, for other kernels and for host threads.

use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering};

use devrt_ptx::{Instruction, Operand, Type};
use rustc_apfloat::Round;

use super::Decoder;
use super::format::Format;
use super::integer::Integer;
use super::memory::take_turn_for;
use super::operands::elements;
use crate::code::{Handler, Slot};
use crate::exec::{Access, Action};
use crate::memory::Region;
use crate::row::{Value, low_bits};

/// The new value from the old one, the two operands, and whether the memory is global.
type Update = Box<dyn Fn(u64, [u64; 2], bool) -> u64 + Send + Sync>;

pub fn is_bitwise(instruction: &Instruction) -> bool {
    matches!(instruction.opcode(), "atom" | "red") && instruction.mnemonic.ends_with(".b32")
}

impl Decoder<'_> {
    pub(super) fn atomic(&mut self, opcode: &str) -> Option<()> {
        let operation = self.modifiers.take_any(&[
            "add", "inc", "dec", "min", "max", "and", "or", "xor", "exch", "cas",
        ])?;
        self.modifiers.take("noftz");
        let transfer = self.transfer().filter(|transfer| transfer.ty.size() >= 2)?;
        let (results, rest) = self
            .operands
            .split_at_checked(usize::from(opcode == "atom"))?;
        let (place, operands) = rest.split_first()?;
        let operands = operands.get(..1 + usize::from(operation == "cas"))?;
        let address = self.address(place, transfer.space)?;

        let mut olds = Vec::new();
        for element in 0..transfer.elements {
            let mut inputs = vec![address.base];
            for operand in operands {
                inputs.push(self.source(elements(operand).get(element)?, transfer.ty)?);
            }
            let access = transfer.access(Action::Atomic, address, element);
            olds.push(
                self.code
                    .fetch(handler(access, update(operation, transfer.ty)?), &inputs),
            );
        }
        let registers: &[Operand] = results.first().map_or(&[], elements);
        let registers: Vec<Slot> = registers
            .iter()
            .map(|register| self.destination(register))
            .collect::<Option<_>>()?;
        registers
            .into_iter()
            .zip(olds)
            .rev()
            .for_each(|(register, old)| self.code.assign(register, old));
        Some(())
    }
}

fn update(operation: &str, ty: Type) -> Option<Update> {
    if let Some(format) = Format::of(ty) {
        return (operation == "add").then(|| float_sum(ty, format));
    }
    let int = Integer::bits_of(ty);
    let mask = low_bits(int.width);
    Some(match operation {
        "add" => Box::new(|old, [b, _], _| old.wrapping_add(b)),
        "inc" => Box::new(move |old, [b, _], _| if old >= b & mask { 0 } else { old + 1 }),
        "dec" => Box::new(move |old, [b, _], _| {
            if old == 0 || old > b & mask {
                b
            } else {
                old - 1
            }
        }),
        "min" => Box::new(move |old, [b, _], _| int.read(old).min(int.read(b)) as u64),
        "max" => Box::new(move |old, [b, _], _| int.read(old).max(int.read(b)) as u64),
        "and" => Box::new(|old, [b, _], _| old & b),
        "or" => Box::new(|old, [b, _], _| old | b),
        "xor" => Box::new(|old, [b, _], _| old ^ b),
        "exch" => Box::new(|_, [b, _], _| b),
        _ => Box::new(move |old, [b, c], _| if old == b & mask { c } else { old }),
    })
}

fn float_sum(ty: Type, format: Format) -> Update {
    let add = move |a, b| format.add(a, b, Round::NearestTiesToEven);
    match ty {
        Type::F64 => Box::new(|old, [b, _], _| (f64::read(old) + f64::read(b)).bits()),
        // In global memory, and only there, subnormal numbers are flushed.
        Type::F32 => Box::new(move |old, [b, _], is_global| {
            let flush = |bits| if is_global { format.flush(bits) } else { bits };
            flush((f32::read(flush(old)) + f32::read(flush(b))).bits())
        }),
        Type::F16x2 | Type::Bf16x2 => {
            Box::new(move |old, [b, _], _| add(old, b) | add(old >> 16, b >> 16) << 16)
        }
        _ => Box::new(move |old, [b, _], _| add(old, b)),
    }
}

fn handler(access: Access, update: Update) -> Handler {
    let mask = low_bits(8 * access.size as u32);
    Box::new(move |lanes, op| {
        take_turn_for(lanes, op.inputs[0], &access)?;
        lanes.observe(op.inputs[0]);
        lanes.each_element(op, &access, |lanes, lane, host, region| {
            let [_, b, c] = lanes.inputs(op, lane);
            let new_from = |old| update(old, [b, c], region == Region::Global) & mask;
            // SAFETY: `each_element` gives the place of an aligned, writable element of this size.
            let (old, new) = unsafe { exchange(host, access.size, new_from) };
            lanes.row_mut(op.output)[lane] = old;
            lanes.poll.observe(old);
            if old != new {
                lanes.publish();
                lanes.note_store(host, old, new);
            }
        })
    })
}

/// Returns the old and the new value.
///
/// # Safety
/// `host` points to `size` writable bytes and is aligned to them; `size` is 2, 4 or 8.
unsafe fn exchange(host: *mut u8, size: u64, new_from: impl Fn(u64) -> u64) -> (u64, u64) {
    let mut new = 0;
    macro_rules! exchange_as {
        ($atomic:ty) => {{
            // SAFETY: the caller vouches for the place.
            let cell = unsafe { <$atomic>::from_ptr(host.cast()) };
            let old = cell.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |old| {
                new = new_from(old.bits());
                (new != old.bits()).then_some(Value::read(new))
            });
            old.unwrap_or_else(|unchanged| unchanged).bits()
        }};
    }
    let old = match size {
        2 => exchange_as!(AtomicU16),
        4 => exchange_as!(AtomicU32),
        _ => exchange_as!(AtomicU64),
    };
    (old, new)
}
