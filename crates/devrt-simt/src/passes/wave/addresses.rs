//! Spells out that shared memory and scratch are addressed by a word.

use crate::access::{Scale, Space};
use crate::body::{Body, Constant, Kind};
use crate::number::Integer;

/// The word becomes an index. It has a sign, since an offset may make up for a negative one.
pub fn cut_to_words(body: &mut Body) {
    let shared = body.add_constant(Constant::Bits(0));
    let scratch = body.add_constant(Constant::ScratchStart);
    for op in body.segments.iter_mut().flat_map(|it| &mut it.ops) {
        if let Kind::Load(access) | Kind::Store(access) | Kind::Atomic(_, access) = &mut op.kind
            && access.scale.is_none()
        {
            let base = match access.space {
                Space::Shared => shared,
                Space::Local => scratch,
                _ => continue,
            };
            let index = Integer::S32;
            access.scale = Some(Scale { index, shift: 0 });
            op.inputs.insert(0, base);
        }
    }
}
