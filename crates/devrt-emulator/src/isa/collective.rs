//! Instructions that the lanes of a warp carry out together.

use devrt_ptx::{Operand, Type};

use super::Decoder;
use super::integer::Integer;
use crate::code::{Ending, Flow, Handler, Op, Slot};
use crate::exec::{Lanes, accelerated};
use crate::row::{LANES, Mask, Row, Value, first_lane, lanes_of, low_bits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    Sync,
    /// The operands are a value and the lane to take it from.
    Shuffle,
    All,
    Any,
    Unanimous,
    Ballot,
    /// With the width of the values.
    MatchAny(u32),
    MatchAll(u32),
    Reduce(Reduction, Integer),
    Elect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Decoder<'_> {
    pub(super) fn collective(&mut self, opcode: &str) -> Option<()> {
        let ty = self.modifiers.take_type().unwrap_or(Type::B32);
        let (kind, types): (_, &[Type]) = match opcode {
            "bar" => (Collective::Sync, &[]),
            "elect" => (Collective::Elect, &[]),
            "vote" => (self.modifiers.take_with(vote)?, &[Type::Pred]),
            "redux" => (
                Collective::Reduce(self.modifiers.take_with(reduction)?, Integer::of(ty)?),
                &[ty],
            ),
            _ => match self.modifiers.take_any(&["any", "all"])? {
                "any" => (Collective::MatchAny(Integer::of(ty)?.width), &[ty]),
                _ => (Collective::MatchAll(Integer::of(ty)?.width), &[ty]),
            },
        };
        let (results, operands) = self
            .operands
            .split_at_checked(usize::from(kind != Collective::Sync))?;
        let inputs = self.mask_and_operands(operands, types)?;
        let outputs = results
            .first()
            .map_or(Some(Vec::new()), |result| self.destinations(result))?;
        self.meet(kind, inputs, outputs);
        Some(())
    }

    pub(super) fn shuffle(&mut self) -> Option<()> {
        self.modifiers.take("b32").then_some(())?;
        let direction = self.modifiers.take_with(direction)?;
        let (result, operands) = self.operands.split_first()?;
        let &[mask, value, operand, control] =
            &self.mask_and_operands(operands, &[Type::B32; 3])?[..]
        else {
            return None;
        };
        let outputs = self.destinations(result)?;
        let source = match (direction, self.code.value_of(control)) {
            (Direction::Index, Some(31)) => operand,
            _ => self.code.compute(
                direction.handler(|lane, source| source.unwrap_or(lane)),
                &[operand, control],
            ),
        };
        let is_valid = self.code.compute(
            direction.handler(|_, source| source.is_some().bits()),
            &[operand, control],
        );
        self.meet(
            Collective::Shuffle,
            vec![mask, value, source],
            vec![outputs[0]],
        );
        outputs
            .get(1)
            .into_iter()
            .for_each(|&predicate| self.code.assign(predicate, is_valid));
        Some(())
    }

    /// Without `.sync` there is no mask, and the active lanes take part.
    fn mask_and_operands(&mut self, operands: &[Operand], types: &[Type]) -> Option<Vec<Slot>> {
        let mut inputs = match (operands.get(types.len()..)?, self.modifiers.take("sync")) {
            ([mask], true) => vec![self.source(mask, Type::B32)?],
            ([], false) => vec![self.active_lanes()],
            _ => return None,
        };
        for (operand, &ty) in operands.iter().zip(types) {
            inputs.push(self.source(operand, ty)?);
        }
        Some(inputs)
    }

    /// Nearly always the lanes come together, and then one op does it without any waiting.
    fn meet(&mut self, kind: Collective, inputs: Vec<Slot>, outputs: Vec<Slot>) {
        let at_once = match kind {
            _ if outputs.len() > 1 => {
                return self.code.pause_for(Flow::Collective(kind), inputs, outputs);
            }
            Collective::Sync => if_all_present(|_, _| {}),
            Collective::Shuffle => if_all_present(
                #[inline(always)]
                |lanes, op| {
                    let mut values = Row::POISONED;
                    values.blend(lanes.row(op.inputs[1]), lanes.active);
                    let mut moved = *lanes.row(op.inputs[2]);
                    for source in &mut moved.0 {
                        // SAFETY: a reference is valid to read. Volatile keeps the compiler from
                        // using gather instructions, which are several times slower.
                        *source =
                            unsafe { std::ptr::read_volatile(&values[*source as usize % LANES]) };
                    }
                    lanes.generate(
                        op.output,
                        #[inline(always)]
                        |_, lane| moved[lane],
                    );
                },
            ),
            _ => if_all_present(move |lanes, op| {
                let [result, _] = kind.results(lanes.active, [lanes.row(op.inputs[1]); 2]);
                lanes.generate(
                    op.output,
                    #[inline(always)]
                    |_, lane| result[lane],
                );
            }),
        };
        match outputs.first() {
            Some(&output) => {
                let value = self.code.fetch(at_once, &inputs);
                self.code.assign(output, value);
            }
            None => self.code.perform(at_once, &inputs),
        }
        let (waiting, after) = (self.code.new_segment(), self.code.new_segment());
        self.code.end(
            Ending {
                flow: Flow::Branch,
                targets: vec![after, waiting],
                ..Ending::default()
            },
            waiting,
        );
        self.code.end(
            Ending {
                flow: Flow::Collective(kind),
                inputs,
                outputs,
                targets: vec![after],
                instruction: 0,
            },
            after,
        );
    }
}

