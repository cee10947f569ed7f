//! Makes [wave code](crate::wave) cheaper to run.
//!
//! Between these passes a body is in *single form*. Each temporary is written once. The file is read
//! only by *fetches* and written only by *commits*, which are copies to and from temporaries, and by
//! the ops that reach inactive lanes.

mod addresses;
mod dead;
mod forward;
mod pairs;
mod phases;
mod place;
mod values;

use super::{fuse, order, resolve, unused};
use crate::body::{Body, Constant};
use crate::program::{Function, Program};
use crate::wave::RegisterFile;

pub fn optimise(
    (program, function): (&Program, &Function),
    (mut body, file): (Body, &RegisterFile),
    value_of: &dyn Fn(Constant) -> Option<u64>,
) -> Body {
    body.segments = order::arrange(body.segments);
    addresses::cut_to_words(&mut body);
    resolve::resolve(program, &mut body, value_of);
    forward::forward(&mut body, file, &forward::Pairs::default());
    dead::drop_ops(&mut body, file);
    let pairs = pairs::choose(&mut body, file, function.is_kernel);
    if !pairs.lows.is_empty() {
        forward::forward(&mut body, file, &pairs);
        dead::drop_ops(&mut body, file);
    }
    fuse::fuse(&mut body);
    dead::drop_ops(&mut body, file);
    phases::sort(&mut body, file);
    place::place(&mut body, file);
    unused::drop_constants(&mut body);
    body
}
