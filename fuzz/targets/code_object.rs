//! The reader of AMD's code objects.
#![no_main]

#[path = "../../crates/devrt-amdgcn/tests/decoder/exercise.rs"]
#[expect(dead_code, reason = "it serves two targets")]
mod exercise;

libfuzzer_sys::fuzz_target!(|image: &[u8]| exercise::read_code_object(image));
