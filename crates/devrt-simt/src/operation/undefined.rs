//! Which bits of an operation's result depend on undefined bits of its inputs.
//!
//! The rules are the exact ones of Memcheck (Seward and Nethercote, "Using Valgrind to detect
//! undefined value errors with bit-precision", 2005). Beyond those, they tell a bit that has only
//! been moved, as padding is, from one that something has been computed from.

use super::compare::{Comparison, Number, Test};
use super::integer::{extender, ranker};
use super::{Operation, bits};
use crate::number::{Integer, low_bits};

const LOW_WORD: u64 = 0xffff_ffff;

/// The bits of a value that could as well be anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Undefined {
    pub bits: u64,
    /// Those of `bits` that are no mere copy.
    pub computed: u64,
}

impl Undefined {
    pub const NONE: Self = Self::computed(0);
    pub const ALL: Self = Self::computed(u64::MAX);

    pub const fn computed(bits: u64) -> Self {
        Self {
            bits,
            computed: bits,
        }
    }

    pub fn copied(self) -> u64 {
        self.bits & !self.computed
    }

    pub fn within(self, mask: u64) -> Self {
        self.moved(|bits| bits & mask)
    }

    fn moved(self, to: impl Fn(u64) -> u64) -> Self {
        Self {
            bits: to(self.bits),
            computed: to(self.computed),
        }
    }

    /// The same bits, of which these too count as computed.
    fn computing(self, bits: u64) -> Self {
        Self {
            computed: self.computed | self.bits & bits,
            ..self
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            bits: self.bits | other.bits,
            computed: self.computed | other.computed,
        }
    }

    fn all_if(depends: bool) -> Self {
        if depends { Self::ALL } else { Self::NONE }
    }
}

#[derive(Clone, Copy)]
struct Input {
    value: u64,
    undefined: Undefined,
}

impl Input {
    /// With all undefined bits 0.
    fn least(self) -> u64 {
        self.value & !self.undefined.bits
    }

    /// With all undefined bits 1.
    fn most(self) -> u64 {
        self.value | self.undefined.bits
    }

    fn is_undefined(self, mask: u64) -> bool {
        self.undefined.bits & mask != 0
    }

    fn extended(self, int: Integer) -> Self {
        Self {
            value: extender(int)(self.value),
            undefined: self.undefined.moved(extender(int)).computing(!int.mask()),
        }
    }

    /// It orders as the integer does.
    fn ranked(self, int: Integer) -> Self {
        Self {
            value: ranker(int)(self.value),
            undefined: self.undefined.within(int.mask()),
        }
    }
}

impl Operation {
    /// The inputs whose values, beside their undefined bits, may matter to [`Self::undefined`].
    pub fn steering_inputs(self, undefined: [Undefined; 4]) -> [bool; 4] {
        let [a, b, c, _] = undefined.map(|input| input.bits != 0);
        match self {
            Self::Copy
            | Self::Extend(_)
            | Self::Not
            | Self::JoinWords
            | Self::Float(..)
            | Self::Ieee(..) => [false; 4],
            Self::And | Self::Or | Self::Xor => [b, a, false, false],
            Self::Select => [c, c, true, false],
            Self::ShiftLeft | Self::ShiftRight(_) | Self::ExtractField(_) => {
                [false, true, true, false]
            }
            Self::InsertField | Self::PermuteBytes | Self::PickBytes => [false, false, true, true],
            _ => [true; 4],
        }
    }

