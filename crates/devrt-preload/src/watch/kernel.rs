//! System calls that are never intercepted, and the switch that intercepts all others.

use std::arch::global_asm;
use std::ffi::{c_int, c_long};
use std::ops::Range;

// Linux exempts one range of code from interception. Unwinders know a return from a signal by its
// exact bytes, if no unwinding table covers them or the byte before.
global_asm!(
    ".pushsection .text.devrt_exempt, \"ax\", @progbits",
    ".irp name, devrt_system_call, devrt_exit_thread, devrt_return_from_signal, devrt_exempt_end",
    ".globl \\name",
    ".hidden \\name",
    ".endr",
    "devrt_system_call:",
    ".cfi_startproc",
    "mov rax, rdi",
    "mov rdi, [rsi]",
    "mov rdx, [rsi + 16]",
    "mov r10, [rsi + 24]",
    "mov r8, [rsi + 32]",
    "mov r9, [rsi + 40]",
    "mov rsi, [rsi + 8]",
    "syscall",
    "ret",
    ".cfi_endproc",
    "devrt_exit_thread:",
    "mov eax, {munmap}",
    "syscall",
    "mov rdi, rdx",
    "mov eax, {exit}",
    "syscall",
    "devrt_return_from_signal:",
    ".byte 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0",
    "syscall",
    "ud2",
    "devrt_exempt_end:",
    ".popsection",
    munmap = const libc::SYS_munmap,
    exit = const libc::SYS_exit,
);

// A thread that is cancelled in a system call unwinds from there.
unsafe extern "C-unwind" {
    fn devrt_system_call(number: c_long, arguments: &[u64; 6]) -> i64;
    /// Unmaps some memory, which may be the stack that it runs on, and ends the thread.
    pub fn devrt_exit_thread(start: u64, bytes: u64, status: u64) -> !;
    pub fn devrt_return_from_signal();
    fn devrt_exempt_end();
}

/// The result is a negated `errno` on failure.
///
/// # Safety
/// As for that system call.
pub unsafe fn call<const N: usize>(number: c_long, arguments: [u64; N]) -> i64 {
    let all = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
    // SAFETY: the caller vouches for it.
    unsafe { devrt_system_call(number, &all) }
}

pub fn exempt_code() -> Range<u64> {
    devrt_system_call as *const () as u64..devrt_exempt_end as *const () as u64
}

/// Makes this thread's system calls raise `SIGSYS` whenever `selector` holds 1. Linux has had this
/// since 5.11.
///
/// # Safety
/// `selector` lives as long as the thread.
pub unsafe fn dispatch_system_calls(selector: *const bool) -> bool {
    const PR_SET_SYSCALL_USER_DISPATCH: u64 = 59;
    const ON: u64 = 1;
    let Range { start, end } = exempt_code();
    let arguments = [
        PR_SET_SYSCALL_USER_DISPATCH,
        ON,
        start,
        end - start,
        selector as u64,
    ];
    // SAFETY: the caller vouches for the selector.
    unsafe { call(libc::SYS_prctl, arguments) == 0 }
}

/// Changes this thread's blocked signals, and returns those from before.
pub fn mask_signals(how: c_int, signals: u64) -> u64 {
    let mut before = 0u64;
    let arguments = [
        how as u64,
        &raw const signals as u64,
        &raw mut before as u64,
        8,
    ];
    // SAFETY: both sets are valid.
    unsafe { call(libc::SYS_rt_sigprocmask, arguments) };
    before
}

pub fn yield_processor() {
    // SAFETY: it takes no arguments.
    unsafe { call(libc::SYS_sched_yield, []) };
}

/// Has the kernel add 0 to an aligned word, which fails where a write of ours would crash.
pub fn is_writable(word: u64) -> bool {
    let nobody = 0u32;
    let operation = (libc::FUTEX_WAKE_OP | libc::FUTEX_PRIVATE_FLAG) as u64;
    // A waiter on the word is woken if it held -1, and must put up with spurious wakings anyway.
    let add_zero = libc::FUTEX_OP(libc::FUTEX_OP_ADD, 0, libc::FUTEX_OP_CMP_EQ, -1) as u64;
    let arguments = [&raw const nobody as u64, operation, 0, 0, word, add_zero];
    // SAFETY: the addition is atomic and changes nothing.
    unsafe { call(libc::SYS_futex, arguments) >= 0 }
}

/// Has the kernel compare an aligned word, and wake nobody.
pub fn is_readable(word: u64) -> bool {
    let operation = (libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG) as u64;
    // SAFETY: it moves no waiters and writes nothing.
    unsafe { call(libc::SYS_futex, [word, operation, 0, 0, word, 0]) != -libc::EFAULT as i64 }
}
