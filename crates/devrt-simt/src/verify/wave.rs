//! Checks the rules that only [wave code](crate::wave) has.

use super::{Check, require};
use crate::access::Space;
use crate::body::{Barrier, Body, Flow, Kind, Op, Query, Segment, Value};
use crate::wave::{Lanes, RegisterFile};

pub fn tables(body: &Body, file: &RegisterFile) -> Check {
    require(
        file.registers() <= RegisterFile::LIMIT.min(body.registers),
        "the register file is too large",
    )?;
    require(
        body.parameters.is_empty() && body.transients == 0,
        "wave code has parameters or transients",
    )?;
    require(
        (file.unpassed.iter()).all(|it| it.index() < file.registers()),
        "an unpassed register is not in the file",
    )?;
    let temporaries = file.registers()..body.registers;
    require(
        body.scalar_temporaries.len() <= temporaries.len()
            && (body.scalar_temporaries.iter()).all(|it| temporaries.contains(&it.index())),
        "a scalar temporary does not exist",
    )
}

/// Follows which temporaries have been written, and which of them are scalars.
pub struct Checker<'b> {
    body: &'b Body,
    file: &'b RegisterFile,
    is_declared_scalar: Vec<bool>,
    /// By temporary: the last segment seen to write it, and whether with a scalar.
    written: Vec<Option<(usize, bool)>>,
    segment: usize,
}

impl<'b> Checker<'b> {
    pub fn new(body: &'b Body, file: &'b RegisterFile) -> Self {
        Self {
            body,
            file,
            is_declared_scalar: body.scalars(),
            written: vec![None; body.registers],
            segment: 0,
        }
    }

    /// Its operands exist, and are as many as they should be.
    pub fn segment(&mut self, index: usize, segment: &Segment) -> Check {
        self.segment = index;
        segment.ops.iter().try_for_each(|op| self.op(op))?;
        let ending = &segment.ending;
        let is_allowed = match (ending.flow, &ending.inputs[..]) {
            (Flow::Jump | Flow::Branch(_) | Flow::Switch | Flow::Exit, _) => true,
            (Flow::Call, [_]) | (Flow::Return, []) => ending.outputs.is_empty(),
            (Flow::Barrier(Barrier::Sync, _), &[_, count]) => self.body.bits(count) == Some(0),
            _ => false,
        };
        require(is_allowed, "wave code has no such ending")?;
        require(
            self.are_scalars(&ending.inputs)?,
            "an ending reads a vector",
        )
    }

    fn are_scalars(&self, values: &[Value]) -> Check<bool> {
        let mut registers = values.iter().filter_map(|value| value.register_index());
        registers.try_fold(true, |all, index| match self.written[index] {
            _ if index < self.file.registers() => Ok(all && self.is_declared_scalar[index]),
            Some((segment, is_scalar)) if segment == self.segment => Ok(all && is_scalar),
            _ => Err("a temporary is read unwritten"),
        })
    }

    fn op(&mut self, op: &Op) -> Check {
        let reads_scalars = self.are_scalars(&op.inputs)?;
        let is_declared = |index: usize| self.is_declared_scalar[op.outputs[index].index()];
        let must_be_scalars = match op.kind {
            Kind::Transfer { .. }
            | Kind::Push { .. }
            | Kind::IsIn(_)
            | Kind::LocalAddress
            | Kind::Query(Query::StackTop) => return Err("wave code has no such op"),
            Kind::Load(access) if (0..op.outputs.len()).any(is_declared) => {
                require(
                    (0..op.outputs.len()).all(is_declared) && access.space != Space::Local,
                    "a load for the whole wave writes a vector, or reads scratch",
                )?;
                &op.inputs[..]
            }
            Kind::Pop | Kind::Lanes(Lanes::Activate | Lanes::OwnBit) => &op.inputs[..],
            Kind::Lanes(Lanes::Read) => &op.inputs[1..],
            Kind::Lanes(Lanes::Write) => {
                let is_in_file = op.outputs[0].index() < self.file.registers();
                require(
                    is_in_file && !is_declared(0),
                    "a lane is written outside the file's vectors",
                )?;
                &op.inputs[..]
            }
            _ => &[],
        };
        require(
            self.are_scalars(must_be_scalars)?,
            "a vector stands for a scalar",
        )?;
        for output in op.outputs.iter().map(|output| output.index()) {
            let is_scalar = match op.kind {
                Kind::Load(_) => self.is_declared_scalar[output],
                _ => op.kind.gives_scalar(reads_scalars),
            };
            require(
                is_scalar || !self.is_declared_scalar[output],
                "a vector is written to a scalar register",
            )?;
            self.written[output] = Some((self.segment, is_scalar));
        }
        Ok(())
    }
}
