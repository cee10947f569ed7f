//! What a thread knows to have happened: a vector clock with an entry for each thread of each block.
//!
//! A grid has millions of threads, and a clock passes through thousands of hands, so it is a
//! persistent Patricia trie (Okasaki and Gill, "Fast Mergeable Integer Maps"). A copy costs nothing,
//! and a join only as much as the two clocks differ.
//!
//! A clock that would name more than [`MOST_BLOCKS`] takes all that a range of them does for known.
//! That keeps a join's cost from growing with the grid, and can only hide a race.

use std::sync::Arc;

/// Counts the synchronising events of one block.
pub type Time = u32;

/// Threads are grouped by 32, whatever the card's warps are.
pub const GROUP: usize = 32;
/// The number after a block's last group stands for all of its threads.
const WHOLE_BLOCK: u64 = 32;
const MOST_BLOCKS: u32 = 128;

/// For each thread, the time before which all its accesses are known.
#[derive(Clone, Default)]
pub struct View(Option<Arc<Node>>);

enum Node {
    /// `all` holds for each thread that the key stands for; `each` may say more.
    Leaf {
        key: u64,
        all: Time,
        each: Option<Box<[Time; GROUP]>>,
    },
    /// The keys agree with `prefix` above `bit`, which tells the two sides apart.
    Branch {
        prefix: u64,
        bit: u64,
        sides: [Arc<Node>; 2],
        blocks: u32,
    },
    /// All that is done under the keys that such a branch could hold.
    Everything { prefix: u64, bit: u64 },
}

fn key(block: u64, group: u64) -> u64 {
    block << 6 | group
}

impl View {
    fn leaf(key: u64, all: Time, each: Option<Box<[Time; GROUP]>>) -> Self {
        Self((all > 0 || each.is_some()).then(|| Arc::new(Node::Leaf { key, all, each })))
    }

    pub fn of_block(block: u64, time: Time) -> Self {
        Self::leaf(key(block, WHOLE_BLOCK), time, None)
    }

    /// The whole group up to `all`, and those of it in `members` up to `time`.
    pub fn of_group(block: u64, group: usize, all: Time, members: u32, time: Time) -> Self {
        let key = key(block, group as u64);
        if members == u32::MAX {
            return Self::leaf(key, all.max(time), None);
        }
        let each = std::array::from_fn(|member| time * (members >> member & 1));
        Self::leaf(key, all, Some(Box::new(each)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether one is a copy of the other.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub fn knows(&self, block: u64, thread: usize, time: Time) -> bool {
        let groups = [WHOLE_BLOCK, (thread / GROUP) as u64];
        groups.into_iter().any(|group| {
            let wanted = key(block, group);
            let mut node = self.0.as_deref();
            while let Some(Node::Branch { bit, sides, .. }) = node {
                node = Some(&sides[usize::from(wanted & bit != 0)]);
            }
            node.is_some_and(|node| match *node {
                Node::Leaf { key, .. } => key == wanted && time < node.time_of(thread % GROUP),
                _ => node.covers((wanted, 0)),
            })
        })
    }

    pub fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (Some(ours), Some(theirs)) if Arc::ptr_eq(ours, theirs) => {}
            (Some(ours), Some(theirs)) => self.0 = Some(joined(ours, theirs)),
            (None, theirs) => self.0.clone_from(theirs),
        }
    }
}

impl Node {
    /// The prefix of its keys, and the bit below it; 0 for a leaf.
    fn span(&self) -> (u64, u64) {
        match *self {
            Self::Leaf { key, .. } => (key, 0),
            Self::Branch { prefix, bit, .. } | Self::Everything { prefix, bit } => (prefix, bit),
        }
    }

    fn covers(&self, (other_prefix, other_bit): (u64, u64)) -> bool {
        matches!(*self, Self::Everything { prefix, bit }
            if bit >= other_bit && above(other_prefix, bit) == prefix)
    }

    fn blocks(&self) -> u32 {
        match self {
            Self::Leaf { .. } => 1,
            Self::Branch { blocks, .. } => *blocks,
            Self::Everything { .. } => MOST_BLOCKS / 4,
        }
    }

    fn time_of(&self, member: usize) -> Time {
        match self {
            Self::Leaf { all, each, .. } => each.as_ref().map_or(*all, |it| it[member].max(*all)),
            _ => 0,
        }
    }
}

fn above(key: u64, bit: u64) -> u64 {
    key & !(bit | (bit - 1))
}

/// Of two nodes that say the same, all joins choose the same one. So clocks come to share their
/// nodes, and are quick to join again.
fn preferred<'n>(a: &'n Arc<Node>, b: &'n Arc<Node>) -> [&'n Arc<Node>; 2] {
    if Arc::as_ptr(a) < Arc::as_ptr(b) {
        [a, b]
    } else {
        [b, a]
    }
}

