//! Modules, their variables, and the properties of their kernels.

use std::ffi::{OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::{fs, slice};

use devrt_emulator::MULTIPROCESSORS;
use devrt_ptx::Cubin;

use super::{Out, c_string, offer, put, with_context, with_driver};
use crate::card::resident_blocks;
use crate::driver::refuse;
use crate::handles::Handle;
use crate::module::ELF_MAGIC;
use crate::status::{Error, Result, Status};

const MAX_THREADS_PER_BLOCK: c_int = 0;
const SHARED_SIZE_BYTES: c_int = 1;
const LOCAL_SIZE_BYTES: c_int = 3;
const NUM_REGS: c_int = 4;
const PTX_VERSION: c_int = 5;
const BINARY_VERSION: c_int = 6;
const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
const PREFERRED_SHARED_MEMORY_CARVEOUT: c_int = 9;

/// # Safety
/// `path` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoad(module: Out<Handle>, path: *const c_char) -> Status {
    with_context(|driver| {
        // SAFETY: the caller vouches for `path`.
        let path = OsStr::from_bytes(unsafe { c_string(path) }?.to_bytes());
        let image = fs::read(path).map_err(|_| Error::FileNotFound)?;
        put(module, || driver.load_module(&image))
    })
}

/// # Safety
/// `image` is null, a whole cubin, or PTX text that ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadData(module: Out<Handle>, image: *const c_char) -> Status {
    // SAFETY: the caller vouches for `image`.
    with_context(|driver| put(module, || driver.load_module(unsafe { extent(image) }?)))
}

/// The options steer NVIDIA's compiler, which is not run.
///
/// # Safety
/// As for [`cuModuleLoadData`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadDataEx(
    module: Out<Handle>,
    image: *const c_char,
    _option_count: c_uint,
    _options: *const c_int,
    _values: *const *mut c_void,
) -> Status {
    // SAFETY: the contract is the same.
    unsafe { cuModuleLoadData(module, image) }
}

/// The API passes no length: text ends at its NUL, and a cubin's headers say where it does.
///
/// # Safety
/// As for [`cuModuleLoadData`].
unsafe fn extent<'a>(image: *const c_char) -> Result<&'a [u8]> {
    // SAFETY: both kinds of image hold a NUL; a cubin has one in its identification bytes.
    let text = unsafe { c_string(image) }?.to_bytes();
    if !text.starts_with(ELF_MAGIC) {
        return Ok(text);
    }
    // SAFETY: the cubin is whole, and only bytes that its headers promise are asked for.
    let prefix = |length| unsafe { slice::from_raw_parts(image.cast(), length) };
    let length = Cubin::length(prefix).map_err(|error| refuse(Error::InvalidImage, error))?;
    Ok(prefix(length))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuModuleUnload(module: Handle) -> Status {
    with_driver(|driver| driver.unload_module(module))
}

/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleGetFunction(
    function: Out<Handle>,
    module: Handle,
    name: *const c_char,
) -> Status {
    with_driver(|driver| {
        // SAFETY: the caller vouches for `name`.
        let name = unsafe { c_string(name) }?.to_string_lossy();
        put(function, || driver.find_function(module, &name))
    })
}

/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleGetGlobal_v2(
    address: Out<u64>,
    bytes: Out<u64>,
    module: Handle,
    name: *const c_char,
) -> Status {
    with_driver(|driver| {
        // SAFETY: the caller vouches for `name`.
        let name = unsafe { c_string(name) }?.to_string_lossy();
        let variable = driver.modules.get(module)?.loaded.global(&name);
        let variable = variable.ok_or(Error::NotFound)?;
        offer(address, variable.start);
        offer(bytes, variable.end - variable.start);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuFuncGetAttribute(
    value: Out<u32>,
    attribute: c_int,
    function: Handle,
) -> Status {
    with_driver(|driver| {
        let function = driver.functions.get(function)?;
        let assembled = function.assembled.as_ref();
        put(value, || match attribute {
            MAX_THREADS_PER_BLOCK => Ok(function.kernel.max_threads()),
            SHARED_SIZE_BYTES => Ok(function.static_shared_bytes() as u32),
            LOCAL_SIZE_BYTES => Ok(assembled.and_then(|info| info.stack_bytes).unwrap_or(0)),
            NUM_REGS => Ok(assembled.map_or(0, |info| info.registers)),
            PTX_VERSION | BINARY_VERSION => Ok(driver.card.capability()),
            MAX_DYNAMIC_SHARED_SIZE_BYTES => Ok(function.dynamic_shared_limit()),
            _ => Err(Error::InvalidValue),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuFuncSetAttribute(function: Handle, attribute: c_int, value: u32) -> Status {
    with_driver(|driver| {
        let function = driver.functions.get(function)?;
        match attribute {
            MAX_DYNAMIC_SHARED_SIZE_BYTES => function.set_dynamic_shared_limit(value),
            // A hint about a cache that the emulator does not have.
            PREFERRED_SHARED_MEMORY_CARVEOUT => Ok(()),
            _ => Err(Error::InvalidValue),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuFuncGetParamInfo(
    function: Handle,
    index: usize,
    offset: Out<usize>,
    bytes: Out<usize>,
) -> Status {
    with_driver(|driver| {
        let function = driver.functions.get(function)?;
        let parameters = function.kernel.parameters();
        let parameter = parameters.get(index).ok_or(Error::InvalidValue)?;
        offer(offset, parameter.start);
        offer(bytes, parameter.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<u32>,
    function: Handle,
    threads: u32,
    dynamic_shared_bytes: u64,
) -> Status {
    with_driver(|driver| {
        let shared = driver.functions.get(function)?.static_shared_bytes();
        let shared = shared.saturating_add(dynamic_shared_bytes);
        put(blocks, || Ok(resident_blocks(threads, shared)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuOccupancyMaxPotentialBlockSize(
    grid: Out<u32>,
    block: Out<u32>,
    function: Handle,
    dynamic_shared_for: Option<extern "C" fn(u32) -> u64>,
    dynamic_shared_bytes: u64,
    thread_limit: u32,
) -> Status {
    with_driver(|driver| {
        let function = driver.functions.get(function)?;
        let most = match thread_limit {
            0 => function.kernel.max_threads(),
            limit => function.kernel.max_threads().min(limit),
        };
        let blocks_of = |threads| {
            let dynamic = dynamic_shared_for.map_or(dynamic_shared_bytes, |bytes| bytes(threads));
            resident_blocks(
                threads,
                dynamic.saturating_add(function.static_shared_bytes()),
            )
        };
        let sizes = (32..most).step_by(32).chain([most]);
        let best = sizes.max_by_key(|&threads| threads * blocks_of(threads));
        let best = best.unwrap_or(most);
        put(grid, || Ok(blocks_of(best) * MULTIPROCESSORS))?;
        put(block, || Ok(best))
    })
}
