//! The few calls of the CUDA driver API that the instruction tests make.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr;

use libloading::Library;

use super::Shape;
use crate::offload::Failure;

type Handle = *mut c_void;

const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;

/// Looks up a driver function, calls it with arguments of the given types, and checks its status.
/// To be used in an `unsafe` block that vouches for those types and values.
macro_rules! call {
    ($driver:expr, $name:ident($($value:expr => $ty:ty),*)) => {
        match $driver.library.get::<unsafe extern "C" fn($($ty),*) -> c_int>(stringify!($name)) {
            Ok(function) => $driver.check(stringify!($name), function($($value),*)),
            Err(_) => Err(format!("the driver has no {}", stringify!($name))),
        }
    };
}

/// The first device, with its context current on the thread that opened it.
pub struct Driver {
    library: Library,
    device: c_int,
}

pub struct Module(Handle);

impl Driver {
    pub fn open() -> Result<Self, Failure> {
        // The first name is the emulator's. A machine with only NVIDIA's driver may lack it.
        // SAFETY: a CUDA driver's initialisers are sound to run.
        let library =
            unsafe { Library::new("libcuda.so").or_else(|_| Library::new("libcuda.so.1")) }
                .map_err(
                    |_| "no libcuda.so: run this under `devrt run`, or with NVIDIA's driver",
                )?;
        let mut driver = Self { library, device: 0 };
        let (mut device, mut context): (c_int, Handle) = (0, ptr::null_mut());
        // SAFETY: the types are those of cuda.h, and each pointer is to a live variable.
        unsafe {
            call!(driver, cuInit(0 => c_uint))?;
            call!(driver, cuDeviceGet(&mut device => *mut c_int, 0 => c_int))?;
            call!(driver, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int))?;
            call!(driver, cuCtxSetCurrent(context => Handle))?;
        }
        driver.device = device;
        Ok(driver)
    }

    /// The compute capability: 80 for `sm_80`.
    pub fn architecture(&self) -> Result<u32, Failure> {
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: the types are those of cuda.h, and `value` is live.
            unsafe {
                call!(self, cuDeviceGetAttribute(&mut value => *mut c_int, which => c_int, self.device => c_int))
            }
            .map(|()| value as u32)
        };
        Ok(10 * attribute(CAPABILITY_MAJOR)? + attribute(CAPABILITY_MINOR)?)
    }

    pub fn load(&self, ptx: &str) -> Result<Module, Failure> {
        let ptx = CString::new(ptx).map_err(|error| error.to_string())?;
        let mut module = ptr::null_mut();
        // SAFETY: the types are those of cuda.h, and the text ends in NUL.
        unsafe {
            call!(self, cuModuleLoadData(&mut module => *mut Handle, ptx.as_ptr() => *const c_char))
        }?;
        Ok(Module(module))
    }

    /// Runs a kernel whose one parameter is the address of a copy of `slots`, and copies them back.
    pub fn launch(
        &self,
        module: &Module,
        name: &str,
        shape: Shape,
        slots: &mut [u64],
    ) -> Result<(), Failure> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        let (host, bytes) = (slots.as_mut_ptr(), size_of_val(slots));
        let (mut kernel, mut buffer): (Handle, u64) = (ptr::null_mut(), 0);
        let Shape {
            grid,
            block,
            shared_bytes,
        } = shape;
        let null = ptr::null_mut();
        // SAFETY: the types are those of cuda.h, both buffers are `bytes` long, and the list of
        // parameters has the one entry that the kernel takes.
        unsafe {
            call!(self, cuModuleGetFunction(&mut kernel => *mut Handle, module.0 => Handle, name.as_ptr() => *const c_char))?;
            call!(self, cuMemAlloc_v2(&mut buffer => *mut u64, bytes => usize))?;
            call!(self, cuMemcpyHtoD_v2(buffer => u64, host => *mut u64, bytes => usize))?;
            let parameters = [&raw const buffer];
            call!(self, cuLaunchKernel(
                kernel => Handle,
                grid[0] => c_uint, grid[1] => c_uint, grid[2] => c_uint,
                block[0] => c_uint, block[1] => c_uint, block[2] => c_uint,
                shared_bytes => c_uint,
                null => Handle,
                parameters.as_ptr() => *const *const u64,
                null => Handle
            ))?;
            call!(self, cuCtxSynchronize())?;
            call!(self, cuMemcpyDtoH_v2(host => *mut u64, buffer => u64, bytes => usize))?;
            call!(self, cuMemFree_v2(buffer => u64))
        }
    }

    fn check(&self, function: &str, status: c_int) -> Result<(), Failure> {
        if status == 0 {
            return Ok(());
        }
        type Describe = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
        let mut text = ptr::null();
        // SAFETY: the type is that of cuda.h, and on success `text` points to a static string.
        let meaning = unsafe {
            match self.library.get::<Describe>("cuGetErrorString") {
                Ok(describe) if describe(status, &mut text) == 0 => CStr::from_ptr(text),
                _ => c"unknown error",
            }
        };
        Err(format!(
            "{function} failed with {status}: {}",
            meaning.to_string_lossy()
        ))
    }
}
