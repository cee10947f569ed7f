//! Which lasting registers each segment needs, so that the taints of the others can be forgotten.

use devrt_simt::{Body, Register, Segment, Value};

use crate::machine::Needs;

/// For each of the body's segments.
pub fn needs(body: &Body) -> Vec<Needs> {
    let (mut needs, written): (Vec<_>, Vec<_>) =
        body.segments.iter().map(|it| scan(body, it)).unzip();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (index, segment) in body.segments.iter().enumerate().rev() {
            for &target in &segment.ending.targets {
                for (word, written) in written[index].iter().enumerate() {
                    let new = needs[target].live[word] & !written & !needs[index].live[word];
                    needs[index].live[word] |= new;
                    is_settled &= new == 0;
                }
            }
        }
    }
    needs
}

/// What a segment needs for itself, and what it writes.
fn scan(body: &Body, segment: &Segment) -> (Needs, Vec<u64>) {
    let words = (body.registers - body.transients).div_ceil(64);
    let (mut read, mut written) = (vec![0_u64; words], vec![0_u64; words]);
    let bit = |value: Value| {
        let index = value.register_index()?.checked_sub(body.transients)?;
        Some((index / 64, 1 << (index % 64)))
    };
    let mut step = |inputs: &[Value], outputs: &[Register]| {
        for (word, bit) in inputs.iter().filter_map(|&input| bit(input)) {
            read[word] |= bit & !written[word];
        }
        for (word, bit) in outputs.iter().filter_map(|&output| bit(output.into())) {
            written[word] |= bit;
        }
    };
    for op in &segment.ops {
        step(&op.inputs, &op.outputs);
    }
    step(&segment.ending.inputs, &segment.ending.outputs);
    let live = read.clone();
    (Needs { read, live }, written)
}
