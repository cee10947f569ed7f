//! Takes over the signals that the watch needs, while the program still seems to have them.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{SIGSEGV, SIGSYS, SIGTRAP, siginfo_t, ucontext_t};

use super::lock::{keeping_errno, locked};
use super::thread::Thread;
use super::{kernel, system_calls, trap};

const SIGNALS: usize = 64;
pub const OURS: u64 = bit(SIGSEGV) | bit(SIGTRAP) | bit(SIGSYS);
pub const UNBLOCKABLE: u64 = bit(libc::SIGKILL) | bit(libc::SIGSTOP);
const SA_RESTORER: c_int = 0x0400_0000;

static ARE_TAKEN_OVER: AtomicBool = AtomicBool::new(false);

const fn bit(signal: c_int) -> u64 {
    1 << (signal - 1)
}

/// The kernel's `struct sigaction`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Action {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

/// What the program has asked for, by signal.
pub struct Actions([Action; SIGNALS + 1]);

impl Action {
    const DEFAULT: Self = Self {
        handler: libc::SIG_DFL,
        flags: 0,
        restorer: 0,
        mask: 0,
    };

    fn has(&self, flag: c_int) -> bool {
        self.flags & u64::from(flag as u32) != 0
    }

    fn is_handler(&self) -> bool {
        ![libc::SIG_DFL, libc::SIG_IGN].contains(&self.handler)
    }

    /// What the kernel is told instead. Any handler needs a stack that is open, and our signals.
    fn disguised(self, signal: c_int) -> Self {
        if OURS & bit(signal) != 0 {
            let flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER | libc::SA_RESTART;
            return Self {
                handler: handle as *const () as usize,
                flags: (flags | SA_RESTORER) as u64,
                restorer: kernel::devrt_return_from_signal as *const () as usize,
                mask: if signal == SIGSYS {
                    0
                } else {
                    !(OURS | UNBLOCKABLE)
                },
            };
        }
        match self.is_handler() {
            true => Self {
                flags: self.flags | libc::SA_ONSTACK as u64,
                mask: self.mask & !(OURS | UNBLOCKABLE),
                ..self
            },
            false => self,
        }
    }
}

impl Actions {
    pub const fn new() -> Self {
        Self([Action::DEFAULT; _])
    }

    /// `sigaction` as the program sees it. It fails with a negated `errno`.
    pub fn exchange(&mut self, signal: c_int, new: Option<Action>) -> Result<Action, i64> {
        let real = exchange_real(signal, None)?;
        let known = &mut self.0[signal as usize];
        let before = match real == known.disguised(signal) {
            true => *known,
            false => real,
        };
        let wanted = new.unwrap_or(before);
        if new.is_some() || wanted.disguised(signal) != real {
            exchange_real(signal, Some(wanted.disguised(signal)))?;
        }
        // A program that was given our handler while nobody was looking may be putting it back.
        if wanted.handler != handle as *const () as usize {
            *known = wanted;
        }
        Ok(before)
    }
}

fn exchange_real(signal: c_int, new: Option<Action>) -> Result<Action, i64> {
    let (new, mut before) = (new.as_ref(), Action::DEFAULT);
    let new = new.map_or(0, |new| &raw const *new as u64);
    let arguments = [signal as u64, new, &raw mut before as u64, 8];
    // SAFETY: both records are valid, and the handler is ours or the program's.
    match unsafe { kernel::call(libc::SYS_rt_sigaction, arguments) } {
        0 => Ok(before),
        error => Err(error),
    }
}

pub fn are_taken_over() -> bool {
    ARE_TAKEN_OVER.load(Ordering::Relaxed)
}

pub fn take_over(thread: &Thread) {
    locked(|state| (1..=SIGNALS as c_int).for_each(|it| _ = state.actions.exchange(it, None)));
    ARE_TAKEN_OVER.store(true, Ordering::Relaxed);
    let blocked = kernel::mask_signals(libc::SIG_UNBLOCK, OURS) & OURS;
    thread.blocked.update(|before| before | blocked);
}

/// The signals that will be blocked when the handler has returned.
pub fn mask_of(context: &mut ucontext_t) -> &mut u64 {
    // SAFETY: the kernel's set is the first word of the C library's.
    unsafe { &mut *(&raw mut context.uc_sigmask).cast() }
}

/// The program's own handler may leave it by an exception or a jump.
extern "C-unwind" fn handle(signal: c_int, details: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both, in the handler's own frame.
    let (details, context) = unsafe { (&mut *details, &mut *context.cast::<ucontext_t>()) };
    let was_ours = keeping_errno(|| match signal {
        SIGSEGV => trap::faulted(details, context),
        SIGTRAP => trap::stepped(details, context),
        _ => system_calls::dispatched(details, context),
    });
    if !was_ours {
        pass_on(signal, details, context);
    }
}

/// Does what the kernel would have done.
fn pass_on(signal: c_int, details: &mut siginfo_t, context: &mut ucontext_t) {
    let thread = Thread::current();
    let is_from_kernel = details.si_code > 0;
    let is_fatal =
        thread.holds_lock.get() || is_from_kernel && thread.blocked.get() & bit(signal) != 0;
    let action = match is_fatal {
        true => Action::DEFAULT,
        false => locked(move |state| {
            let known = &mut state.actions.0[signal as usize];
            let action = *known;
            if action.has(libc::SA_RESETHAND) {
                known.handler = libc::SIG_DFL;
            }
            action
        }),
    };
    if action.is_handler() {
        let own = if action.has(libc::SA_NODEFER) {
            0
        } else {
            bit(signal)
        };
        let (blocked, mask) = (thread.blocked.get(), action.mask | own);
        // Otherwise nothing would see a `siglongjmp` unblock it again.
        if thread.is_dispatched.get() {
            thread.blocked.set(blocked | mask & OURS);
        }
        kernel::mask_signals(libc::SIG_SETMASK, (*mask_of(context) | mask) & !OURS);
        type Handler = extern "C-unwind" fn(c_int, &mut siginfo_t, &mut ucontext_t);
        // SAFETY: the program gave it as a handler, and one that takes less ignores the rest.
        let handler = unsafe { std::mem::transmute::<usize, Handler>(action.handler) };
        handler(signal, details, context);
        thread.blocked.set(blocked);
    } else if action.handler == libc::SIG_DFL || is_from_kernel {
        _ = exchange_real(signal, Some(Action::DEFAULT));
        // It arrives when this handler has returned, so that a core dump shows the program's state.
        kernel::mask_signals(libc::SIG_BLOCK, bit(signal));
        // SAFETY: these take only numbers.
        unsafe {
            let [process, thread] =
                [libc::SYS_getpid, libc::SYS_gettid].map(|it| kernel::call(it, []));
            kernel::call(
                libc::SYS_tgkill,
                [process as u64, thread as u64, signal as u64],
            );
        }
    }
}
