//! Queues of work that run in order, each beside the host and the other queues.
//!
//! A queue has a thread only while it has had work lately. Cheap work on an idle queue is done
//! by the caller, which saves two thread switches per copy or event.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::sync::lock;

const IDLE_THREAD_LIFETIME: Duration = Duration::from_secs(1);
/// A query waits this long for its answer to become yes. Programs poll in tight loops, which
/// would take a core from the kernel that they wait for.
pub const QUERY_PATIENCE: Duration = Duration::from_micros(200);

thread_local! {
    static IS_QUEUE_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Whether the caller is a queue's callback.
pub fn is_in_callback() -> bool {
    IS_QUEUE_THREAD.get()
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    work_arrived: Condvar,
    work_finished: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: u64,
    finished: u64,
    has_thread: bool,
}

/// A place in a queue, which is reached when all work submitted before it has finished.
#[derive(Clone)]
pub struct Mark {
    queue: Arc<Queue>,
    position: u64,
}

impl Queue {
    pub fn submit(self: &Arc<Self>, job: impl FnOnce() + Send + 'static) -> Result {
        let mut state = lock(&self.state);
        if !state.has_thread {
            let queue = Arc::clone(self);
            thread::Builder::new()
                .name("devrt stream".into())
                .spawn(move || queue.serve())
                .map_err(|_| Error::NoThread)?;
            state.has_thread = true;
        }
        state.jobs.push_back(Box::new(job));
        state.submitted += 1;
        drop(state);
        self.work_arrived.notify_one();
        Ok(())
    }

    /// Holds back all later work until `mark` is reached.
    pub fn follow(self: &Arc<Self>, mark: Mark) -> Result {
        if Arc::ptr_eq(self, &mark.queue) || mark.is_reached() {
            return Ok(());
        }
        self.submit(move || mark.wait())
    }

    pub fn end(self: &Arc<Self>) -> Mark {
        Mark {
            queue: Arc::clone(self),
            position: lock(&self.state).submitted,
        }
    }

    fn serve(&self) {
        IS_QUEUE_THREAD.set(true);
        loop {
            let (mut state, _) = self
                .work_arrived
                .wait_timeout_while(lock(&self.state), IDLE_THREAD_LIFETIME, |state| {
                    state.jobs.is_empty()
                })
                .unwrap_or_else(PoisonError::into_inner);
            let Some(job) = state.jobs.pop_front() else {
                state.has_thread = false;
                return;
            };
            drop(state);
            job();
            lock(&self.state).finished += 1;
            self.work_finished.notify_all();
        }
    }
}

impl Mark {
    pub fn is_reached(&self) -> bool {
        lock(&self.queue.state).finished >= self.position
    }

    pub fn wait(&self) {
        let state = lock(&self.queue.state);
        let finished = &self.queue.work_finished;
        drop(finished.wait_while(state, |state| state.finished < self.position));
    }

    /// As [`Self::is_reached`], for a program that polls.
    pub fn query(&self) -> bool {
        let state = lock(&self.queue.state);
        let finished = &self.queue.work_finished;
        drop(finished.wait_timeout_while(state, QUERY_PATIENCE, |state| {
            state.finished < self.position
        }));
        self.is_reached()
    }
}

/// A set of queues. One stays in it while anything else refers to it, as its thread does while it
/// has work. So those who wait for all queues also wait for one that the program has destroyed.
#[derive(Default)]
pub struct Queues(Mutex<Vec<Weak<Queue>>>);

impl Queues {
    pub fn create(&self) -> Arc<Queue> {
        let queue = Arc::default();
        self.add(&queue);
        queue
    }

    pub fn add(&self, queue: &Arc<Queue>) {
        let mut queues = lock(&self.0);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(queue));
    }

    /// The end of each queue that has work left.
    pub fn outstanding(&self) -> Vec<Mark> {
        let queues = lock(&self.0);
        let ends = queues.iter().filter_map(Weak::upgrade).map(|it| it.end());
        ends.filter(|end| !end.is_reached()).collect()
    }

    pub fn synchronize(&self) {
        self.outstanding().iter().for_each(Mark::wait);
    }

    /// Holds back all later work of `follower` until these queues have done what they have now.
    pub fn precede(&self, follower: &Arc<Queue>) -> Result {
        let mut marks = self.outstanding().into_iter();
        marks.try_for_each(|mark| follower.follow(mark))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_queue_that_was_dropped_with_work_left_still_precedes_others() {
        let (queues, follower) = (Queues::default(), Arc::<Queue>::default());
        let ((release, released), (first, order)) = (channel(), channel());
        let second = first.clone();
        let held_job = move || first.send(released.recv().unwrap()).unwrap();
        queues.create().submit(held_job).unwrap();
        queues.precede(&follower).unwrap();
        follower.submit(move || second.send(2).unwrap()).unwrap();
        assert_eq!(queues.outstanding().len(), 1);
        assert!(!follower.end().query());

        release.send(1).unwrap();
        follower.end().wait();
        assert_eq!(order.try_iter().collect::<Vec<_>>(), [1, 2]);
        assert!(queues.outstanding().is_empty());
    }
}
