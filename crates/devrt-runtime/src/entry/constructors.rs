//! What runs before a program's own constructors and destructors.

use crate::gpu::{Gpu, gpu_run_constructors, gpu_run_destructors};
use crate::role::Role;
use crate::{constructors, optimiser};

/// The host library takes the priority from the name's end. It looks for such names only in a
/// program that has constructors, so this costs others no launch.
#[unsafe(export_name = "__init_array_object_devrt_0$nvptx")]
#[unsafe(link_section = "common,protected")]
static FIRST_CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    constructors::start::<Gpu>();
}

/// The bodies of the two kernels that the plugin writes for AMD.
#[unsafe(export_name = "__devrt_run_constructors$amdgpu")]
extern "C" fn run_constructors() -> u32 {
    Role::MAIN.take::<Gpu>();
    gpu_run_constructors();
    optimiser::unknown_zero::<Gpu>()
}

#[unsafe(export_name = "__devrt_run_destructors$amdgpu")]
extern "C" fn run_destructors() -> u32 {
    Role::MAIN.take::<Gpu>();
    gpu_run_destructors();
    optimiser::unknown_zero::<Gpu>()
}
