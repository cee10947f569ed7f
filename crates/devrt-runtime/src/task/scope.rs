//! The tasks, taskgroups and doacross loops that a thread is inside, innermost first.
//!
//! A new parallel region starts with none: its role lacks the flag.

use super::Task;
use super::group::Group;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::{PerThread, Slot};
use crate::{doacross, mapping};

placed! {
    /// Valid where the role says so. Every scope restores the entry that it found, even garbage.
    "shared,common" static INNERMOST_SCOPE: PerThread<*const Scope>;
    /// Lets queries read the table without naming it, as `controls` does.
    "shared,common" static SCOPES_IN_USE: Slot<*const PerThread<*const Scope>>;
}

/// What is in force in a scope. Each copies the outer one's and changes its own part.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Context {
    /// `None` in an implicit task.
    pub task: Option<&'static Task>,
    pub group: Option<&'static Group>,
    pub doacross: *const doacross::Table,
    pub is_final: bool,
}

impl Context {
    pub const IMPLICIT: Self = Self {
        task: None,
        group: None,
        doacross: core::ptr::null(),
        is_final: false,
    };
}

#[repr(C)]
pub struct Scope {
    context: Slot<Context>,
    outer: Slot<*const Scope>,
    had_outer: Slot<bool>,
}

impl Scope {
    pub fn new(context: Context) -> Self {
        Self {
            context: Slot::new(context),
            outer: Slot::new(core::ptr::null()),
            had_outer: Slot::new(false),
        }
    }

    pub fn context(&self) -> Context {
        self.context.get()
    }

    pub fn set_context(&self, context: Context) {
        self.context.set(context);
    }

    /// The scope must stay where it is until `leave`.
    pub fn enter<P: Platform>(&self) {
        let role = Role::current::<P>();
        self.outer.set(INNERMOST_SCOPE.mine::<P>().get());
        self.had_outer.set(role.has_scope());
        INNERMOST_SCOPE.mine::<P>().set(self);
        SCOPES_IN_USE.set(&INNERMOST_SCOPE);
        role.with_scope(true).take::<P>();
    }

    pub fn leave<P: Platform>(&self) {
        INNERMOST_SCOPE.mine::<P>().set(self.outer.get());
        Role::current::<P>()
            .with_scope(self.had_outer.get())
            .take::<P>();
    }
}

pub fn innermost<P: Platform>() -> Option<&'static Scope> {
    // SAFETY: the flag is set only between `enter` and `leave`.
    Role::current::<P>()
        .has_scope()
        .then(|| unsafe { &*(*SCOPES_IN_USE.get()).mine::<P>().get() })
}

pub fn context<P: Platform>() -> Context {
    innermost::<P>().map_or(Context::IMPLICIT, Scope::context)
}

/// Tells the caller's implicit task from all others that exist now.
pub fn implicit_task_key<P: Platform>() -> u64 {
    mapping::thread_key::<P>() | u64::from(Role::current::<P>().depth()) << 1 | 1
}

/// Tells the current task from all others that are running, in its low 48 bits.
pub fn running_task_key<P: Platform>() -> u64 {
    // An address is even and an implicit task's key is odd.
    context::<P>()
        .task
        .map_or_else(implicit_task_key::<P>, |task| {
            core::ptr::from_ref(task).addr() as u64
        })
}
