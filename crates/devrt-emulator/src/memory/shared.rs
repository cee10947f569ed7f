//! A block's shared memory. A variable is made, and filled as the policy says, when the block first
//! touches it.
//!
//! Invariant: each variable has addresses of its own, so that an overrun is caught. The offset that
//! the linker gave it decides only which stale bytes it starts with.

use std::sync::{Mutex, MutexGuard, PoisonError};

use devrt_simt::{POISON, low_bits};

use super::diagnose::{Diagnosis, overrun};
use super::shadow::Shadow;
use super::window::Window;
use crate::card::MAX_SHARED_BYTES;
use crate::extent::Region;
use crate::fault::FaultKind;
use crate::layout::{self, Layout};
use crate::policy::{Policy, SharedFill, fill_with_garbage};
use crate::value::{lanes_of, mix};

/// Far more than any card has; it only keeps a wrong program from using up the host's memory.
const MOST_BYTES: u64 = 4 * MAX_SHARED_BYTES as u64;

pub struct SharedVariable {
    pub name: String,
    /// `None` for the dynamic shared memory.
    pub size: Option<u64>,
    /// Where the linker put it. The dynamic shared memory follows each kernel's own variables.
    pub offset: u64,
}

/// What finished blocks have left in shared memory, as if all ran on one multiprocessor.
pub struct Leftovers {
    bytes: Mutex<Vec<u8>>,
    seed: u64,
}

impl Leftovers {
    pub fn new(policy: &Policy) -> Self {
        Self {
            bytes: Mutex::default(),
            seed: policy.seed.unwrap_or(0),
        }
    }

    /// Room for a variable of any size at any offset up to [`MAX_SHARED_BYTES`].
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes.is_empty() {
            bytes.resize(2 * MAX_SHARED_BYTES as usize, 0);
            fill_with_garbage(&mut bytes, self.seed);
        }
        bytes
    }
}

/// What all blocks of a launch have in common.
#[derive(Clone, Copy)]
pub struct SharedPlan<'a> {
    pub variables: &'a [SharedVariable],
    pub dynamic_offset: u64,
    pub dynamic_bytes: u64,
    /// As in wave code, where all of it is dynamic.
    pub is_one_block: bool,
    pub layout: Layout,
    pub policy: Policy,
    pub leftovers: &'a Leftovers,
    pub follows_unwritten: bool,
}

pub struct Shared<'a> {
    plan: SharedPlan<'a>,
    copies: Vec<Option<Storage>>,
    total_bytes: u64,
    /// Counts the blocks that have used this memory.
    generation: u64,
    block_seed: u64,
}

struct Storage {
    words: Vec<u128>,
    /// For each word, a bit for each byte. Empty unless writes are tracked.
    written: Vec<u16>,
    /// Only while unwritten bytes are followed.
    shadow: Option<Box<Shadow>>,
    address: u64,
    size: u64,
    offset: usize,
    generation: u64,
}

impl Storage {
    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `words` covers `size` bytes, and any bytes make valid words.
        unsafe {
            std::slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.size as usize)
        }
    }
}

impl<'a> Shared<'a> {
    pub fn new(plan: SharedPlan<'a>) -> Self {
        Self {
            plan,
            copies: plan.variables.iter().map(|_| None).collect(),
            total_bytes: 0,
            generation: 0,
            block_seed: 0,
        }
    }

    /// Forgets the contents, for the next block.
    pub fn reset(&mut self, block_seed: u64) {
        self.generation += 1;
        self.block_seed = block_seed;
    }

    /// Leaves what a finished block has written for later ones to find.
    pub fn retire(&mut self) {
        if self.plan.policy.shared_memory != SharedFill::Stale {
            return;
        }
        let mut leftovers = self.plan.leftovers.lock();
        let copies = self.copies.iter_mut().flatten();
        for copy in copies.filter(|copy| copy.generation == self.generation) {
            let (written, left) = (
                std::mem::take(&mut copy.written),
                &mut leftovers[copy.offset..],
            );
            let words = left
                .chunks_mut(16)
                .zip(copy.bytes().chunks(16))
                .zip(&written);
            for ((left, word), &marks) in words {
                for index in lanes_of(marks).filter(|&index| index < word.len()) {
                    left[index] = word[index];
                }
            }
            copy.written = written;
        }
    }

    /// Whether [`Self::touch`] is to be called.
    #[inline(always)]
    pub fn tracks_writes(&self) -> bool {
        self.plan.policy.seed.is_some()
    }

