//! One value for each lane of a warp, and sets of lanes.
//!
//! Invariant: every register is 64 bits wide here, whatever its PTX type. Readers ignore the bits
//! above their type, so writers may leave anything there. A predicate is all zeros or all ones.

use std::ops::{Index, IndexMut};

pub const LANES: usize = 32;

/// What unwritten memory and registers hold: a NaN as `f32` or `f64`, and no valid address.
pub const POISON: u64 = 0x7ff5_a5a5_7ff5_a5a5;

/// A set of lanes, with lane 0 in the lowest bit.
pub type Mask = u32;

/// The lanes of a set, in rising order.
#[inline(always)]
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row(pub [u64; LANES]);

impl Row {
    pub const POISONED: Self = Self::splat(POISON);

    #[inline(always)]
    pub const fn splat(value: u64) -> Self {
        Self([value; LANES])
    }

    /// The lanes in which this predicate is true.
    #[inline(always)]
    pub fn truths(&self) -> Mask {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= self[lane] & (1 << lane);
        }
        mask as Mask
    }

    /// The lanes whose value passes a test.
    #[inline(always)]
    pub fn lanes_where(&self, test: impl Fn(u64) -> bool) -> Mask {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= test(self[lane]).bits() & (1 << lane);
        }
        mask as Mask
    }

    /// Copies the lanes of `mask` from another row.
    #[inline(always)]
    pub fn blend(&mut self, from: &Row, mask: Mask) {
        if mask == Mask::MAX {
            *self = *from;
        } else if mask & mask.wrapping_sub(1) == 0 {
            lanes_of(mask).for_each(|lane| self[lane] = from[lane]);
        } else {
            self.select(from, mask);
        }
    }

    /// The same without branches.
    #[inline(always)]
    pub fn select(&mut self, from: &Row, mask: Mask) {
        for lane in 0..LANES {
            let take = (u64::from(mask) & (1 << lane) != 0).bits();
            self[lane] = (from[lane] & take) | (self[lane] & !take);
        }
    }
}

impl Index<usize> for Row {
    type Output = u64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &u64 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Row {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut u64 {
        &mut self.0[lane]
    }
}

/// A type that a register can be read or written as.
pub trait Value: Copy + 'static {
    fn read(bits: u64) -> Self;
    /// Signed integers are sign-extended, as `ld` and `cvt` must do for a wider register.
    fn bits(self) -> u64;
}

macro_rules! integer_values {
    ($($integer:ty),*) => {$(
        impl Value for $integer {
            #[inline(always)]
            fn read(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}

integer_values!(u8, u16, u32, u64, i8, i16, i32, i64);

impl Value for bool {
    #[inline(always)]
    fn read(bits: u64) -> Self {
        bits != 0
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        u64::from(self).wrapping_neg()
    }
}

impl Value for f32 {
    #[inline(always)]
    fn read(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    /// Single-precision arithmetic has one NaN, unlike the host's.
    #[inline(always)]
    fn bits(self) -> u64 {
        u64::from(if self.is_nan() {
            0x7fff_ffff
        } else {
            self.to_bits()
        })
    }
}

impl Value for f64 {
    #[inline(always)]
    fn read(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

/// The lowest `count` bits, for any count.
#[inline(always)]
pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// Folds a value into a hash that is only ever compared within one launch.
#[inline(always)]
pub fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
