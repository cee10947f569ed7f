//! The inner loop: runs a group of lanes from segment to segment while nothing needs deciding.

use super::{Lanes, Stop};
use crate::code::{Code, Segment};
use crate::row::Mask;

/// How far a group may run, and how far it has got.
pub struct Stretch {
    pub segment: usize,
    /// The segment from which the group may have to give way or merge.
    pub horizon: usize,
    /// It stops at the first back edge after this many instructions.
    pub budget: u64,
    pub issued: u64,
}

/// Why a group stopped running on its own.
pub enum Break {
    /// It is at the start of a segment, which it reached by a forward edge.
    Horizon,
    /// The same by a back edge.
    Looped,
    Spinning,
    /// It is at the end of a branching segment; these lanes take the branch.
    Split(Mask),
    /// It is at the end of a segment with any other flow.
    Ending,
    /// At the op with this index.
    Stop(usize, Box<Stop>),
}

impl Stretch {
    /// Returns the last segment that it ran. `lanes` were made for `code`.
    #[inline(never)]
    pub fn run<'c, const PROFILED: bool>(
        &mut self,
        lanes: &mut Lanes,
        code: &'c Code,
        first_op: usize,
    ) -> (&'c Segment, Break) {
        let mut segment = &code.segments[self.segment];
        let mut ops = segment.ops[first_op..].iter();
        loop {
            while let Some(op) = ops.next() {
                if let Err(stop) = (op.run)(lanes, op) {
                    return (segment, stopped(segment, ops, stop));
                }
            }
            self.issued += u64::from(segment.span.end - segment.span.start);
            if PROFILED && let Some(profile) = &mut lanes.worker.profile {
                profile.record(code, self.segment, lanes.active.count_ones().into());
            }
            let next = match (segment.onward, std::mem::take(&mut lanes.taken)) {
                (None, _) => return (segment, Break::Ending),
                (Some([_, next]), 0) => next,
                (Some([next, _]), taken) if taken == lanes.active => next,
                (_, taken) => return (segment, Break::Split(taken)),
            };
            if next <= std::mem::replace(&mut self.segment, next) {
                if lanes.poll.is_spinning() {
                    return (segment, Break::Spinning);
                }
                if self.issued >= self.budget || next >= self.horizon {
                    return (segment, Break::Looped);
                }
            } else if next >= self.horizon {
                return (segment, Break::Horizon);
            }
            segment = &code.segments[next];
            ops = segment.ops.iter();
        }
    }
}

#[cold]
#[inline(never)]
fn stopped(segment: &Segment, rest: impl ExactSizeIterator, stop: Box<Stop>) -> Break {
    Break::Stop(segment.ops.len() - rest.len() - 1, stop)
}