/// Gives one of the two wherever it can.
fn joined(ours: &Arc<Node>, theirs: &Arc<Node>) -> Arc<Node> {
    if Arc::ptr_eq(ours, theirs) {
        return ours.clone();
    }
    let ((our_prefix, our_bit), (their_prefix, their_bit)) = (ours.span(), theirs.span());
    let [first, second] = preferred(ours, theirs);
    for (wide, narrow) in [(first, second), (second, first)] {
        if wide.covers(narrow.span()) {
            return wide.clone();
        }
    }
    let side = |prefix: u64, bit: u64| usize::from(prefix & bit != 0);
    let sides = match (&**ours, &**theirs) {
        (Node::Leaf { .. }, Node::Leaf { .. }) if our_prefix == their_prefix => {
            return joined_leaves(ours, theirs);
        }
        (Node::Branch { sides: a, .. }, Node::Branch { sides: b, .. })
            if (our_prefix, our_bit) == (their_prefix, their_bit) =>
        {
            [joined(&a[0], &b[0]), joined(&a[1], &b[1])]
        }
        (Node::Branch { sides, .. }, _)
            if our_bit > their_bit && above(their_prefix, our_bit) == our_prefix =>
        {
            let (mut sides, side) = (sides.clone(), side(their_prefix, our_bit));
            sides[side] = joined(&sides[side], theirs);
            sides
        }
        (_, Node::Branch { sides, .. })
            if their_bit > our_bit && above(our_prefix, their_bit) == their_prefix =>
        {
            let (mut sides, side) = (sides.clone(), side(our_prefix, their_bit));
            sides[side] = joined(ours, &sides[side]);
            sides
        }
        _ if our_prefix < their_prefix => [ours.clone(), theirs.clone()],
        _ => [theirs.clone(), ours.clone()],
    };
    let is_same = |node: &&Arc<Node>| {
        matches!(&***node, Node::Branch { sides: old, .. }
            if Arc::ptr_eq(&old[0], &sides[0]) && Arc::ptr_eq(&old[1], &sides[1]))
    };
    if let Some(same) = preferred(ours, theirs).into_iter().find(is_same) {
        return same.clone();
    }
    let [low, high] = sides.each_ref().map(|side| side.span().0);
    let bit = 1 << (low ^ high).ilog2();
    let prefix = above(low, bit);
    let blocks = match bit < key(1, 0) {
        true => 1,
        false => sides[0].blocks() + sides[1].blocks(),
    };
    Arc::new(match blocks > MOST_BLOCKS {
        true => Node::Everything { prefix, bit },
        false => Node::Branch {
            prefix,
            bit,
            sides,
            blocks,
        },
    })
}

fn joined_leaves(ours: &Arc<Node>, theirs: &Arc<Node>) -> Arc<Node> {
    let times = |node: &Node| -> [Time; GROUP] { std::array::from_fn(|it| node.time_of(it)) };
    let [theirs, ours] = preferred(ours, theirs);
    let (a, b) = (times(ours), times(theirs));
    let each: [Time; GROUP] = std::array::from_fn(|member| a[member].max(b[member]));
    match each {
        _ if each == b => theirs.clone(),
        _ if each == a => ours.clone(),
        _ => Arc::new(Node::Leaf {
            key: ours.span().0,
            all: 0,
            each: Some(Box::new(each)),
        }),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_clock_of_many_blocks_forgets_none_and_stays_small() {
        let mut view = View::default();
        for block in (1..20_000).map(|it| it * 7919 % 20_011) {
            view.join(&View::of_group(block, 1, 0, 1, 5));
            assert!(view.knows(block, GROUP, 4) && view.knows(7919, GROUP, 4));
            assert!(view.0.as_ref().unwrap().blocks() <= MOST_BLOCKS);
        }
        assert!(!view.knows(1 << 20, GROUP, 4));
    }

    #[test]
    fn joins_give_what_plain_vector_clocks_give() {
        let mut random = fastrand::Rng::with_seed(1);
        let blocks = [1, 2, 3, 8, 9, 1 << 20, 1 << 37];
        let mut clocks = vec![(View::default(), HashMap::<(u64, usize), Time>::new()); 5];
        for _ in 0..300 {
            let (block, group) = (random.choice(blocks).unwrap(), random.usize(..2));
            let (members, time) = (random.u32(..) & random.u32(..), random.u32(1..50));
            let threads = (0..2 * GROUP).map(|thread| ((block, thread), time));
            let is_member =
                |thread| thread / GROUP == group && members >> (thread % GROUP) & 1 != 0;
            let (view, plain) = match random.u8(..8) {
                0 => (View::of_block(block, time), threads.collect()),
                1..4 => clocks[random.usize(..5)].clone(),
                _ => (
                    View::of_group(block, group, 0, members, time),
                    threads
                        .filter(|((_, thread), _)| is_member(*thread))
                        .collect(),
                ),
            };
            let (ours, our_plain) = &mut clocks[random.usize(..5)];
            ours.join(&view);
            for (thread, time) in plain {
                let known = our_plain.entry(thread).or_default();
                *known = time.max(*known);
            }
            for (block, thread) in blocks
                .into_iter()
                .flat_map(|b| (0..64).map(move |t| (b, t)))
            {
                let time = our_plain.get(&(block, thread)).copied().unwrap_or(0);
                assert!(!ours.knows(block, thread, time));
                assert!(time == 0 || ours.knows(block, thread, time - 1));
            }
        }
    }
}
