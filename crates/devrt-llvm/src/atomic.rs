//! Atomic instructions, and the order that they give to the accesses round them.

use crate::{Instruction, ffi};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicKind {
    Load,
    Store,
    /// `atomicrmw`.
    Update,
    CompareExchange,
    Fence,
}

/// An atomic instruction that is more than relaxed.
#[derive(Clone, Copy)]
pub struct OrderedAtomic<'m> {
    pub instruction: Instruction<'m>,
    kind: AtomicKind,
    /// LLVM's numbers. They differ only for a comparison, whose second is that of a failure.
    orders: [u32; 2],
}

const RELAXED: u32 = 2;
const ACQUIRE: u32 = 4;
const RELEASE: u32 = 5;
const ACQUIRE_RELEASE: u32 = 6;
const SEQUENTIAL: u32 = 7;

impl<'m> OrderedAtomic<'m> {
    pub fn of(instruction: Instruction<'m>) -> Option<Self> {
        let raw = instruction.raw;
        // SAFETY: it is an instruction.
        let kind = match unsafe { ffi::LLVMGetInstructionOpcode(raw) } {
            27 => AtomicKind::Load,
            28 => AtomicKind::Store,
            55 => AtomicKind::Fence,
            56 => AtomicKind::CompareExchange,
            57 => AtomicKind::Update,
            _ => return None,
        };
        let getters = match kind {
            AtomicKind::CompareExchange => [
                ffi::LLVMGetCmpXchgSuccessOrdering,
                ffi::LLVMGetCmpXchgFailureOrdering,
            ],
            _ => [ffi::LLVMGetOrdering as unsafe extern "C" fn(_) -> _; 2],
        };
        // SAFETY: each takes an instruction of this kind.
        let orders = getters.map(|get| unsafe { get(raw) });
        (orders.iter().any(|&order| order > RELAXED)).then_some(Self {
            instruction,
            kind,
            orders,
        })
    }

    pub fn kind(self) -> AtomicKind {
        self.kind
    }

    pub fn acquires(self) -> bool {
        self.kind != AtomicKind::Store && self.has(&[ACQUIRE, ACQUIRE_RELEASE, SEQUENTIAL])
    }

    pub fn releases(self) -> bool {
        self.kind != AtomicKind::Load && self.has(&[RELEASE, ACQUIRE_RELEASE, SEQUENTIAL])
    }

    pub fn is_sequentially_consistent(self) -> bool {
        self.has(&[SEQUENTIAL])
    }

    /// Takes its order away. Nothing is left of a fence.
    pub fn relax(self) {
        let raw = self.instruction.raw;
        self.instruction.module.note_change();
        match self.kind {
            AtomicKind::Fence => self.instruction.remove(),
            // SAFETY: it is a `cmpxchg`.
            AtomicKind::CompareExchange => unsafe {
                ffi::LLVMSetCmpXchgSuccessOrdering(raw, RELAXED);
                ffi::LLVMSetCmpXchgFailureOrdering(raw, RELAXED);
            },
            // SAFETY: it is a load, a store or an `atomicrmw`.
            _ => unsafe { ffi::LLVMSetOrdering(raw, RELAXED) },
        }
    }

    fn has(self, orders: &[u32]) -> bool {
        self.orders.iter().any(|order| orders.contains(order))
    }
}