    /// What is undefined in its result. Inputs that it does not take must be defined.
    pub fn undefined(self, values: [u64; 4], undefined: [Undefined; 4]) -> Undefined {
        let inputs: [Input; 4] = std::array::from_fn(|index| Input {
            value: values[index],
            undefined: undefined[index],
        });
        let [a, b, c, d] = inputs;
        let any_within = |mask| Undefined::all_if(inputs.iter().any(|it| it.is_undefined(mask)));
        let is_steered_blindly = |by: &[Input]| by.iter().any(|it| it.is_undefined(LOW_WORD));
        // For an operation that moves the bits of `a` and `b` as the others say.
        let moved_by = |operation: Self| {
            let on = |a, b| operation.evaluate([a, b, c.value, d.value]);
            Undefined {
                bits: on(a.undefined.bits, b.undefined.bits),
                computed: on(a.undefined.computed, b.undefined.computed),
            }
        };
        match self {
            Self::Copy => a.undefined,
            Self::Select => select(a, b, c),
            Self::Compare(comparison) => Undefined::all_if(!is_decided(comparison, a, b)),

            Self::Add => sum(a, b),
            Self::Subtract => difference(a, b),
            Self::Multiply(int) => product(a.extended(int), b.extended(int)),
            Self::MultiplyAdd(int) => {
                let product = Input {
                    value: Self::Multiply(int).evaluate(values),
                    undefined: product(a.extended(int), b.extended(int)),
                };
                sum(product, c)
            }
            Self::Minimum(int) => ordered(int, a, b).map_or(Undefined::ALL, |[low, _]| low),
            Self::Maximum(int) => ordered(int, a, b).map_or(Undefined::ALL, |[_, high]| high),
            Self::Extend(int) => a.extended(int).undefined,

            Self::Not => Undefined::computed(a.undefined.bits),
            Self::And => bitwise(a, b, a.most(), b.most()),
            Self::Or => bitwise(a, b, !a.least(), !b.least()),
            Self::Xor => (a.undefined.computing(b.most())).union(b.undefined.computing(a.most())),
            Self::LookUp => look_up([a, b, c], d.value),

            Self::ShiftLeft | Self::ShiftRight(_) if is_steered_blindly(&[b]) => Undefined::ALL,
            Self::ExtractField(_) if is_steered_blindly(&[b, c]) => Undefined::ALL,
            Self::InsertField | Self::PermuteBytes | Self::PickBytes
                if is_steered_blindly(&[c, d]) =>
            {
                Undefined::ALL
            }
            Self::ShiftLeft => shifted_left(a.undefined, b.value),
            Self::ShiftRight(int) | Self::ExtractField(int) => {
                let kept = match self {
                    Self::ExtractField(_) => low_bits(c.value as u32),
                    _ => u64::MAX,
                };
                let signs = !(kept & int.mask().unbounded_shr(b.value as u32));
                let on = |bits| self.evaluate([bits, b.value, c.value, 0]);
                a.undefined.moved(on).computing(signs | unaligned(b.value))
            }
            Self::InsertField => {
                let field = self.evaluate([0, u64::MAX, c.value, d.value]);
                moved_by(self).computing(field & unaligned(c.value))
            }
            Self::JoinWords | Self::PermuteBytes => moved_by(self),
            Self::PickBytes => moved_by(self).within(!self.evaluate([0, 0, c.value, 0])),

            Self::AddSaturating(int)
            | Self::SubtractSaturating(int)
            | Self::Carry(int)
            | Self::Borrow(int)
            | Self::MultiplyHigh(int)
            | Self::Divide(int)
            | Self::Remainder(int)
            | Self::Absolute(int)
            | Self::Saturate { from: int, .. }
            | Self::CountOnes(int)
            | Self::LeadingZeros(int)
            | Self::ReverseBits(int)
            | Self::FindHighest(int)
            | Self::IntegerToFloat { from: int, .. } => any_within(int.mask()),
            Self::FindNth | Self::RoughDivide => any_within(LOW_WORD),
            Self::Ieee(function, format, _) => {
                let mut read = inputs.iter().zip(function.bits_read(format));
                Undefined::all_if(read.any(|(input, mask)| input.is_undefined(mask)))
            }
            Self::UpperWord(_) => any_within(!LOW_WORD),
            Self::Float(_, format, _)
            | Self::Elementary(_, format)
            | Self::FloatExtreme { format, .. }
            | Self::Flush(format)
            | Self::ClampToUnit(format)
            | Self::Rectify(format)
            | Self::FloatToInteger { from: format, .. }
            | Self::FloatToFloat { from: format, .. } => any_within(low_bits(format.width())),
        }
    }
}

/// All ones, unless a shift is by whole bytes. Those are how compilers pack and unpack structures.
fn unaligned(count: u64) -> u64 {
    if count.is_multiple_of(8) { 0 } else { u64::MAX }
}

