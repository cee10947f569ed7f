//! Team state: what each thread is doing, in one byte.
//!
//! Each thread owns its byte, so entering a region needs no barrier, and the optimiser forwards the
//! store to the queries that follow. Link-time optimisation, though, can delete only variables
//! with a fixed address. So a whole-program build also keeps the role once for the block, and reads
//! that for as long as all threads have the same.
//!
//! Most constructs need not read it at all: the compiler hands the role on as a `Hint`.
//!
//! Invariant: while `ROLE_SOURCE` says `READ_THREAD`, the byte of each thread at work is right.

use crate::debug;
use crate::environment::Mode;
use crate::mapping;
use crate::partition::Sharer;
use crate::platform::Platform;
use crate::storage::{PerThread, Slot};

placed! {
    "shared,common" static THREAD_ROLE: PerThread<u8>;
    /// Changed by all threads alike, between barriers.
    "shared,common" static BLOCK_ROLE: Slot<u8>;
    /// Which of the two to read, if any. Constructors and destructors run in kernels that never
    /// tell the runtime that they have started; there it is garbage.
    "shared,common,zeroed" static ROLE_SOURCE: Slot<u32>;
    /// The size of the outermost team, unless that is the whole block and nothing is nested in it.
    "shared,common" static TEAM_SIZE: Slot<u32>;
    /// The largest team that the kernel can have. Valid when `TEAM_SIZE` is.
    "shared,common" static TEAM_LIMIT: Slot<u32>;
}

const READ_BLOCK: u32 = 0x6b1c_93d5;
const READ_THREAD: u32 = 0x47e9_a2b1;
/// A converted kernel that has not had a region yet.
const ALL_CONVERTED: u32 = 0x3d52_c8f7;

/// From the top: a flag each for scope and controls, then one for a member of the outermost team.
/// A member has 2 bits of kind and 3 that count its loops. Otherwise the 5 bits are one of the
/// three ways to be outside all regions and tasks, or the level of a thread that is alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role(u8);

const HAS_SCOPE: u8 = 0x80;
const OWNS_CONTROLS: u8 = 0x40;
const MEMBER: u8 = 0x20;
const POSITION: u8 = 0x3f;
const PART_OF_BLOCK: u8 = 0x10;
const ONE_LANE_PER_WARP: u8 = 0x08;
const LOOPS: u8 = 0x07;

/// Regions nest without limit, but from this level on they are no longer counted.
const UNCOUNTED_LEVEL: u8 = 28;

impl Role {
    pub const MAIN: Self = Self(29);
    const CONVERTED: Self = Self(30);
    const SPMD: Self = Self(31);
    /// A member of a team that is the whole block.
    pub const WHOLE_BLOCK: Self = Self(MEMBER);
    /// A member of the team described by the last call of `describe_team`.
    pub const PART_OF_BLOCK: Self = Self(MEMBER | PART_OF_BLOCK);
    /// `loops_finished` wraps at this.
    pub const LOOP_COUNTS: u32 = LOOPS as u32 + 1;

    /// Every thread calls this first.
    #[inline(always)]
    pub fn start_kernel<P: Platform>(mode: Mode) {
        let role = match mode {
            Mode::Generic => return Self::MAIN.take::<P>(),
            Mode::Spmd => Self::SPMD,
            Mode::Converted => Self::CONVERTED,
        };
        if P::sees_whole_program() {
            ROLE_SOURCE.set(READ_BLOCK);
            role.take_together::<P>();
            // SAFETY: another barrier precedes any change. This carries the values past the last.
            unsafe {
                P::assume(ROLE_SOURCE.get() == READ_BLOCK);
                P::assume(BLOCK_ROLE.get() == role.0);
            }
        } else if mode == Mode::Converted {
            ROLE_SOURCE.set(ALL_CONVERTED);
        } else {
            role.take::<P>();
        }
    }

    #[inline(always)]
    pub fn current<P: Platform>() -> Self {
        // Unless the variable is pinned, the optimiser may know that nothing has written it.
        let source = ROLE_SOURCE.get();
        match if P::sees_whole_program() {
            P::freeze(source)
        } else {
            source
        } {
            READ_THREAD => Self(THREAD_ROLE.mine::<P>().get()),
            READ_BLOCK if P::sees_whole_program() => Self(BLOCK_ROLE.get()),
            ALL_CONVERTED if !P::sees_whole_program() => Self::CONVERTED,
            _ => Self::MAIN,
        }
    }

