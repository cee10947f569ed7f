//! Loops whose iterations each thread works out for itself, with no shared state.

use crate::environment::Mode;
use crate::mapping;
use crate::partition::{Index, Range, Share, Sharer};
use crate::platform::Platform;
use crate::role::Role;

/// The schedule numbers that clang passes, without modifiers.
pub mod schedule {
    pub const STATIC_CHUNKED: u32 = 33;
    pub const STATIC: u32 = 34;
    pub const DYNAMIC: u32 = 35;
    pub const GUIDED: u32 = 36;
    pub const RUNTIME: u32 = 37;
    pub const AUTO: u32 = 38;
    /// Added to the above for a loop with an `ordered` clause.
    pub const ORDERED: u32 = 32;
    pub const DISTRIBUTE: u32 = 92;
    /// Chunks for the threads of all teams at once.
    pub const DISTRIBUTE_AND_STATIC: u32 = 93;

    /// Drops `monotonic` and `nonmonotonic`: every schedule here is monotonic.
    pub fn plain(schedule: u32) -> u32 {
        schedule & !(3 << 29)
    }
}

pub fn team<P: Platform>() -> Sharer {
    Sharer {
        rank: P::block_id(),
        count: P::grid_size(),
    }
}

/// The caller's place among the threads that share its team's loops, if it is one of them.
#[inline(always)]
pub fn thread<P: Platform>(role: Role) -> Option<Sharer> {
    let count = role.team_size::<P>();
    if role.is_member() && role.one_lane_per_warp::<P>() {
        let warp = Sharer {
            rank: mapping::warp::<P>(),
            count: mapping::warps_of::<P>(count),
        };
        return (mapping::lane::<P>() == 0).then_some(warp);
    }
    Some(Sharer {
        rank: role.thread_number::<P>(),
        count,
    })
}

#[inline(always)]
pub fn share_among_teams<P: Platform, T: Index>(
    range: Range<T>,
    schedule: u32,
    chunk: T,
) -> Share<T> {
    let mut share = share(range, team::<P>(), schedule, chunk);
    // In an SPMD kernel clang gives each thread its own copy of a `lastprivate` variable, and each
    // that is told so copies it out. Only one has the value: this, under the default schedule.
    if Role::current::<P>().sequential_mode() == Some(Mode::Spmd) {
        let place_in_chunk = match schedule::plain(schedule) {
            schedule::DISTRIBUTE => share.chunk.span(),
            _ => range.span() % chunk.as_chunk(),
        };
        share.has_last_iteration &=
            place_in_chunk % P::block_size().into() == P::thread_id().into();
    }
    share
}

#[inline(always)]
pub fn share_among_threads<P: Platform, T: Index>(
    range: Range<T>,
    schedule: u32,
    chunk: T,
) -> Share<T> {
    let Some(mut sharer) = thread::<P>(Role::current::<P>()) else {
        return range.no_share();
    };
    if schedule::plain(schedule) == schedule::DISTRIBUTE_AND_STATIC {
        // Threads from the 2³²nd on would find no iteration that an earlier one has not taken.
        sharer.rank = P::block_id()
            .saturating_mul(sharer.count)
            .saturating_add(sharer.rank);
        sharer.count = P::grid_size().saturating_mul(sharer.count);
    }
    share(range, sharer, schedule, chunk)
}

#[inline(always)]
fn share<T: Index>(range: Range<T>, sharer: Sharer, schedule: u32, chunk: T) -> Share<T> {
    match schedule::plain(schedule) {
        schedule::STATIC | schedule::DISTRIBUTE => range.in_blocks(sharer),
        _ => range.in_chunks(sharer, chunk.as_chunk()),
    }
}

/// Calls `body` for the sharer's iterations of `range`, in chunks of `size`. Flang's loops are
/// run this way, with the body as a callback.
#[inline(always)]
pub fn for_each_chunk<T: Index>(
    range: Range<T>,
    sharer: Sharer,
    size: T::Count,
    mut body: impl FnMut(Range<T>),
) {
    let Share { chunk, stride, .. } = range.in_chunks(sharer, size);
    if chunk.is_empty() {
        return;
    }
    let mut first = chunk.first;
    loop {
        let left = Range {
            first,
            last: range.last,
        }
        .span();
        body(Range {
            first,
            last: first.plus(left.min(size - 1.into())),
        });
        if left < stride.bits() {
            return;
        }
        first = first.plus(stride.bits());
    }
}
