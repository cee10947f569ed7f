//! The one lock over the watch's state, which signal handlers take too.
//!
//! Invariant: whoever holds it cannot enter a handler that wants it. So it is held on the side
//! stack, with other signals blocked and system calls let through, and by code that touches only
//! open pages.

use std::arch::naked_asm;
use std::cell::UnsafeCell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering, compiler_fence};

use super::allowance::Allowance;
use super::kernel;
use super::pages::Pages;
use super::signals::{Actions, OURS};
use super::thread::{SIDE_STACK_BYTES, Thread};

pub struct State {
    pub pages: Pages,
    pub allowance: Allowance,
    pub actions: Actions,
}

struct Lock {
    is_held: AtomicBool,
    state: UnsafeCell<State>,
}

// SAFETY: only the thread that has set `is_held` reaches the cell.
unsafe impl Sync for Lock {}

static LOCK: Lock = Lock {
    is_held: AtomicBool::new(false),
    state: UnsafeCell::new(State {
        pages: Pages::new(),
        allowance: Allowance::new(),
        actions: Actions::new(),
    }),
};

/// `work` must not own or return memory of the heap. Outside a pause it must borrow nothing from
/// the caller's frame, which may be closed: a `move` closure is copied before the lock is taken.
pub fn locked<T: Copy>(work: impl FnOnce(&mut State) -> T) -> T {
    let thread = Thread::current();
    on_side_stack(thread, move || {
        let (work, thread) = black_box((work, thread));
        let mask = kernel::mask_signals(libc::SIG_BLOCK, !OURS);
        let was_intercepted = thread.is_intercepted.replace(false);
        while LOCK.is_held.swap(true, Ordering::Acquire) {
            kernel::yield_processor();
        }
        thread.holds_lock.set(true);
        compiler_fence(Ordering::SeqCst);
        // SAFETY: this thread holds the lock.
        let result = black_box(keeping_errno(|| work(unsafe { &mut *LOCK.state.get() })));
        compiler_fence(Ordering::SeqCst);
        thread.holds_lock.set(false);
        LOCK.is_held.store(false, Ordering::Release);
        thread.is_intercepted.set(was_intercepted);
        kernel::mask_signals(libc::SIG_SETMASK, mask);
        result
    })
}

pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: each thread has an `errno`.
    let errno = unsafe { *libc::__errno_location() };
    let result = work();
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    result
}

fn on_side_stack<T>(thread: &Thread, work: impl FnOnce() -> T) -> T {
    extern "C" fn run(work: &mut &mut dyn FnMut()) {
        work();
    }
    let (mut work, mut result) = (Some(work), None);
    let mut once = || result = work.take().map(|work| work());
    let start = thread.side_stack.get();
    let top = start + SIDE_STACK_BYTES;
    if start == 0 || thread.is_on_side_stack(&raw const start as u64) {
        once();
    } else {
        // SAFETY: the stack is this thread's, and nothing is on it, or we would be too.
        unsafe { call_on(&mut (&mut once as _), run, top) };
    }
    result.expect("the work has run")
}

#[unsafe(naked)]
unsafe extern "C" fn call_on(
    argument: &mut &mut dyn FnMut(),
    function: extern "C" fn(&mut &mut dyn FnMut()),
    stack: u64,
) {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        "mov rsp, rdx",
        "call rsi",
        "leave",
        "ret"
    )
}