/// Acts, and takes the branch, if the mask in the first input names just the active lanes.
fn if_all_present(act: impl Fn(&mut Lanes, &Op) + Send + Sync + 'static) -> Handler {
    accelerated(
        #[inline(always)]
        move |lanes, op| {
            let (masks, active) = (lanes.row(op.inputs[0]), lanes.active);
            let differs = |mask: u64| mask as Mask & lanes.live != active;
            let is_complete = match op.inputs[0].is_constant() {
                true => !differs(masks[0]),
                false => masks.lanes_where(differs) & active == 0,
            };
            if is_complete {
                act(lanes, op);
                lanes.taken = active;
            }
            Ok(())
        },
    )
}

fn direction(mode: &str) -> Option<Direction> {
    match mode {
        "up" => Some(Direction::Up),
        "down" => Some(Direction::Down),
        "bfly" => Some(Direction::Butterfly),
        "idx" => Some(Direction::Index),
        _ => None,
    }
}

fn vote(mode: &str) -> Option<Collective> {
    match mode {
        "all" => Some(Collective::All),
        "any" => Some(Collective::Any),
        "uni" => Some(Collective::Unanimous),
        "ballot" => Some(Collective::Ballot),
        _ => None,
    }
}

fn reduction(name: &str) -> Option<Reduction> {
    match name {
        "add" => Some(Reduction::Add),
        "min" => Some(Reduction::Min),
        "max" => Some(Reduction::Max),
        "and" => Some(Reduction::And),
        "or" => Some(Reduction::Or),
        "xor" => Some(Reduction::Xor),
        _ => None,
    }
}

impl Collective {
    /// The value and the predicate that each of `lanes` gets. Operands are poison in other lanes.
    pub fn results(self, lanes: Mask, [a, b]: [&Row; 2]) -> [Row; 2] {
        let uniform =
            |value: u64, predicate: bool| [Row::splat(value), Row::splat(predicate.bits())];
        let equal_to = |lane: usize, width| {
            lanes & a.lanes_where(|other| (other ^ a[lane]) & low_bits(width) == 0)
        };
        let mut results = [Row::POISONED; 2];
        match self {
            Self::Sync => {}
            Self::Shuffle => {
                lanes_of(lanes).for_each(|lane| results[0][lane] = a[b[lane] as usize % LANES])
            }
            Self::All => return uniform((a.truths() & lanes == lanes).bits(), false),
            Self::Any => return uniform((a.truths() & lanes != 0).bits(), false),
            Self::Unanimous => {
                return uniform([0, lanes].contains(&(a.truths() & lanes)).bits(), false);
            }
            Self::Ballot => return uniform((a.truths() & lanes).into(), false),
            Self::MatchAny(width) => {
                lanes_of(lanes).for_each(|lane| results[0][lane] = equal_to(lane, width).into())
            }
            Self::MatchAll(width) => {
                let agree = equal_to(first_lane(lanes), width) == lanes;
                return uniform(u64::from(lanes) & agree.bits(), agree);
            }
            Self::Reduce(reduction, int) => {
                let total = lanes_of(lanes)
                    .map(|lane| int.read(a[lane]))
                    .reduce(|x, y| reduction.apply(x, y));
                return uniform(total.unwrap_or(0) as u64, false);
            }
            Self::Elect => {
                results = uniform(first_lane(lanes) as u64, false);
                results[1][first_lane(lanes)] = true.bits();
            }
        }
        results
    }
}

impl Direction {
    /// `result` gets a lane, and the lane to read if that is within its segment of the warp.
    fn handler(self, result: impl Fn(u64, Option<u64>) -> u64 + Send + Sync + 'static) -> Handler {
        // As masks, so that one loop without branches serves all four.
        let [up, down, butterfly, index] = [Self::Up, Self::Down, Self::Butterfly, Self::Index]
            .map(|it| (it == self).bits() as i64);
        accelerated(
            #[inline(always)]
            move |lanes, op| {
                lanes.generate(
                    op.output,
                    #[inline(always)]
                    |lanes, lane| {
                        let [operand, control] = lanes.inputs(op, lane).map(|bits| bits as i64);
                        let (lane, operand, segment) =
                            (lane as i64, operand & 31, control >> 8 & 31);
                        let bound = lane & segment | control & 31 & !segment;
                        let source = up & (lane - operand)
                            | down & (lane + operand)
                            | butterfly & (lane ^ operand)
                            | index & (lane & segment | operand & !segment);
                        result(
                            lane as u64,
                            (source ^ up <= bound ^ up).then_some(source as u64),
                        )
                    },
                );
                Ok(())
            },
        )
    }
}

impl Reduction {
    fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Add => a + b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}