    /// Notes an aligned access of up to 16 bytes. Says whether the block had written them all.
    #[inline(always)]
    pub fn touch(&mut self, address: u64, bytes: u64, is_write: bool) -> bool {
        let index = layout::shared_variable(address);
        let offset = address.wrapping_sub(self.plan.layout.shared_address(index)) as usize;
        let copy = self.copies.get_mut(index).and_then(Option::as_mut);
        let Some(marks) = copy.and_then(|copy| copy.written.get_mut(offset / 16)) else {
            return false;
        };
        let touched = (low_bits(bytes as u32) << (offset % 16)) as u16;
        let was_written = *marks & touched == touched;
        *marks |= if is_write { touched } else { 0 };
        was_written
    }

    /// The variable nearest to an address of shared memory.
    #[inline(always)]
    pub fn window(&mut self, address: u64) -> Option<Window> {
        let index = layout::shared_variable(address);
        if !matches!(self.copies.get(index)?, Some(copy) if copy.generation == self.generation) {
            self.prepare(index)?;
        }
        self.prepared_window(address)
    }

    /// The same, if the block has touched the variable before.
    #[inline(always)]
    pub fn prepared_window(&mut self, address: u64) -> Option<Window> {
        let index = layout::shared_variable(address);
        let copy = self.copies.get_mut(index)?.as_mut()?;
        (copy.generation == self.generation).then_some(Window {
            start: copy.address,
            size: copy.size,
            host: copy.words.as_mut_ptr().cast(),
            region: Region::Shared,
            writable: true,
            on_host: false,
        })
    }

    /// That of a variable which the block has touched.
    #[inline(always)]
    pub fn shadow(&self, address: u64) -> Option<&Shadow> {
        let copy = self.copies.get(layout::shared_variable(address))?;
        copy.as_ref()?.shadow.as_deref()
    }

    fn prepare(&mut self, index: usize) -> Option<()> {
        let (plan, tracks_writes) = (&self.plan, self.tracks_writes());
        let (size, offset) = match &plan.variables[index] {
            &SharedVariable {
                size: Some(size),
                offset,
                ..
            } => (size, offset),
            _ => (plan.dynamic_bytes, plan.dynamic_offset),
        };
        if self.copies[index].is_none() {
            self.total_bytes = Some(self.total_bytes + size).filter(|&sum| sum <= MOST_BYTES)?;
        }
        let copy = self.copies[index].get_or_insert_with(|| Storage {
            words: vec![0; size.div_ceil(16) as usize],
            written: vec![
                0;
                if tracks_writes {
                    size.div_ceil(16) as usize
                } else {
                    0
                }
            ],
            shadow: (plan.follows_unwritten).then(|| Box::new(Shadow::unwritten(size))),
            address: plan.layout.shared_address(index),
            size,
            offset: offset.min(MAX_SHARED_BYTES.into()) as usize,
            generation: 0,
        });
        match plan.policy.shared_memory {
            SharedFill::Poison => copy
                .words
                .fill(u128::from(POISON) << 64 | u128::from(POISON)),
            SharedFill::Zeros => copy.words.fill(0),
            SharedFill::Garbage => {
                fill_with_garbage(copy.bytes(), mix(self.block_seed, index as u64))
            }
            SharedFill::Stale => {
                let stale = &plan.leftovers.lock()[copy.offset..][..size as usize];
                copy.bytes().copy_from_slice(stale);
            }
        }
        if let Some(shadow) = &mut copy.shadow {
            shadow.reset();
        }
        copy.written.fill(0);
        // An atomic on a variable's last byte reads the word around it.
        if let Some(last) = copy.written.get_mut(size as usize / 16) {
            *last = u16::MAX << (size % 16);
        }
        copy.generation = self.generation;
        Some(())
    }

    pub fn diagnose(&self, address: u64, bytes: u64) -> Diagnosis {
        if self.plan.is_one_block {
            let (start, size) = (self.plan.layout.shared, self.plan.dynamic_bytes);
            let object = format!(
                "the block's shared memory (LDS) of {size} bytes; a card would drop such a write, \
                 and read zero"
            );
            return overrun(address, bytes, &(start..start + size), object);
        }
        let index = layout::shared_variable(address);
        let outside = |place: &str| Diagnosis {
            kind: FaultKind::OutOfBounds,
            place: place.to_owned(),
        };
        let Some(variable) = self.plan.variables.get(index) else {
            return outside("is out of bounds, outside any shared variable");
        };
        let Some(Storage { size, .. }) = self.copies[index] else {
            return outside("needs more shared memory than a block has");
        };
        let start = self.plan.layout.shared_address(index);
        let object = match variable.size {
            Some(_) => format!("the shared variable `{}` of {size} bytes", variable.name),
            None => format!("the dynamic shared memory of {size} bytes"),
        };
        overrun(address, bytes, &(start..start + size), object)
    }
}
