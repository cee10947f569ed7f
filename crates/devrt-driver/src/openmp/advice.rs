//! The cure for a fault or a warning, in the terms of the program's clauses and variables.

use devrt_emulator::{Fault, FaultKind, MAX_STACK_BYTES, Warning};

use super::Needs;
use crate::vendor::{LimitKind, Vendor};

pub fn likely_cure(fault: &Fault) -> Option<&'static str> {
    Some(match fault.kind {
        FaultKind::HostPointer | FaultKind::NullPointer => {
            "is a `map` clause missing? Mapping a pointer or a structure does not map the data \
             that it points to: name that too, as in `map(tofrom: p[0:n])`"
        }
        FaultKind::OutOfBounds => {
            "check the index, and that the length in the `map` clause or allocation covers it"
        }
        FaultKind::DivergentBarrier => {
            "move the barrier out of the branch, so that all threads reach the same one"
        }
        FaultKind::StackOverflow => {
            "unless the recursion is endless, raise the limit, up to 512 KiB: LIBOMPTARGET_STACK_SIZE=BYTES"
        }
        _ => return None,
    })
}

pub fn cure(warning: &Warning, vendor: &dyn Vendor) -> String {
    // With room to spare, since another order of threads may need a little more.
    let generous = |needed: u64, unit| (needed + needed / 4).next_multiple_of(unit);
    let setting = |variable, limit, bytes: u64| match Needs::of_loaded_files(vendor).offloads() {
        true => format!("set {variable}={bytes}"),
        false => format!("call {}", vendor.call_to_set(limit, bytes)),
    };
    match *warning {
        Warning::Heap { needed, .. } => setting(
            "LIBOMPTARGET_HEAP_SIZE",
            LimitKind::Heap,
            generous(needed, 1 << 20),
        ),
        Warning::Stack { needed, .. } if needed > MAX_STACK_BYTES => {
            format!("no card has more than {MAX_STACK_BYTES}, so recurse less deeply")
        }
        Warning::Stack { needed, .. } => {
            let bytes = generous(needed, 1 << 10).min(MAX_STACK_BYTES);
            setting("LIBOMPTARGET_STACK_SIZE", LimitKind::Stack, bytes)
        }
        Warning::PrintfBuffer { needed, .. } => format!(
            "print less, or call {}",
            vendor.call_to_set(LimitKind::PrintfBuffer, generous(needed, 1 << 20))
        ),
        Warning::PrintfConversion { .. } => {
            "use only the sizes h, l and ll, the types cdiouxXpeEfgGaAs, and digits for a precision"
                .to_owned()
        }
        Warning::PrintfArguments => "split the call".to_owned(),
    }
}
