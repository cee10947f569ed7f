//! Something for some lanes of a tile, held once for all that have the same.

use super::bits::TileMask;

pub struct Sparse<T> {
    lanes: TileMask,
    /// Their lanes are not empty, do not overlap, and add up to `lanes`.
    groups: Vec<(TileMask, T)>,
}

impl<T: Copy + PartialEq> Sparse<T> {
    pub const EMPTY: Self = Self {
        lanes: 0,
        groups: Vec::new(),
    };

    /// Those that have something.
    #[inline(always)]
    pub fn lanes(&self) -> TileMask {
        self.lanes
    }

    /// What the first of `lanes` has, and those of them that have the same.
    #[inline]
    pub fn first(&self, lanes: TileMask) -> (Option<&T>, TileMask) {
        let first = lanes & lanes.wrapping_neg();
        match self.groups.iter().find(|(group, _)| group & first != 0) {
            Some((group, item)) => (Some(item), lanes & group),
            None => (None, lanes & !self.lanes),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, lanes: TileMask) {
        if self.lanes & lanes != 0 {
            self.lanes &= !lanes;
            self.groups.retain_mut(|(group, _)| {
                *group &= !lanes;
                *group != 0
            });
        }
    }

    /// `lanes` is not empty.
    #[inline]
    pub fn set(&mut self, lanes: TileMask, item: T) {
        self.clear(lanes);
        self.lanes |= lanes;
        match self.groups.iter_mut().find(|(_, other)| *other == item) {
            Some((group, _)) => *group |= lanes,
            None => self.groups.push((lanes, item)),
        }
    }
}
