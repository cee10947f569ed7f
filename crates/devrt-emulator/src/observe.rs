//! How statistics, profiles and checkers learn what a device does.
//!
//! An [`Observer`] hears of allocations, copies and launches, from any host thread. For each host
//! thread that works on a launch it may supply a [`KernelObserver`], which hears what that thread's
//! blocks do, in the order in which they do it, and so needs no lock.
//!
//! Invariant: no event is put together that no observer wants, and the interpreter's quickest ways
//! do not even ask: they are switched off by an observer that wants what they would have to tell.
//! A device with observers of its own has ways that are nearly as quick, and do tell of accesses.

use std::ops::Range;
use std::sync::Arc;

use devrt_simt::{Access, FunctionId, Line, Order, Program, Scope, Update};

use crate::card::Card;
use crate::extent::{Extent, Region};
use crate::launch::Launch;
use crate::layout;
use crate::unwritten::{Holder, Tag, UnwrittenResult, Use};
use crate::value::{Row, TILE};

/// Each method does nothing by default.
#[expect(unused_variables, reason = "the names are documentation")]
pub trait Observer: Send + Sync {
    /// Also for variables, `malloc`, and host memory that is registered or mapped.
    fn allocated(&self, extent: &Extent) {}

    fn freed(&self, extent: &Extent) {}

    /// After a copy or a fill that the host asked for, or the loader's of a variable's first value.
    fn copied(&self, copy: &Copied) {}

    /// Whether the device is to follow [unwritten](crate::unwritten) bytes, which slows it down.
    /// Only the device's own observers are asked, and only once.
    fn wants_unwritten(&self) -> bool {
        false
    }

    /// Just before the [`Self::copied`] of a copy to the host.
    fn copied_unwritten(&self, result: &UnwrittenResult) {}

    fn launch_started(&self, launch: &Launched) {}

    /// Called on each host thread that works on the launch.
    fn kernel_observer(&self, launch: &Launched) -> Option<Box<dyn KernelObserver + '_>> {
        None
    }

    /// Also after a fault. All its kernel observers have finished.
    fn launch_ended(&self, launch: &Launched) {}
}

/// Each method does nothing by default.
#[expect(unused_variables, reason = "the names are documentation")]
pub trait KernelObserver {
    /// Whether [`Self::ran_segment`] is to be called, which slows the interpreter down.
    fn wants_segments(&self) -> bool {
        false
    }

    /// The same for [`Self::accessed`]. The [`Totals`] come in any case.
    fn wants_accesses(&self) -> bool {
        false
    }

    /// The same for [`Self::accessed_atomically`], and for [`Self::accessed`] with it.
    fn wants_atomics(&self) -> bool {
        false
    }

    /// The events from here to [`Self::block_paused`] are of this block. It may go on later on
    /// another host thread, and so with another kernel observer.
    fn block_runs(&mut self, block: u64, is_new: bool) {}

    fn block_paused(&mut self, is_finished: bool) {}

    fn ran_segment(&mut self, site: &Site, instructions: Range<u32>) {}

    /// Once the access has been checked. Lanes may come in several events, each of one allocation
    /// or region.
    fn accessed(&mut self, event: &Accessed) {}

    /// For each lane of an access that is not [`Order::Plain`]. No other such access, in any
    /// launch, comes between the access and this call. For a load, the observer may return an older
    /// value for the lane to get instead.
    fn accessed_atomically(&mut self, event: &AccessedAtomically) -> Option<u64> {
        None
    }

    /// Only with a seed: `threads` read bytes of a shared variable that their block had not written.
    fn read_unwritten_shared(&mut self, variable: &str, threads: u64) {}

    /// A lane reads bytes that nothing has stored in, which is no mistake yet. The first observer
    /// to answer gives them their tag; if none does, they count as defined.
    fn read_unwritten(&mut self, site: &Site, address: u64, holder: Holder) -> Option<Tag> {
        None
    }

    /// Here and above, the site of a function without source lines is that of the call.
    fn used_unwritten(&mut self, site: &Site, tag: Tag, how: Use) {}

