//! Makes a body cheaper to run.
//!
//! Invariant: a pass keeps every segment that can be reached, with its span, and every op that
//! touches memory. What it rewrites gives the same 64 bits as before, but for the upper half
//! of a register that holds a word.

mod copies;
mod fuse;
mod lasting;
mod order;
mod recent;
mod registers;
mod resolve;
mod unused;
mod wave;

use crate::body::{Body, Constant};
use crate::program::{FunctionId, Program};

/// Readies a verified body of `function` for a loaded program, in which
/// `value_of` gives each constant, or `None` for the address of a variable that has none.
///
/// Afterwards all constants are [`Constant::Bits`], registers are few, and segments are in the
/// order in which a warp should prefer to run them.
pub fn optimise(
    program: &Program,
    function: FunctionId,
    mut body: Body,
    value_of: &dyn Fn(Constant) -> Option<u64>,
) -> Body {
    if let Some(file) = body.file.clone() {
        let function = &program.functions[function.0];
        return wave::optimise((program, function), (body, &file), value_of);
    }
    body.transients = 0;
    body.segments = order::arrange(body.segments);
    resolve::resolve(program, &mut body, value_of);
    lasting::propagate(&mut body);
    copies::bypass(&mut body);
    unused::drop_ops(&mut body);
    fuse::fuse(&mut body);
    unused::drop_ops(&mut body);
    registers::allocate(&mut body);
    unused::drop_constants(&mut body);
    body
}
