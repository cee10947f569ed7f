//! Follows the host's tasks, to say which steps each knows to be over.
//!
//! Code outside deferred tasks shares one set, the public one: threads can synchronise in ways
//! that are never seen here. A deferred task starts with what its creator knew at its creation, so
//! its set does not depend on when it happens to run, and is passed on only by a join.
//!
//! Invariant: whatever is not followed exactly makes a set larger, never smaller.

use std::collections::HashMap;

use devrt_hooks::tasks::{Actor, Event, NewTask};

use super::depend::{Dependences, Edges, Gate};
use super::known::{Known, WINDOW};

#[derive(Default)]
pub struct Tasks {
    steps: u64,
    synchronizations: u64,
    public: Known,
    /// All that tasks other than target tasks know.
    of_host_tasks: Known,
    unfinished: HashMap<u64, Task>,
    /// By the host library's name for their parent. It reuses names, which only adds edges.
    families: HashMap<usize, Family>,
    /// The open `taskgroup`s, each with the task that opened it.
    groups: Vec<(usize, Gate)>,
    /// The finished tasks, by how many parallel regions were around them.
    by_level: Vec<Gate>,
}

struct Task {
    known: Known,
    level: usize,
    is_target: bool,
    is_detached: bool,
    is_prompt: bool,
    /// How many there had been when it last caught up.
    synchronizations: u64,
    /// It has started code that is not followed, and so uses the public set.
    is_public: bool,
    edges: Edges,
}

#[derive(Default)]
struct Family {
    children: Gate,
    dependences: Dependences,
}

impl Tasks {
    pub fn any_is_unfinished(&self) -> bool {
        !self.unfinished.is_empty()
    }

    pub fn public(&self) -> &Known {
        &self.public
    }

    /// Numbers a new step of `actor`.
    pub fn step(&mut self, actor: Actor) -> u64 {
        let step = self.steps;
        self.steps += 1;
        self.teach(actor, |known, _| known.insert(step));
        step
    }

    /// `None` where it is the public set.
    pub fn known_to(&self, actor: Actor) -> Option<&Known> {
        let task = self.unfinished.get(&actor?)?;
        (!task.is_public).then_some(&task.known)
    }

    /// Which lock or flag it was is not known, so after any synchronisation each host task follows
    /// all that the others have done. A target task takes no part in it.
    pub fn catch_up(&mut self, actor: Actor, synchronizations: u64) {
        if std::mem::replace(&mut self.synchronizations, synchronizations) != synchronizations {
            self.public.learn(&self.of_host_tasks);
        }
        if let Some(task) = actor.and_then(|it| self.unfinished.get_mut(&it))
            && !task.is_target
            && std::mem::replace(&mut task.synchronizations, synchronizations) != synchronizations
        {
            task.known.learn(&self.public);
        }
    }

    pub fn follow(&mut self, actor: Actor, event: &Event) {
        match *event {
            Event::Created { name, ref child } => self.create(actor, name, child),
            Event::Started => self.start(actor),
            Event::Finished { name } => self.finish(actor, name),
            Event::WaitedForChildren { name } => {
                if let Some(family) = self.families.remove(&name) {
                    self.pass(actor, &[family.children]);
                }
            }
            Event::WaitedFor { name, dependences } => {
                if let Some(family) = self.families.get(&name) {
                    self.pass(actor, &family.dependences.gates_before(dependences));
                }
            }
            Event::GroupBegan { name } => self.groups.push((name, Gate::default())),
            Event::GroupEnded { name } => {
                if let Some(index) = self.groups.iter().rposition(|it| it.0 == name) {
                    let (_, gate) = self.groups.remove(index);
                    self.pass(actor, &[gate]);
                }
            }
            Event::PassedBarrier { level } => {
                let gates = Vec::from_iter(self.by_level.iter().skip(level).cloned());
                self.pass(actor, &gates);
            }
            Event::Forks => self.make_public(actor),
            Event::LostTrack => {
                self.unfinished.clear();
                let latest = self.steps.saturating_sub(2 * WINDOW)..self.steps;
                latest.for_each(|step| self.public.insert(step));
            }
        }
    }

    fn create(&mut self, creator: Actor, name: usize, task: &NewTask) {
        if task.is_prompt {
            self.make_public(creator);
        }
        let family = self.families.entry(name).or_default();
        let mut edges = family.dependences.add(task.dependences);
        edges.adds_to.push(family.children.clone());
        // Every open group, since tasks that are not followed hide who descends from whom.
        let groups = self.groups.iter().map(|(_, gate)| gate.clone());
        edges.adds_to.extend(groups);
        let outer = creator.and_then(|it| self.unfinished.get(&it));
        let level = task.level.max(outer.map_or(0, |it| it.level));
        if self.by_level.len() <= level {
            self.by_level.resize_with(level + 1, Gate::default);
        }
        edges.adds_to.push(self.by_level[level].clone());
        let new = Task {
            known: self.known_to(creator).unwrap_or(&self.public).clone(),
            level,
            is_target: task.is_target,
            is_detached: task.is_detached,
            is_prompt: task.is_prompt,
            synchronizations: self.synchronizations,
            is_public: false,
            edges,
        };
        self.unfinished.insert(task.id, new);
    }

    fn start(&mut self, actor: Actor) {
        let Some(task) = actor.and_then(|it| self.unfinished.get_mut(&it)) else {
            return;
        };
        let (gates, is_prompt) = (std::mem::take(&mut task.edges.waits_for), task.is_prompt);
        self.pass(actor, &gates);
        if is_prompt {
            self.make_public(actor);
        }
    }

    fn finish(&mut self, actor: Actor, name: usize) {
        self.families.remove(&name);
        let Some(task) = actor.and_then(|it| self.unfinished.remove(&it)) else {
            return;
        };
        let known = match task.is_public {
            true => &self.public,
            false => &task.known,
        };
        for gate in &task.edges.adds_to {
            gate.add(known, task.is_detached);
        }
    }

    fn make_public(&mut self, actor: Actor) {
        if let Some(task) = actor.and_then(|it| self.unfinished.get_mut(&it)) {
            task.is_public = true;
            self.public.learn(&task.known);
        }
    }

    fn pass(&mut self, actor: Actor, gates: &[Gate]) {
        self.teach(actor, |known, public| {
            gates.iter().for_each(|gate| gate.pass(known, public));
        });
    }

    /// `lesson` gets the actor's set, and the public one.
    fn teach(&mut self, actor: Actor, lesson: impl FnOnce(&mut Known, &Known)) {
        match actor.and_then(|it| self.unfinished.get_mut(&it)) {
            Some(task) if !task.is_public => {
                lesson(&mut task.known, &self.public);
                if !task.is_target {
                    self.of_host_tasks.learn(&task.known);
                }
            }
            _ => lesson(&mut self.public, &Known::default()),
        }
    }
}

#[cfg(test)]
mod tests;
