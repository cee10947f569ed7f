//! Instructions that the lanes of a warp carry out together.

use devrt_ptx::Type;

use super::Decoder;
use super::integer::Integer;
use crate::code::Flow;
use crate::row::{LANES, Mask, Row, Value, first_lane, lanes_of, low_bits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    Sync,
    Shuffle(Shuffle),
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
pub enum Shuffle {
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
        let has_mask = self.modifiers.take("sync");
        let ty = self.modifiers.take_type().unwrap_or(Type::B32);
        let (kind, types): (_, &[Type]) = match opcode {
            "bar" => (Collective::Sync, &[]),
            "elect" => (Collective::Elect, &[]),
            "shfl" => (self.modifiers.take_with(shuffle)?, &[Type::B32; 3]),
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
        let (results, rest) = self
            .operands
            .split_at_checked(usize::from(kind != Collective::Sync))?;
        let mut inputs = match rest.get(types.len()..)? {
            [mask] if has_mask => vec![self.source(mask, Type::B32)?],
            [] if !has_mask => vec![self.active_lanes()],
            _ => return None,
        };
        for (operand, &ty) in rest.iter().zip(types) {
            inputs.push(self.source(operand, ty)?);
        }
        let outputs = results
            .first()
            .map_or(Some(Vec::new()), |result| self.destinations(result))?;
        self.code.pause_for(Flow::Collective(kind), inputs, outputs);
        Some(())
    }
}

fn shuffle(mode: &str) -> Option<Collective> {
    Some(Collective::Shuffle(match mode {
        "up" => Shuffle::Up,
        "down" => Shuffle::Down,
        "bfly" => Shuffle::Butterfly,
        "idx" => Shuffle::Index,
        _ => return None,
    }))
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
    pub fn results(self, lanes: Mask, [a, b, c]: &[Row; 3]) -> [Row; 2] {
        let uniform =
            |value: u64, predicate: bool| [Row::splat(value), Row::splat(predicate.bits())];
        let equal_to = |lane: usize, width| {
            lanes & a.lanes_where(|other| (other ^ a[lane]) & low_bits(width) == 0)
        };
        let mut results = [Row::POISONED; 2];
        match self {
            Self::Sync => {}
            Self::Shuffle(mode) => {
                for lane in 0..LANES {
                    let source = mode.source(lane as u64, b[lane], c[lane]);
                    results[0][lane] = a[source.map_or(lane, |source| source as usize % LANES)];
                    results[1][lane] = source.is_some().bits();
                }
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

impl Shuffle {
    /// The lane to read, if it is within the lane's segment of the warp.
    #[inline(always)]
    fn source(self, lane: u64, operand: u64, control: u64) -> Option<u64> {
        let (operand, clamp, segment) = (operand & 31, control & 31, control >> 8 & 31);
        let bound = lane & segment | clamp & !segment;
        match self {
            Self::Up => lane.checked_sub(operand).filter(|&source| source >= bound),
            Self::Down => Some(lane + operand).filter(|&source| source <= bound),
            Self::Butterfly => Some(lane ^ operand).filter(|&source| source <= bound),
            Self::Index => {
                Some(lane & segment | operand & !segment).filter(|&source| source <= bound)
            }
        }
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
