//! Puts a function's blocks in the order in which a warp passes them, and finds its loops.

use std::collections::{HashMap, HashSet};

use devrt_llvm::Block;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

pub enum Item<'m> {
    Block(Block<'m>),
    /// It comes after all of its blocks.
    EndOfLoop(Loop<'m>),
}

pub struct Loop<'m> {
    pub header: Block<'m>,
    /// With those of the loops inside it.
    pub blocks: Vec<Block<'m>>,
}

/// Each block comes after all that lead to it, other than by going round a loop. This is the weak
/// topological order of Bourdoncle, "Efficient chaotic iteration strategies with widenings" (1993).
pub fn order<'m>(blocks: &[Block<'m>]) -> Vec<Item<'m>> {
    let mut items = Vec::new();
    add_in_order(blocks, None, &mut items);
    items
}

/// Jumps to `header` are left out.
fn add_in_order<'m>(blocks: &[Block<'m>], header: Option<Block<'m>>, items: &mut Vec<Item<'m>>) {
    let mut graph = DiGraph::<Block, ()>::new();
    let nodes = blocks.iter().map(|&block| (block, graph.add_node(block)));
    let nodes = HashMap::<_, NodeIndex>::from_iter(nodes);
    for from in blocks {
        for to in from
            .successors()
            .into_iter()
            .filter(|&to| Some(to) != header)
        {
            nodes
                .get(&to)
                .map(|&to| graph.add_edge(nodes[from], to, ()));
        }
    }
    for mut cycle in kosaraju_scc(&graph).into_iter().rev() {
        if let [one] = cycle[..]
            && !graph.contains_edge(one, one)
        {
            items.push(Item::Block(graph[one]));
            continue;
        }
        cycle.sort_unstable();
        let members = Vec::from_iter(cycle.into_iter().map(|node| graph[node]));
        let inside: HashSet<_> = members.iter().collect();
        let is_entered = |block: &&Block| {
            !block
                .predecessors()
                .iter()
                .all(|from| inside.contains(from))
        };
        let header = *members.iter().find(is_entered).unwrap_or(&members[0]);
        add_in_order(&members, Some(header), items);
        items.push(Item::EndOfLoop(Loop {
            header,
            blocks: members,
        }));
    }
}

/// The blocks that are reached from `sources`, going no further than those for which `is_end` holds.
pub fn reached<'m>(
    sources: impl IntoIterator<Item = Block<'m>>,
    is_end: impl Fn(Block<'m>) -> bool,
) -> HashSet<Block<'m>> {
    let mut pending = Vec::from_iter(sources);
    let mut seen = HashSet::from_iter(pending.iter().copied());
    while let Some(block) = pending.pop() {
        if !is_end(block) {
            pending.extend(block.successors().into_iter().filter(|&to| seen.insert(to)));
        }
    }
    seen
}
