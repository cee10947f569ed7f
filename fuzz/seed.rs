//! Compiled to IR as a seed: a little of everything that the device runtime asks of rustc.
#![no_std]

unsafe extern "C" {
    safe fn gpu_lane() -> u32;
    safe fn llvm_freeze_i32(value: u32) -> u32;
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "shared,common")]
static mut STATE: [u32; 2] = [0; 2];

#[unsafe(no_mangle)]
#[unsafe(link_section = "constant,opaque,protected")]
static SETTINGS: (u8, &str) = (1, "a \"text\"; with\0 escapes");

#[unsafe(export_name = "entry$nvptx")]
#[unsafe(link_section = "inline,weak")]
extern "C" fn entry(mode: u8, table: &[f64; 4], callback: extern "C" fn(*mut u32)) -> f64 {
    callback((&raw mut STATE).cast());
    match mode {
        0 => table[gpu_lane() as usize],
        1 => llvm_freeze_i32(7) as f64,
        _ => f64::from(SETTINGS.0) * -0.5,
    }
}
