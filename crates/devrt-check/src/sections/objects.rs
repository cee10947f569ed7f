//! Finds the object on the host that an item is part of.
//!
//! Invariant: an object is never taken to be smaller than it is.

use std::ops::Range;

use devrt_hooks::directive::{Item, MapType};
use devrt_hooks::host_code;
use devrt_hooks::memory::HostMemory;

use super::files::Files;

const PAGE: u64 = 4096;

pub struct Object {
    pub range: Range<u64>,
    pub storage: Storage,
}

#[derive(PartialEq)]
pub enum Storage {
    Heap,
    Freed,
    Variable(String),
    /// It is somewhere in this frame of the stack.
    Frame,
}

pub struct Objects {
    memory: &'static dyn HostMemory,
    files: Files,
}

impl Objects {
    pub fn new(memory: &'static dyn HostMemory) -> Self {
        let files = Files::default();
        Self { memory, files }
    }

    /// A pointer may be shifted out of its object, so that indices start at another number than 0.
    /// So an item's base counts only if it is the very variable named, or the start is in nothing.
    pub fn behind(&self, item: &Item) -> Option<Object> {
        let at_start = self.holding(item.start);
        let is_in_heap = at_start
            .as_ref()
            .is_some_and(|it| it.storage == Storage::Heap);
        let is_indirect = item.map_type.has_any(MapType::POINTER_AND_OBJECT);
        if is_in_heap || is_indirect || item.base == item.start {
            return at_start;
        }
        let is_meant = |object: &Object| match &object.storage {
            Storage::Variable(name) => object.range.start == item.base && is_section_of(item, name),
            Storage::Heap => {
                let is_vacant = is_in_main_heap(item.start)
                    && (at_start.as_ref()).is_none_or(|it| it.storage == Storage::Freed);
                is_vacant && object.range.start == item.base
            }
            Storage::Freed | Storage::Frame => false,
        };
        self.holding(item.base).filter(is_meant).or(at_start)
    }

    fn holding(&self, address: u64) -> Option<Object> {
        if let Some(block) = self.memory.block_holding(address) {
            // Elsewhere, freed memory may have gone back to the system and come again by `mmap`.
            if !block.is_freed || is_in_main_heap(address) {
                let storage = if block.is_freed {
                    Storage::Freed
                } else {
                    Storage::Heap
                };
                let range = block.range;
                return Some(Object { range, storage });
            }
        }
        self.on_stack(address).or_else(|| self.global(address))
    }

    fn on_stack(&self, address: u64) -> Option<Object> {
        (address > &raw const address as u64).then_some(())?;
        let frames = self.memory.frames();
        let frame = frames.iter().find(|it| it.range.contains(&address))?;
        let locals = self.files.locals_at(frame.code);
        let holders = locals.iter().map(|local| (local.range_in(frame), local));
        let holders = holders.filter(|(range, _)| range.contains(&address));
        Some(
            match holders.max_by_key(|(range, _)| range.end - range.start) {
                Some((range, local)) => Object {
                    range,
                    storage: Storage::Variable(local.name.clone()),
                },
                None => Object {
                    range: frame.range.clone(),
                    storage: Storage::Frame,
                },
            },
        )
    }

    fn global(&self, address: u64) -> Option<Object> {
        let place = host_code(address)?;
        let (range, name) = self.files.symbol_at(&place)?;
        let bias = address.wrapping_sub(place.address);
        Some(Object {
            range: range.start.wrapping_add(bias)..range.end.wrapping_add(bias),
            storage: Storage::Variable(name),
        })
    }
}

/// Whether it is written `variable[first:length]`, with no further step that could leave it.
fn is_section_of(item: &Item, variable: &str) -> bool {
    let plain = variable.rsplit([':', '.']).next().unwrap_or(variable);
    let rest = item.name.and_then(|name| name.text.strip_prefix(plain));
    rest.is_some_and(|rest| rest.starts_with('[') && rest.find(']') == Some(rest.len() - 1))
}

/// Whether it lies in the part of the heap that `brk` grows.
fn is_in_main_heap(address: u64) -> bool {
    /// Its place in `/proc/self/stat`, counted from the field after the command's name.
    const START_OF_HEAP: usize = 44;
    let start = || {
        let status = std::fs::read_to_string("/proc/self/stat").ok()?;
        let mut fields = status.rsplit_once(')')?.1.split_whitespace();
        fields.nth(START_OF_HEAP)?.parse::<u64>().ok()
    };
    // SAFETY: with 0 it changes nothing.
    let end = unsafe { libc::sbrk(0) } as u64;
    address < end && start().is_some_and(|start| start <= address)
}

pub fn is_in_address_space(range: &Range<u64>) -> bool {
    let start = range.start / PAGE * PAGE;
    let bytes = (range.end - start).min(1 << 62);
    // SAFETY: with this flag it only looks the pages up.
    let status = unsafe { libc::msync(start as _, bytes as usize, libc::MS_ASYNC) };
    status == 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
}