    fn fenced(&mut self, site: &Site, order: Order, scope: Scope) {}

    /// These lanes have carried out a collective, and so have waited for each other.
    fn met(&mut self, site: &Site) {}

    fn opened_barrier(&mut self, barrier: &OpenedBarrier) {}

    /// The host thread has no more work in this launch.
    fn finish(self: Box<Self>, totals: &Totals) {}
}

/// Sums over the events that are too many to be worth a call each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Original instructions, once for each group of lanes that ran them and once for each lane.
    pub warp_instructions: u64,
    pub thread_instructions: u64,
    /// By [`Region`] and [`Action`].
    pub(crate) accesses: [[u64; 3]; 4],
}

impl Totals {
    /// One for each thread, but for implicit accesses.
    pub fn accesses(&self, region: Region, action: Action) -> u64 {
        self.accesses[region as usize][action as usize]
    }
}

/// An end is `None` if it is in the host's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Copied {
    pub to: Option<u64>,
    pub from: Option<u64>,
    pub bytes: u64,
}

pub struct Launched<'a> {
    /// Different for each launch of the process.
    pub id: u64,
    pub card: &'a Card,
    pub program: &'a Arc<Program>,
    pub kernel: FunctionId,
    pub launch: &'a Launch<'a>,
    /// The names, in the order of [`place_in_shared_memory`].
    pub shared_variables: &'a [String],
}

/// The number of the shared variable that holds a generic address, and the offset within it.
#[inline]
pub fn place_in_shared_memory(address: u64) -> (usize, u64) {
    (
        layout::shared_variable(address),
        layout::shared_offset(address),
    )
}

/// Some lanes of one warp, at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The linear index within the grid.
    pub block: u64,
    /// The index of the warp's lane 0 within the block.
    pub first_thread: u32,
    /// A bit for each lane.
    pub lanes: u64,
    pub function: FunctionId,
    /// For [`Function::source`](devrt_simt::Function::source).
    pub instruction: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Atomic,
}

pub struct Accessed<'e> {
    pub site: Site,
    pub action: Action,
    /// As the program states it, with its space, size, order and scope. A vector is one access.
    pub access: &'e Access,
    /// Where the addresses turned out to lie.
    pub region: Region,
    /// Whether all lanes store one value at one address. Only a vector's first element is looked at.
    pub stores_one_value: bool,
    pub(crate) addresses: Addresses<'e>,
    /// How far into the vector `addresses` point.
    pub(crate) lead: u64,
}

/// Those of one tile.
#[derive(Clone, Copy)]
pub(crate) enum Addresses<'e> {
    Line(Line),
    Row(&'e Row),
}

impl Accessed<'_> {
    /// What [`Self::address`] adds from one lane to the next, if that is known to be even.
    #[inline]
    pub fn step(&self) -> Option<u64> {
        match self.addresses {
            Addresses::Line(line) => Some(line.step),
            Addresses::Row(_) => None,
        }
    }

    /// The generic address of the first byte, for one of the site's lanes.
    #[inline]
    pub fn address(&self, lane: usize) -> u64 {
        let address = match self.addresses {
            Addresses::Line(line) => line.at(lane % TILE),
            Addresses::Row(row) => row[lane],
        };
        address.wrapping_sub(self.lead)
    }
}

/// One lane's access to one element.
pub struct AccessedAtomically<'e> {
    /// It has one lane.
    pub site: Site,
    pub action: Action,
    /// For [`Action::Atomic`]. An element of 16 bytes counts as exchanged, and gives only a digest
    /// of its values.
    pub update: Option<Update>,
    pub access: &'e Access,
    pub region: Region,
    pub address: u64,
    /// What memory held before and after.
    pub old: u64,
    pub new: u64,
}

/// The sets have a bit for each warp of the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenedBarrier {
    pub block: u64,
    pub number: usize,
    pub arrived: u32,
    /// Those that waited, rather than going on at once.
    pub released: u32,
    /// Whether it waited for every warp that has not ended, rather than for a count of them.
    pub is_for_all: bool,
}
