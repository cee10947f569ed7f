//! A block's shared memory. A variable is made, and poisoned, when the block first touches it.

use super::{Diagnosis, Region, Window, layout, overrun};
use crate::row::POISON;
use crate::{FaultKind, MAX_SHARED_BYTES};

/// Far more than any card has; it only keeps a wrong program from using up the host's memory.
const MOST_BYTES: u64 = 4 * MAX_SHARED_BYTES as u64;

pub struct SharedVariable {
    pub name: String,
    /// `None` for the dynamic shared memory.
    pub size: Option<u64>,
}

pub struct Shared<'a> {
    variables: &'a [SharedVariable],
    dynamic_bytes: u64,
    copies: Vec<Option<Storage>>,
    total_bytes: u64,
    /// Counts the blocks that have used this memory.
    generation: u64,
}

struct Storage {
    words: Vec<u128>,
    size: u64,
    generation: u64,
}

impl<'a> Shared<'a> {
    pub fn new(variables: &'a [SharedVariable], dynamic_bytes: u32) -> Self {
        Self {
            variables,
            dynamic_bytes: dynamic_bytes.into(),
            copies: variables.iter().map(|_| None).collect(),
            total_bytes: 0,
            generation: 0,
        }
    }

    /// Forgets the contents, for the next block.
    pub fn reset(&mut self) {
        self.generation += 1;
    }

    /// The variable nearest to an address of [`layout::SHARED`].
    #[inline(always)]
    pub fn window(&mut self, address: u64) -> Option<Window> {
        let index = layout::shared_variable(address);
        if !matches!(self.copies.get(index)?, Some(copy) if copy.generation == self.generation) {
            self.prepare(index)?;
        }
        let copy = self.copies[index].as_mut()?;
        Some(Window {
            start: layout::shared_address(index),
            size: copy.size,
            host: copy.words.as_mut_ptr().cast(),
            region: Region::Shared,
            writable: true,
            on_host: false,
        })
    }

    fn prepare(&mut self, index: usize) -> Option<()> {
        let size = self.variables[index].size.unwrap_or(self.dynamic_bytes);
        if self.copies[index].is_none() {
            self.total_bytes = Some(self.total_bytes + size).filter(|&sum| sum <= MOST_BYTES)?;
        }
        let copy = self.copies[index].get_or_insert_with(|| Storage {
            words: vec![0; size.div_ceil(16) as usize],
            size,
            generation: 0,
        });
        copy.words
            .fill(u128::from(POISON) << 64 | u128::from(POISON));
        copy.generation = self.generation;
        Some(())
    }

    pub fn diagnose(&self, address: u64, bytes: u64) -> Diagnosis {
        let index = layout::shared_variable(address);
        let outside = |place: &str| Diagnosis {
            kind: FaultKind::OutOfBounds,
            place: place.to_owned(),
        };
        let Some(variable) = self.variables.get(index) else {
            return outside("is out of bounds, outside any shared variable");
        };
        let Some(Storage { size, .. }) = self.copies[index] else {
            return outside("needs more shared memory than a block has");
        };
        let start = layout::shared_address(index);
        let object = match variable.size {
            Some(_) => format!("the shared variable `{}` of {size} bytes", variable.name),
            None => format!("the dynamic shared memory of {size} bytes"),
        };
        overrun(address, bytes, &(start..start + size), object)
    }
}
