//! What `depend` clauses make sibling tasks wait for.
//!
//! Consecutive tasks with the same kind of dependence on one address form a group, which waits for
//! the group before it. Each group has one [`Gate`], so the cost is linear in the clauses, however
//! many edges they stand for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use devrt_hooks::tasks::{Depend, Dependence};

use super::known::Known;
use super::lock;

/// Gathers what some tasks knew when they finished, for those who wait for them.
#[derive(Clone, Default)]
pub struct Gate(Arc<Mutex<Gathered>>);

#[derive(Default)]
struct Gathered {
    known: Known,
    /// A detached task is over only when some other code says so.
    has_detached_task: bool,
}

impl Gate {
    pub fn add(&self, known: &Known, is_detached: bool) {
        let mut gathered = lock(&self.0);
        gathered.known.learn(known);
        gathered.has_detached_task |= is_detached;
    }

    /// `public` has what was known wherever an event was fulfilled.
    pub fn pass(&self, known: &mut Known, public: &Known) {
        let gathered = lock(&self.0);
        known.learn(&gathered.known);
        if gathered.has_detached_task {
            known.learn(public);
        }
    }
}

/// The dependences among the children of one task.
#[derive(Default)]
pub struct Dependences {
    by_address: HashMap<u64, Groups>,
    /// The latest task that named `omp_all_memory`.
    all_memory: Gate,
    /// Each task that named anything.
    everyone: Gate,
}

struct Groups {
    kind: Depend,
    latest: Gate,
    previous: Option<Gate>,
}

#[derive(Default)]
pub struct Edges {
    pub waits_for: Vec<Gate>,
    pub adds_to: Vec<Gate>,
}

impl Dependences {
    /// For a task that runs later.
    pub fn add(&mut self, list: &[Dependence]) -> Edges {
        if list.is_empty() {
            return Edges::default();
        }
        let list = once_per_address(list);
        let mut edges = Edges {
            waits_for: self.gates_before(&list),
            adds_to: vec![self.everyone.clone()],
        };
        if list.iter().any(|it| it.kind == Depend::AllMemory) {
            self.by_address.clear();
            self.all_memory = Gate::default();
            edges.adds_to.push(self.all_memory.clone());
            return edges;
        }
        for &Dependence { address, kind } in &list {
            let groups = match self.by_address.remove(&address) {
                Some(groups) if groups.admit(kind) => groups,
                before => Groups {
                    kind,
                    latest: Gate::default(),
                    previous: before.map(|it| it.latest),
                },
            };
            edges.adds_to.push(groups.latest.clone());
            // Whichever of a mutually exclusive group runs first happens before the others.
            if kind == Depend::MutexInoutSet {
                edges.waits_for.push(groups.latest.clone());
            }
            self.by_address.insert(address, groups);
        }
        edges
    }

    /// For a wait, which later siblings need not know of, since their parent does.
    pub fn gates_before(&self, list: &[Dependence]) -> Vec<Gate> {
        let mut gates = vec![self.all_memory.clone()];
        for &Dependence { address, kind } in list {
            if kind == Depend::AllMemory {
                gates.push(self.everyone.clone());
            } else if let Some(groups) = self.by_address.get(&address) {
                gates.extend(groups.previous.clone());
                if !groups.admit(kind) || kind == Depend::MutexInoutSet {
                    gates.push(groups.latest.clone());
                }
            }
        }
        gates
    }
}

impl Groups {
    fn admit(&self, kind: Depend) -> bool {
        kind == self.kind && kind != Depend::Out
    }
}

/// Two kinds on one address count as `out`, as in the host library.
fn once_per_address(list: &[Dependence]) -> Vec<Dependence> {
    let mut list = list.to_vec();
    list.sort_by_key(|it| (it.kind == Depend::AllMemory, it.address));
    list.dedup_by(|next, kept| {
        let is_same = next.address == kept.address && next.kind != Depend::AllMemory;
        if is_same && next.kind != kept.kind {
            kept.kind = Depend::Out;
        }
        is_same
    });
    list
}
