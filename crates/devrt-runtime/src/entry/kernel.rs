//! Kernel entry and exit, and the functions that the OpenMPOpt pass inserts calls to. Those are
//! marked `inline(never)`, and each is called here by its public name, so that it is imported.

use super::{At, plugin, regions, role};
use crate::environment::{KernelEnvironment, Mode};
use crate::gpu::Gpu;
use crate::outlined::{Argument, Function, Wrapper};
use crate::platform::Platform;
use crate::role::Hint;
use crate::storage::Slot;
use crate::versions::Launch;
use crate::{kernel, locals};

const RUN_USER_CODE: i32 = -1;

export! {
    fn __kmpc_target_init(environment: &KernelEnvironment, launch: Launch) -> i32 {
        if kernel::start::<Gpu>(environment, launch) {
            return RUN_USER_CODE;
        }
        if environment.runtime_runs_workers != 0 {
            serve();
        }
        Gpu::thread_id() as i32
    }

    fn __kmpc_target_deinit() {
        if __kmpc_is_spmd_exec_mode() == 0 {
            kernel::dismiss_workers();
        }
        locals::finish_kernel::<Gpu>();
    }

    #[inline(never)]
    fn __kmpc_kernel_parallel(region: &mut Option<Wrapper>) -> bool {
        kernel::join_published_region::<Gpu>(region)
    }

    #[inline(never)]
    "weak" fn __kmpc_kernel_end_parallel() {
        kernel::leave_published_region::<Gpu>();
    }

    #[inline(never)]
    fn __kmpc_barrier_simple_generic(_: At, _: u32) {
        Gpu::block_barrier();
    }

    #[inline(never)]
    fn __kmpc_barrier_simple_spmd(_: At, _: u32) {
        Gpu::aligned_barrier();
    }

    /// In a converted kernel, the OpenMPOpt pass calls this to leave a write to thread 0, and adds a
    /// barrier only after the write. Other threads may still have to read the old value.
    #[inline(never)]
    fn __kmpc_get_hardware_thread_id_in_block() -> u32 {
        if plugin::guarded_writes_wait() && role().sequential_mode() == Some(Mode::Converted) {
            __kmpc_barrier_simple_spmd(None, 0);
        }
        Gpu::thread_id()
    }

    #[inline(never)]
    fn __kmpc_get_hardware_num_threads_in_block() -> u32 {
        Gpu::block_size()
    }

    #[inline(never)]
    "weak" fn __kmpc_get_warp_size() -> u32 {
        Gpu::warp_size()
    }

    /// Folded where all kernels that reach the call agree.
    #[inline(never)]
    fn __kmpc_is_spmd_exec_mode() -> u8 {
        let role = role();
        match role.sequential_mode() {
            Some(mode) => (mode != Mode::Generic).into(),
            None => (role.thread_limit::<Gpu>() == Gpu::block_size()).into(),
        }
    }

    fn __kmpc_get_shared_variables(arguments: &mut *const Slot<Argument>) {
        *arguments = kernel::published_arguments();
    }

    "inline" fn __kmpc_global_thread_num(_: At) -> Hint {
        Hint::of(role())
    }

    fn __kmpc_parallel_level(_: At, _: u32) -> u16 {
        role().level::<Gpu>() as u16
    }

    /// Only the host acts on these.
    fn __kmpc_push_num_teams(_: At, _: u32, _teams: i32, _thread_limit: i32) {}
    fn __kmpc_push_proc_bind(_: At, _: u32, _policy: i32) {}

    fn __kmpc_begin_sharing_variables(arguments: &mut *const Slot<Argument>, count: usize) {
        *arguments = kernel::room_for_arguments::<Gpu>(count);
    }

    fn __kmpc_end_sharing_variables() {}

    "inline" fn __kmpc_parallel_spmd(_: At, threads: i32, body: Function, arguments: *const Argument, count: usize) {
        regions::start(Hint::NONE, 1, threads, -1, body, None, arguments, count, 0);
    }
}

/// The workers' loop, which the OpenMPOpt pass may replace by one of its own.
fn serve() {
    let thread = __kmpc_get_hardware_thread_id_in_block();
    if thread + __kmpc_get_warp_size() >= __kmpc_get_hardware_num_threads_in_block() {
        return;
    }
    loop {
        __kmpc_barrier_simple_generic(None, 0);
        let mut region = None;
        let is_member = __kmpc_kernel_parallel(&mut region);
        let Some(wrapper) = region else { return };
        if is_member {
            wrapper(0, thread);
            __kmpc_kernel_end_parallel();
        }
        __kmpc_barrier_simple_generic(None, 0);
    }
}
