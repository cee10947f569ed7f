//! Runs one block: its warps in rounds, a slice each.
//!
//! Invariant: every choice here follows from counts of instructions and from a generator seeded by
//! the block's number, never from time or from which worker runs it.

use devrt_simt::low_bits;
use fastrand::Rng;

use super::barriers::{Barriers, Votes};
use super::plan::Plan;
use super::probes::Probes;
use super::report::{self, Stopped};
use super::slice::Halt;
use super::warp::Warp;
use crate::fault::Fault;
use crate::launch::coordinates;
use crate::machine::{BlockState, Context, HeapUse, Worker};
use crate::memory::Shared;
use crate::observe::OpenedBarrier;
use crate::policy::{Holdback, Warps};
use crate::value::{first_lane, lanes_of};

/// The most instructions in a slice. Each is of a random length, since with equal ones a warp could
/// be stopped inside a critical section every time.
const SLICE: u64 = 1 << 14;
const SHORT_SLICE: u64 = 1 << 8;
/// The least that other warps may run while one stalls.
const STALL: u64 = 1 << 12;
/// After this many instructions with the turn, a block may be waiting for another in some way that
/// does not look like a spin.
const LONG_TURN: u64 = 1 << 18;
/// After this many without needing the turn, a block gives it up.
const IDLE_TURN: u64 = 1 << 15;

pub struct Block<'a> {
    plan: &'a Plan<'a>,
    pub state: BlockState<'a>,
    pub warps: Vec<Warp<'a>>,
    pub barriers: Barriers,
    pub fault: Option<Box<Fault>>,
    live: Warps,
    /// The warps in which every lane waits.
    blocked: Warps,
    /// The warps that have just passed a barrier, and sit out the next round.
    holdback: Holdback,
    probes: Probes,
    /// Instructions towards [`LONG_TURN`] and [`IDLE_TURN`].
    with_turn: u64,
    without_need: u64,
    /// With a seed: the instructions until the next block has its turn.
    turn_left: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Finished,
    /// It can go on only with the turn, if only to report its fault.
    NeedsTurn,
    /// It has no more need of the turn for now.
    Independent,
    /// It has had the turn for long, and may be waiting for another block.
    Overdue,
    /// All its threads spin or wait.
    Idle,
    /// It will repeat itself until something else writes.
    Stuck,
}

