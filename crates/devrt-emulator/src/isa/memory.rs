//! Loads, stores, fences and the conversion of addresses.
//!
//! An address in the global, constant or local space is the generic one. Only shared memory has
//! addresses of its own, since compilers keep those in 32 bits.

use std::sync::atomic::{Ordering, fence};

use devrt_ptx::{Operand, Space, Type};

use super::Decoder;
use super::integer::Integer;
use super::operands::elements;
use crate::code::{Handler, Slot};
use crate::exec::{Access, Action, Lanes, Outcome, accelerated, per_lane, vectorised};
use crate::memory::Region;
use crate::memory::layout::{self, SHARED, STACK_WINDOW, STACKS};
use crate::row::{LANES, Value, lanes_of};

/// A generic address.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Slot,
    pub offset: u64,
}

/// What the modifiers of a memory instruction say.
pub struct Transfer {
    pub space: Option<Space>,
    pub ty: Type,
    pub elements: usize,
    /// Whether other threads may use the memory at the same time.
    pub is_polled: bool,
}

impl Transfer {
    pub fn access(&self, action: Action, address: Address, element: usize) -> Access {
        let size = self.ty.size();
        Access {
            action,
            offset: address.offset.wrapping_add(element as u64 * size),
            size,
            align: if element == 0 {
                size * self.elements as u64
            } else {
                size
            },
            counted: element == 0,
            global_only: matches!(self.space, Some(Space::Global | Space::Const)),
        }
    }
}

impl Decoder<'_> {
    pub(super) fn load(&mut self) -> Option<()> {
        let transfer = self.transfer()?;
        let [operands, place, ..] = self.operands else {
            return None;
        };
        let operands = Some(elements(operands)).filter(|all| all.len() == transfer.elements)?;
        let registers: Vec<_> = operands
            .iter()
            .map(|operand| self.destination(operand))
            .collect::<Option<_>>()?;
        let Some((id, offset)) = self.named_parameter(place) else {
            return self.load_into(&registers, place, &transfer);
        };
        for ((element, operand), register) in (0..).zip(operands).zip(registers) {
            let offset = offset.checked_add(element * transfer.ty.size())?;
            let value = self.read_parameter(
                id,
                offset,
                transfer.ty,
                self.register_size(operand).unwrap_or(0),
            )?;
            self.code.assign(register, value);
        }
        Some(())
    }

    pub(super) fn load_into(
        &mut self,
        registers: &[Slot],
        place: &Operand,
        transfer: &Transfer,
    ) -> Option<()> {
        let mut address = self.address(place, transfer.space)?;
        if registers.len() > 1 && registers.contains(&address.base) {
            address.base = self.code.snapshot(address.base);
        }
        for (element, &register) in registers.iter().enumerate() {
            let access = transfer.access(Action::Read, address, element);
            let mut load = plain_load(access, Integer::bits_of(transfer.ty).signed)?;
            if transfer.is_polled {
                load = polling_load(load, access);
            }
            let value = self.code.fetch(load, &[address.base]);
            self.code.assign(register, value);
        }
        Some(())
    }

    pub(super) fn store(&mut self) -> Option<()> {
        let transfer = self.transfer()?;
        let [place, operands, ..] = self.operands else {
            return None;
        };
        let operands = Some(elements(operands)).filter(|all| all.len() == transfer.elements)?;
        let value = |operand: &Operand| match operand {
            Operand::Sink => Some(None),
            _ => self.source(operand, transfer.ty).map(Some),
        };
        let values: Vec<_> = operands.iter().map(value).collect::<Option<_>>()?;
        let Some((id, offset)) = self.named_parameter(place) else {
            return self.store_from(&values, place, &transfer);
        };
        let size = transfer.ty.size();
        (0..).zip(values).try_for_each(|(element, value)| {
            self.write_parameter(id, offset.checked_add(element * size)?, size, value?)
        })
    }

    /// An element that is `None` is left as it is.
    pub(super) fn store_from(
        &mut self,
        values: &[Option<Slot>],
        place: &Operand,
        transfer: &Transfer,
    ) -> Option<()> {
        let address = self.address(place, transfer.space)?;
        for (element, value) in values
            .iter()
            .enumerate()
            .filter_map(|(element, value)| Some((element, (*value)?)))
        {
            let access = transfer.access(Action::Write, address, element);
            let mut store = plain_store(access)?;
            if transfer.is_polled {
                store = publishing_store(store, access);
            }
            self.code.perform(store, &[address.base, value]);
        }
        Some(())
    }

    pub(super) fn transfer(&mut self) -> Option<Transfer> {
        let space = self.space();
        let modifiers = &mut self.modifiers;
        let ordering =
            modifiers.take_any(&["volatile", "relaxed", "acquire", "release", "acq_rel", "cv"]);
        modifiers.drop_where(|word| {
            is_scope(word) || is_cache_hint(word) || ["weak", "mmio"].contains(&word)
        });
        let elements = modifiers.take_with(|word| {
            word.strip_prefix('v')?
                .parse()
                .ok()
                .filter(|n| [2, 4, 8].contains(n))
        });
        let ty = modifiers.take_type().filter(|&ty| ty != Type::Pred)?;
        Some(Transfer {
            space,
            ty,
            elements: elements.unwrap_or(1),
            is_polled: ordering.is_some(),
        })
    }

    /// `None` for the generic space.
    fn space(&mut self) -> Option<Space> {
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

    /// `cp.async` copies at once, so there is nothing to wait for.
    pub(super) fn copy_async(&mut self) -> Option<()> {
        self.modifiers.take("async").then_some(())?;
        if self
            .modifiers
            .take_any(&["commit_group", "wait_group", "wait_all"])
            .is_some()
        {
            return Some(());
        }
        let has_policy = self.modifiers.has("L2::cache_hint");
        self.modifiers.drop_where(is_cache_hint);
        (self.space()? == Space::Shared && self.space()? == Space::Global).then_some(())?;
        let operands = self
            .operands
            .get(..self.operands.len().checked_sub(has_policy.into())?)?;
        let [to, from, Operand::Integer(size @ (4 | 8 | 16)), valid @ ..] = operands else {
            return None;
        };
        let size = *size as u64;
        let valid = match valid {
            [] => self.code.constant(size),
            [ignore] if self.register_size(ignore) == Some(1) => {
                let ignore = self.source(ignore, Type::Pred)?;
                self.code
                    .compute(per_lane(move |[ignore]| size & !ignore), &[ignore])
            }
            [bytes] => self.source(bytes, Type::U32)?,
            _ => return None,
        };
        let (to, from) = (
            self.address(to, Some(Space::Shared))?,
            self.address(from, Some(Space::Global))?,
        );
        let copy: Handler = Box::new(move |lanes, op| {
            for lane in lanes_of(lanes.active) {
                let [target, source, valid] = lanes.inputs(op, lane);
                let mut bytes = [0; 16];
                let valid = size.min(valid as u32 as u64) as usize;
                lanes.read_bytes(
                    op,
                    lane,
                    source.wrapping_add(from.offset),
                    &mut bytes[..valid],
                )?;
                lanes.write_aligned(
                    op,
                    lane,
                    target.wrapping_add(to.offset),
                    &bytes[..size as usize],
                )?;
            }
            Ok(())
        });
        self.code.perform(copy, &[to.base, from.base, valid]);
        Some(())
    }

    /// Threads of a block share a host thread, so only wider scopes need anything done. Those take
    /// the turn, since the plain accesses around them may be how blocks talk to each other.
    pub(super) fn fence(&mut self) -> Option<()> {
        self.modifiers
            .take_any(&["sc", "acq_rel", "acquire", "release"]);
        if self
            .modifiers
            .take_any(&["cta", "cluster", "gl", "gpu", "sys"])?
            != "cta"
        {
            self.code.perform(
                Box::new(|lanes, _| {
                    fence(Ordering::SeqCst);
                    lanes.take_turn()
                }),
                &[],
            );
        }
        Some(())
    }
}

