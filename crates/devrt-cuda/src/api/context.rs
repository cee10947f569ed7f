//! Contexts and their limits.

use std::ffi::{c_int, c_uint, c_void};

use super::{Out, offer, put, with_context, with_device, with_driver};
use crate::handles::Handle;
use crate::status::{Error, Status};
use crate::sync::lock;

const LIMIT_STACK_SIZE: c_int = 0;
const LIMIT_PRINTF_FIFO_SIZE: c_int = 1;
const LIMIT_MALLOC_HEAP_SIZE: c_int = 2;

#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxGetState(
    device: c_int,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Status {
    with_device(device, |driver| {
        let primary = lock(&driver.contexts.primary_state);
        put(flags, || Ok(primary.flags))?;
        put(active, || Ok((primary.retained > 0).into()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxSetFlags_v2(device: c_int, flags: c_uint) -> Status {
    with_device(device, |driver| {
        lock(&driver.contexts.primary_state).flags = flags;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxRetain(context: Out<Handle>, device: c_int) -> Status {
    with_device(device, |driver| {
        put(context, || {
            lock(&driver.contexts.primary_state).retained += 1;
            Ok(driver.contexts.primary)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxRelease_v2(device: c_int) -> Status {
    with_device(device, |driver| driver.contexts.release_primary())
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxCreate_v2(context: Out<Handle>, _flags: c_uint, device: c_int) -> Status {
    with_device(device, |driver| put(context, || driver.contexts.create()))
}

/// The further parameters share out a real card's multiprocessors.
#[unsafe(no_mangle)]
pub extern "C" fn cuCtxCreate_v4(
    context: Out<Handle>,
    _parameters: *const c_void,
    flags: c_uint,
    device: c_int,
) -> Status {
    cuCtxCreate_v2(context, flags, device)
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxDestroy_v2(context: Handle) -> Status {
    with_driver(|driver| {
        driver.streams.synchronize();
        driver.contexts.destroy(context)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSetCurrent(context: Handle) -> Status {
    with_driver(|driver| driver.contexts.set_current(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxGetCurrent(context: Out<Handle>) -> Status {
    with_driver(|driver| put(context, || driver.contexts.current().or(Ok(Handle::NULL))))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxPushCurrent_v2(context: Handle) -> Status {
    with_driver(|driver| driver.contexts.push(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxPopCurrent_v2(context: Out<Handle>) -> Status {
    with_driver(|driver| {
        offer(context, driver.contexts.pop()?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxGetDevice(device: Out<c_int>) -> Status {
    with_context(|_| put(device, || Ok(0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSynchronize() -> Status {
    with_context(|driver| {
        driver.streams.synchronize();
        driver.releases.end().wait();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxGetLimit(value: Out<u64>, limit: c_int) -> Status {
    with_driver(|driver| {
        put(value, || match limit {
            LIMIT_STACK_SIZE => Ok(driver.device.stack_limit()),
            LIMIT_MALLOC_HEAP_SIZE => Ok(driver.device.heap_limit()),
            // Output is printed as it comes, so none is ever dropped.
            LIMIT_PRINTF_FIFO_SIZE => Ok(u64::MAX),
            _ => Err(Error::UnsupportedLimit),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSetLimit(limit: c_int, value: u64) -> Status {
    with_driver(|driver| {
        match limit {
            LIMIT_STACK_SIZE => driver.device.set_stack_limit(value),
            LIMIT_MALLOC_HEAP_SIZE => driver.device.set_heap_limit(value),
            LIMIT_PRINTF_FIFO_SIZE => {}
            _ => return Err(Error::UnsupportedLimit),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxEnablePeerAccess(_peer: Handle, _flags: c_uint) -> Status {
    with_driver(|_| Err(Error::PeerAccessUnsupported))
}
