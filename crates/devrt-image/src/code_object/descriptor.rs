//! The 64 bytes from which hardware starts a kernel.

use std::collections::HashMap;

use super::{CodeObject, Error, Kernel, KernelMetadata};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub shared_bytes: u32,
    /// For each lane.
    pub stack_bytes: u32,
    pub argument_bytes: u32,
    /// From the descriptor to the first instruction.
    pub entry_offset: i64,
    /// 32 or 64.
    pub lanes: u32,
    pub has_dynamic_stack: bool,
    pub float_mode: FloatMode,
    pub registers: InitialRegisters,
}

/// The first value of the MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    /// 0 is to nearest, 1 up, 2 down and 3 towards zero.
    pub round_32: u8,
    pub round_16_64: u8,
    /// Bit 0 keeps subnormal sources, and bit 1 subnormal results.
    pub subnormals_32: u8,
    pub subnormals_16_64: u8,
    /// A clamp turns NaN into zero.
    pub dx10_clamp: bool,
    pub ieee: bool,
    /// A half that overflows becomes the largest finite one.
    pub half_saturates: bool,
}

/// What registers hold at the start. The scalar ones that are asked for follow each other from
/// `s0`, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InitialRegisters {
    /// Four registers.
    pub private_segment_buffer: bool,
    /// Two registers, as are the next four.
    pub dispatch_packet: bool,
    pub queue: bool,
    pub arguments: bool,
    pub dispatch_id: bool,
    pub flat_scratch: bool,
    /// One register.
    pub private_segment_size: bool,
    /// So many words of the arguments, from the word `preload_offset`.
    pub preloaded_words: u8,
    pub preload_offset: u16,
    /// The number of the register at which the rest start, which may leave a gap. Each takes one.
    pub user_count: u8,
    pub workgroup_id: [bool; 3],
    pub workgroup_info: bool,
    /// The wave's offset in scratch memory, where hardware does not set up `flat_scratch` itself.
    pub private_segment: bool,
    /// How many of x, y and z the vector register `v0` holds, with 10 bits for each.
    pub thread_dimensions: u8,
}

impl Descriptor {
    pub const BYTES: usize = 64;

    pub fn parse(bytes: &[u8; Self::BYTES]) -> Self {
        let (words, _) = bytes.as_chunks();
        let word = |offset: usize| u32::from_le_bytes(words[offset / 4]);
        let bits = |offset, first: u32, count: u32| word(offset) >> first & ((1 << count) - 1);
        let flag = |offset, bit| bits(offset, bit, 1) != 0;
        let (resources_1, resources_2, properties) = (48, 52, 56);
        Self {
            shared_bytes: word(0),
            stack_bytes: word(4),
            argument_bytes: word(8),
            entry_offset: i64::from(word(20)) << 32 | i64::from(word(16)),
            lanes: if flag(properties, 10) { 32 } else { 64 },
            has_dynamic_stack: flag(properties, 11),
            float_mode: FloatMode {
                round_32: bits(resources_1, 12, 2) as u8,
                round_16_64: bits(resources_1, 14, 2) as u8,
                subnormals_32: bits(resources_1, 16, 2) as u8,
                subnormals_16_64: bits(resources_1, 18, 2) as u8,
                dx10_clamp: flag(resources_1, 21),
                ieee: flag(resources_1, 23),
                half_saturates: flag(resources_1, 26),
            },
            registers: InitialRegisters {
                private_segment_buffer: flag(properties, 0),
                dispatch_packet: flag(properties, 1),
                queue: flag(properties, 2),
                arguments: flag(properties, 3),
                dispatch_id: flag(properties, 4),
                flat_scratch: flag(properties, 5),
                private_segment_size: flag(properties, 6),
                preloaded_words: bits(properties, 16, 7) as u8,
                preload_offset: bits(properties, 23, 9) as u16,
                user_count: bits(resources_2, 1, 5) as u8,
                workgroup_id: [7, 8, 9].map(|bit| flag(resources_2, bit)),
                workgroup_info: flag(resources_2, 10),
                private_segment: flag(resources_2, 0),
                thread_dimensions: (bits(resources_2, 11, 2) as u8 + 1).min(3),
            },
        }
    }
}

/// Finds the descriptor of each kernel that the note lists.
pub(super) fn kernels(
    object: &CodeObject,
    listed: Vec<KernelMetadata>,
) -> Result<Vec<Kernel>, Error> {
    let addresses: HashMap<&str, u64> = (object.symbols.iter())
        .map(|symbol| (symbol.name, symbol.address))
        .collect();
    let locate = |symbol: &str| {
        let address = *addresses.get(symbol)?;
        let bytes = object.bytes(address..address + Descriptor::BYTES as u64)?;
        let descriptor = Descriptor::parse(bytes.first_chunk()?);
        let entry = address.checked_add_signed(descriptor.entry_offset)?;
        let is_code = object.section_at(entry)?.is_code;
        is_code.then_some((address, descriptor, entry))
    };
    let kernel = |metadata: KernelMetadata| {
        let name = &metadata.name;
        let (descriptor_address, descriptor, entry) = locate(&metadata.symbol)
            .ok_or_else(|| Error(format!("its kernel {name} has no usable descriptor")))?;
        Ok(Kernel {
            metadata,
            descriptor_address,
            descriptor,
            entry,
        })
    };
    listed.into_iter().map(kernel).collect()
}
