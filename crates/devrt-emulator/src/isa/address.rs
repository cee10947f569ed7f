//! Addresses in each state space, and their conversion to generic ones.
//!
//! An address in the global, constant or local space is the generic one. Only shared memory has
//! addresses of its own, since compilers keep those in 32 bits.

use devrt_ptx::{Operand, Space, Type};

use super::Decoder;
use crate::code::{Handler, Slot};
use crate::exec::{accelerated, per_lane, vectorised};
use crate::memory::Region;
use crate::memory::layout::{self, SHARED, STACK_WINDOW, STACKS};
use crate::row::{LANES, Value, lanes_of};

/// A generic address.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Slot,
    pub offset: u64,
}

impl Decoder<'_> {
    /// `None` for the generic space.
    pub(super) fn space(&mut self) -> Option<Space> {
        self.modifiers.take_with(|word| match word {
            "global" => Some(Space::Global),
            "const" => Some(Space::Const),
            "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
            "local" => Some(Space::Local),
            "param" | "param::entry" | "param::func" => Some(Space::Param),
            _ => None,
        })
    }

    pub(super) fn address(&mut self, operand: &Operand, space: Option<Space>) -> Option<Address> {
        let &Operand::Memory { ref base, offset } = operand else {
            return None;
        };
        let place = match **base {
            Operand::Local(id, _) => self.local_place(id)?,
            Operand::Symbol(symbol, _) => {
                let address = self.symbol(symbol, true);
                Address {
                    base: self.code.constant(address),
                    offset: 0,
                }
            }
            _ if self.register_size(base).is_some_and(|size| size < 8) => {
                let short = self.source(base, Type::U32)?;
                return Some(Address {
                    base: self.widen_address(short, offset as u64, space),
                    offset: 0,
                });
            }
            _ => Address {
                base: self.source(base, Type::U64)?,
                offset: start_of(space),
            },
        };
        Some(Address {
            offset: place.offset.wrapping_add_signed(offset),
            ..place
        })
    }

    /// The generic address for one of 32 bits.
    fn widen_address(&mut self, short: Slot, offset: u64, space: Option<Space>) -> Slot {
        let start = start_of(space);
        let widen: Handler = match space {
            Some(Space::Local) => Box::new(move |lanes, op| {
                lanes.generate_singly(op.output, |lanes, lane| {
                    lanes.stack.base_of(lane)
                        + lanes.row(op.inputs[0])[lane].wrapping_add(offset) % STACK_WINDOW
                });
                Ok(())
            }),
            _ => vectorised(move |[short]| start + u64::from(short.wrapping_add(offset) as u32)),
        };
        self.code.compute(widen, &[short])
    }

    pub(super) fn convert_address(&mut self) -> Option<()> {
        let from_generic = self.modifiers.take("to");
        let space = Some(self.space()?);
        self.modifiers.take("u64").then_some(())?;
        let address = self.sources(&[Type::U64])?[0];
        let value = match space {
            // Code that has kept a local address in 32 bits still gets its own stack.
            Some(Space::Local) if !from_generic => self.widen_local(address),
            _ if from_generic => self.plus(address, start_of(space).wrapping_neg()),
            _ => self.plus(address, start_of(space)),
        };
        self.set_result(value)
    }

    fn widen_local(&mut self, address: Slot) -> Slot {
        let widen = accelerated(
            #[inline(always)]
            |lanes, op| {
                lanes.generate(
                    op.output,
                    #[inline(always)]
                    |lanes, lane| {
                        let address = lanes.row(op.inputs[0])[lane];
                        if address >> 32 == 0 {
                            lanes.stack.base_of(lane) + address % STACK_WINDOW
                        } else {
                            address
                        }
                    },
                );
                Ok(())
            },
        );
        self.code.compute(widen, &[address])
    }

    pub(super) fn is_in_space(&mut self) -> Option<()> {
        let test: Handler = match self.space()? {
            Space::Shared => per_lane(|[address]| SHARED.contains(&address).bits()),
            Space::Local => per_lane(|[address]| STACKS.contains(&address).bits()),
            Space::Param => per_lane(|[address]| layout::is_parameter(address).bits()),
            space => Box::new(move |lanes, op| {
                let mut results = [0; LANES];
                for lane in lanes_of(lanes.active) {
                    let address = lanes.row(op.inputs[0])[lane];
                    let region = lanes.region_of(op, address);
                    results[lane] = (region
                        == if space == Space::Const {
                            Region::Constant
                        } else {
                            Region::Global
                        })
                    .bits();
                }
                lanes.generate_singly(op.output, |_, lane| results[lane]);
                Ok(())
            }),
        };
        self.apply(test, &[Type::U64])
    }
}

fn start_of(space: Option<Space>) -> u64 {
    if space == Some(Space::Shared) {
        SHARED.start
    } else {
        0
    }
}
