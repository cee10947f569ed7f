//! A loaded program: where its variables lie, and what its constants are.

use std::sync::Arc;

use devrt_simt::{
    Constant, Datum, FunctionId, Home, KernelInfo, MachineFunction, Program, Symbol, Variable,
};

use super::machine_calls::MachineCalls;
use crate::card::{Card, MAX_SHARED_BYTES};
use crate::extent::Origin;
use crate::memory::{Fill, Memory, MemoryError, SharedVariable};

/// The card that a program is for, and what the vendor's tools made of it, if they have seen it.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub model: Card,
    pub kernels: Vec<KernelInfo>,
    pub functions: Vec<MachineFunction>,
}

/// Its variables are freed when it is dropped.
pub struct Image {
    pub program: Arc<Program>,
    pub card: Card,
    pub memory: Arc<Memory>,
    /// The first is the dynamic shared memory.
    pub shared: Vec<SharedVariable>,
    pub shared_names: Vec<String>,
    pub machine_calls: MachineCalls,
    pub assembled: Vec<KernelInfo>,
    /// The generic address of each variable, unless it is undefined or too large for its space.
    addresses: Vec<Option<u64>>,
}

impl Image {
    pub fn load(
        memory: Arc<Memory>,
        program: Program,
        target: Target,
    ) -> Result<Self, MemoryError> {
        let card = target.model;
        if !card.layout.is_valid() {
            return Err(MemoryError::InvalidAddress(format!(
                "the card's layout is {:x?}; its parts must start at different multiples of 2^40 below 2^44",
                card.layout
            )));
        }
        let dynamic = program
            .variables
            .iter()
            .find(|it| it.home == Home::DynamicShared);
        let dynamic = SharedVariable {
            name: dynamic
                .map(|variable| variable.name.clone())
                .or(card.runs_wave_code.then(|| "LDS".to_owned()))
                .unwrap_or_default(),
            size: None,
            offset: 0,
        };
        let mut image = Self {
            addresses: Vec::new(),
            shared: vec![dynamic],
            shared_names: Vec::new(),
            machine_calls: MachineCalls::new(&program, &target.functions),
            assembled: target.kernels,
            card,
            memory,
            program: Arc::new(program),
        };
        image.addresses = place_linked(&image.program.variables, &image.memory)?;
        for (variable, address) in image.program.variables.iter().zip(&mut image.addresses) {
            if address.is_none() {
                *address = place(variable, &card, &image.memory, &mut image.shared)?;
            }
        }
        image.shared_names = image.shared.iter().map(|it| it.name.clone()).collect();
        for (variable, address) in image.program.variables.iter().zip(&image.addresses) {
            if let Some(address) = address.filter(|_| !variable.home.is_shared()) {
                image.initialise(variable, address)?;
            }
        }
        Ok(image)
    }

    /// `None` for the address of a variable that has none.
    pub fn value_of(&self, constant: Constant) -> Option<u64> {
        let card = &self.card;
        Some(match constant {
            Constant::Bits(bits) => bits,
            Constant::Address { symbol, generic } => self.address(symbol, generic)?,
            Constant::SharedStart => card.layout.shared,
            Constant::ScratchStart => card.layout.stacks,
            Constant::ParametersStart => card.layout.parameters,
            Constant::Multiprocessors => card.multiprocessors.into(),
            Constant::WarpsPerMultiprocessor => {
                (card.threads_per_multiprocessor / card.lanes()).into()
            }
        })
    }

    /// The device function at an address.
    pub fn callee_at(&self, address: u64) -> Option<FunctionId> {
        let id = self.card.layout.function_at(address)?;
        (!self.program.functions.get(id.0)?.is_kernel).then_some(id)
    }

    /// The generic address, or else the one within the symbol's own space.
    pub fn address(&self, symbol: Symbol, generic: bool) -> Option<u64> {
        let layout = &self.card.layout;
        match symbol {
            Symbol::Function(id) => Some(layout.function_address(id)),
            Symbol::Variable(id) => {
                let relative = !generic && self.program.variables[id.0].home.is_shared();
                Some(self.addresses[id.0]? - if relative { layout.shared } else { 0 })
            }
        }
    }

    fn initialise(&self, variable: &Variable, start: u64) -> Result<(), MemoryError> {
        for piece in &variable.initializer {
            let at = start + piece.offset;
            match &piece.datum {
                Datum::Bytes(bytes) => self.memory.write(at, bytes)?,
                Datum::Address {
                    symbol,
                    addend,
                    generic,
                    bytes,
                } => {
                    let address = self.address(*symbol, *generic).unwrap_or(0);
                    let address = address.wrapping_add_signed(*addend).to_le_bytes();
                    self.memory.write(at, &address[bytes.clone()])?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        for &address in self.addresses.iter().flatten() {
            if !self.card.layout.is_shared(address) {
                // Nothing else can free a variable, so this cannot fail.
                self.memory.free(address, |_| true).ok();
            }
        }
    }
}

fn place(
    variable: &Variable,
    card: &Card,
    memory: &Memory,
    shared: &mut Vec<SharedVariable>,
) -> Result<Option<u64>, MemoryError> {
    let name = variable.name.as_str();
    match variable.home {
        Home::DynamicShared => Ok(Some(card.layout.shared_address(0))),
        Home::Shared { offset } => {
            let address = card.layout.shared_address(shared.len());
            let fits = variable.size <= MAX_SHARED_BYTES.into() && card.layout.is_shared(address);
            Ok(fits.then(|| {
                shared.push(SharedVariable {
                    name: name.to_owned(),
                    size: Some(variable.size),
                    offset,
                });
                address
            }))
        }
        _ => origin(variable)
            .map(|origin| memory.allocate(variable.size, variable.align, origin, Fill::Zeros))
            .transpose(),
    }
}

/// The addresses of the variables that must stay as a linker arranged them.
fn place_linked(variables: &[Variable], memory: &Memory) -> Result<Vec<Option<u64>>, MemoryError> {
    let piece = |variable: &Variable| {
        let start = variable.linked_at?;
        Some((start..start.checked_add(variable.size)?, origin(variable)?))
    };
    let pieces = Vec::from_iter(variables.iter().filter_map(piece));
    let start = match variables.iter().map(|it| it.align).max() {
        Some(align) if !pieces.is_empty() => memory.allocate_together(&pieces, align)?,
        _ => 0,
    };
    let address = |variable| piece(variable).map(|(bytes, _)| start + bytes.start);
    Ok(variables.iter().map(address).collect())
}

/// `None` unless it needs an allocation.
fn origin(variable: &Variable) -> Option<Origin> {
    let name = variable.name.as_str().into();
    match variable.home {
        Home::Constant => Some(Origin::Constant(name)),
        Home::Managed => Some(Origin::Managed(name)),
        Home::Global => Some(Origin::Variable(name)),
        Home::Shared { .. } | Home::DynamicShared | Home::Undefined => None,
    }
}
