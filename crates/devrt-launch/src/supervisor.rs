//! Runs a child process, passes signals on to it, and leaves nothing behind if it is cut short.
//!
//! The child stays in our process group, so that it can read the terminal and be suspended.
//! Its descendants are found by adopting them as their parents die.

use std::ffi::c_int;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io, mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/// Requests to stop, and the two signals by which batch systems warn a job.
const STOP_SIGNALS: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const WARNING_SIGNALS: [c_int; 2] = [SIGUSR1, SIGUSR2];

/// `SIGCHLD` may go to another thread, so it only shortens this wait.
const LONGEST_WAIT: Duration = Duration::from_millis(200);

/// While one exists, signals wait for [`Supervisor::run`] instead of killing this thread, so
/// whatever was made after it gets cleaned up.
pub struct Supervisor {
    held: libc::sigset_t,
    mask_before: libc::sigset_t,
}

pub struct Ending {
    pub status: ExitStatus,
    /// The child was killed because it outlived its limit.
    pub timed_out: bool,
}

impl Supervisor {
    pub fn new() -> Self {
        let signals = STOP_SIGNALS.into_iter().chain(WARNING_SIGNALS);
        let held = signal_set(signals.chain([SIGCHLD]));
        // SAFETY: this option takes one integer and changes only who inherits orphans.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        let mask_before = change_mask(libc::SIG_BLOCK, &held);
        Self { held, mask_before }
    }

    pub fn run(&self, command: &mut Command, limit: Option<Duration>) -> io::Result<Ending> {
        let mask = self.mask_before;
        let prepare_child = move || {
            change_mask(libc::SIG_SETMASK, &mask);
            // SAFETY: this option takes one signal number: what the child gets if we are killed.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, SIGKILL) };
            Ok(())
        };
        // SAFETY: `prepare_child` makes only system calls, which is allowed after `fork`.
        let mut child = unsafe { command.pre_exec(prepare_child) }.spawn()?;

        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let (mut interrupted, mut timed_out) = (false, false);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                timed_out = true;
                child.kill()?;
                break child.wait()?;
            }
            if let Some(signal) = self.next_signal().filter(|s| s.si_signo != SIGCHLD) {
                interrupted |= STOP_SIGNALS.contains(&signal.si_signo);
                // What the terminal sends has reached the whole group already.
                if signal.si_code != libc::SI_KERNEL {
                    send(child.id() as libc::pid_t, signal.si_signo);
                }
            }
        };
        if interrupted || timed_out || status.signal().is_some() {
            end_descendants();
        }
        Ok(Ending { status, timed_out })
    }

    fn next_signal(&self) -> Option<libc::siginfo_t> {
        let wait = libc::timespec {
            tv_sec: 0,
            tv_nsec: LONGEST_WAIT.subsec_nanos().into(),
        };
        // SAFETY: `siginfo_t` is plain integers.
        let mut signal = unsafe { mem::zeroed() };
        // SAFETY: all three arguments point to live values of their types.
        (unsafe { libc::sigtimedwait(&self.held, &mut signal, &wait) } > 0).then_some(signal)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        change_mask(libc::SIG_SETMASK, &self.mask_before);
    }
}

/// Ends as a child did. A death by signal is repeated, so that a shell's loop stops at Ctrl-C and
/// a test driver can tell a crash from a failure.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: this option takes one integer. Our core dump would overwrite the child's.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
    // SAFETY: the default action is valid for every signal.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    // SAFETY: `raise` touches no memory.
    unsafe { libc::raise(signal) };
    ExitCode::from(128 + signal as u8)
}

/// Kills our children; theirs then become ours, and so on until none is left.
fn end_descendants() {
    loop {
        let children = fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
        if children.is_empty() {
            return;
        }
        for child in children.split_whitespace().flat_map(str::parse) {
            if !send(child, SIGKILL) {
                return;
            }
            // SAFETY: a null status pointer is allowed.
            unsafe { libc::waitpid(child, ptr::null_mut(), 0) };
        }
    }
}

/// `child` has not been waited for, so its number cannot belong to another process.
fn send(child: libc::pid_t, signal: c_int) -> bool {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(child, signal) == 0 }
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: on Linux a set of signals is a plain bit mask, and zero is the empty one.
    let mut set = unsafe { mem::zeroed() };
    for signal in signals {
        // SAFETY: `set` is a valid set.
        unsafe { libc::sigaddset(&mut set, signal) };
    }
    set
}

/// Returns the mask as it was.
fn change_mask(how: c_int, signals: &libc::sigset_t) -> libc::sigset_t {
    let mut before = signal_set([]);
    // SAFETY: both arguments are valid sets.
    unsafe { libc::pthread_sigmask(how, signals, &mut before) };
    before
}
