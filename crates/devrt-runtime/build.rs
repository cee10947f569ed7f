//! Compiles this crate a second time, with `--cfg gpu`, to unoptimised IR for the host.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// Any optimisation here would duplicate barriers: rustc does not know `convergent`.
const IR_FLAGS: &str = "src/lib.rs --crate-name=devrt_runtime --crate-type=lib --edition=2024 \
    --cfg=gpu --emit=llvm-ir --cap-lints=allow -Copt-level=0 -Cno-prepopulate-passes \
    -Ccodegen-units=1 -Cdebug-assertions=off -Cpanic=abort -Csymbol-mangling-version=v0";

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(gpu)");
    println!("cargo::rustc-env=IR_FLAGS={IR_FLAGS}");
    let variable = |name| env::var_os(name).expect("cargo sets this for build scripts");
    let status = Command::new(variable("RUSTC"))
        .args(IR_FLAGS.split(' '))
        .arg("--target")
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(PathBuf::from(variable("OUT_DIR")).join("runtime.ll"))
        .status()
        .expect("rustc starts");
    assert!(
        status.success(),
        "rustc could not compile the device runtime to IR"
    );
}
