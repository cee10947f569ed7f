//! The registers of one tile that hold something undefined. Mostly there are none.

use devrt_simt::FunctionId;

use super::slot::{Bank, Slot};
use crate::memory::Taint;
use crate::value::{TILE, TileMask, lanes_of};

#[derive(Default)]
pub struct Taints {
    /// By [`key`], for each register that has ever been tainted.
    registers: Vec<Option<Box<Tainted>>>,
    /// The keys of those that may be now.
    held: Vec<usize>,
    /// The last call from code with source lines that may have led to code without.
    pub last_call: Option<(FunctionId, u32)>,
}

struct Tainted {
    /// The others are clean, whatever `taints` has for them.
    lanes: TileMask,
    is_held: bool,
    taints: [Taint; TILE],
}

/// A register, as a slot and the base of its call.
pub type Place = (Slot, usize);

/// Even for the registers of calls, and odd for transients.
#[inline(always)]
fn key((slot, base): Place) -> Option<usize> {
    match slot.bank {
        Bank::Frame => Some(2 * (base + slot.index())),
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
    fn entry(&self, place: Place) -> Option<&Tainted> {
        self.registers.get(key(place)?)?.as_deref()
    }

    /// Those in which a register is tainted.
    #[inline(always)]
    pub fn lanes(&self, place: Place) -> TileMask {
        self.entry(place).map_or(0, |entry| entry.lanes)
    }

    #[inline(always)]
    pub fn get(&self, place: Place, lane: usize) -> Taint {
        let entry = self.entry(place).filter(|it| it.lanes >> lane & 1 != 0);
        entry.map_or(Taint::CLEAN, |entry| entry.taints[lane])
    }

    #[inline(always)]
    pub fn clear(&mut self, place: Place, lanes: TileMask) {
        if let Some(Some(entry)) = key(place).and_then(|key| self.registers.get_mut(key)) {
            entry.lanes &= !lanes;
        }
    }

    pub fn set(&mut self, place: Place, lanes: TileMask, taint: Taint) {
        let Some(key) = key(place).filter(|_| !taint.is_clean()) else {
            return self.clear(place, lanes);
        };
        if self.registers.len() <= key {
            self.registers.resize_with(key + 1, || None);
        }
        let entry = self.registers[key].get_or_insert_with(|| {
            Box::new(Tainted {
                lanes: 0,
                is_held: false,
                taints: [Taint::CLEAN; TILE],
            })
        });
        if !std::mem::replace(&mut entry.is_held, true) {
            self.held.push(key);
        }
        entry.lanes |= lanes;
        lanes_of(lanes).for_each(|lane| entry.taints[lane] = taint);
    }

    pub fn copy(&mut self, to: Place, from: Place, lanes: TileMask) {
        let tainted = self.lanes(from) & lanes;
        self.clear(to, lanes & !tainted);
        lanes_of(tainted).for_each(|lane| self.set(to, 1 << lane, self.get(from, lane)));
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
            let Some(entry) = &mut self.registers[key] else {
                return false;
            };
            entry.lanes &= live;
            match (key % 2, (key / 2).checked_sub(base)) {
                (1, _) => entry.lanes = 0,
                (_, Some(index)) if !has(&needs.live, index) => entry.lanes &= !active,
                (_, Some(index)) => {
                    reads_taint |= entry.lanes & active != 0 && has(&needs.read, index)
                }
                (_, None) => {}
            }
            entry.is_held = entry.lanes != 0;
            entry.is_held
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

fn has(set: &[u64], index: usize) -> bool {
    set.get(index / 64)
        .is_some_and(|word| word >> (index % 64) & 1 != 0)
}
