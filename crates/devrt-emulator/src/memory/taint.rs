//! What is undefined in a value or a byte, and which read of unwritten memory is to blame.

use devrt_simt::{Collective, Integer, Operation, Test, Undefined, low_bits};

use crate::unwritten::{Dependence, Tag};
use crate::value::{Mask, lanes_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Blame {
    pub tag: Tag,
    /// The allocation that was read, if the bytes cannot have been padding; otherwise 0.
    pub blank: u32,
}

impl Blame {
    const NOBODY: Self = Self {
        tag: Tag(0),
        blank: 0,
    };
}

/// Of one lane's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Taint {
    pub undefined: Undefined,
    pub blame: Blame,
    pub history: History,
}

/// How a value came about, as far as that shows one of two idioms in which undefined bits cancel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum History {
    Other,
    /// From a compare-and-swap that expected undefined bits. Those were read from the same word, as
    /// when compilers update one byte of it. Whether the swap is tried again depends on them, but
    /// the outcome does not.
    Swapped,
    /// The first and the second step of `(new ^ old) & mask ^ old`, which is how compilers replace
    /// some bits of a word.
    Xored,
    Masked,
}

/// Of one byte of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Byte {
    pub undefined: u8,
    pub is_computed: bool,
    /// `None` unless something undefined has been stored here.
    pub blame: Option<Blame>,
}

impl Byte {
    pub const UNWRITTEN: Self = Self {
        undefined: u8::MAX,
        is_computed: false,
        blame: None,
    };
    pub const DEFINED: Self = Self {
        undefined: 0,
        ..Self::UNWRITTEN
    };

    /// Why the host must not be given it, if it is not harmless.
    pub fn mistake(self) -> Option<(Tag, Dependence)> {
        let blame = self.blame?;
        match (self.is_computed, blame.blank) {
            (true, _) => Some((blame.tag, Dependence::Computed)),
            (false, 0) => None,
            (false, _) => Some((blame.tag, Dependence::Copied)),
        }
    }
}

impl Taint {
    pub const CLEAN: Self = Self {
        undefined: Undefined::NONE,
        blame: Blame::NOBODY,
        history: History::Other,
    };

    #[inline]
    pub fn is_clean(&self) -> bool {
        self.undefined.bits == 0 && self.history != History::Swapped
    }

    /// Of up to 8 bytes, the lowest first. `first_read` is asked if no read is to blame yet.
    pub fn of_bytes(bytes: &[Byte], first_read: impl FnOnce() -> Option<Blame>) -> Self {
        let mut undefined = Undefined::NONE;
        for (index, byte) in bytes.iter().enumerate() {
            let bits = u64::from(byte.undefined) << (8 * index);
            undefined.bits |= bits;
            undefined.computed |= if byte.is_computed { bits } else { 0 };
        }
        let worst =
            (bytes.iter().filter(|byte| byte.undefined != 0)).min_by_key(|byte| !byte.is_computed);
        let blame = worst.and_then(|byte| byte.blame.or_else(first_read));
        blame.map_or(Self::CLEAN, |blame| Self {
            undefined,
            blame,
            history: History::Other,
        })
    }

    /// What storing its lowest `size` bytes leaves in the allocation with this number.
    pub fn to_bytes(self, size: u64, allocation: u32) -> [Byte; 8] {
        // What is put back where it came from, or around a new bit field, has stayed unwritten.
        let is_whole = !self.undefined.bits & low_bits(8 * size as u32) == 0;
        let blank = self.blame.blank;
        let blank = if is_whole && blank != allocation {
            blank
        } else {
            0
        };
        let computed = self.undefined.computed.to_le_bytes();
        let undefined = self.undefined.bits.to_le_bytes();
        std::array::from_fn(|index| match undefined[index] {
            0 => Byte::DEFINED,
            undefined => Byte {
                undefined,
                is_computed: computed[index] != 0,
                blame: Some(Blame {
                    blank,
                    ..self.blame
                }),
            },
        })
    }

    /// Of a result that depends on every bit of `mask`.
    pub fn spread(self, mask: u64) -> Self {
        match self.undefined.bits & mask {
            0 => Self::CLEAN,
            _ => Self {
                undefined: Undefined::ALL,
                history: History::Other,
                ..self
            },
        }
    }

    /// Of an operation's result.
    pub fn after(operation: Operation, values: [u64; 4], inputs: [Self; 4]) -> Self {
        use History::{Masked, Other, Swapped, Xored};
        let has = |history| inputs.iter().any(|input| input.history == history);
        let mut undefined = operation.undefined(values, inputs.map(|input| input.undefined));
        let history = match operation {
            Operation::Compare(it) if has(Swapped) && it.test == Test::Equal => return Self::CLEAN,
            Operation::Copy => return inputs[0],
            Operation::And | Operation::Extend(_) if has(Swapped) => Swapped,
            Operation::And if has(Xored) => Masked,
            Operation::Xor if has(Masked) => {
                undefined = undefined.within(inputs[0].undefined.bits ^ inputs[1].undefined.bits);
                Xored
            }
            Operation::Xor => Xored,
            _ => Other,
        };
        let suspects = || (0..4).filter(|&index| inputs[index].undefined.bits != 0);
        let share = |suspect: usize| {
            let mut alone = [Undefined::NONE; 4];
            alone[suspect] = inputs[suspect].undefined;
            let share = operation.undefined(values, alone);
            (share.computed != 0, share.bits != 0)
        };
        let culprit = match suspects().count() {
            0 | 1 => suspects().next(),
            _ => suspects().rev().max_by_key(|&suspect| share(suspect)),
        };
        Self {
            undefined,
            blame: culprit.map_or(Blame::NOBODY, |index| inputs[index].blame),
            history,
        }
    }

    /// Of what `lane` gets from a collective of `lanes`, whose operands have these taints.
    /// `source` is the lane that it would shuffle from.
    pub fn shared_by(
        kind: Collective,
        lanes: Mask,
        (lane, source): (usize, usize),
        operand: impl Fn(usize, usize) -> Self,
    ) -> Self {
        let int = match kind {
            Collective::Sync | Collective::Elect => return Self::CLEAN,
            Collective::Shuffle => {
                let steering = operand(1, lane).spread(Integer::U32.mask());
                let is_copy = steering.is_clean() && lanes >> source & 1 != 0;
                return if is_copy {
                    operand(0, source)
                } else {
                    steering
                };
            }
            Collective::MatchAny(int) | Collective::MatchAll(int) | Collective::Reduce(_, int) => {
                int
            }
            _ => Integer::U64,
        };
        let taint_of = |lane| operand(0, lane).spread(int.mask());
        let mut tainted = lanes_of(lanes).filter(|&lane| !taint_of(lane).is_clean());
        let Some(first) = tainted.next() else {
            return Self::CLEAN;
        };
        let mut taint = taint_of(first);
        if kind == Collective::Ballot {
            taint.undefined =
                Undefined::computed(tainted.fold(1 << first, |all, it| all | 1 << it));
        }
        taint
    }
}
