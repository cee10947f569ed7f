//! The decoder of AMD's machine code.
#![no_main]

#[path = "../../crates/devrt-amdgcn/tests/decoder/exercise.rs"]
#[expect(dead_code, reason = "it serves two targets")]
mod exercise;

libfuzzer_sys::fuzz_target!(|code: &[u8]| exercise::decode(code));
