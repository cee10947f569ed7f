//! Walks through a function, and hands each instruction to the method that knows it.

use std::collections::HashMap;

use devrt_image::code_object::Descriptor;
use devrt_simt::{Body, Builder, Flow, Kind, Unsupported};

use super::listing::Listing;
use super::ordering::Ordering;
use super::program::Object;
use super::registers::{self, Registers};
use super::values::Definitions;
use super::vector::Recent;
use crate::decode::{Architecture, Encoding, Instruction, Location, Special};

pub struct Lowering<'a> {
    pub object: &'a Object,
    pub listing: &'a Listing,
    /// If the function is a kernel.
    pub descriptor: Option<&'a Descriptor>,
    pub code: Builder,
    pub registers: Registers,
    pub definitions: Definitions,
    pub recent: Recent,
    pub ordering: Ordering<'a>,
    /// The segment that starts at each instruction that is branched to.
    pub labels: HashMap<usize, usize>,
    /// That of the current instruction.
    pub index: usize,
    /// After `s_set_gpr_idx_on`: a bit for each operand that is indexed.
    pub indexed_operands: Option<u64>,
}

pub fn lower_body(
    object: &Object,
    listing: &Listing,
    descriptor: Option<&Descriptor>,
) -> Result<Body, Unsupported> {
    let mut lowering = Lowering {
        object,
        listing,
        descriptor,
        code: Builder::for_wave(registers::file()),
        registers: Registers::default(),
        definitions: Definitions::default(),
        recent: Recent::default(),
        ordering: Ordering::new(object.decoder.architecture, listing),
        labels: HashMap::new(),
        index: 0,
        indexed_operands: None,
    };
    lowering.body()?;
    lowering.code.finish()
}

impl Lowering<'_> {
    fn body(&mut self) -> Result<(), Unsupported> {
        self.reserve_labels();
        if let Some(descriptor) = self.descriptor {
            self.start_kernel(descriptor);
        }
        for (index, decoded) in self.listing.instructions.iter().enumerate() {
            self.index = index;
            self.reach_label();
            self.code.begin_instruction(index as u32);
            match decoded {
                Ok(instruction) if self.instruction(instruction).is_some() => {}
                Ok(Instruction { mnemonic, .. }) => {
                    self.stop(format!("unsupported instruction `{mnemonic}`"));
                }
                Err(error) => self.stop(format!("unsupported instruction: {error}")),
            }
            if !self.code.is_within_limits() {
                return Err(Unsupported::Size);
            }
        }
        self.stop("the end of a function was reached, which the compiler held impossible".into());
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction) -> Option<()> {
        use Encoding::*;
        use Special::{ExitingWave, LdsDirect};
        let mut places = instruction.sources.iter().map(|it| it.location);
        if places.any(|it| matches!(it, Location::Special(ExitingWave | LdsDirect))) {
            return None;
        }
        self.heed_mark(instruction);
        if let Some((order, scope)) = self.ordering.of_fence(self.index) {
            self.code.perform(Kind::Fence(order, scope), &[]);
            return Some(());
        }
        match instruction.encoding {
            Sop1 | Sop2 | Sopc | Sopk | Sopp => (self.control(instruction))
                .or_else(|| self.scalar(instruction))
                .or_else(|| self.state(instruction))
                .or_else(|| self.scalar_indexing(instruction)),
            Smem => (self.state(instruction)).or_else(|| self.memory(instruction)),
            Ds | Flat | Mubuf => (self.permute(instruction)).or_else(|| self.memory(instruction)),
            Opaque => None,
            _ if let Some(operands) = self.indexed_operands => {
                self.indexed_move(instruction, operands)
            }
            Vop1 | Vop2 | Vopc | Sdwa | Vop3 | Vop3p | Vopd => self.vector(instruction),
        }
    }

    /// Stops a kernel that gets here.
    pub(super) fn stop(&mut self, message: String) {
        self.code.perform(Kind::Missing(message.into()), &[]);
        self.depart(Flow::Exit, &[], &[]);
    }

    pub(super) fn architecture(&self) -> Architecture {
        self.object.decoder.architecture
    }

    /// How many a wave has.
    pub(super) fn lanes(&self) -> u32 {
        self.object.decoder.lanes
    }
}
