//! The steps that the interpreter runs, and the ways to make their handlers.
//!
//! A handler ends by jumping to the next step's, which a processor foresees better than a loop that
//! calls them all. So steps come in *runs*, of which the last returns. Runs are short, since Rust
//! does not promise that a call in last place becomes a jump.
//!
//! Invariants: a handler that goes on is never the last of a [`Run`], and a step's link leads to a
//! step of the same run.

use crate::machine::{Machine, Operands, Outcome, Stop};
use crate::value::for_vectors;

/// What one op, or one element of a vector access, becomes.
pub struct Step {
    pub handler: Handler,
    pub op: Operands,
    /// In a run of two forms: how many steps further on the other form has this place.
    /// For the two ends of a loop: how far it is to the step after the other end.
    link: i32,
}

impl Step {
    pub fn new(handler: Handler, op: Operands) -> Self {
        let link = 0;
        Self { handler, op, link }
    }
}

/// The forms of a run that a step belongs to. See [`following`](super::following).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Both,
    Clean,
    Careful,
}

/// A closure, with the code that calls it at hand rather than in a table.
pub struct Handler {
    code: unsafe fn(&mut Machine, Cursor, *const ()) -> Result<(), Stopped>,
    closure: Box<dyn Send + Sync>,
    /// Whether it returns, rather than going on.
    is_last: bool,
    end_of_loop: Option<End>,
}

#[derive(Clone, Copy)]
enum End {
    Opening,
    Closing,
}

/// A step of a run that is being executed.
#[derive(Clone, Copy)]
struct Cursor(*const Step);

/// The step that did not finish, and why.
pub struct Stopped(Box<(Cursor, Box<Stop>)>);

pub struct Run(Box<[Step]>);

impl Run {
    /// Only the last of `steps` may return. Loops are closed, and are not nested.
    pub fn new(mut steps: Vec<Step>) -> Self {
        let mut open = None;
        for index in 0..steps.len() {
            match (steps[index].handler.end_of_loop, open) {
                (None, _) => {}
                (Some(End::Opening), None) => open = Some(index),
                (Some(End::Closing), Some(start)) => {
                    let length = (index - start) as i32;
                    (steps[start].link, steps[index].link, open) = (1 + length, 1 - length, None);
                }
                _ => unreachable!("the ends of loops alternate"),
            }
        }
        assert!(open.is_none());
        if steps.last().is_none_or(|step| !step.handler.is_last) {
            let handler = Handler::basic(|_: &mut Machine, _: Cursor| Ok(()), true);
            steps.push(Step::new(handler, Operands::NONE));
        }
        Self(steps.into())
    }

    /// The clean form, and after it the careful one, which borrows the handlers that both have.
    pub fn of_two_forms(steps: Vec<(Form, Step)>) -> Self {
        let (mut clean, mut careful, mut twins) = (Vec::new(), Vec::new(), Vec::new());
        for (form, step) in steps {
            if form == Form::Careful {
                careful.push(step);
                continue;
            }
            if step.handler.end_of_loop.is_none() {
                twins.push((form, clean.len(), careful.len()));
            }
            if form == Form::Both {
                let borrow = |machine: &mut Machine, at: Cursor| {
                    at.linked().step().handler.call(machine, at)
                };
                let handler = Handler::basic(borrow, step.handler.is_last);
                careful.push(Step::new(handler, step.op.clone()));
            }
            clean.push(step);
        }
        let mut steps = Self::new(clean).0.into_vec();
        let start = steps.len();
        steps.extend(Self::new(careful).0);
        for (form, clean, careful) in twins {
            let link = (start + careful - clean) as i32;
            steps[clean].link = link;
            if form == Form::Both {
                steps[start + careful].link = -link;
            }
        }
        Self(steps.into())
    }

    #[inline(always)]
    pub fn execute(&self, machine: &mut Machine) -> Result<(), Stopped> {
        Cursor(self.0.as_ptr()).enter(machine)
    }

    pub fn execute_from(&self, first: usize, machine: &mut Machine) -> Result<(), Stopped> {
        assert!(first < self.0.len());
        Cursor(self.0.as_ptr().wrapping_add(first)).enter(machine)
    }

    /// For a stop in this run: the index of its step, that step's instruction, and the reason.
    pub fn explain(&self, stopped: Stopped) -> (usize, u32, Box<Stop>) {
        let (Cursor(step), stop) = *stopped.0;
        let index = (step.addr() - self.0.as_ptr().addr()) / size_of::<Step>();
        (index, self.0[index].op.instruction, stop)
    }
}

impl Cursor {
    #[inline(always)]
    fn step(&self) -> &Step {
        // SAFETY: a cursor is made only for a step of a run that is borrowed meanwhile, and is moved
        // on only by a link, or by a handler that is not the last.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    fn enter(self, machine: &mut Machine) -> Result<(), Stopped> {
        self.step().handler.call(machine, self)
    }

    #[inline(always)]
    fn go_on(self, machine: &mut Machine) -> Result<(), Stopped> {
        Self(self.0.wrapping_add(1)).enter(machine)
    }

    #[inline(always)]
    fn linked(self) -> Self {
        Self(self.0.wrapping_offset(self.step().link as isize))
    }

    #[inline(always)]
    fn conclude(self, outcome: Outcome, machine: &mut Machine) -> Result<(), Stopped> {
        match outcome {
            Ok(()) => self.go_on(machine),
            Err(stop) => self.stop(stop),
        }
    }