impl<'a> Block<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let context = &plan.context;
        Self {
            plan,
            state: BlockState {
                index: 0,
                id: [0; 3],
                shared: Shared::new(context.shared),
                clock: 0,
                has_turn: false,
                used_turn: false,
                published: false,
                stalled: 0,
                watch: None,
                random: Rng::with_seed(0),
                heap: HeapUse::default(),
            },
            warps: (0..context
                .launch
                .threads()
                .div_ceil(context.image.card.lanes()))
                .map(|index| Warp::new(plan, index))
                .collect(),
            barriers: Barriers::default(),
            fault: None,
            live: 0,
            blocked: 0,
            holdback: Holdback::default(),
            probes: Probes::new(0),
            with_turn: 0,
            without_need: 0,
            turn_left: 0,
        }
    }

    /// Readies a new or finished block to be the one with this linear index.
    pub fn start(&mut self, index: u64) {
        let context = &self.plan.context;
        self.state.index = index;
        self.state.id = coordinates(index, context.launch.grid);
        let seed = context.policy.seed_of_block(index);
        self.state.shared.reset(seed);
        self.state.random.seed(seed);
        self.state.clock = 0;
        self.state.watch = None;
        self.warps.iter_mut().for_each(|warp| warp.start(index));
        self.barriers.reset();
        self.live = low_bits(self.warps.len() as u32) as Warps;
        (self.blocked, self.holdback) = (0, Holdback::default());
        self.probes = Probes::new(self.warps.len());
        (self.with_turn, self.without_need) = (0, 0);
    }

    pub fn run(&mut self, worker: &mut Worker<'a>, has_turn: bool) -> Pause {
        let context = worker.context;
        self.state.has_turn = has_turn;
        if context.policy.shuffles() {
            self.turn_left = SLICE >> self.state.random.u32(..12);
        }
        while self.fault.is_none() && !context.is_stopped() {
            let start = worker.totals.warp_instructions;
            let outcome = self.round(worker);
            let issued = worker.totals.warp_instructions - start;
            worker.note_work(issued, self.state.watch.is_none());
            match outcome {
                Err(Halt::NeedsTurn) => break,
                Err(Halt::Fault(fault)) => self.fault = Some(fault),
                Ok(_) if self.live == 0 => {
                    self.state.shared.retire();
                    if !self.state.heap.is_unused() {
                        context
                            .demands()
                            .add_block(std::mem::take(&mut self.state.heap));
                    }
                    return Pause::Finished;
                }
                Ok(_) if self.live == self.blocked => {
                    self.fault = Some(report::barrier_deadlock(self.plan, self.stopped()))
                }
                Ok(is_idle) => {
                    if let Some(pause) = self.reason_to_pause(context, issued, is_idle) {
                        return pause;
                    }
                }
            }
        }
        Pause::NeedsTurn
    }

    pub fn stopped(&self) -> Stopped<'_> {
        Stopped {
            id: self.state.id,
            warps: &self.warps,
            barriers: &self.barriers,
        }
    }

    fn reason_to_pause(&mut self, context: &Context, issued: u64, is_idle: bool) -> Option<Pause> {
        let effort = if is_idle { issued.max(SLICE) } else { issued };
        if self
            .probes
            .is_stuck(&mut self.state.watch, effort, &self.warps)
        {
            return Some(Pause::Stuck);
        }
        if !self.state.has_turn {
            return None;
        }
        self.with_turn += issued;
        self.without_need = if std::mem::take(&mut self.state.used_turn) {
            0
        } else {
            self.without_need + issued
        };
        if is_idle {
            self.with_turn = 0;
            Some(Pause::Idle)
        } else if self.with_turn >= LONG_TURN {
            self.with_turn = 0;
            Some(Pause::Overdue)
        } else if context.policy.shuffles() {
            self.turn_left = self.turn_left.saturating_sub(issued);
            (self.turn_left == 0).then_some(Pause::NeedsTurn)
        } else {
            (self.without_need >= IDLE_TURN && self.state.watch.is_none())
                .then_some(Pause::Independent)
        }
    }

    /// Gives each warp that can run one slice. Returns whether they all did nothing but spin.
    fn round(&mut self, worker: &mut Worker<'a>) -> Result<bool, Halt> {
        let is_seeded = worker.context.policy.shuffles();
        let mut pending = self.live & !self.blocked;
        let holdback = Some(std::mem::take(&mut self.holdback))
            .filter(|held| held.warps != 0 && pending & !held.warps != 0)
            .unwrap_or_default();
        pending &= !holdback.warps;
        let mut is_idle = holdback.warps == 0;
        (self.state.published, self.state.stalled) = (false, 0);
        let slice = SLICE / 2 + self.state.random.u64(..) % (SLICE / 2);
        while pending != 0 {
            let (index, budget) = match is_seeded || self.state.watch.is_some() {
                true if self.state.stalled == 0 => self.short_slice(pending, is_seeded),
                true => (first_lane(pending), STALL),
                false => (first_lane(pending), slice),
            };
            let budget = budget.max(holdback.head_start);
            pending &= !(1 << index);
            let warp = &mut self.warps[index];
            warp.run(&mut self.state, worker, budget)?;
            if self.state.stalled & 1 << index != 0 {
                pending = self.live & !self.blocked & !self.state.stalled;
            }
            let schedule = &warp.schedule;
            if schedule.has_work() {
                is_idle = false;
            } else if schedule.spinning.is_empty() {
                is_idle = false;
                self.settle(index, worker);
            }
        }
        Ok(is_idle && !self.state.published)
    }

    /// A warp and its budget, for when warps should interleave finely.
    #[inline(never)]
    fn short_slice(&mut self, pending: Warps, is_shuffled: bool) -> (usize, u64) {
        let skip = if is_shuffled {
            self.state.random.u32(..pending.count_ones())
        } else {
            0
        };
        let longest = SHORT_SLICE >> self.state.random.u32(..4);
        (
            lanes_of(pending).nth(skip as usize).unwrap_or_default(),
            self.state.random.u64(1..=longest),
        )
    }

    /// Deals with a warp in which no lane can run.
    #[inline(always)]
    fn settle(&mut self, index: usize, worker: &mut Worker) {
        let warp = &mut self.warps[index];
        if warp.storage.live == 0 {
            self.live &= !(1 << index);
        } else if warp.arrival.lanes != warp.storage.live {
            // Its lanes wait for different things, and so for ever.
            self.blocked |= 1 << index;
        } else {
            self.barriers.arrive(index, &warp.arrival);
            match warp.arrival.waits {
                true => self.blocked |= 1 << index,
                false => warp.pass_barrier(Votes::default()),
            }
        }
        while let Some((number, gate)) = self.barriers.open(self.live) {
            let (block, waiting, votes) = (self.state.index, gate.waiting, gate.votes);
            for observer in &mut worker.observers {
                observer.opened_barrier(&OpenedBarrier {
                    block,
                    number,
                    arrived: gate.arrived,
                    released: waiting,
                    is_for_all: gate.expected_warps == 0,
                });
            }
            self.blocked &= !waiting;
            let policy = &worker.context.policy;
            let holdback = policy.holdback(waiting, &mut self.state.random);
            self.holdback.warps |= holdback.warps;
            self.holdback.head_start = holdback.head_start;
            for warp in lanes_of(waiting) {
                self.warps[warp].pass_barrier(votes);
            }
        }
    }
}