    /// The current role of a thread that is known to be in this position still.
    #[inline(always)]
    pub fn with_current_flags<P: Platform>(self) -> Self {
        if self.is_redundant() {
            // Sequential code that all threads run cannot change a flag.
            Self(self.0 & POSITION)
        } else if self.is_member() {
            let team = MEMBER | PART_OF_BLOCK;
            Self(self.0 & team | THREAD_ROLE.mine::<P>().get() & !team)
        } else if self.sequential_mode() == Some(Mode::Generic) {
            Self(Self::MAIN.0 | Self::current::<P>().0 & !POSITION)
        } else {
            Self::current::<P>()
        }
    }

    pub fn to_byte(self) -> u8 {
        self.0
    }

    pub fn from_byte(byte: u8) -> Self {
        Self(byte)
    }

    /// Makes this the role of the calling thread.
    #[inline(always)]
    pub fn take<P: Platform>(self) {
        THREAD_ROLE.mine::<P>().set(self.0);
        ROLE_SOURCE.set(READ_THREAD);
    }

    /// The same with one store, for a thread that has been through `start_kernel` in generic mode.
    #[inline(always)]
    pub fn take_in_generic_kernel<P: Platform>(self) {
        THREAD_ROLE.mine::<P>().set(self.0);
        // SAFETY: nothing in such a kernel stores another value.
        unsafe { P::assume(ROLE_SOURCE.get() == READ_THREAD) };
    }

    /// Makes this the role of all threads of the block, which all call this. If
    /// `needs_barrier_to_change`, a barrier must separate it from the last change.
    #[inline(always)]
    pub fn take_together<P: Platform>(self) {
        THREAD_ROLE.mine::<P>().set(self.0);
        if P::sees_whole_program() {
            BLOCK_ROLE.set(self.0);
            // Only a store between aligned barriers is forwarded. Both go when the store does.
            P::aligned_barrier();
        }
    }

    /// The same on entering a region from `outer`. In a converted kernel a barrier must precede it.
    #[inline(always)]
    pub fn enter_together<P: Platform>(self, outer: Self) {
        self.take_together::<P>();
        if P::sees_whole_program() {
            return;
        }
        if outer.sequential_mode() == Some(Mode::Converted) {
            ROLE_SOURCE.set(READ_THREAD);
        } else {
            // SAFETY: an SPMD kernel has said so from its start.
            unsafe { P::assume(ROLE_SOURCE.get() == READ_THREAD) };
        }
    }

    pub fn needs_barrier_to_change<P: Platform>() -> bool {
        P::sees_whole_program()
    }

    /// Tells the optimiser, which forgets all memory at a barrier or at a store through a pointer,
    /// that the caller is still in this position. It costs no instruction.
    #[inline(always)]
    pub fn restate<P: Platform>(self) {
        let is_spmd = self.sequential_mode() == Some(Mode::Spmd);
        if P::sees_whole_program() || !(is_spmd || self.is_whole_block()) {
            return;
        }
        let stored = Self(THREAD_ROLE.mine::<P>().get());
        // SAFETY: in both positions the thread has taken its role, and stays in its team.
        unsafe {
            P::assume(ROLE_SOURCE.get() == READ_THREAD);
            P::assume(if is_spmd {
                stored.0 & POSITION == Self::SPMD.0
            } else {
                stored.is_whole_block()
            });
        }
    }

    /// An aligned barrier, after which the optimiser still knows where to read the role.
    #[inline(always)]
    pub fn keep_through_barrier<P: Platform>() {
        let source = ROLE_SOURCE.get();
        P::aligned_barrier();
        if !P::sees_whole_program() {
            // SAFETY: it changes only behind the barrier that starts a region.
            unsafe { P::assume(ROLE_SOURCE.get() == source) };
        }
    }

    /// How the kernel runs its sequential code, if that is where the thread is.
    pub fn sequential_mode(self) -> Option<Mode> {
        match Self(self.0 & POSITION) {
            Self::MAIN => Some(Mode::Generic),
            Self::SPMD => Some(Mode::Spmd),
            Self::CONVERTED => Some(Mode::Converted),
            _ => None,
        }
    }

    /// Whether all threads of the block are running the same sequential code.
    pub fn is_redundant(self) -> bool {
        self.0 & (POSITION - 1) == Self::CONVERTED.0
    }

    /// Whether the innermost region is the outermost, and is not run by the main thread alone.
    pub fn is_member(self) -> bool {
        self.0 & MEMBER != 0
    }

    pub fn is_whole_block(self) -> bool {
        self.0 & (MEMBER | PART_OF_BLOCK) == MEMBER
    }

    fn is_alone(self) -> bool {
        self.0 & POSITION < Self::MAIN.0
    }

