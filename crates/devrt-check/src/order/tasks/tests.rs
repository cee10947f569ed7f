use devrt_hooks::tasks::Depend::{self, *};
use devrt_hooks::tasks::Dependence;

use super::*;

const MAIN: usize = 0;
const X: u64 = 8;
const Y: u64 = 16;

/// Stands in for the host library. A task's name is its number.
#[derive(Default)]
struct Host {
    tasks: Tasks,
    created: u64,
}

fn list(clauses: &[(Depend, u64)]) -> Vec<Dependence> {
    let each = |&(kind, address)| Dependence { address, kind };
    clauses.iter().map(each).collect()
}

impl Host {
    fn create(
        &mut self,
        creator: Actor,
        clauses: &[(Depend, u64)],
        change: impl FnOnce(&mut NewTask),
    ) -> u64 {
        self.created += 1;
        let mut child = NewTask {
            id: self.created,
            level: 1,
            is_target: true,
            is_detached: false,
            is_prompt: false,
            dependences: &list(clauses),
        };
        change(&mut child);
        let name = creator.map_or(MAIN, |it| it as usize);
        self.tasks.follow(creator, &Event::Created { name, child });
        self.created
    }

    fn target(&mut self, clauses: &[(Depend, u64)]) -> u64 {
        self.create(None, clauses, |_| {})
    }

    fn started_host_task(&mut self) -> Actor {
        let task = self.create(None, &[], |it| it.is_target = false);
        self.tasks.follow(Some(task), &Event::Started);
        Some(task)
    }

    fn finish(&mut self, task: u64) {
        let name = task as usize;
        self.tasks.follow(Some(task), &Event::Finished { name });
    }

    /// The task's one step, and what it knew.
    fn run(&mut self, task: u64) -> (u64, Known) {
        self.tasks.follow(Some(task), &Event::Started);
        let step = self.tasks.step(Some(task));
        let known = self.known(Some(task));
        self.finish(task);
        (step, known)
    }

    fn known(&self, actor: Actor) -> Known {
        let own = self.tasks.known_to(actor);
        own.unwrap_or(self.tasks.public()).clone()
    }

    /// Creates all, runs them in that order, and gives for each the earlier ones that it follows.
    fn predecessors(tasks: &[&[(Depend, u64)]]) -> Vec<Vec<u64>> {
        let mut host = Self::default();
        let tasks = Vec::from_iter(tasks.iter().map(|clauses| host.target(clauses)));
        let earlier = |(step, known): (u64, Known)| {
            Vec::from_iter((0..step).filter(|&it| known.contains(it)))
        };
        tasks.iter().map(|&it| earlier(host.run(it))).collect()
    }
}

#[test]
fn readers_follow_the_writer_but_not_each_other() {
    let (read, write): (&[_], &[_]) = (&[(In, X)], &[(Out, X)]);
    assert_eq!(
        Host::predecessors(&[write, read, read, &[(Out, Y)], &[], write]),
        [vec![], vec![0], vec![0], vec![], vec![], vec![0, 1, 2]]
    );
}

#[test]
fn edges_are_transitive() {
    let order = Host::predecessors(&[&[(Out, X)], &[(In, X), (Out, Y)], &[(In, Y)]]);
    assert_eq!(order[2], [0, 1]);
}

#[test]
fn a_set_runs_together_unless_it_is_mutually_exclusive() {
    let (set, mutex): (&[_], &[_]) = (&[(InoutSet, X)], &[(MutexInoutSet, X)]);
    assert_eq!(
        Host::predecessors(&[set, set, mutex, mutex, &[(In, X)]]),
        [vec![], vec![], vec![0, 1], vec![0, 1, 2], vec![0, 1, 2, 3]]
    );
}

#[test]
fn two_kinds_on_one_address_count_as_out() {
    let order = Host::predecessors(&[&[(In, X)], &[(In, X), (InoutSet, X)], &[(InoutSet, X)]]);
    assert_eq!(order, [vec![], vec![0], vec![0, 1]]);
}

#[test]
fn all_memory_orders_the_tasks_that_name_anything() {
    assert_eq!(
        Host::predecessors(&[&[(In, X)], &[], &[(AllMemory, 0)], &[(In, Y)], &[]]),
        [vec![], vec![], vec![0], vec![0, 2], vec![]]
    );
}