fn start_of(space: Option<Space>) -> u64 {
    if space == Some(Space::Shared) {
        SHARED.start
    } else {
        0
    }
}

fn is_scope(word: &str) -> bool {
    ["cta", "cluster", "gpu", "sys"].contains(&word)
}

fn is_cache_hint(word: &str) -> bool {
    ["ca", "cg", "cs", "lu", "nc", "wb", "wt"].contains(&word)
        || word.starts_with("L1::")
        || word.starts_with("L2::")
}

pub fn plain_load(access: Access, signed: bool) -> Option<Handler> {
    fn of<T: Value>(access: Access) -> Option<Handler> {
        Some(accelerated(
            #[inline(always)]
            move |lanes, op| lanes.load::<T>(op, &access),
        ))
    }
    match (access.size, signed) {
        (1, false) => of::<u8>(access),
        (1, true) => of::<i8>(access),
        (2, false) => of::<u16>(access),
        (2, true) => of::<i16>(access),
        (4, false) => of::<u32>(access),
        (4, true) => of::<i32>(access),
        (8, _) => of::<u64>(access),
        _ => None,
    }
}

pub fn plain_store(access: Access) -> Option<Handler> {
    fn of<T: Value>(access: Access) -> Option<Handler> {
        Some(accelerated(
            #[inline(always)]
            move |lanes, op| lanes.store::<T>(op, &access),
        ))
    }
    match access.size {
        1 => of::<u8>(access),
        2 => of::<u16>(access),
        4 => of::<u32>(access),
        8 => of::<u64>(access),
        _ => None,
    }
}

/// Takes the turn if another block could reach the memory.
pub fn take_turn_for(lanes: &mut Lanes, addresses: Slot, access: &Access) -> Outcome {
    let is_private = |address: u64| {
        let address = address.wrapping_add(access.offset);
        SHARED.contains(&address) || STACKS.contains(&address)
    };
    match lanes_of(lanes.active).all(|lane| is_private(lanes.row(addresses)[lane])) {
        true => Ok(()),
        false => lanes.take_turn(),
    }
}

/// A load that a thread may be spinning on.
fn polling_load(load: Handler, access: Access) -> Handler {
    Box::new(move |lanes, op| {
        take_turn_for(lanes, op.inputs[0], &access)?;
        lanes.observe(op.inputs[0]);
        load(lanes, op)?;
        fence(Ordering::Acquire);
        lanes.observe(op.output);
        Ok(())
    })
}

/// A store that another thread may be spinning on.
fn publishing_store(store: Handler, access: Access) -> Handler {
    Box::new(move |lanes, op| {
        take_turn_for(lanes, op.inputs[0], &access)?;
        fence(Ordering::Release);
        store(lanes, op)?;
        lanes.publish();
        Ok(())
    })
}
