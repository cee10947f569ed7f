//! Decides when blocks that only repeat themselves are deadlocked, rather than waiting for the
//! host or for another kernel to write.
//!
//! Kernels and copies say when they get somewhere. What the host's threads are about to do cannot
//! be known, so they get time according to what they are doing now.

use std::fs;
use std::time::{Duration, Instant};

/// Turns in a row that each resident block must have been stuck for.
const STUCK_TURNS: usize = 16;
/// A thread that uses the processor may be computing what it will write, or spinning in a wait for
/// this kernel. It gets this many times the patience.
const BUSY_FACTOR: u32 = 8;

/// A time in which nothing on the device has got anywhere.
pub struct Standstill {
    since: Instant,
    pub activity: u64,
    turns: usize,
}

pub enum Outlook {
    /// Not every block has shown that it is stuck.
    Open,
    /// Only something outside the launch can help, and it still may.
    Waiting,
    Deadlock,
}

impl Standstill {
    pub fn new(activity: u64) -> Self {
        Self {
            since: Instant::now(),
            activity,
            turns: 0,
        }
    }

    /// After a stuck turn. `circle` is the number of resident blocks, if no other can join them.
    pub fn judge(&mut self, circle: Option<usize>, patience: Duration) -> Outlook {
        self.turns += 1;
        if circle.is_none_or(|blocks| self.turns < STUCK_TURNS * blocks) {
            return Outlook::Open;
        }
        match host() {
            Host::Asleep => self.since = Instant::now(),
            Host::Busy if self.since.elapsed() < patience.saturating_mul(BUSY_FACTOR) => {}
            _ if self.since.elapsed() < patience => {}
            _ => return Outlook::Deadlock,
        }
        Outlook::Waiting
    }
}

/// From the least to the most likely to write.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Host {
    Blocked,
    Busy,
    /// In `sleep`, from which it is sure to wake.
    Asleep,
}

/// The most active of the process's other threads. The caller is in `read`, so it counts as blocked.
fn host() -> Host {
    let state = |thread: fs::DirEntry| {
        let call = fs::read_to_string(thread.path().join("syscall")).unwrap_or_default();
        match call.split_whitespace().next().map(str::parse) {
            Some(Ok(libc::SYS_nanosleep | libc::SYS_clock_nanosleep)) => Host::Asleep,
            Some(Ok(_)) => Host::Blocked,
            _ => Host::Busy,
        }
    };
    let threads = fs::read_dir("/proc/self/task")
        .into_iter()
        .flatten()
        .flatten();
    threads.map(state).max().unwrap_or(Host::Busy)
}
