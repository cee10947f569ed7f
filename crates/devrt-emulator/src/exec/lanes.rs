//! What an op sees, a group of lanes and their registers, and the ways to make a handler.
//!
//! Handlers are plain loops over lanes that the compiler vectorises. On x86-64 each is compiled for
//! AVX2 and FMA as well, and the decoder picks that copy if the host can run it.

use super::block::BlockState;
use super::schedule::Poll;
use super::{Outcome, Stop, Worker};
use crate::code::{Code, Handler, Op, Slot};
use crate::memory::Stack;
use crate::row::{LANES, Mask, Row, lanes_of};

/// Lanes computed at a time: enough to fill a vector with `f32`, few enough to stay in registers.
pub const CHUNK: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// So few lanes that a loop over them beats vectors.
    Few,
    /// All that have not exited, so whole rows may be overwritten.
    All,
    Some,
}

pub struct Lanes<'l, 'a> {
    /// By [`Slot::bank`].
    banks: [*mut Row; 4],
    pub active: Mask,
    pub coverage: Coverage,
    /// The lanes that take the branch at the end of the segment.
    pub taken: Mask,
    pub poll: Poll,
    /// Whether an atomic or a volatile store has changed memory that others may be polling.
    pub published: bool,
    /// The index of lane 0 within the block.
    pub first_thread: u32,
    /// How high the stacks may grow in this call.
    pub stack_limit: u64,
    pub stack: &'l mut Stack,
    pub block: &'l mut BlockState<'a>,
    pub worker: &'l mut Worker<'a>,
}

/// The parts of a warp that its lanes work on.
pub struct Storage {
    /// The scratch row, then the registers of each call.
    pub registers: Vec<Row>,
    pub stack: Stack,
    pub first_thread: u32,
    /// The lanes that exist and have not exited.
    pub live: Mask,
}