fn shifted_left(undefined: Undefined, count: u64) -> Undefined {
    let shifted = undefined.moved(|bits| bits::shift_left(bits, count));
    shifted.computing(unaligned(count))
}

fn select(a: Input, b: Input, choice: Input) -> Undefined {
    let differing = a.undefined.bits | b.undefined.bits | a.value ^ b.value;
    Undefined::computed(choice.undefined.bits & differing)
        .union(a.undefined.within(choice.least()))
        .union(b.undefined.within(!choice.most()))
}

/// Each input lets the other's bits through where it is open.
fn bitwise(a: Input, b: Input, a_is_open: u64, b_is_open: u64) -> Undefined {
    let passed = (a.undefined.within(b_is_open)).union(b.undefined.within(a_is_open));
    passed.computing(a.undefined.bits & b.undefined.bits)
}

fn look_up(inputs: [Input; 3], table: u64) -> Undefined {
    let (mut ones, mut zeros) = (0, 0);
    for guess in 0..8 {
        let filled = std::array::from_fn(|index| match guess >> index & 1 {
            0 => inputs[index].least(),
            _ => inputs[index].most(),
        });
        let result = bits::look_up(filled, table);
        (ones, zeros) = (ones | result, zeros | !result);
    }
    let [a, b, c] = inputs.map(|input| input.undefined);
    a.union(b).union(c).within(ones & zeros)
}

/// The low bits of a sum that adding this leaves alone, as it does the bit fields below the one
/// that it counts up. Adding zero is arithmetic like any other.
fn spared_by(term: Input) -> u64 {
    low_bits(term.most().trailing_zeros() % u64::BITS)
}

fn sum(a: Input, b: Input) -> Undefined {
    let both = a.undefined.union(b.undefined);
    if a.most() & b.most() == 0 && a.most() != 0 && b.most() != 0 {
        return both;
    }
    let carries = a.least().wrapping_add(b.least()) ^ a.most().wrapping_add(b.most());
    Undefined::computed(carries & !both.bits).union(both.computing(!(spared_by(a) | spared_by(b))))
}

fn difference(a: Input, b: Input) -> Undefined {
    let both = a.undefined.union(b.undefined);
    let borrows = a.least().wrapping_sub(b.most()) ^ a.most().wrapping_sub(b.least());
    Undefined::computed(borrows & !both.bits).union(both.computing(!spared_by(b)))
}

fn product(a: Input, b: Input) -> Undefined {
    let part = |of: Input, factor: Input| {
        let zeros = factor.most().trailing_zeros().into();
        if factor.undefined.bits == 0 && factor.value.is_power_of_two() && zeros > 0 {
            return shifted_left(of.undefined, zeros);
        }
        let lowest = bits::shift_left(of.undefined.bits, zeros);
        Undefined::computed(lowest | lowest.wrapping_neg())
    };
    part(a, b).union(part(b, a))
}

/// What is undefined in the lesser and in the greater, if it is certain which is which.
fn ordered(int: Integer, a: Input, b: Input) -> Option<[Undefined; 2]> {
    let is_rising = |[low, high]: &[Input; 2]| low.ranked(int).most() <= high.ranked(int).least();
    let rising = [[a, b], [b, a]].into_iter().find(is_rising)?;
    Some(rising.map(|input| input.undefined))
}

/// Whether the result is the same whatever the undefined bits are.
fn is_decided(comparison: Comparison, a: Input, b: Input) -> bool {
    let is_defined = |mask| !a.is_undefined(mask) && !b.is_undefined(mask);
    let int = match comparison.of {
        Number::Single => return is_defined(LOW_WORD),
        Number::Double => return is_defined(u64::MAX),
        Number::Integer(int) => int,
    };
    let (a, b) = (a.ranked(int), b.ranked(int));
    match comparison.test {
        Test::Equal | Test::LessOrGreater => {
            let undefined = a.undefined.bits | b.undefined.bits;
            undefined == 0 || (a.value ^ b.value) & !undefined != 0
        }
        Test::Less => a.most() < b.least() || a.least() >= b.most(),
        Test::LessOrEqual => a.most() <= b.least() || a.least() > b.most(),
        Test::Ordered => true,
    }
}
