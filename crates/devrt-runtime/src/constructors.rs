//! Recognises the kernels that run a program's global constructors and destructors.
//!
//! The back end writes those two kernels, and neither tells the runtime that it has started. So
//! their one thread is `Role::MAIN`, without a look at shared memory, until it takes another role.
//! On NVIDIA the host library lists what they are to call, and that gives each away:
//!
//! - It sorts the constructors by priority, and `entry/constructors.rs` adds one that is first.
//! - No priority is sure to put a destructor first. But the end of their list is null until the
//!   host is about to launch them, and no other kernel runs after that.
//!
//! On AMD the back end gives them no shared memory, so nothing there is stale: every read gives
//! zero, and a role that they take is lost. So the plugin writes the two kernels first, and its
//! own take a role when they start.

use crate::mapping;
use crate::platform::Platform;
use crate::storage::Slot;

// The back end defines these too, but keeps ours. On AMD they are not exported, so they stay null.
#[cfg_attr(gpu, unsafe(export_name = "__init_array_end$nvptx"))]
#[cfg_attr(gpu, unsafe(link_section = "common,protected,read_only"))]
static END_OF_CONSTRUCTORS: Slot<usize> = Slot::new(0);
#[cfg_attr(gpu, unsafe(export_name = "__fini_array_end$nvptx"))]
#[cfg_attr(gpu, unsafe(link_section = "common,protected,read_only"))]
static END_OF_DESTRUCTORS: Slot<usize> = Slot::new(0);

placed! {
    /// Each holds a `mapping::launch_key`.
    "common" static CONSTRUCTORS_LAUNCH: Slot<u64>;
    "common" static LAUNCH_WITH_ROLE: Slot<u64>;
}

pub fn constructors_are_listed() -> bool {
    END_OF_CONSTRUCTORS.get() != 0
}

pub fn destructors_are_listed() -> bool {
    END_OF_DESTRUCTORS.get() != 0
}

/// The first constructor calls this.
pub fn start<P: Platform>() {
    CONSTRUCTORS_LAUNCH.set(mapping::launch_key::<P>());
}

/// Whether the caller is in one of the two kernels.
#[inline(always)]
pub fn are_running<P: Platform>() -> bool {
    P::block_size() == 1
        && (destructors_are_listed()
            || constructors_are_listed() && CONSTRUCTORS_LAUNCH.get() == mapping::launch_key::<P>())
}

/// Whether that kernel has written a role to shared memory.
#[inline(always)]
pub fn have_taken_role<P: Platform>() -> bool {
    LAUNCH_WITH_ROLE.get() == mapping::launch_key::<P>()
}

#[inline(always)]
pub fn note_role_taken<P: Platform>() {
    if are_running::<P>() {
        LAUNCH_WITH_ROLE.set(mapping::launch_key::<P>());
    }
}