    /// The role in a region that the thread starts now and runs alone.
    pub fn in_serial_region<P: Platform>(self) -> Self {
        let level = if self.is_alone() {
            (self.0 & POSITION).min(UNCOUNTED_LEVEL - 1)
        } else {
            self.describe_own_team::<P>();
            u8::from(self.is_member())
        };
        Self(level + 1).inheriting_from(self)
    }

    /// The role in an explicit task that the thread starts now. The optimiser may have dismissed
    /// the workers of a kernel whose regions are all in tasks, so those must run alone.
    pub fn in_task<P: Platform>(self) -> Self {
        if self.sequential_mode().is_none() {
            return self;
        }
        self.describe_own_team::<P>();
        Self(self.0 & !POSITION)
    }

    /// The same for `if(0)`. The compiler calls that body itself, with the main thread's `Hint`,
    /// which must stay true.
    pub fn in_undeferred_task<P: Platform>(self) -> Self {
        match self.sequential_mode() {
            Some(Mode::Generic) => self,
            _ => self.in_task::<P>(),
        }
    }

    /// This role, for an implicit task that `parent` starts on the same thread.
    pub fn inheriting_from(self, parent: Self) -> Self {
        Self(self.0 | parent.0 & OWNS_CONTROLS)
    }

    pub fn owns_controls(self) -> bool {
        self.0 & OWNS_CONTROLS != 0
    }

    pub fn owning_controls(self) -> Self {
        Self(self.0 | OWNS_CONTROLS)
    }

    pub fn has_scope(self) -> bool {
        self.0 & HAS_SCOPE != 0
    }

    pub fn with_scope(self, has_scope: bool) -> Self {
        Self(self.0 & !HAS_SCOPE | if has_scope { HAS_SCOPE } else { 0 })
    }

    /// Whether, of this member's warp, only the first lane takes iterations.
    pub fn one_lane_per_warp<P: Platform>(self) -> bool {
        P::lanes_run_in_lockstep() && self.0 & ONE_LANE_PER_WARP != 0
    }

    pub fn with_one_lane_per_warp(self, only_one: bool) -> Self {
        Self(self.0 & !ONE_LANE_PER_WARP | if only_one { ONE_LANE_PER_WARP } else { 0 })
    }

    /// How many loops with shared state this member has finished in its region, wrapping.
    pub fn loops_finished(self) -> u32 {
        (self.0 & LOOPS).into()
    }

    pub fn after_loop(self) -> Self {
        Self(self.0 & !LOOPS | self.0.wrapping_add(1) & LOOPS)
    }

    pub fn thread_number<P: Platform>(self) -> u32 {
        if self.is_member() { P::thread_id() } else { 0 }
    }

    pub fn team_size<P: Platform>(self) -> u32 {
        if self.is_member() {
            self.outermost_team_size::<P>()
        } else {
            1
        }
    }

    /// The size of the team at level 1, or 1 at level 0. All deeper teams have one thread.
    pub fn outermost_team_size<P: Platform>(self) -> u32 {
        if self.is_whole_block() {
            P::block_size()
        } else if self.is_member() || self.is_alone() {
            TEAM_SIZE.get()
        } else {
            1
        }
    }

    /// The largest team that this kernel can have.
    pub fn thread_limit<P: Platform>(self) -> u32 {
        if self.is_whole_block() || self.is_redundant() {
            P::block_size()
        } else if self.is_member() || self.is_alone() {
            TEAM_LIMIT.get()
        } else {
            mapping::workers::<P>().max(1)
        }
    }

    /// The level, except that it stops rising at 28.
    pub fn depth(self) -> u8 {
        if self.is_alone() {
            self.0 & POSITION
        } else {
            self.is_member().into()
        }
    }

    pub fn level<P: Platform>(self) -> u32 {
        if self.depth() == UNCOUNTED_LEVEL {
            debug::fail::<P>(
                c"the nesting level is not known inside more than 27 parallel regions",
            );
        }
        self.depth().into()
    }

    /// The thread's ancestor in the team at `level`, if there is such a level.
    pub fn ancestor<P: Platform>(self, level: i32) -> Option<Sharer> {
        if level as u32 > self.level::<P>() {
            return None;
        }
        let count = if level == 1 {
            self.outermost_team_size::<P>()
        } else {
            1
        };
        Some(Sharer {
            rank: if count > 1 { P::thread_id() } else { 0 },
            count,
        })
    }

    fn describe_own_team<P: Platform>(self) {
        describe_team(self.outermost_team_size::<P>(), self.thread_limit::<P>());
    }
}

/// Between two barriers, all callers must pass the same values.
pub fn describe_team(size: u32, limit: u32) {
    TEAM_SIZE.set(size);
    TEAM_LIMIT.set(limit);
}
