//! Allocating, registering and freeing memory.

use std::ffi::{c_uint, c_void};

use devrt_emulator::Device;

use super::{Out, address, offer, put, with_context, with_driver};
use crate::handles::Handle;
use crate::status::{Error, Status};

#[unsafe(no_mangle)]
pub extern "C" fn cuMemAlloc_v2(start: Out<u64>, bytes: u64) -> Status {
    with_context(|driver| put(start, || driver.allocate(Device::allocate, bytes)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemAllocAsync(start: Out<u64>, bytes: u64, stream: Handle) -> Status {
    with_driver(|driver| {
        driver.streams.get(stream)?;
        put(start, || driver.allocate(Device::allocate, bytes))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemAllocHost_v2(start: Out<u64>, bytes: u64) -> Status {
    with_context(|driver| put(start, || driver.allocate(Device::allocate_host, bytes)))
}

/// All pinned memory is portable and mapped, as under unified addressing.
#[unsafe(no_mangle)]
pub extern "C" fn cuMemHostAlloc(start: Out<u64>, bytes: u64, _flags: c_uint) -> Status {
    cuMemAllocHost_v2(start, bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemAllocManaged(start: Out<u64>, bytes: u64, _flags: c_uint) -> Status {
    cuMemAllocHost_v2(start, bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemFree_v2(start: u64) -> Status {
    with_driver(|driver| driver.free(start))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemFreeHost(start: *mut c_void) -> Status {
    cuMemFree_v2(address(start))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemFreeAsync(start: u64, stream: Handle) -> Status {
    with_driver(|driver| driver.free_in_order(start, &driver.streams.get(stream)?))
}

/// # Safety
/// The range stays readable and writable until it is unregistered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemHostRegister_v2(
    start: *mut u8,
    bytes: u64,
    _flags: c_uint,
) -> Status {
    with_context(|driver| {
        if start.is_null() || bytes == 0 {
            return Err(Error::InvalidValue);
        }
        // SAFETY: the caller vouches for the range.
        let registered = unsafe { driver.device.register_host(start, bytes) };
        registered.map_err(|_| Error::AlreadyRegistered)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemHostUnregister(start: *mut c_void) -> Status {
    with_driver(|driver| {
        // The program may unmap the memory as soon as this returns.
        driver.streams.synchronize();
        let unregistered = driver.device.free(address(start));
        unregistered.map_err(|_| Error::NotRegistered)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemHostGetDevicePointer_v2(
    on_device: Out<u64>,
    on_host: *mut c_void,
    _flags: c_uint,
) -> Status {
    with_driver(|driver| {
        let pinned = Some(address(on_host)).filter(|&start| driver.is_pinned(start));
        put(on_device, || pinned.ok_or(Error::InvalidValue))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemGetAddressRange_v2(start: Out<u64>, bytes: Out<u64>, inside: u64) -> Status {
    with_driver(|driver| {
        let range = driver.device.allocation(inside).ok_or(Error::NotFound)?;
        offer(start, range.start);
        offer(bytes, range.end - range.start);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemGetInfo_v2(free: Out<u64>, total: Out<u64>) -> Status {
    with_context(|driver| {
        offer(free, driver.device.free_bytes());
        offer(total, driver.memory_bytes);
        Ok(())
    })
}
