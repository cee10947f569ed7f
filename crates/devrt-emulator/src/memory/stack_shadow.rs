//! Which bytes of one tile's stacks are defined. As in the stacks themselves, the same offset in
//! every lane is one operation.

use std::ops::Range;

use super::taint::Byte;
use crate::value::{Sparse, TileMask};

const UNWRITTEN: [Byte; 8] = [Byte::UNWRITTEN; 8];

/// It covers all that has been pushed. Anything beyond counts as defined.
#[derive(Default)]
pub struct StackShadow {
    /// For each offset, the lanes whose byte is not defined.
    undefined: Vec<TileMask>,
    /// For each word of 8 bytes, in the lanes that have stored something undefined since its push.
    stored: Vec<Sparse<[Byte; 8]>>,
}

impl StackShadow {
    /// `bytes` start at a word.
    #[inline(always)]
    pub fn push(&mut self, lanes: TileMask, bytes: Range<u64>) {
        let (start, end) = (bytes.start as usize, bytes.end.next_multiple_of(8) as usize);
        if self.undefined.len() < end {
            self.undefined.resize(end, 0);
        }
        for undefined in self.undefined.get_mut(start..end).unwrap_or_default() {
            *undefined |= lanes;
        }
        for stored in self.stored.iter_mut().take(end / 8).skip(start / 8) {
            stored.clear(lanes);
        }
    }

    #[inline(always)]
    pub fn is_defined(&self, lanes: TileMask, offset: u64, size: u64) -> bool {
        let bytes = self.undefined.get(range(offset, size)).unwrap_or_default();
        bytes.iter().all(|undefined| undefined & lanes == 0)
    }

    #[inline(always)]
    pub fn define(&mut self, lanes: TileMask, offset: u64, size: u64) {
        let bytes = self
            .undefined
            .get_mut(range(offset, size))
            .unwrap_or_default();
        bytes.iter_mut().for_each(|undefined| *undefined &= !lanes);
    }

    /// Reads for the first of `lanes`, and gives those of them that have the same. The bytes lie in
    /// one aligned word of 8.
    pub fn read(&self, lanes: TileMask, offset: u64, bytes: &mut [Byte]) -> TileMask {
        let stored = self.stored.get(offset as usize / 8);
        let (stored, mut alike) = stored.map_or((None, lanes), |it| it.first(lanes));
        let (stored, first) = (stored.unwrap_or(&UNWRITTEN), lanes & lanes.wrapping_neg());
        for (at, byte) in (offset as usize..).zip(bytes) {
            let undefined = *self.undefined.get(at).unwrap_or(&0);
            (*byte, alike) = match undefined & first {
                0 => (Byte::DEFINED, alike & !undefined),
                _ => (stored[at % 8], alike & undefined),
            };
        }
        alike
    }

    /// The bytes lie in one aligned word of 8.
    pub fn write(&mut self, mut lanes: TileMask, offset: u64, bytes: &[Byte]) {
        let (size, word) = (bytes.len() as u64, offset as usize / 8);
        let Some(masks) = self.undefined.get_mut(range(offset, size)) else {
            return;
        };
        for (mask, byte) in masks.iter_mut().zip(bytes) {
            *mask = *mask & !lanes | if byte.undefined == 0 { 0 } else { lanes };
        }
        if self.stored.len() <= word {
            self.stored.resize_with(word + 1, || Sparse::EMPTY);
        }
        while lanes != 0 {
            let (old, alike) = self.stored[word].first(lanes);
            let mut new = *old.unwrap_or(&UNWRITTEN);
            new[range(offset % 8, size)].copy_from_slice(bytes);
            self.stored[word].set(alike, new);
            lanes &= !alike;
        }
    }
}

#[inline(always)]
fn range(offset: u64, size: u64) -> Range<usize> {
    offset as usize..offset.wrapping_add(size) as usize
}
