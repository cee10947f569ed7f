//! Makes sure that no child outlives an interrupted build.
//!
//! Each command leads a process group of its own, so that one signal reaches whatever it has
//! started. A signal to devrt is held back until the groups are gone and the records are saved.

use std::collections::HashSet;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, mem};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int, sighandler_t};

static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// How many builds are holding signals back, and the handlers from before the first.
static HOLDERS: Mutex<(usize, Vec<(c_int, sighandler_t)>)> = Mutex::new((0, Vec::new()));

/// Holds back the signals that end a process. Dropping it delivers any that came.
pub struct HeldSignals(());

impl HeldSignals {
    pub fn new() -> Self {
        extern "C" fn note(signal: c_int) {
            CAUGHT.store(signal, Ordering::Relaxed);
        }
        let (holders, earlier) = &mut *lock(&HOLDERS);
        if *holders == 0 {
            for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
                let before = set_handler(signal, note as extern "C" fn(c_int) as sighandler_t);
                if before == SIG_IGN {
                    set_handler(signal, SIG_IGN); // as under nohup
                }
                earlier.push((signal, before));
            }
        }
        *holders += 1;
        Self(())
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        let (holders, earlier) = &mut *lock(&HOLDERS);
        *holders -= 1;
        if *holders == 0 {
            for (signal, handler) in mem::take(earlier) {
                set_handler(signal, handler);
            }
            // SAFETY: `raise` touches no memory, and does nothing for the signal 0.
            unsafe { libc::raise(CAUGHT.swap(0, Ordering::Relaxed)) };
        }
    }
}

pub fn interrupted() -> bool {
    CAUGHT.load(Ordering::Relaxed) != 0
}

fn set_handler(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the handler is either one that was installed before, or `note`, which only stores to
    // an atomic.
    unsafe { libc::signal(signal, handler) }
}

/// The process groups of the commands that are running.
#[derive(Default)]
pub struct Children(Mutex<HashSet<libc::pid_t>>);

impl Children {
    pub fn run(&self, command: &mut Command) -> io::Result<Output> {
        let die_with_parent = || {
            // SAFETY: this `prctl` takes two integers and touches no memory.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, SIGKILL) };
            Ok(())
        };
        // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(die_with_parent) };
        let child = command
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let group = child.id().cast_signed();
        lock(&self.0).insert(group);
        let output = child.wait_with_output();
        if interrupted() {
            send(group, SIGKILL); // for members that have outlived their leader
        }
        lock(&self.0).remove(&group);
        output
    }

    pub fn signal(&self, signal: c_int) {
        lock(&self.0).iter().for_each(|&group| send(group, signal));
    }
}

fn send(group: libc::pid_t, signal: c_int) {
    // SAFETY: `killpg` touches no memory.
    unsafe { libc::killpg(group, signal) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
