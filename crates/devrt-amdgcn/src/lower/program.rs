//! Lowers a whole code object: its variables at once, and each function when it is first needed.

use std::collections::HashMap;
use std::sync::Arc;

use devrt_image::code_object::{CodeObject, Error, Kernel};
use devrt_simt::{Dialect, Function, KernelInfo, LaunchBounds, LazyBody, Program};

use super::function::lower_body;
use super::listing::Listing;
use super::state::{mode_bits, mode_bits_set_by};
use super::symbols::{Named, Symbols};
use super::unnamed;
use super::variables::variables;
use crate::decode::{Architecture, Decoder};

const MACHINE_CODE: Dialect = Dialect {
    listing: "machine code",
    has_addresses: true,
    switch: "s_setpc_b64",
};

/// A program, and what an emulator must know to load it.
pub struct Lowered {
    /// A kernel has its own name there, and its descriptor is the variable `NAME.kd`.
    pub program: Program,
    pub architecture: Architecture,
    /// The width of its waves.
    pub lanes: u32,
    pub kernels: Vec<KernelInfo>,
}

/// What all functions of a code object have in common.
pub struct Object {
    pub decoder: Decoder,
    pub symbols: Symbols,
    /// The MODE register, but for the bits that differ between kernels or that some code sets.
    pub mode: u64,
    pub varying_mode: u64,
    /// Whether scratch memory is a buffer, so that the stack pointer counts the bytes of all lanes.
    pub has_scratch_buffer: bool,
}

pub fn lower(image: &CodeObject) -> Result<Lowered, Error> {
    let decoder = decoder_for(image)?;
    let symbols = Symbols::of(image, &unnamed::starts(image, decoder));
    let code_of = |function: &Named| image.bytes(function.addresses.clone()).unwrap_or_default();
    let descriptors = || image.kernels.iter().map(|kernel| &kernel.descriptor);
    let mut modes = descriptors().map(|it| mode_bits(it.float_mode));
    let mode = modes.next().unwrap_or_default();
    let mut varying_mode = modes.fold(0, |varying, other| varying | other ^ mode);
    let mut addresses = Vec::new();
    for function in &symbols.functions {
        let mut starts = Vec::new();
        for (offset, decoded) in decoder.instructions(code_of(function)) {
            starts.push(function.addresses.start as u32 + offset as u32);
            varying_mode |= decoded.as_ref().map_or(0, mode_bits_set_by);
        }
        addresses.push(starts);
    }
    let object = Arc::new(Object {
        decoder,
        symbols,
        mode,
        varying_mode,
        has_scratch_buffer: descriptors().any(|it| it.registers.private_segment_buffer),
    });
    let kernels = HashMap::<_, _>::from_iter(image.kernels.iter().map(|it| (it.entry, it)));
    let lines = image.lines();
    let function = |(named, addresses): (&Named, Vec<u32>)| {
        let start = named.addresses.start;
        let kernel = kernels.get(&start).copied();
        let descriptor = kernel.map(|it| it.descriptor);
        let (object, code) = (object.clone(), code_of(named).to_vec());
        Function {
            name: named.name.clone(),
            is_kernel: kernel.is_some(),
            parameters: Vec::new(),
            bounds: kernel.map(bounds).unwrap_or_default(),
            shared_bytes: descriptor.map_or(0, |it| it.shared_bytes.into()),
            lines: addresses,
            sources: lines.of(named.addresses.clone()),
            body: LazyBody::new(move || {
                let listing = Listing::new(decoder, start, &code);
                lower_body(&object, &listing, descriptor.as_ref())
            }),
        }
    };
    let symbols = &object.symbols;
    let public = image.symbols.iter().filter(|it| it.is_public);
    let entries = image
        .kernels
        .iter()
        .map(|it| (&*it.metadata.name, it.entry));
    let name =
        |(name, address): (&str, u64)| Some((name.to_owned(), symbols.starting_at(address)?));
    let names = public.map(|it| (it.name, it.address)).chain(entries);
    Ok(Lowered {
        program: Program {
            dialect: MACHINE_CODE,
            functions: symbols
                .functions
                .iter()
                .zip(addresses)
                .map(function)
                .collect(),
            variables: variables(image, symbols)?,
            names: names.filter_map(name).collect(),
        },
        architecture: decoder.architecture,
        lanes: decoder.lanes,
        kernels: image.kernels.iter().map(kernel_info).collect(),
    })
}

fn decoder_for(image: &CodeObject) -> Result<Decoder, Error> {
    let processor = &image.target.processor;
    let architecture = Architecture::named(processor).ok_or_else(|| {
        let known = Architecture::ALL.map(Architecture::name).join(", ");
        Error(format!(
            "it is for {processor}; compile it for one of {known}"
        ))
    })?;
    let lanes = match the_only(image.kernels.iter().map(|it| it.descriptor.lanes)) {
        _ if architecture.is_gfx9() || image.kernels.is_empty() => architecture.lanes(),
        Some(lanes) => lanes,
        None => {
            let cure = "give -mwavefrontsize64 for all of its files, or for none";
            return Err(Error(format!("its waves have different widths; {cure}")));
        }
    };
    Ok(Decoder {
        architecture,
        lanes,
    })
}

/// The value that all of some have.
fn the_only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

fn bounds(kernel: &Kernel) -> LaunchBounds {
    LaunchBounds {
        max_threads: kernel.metadata.max_threads.map(|most| [most, 1, 1]),
        required_threads: kernel.metadata.required_threads,
    }
}

fn kernel_info(kernel: &Kernel) -> KernelInfo {
    let descriptor = &kernel.descriptor;
    KernelInfo {
        name: kernel.metadata.name.clone(),
        registers: kernel.metadata.vector_registers,
        shared_bytes: descriptor.shared_bytes.into(),
        stack_bytes: (!descriptor.has_dynamic_stack).then_some(descriptor.stack_bytes),
    }
}
