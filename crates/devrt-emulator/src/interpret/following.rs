//! The steps that are added to an op's own when unwritten bytes are followed.
//!
//! A run then has two forms. The *clean* one serves while the lanes read no tainted register: it only
//! keeps the shadow of memory, and leaves for the other before a load of something undefined. The
//! *careful* one precedes every op by a step that works out the taint of its output.

use devrt_simt::{Barrier, Flow, Integer, Kind, Operation, Order, Service, Space, Update};

use super::steps::{Form, Handler, accelerated, guard, infallible, plain, quick};
use crate::machine::{Element, Needs, Slot};
use crate::observe::Action;
use crate::unwritten::Use;

/// They go before an op's own steps, and have the same operands.
pub type Added = Vec<(Form, Handler)>;

const WHOLE: u64 = u64::MAX;

/// Picks the form. `needs` is given for the first run of a segment.
pub fn start_of_run(needs: Option<Needs>) -> Handler {
    quick::<false>(
        #[inline(always)]
        |machine, _| machine.taints().is_empty(),
        guard(move |machine, _| needs.as_ref().is_some_and(|it| machine.starts_clean(it))),
    )
}

/// The same for wave code, with the needs of the scalars and of the vectors.
pub fn start_of_wave_run(needs: Option<[Needs; 2]>) -> Handler {
    quick::<false>(
        #[inline(always)]
        |machine, _| machine.wave_is_clean(),
        guard(move |machine, _| (needs.as_ref()).is_some_and(|it| machine.wave_starts_clean(it))),
    )
}

/// For any but a load, a store or an atomic.
pub fn before_op(kind: &Kind) -> Added {
    let careful = match *kind {
        Kind::Compute(operation) => {
            let arity = operation.arity();
            infallible(move |machine, op| machine.follow_operation(op, operation, arity))
        }
        Kind::LocalAddress => return before_op(&Kind::Compute(Operation::Copy)),
        Kind::Lanes(kind) => infallible(move |machine, op| machine.follow_lanes(op, kind)),
        Kind::IsIn(_) => infallible(|machine, op| machine.follow_whole(op)),
        Kind::Query(_) => infallible(|machine, op| machine.clear_taint(op.output, machine.active)),
        Kind::Transfer { size } => {
            let follow = infallible(move |machine, op| machine.follow_transfer(op, size));
            return vec![(Form::Clean, guard(|_, _| false)), (Form::Careful, follow)];
        }
        Kind::Push { .. } => using((0, WHOLE), Use::Size),
        Kind::Service(service) => {
            let how = match service {
                Service::Allocate => Use::Size,
                _ => Use::Address,
            };
            let turn = plain(|machine, _| machine.take_turn());
            return vec![
                (Form::Careful, turn),
                (Form::Careful, using((0, WHOLE), how)),
            ];
        }
        _ => return Vec::new(),
    };
    vec![(Form::Careful, careful)]
}

/// For an op that uses some bits of an input, and has a defined output.
fn using(input: (usize, u64), how: Use) -> Handler {
    infallible(move |machine, op| {
        machine.check_use(op, input, how);
        machine.clear_taint(op.output, machine.active);
    })
}

pub fn after_push() -> Handler {
    accelerated(
        #[inline(always)]
        |machine, op| {
            machine.undefine_pushed(op);
            Ok(())
        },
    )
}

/// `outputs` are those of the whole access.
pub fn before_element(element: Element, update: Option<Update>, outputs: &[Slot]) -> Added {
    let (clean, careful) = match (element.action, update, outputs) {
        (_, Some(_), &[low, high]) if element.size == 16 => (
            guard(|_, _| false),
            plain(move |machine, op| machine.follow_wide(op, &element, [low, high])),
        ),
        (Action::Write, ..) => (
            accelerated(
                #[inline(always)]
                move |machine, op| {
                    if element.access.order != Order::Plain {
                        machine.take_turn_for(op, &element)?;
                    }
                    machine.define(op, &element);
                    Ok(())
                },
            ),
            plain(move |machine, op| machine.follow_store(op, &element)),
        ),
        _ => (
            guard(
                #[inline(always)]
                move |machine, op| machine.reads_defined(op, &element),
            ),
            plain(move |machine, op| match update {
                Some(update) => machine.follow_update(op, &element, update),
                None => machine.follow_load(op, &element),
            }),
        ),
    };
    let clean = match (element.access.space, element.access.order) {
        (Space::Generic | Space::Global, Order::Plain) => quick::<false>(
            #[inline(always)]
            move |machine, op| machine.is_surely_defined(op, &element).is_some(),
            clean,
        ),
        _ => clean,
    };
    vec![(Form::Clean, clean), (Form::Careful, careful)]
}

/// The scheduler sees to the values that calls, returns and waiting collectives move.
pub fn before_ending(flow: Flow, is_tried_at_once: bool) -> Added {
    let careful = match flow {
        Flow::Branch(test) => infallible(move |machine, op| machine.check_branch(op, test)),
        Flow::Switch => {
            infallible(|machine, op| machine.check_use(op, (0, Integer::U32.mask()), Use::Branch))
        }
        Flow::Call => infallible(|machine, op| machine.check_use(op, (0, WHOLE), Use::Call)),
        Flow::Barrier(Barrier::Count | Barrier::All | Barrier::Any, _) => {
            using((2, WHOLE), Use::Branch)
        }
        Flow::Collective(kind) if is_tried_at_once => {
            infallible(move |machine, op| machine.follow_collective(op, kind))
        }
        _ => return Vec::new(),
    };
    vec![(Form::Careful, careful)]
}
