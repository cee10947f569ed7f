//! The ways to make a handler.
//!
//! Handlers are plain loops over lanes that the compiler vectorises. On x86-64 each is compiled for
//! AVX2 and for AVX-512 as well, and the decoder picks the best copy that the host can run.

use super::{Lanes, Outcome};
use crate::code::{Handler, Op};

/// A handler for a function of one lane's inputs, which must be total: it also sees stale lanes.
pub fn vectorised<const N: usize>(
    f: impl Fn([u64; N]) -> u64 + Copy + Send + Sync + 'static,
) -> Handler {
    let wide = with_vectors(
        #[inline(always)]
        move |lanes, op| {
            lanes.generate(
                op.output,
                #[inline(always)]
                |lanes, lane| f(lanes.inputs(op, lane)),
            );
            Ok(())
        },
    );
    wide.unwrap_or_else(|_| per_lane(f))
}

/// The same for functions that are rare or would not vectorise: far less code.
pub fn per_lane<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Handler {
    Box::new(move |lanes, op| {
        lanes.generate_singly(op.output, |lanes, lane| f(lanes.inputs(op, lane)));
        Ok(())
    })
}

/// Any handler, with the host's best instructions. Mark the closure `#[inline(always)]`.
pub fn accelerated(f: impl Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static) -> Handler {
    with_vectors(f).unwrap_or_else(|f| Box::new(f))
}

/// Gives the closure back if the host has nothing better than what all of its kind have.
#[cfg(target_arch = "x86_64")]
fn with_vectors<F: Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static>(
    f: F,
) -> Result<Handler, F> {
    macro_rules! try_features {
        ($($feature:tt),*) => {
            if $(is_x86_feature_detected!($feature))&&* {
                // A closure inherits the features of the function that it is written in.
                $(#[target_feature(enable = $feature)])*
                fn compile(f: impl Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static) -> Handler {
                    Box::new(move |lanes, op| f(lanes, op))
                }
                // SAFETY: the host has the features.
                return Ok(unsafe { compile(f) });
            }
        };
    }
    try_features!(
        "avx512f", "avx512dq", "avx512vl", "avx512bw", "bmi1", "bmi2", "popcnt"
    );
    try_features!("avx2", "fma", "bmi1", "bmi2", "popcnt");
    Err(f)
}

#[cfg(not(target_arch = "x86_64"))]
fn with_vectors<F: Fn(&mut Lanes, &Op) -> Outcome + Send + Sync + 'static>(
    f: F,
) -> Result<Handler, F> {
    Ok(Box::new(f))
}
