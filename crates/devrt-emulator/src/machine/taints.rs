//! The registers of one tile that hold something undefined. Mostly there are none.

use devrt_simt::FunctionId;

use super::slot::{Bank, Slot};
use crate::memory::Taint;
use crate::unwritten::Tag;
use crate::value::{Sparse, TileMask};

#[derive(Default)]
pub struct Taints {
    /// By [`key`], up to the last register that has ever been tainted.
    registers: Vec<Tainted>,
    /// The keys of those that may be now.
    held: Vec<usize>,
    /// The last call from code with source lines that may have led to code without.
    pub last_call: Option<(FunctionId, u32)>,
}

struct Tainted {
    taints: Sparse<Taint>,
    is_held: bool,
}

/// A register, as a slot and the base of its call.
pub type Place = (Slot, usize);

/// Even for the registers of calls, and odd for transients.
#[inline(always)]
fn key((slot, base): Place) -> Option<usize> {
    match slot.bank {
        Bank::Frame => Some(2 * (base + slot.index())),
        Bank::Scalar => Some(2 * slot.index()),
        Bank::Transient => Some(2 * slot.index() + 1),
        Bank::Constant => None,
    }
}

impl Taints {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    #[inline(always)]
    fn of(&self, place: Place) -> Option<&Sparse<Taint>> {
        Some(&self.registers.get(key(place)?)?.taints)
    }

    /// Those in which a register is tainted.
    #[inline(always)]
    pub fn lanes(&self, place: Place) -> TileMask {
        self.of(place).map_or(0, Sparse::lanes)
    }

    /// The taint in the first of `lanes`, and those of them that have the same.
    #[inline(always)]
    pub fn first(&self, place: Place, lanes: TileMask) -> (Taint, TileMask) {
        let (taint, alike) = self.of(place).map_or((None, lanes), |it| it.first(lanes));
        (*taint.unwrap_or(&Taint::CLEAN), alike)
    }

    #[inline(always)]
    pub fn get(&self, place: Place, lane: usize) -> Taint {
        self.first(place, 1 << lane).0
    }

    #[inline(always)]
    pub fn clear(&mut self, place: Place, lanes: TileMask) {
        if let Some(entry) = key(place).and_then(|key| self.registers.get_mut(key)) {
            entry.taints.clear(lanes);
        }
    }

    pub fn set(&mut self, place: Place, lanes: TileMask, taint: Taint) {
        let Some(key) = key(place).filter(|_| !taint.is_clean()) else {
            return self.clear(place, lanes);
        };
        if self.registers.len() <= key {
            self.registers.resize_with(key + 1, || Tainted {
                taints: Sparse::EMPTY,
                is_held: false,
            });
        }
        let entry = &mut self.registers[key];
        if !std::mem::replace(&mut entry.is_held, true) {
            self.held.push(key);
        }
        entry.taints.set(lanes, taint);
    }

    pub fn copy(&mut self, to: Place, from: Place, mut lanes: TileMask) {
        while lanes != 0 {
            let (taint, alike) = self.first(from, lanes);
            self.set(to, alike, taint);
            lanes &= !alike;
        }
    }

    /// Clears the registers whose lane 0 has this read to blame.
    pub fn forgive(&mut self, tag: Tag) {
        for &key in &self.held {
            let taints = &mut self.registers[key].taints;
            if taints.first(1).0.is_some_and(|it| it.blame.tag == tag) {
                taints.clear(1);
            }
        }
    }

    /// At the start of a segment of the call at `base`: forgets what no lane needs any more, and
    /// says whether the segment reads something tainted.
    pub fn sweep(
        &mut self,
        (active, live): (TileMask, TileMask),
        base: usize,
        needs: &Needs,
    ) -> bool {
        let mut reads_taint = false;
        self.held.retain(|&key| {
            let Tainted { taints, is_held } = &mut self.registers[key];
            taints.clear(!live);
            match (key % 2, (key / 2).checked_sub(base)) {
                (1, _) => taints.clear(live),
                (_, Some(index)) if !has(&needs.live, index) => taints.clear(active),
                (_, Some(index)) => {
                    reads_taint |= taints.lanes() & active != 0 && has(&needs.read, index)
                }
                (_, None) => {}
            }
            *is_held = taints.lanes() != 0;
            *is_held
        });
        reads_taint
    }
}

/// What a segment needs of the registers of its call, with a bit for each.
#[derive(Clone)]
pub struct Needs {
    /// Those that it reads before it writes them.
    pub read: Vec<u64>,
    /// Those, and the ones that it hands on to later segments.
    pub live: Vec<u64>,
}

impl Needs {
    /// For a segment that hands on the lowest `live` registers.
    pub fn of(read: impl Iterator<Item = usize>, live: usize) -> Self {
        let set = |members: &mut dyn Iterator<Item = usize>| {
            let mut set = vec![0; live.div_ceil(64)];
            members.for_each(|index| set[index / 64] |= 1 << (index % 64));
            set
        };
        Self {
            read: set(&mut { read }),
            live: set(&mut (0..live)),
        }
    }
}

fn has(set: &[u64], index: usize) -> bool {
    set.get(index / 64)
        .is_some_and(|word| word >> (index % 64) & 1 != 0)
}
