//! Carries out a system call that was intercepted, so that no closed page makes it fail.
//!
//! Most run during a pause, which needs no knowledge of their arguments and so holds for the calls
//! that the C library makes by itself too.

use std::ffi::{c_int, c_long};

use libc::{REG_R8, REG_R9, REG_R10, REG_RAX, REG_RDI, REG_RDX, REG_RIP, REG_RSI};
use libc::{siginfo_t, ucontext_t};

use super::lock::locked;
use super::pages::{PAGE, page_of};
use super::pause::{pause, paused, stand_aside};
use super::signals::{Action, OURS, UNBLOCKABLE, mask_of};
use super::thread::Thread;
use super::{forget, kernel, spawn, trap};

pub const INSTRUCTION: [u8; 2] = [0x0f, 0x05];
const BAD_ADDRESS: i64 = -libc::EFAULT as i64;
const INVALID: i64 = -libc::EINVAL as i64;

/// Whether this `SIGSYS` was one of ours.
pub fn dispatched(details: &siginfo_t, context: &mut ucontext_t) -> bool {
    const SYS_USER_DISPATCH: c_int = 2;
    let is_ours = details.si_code == SYS_USER_DISPATCH;
    if is_ours {
        carry_out(context);
    }
    is_ours
}

/// The context is just past the instruction.
pub fn carry_out(context: &mut ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    let [number, next] = [REG_RAX, REG_RIP].map(|it| registers[it as usize]);
    let arguments = [REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9];
    let arguments = arguments.map(|it| registers[it as usize] as u64);
    let [first, second, third, fourth, ..] = arguments;
    let instruction = next - INSTRUCTION.len() as i64;
    // SAFETY: the program has asked for it, and those that depend on its stack are kept out below.
    let call = move || unsafe { kernel::call(number, arguments) };
    let shares_memory = first & libc::CLONE_VM as u64 != 0 || second != 0;
    let result = match number as c_long {
        libc::SYS_rt_sigreturn => {
            registers[REG_RIP as usize] = kernel::devrt_return_from_signal as *const () as i64;
            return;
        }
        libc::SYS_fork => fork(call),
        libc::SYS_clone if !shares_memory => fork(call),
        libc::SYS_clone | libc::SYS_clone3 | libc::SYS_vfork => {
            stand_aside();
            registers[REG_RIP as usize] = instruction;
            return;
        }
        libc::SYS_exit => {
            spawn::note_exit(Thread::current());
            Thread::current().exit(first)
        }
        libc::SYS_rt_sigprocmask => set_mask(mask_of(context), arguments),
        libc::SYS_rt_sigaction => set_action(arguments),
        libc::SYS_sigaltstack => set_alternate_stack(first, second),

        libc::SYS_sched_yield | libc::SYS_getpid | libc::SYS_gettid | libc::SYS_brk => call(),
        libc::SYS_mmap if fourth & libc::MAP_FIXED as u64 == 0 => call(),
        _ if changes_pages(number, arguments) => {
            forget(first..page_of(first.saturating_add(second).saturating_add(PAGE - 1)));
            call()
        }
        // A thread may wait in these for good, and they do no harm by failing.
        libc::SYS_futex => or_else(call(), || {
            forget(page_of(first)..page_of(first).saturating_add(PAGE));
            or_else(call(), || paused(call))
        }),
        libc::SYS_poll | libc::SYS_epoll_wait => or_else(call(), || paused(call)),
        libc::SYS_clock_nanosleep if fourth == 0 => or_else(call(), || paused(call)),

        // Time loops make these often, and a full pause costs more the more is watched.
        libc::SYS_clock_gettime | libc::SYS_getrusage => or_else(call(), || paused(call)),
        libc::SYS_write if !is_watched(second, third) => or_else(call(), || paused(call)),

        libc::SYS_write | libc::SYS_pwrite64 | libc::SYS_sendto => paused(|| {
            trap::report(second..second.saturating_add(third), next as u64);
            call()
        }),
        libc::SYS_read | libc::SYS_pread64 | libc::SYS_recvfrom => paused(|| {
            let bytes = call();
            forget(second..second.saturating_add(bytes.max(0) as u64));
            bytes
        }),
        _ => paused(call),
    };
    context.uc_mcontext.gregs[REG_RAX as usize] = result;
}

fn is_watched(start: u64, bytes: u64) -> bool {
    locked(move |state| state.pages.holds_any(&(start..start.saturating_add(bytes))))
}

fn or_else(result: i64, again: impl FnOnce() -> i64) -> i64 {
    if result == BAD_ADDRESS {
        again()
    } else {
        result
    }
}

/// Whether it unmaps, protects or clears the range that its first two arguments give.
fn changes_pages(number: c_long, arguments: [u64; 6]) -> bool {
    match number {
        libc::SYS_munmap | libc::SYS_mremap | libc::SYS_mprotect | libc::SYS_pkey_mprotect => true,
        libc::SYS_mmap => arguments[3] & libc::MAP_FIXED as u64 != 0,
        libc::SYS_madvise => [libc::MADV_DONTNEED, libc::MADV_FREE].contains(&(arguments[2] as _)),
        _ => false,
    }
}

/// The child has no device, so nothing is watched in it. No other thread may be holding the lock
/// at the moment that it is copied.
fn fork(call: impl FnOnce() -> i64) -> i64 {
    paused(|| {
        let child = locked(|_| call());
        if child == 0 {
            let thread = Thread::current();
            thread.is_traced.set(false);
            thread.is_dispatched.set(false);
            thread.blocked.set(0);
            locked(|state| state.pages.forget_all());
            pause();
        }
        child
    })
}

fn set_mask(real: &mut u64, [how, new, old, bytes, ..]: [u64; 6]) -> i64 {
    let thread = Thread::current();
    let before = *real | thread.blocked.get();
    // SAFETY: the program passes sets.
    let after = match (unsafe { argument::<u64>(new) }, how as c_int) {
        _ if bytes != 8 => return INVALID,
        (None, _) => before,
        (Some(set), libc::SIG_BLOCK) => before | set,
        (Some(set), libc::SIG_UNBLOCK) => before & !set,
        (Some(set), libc::SIG_SETMASK) => set,
        _ => return INVALID,
    };
    *real = after & !(OURS | UNBLOCKABLE);
    thread.blocked.set(after & OURS);
    // SAFETY: as above.
    unsafe { answer(old, before) }
}

fn set_action([signal, new, old, ..]: [u64; 6]) -> i64 {
    // SAFETY: the program passes actions.
    let new = unsafe { argument::<Action>(new) };
    match locked(move |state| state.actions.exchange(signal as c_int, new)) {
        // SAFETY: as above.
        Ok(before) => unsafe { answer(old, before) },
        Err(error) => error,
    }
}

/// The program's handlers run on the side stack instead.
fn set_alternate_stack(new: u64, old: u64) -> i64 {
    let stack = &Thread::current().alternate_stack;
    let before = stack.get();
    // SAFETY: the program passes such records.
    unsafe {
        stack.set(argument(new).unwrap_or(before));
        answer(old, before)
    }
}

/// # Safety
/// `address` is 0, or holds a `T`.
unsafe fn argument<T>(address: u64) -> Option<T> {
    // SAFETY: the caller vouches for it.
    (address != 0).then(|| unsafe { (address as *const T).read_unaligned() })
}

/// # Safety
/// `address` is 0, or has room for a `T`.
unsafe fn answer<T>(address: u64, value: T) -> i64 {
    if address != 0 {
        // SAFETY: the caller vouches for it.
        unsafe { (address as *mut T).write_unaligned(value) };
    }
    0
}
