//! Runs a launch: a grid of blocks of warps of lanes.

mod access;
mod barriers;
mod block;
mod frames;
mod grid;
mod handlers;
mod lanes;
mod profile;
mod rendezvous;
mod report;
mod schedule;
mod shuffle;
mod standstill;
mod stretch;
mod turns;
mod warp;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub use access::{Access, Action};
pub use handlers::{accelerated, per_lane, vectorised};
pub use lanes::Lanes;

use crate::code::Code;
use crate::memory::{Allocation, Cache, Origin, layout};
use crate::module::Image;
use crate::{Counters, FaultKind, Kernel, Launch, LaunchError, Options, Stats};
use profile::Profile;

/// Instructions between two looks at the clock.
const CHECK_INTERVAL: u64 = 1 << 15;

/// How an op ends. The box keeps it to one word.
pub type Outcome<T = ()> = Result<T, Box<Stop>>;

pub enum Stop {
    /// The op has done nothing, and must run again once its block has the turn; see [`turns`].
    NeedsTurn,
    Fault(Problem),
}

/// A fault that does not yet know where it is.
pub struct Problem {
    kind: FaultKind,
    lane: usize,
    message: String,
}

#[cold]
pub fn fault(kind: FaultKind, lane: usize, message: String) -> Box<Stop> {
    Box::new(Stop::Fault(Problem {
        kind,
        lane,
        message,
    }))
}

/// What all workers of a launch share.
pub struct Context<'a> {
    pub image: &'a Image,
    pub launch: &'a Launch<'a>,
    entry: &'a Code,
    options: &'a Options,
    pub stack_limit: u64,
    parameters: Arc<Allocation>,
    stopped: AtomicBool,
    /// Whether a block has used host-visible memory while it was watched.
    polls_host: AtomicBool,
}

impl Context<'_> {
    fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    fn check_deadline(&self) {
        if self
            .launch
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            self.stop();
        }
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

/// What one host thread keeps from block to block.
pub struct Worker<'a> {
    pub context: &'a Context<'a>,
    pub counters: Counters,
    cache: Cache<'a>,
    grid_threads: u64,
    profile: Option<Profile>,
    unchecked: u64,
}

impl<'a> Worker<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        let launch = context.launch;
        Self {
            context,
            counters: Counters::default(),
            cache: Cache::new(&context.image.memory, context.parameters.clone()),
            grid_threads: launch.blocks().wrapping_mul(launch.threads().into()),
            profile: launch.profile.then(Profile::default),
            unchecked: 0,
        }
    }

    /// Now and then, checks the deadline and tells other launches that this one may yet write.
    fn note_work(&mut self, instructions: u64, is_progress: bool) {
        self.unchecked += instructions + 32;
        if self.unchecked < CHECK_INTERVAL {
            return;
        }
        self.unchecked = 0;
        if is_progress {
            self.context.image.memory.note_activity();
        }
        self.context.check_deadline();
    }
}

pub fn run(
    kernel: &Kernel,
    launch: &Launch,
    options: &Options,
    stack_limit: u64,
) -> Result<Stats, LaunchError> {
    let image = &*kernel.image;
    let entry = image.entry(kernel.id).map_err(|(function, lacking)| {
        LaunchError::Fault(report::unsupported(kernel, function, lacking))
    })?;
    let parameters = copy_parameters(launch.parameters).ok_or_else(|| {
        LaunchError::Invalid("the host has no memory for the kernel's parameters".to_owned())
    })?;
    let context = Context {
        image,
        launch,
        entry,
        options,
        stack_limit,
        parameters: Arc::new(parameters),
        stopped: false.into(),
        polls_host: false.into(),
    };
    let outcome = grid::run(&context);
    image.memory.note_activity();
    let (counters, profile) = outcome.map_err(LaunchError::Fault)?;
    Ok(Stats {
        kernel: kernel.name().to_owned(),
        grid: launch.grid,
        block: launch.block,
        counters,
        profile: profile.entries(image),
    })
}

fn copy_parameters(bytes: &[u8]) -> Option<Allocation> {
    let copy = Allocation::new(bytes.len() as u64, 16, Origin::Parameters, 0)?;
    // SAFETY: the allocation is new, and of this size.
    unsafe {
        copy.window()
            .host
            .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
    };
    Some(copy.moved_to(layout::PARAMETERS))
}
