//! The host's tasks, and the ways in which the program waits for them.

use std::sync::Arc;

/// The deferred task that some code belongs to, if any.
pub type Actor = Option<u64>;

/// What the preloaded library knows of tasks.
pub trait Tasks: Sync {
    /// Only the first listener is heard.
    fn listen(&self, listener: Arc<dyn Listener>);

    /// Whose code this thread is running.
    fn actor(&self) -> Actor;

    /// Whether the host library has called this code from a wait, as it does to combine reductions.
    fn is_inside_a_wait(&self) -> bool;

    /// Rises whenever a lock, a flush or the like may have put two tasks in order.
    fn synchronizations(&self) -> u64;
}

pub trait Listener: Send + Sync {
    /// A wait is told when it is over, and all else before another thread can notice it.
    fn follow(&self, actor: Actor, event: &Event);
}

/// A `name` is the host library's for the actor's innermost task, deferred or not. Once that task
/// has ended, another may get it.
#[derive(Debug)]
pub enum Event<'a> {
    Created {
        name: usize,
        child: NewTask<'a>,
    },
    Started,
    /// A target task has then made all its requests, though they may not be over.
    Finished {
        name: usize,
    },
    WaitedForChildren {
        name: usize,
    },
    WaitedFor {
        name: usize,
        dependences: &'a [Dependence],
    },
    GroupBegan {
        name: usize,
    },
    GroupEnded {
        name: usize,
    },
    /// It has waited for the tasks that have at least `level` parallel regions around them.
    PassedBarrier {
        level: usize,
    },
    /// The actor starts threads or tasks whose code has no actor.
    Forks,
    /// Some dependences could not be followed, so any task may be in order with any other.
    LostTrack,
}

#[derive(Debug)]
pub struct NewTask<'a> {
    pub id: u64,
    /// How many parallel regions are around it.
    pub level: usize,
    pub is_target: bool,
    /// It may be over only when other code says so.
    pub is_detached: bool,
    /// Its creator may rely on its running as soon as its dependences allow.
    pub is_prompt: bool,
    pub dependences: &'a [Dependence],
}

#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    pub address: u64,
    pub kind: Depend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depend {
    In,
    /// Also `inout`.
    Out,
    MutexInoutSet,
    InoutSet,
    AllMemory,
}
