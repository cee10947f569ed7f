//! What the plugin calls in a function whose lanes take turns: see `crate::turns`. Each `ask`
//! stands before a call that would wait, and says why it would. Those for locks take the lock.

use core::mem::MaybeUninit;

use super::{role, slice};
use crate::gpu::Gpu;
use crate::lock::Lock;
use crate::platform::Platform;
use crate::task::group;
use crate::task::pending::{self, Dependence};
use crate::turns::{Standing, Stop, Turns};
use crate::{dispatch, doacross, optimiser};

export! {
    /// Returns the first place.
    "inline" fn __devrt_start_turns(turns: &mut MaybeUninit<Turns>) -> u32 {
        turns.write(Turns::START);
        optimiser::ends_round::<Gpu>(Gpu::active_lanes(), 0)
    }

    "inline" fn __devrt_next_turn(turns: &mut Turns, place: u32, stop: Stop, is_awaited: u32, place_bits: u32) -> u32 {
        turns.next::<Gpu>(Standing { place, stop, is_awaited: is_awaited != 0 }, place_bits)
    }

    /// Follows the start of an ordered or doacross loop, which has left it to the first lane.
    fn __devrt_use_all_lanes() {
        if role().is_member() {
            role().with_one_lane_per_warp(false).take::<Gpu>();
        }
    }

    fn __devrt_ask_lock(lock: &Lock) -> Stop {
        lock.stop_unless::<Gpu>(lock.try_acquire::<Gpu>())
    }

    fn __devrt_ask_nest_lock(lock: &Lock) -> Stop {
        lock.stop_unless::<Gpu>(lock.try_acquire_nested::<Gpu>() != 0)
    }

    fn __devrt_ask_ordered() -> Stop {
        Stop::BUSY.unless(dispatch::has_turn::<Gpu>())
    }

    fn __devrt_ask_doacross(indices: *const i64) -> Stop {
        // SAFETY: clang passes one index for each loop.
        Stop::BUSY.unless(unsafe { doacross::is_posted::<Gpu>(indices) })
    }

    fn __devrt_ask_children() -> Stop {
        Stop::EVENT.unless(pending::children_are_complete::<Gpu>())
    }

    fn __devrt_ask_dependences(count: i32, list: *const Dependence) -> Stop {
        // SAFETY: clang passes an array and its length.
        Stop::EVENT.unless(pending::dependences_are_met::<Gpu>(unsafe { slice(list, count) }))
    }

    fn __devrt_ask_taskgroup() -> Stop {
        Stop::EVENT.unless(pending::group_is_complete::<Gpu>(group::current::<Gpu>()))
    }
}
