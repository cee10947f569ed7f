//! OpenMP's allocators. Every memory space is the device heap; the traits with an effect there are
//! alignment, pool size and fallback.

use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;
use crate::{controls, debug, pages};

/// An `omp_allocator_handle_t`. One made by `create` is `FIRST_CREATED` plus the number of the
/// page that holds it, which is short enough to be a control variable.
pub type Handle = usize;

const NULL_ALLOCATOR: Handle = 0;
const DEFAULT_ALLOCATOR: Handle = 1;
const FIRST_CREATED: Handle = 1024;

#[repr(C)]
pub struct Trait {
    key: u32,
    value: usize,
}

const KEY_ALIGNMENT: u32 = 2;
const KEY_POOL_SIZE: u32 = 4;
const KEY_FALLBACK: u32 = 5;
const KEY_FALLBACK_DATA: u32 = 6;
const LAST_KEY: u32 = 14;
const VALUE_DEFAULT: usize = usize::MAX;
const FALLBACK_DEFAULT_MEMORY: usize = 11;
const FALLBACK_NULL: usize = 12;
const FALLBACK_ABORT: usize = 13;
const FALLBACK_ALLOCATOR: usize = 14;

#[repr(C)]
struct Allocator {
    alignment: usize,
    pool_size: u64,
    fallback: usize,
    fallback_allocator: Handle,
    used: Slot<u64>,
}

/// Precedes each block.
#[repr(C, align(16))]
struct Header {
    start: *mut u8,
    size: usize,
    /// The one that was asked, which `omp_realloc` asks again.
    requested: Handle,
    /// The one whose pool the block counts against.
    charged: Handle,
}

/// Returns the null allocator for traits that make no sense, or if there are thousands already.
pub fn create<P: Platform>(traits: &[Trait]) -> Handle {
    P::forbid_spmd_conversion();
    let mut allocator = Allocator {
        alignment: 1,
        pool_size: u64::MAX,
        fallback: FALLBACK_DEFAULT_MEMORY,
        fallback_allocator: NULL_ALLOCATOR,
        used: Slot::new(0),
    };
    for &Trait { key, value } in traits {
        match key {
            1..=LAST_KEY if value == VALUE_DEFAULT => {}
            KEY_ALIGNMENT => allocator.alignment = value,
            KEY_POOL_SIZE => allocator.pool_size = value as u64,
            KEY_FALLBACK => allocator.fallback = value,
            KEY_FALLBACK_DATA => allocator.fallback_allocator = value,
            1..=LAST_KEY => {}
            _ => return NULL_ALLOCATOR,
        }
    }
    let has_fallback = match allocator.fallback {
        FALLBACK_DEFAULT_MEMORY | FALLBACK_NULL | FALLBACK_ABORT => true,
        FALLBACK_ALLOCATOR => allocator.fallback_allocator != NULL_ALLOCATOR,
        _ => false,
    };
    if !has_fallback || !allocator.alignment.is_power_of_two() {
        return NULL_ALLOCATOR;
    }
    let Some(page) = pages::claim::<P>(pages::PAGE_COUNT) else {
        return NULL_ALLOCATOR;
    };
    // SAFETY: the page is ours, and larger than an allocator.
    unsafe { pages::page(page).cast::<Allocator>().write(allocator) };
    FIRST_CREATED + page
}

/// # Safety
/// The handle is predefined or is not used again.
pub unsafe fn destroy<P: Platform>(handle: Handle) {
    P::forbid_spmd_conversion();
    if let Some(allocator) = created(handle) {
        // SAFETY: `create` claimed the page.
        unsafe { pages::discard::<P, _>(allocator, size_of::<Allocator>()) };
    }
}

fn created(handle: Handle) -> Option<&'static Allocator> {
    // SAFETY: such a handle comes only from `create`, which filled the page.
    handle
        .checked_sub(FIRST_CREATED)
        .map(|page| unsafe { &*pages::page(page).cast() })
}

