//! The ways from segment to segment that the interpreter adds to those of the IR.

use devrt_simt::{self as simt, Body, Flow};

use super::code::{Edge, EdgeKind, Ending, Runs, Segment};
use crate::card::{Card, WarpSize};

/// Keeps the search for shortcuts linear.
const LONGEST_SHORTCUT: usize = 8;

/// Whether a step tries a segment's collective at once. Lanes for which that fails go on to a
/// segment of their own, which comes next, and wait at its end.
pub fn is_tried_at_once(ending: &simt::Ending, card: &Card) -> bool {
    let is_collective = matches!(ending.flow, Flow::Collective(_));
    is_collective && ending.outputs.len() <= 1 && card.warp_size == WarpSize::Lanes32
}

/// The index that each of the body's segments gets, with room for those.
pub fn numbers(body: &Body, card: &Card) -> Vec<usize> {
    let number = |next: &mut usize, segment: &simt::Segment| {
        let count = 1 + usize::from(is_tried_at_once(&segment.ending, card));
        Some(std::mem::replace(next, *next + count))
    };
    body.segments.iter().scan(0, number).collect()
}

pub fn waiting_segment(index: u32, ending: &Ending) -> Segment {
    let stay = Edge {
        kind: EdgeKind::Ending,
        target: index,
        instructions: 0,
    };
    Segment {
        runs: Runs::None,
        shortcuts: [stay; 2],
        onward: [stay; 2],
        span: ending.instruction..ending.instruction,
        last_piece: ending.instruction,
        ending: ending.clone(),
    }
}

/// Follows an edge through the segments that only jump.
pub fn shortcut(segments: &[Segment], mut edge: Edge) -> Edge {
    for _ in 0..LONGEST_SHORTCUT {
        let Segment {
            runs,
            onward: [next, _],
            ..
        } = &segments[edge.target as usize];
        if edge.kind != EdgeKind::Forward || !runs.all().is_empty() {
            break;
        }
        edge = Edge {
            instructions: edge.instructions + next.instructions,
            ..*next
        };
    }
    edge
}
