//! Tasks that outlive the call that submits them: detached ones, and those that depend on one.
//!
//! They are rare, so one list under one lock serves the device, and all else costs a single load
//! while it is empty. The thread that completes a task runs the tasks of its team that this frees.

use super::group::Group;
use super::{Task, scope};
use crate::lock::Lock;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;
use crate::{controls, mapping, pool};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dependence {
    address: usize,
    _length: usize,
    kind: u8,
}

const IN: u8 = 1;
const IN_OUT_SET: u8 = 8;
const ALL_MEMORY: u8 = 0x80;

impl Dependence {
    fn conflicts_with(&self, other: &Self) -> bool {
        let may_overlap = self.kind == other.kind && matches!(self.kind, IN | IN_OUT_SET);
        (self.kind | other.kind) & ALL_MEMORY != 0 || self.address == other.address && !may_overlap
    }
}

#[repr(C)]
pub struct Pending {
    older: Slot<Option<&'static Pending>>,
    parent: Slot<u64>,
    team: u64,
    group: Slot<Option<&'static Group>>,
    /// The task, until some thread starts it, and the controls that it inherits.
    unstarted: Slot<Option<&'static Task>>,
    controls: Slot<controls::Saved>,
    dependences: Slot<&'static [Dependence]>,
    /// The body and, for a detached task, its event.
    outstanding: Slot<u32>,
}

#[repr(C)]
struct List {
    lock: Lock,
    newest: Slot<Option<&'static Pending>>,
    length: Slot<u32>,
    identities_given: Slot<u64>,
}

placed! {
    "opaque" static PENDING_TASKS: List;
}

/// Makes `task`, which has not been submitted, wait for an event too. Returns the event.
pub fn detach<P: Platform>(task: &Task) -> &'static Pending {
    let pending = Pending::of::<P>(task);
    pending.outstanding.set(2);
    pending
}

/// Lists a new task if it will outlive this call. Returns whether it cannot start yet.
#[inline(always)]
pub fn must_defer<P: Platform>(task: &'static Task, dependences: &[Dependence]) -> bool {
    let may_depend = !dependences.is_empty() && PENDING_TASKS.length.load::<P>() != 0;
    (may_depend || task.header().pending.get().is_some()) && enlist::<P>(task, dependences)
}

#[inline(never)]
fn enlist<P: Platform>(task: &'static Task, dependences: &[Dependence]) -> bool {
    let context = scope::context::<P>();
    if context.is_final {
        await_dependences::<P>(dependences);
    }
    if let Some(parent) = context.task
        && parent.header().identity.get() == 0
    {
        // Even, unlike the key of an implicit task.
        parent
            .header()
            .identity
            .set(PENDING_TASKS.identities_given.fetch_add::<P>(2) + 2);
    }
    let pending = Pending::of::<P>(task);
    pending.parent.set(current_identity::<P>());
    pending.group.set(context.group);
    pending
        .controls
        .set(controls::Saved::of::<P>(Role::current::<P>()));
    pending.dependences.set(pool::copy::<P, _>(dependences));
    let mut is_blocked = false;
    PENDING_TASKS.lock.with::<P>(|| {
        pending.older.set(PENDING_TASKS.newest.get());
        PENDING_TASKS.newest.set(Some(pending));
        PENDING_TASKS.length.fetch_add::<P>(1);
        is_blocked = pending.is_blocked();
        pending.unstarted.set(is_blocked.then_some(task));
    });
    is_blocked
}

pub fn await_children<P: Platform>() {
    while !children_are_complete::<P>() {}
}

pub fn await_dependences<P: Platform>(dependences: &[Dependence]) {
    while !dependences_are_met::<P>(dependences) {}
}

pub fn await_group<P: Platform>(group: &Group) {
    while !group_is_complete::<P>(group) {}
}

#[inline(always)]
pub fn children_are_complete<P: Platform>() -> bool {
    has_none::<P>(|pending| pending.parent.get() == current_identity::<P>())
}

#[inline(always)]
pub fn dependences_are_met<P: Platform>(dependences: &[Dependence]) -> bool {
    has_none::<P>(|pending| pending.precedes(current_identity::<P>(), dependences))
}

/// The groups inside `group` have waited for their own tasks, or belong to one of its.
#[inline(always)]
pub fn group_is_complete<P: Platform>(group: &Group) -> bool {
    has_none::<P>(|pending| {
        pending
            .group
            .get()
            .is_some_and(|its| core::ptr::eq(its, group))
    })
}

