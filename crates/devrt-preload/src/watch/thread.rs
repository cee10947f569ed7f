//! What the watch knows of each thread.

use std::arch::{asm, global_asm};
use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;

use super::kernel;
use super::lock::locked;
use super::pages::PAGE;

/// As much as a usual stack, since the program's own signal handlers run on it too.
pub const SIDE_STACK_BYTES: u64 = 8 << 20;

/// It starts as all zeros.
pub struct Thread {
    /// The kernel reads this at each system call.
    pub is_intercepted: Cell<bool>,
    /// Whether the kernel has been told of `is_intercepted`.
    pub is_dispatched: Cell<bool>,
    /// Whether it runs in single steps, which stands in for that on old kernels.
    pub is_traced: Cell<bool>,
    /// One of the driver's or the host library's, which runs none of the program's code.
    pub is_internal: Cell<bool>,
    /// One that the program has started, other than through OpenMP.
    pub is_programs_own: Cell<bool>,
    pub is_in_directive: Cell<bool>,
    pub holds_lock: Cell<bool>,
    /// Whether it holds a pause that only its next directive will end.
    pub stands_aside: Cell<bool>,
    pub pauses: Cell<u32>,
    /// Where the stack for signals starts, or 0.
    pub side_stack: Cell<u64>,
    stack: Cell<[u64; 2]>,
    /// What the program believes its alternate stack to be.
    pub alternate_stack: Cell<libc::stack_t>,
    /// Those of the watch's signals that the program believes to be blocked.
    pub blocked: Cell<u64>,
    /// The pages that are open for the instruction that it is stepping over; 0 is none.
    pub stepping_over: [Cell<u64>; 32],
    /// The signals that were blocked before that step.
    pub mask_before_step: Cell<u64>,
    /// How often pages had been opened when it last tried a faulting access again.
    pub retried_at: Cell<u64>,
}

// `thread_local!` in a shared library goes through a table on the program's heap.
global_asm!(
    ".pushsection .tbss.devrt_thread, \"awT\", @nobits",
    ".globl devrt_thread",
    ".hidden devrt_thread",
    ".type devrt_thread, @tls_object",
    ".balign 16",
    "devrt_thread: .zero {bytes}",
    ".popsection",
    bytes = const size_of::<Thread>(),
);

impl Thread {
    /// The reference cannot leave the thread, as `Cell` is not `Sync`.
    pub fn current() -> &'static Self {
        let thread: *const Self;
        // SAFETY: this is the initial-exec way to a thread's variable, for which zeros are valid.
        unsafe {
            asm!(
                "mov {0}, fs:0",
                "add {0}, [rip + devrt_thread@GOTTPOFF]",
                out(reg) thread,
                options(nostack, pure, readonly),
            );
            &*thread
        }
    }

    pub fn id(&self) -> u64 {
        &raw const *self as u64
    }

    /// The part of its stack that no frame uses, if `pointer` is on that stack.
    pub fn stack_below(&self, pointer: u64) -> Option<Range<u64>> {
        let [start, end] = self.stack.get();
        (start..end).contains(&pointer).then_some(start..pointer)
    }

    pub fn is_on_side_stack(&self, pointer: u64) -> bool {
        let start = self.side_stack.get();
        start != 0 && (start..=start + SIDE_STACK_BYTES).contains(&pointer)
    }

    /// Prepares a thread of the program for its stack being closed. It may be called again.
    pub fn adopt(&self) -> bool {
        if self.side_stack.get() != 0 {
            return true;
        }
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        let (bytes, access) = (
            SIDE_STACK_BYTES as usize,
            libc::PROT_READ | libc::PROT_WRITE,
        );
        // SAFETY: it maps new memory.
        let start = unsafe { libc::mmap(null_mut(), bytes, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return false;
        }
        // SAFETY: the page is ours, and becomes the stack's guard.
        unsafe { libc::mprotect(start, PAGE as usize, libc::PROT_NONE) };
        self.side_stack.set(start as u64);
        self.stack.set(own_stack().unwrap_or_default());
        // The kernel writes to the thread's control block whenever it likes.
        // SAFETY: neither has any condition.
        let (control, errno) = unsafe { (libc::pthread_self(), libc::__errno_location() as u64) };
        let variables = self.id().min(errno)..control + PAGE;
        locked(move |state| state.pages.spare(self.id(), variables));
        true
    }

    /// Makes the side stack the one for signals, and keeps the program's own for its questions.
    pub fn take_signals_aside(&self) {
        let ours = libc::stack_t {
            ss_sp: self.side_stack.get() as _,
            ss_flags: 0,
            ss_size: SIDE_STACK_BYTES as usize,
        };
        let mut before = ours;
        let arguments = [&raw const ours as u64, &raw mut before as u64];
        // SAFETY: both records are valid, and the stack lasts as long as the thread.
        unsafe { kernel::call(libc::SYS_sigaltstack, arguments) };
        if before.ss_sp != ours.ss_sp {
            self.alternate_stack.set(before);
        }
    }

    /// Undoes [`Self::adopt`], and ends the thread.
    pub fn exit(&self, status: u64) -> ! {
        locked(move |state| {
            let [start, end] = self.stack.get();
            state.pages.forget(start..end);
            state.pages.stop_sparing(self.id());
        });
        kernel::mask_signals(libc::SIG_SETMASK, !0);
        let start = self.side_stack.get();
        let bytes = if start == 0 { 0 } else { SIDE_STACK_BYTES };
        // SAFETY: the program has asked for the end, and no signal can come to use the stack.
        unsafe { kernel::devrt_exit_thread(start, bytes, status) }
    }
}

fn own_stack() -> Option<[u64; 2]> {
    let (mut start, mut bytes) = (null_mut(), 0);
    // SAFETY: the attributes are filled in before they are read and destroyed.
    unsafe {
        let mut attributes = std::mem::zeroed();
        (libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0).then_some(())?;
        libc::pthread_attr_getstack(&attributes, &mut start, &mut bytes);
        libc::pthread_attr_destroy(&mut attributes);
    }
    // Without a limit, the first thread's is said to reach down to the heap, which will grow.
    let end = start as u64 + bytes as u64;
    Some([end - (bytes as u64).min(1 << 32), end])
}