    #[cold]
    #[inline(never)]
    fn stop(self, stop: Box<Stop>) -> Result<(), Stopped> {
        Err(Stopped(Box::new((self, stop))))
    }
}

trait Threaded: Fn(&mut Machine, Cursor) -> Result<(), Stopped> + Send + Sync + 'static {}
impl<F: Fn(&mut Machine, Cursor) -> Result<(), Stopped> + Send + Sync + 'static> Threaded for F {}

impl Handler {
    fn basic<F: Threaded>(closure: F, is_last: bool) -> Self {
        Self {
            code: basic_code::<F>,
            closure: Box::new(closure),
            is_last,
            end_of_loop: None,
        }
    }

    fn accelerated<F: Threaded>(closure: F, is_last: bool) -> Self {
        let code = for_vectors!(
            /// # Safety
            /// As for [`basic_code`].
            unsafe fn code<F: Threaded>(
                machine: &mut Machine,
                cursor: Cursor,
                closure: *const (),
            ) -> Result<(), Stopped> {
                // SAFETY: the caller vouches for the pointer.
                unsafe { (*closure.cast::<F>())(machine, cursor) }
            },
            code::<F>
        );
        Self {
            code,
            closure: Box::new(closure),
            is_last,
            end_of_loop: None,
        }
    }

    #[inline(always)]
    fn call(&self, machine: &mut Machine, cursor: Cursor) -> Result<(), Stopped> {
        // SAFETY: the code was made for this closure's type, and for the host's vectors.
        unsafe { (self.code)(machine, cursor, (&raw const *self.closure).cast()) }
    }
}

/// # Safety
/// `closure` points to an `F`.
unsafe fn basic_code<F: Threaded>(
    machine: &mut Machine,
    cursor: Cursor,
    closure: *const (),
) -> Result<(), Stopped> {
    // SAFETY: the caller vouches for the pointer.
    unsafe { (*closure.cast::<F>())(machine, cursor) }
}

/// A handler for an op that has no loop over lanes that is worth vectors.
pub fn plain(act: impl Fn(&mut Machine, &Operands) -> Outcome + Send + Sync + 'static) -> Handler {
    Handler::basic(
        #[inline(always)]
        move |machine: &mut Machine, at: Cursor| at.conclude(act(machine, &at.step().op), machine),
        false,
    )
}

/// The same for one that cannot fail.
pub fn infallible(act: impl Fn(&mut Machine, &Operands) + Send + Sync + 'static) -> Handler {
    plain(
        #[inline(always)]
        move |machine, op| {
            act(machine, op);
            Ok(())
        },
    )
}

/// A handler that has the host's best instructions. Mark the closure `#[inline(always)]`.
pub fn accelerated(
    act: impl Fn(&mut Machine, &Operands) -> Outcome + Send + Sync + 'static,
) -> Handler {
    Handler::accelerated(
        #[inline(always)]
        move |machine: &mut Machine, at: Cursor| at.conclude(act(machine, &at.step().op), machine),
        false,
    )
}

/// Tries a quick way, which says whether it served, and else hands over. A handler that calls
/// nothing need save none of the host's registers. Mark the closure `#[inline(always)]`.
pub fn quick<const IS_LAST: bool>(
    attempt: impl Fn(&mut Machine, &Operands) -> bool + Send + Sync + 'static,
    otherwise: Handler,
) -> Handler {
    assert_eq!(otherwise.is_last, IS_LAST);
    Handler::accelerated(
        #[inline(always)]
        move |machine: &mut Machine, at: Cursor| match attempt(machine, &at.step().op) {
            true if IS_LAST => Ok(()),
            true => at.go_on(machine),
            false => otherwise.call(machine, at),
        },
        IS_LAST,
    )
}

/// For the clean form of a run, which goes on only if the test passes, and else hands over to the
/// careful one.
pub fn guard(test: impl Fn(&mut Machine, &Operands) -> bool + Send + Sync + 'static) -> Handler {
    Handler::accelerated(
        #[inline(always)]
        move |machine: &mut Machine, at: Cursor| match test(machine, &at.step().op) {
            true => at.go_on(machine),
            false => at.linked().enter(machine),
        },
        false,
    )
}

/// Starts a loop, which is passed over unless `enters`. Each form of a run has ends of its own.
pub fn opening(enters: impl Fn(&mut Machine) -> bool + Send + Sync + 'static) -> Handler {
    end_of_loop(End::Opening, move |machine| !enters(machine))
}

pub fn closing(repeats: impl Fn(&mut Machine) -> bool + Send + Sync + 'static) -> Handler {
    end_of_loop(End::Closing, repeats)
}

fn end_of_loop(end: End, jumps: impl Fn(&mut Machine) -> bool + Send + Sync + 'static) -> Handler {
    let act = move |machine: &mut Machine, at: Cursor| match jumps(machine) {
        true => at.linked().enter(machine),
        false => at.go_on(machine),
    };
    Handler {
        end_of_loop: Some(end),
        ..Handler::basic(act, false)
    }
}

/// For the last resort of a [`quick`] handler: `prepare` sees to it that an earlier way will serve.
pub fn retrying(
    prepare: impl Fn(&mut Machine, &Operands) + Send + Sync + 'static,
    is_last: bool,
) -> Handler {
    Handler::basic(
        move |machine: &mut Machine, at: Cursor| {
            prepare(machine, &at.step().op);
            at.enter(machine)
        },
        is_last,
    )
}