/// One turn of waiting until no pending task matches.
#[inline(always)]
fn has_none<P: Platform>(matches: impl Fn(&Pending) -> bool) -> bool {
    if PENDING_TASKS.length.load::<P>() == 0 {
        P::fence_block();
        return true;
    }
    let mut found = false;
    PENDING_TASKS
        .lock
        .with::<P>(|| found = find(PENDING_TASKS.newest.get(), &matches).is_some());
    if found {
        // Leaves the lock to the thread that is about to fulfil the event.
        let length = PENDING_TASKS.length.load::<P>();
        let mut patience = 64;
        while patience > 0 && PENDING_TASKS.length.load::<P>() == length {
            P::pause();
            patience -= 1;
        }
    }
    !found
}

fn current_identity<P: Platform>() -> u64 {
    scope::context::<P>()
        .task
        .map_or_else(scope::implicit_task_key::<P>, |task| {
            task.header().identity.get()
        })
}

/// The lock must be held.
fn find(
    mut from: Option<&'static Pending>,
    matches: impl Fn(&Pending) -> bool,
) -> Option<&'static Pending> {
    while let Some(pending) = from
        && !matches(pending)
    {
        from = pending.older.get();
    }
    from
}

impl Pending {
    fn of<P: Platform>(task: &Task) -> &'static Self {
        let pending = task.header().pending.get().unwrap_or_else(|| {
            let pending = Self {
                older: Slot::new(None),
                parent: Slot::new(0),
                team: mapping::team_key::<P>(),
                group: Slot::new(None),
                unstarted: Slot::new(None),
                controls: Slot::new(controls::Saved::DEFAULTS),
                dependences: Slot::new(&[]),
                outstanding: Slot::new(1),
            };
            pool::emplace::<P, _>(pending, 0)
        });
        task.header().pending.set(Some(pending));
        pending
    }

    /// Whether a later child of `parent` with these dependences must wait for this task.
    fn precedes(&self, parent: u64, later: &[Dependence]) -> bool {
        self.parent.get() == parent
            && self
                .dependences
                .get()
                .iter()
                .any(|own| later.iter().any(|other| own.conflicts_with(other)))
    }

    fn is_blocked(&self) -> bool {
        find(self.older.get(), |older| {
            older.precedes(self.parent.get(), self.dependences.get())
        })
        .is_some()
    }

    /// Called once when the body has run, and once when the event is fulfilled.
    #[inline(never)]
    pub fn count_down<P: Platform>(&'static self) {
        let mut finished = Some(self);
        while let Some(pending) = finished {
            P::fence_device();
            if pending.outstanding.fetch_add::<P>(u32::MAX) == 1 {
                pending.remove::<P>();
            }
            finished = take_ready::<P>().and_then(|(task, controls)| {
                task.begin::<P>(Some(controls), Role::in_task::<P>);
                task.header().has_more_parts.set(true);
                task.finish::<P>()
            });
        }
    }

    fn remove<P: Platform>(&'static self) {
        PENDING_TASKS.lock.with::<P>(|| {
            let is_me =
                |link: Option<&Self>| link.is_some_and(|pending| core::ptr::eq(pending, self));
            let newer = find(PENDING_TASKS.newest.get(), |pending| {
                is_me(pending.older.get())
            });
            newer
                .map_or(&PENDING_TASKS.newest, |newer| &newer.older)
                .set(self.older.get());
            P::fence_device();
            PENDING_TASKS.length.fetch_add::<P>(u32::MAX);
        });
        // SAFETY: `enlist` copied them, and the task is off the list.
        unsafe { pool::discard_copy::<P, _>(self.dependences.get()) };
        // SAFETY: it came from `emplace`, its task is freed and its event spent.
        unsafe { pool::discard::<P, _>(self, size_of::<Self>()) };
    }
}

/// Claims a waiting task that nothing blocks now. It must be of the caller's team, in whose shared
/// memory its variables may be.
fn take_ready<P: Platform>() -> Option<(&'static Task, controls::Saved)> {
    let (team, mut ready) = (mapping::team_key::<P>(), None);
    PENDING_TASKS.lock.with::<P>(|| {
        let is_ready = |pending: &Pending| {
            pending.team == team && pending.unstarted.get().is_some() && !pending.is_blocked()
        };
        if let Some(pending) = find(PENDING_TASKS.newest.get(), is_ready) {
            ready = pending
                .unstarted
                .get()
                .map(|task| (task, pending.controls.get()));
            pending.unstarted.set(None);
        }
    });
    ready
}

#[cfg(test)]
mod tests;
