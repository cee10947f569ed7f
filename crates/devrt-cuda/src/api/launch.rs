//! `cuLaunchKernel` and its two ways of passing parameters.

use std::ffi::c_void;
use std::slice;

use super::{bytes, with_driver};
use crate::handles::Handle;
use crate::launch::Request;
use crate::module::Function;
use crate::status::{Error, Result, Status};

const EXTRA_END: usize = 0;
const EXTRA_BUFFER_POINTER: usize = 1;
const EXTRA_BUFFER_SIZE: usize = 2;

/// # Safety
/// `each` is null or holds a pointer to the value of each parameter. `extra` is null or holds
/// pairs of a key and a pointer, up to a null key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared_bytes: u32,
    stream: Handle,
    each: *const *const c_void,
    extra: *const *const c_void,
) -> Status {
    with_driver(|driver| {
        let function = driver.functions.get(function)?;
        let parameters = match (each.is_null(), extra.is_null()) {
            // SAFETY: the caller vouches for `each`.
            (false, true) => unsafe { gather(&function, each) }?,
            // SAFETY: the caller vouches for `extra`.
            (true, false) => unsafe { packed(&function, extra) }?,
            (true, true) => Vec::new(),
            (false, false) => return Err(Error::InvalidValue),
        };
        let request = Request {
            function,
            grid: [grid_x, grid_y, grid_z],
            block: [block_x, block_y, block_z],
            dynamic_shared_bytes,
            parameters,
        };
        driver.launch(request, stream)
    })
}

/// # Safety
/// `each` holds a pointer to the value of each of the function's parameters.
unsafe fn gather(function: &Function, each: *const *const c_void) -> Result<Vec<u8>> {
    let places = function.kernel.parameters();
    // SAFETY: there is one pointer for each parameter.
    let values = unsafe { slice::from_raw_parts(each, places.len()) };
    let mut buffer = vec![0; function.parameter_bytes()];
    for (place, &value) in places.iter().zip(values) {
        // SAFETY: the value has the size of its parameter.
        buffer[place.clone()].copy_from_slice(unsafe { bytes(value, place.len()) }?);
    }
    Ok(buffer)
}

/// The buffer that `extra` describes, without any padding after the last parameter.
///
/// # Safety
/// As for [`cuLaunchKernel`], and `extra` is not null.
unsafe fn packed(function: &Function, extra: *const *const c_void) -> Result<Vec<u8>> {
    // SAFETY: the list is read no further than its null key.
    let word = |index| unsafe { extra.add(index).read() };
    let (mut buffer, mut size) = (std::ptr::null(), 0);
    for pair in 0.. {
        match word(2 * pair).addr() {
            EXTRA_END => break,
            EXTRA_BUFFER_POINTER => buffer = word(2 * pair + 1),
            EXTRA_BUFFER_SIZE => {
                // SAFETY: this key's value points to a `size_t`.
                let given = unsafe { word(2 * pair + 1).cast::<usize>().as_ref() };
                size = *given.ok_or(Error::InvalidValue)?;
            }
            _ => return Err(Error::InvalidValue),
        }
    }
    // SAFETY: the buffer has at least `size` bytes.
    Ok(unsafe { bytes(buffer, size.min(function.parameter_bytes())) }?.to_vec())
}
