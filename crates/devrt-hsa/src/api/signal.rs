//! Signals. Every access is as strong as the strongest order.

use std::sync::Arc;
use std::time::Duration;

use devrt_driver::session::FAULT_STATUS;
use devrt_driver::{Core, Handle, QUERY_PATIENCE};

use super::{Out, put, with_runtime};
use crate::agent::TICKS_PER_SECOND;
use crate::runtime::Runtime;
use crate::signal::{Condition, Signal};
use crate::status::{Error, Status};

/// Takes the signal's value and the program's own pointer, and says whether to stay attached.
type Handler = extern "C" fn(i64, usize) -> bool;

/// For the functions that have no result code.
fn signal(handle: Handle) -> Arc<Signal> {
    let found = Runtime::get().and_then(|runtime| Ok(runtime.signals.get(handle)?));
    found
        .unwrap_or_else(|_| Core::get().stop(FAULT_STATUS, "a signal was used that does not exist"))
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_create(
    value: i64,
    _count: u32,
    _consumers: *const u64,
    signal: Out<Handle>,
) -> Status {
    put(signal, |it| Ok(it.signals.insert(Signal::new(value))))
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_signal_create(
    value: i64,
    count: u32,
    consumers: *const u64,
    _attributes: u64,
    signal: Out<Handle>,
) -> Status {
    hsa_signal_create(value, count, consumers, signal)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_destroy(signal: Handle) -> Status {
    with_runtime(|runtime| Ok(runtime.signals.remove(signal).map(drop)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_store_relaxed(handle: Handle, value: i64) {
    let doorbell = Runtime::get().and_then(|it| Ok((it, it.queues.get(handle.0 as u64)?)));
    match doorbell {
        Ok((runtime, queue)) => runtime.ring(&queue),
        Err(_) => signal(handle).store(value),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_store_screlease(handle: Handle, value: i64) {
    hsa_signal_store_relaxed(handle, value);
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_subtract_screlease(handle: Handle, value: i64) {
    signal(handle).add(value.wrapping_neg());
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_load_scacquire(handle: Handle) -> i64 {
    signal(handle).query()
}

/// It never spins, which would take a core from the kernel that it waits for.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_wait_scacquire(
    handle: Handle,
    condition: u32,
    operand: i64,
    ticks: u64,
) -> i64 {
    // A thread that waits with no limit shows the emulator that it will not end a kernel's spinning.
    let nanoseconds = ticks.checked_mul(1_000_000_000 / TICKS_PER_SECOND);
    let most = nanoseconds.map_or(Duration::MAX, Duration::from_nanos);
    match Condition::new(condition, operand) {
        Some(condition) => signal(handle).wait(condition, most.max(QUERY_PATIENCE)),
        None => signal(handle).value(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_signal_async_handler(
    signal: Handle,
    condition: u32,
    operand: i64,
    handler: Option<Handler>,
    data: usize,
) -> Status {
    with_runtime(|runtime| {
        let both = Condition::new(condition, operand).zip(handler);
        let (condition, handler) = both.ok_or(Error::InvalidArgument)?;
        let signal = runtime.signals.get(signal)?;
        attach(runtime, signal, condition, handler, data);
        Ok(())
    })
}

fn attach(
    runtime: &'static Runtime,
    signal: Arc<Signal>,
    condition: Condition,
    handler: Handler,
    data: usize,
) {
    signal.clone().once(condition, move |value| {
        runtime.follow_up(move || {
            if handler(value, data) {
                attach(runtime, signal, condition, handler, data);
            }
        });
    });
}
