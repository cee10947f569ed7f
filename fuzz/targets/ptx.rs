//! The PTX parser and linker.
#![no_main]

#[path = "../../crates/devrt-ptx/tests/reader/exercise.rs"]
#[expect(dead_code, reason = "it serves two targets")]
mod exercise;

libfuzzer_sys::fuzz_target!(|text: &str| exercise::read_text(text));
