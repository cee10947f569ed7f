//! Checks that a body is well formed, so that passes and engines need check nothing.

mod wave;

use std::fmt;

use crate::access::{Access, Order, Update};
use crate::body::{
    Barrier, Body, Constant, Ending, Flow, Kind, Query, Register, Segment, Service, Value,
};
use crate::program::{Program, Symbol};
use crate::wave::Lanes;

/// The first mistake in a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    /// `None` for a mistake in its tables.
    pub segment: Option<usize>,
    pub mistake: &'static str,
}

impl std::error::Error for Malformed {}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.mistake)?;
        self.segment
            .map_or(Ok(()), |segment| write!(f, ", in s{segment}"))
    }
}

type Check<T = ()> = Result<T, &'static str>;

fn require(holds: bool, mistake: &'static str) -> Check {
    if holds { Ok(()) } else { Err(mistake) }
}

/// Checks a body for one of `program`'s functions.
pub fn verify(program: &Program, body: &Body) -> Result<(), Malformed> {
    let at = |segment| move |mistake| Malformed { segment, mistake };
    tables(program, body).map_err(at(None))?;
    let mut written = vec![None; body.transients];
    let mut wave = (body.file.as_ref()).map(|file| wave::Checker::new(body, file));
    for (index, segment) in body.segments.iter().enumerate() {
        let mut check = || {
            require(
                segment.span.start <= segment.span.end,
                "a span runs backwards",
            )?;
            for op in &segment.ops {
                operands(body, &op.inputs, &op.outputs)?;
                let shape = (op.inputs.len(), op.outputs.len());
                require(
                    shape == shape_of(&op.kind, wave.is_some())?,
                    "an op has the wrong number of operands",
                )?;
            }
            ending(body, &segment.ending)?;
            match &mut wave {
                Some(wave) => wave.segment(index, segment),
                None => transients(segment, index, &mut written),
            }
        };
        check().map_err(at(Some(index)))?;
    }
    Ok(())
}

fn tables(program: &Program, body: &Body) -> Check {
    let largest = body.registers.max(body.constants.len());
    // Passes may add constants to a body that is within the limit.
    require(largest <= 4 * Body::LIMIT, "a table is too large")?;
    require(!body.segments.is_empty(), "there is no segment")?;
    operands(body, &[], &body.parameters)?;
    let addressed = body.constants.iter().filter_map(|constant| match constant {
        Constant::Address { symbol, .. } => Some(*symbol),
        _ => None,
    });
    let mut symbols = addressed.chain(body.callees.iter().copied().map(Symbol::Function));
    let exists = |symbol| match symbol {
        Symbol::Function(id) => id.0 < program.functions.len(),
        Symbol::Variable(id) => id.0 < program.variables.len(),
    };
    require(symbols.all(exists), "a symbol does not exist")?;
    require(
        body.transients <= body.registers,
        "a transient register does not exist",
    )?;
    (body.file.iter()).try_for_each(|file| wave::tables(body, file))?;
    let lasts = |register: &Register| register.index() >= body.transients;
    require(
        body.parameters.iter().all(lasts),
        "a parameter is transient",
    )
}

/// `written` has, for each transient register, the last segment seen to write it.
fn transients(segment: &Segment, index: usize, written: &mut [Option<usize>]) -> Check {
    let is_transient = |value: Value| value.register_index().is_some_and(|it| it < written.len());
    let ending = &segment.ending;
    let kept = ending
        .inputs
        .iter()
        .copied()
        .filter(|_| ending.flow.waits());
    let mut kept = kept.chain(ending.outputs.iter().map(|&output| output.into()));
    require(
        !kept.any(is_transient),
        "a transient register outlasts its segment",
    )?;
    let ops = segment
        .ops
        .iter()
        .map(|op| (&op.inputs[..], &op.outputs[..]));
    for (inputs, outputs) in ops.chain([(&ending.inputs[..], &[][..])]) {
        let mut read = inputs
            .iter()
            .filter_map(|input| written.get(input.register_index()?));
        require(
            read.all(|&by| by == Some(index)),
            "a transient register is read unwritten",
        )?;
        for output in outputs {
            if let Some(by) = written.get_mut(output.index()) {
                *by = Some(index);
            }
        }
    }
    Ok(())
}