impl<'l, 'a> Lanes<'l, 'a> {
    /// # Safety
    /// Only slots of `code` are used with the result.
    #[inline(always)]
    pub(super) unsafe fn new(
        active: Mask,
        (code, base): (&'l Code, usize),
        storage: &'l mut Storage,
        block: &'l mut BlockState<'a>,
        worker: &'l mut Worker<'a>,
    ) -> Self {
        assert!(0 < base && base + code.rows <= storage.registers.len());
        let rows = storage.registers.as_mut_ptr();
        let but_one = active & active.wrapping_sub(1);
        Self {
            banks: [
                rows.wrapping_add(base),
                code.constants.as_ptr().cast_mut(),
                rows,
                rows,
            ],
            active,
            coverage: match active {
                _ if but_one & but_one.wrapping_sub(1) == 0 => Coverage::Few,
                _ if active == storage.live => Coverage::All,
                _ => Coverage::Some,
            },
            taken: 0,
            poll: Poll::default(),
            published: false,
            first_thread: storage.first_thread,
            stack_limit: 0,
            stack: &mut storage.stack,
            block,
            worker,
        }
    }

    #[inline(always)]
    fn pointer(&self, slot: Slot) -> *mut Row {
        self.banks[slot.bank()].wrapping_byte_add(slot.byte_offset())
    }

    #[inline(always)]
    pub fn row(&self, slot: Slot) -> &Row {
        // SAFETY: the slot is in its bank, by the invariant of `Code` and the check in `new`.
        unsafe { &*self.pointer(slot) }
    }

    /// The row of an op's output, including the lanes that it must leave alone.
    #[inline(always)]
    pub fn row_mut(&mut self, output: Slot) -> &mut Row {
        // SAFETY: as for `row`; no output is a constant, and the registers are borrowed mutably.
        unsafe { &mut *self.pointer(output) }
    }

    /// Writes a result, a chunk at a time; `compute` gets the first lane of each.
    #[inline(always)]
    pub fn produce(&mut self, output: Slot, compute: impl Fn(&Self, usize) -> [u64; CHUNK]) {
        let whole = self.coverage == Coverage::All;
        let target = if whole { output } else { Slot::SCRATCH };
        for chunk in 0..LANES / CHUNK {
            let values = compute(self, chunk * CHUNK);
            self.row_mut(target).0.as_chunks_mut().0[chunk] = values;
        }
        if !whole {
            let (result, active) = (*self.row(Slot::SCRATCH), self.active);
            self.row_mut(output).blend(&result, active);
        }
    }

    /// Sets the output of each active lane from the lane's index.
    #[inline(always)]
    pub fn generate(&mut self, output: Slot, value: impl Fn(&Self, usize) -> u64) {
        if self.coverage == Coverage::Few {
            return self.generate_singly(output, value);
        }
        self.produce(
            output,
            #[inline(always)]
            |lanes, first| {
                let mut values = [0; CHUNK];
                for (index, slot) in values.iter_mut().enumerate() {
                    *slot = value(lanes, first + index);
                }
                values
            },
        );
    }

    #[inline(always)]
    pub fn fill(&mut self, output: Slot, value: u64) {
        self.generate(
            output,
            #[inline(always)]
            |_, _| value,
        );
    }

    #[inline(always)]
    pub fn generate_singly(&mut self, output: Slot, value: impl Fn(&Self, usize) -> u64) {
        for lane in lanes_of(self.active) {
            let value = value(self, lane);
            self.row_mut(output)[lane] = value;
        }
    }

    #[inline(always)]
    pub fn inputs<const N: usize>(&self, op: &Op, lane: usize) -> [u64; N] {
        let mut values = [0; N];
        for (value, &slot) in values.iter_mut().zip(&op.inputs) {
            *value = self.row(slot)[lane];
        }
        values
    }

    /// Comes first in any op whose effect other blocks may see, or that may see theirs.
    pub fn take_turn(&mut self) -> Outcome {
        self.block.used_turn = true;
        if self.block.has_turn {
            Ok(())
        } else {
            Err(Box::new(Stop::NeedsTurn))
        }
    }

    /// Notes a change to memory that a spinning thread may be waiting for.
    pub fn publish(&mut self) {
        self.published = true;
        self.poll.note_progress();
    }

    /// Notes what the active lanes have polled, or where.
    pub fn observe(&mut self, slot: Slot) {
        let row = self.row(slot);
        let digest = lanes_of(self.active).fold(0, |digest: u64, lane| {
            digest.rotate_left(5).wrapping_add(row[lane])
        });
        self.poll.observe(digest);
    }

    /// Tells the block's watch, if it has one, of a write to memory.
    pub fn note_store(&mut self, host: *mut u8, old: u64, new: u64) {
        if let Some(watch) = &mut self.block.watch {
            watch.note_store(host as u64, old, new);
        }
    }

    /// Notes that the threads' future depends on more than their state and the device's memory.
    pub fn note_outside_influence(&mut self) {
        if let Some(watch) = &mut self.block.watch {
            watch.give_up();
        }
    }
}

/// A handler for a function of one lane's inputs, which must be total: it also sees stale lanes.
pub fn vectorised<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Handler {
    #[cfg(target_arch = "x86_64")]
    if !avx2::is_available() {
        return per_lane(f);
    }
    let wide = as_handler(
        #[inline(always)]
        move |lanes, op| {
            lanes.generate(
                op.output,
                #[inline(always)]
                |lanes, lane| f(lanes.inputs(op, lane)),
            );
            Ok(())
        },
    );
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the host has the features, as checked above.
    return unsafe { avx2::compile(wide) };
    #[cfg(not(target_arch = "x86_64"))]
    Box::new(wide)
}

/// The same for functions that are rare or would not vectorise: far less code.
pub fn per_lane<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Handler {
    Box::new(move |lanes, op| {
        lanes.generate_singly(op.output, |lanes, lane| f(lanes.inputs(op, lane)));
        Ok(())
    })
}

/// Any handler, with the host's best instructions. Mark the closure `#[inline(always)]`.
pub fn accelerated(f: impl Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static) -> Handler {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the host has the features.
        return unsafe { avx2::compile(f) };
    }
    Box::new(f)
}

/// Gives a closure the lifetimes of a handler.
fn as_handler<F: Fn(&mut Lanes, &Op) -> Outcome>(f: F) -> F {
    f
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{Handler, Lanes, Op, Outcome};

    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    /// A closure inherits the features of the function that it is written in.
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
    pub fn compile(f: impl Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static) -> Handler {
        Box::new(move |lanes, op| f(lanes, op))
    }
}
