//! What differs between the vendors.

use devrt_llvm::{Builder, Function, Module, Place, Value};

use super::runtime::Entry;

/// Address spaces, which are the same for both.
pub const SHARED_MEMORY: u32 = 3;
pub const CONSTANT_MEMORY: u32 = 4;

pub const LARGEST_BLOCK: i64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
}

impl Vendor {
    pub fn of(module: &Module) -> Option<Self> {
        let triple = module.triple();
        match triple.split('-').next()? {
            "nvptx64" => Some(Self::Nvidia),
            arch if arch.starts_with("amdg") => Some(Self::Amd),
            _ => None,
        }
    }
}

pub fn warp_size(kernel: Function) -> i64 {
    let features = kernel.attributes(Place::Function).text("target-features");
    let has_32_lanes = features.is_some_and(|list| list.contains("+wavefrontsize32"));
    match Vendor::of(kernel.module()) {
        Some(Vendor::Amd) if !has_32_lanes => 64,
        _ => 32,
    }
}

/// Whether the lanes of a warp share one program counter.
pub fn runs_in_lockstep(module: &Module) -> bool {
    const FIRST_INDEPENDENT: u32 = 70;
    let is_old = |sm| sm < FIRST_INDEPENDENT;
    Vendor::of(module) == Some(Vendor::Amd)
        || (module.functions().into_iter().find_map(compute_capability)).is_some_and(is_old)
}

/// On NVIDIA, 80 for `sm_80`.
pub fn compute_capability(function: Function) -> Option<u32> {
    let name = function.attributes(Place::Function).text("target-cpu")?;
    name.trim_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .ok()
}

/// The address space of ordinary variables.
pub fn global_memory(module: &Module) -> u32 {
    (Vendor::of(module) == Some(Vendor::Amd)).into()
}

/// Reads the hardware's number for the thread in its block.
pub fn thread<'m>(at: &Builder<'m>) -> Value<'m> {
    read(at, thread_register(at.module()))
}

pub fn is_thread(value: Value) -> bool {
    (value.as_call()).is_some_and(|call| call.callee_name() == thread_register(value.module()))
}

/// The block's number.
pub fn team<'m>(at: &Builder<'m>) -> Value<'m> {
    match Vendor::of(at.module()) {
        Some(Vendor::Amd) => read(at, "llvm.amdgcn.workgroup.id.x"),
        _ => read(at, "llvm.nvvm.read.ptx.sreg.ctaid.x"),
    }
}

const BLOCK_SIZE: &str = "llvm.nvvm.read.ptx.sreg.ntid.x";

pub fn block_size<'m>(at: &Builder<'m>) -> Value<'m> {
    size(at, BLOCK_SIZE, Entry::BlockSize)
}

pub fn is_block_size(value: Value) -> bool {
    value
        .as_call()
        .is_some_and(|call| match call.callee_name() {
            name if name == Entry::BlockSize.name() => call.operand(0).as_integer() == Some(0),
            name => name == BLOCK_SIZE,
        })
}

pub fn grid_size<'m>(at: &Builder<'m>) -> Value<'m> {
    size(at, "llvm.nvvm.read.ptx.sreg.nctaid.x", Entry::GridSize)
}

/// AMD keeps sizes among a kernel's arguments, whose layout the runtime knows.
fn size<'m>(at: &Builder<'m>, register: &str, entry: Entry) -> Value<'m> {
    match Vendor::of(at.module()) {
        Some(Vendor::Amd) => entry.call(at, &[at.module().integer(32).constant(0)]),
        _ => read(at, register),
    }
}

fn thread_register(module: &Module) -> &'static str {
    match Vendor::of(module) {
        Some(Vendor::Amd) => "llvm.amdgcn.workitem.id.x",
        _ => "llvm.nvvm.read.ptx.sreg.tid.x",
    }
}

fn read<'m>(at: &Builder<'m>, intrinsic: &str) -> Value<'m> {
    let module = at.module();
    let function = module.declare(intrinsic, module.integer(32).function(&[]));
    at.call(function, &[]).value()
}