/// Null for a size of zero, and for a failure unless the allocator's fallback says otherwise.
pub fn allocate<P: Platform>(size: usize, mut alignment: usize, mut requested: Handle) -> *mut u8 {
    P::forbid_spmd_conversion();
    if size == 0 || !alignment.is_power_of_two() {
        return core::ptr::null_mut();
    }
    if requested == NULL_ALLOCATOR {
        requested = controls::current::<P>(Role::current::<P>()).allocator();
    }
    debug::report::<P>(debug::Kind::Allocations, c"omp_alloc, bytes", size as u64);
    let mut handle = requested;
    while let Some(allocator) = created(handle) {
        alignment = alignment.max(allocator.alignment);
        if allocator.reserve::<P>(size) {
            let block = from_heap::<P>(size, alignment, requested, handle);
            if !block.is_null() {
                return block;
            }
            allocator.give_back::<P>(size);
        }
        handle = match allocator.fallback {
            FALLBACK_NULL => return core::ptr::null_mut(),
            FALLBACK_ABORT => {
                debug::fail::<P>(c"an allocator with omp_atv_abort_fb is out of memory")
            }
            FALLBACK_ALLOCATOR => allocator.fallback_allocator,
            _ => DEFAULT_ALLOCATOR,
        };
    }
    from_heap::<P>(size, alignment, requested, handle)
}

pub fn allocate_zeroed<P: Platform>(
    count: usize,
    size: usize,
    alignment: usize,
    handle: Handle,
) -> *mut u8 {
    let bytes = count.saturating_mul(size);
    let block = allocate::<P>(bytes, alignment, handle);
    if !block.is_null() {
        // SAFETY: the block is new and has this size.
        unsafe { block.write_bytes(0, bytes) };
    }
    block
}

fn from_heap<P: Platform>(
    size: usize,
    alignment: usize,
    requested: Handle,
    charged: Handle,
) -> *mut u8 {
    let padding = size_of::<Header>() + alignment.saturating_sub(align_of::<Header>());
    let start = size
        .checked_add(padding)
        .map_or(core::ptr::null_mut(), P::malloc);
    if start.is_null() {
        return start;
    }
    let block = start.wrapping_add(size_of::<Header>());
    let block = block.wrapping_add(block.addr().wrapping_neg() & (alignment - 1));
    // SAFETY: the padding leaves room for a header before the aligned block.
    unsafe {
        block.cast::<Header>().sub(1).write(Header {
            start,
            size,
            requested,
            charged,
        })
    };
    block
}

/// # Safety
/// `block` is null or came from `allocate`, and is not used again.
pub unsafe fn release<P: Platform>(block: *mut u8) {
    P::forbid_spmd_conversion();
    if block.is_null() {
        return;
    }
    // SAFETY: `from_heap` wrote the header.
    let header = unsafe { block.cast::<Header>().sub(1).read() };
    if let Some(allocator) = created(header.charged) {
        allocator.give_back::<P>(header.size);
    }
    // SAFETY: `start` is what `malloc` returned.
    unsafe { P::free(header.start) };
}

/// # Safety
/// As for `release`, except that `block` stays valid if there is no memory for the new one.
pub unsafe fn reallocate<P: Platform>(block: *mut u8, size: usize, handle: Handle) -> *mut u8 {
    if block.is_null() {
        return allocate::<P>(size, 1, handle);
    }
    // SAFETY: `from_heap` wrote the header.
    let header = unsafe { block.cast::<Header>().sub(1).read() };
    let moved = allocate::<P>(
        size,
        1,
        if handle == NULL_ALLOCATOR {
            header.requested
        } else {
            handle
        },
    );
    if !moved.is_null() {
        // SAFETY: both blocks are live, distinct and at least this large.
        unsafe { moved.copy_from_nonoverlapping(block, size.min(header.size)) };
    }
    if !moved.is_null() || size == 0 {
        // SAFETY: the contract is the caller's.
        unsafe { release::<P>(block) };
    }
    moved
}

impl Allocator {
    fn reserve<P: Platform>(&self, size: usize) -> bool {
        loop {
            let used = self.used.load::<P>();
            if size as u64 > self.pool_size - used {
                return false;
            }
            if self.used.replace::<P>(used, used + size as u64) {
                return true;
            }
        }
    }

    fn give_back<P: Platform>(&self, size: usize) {
        self.used.fetch_add::<P>((size as u64).wrapping_neg());
    }
}
