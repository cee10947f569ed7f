//! The accesses to one chunk that a later one could still race with.
//!
//! As in FastTrack, a write takes the place of all that came before it. Where FastTrack keeps a clock
//! of all readers, this keeps at most three for each byte: two of one block, and one of another.
//! Any later write races with one of them, unless it has synchronised with just those.

use smallvec::SmallVec;

use super::record::{Bytes, Kind, Record};
use super::view::Time;

/// Bounds the shadow at about nine times the memory. Past it, the oldest access is forgotten.
const MOST_RECORDS: usize = 32;

#[derive(Default)]
pub struct History(SmallVec<[Record; 2]>);

/// What an access is judged by.
pub trait Judge {
    /// The block's accesses before this time happen before the new one.
    fn floor(&self) -> Time;

    /// Whether what `other` did in `record` happens before what `thread` does.
    fn knows(&self, thread: usize, record: &Record, other: usize) -> bool;

    /// Accesses by blocks below this number happen before all that is still to come.
    fn settled_blocks(&self) -> u64;

    /// Whether another block belongs to a launch that happens before this one.
    fn is_earlier(&self, block: u64) -> bool;

    fn found(&mut self, race: &Race);
}

pub struct Race<'h> {
    /// The earlier and the later access, and the thread of each.
    pub records: [Record; 2],
    pub threads: [usize; 2],
    /// The first byte, within the chunk.
    pub byte: u32,
    pub history: &'h [Record],
}

impl Race<'_> {
    pub fn is_within_one_access(&self) -> bool {
        let [old, new] = self.records;
        ({ old.stamp }, old.time, { old.threads }) == ({ new.stamp }, new.time, { new.threads })
    }
}

impl History {
    pub fn records(&self) -> &[Record] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Returns whether further reads in this launch can be passed over, until there is a write.
    #[inline(always)]
    pub fn add(&mut self, new: Record, judge: &mut impl Judge) -> bool {
        let (kind, block) = (new.stamp.kind(), new.stamp.block());
        if kind == Kind::Write && !new.threads.are_apart() {
            let byte = { new.bytes }.trailing_zeros();
            judge.found(&Race {
                records: [new; 2],
                threads: new.threads.at(byte),
                byte,
                history: &self.0,
            });
        }
        let (settled, floor) = (judge.settled_blocks(), judge.floor());
        if self.0.iter().all(|old| old.stamp.block() < settled) {
            self.0.clear();
            self.0.push(new);
            return false;
        }
        let (mut witnesses, mut may_conflict) = (Witnesses::default(), false);
        let (mut twin, mut kept) = (None, 0);
        for index in 0..self.0.len() {
            let mut old = self.0[index];
            let (old_kind, old_block) = (old.stamp.kind(), old.stamp.block());
            if old_block < settled {
                continue;
            }
            let is_own = old_block == block;
            let is_before = match is_own {
                true => old.time < floor,
                false => judge.is_earlier(old_block),
            };
            let is_by_same = is_own && { old.threads } == { new.threads };
            if kind.conflicts_with(old_kind) && (is_own || !is_before) {
                may_conflict = true;
                if old.bytes & new.bytes != 0
                    && !is_before
                    && !(is_by_same && new.threads.are_apart())
                {
                    check(old, new, &self.0, judge);
                }
            }
            if is_by_same && { old.stamp } == { new.stamp } && old.time == new.time {
                twin = Some(kept);
            } else if kind == Kind::Write || (kind == old_kind && (is_before || is_by_same)) {
                old.bytes &= !new.bytes;
            }
            if kind == old_kind && (is_own || !is_before) {
                witnesses.add(old_block, is_own, old.bytes);
            }
            if old.bytes != 0 {
                self.0[kept] = old;
                kept += 1;
            }
        }
        self.0.truncate(kept);
        let bytes = match kind {
            Kind::Write => new.bytes,
            _ => new.bytes & !witnesses.suffice(),
        };
        match twin {
            Some(twin) => self.0[twin].bytes |= bytes,
            None if bytes == 0 => {}
            None => {
                if kept == MOST_RECORDS {
                    let is_read = |it: &Record| !it.stamp.kind().writes();
                    self.0.remove(self.0.iter().position(is_read).unwrap_or(0));
                }
                self.0.push(Record { bytes, ..new });
            }
        }
        witnesses.add(block, true, bytes);
        kind == Kind::Read && !may_conflict && witnesses.of_two_blocks() == Bytes::MAX
    }
}

/// The bytes that have records of the new access's kind, by whose they are.
#[derive(Default)]
struct Witnesses {
    own: Bytes,
    own_twice: Bytes,
    /// One other block, and all the rest.
    other_block: u64,
    other: Bytes,
    rest: Bytes,
}

impl Witnesses {
    #[inline(always)]
    fn add(&mut self, block: u64, is_own: bool, bytes: Bytes) {
        if is_own {
            self.own_twice |= self.own & bytes;
            self.own |= bytes;
        } else if self.other == 0 || self.other_block == block {
            (self.other_block, self.other) = (block, self.other | bytes);
        } else {
            self.rest |= bytes;
        }
    }

    #[inline(always)]
    fn of_two_blocks(&self) -> Bytes {
        self.own & (self.other | self.rest) | self.other & self.rest
    }

    #[inline(always)]
    fn suffice(&self) -> Bytes {
        self.of_two_blocks() | self.own_twice
    }
}

/// Compares two conflicting accesses thread by thread.
#[inline(never)]
fn check(old: Record, new: Record, history: &[Record], judge: &mut impl Judge) {
    let (mut rest, mut last) = (old.bytes & new.bytes, None);
    while rest != 0 {
        let byte = rest.trailing_zeros();
        rest &= rest - 1;
        let (earlier, later) = (old.threads.at(byte), new.threads.at(byte));
        if last.replace((earlier, later)) == Some((earlier, later)) {
            continue;
        }
        let mut pairs = earlier.into_iter().flat_map(|a| later.map(|b| [a, b]));
        if let Some(threads) = pairs.find(|&[a, b]| !judge.knows(b, &old, a)) {
            return judge.found(&Race {
                records: [old, new],
                threads,
                byte,
                history,
            });
        }
    }
}