#[test]
fn a_task_knows_what_came_before_its_creation_however_late_it_runs() {
    let mut host = Host::default();
    let before = host.tasks.step(None);
    let task = host.target(&[]);
    let after = host.tasks.step(None);
    let (_, known) = host.run(task);
    assert!(known.contains(before) && !known.contains(after));
}

#[test]
fn only_the_right_join_passes_a_task_on() {
    let (read_x, read_y) = (list(&[(In, X)]), list(&[(In, Y)]));
    let wait_for = |dependences| Event::WaitedFor {
        name: MAIN,
        dependences,
    };
    for (join, is_joined) in [
        (Event::WaitedForChildren { name: MAIN }, true),
        (Event::WaitedForChildren { name: 99 }, false),
        (wait_for(&read_x), true),
        (wait_for(&read_y), false),
        (Event::GroupEnded { name: MAIN }, true),
        (Event::PassedBarrier { level: 1 }, true),
        (Event::PassedBarrier { level: 2 }, false),
        (Event::LostTrack, true),
    ] {
        let mut host = Host::default();
        let began = Event::GroupBegan { name: MAIN };
        host.tasks.follow(None, &began);
        let task = host.target(&[(Out, X)]);
        let (step, _) = host.run(task);
        host.tasks.follow(None, &join);
        assert_eq!(host.known(None).contains(step), is_joined, "{join:?}");
    }
}

#[test]
fn a_group_waits_for_grandchildren_and_taskwait_does_not() {
    let (mut host, name) = (Host::default(), MAIN);
    let earlier = host.target(&[]);
    host.tasks.follow(None, &Event::GroupBegan { name });
    let child = host.started_host_task();
    let grandchild = host.create(child, &[], |_| {});
    let (step, _) = host.run(grandchild);
    host.finish(child.unwrap());
    let waited = Event::WaitedForChildren { name };
    host.tasks.follow(None, &waited);
    assert!(!host.known(None).contains(step));

    let (outside, _) = host.run(earlier);
    host.tasks.follow(None, &Event::GroupEnded { name });
    assert!(host.known(None).contains(step) && !host.known(None).contains(outside));
}

#[test]
fn a_lock_orders_host_tasks_and_no_others() {
    let mut host = Host::default();
    let (first, second) = (host.started_host_task(), host.started_host_task());
    let step = host.tasks.step(first);
    assert!(!host.known(second).contains(step));
    let target = host.target(&[]);
    let (of_target, _) = host.run(target);
    host.tasks.catch_up(second, 1);
    assert!(host.known(second).contains(step) && !host.known(second).contains(of_target));
}

#[test]
fn a_task_that_forks_shares_all_with_its_threads() {
    let mut host = Host::default();
    let task = host.started_host_task();
    let before = host.tasks.step(task);
    host.tasks.follow(task, &Event::Forks);
    let of_a_thread = host.tasks.step(None);
    assert!(host.known(None).contains(before) && host.known(task).contains(of_a_thread));
}

#[test]
fn what_follows_a_detached_task_follows_whoever_fulfilled_it() {
    let mut host = Host::default();
    let detached = host.create(None, &[(Out, X)], |it| it.is_detached = true);
    let next = host.target(&[(In, X)]);
    host.run(detached);
    let fulfiller = host.started_host_task();
    let step = host.tasks.step(fulfiller);
    host.tasks.catch_up(Some(next), 1);
    assert!(host.run(next).1.contains(step));
}

#[test]
fn a_long_chain_is_ordered_and_leaves_nothing_behind() {
    let mut host = Host::default();
    let chain = Vec::from_iter((0..100_000).map(|_| host.target(&[(Out, X)])));
    for task in chain {
        let (step, known) = host.run(task);
        assert!((step.saturating_sub(3)..step).all(|it| known.contains(it)));
    }
    assert!(!host.known(None).contains(99_999));
    let waited = Event::WaitedForChildren { name: MAIN };
    host.tasks.follow(None, &waited);
    assert!(host.known(None).contains(99_999));
    assert!(!host.tasks.any_is_unfinished() && host.tasks.families.is_empty());
}