fn operands(body: &Body, inputs: &[Value], outputs: &[Register]) -> Check {
    let exists = |value: Value| match value {
        Value::Register(register) => register.index() < body.registers,
        Value::Constant(index) => (index as usize) < body.constants.len(),
    };
    let outputs = outputs.iter().map(|&output| Value::from(output));
    require(
        inputs.iter().copied().chain(outputs).all(exists),
        "an operand does not exist",
    )
}

/// The numbers of inputs and outputs.
fn shape_of(kind: &Kind, in_wave: bool) -> Check<(usize, usize)> {
    use Query::{BlockIndex, BlockSize, GridSize, ThreadIndex};
    let address = |access, largest| address(access, largest, in_wave);
    Ok(match kind {
        Kind::Compute(operation) => (operation.arity(), 1),
        Kind::Query(ThreadIndex(3..) | BlockIndex(3..) | BlockSize(3..) | GridSize(3..)) => {
            return Err("there are only three axes");
        }
        Kind::Query(_) => (0, 1),
        Kind::Lanes(_) if !in_wave => return Err("only wave code has ops between lanes"),
        Kind::Lanes(Lanes::Activate) => (1, 0),
        Kind::Lanes(Lanes::Ballot | Lanes::OwnBit | Lanes::ReadFirst) => (1, 1),
        Kind::Lanes(_) => (2, 1),
        Kind::Load(access) => (address(access, 8)?, access.words()),
        Kind::Store(access) => (address(access, 8)? + access.words(), 0),
        Kind::Atomic(update, access) => {
            let only_moves = matches!(update, Update::Exchange | Update::CompareExchange);
            let largest = if only_moves && access.elements == 1 && !in_wave {
                16
            } else {
                8
            };
            require(access.size >= 2, "an atomic is on less than two bytes")?;
            require(access.order != Order::Plain, "an atomic has no order")?;
            let words = access.words();
            (address(access, largest)? + words * update.operands(), words)
        }
        Kind::Transfer {
            size: 1 | 2 | 4 | 8 | 16,
        } => (3, 0),
        Kind::Transfer { .. } => return Err("a transfer has an impossible size"),
        Kind::Push { align, .. } if !align.is_power_of_two() => {
            return Err("an alignment is no power of two");
        }
        Kind::IsIn(_) | Kind::LocalAddress | Kind::Push { .. } => (1, 1),
        Kind::Pop => (1, 0),
        Kind::Service(Service::Allocate | Service::Free) => (1, 1),
        Kind::Service(Service::Print) => (2, 1),
        Kind::Service(Service::FailAssertion) => (3, 1),
        Kind::Fence(..) | Kind::Sleep | Kind::Trap | Kind::Missing(_) => (0, 0),
    })
}

/// Gives the number of inputs that make up the address.
fn address(access: &Access, largest: u8, in_wave: bool) -> Check<usize> {
    let is_sized = access.size.is_power_of_two() && access.size <= largest;
    let is_vector =
        (in_wave || access.elements.is_power_of_two()) && (1..=8).contains(&access.elements);
    require(is_sized && is_vector, "an access has an impossible size")?;
    require(
        access.scale.is_none_or(|scale| scale.shift < 64),
        "an index is shifted too far",
    )?;
    Ok(access.address_inputs())
}

fn ending(body: &Body, ending: &Ending) -> Check {
    operands(body, &ending.inputs, &ending.outputs)?;
    let is_target = |target: &usize| (1..body.segments.len()).contains(target);
    require(
        ending.targets.iter().all(is_target),
        "a target is the entry, or does not exist",
    )?;
    let shape = (
        ending.inputs.len(),
        ending.outputs.len(),
        ending.targets.len(),
    );
    let fits = match ending.flow {
        Flow::Jump | Flow::Stall => shape == (0, 0, 1),
        Flow::Branch(_) => shape == (2, 0, 2),
        Flow::Switch => matches!(shape, (1, 0, _)),
        Flow::Call => matches!(shape, (1.., _, 1)),
        Flow::Return => matches!(shape, (_, 0, 0)),
        Flow::Exit => shape == (0, 0, 0),
        Flow::Barrier(Barrier::Sync | Barrier::Arrive, _) => shape == (2, 0, 1),
        Flow::Barrier(..) => shape == (3, 1, 1),
        Flow::Collective(kind) => {
            matches!(shape, (inputs, ..=2, 1) if inputs == 1 + kind.operands())
        }
    };
    require(
        fits,
        "an ending has the wrong number of operands or targets",
    )
}
