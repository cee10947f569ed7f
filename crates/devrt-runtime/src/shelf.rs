//! Brings the values of a reduction from all warps to the first, through shared memory.
//!
//! Shuffles cost as much in each warp as in one, so the other warps only put their values on a
//! shelf. They do it with clang's shuffle callback, whose calls to the runtime are sent here.

use crate::barrier;
use crate::platform::{Platform, Word};
use crate::reduction::{List, Shuffle};
use crate::role::Role;
use crate::storage::{PerThread, Slot};

const BYTES: u32 = 4096;
/// Longer lists are not measured. Single bytes take four on the shelf, and the cursor is short.
const LONGEST_LIST: u64 = 128;

#[repr(C, align(8))]
struct Shelf(Slot<[u32; BYTES as usize / 4]>);

placed! {
    "shared,common" static SHELF: Shelf;
    /// How many words of its list each thread has passed. Once the callback is inlined, this is a
    /// constant.
    "shared,common" static SHELF_CURSOR: PerThread<u8>;
}

/// The callback's offset is one of these, plus the word at which the list's place starts.
const MEASURE: u16 = 0x8000;
const PUT: u16 = 0xa000;
const TAKE: u16 = 0xc000;
const PLACE: u16 = 0x1fff;

#[inline(always)]
pub fn is_errand(offset: i16) -> bool {
    offset < 0
}

#[inline(always)]
pub fn run_errand<P: Platform, W: Word>(offset: i16, value: W) -> W {
    let (errand, start) = (offset as u16 & !PLACE, offset as u16 & PLACE);
    let (cursor, words) = (SHELF_CURSOR.mine::<P>(), size_of::<W>() as u8 / 4);
    let passed = (cursor.get() + words - 1) & !(words - 1);
    cursor.set(passed + words);
    if errand == MEASURE {
        return value;
    }
    let first = SHELF.0.address().cast::<u32>();
    // SAFETY: `collect` hands out aligned places that have room for the measured words.
    let place = unsafe { &*first.add(start.into()).add(passed.into()).cast::<Slot<W>>() };
    if errand == PUT {
        place.set(value);
        return value;
    }
    place.get()
}

/// A list that is short enough for the shelf.
#[derive(Clone, Copy)]
pub struct Values {
    list: List,
    shuffle: Shuffle,
    words: u32,
}

impl Values {
    /// `size` is clang's upper bound on the bytes of the values.
    #[inline(always)]
    pub fn measure<P: Platform>(list: List, shuffle: Shuffle, size: u64) -> Option<Self> {
        if size > LONGEST_LIST {
            return None;
        }
        let mut values = Self {
            list,
            shuffle,
            words: 0,
        };
        values.send::<P>(MEASURE, 0);
        let words = u32::from(SHELF_CURSOR.mine::<P>().get());
        values.words = if words <= 1 { 1 } else { (words + 1) & !1 };
        (values.words * P::warp_size() <= BYTES / 4).then_some(values)
    }

    /// All members of a team of several warps call this. Each lane of the first warp then has the
    /// total of that lane in all warps.
    #[inline(always)]
    pub fn collect<P: Platform>(self, member: Role) {
        let (lanes, thread) = (P::warp_size(), P::thread_id());
        let places = BYTES / 4 / self.words & !(lanes - 1);
        let (mut left, mut place) = (member.team_size::<P>() - lanes, thread.wrapping_sub(lanes));
        loop {
            if place < places {
                self.send::<P>(PUT, place);
            }
            barrier::wait::<P>(member);
            if thread < lanes {
                let mut other = thread;
                while other < left.min(places) {
                    self.send::<P>(TAKE, other);
                    other += lanes;
                }
            }
            barrier::wait::<P>(member);
            if left <= places {
                return member.restate::<P>();
            }
            (left, place) = (left - places, place.wrapping_sub(places));
        }
    }

    #[inline(always)]
    fn send<P: Platform>(self, errand: u16, place: u32) {
        SHELF_CURSOR.mine::<P>().set(0);
        let offset = errand | (place * self.words) as u16 & PLACE;
        // Algorithm 2 combines nothing when the offset is negative.
        (self.shuffle)(
            self.list,
            0,
            offset as i16,
            if errand == TAKE { 0 } else { 2 },
        );
    }
}
