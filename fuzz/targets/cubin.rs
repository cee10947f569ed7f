//! The cubin reader.
#![no_main]

#[path = "../../crates/devrt-ptx/tests/reader/exercise.rs"]
#[expect(dead_code, reason = "it serves two targets")]
mod exercise;

libfuzzer_sys::fuzz_target!(|image: &[u8]| exercise::read_cubin(image));
