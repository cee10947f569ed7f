//! What each wave of a block knows of the others, in wave code.
//!
//! One lane often synchronises for its whole wave, and nothing shows that the others rely on it. So
//! a wave releases and acquires as one.

use super::hash::Map;
use super::view::Time;

const MOST_WAVES: usize = 32;

#[derive(Default)]
pub struct WaveClocks {
    /// The lanes of a wave are 2 to this power.
    shift: u32,
    /// For each wave, the time before which it knows each wave's accesses. Empty in other code.
    knows: Vec<[Time; MOST_WAVES]>,
    /// By address: the wave that last released there, and the time before which its accesses were.
    releases: Map<(u8, Time)>,
}

impl WaveClocks {
    pub fn start(&mut self, threads: usize, lanes: usize) {
        self.shift = lanes.ilog2();
        self.knows.clear();
        self.knows.resize(threads.div_ceil(lanes), [0; MOST_WAVES]);
        self.releases.clear();
    }

    #[inline]
    pub fn knows(&self, thread: usize, other: usize, time: Time) -> bool {
        let known = self.knows.get(thread >> self.shift);
        known.is_some_and(|known| time < known[other >> self.shift])
    }

    /// The lanes of `thread`'s wave come to know all that they did before `time`.
    pub fn meet(&mut self, thread: usize, time: Time) {
        let wave = thread >> self.shift;
        self.knows[wave][wave] = time;
    }

    pub fn has_release_at(&self, address: u64) -> bool {
        self.releases.contains_key(&address)
    }

    pub fn release(&mut self, thread: usize, address: u64, time: Time) {
        let wave = (thread >> self.shift) as u8;
        self.releases.insert(address, (wave, time));
    }

    /// Takes what the releasing wave knows of others now, which is no less than it knew then.
    pub fn acquire(&mut self, thread: usize, address: u64) {
        let Some(&(sender, time)) = self.releases.get(&address) else {
            return;
        };
        let (sender, receiver) = (usize::from(sender), thread >> self.shift);
        if self.knows[receiver][sender] < time {
            let mut news = self.knows[sender];
            news[sender] = time;
            for (known, new) in self.knows[receiver].iter_mut().zip(news) {
                *known = new.max(*known);
            }
        }
    }
}
