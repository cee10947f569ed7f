//! Which bytes of one tile's stacks are defined. As in the stacks themselves, the same offset in
//! every lane is one operation.

use std::ops::Range;

use super::taint::Byte;
use crate::value::{TILE, TileMask};

/// It covers all that has been pushed. Anything beyond counts as defined.
#[derive(Default)]
pub struct StackShadow {
    /// For each offset, the lanes whose byte is not defined.
    undefined: Vec<TileMask>,
    /// For each word of 8 bytes in which something undefined has ever been stored.
    stored: Vec<Option<Box<Stored>>>,
}

struct Stored {
    /// Those that have done so since the word was pushed.
    lanes: TileMask,
    bytes: [[Byte; 8]; TILE],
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
        for stored in self
            .stored
            .iter_mut()
            .take(end / 8)
            .skip(start / 8)
            .flatten()
        {
            stored.lanes &= !lanes;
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

    /// The bytes lie in one aligned word of 8.
    pub fn read(&self, lane: usize, offset: u64, bytes: &mut [Byte]) {
        let stored = self
            .stored
            .get(offset as usize / 8)
            .and_then(Option::as_ref);
        let stored = stored.filter(|stored| stored.lanes >> lane & 1 != 0);
        for (at, byte) in (offset..).zip(bytes) {
            *byte = match stored {
                _ if self.is_defined(1 << lane, at, 1) => Byte::DEFINED,
                Some(stored) => stored.bytes[lane][at as usize % 8],
                None => Byte::UNWRITTEN,
            };
        }
    }

    /// The bytes lie in one aligned word of 8.
    pub fn write(&mut self, lane: usize, offset: u64, bytes: &[Byte]) {
        let place = range(offset, bytes.len() as u64);
        let Some(masks) = self.undefined.get_mut(place) else {
            return;
        };
        for (lanes, byte) in masks.iter_mut().zip(bytes) {
            *lanes = *lanes & !(1 << lane) | TileMask::from(byte.undefined != 0) << lane;
        }
        let word = offset as usize / 8;
        if self.stored.len() <= word {
            self.stored.resize_with(word + 1, || None);
        }
        let stored = self.stored[word].get_or_insert_with(|| {
            Box::new(Stored {
                lanes: 0,
                bytes: [[Byte::UNWRITTEN; 8]; TILE],
            })
        });
        if stored.lanes >> lane & 1 == 0 {
            stored.lanes |= 1 << lane;
            stored.bytes[lane] = [Byte::UNWRITTEN; 8];
        }
        stored.bytes[lane][range(offset % 8, bytes.len() as u64)].copy_from_slice(bytes);
    }
}

#[inline(always)]
fn range(offset: u64, size: u64) -> Range<usize> {
    offset as usize..offset.wrapping_add(size) as usize
}
