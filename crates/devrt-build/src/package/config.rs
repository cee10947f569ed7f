//! `devrt.cfg`: a clang configuration file, with every path of ours relative to itself.

use std::path::Path;

use devrt_toolchain::{Clang, Diagnostic, Result};

/// Stands for the folder of the configuration file.
pub const HERE: &str = "<CFGDIR>";

pub fn config_text(clang: &Clang, flags: &[String]) -> String {
    let header = format!(
        "# Written by devrt for clang {}. Use it with --config=FILE.\n",
        clang.version
    );
    flags
        .iter()
        .fold(header, |text, flag| text + &escape(flag) + "\n")
}

/// The flags that give clang a CUDA installation.
pub fn cuda_flags(cuda: &Path) -> Result<[String; 2]> {
    let path = cuda
        .to_str()
        .filter(|path| !path.contains(['\n', '\r']) && !path.contains(HERE));
    let path = path.ok_or_else(|| {
        Diagnostic::error(format!(
            "the path {cuda:?} cannot be written into a clang configuration file"
        ))
        .help("make a link to CUDA under a plainer name, and give that to --cuda-path")
    })?;
    // A CUDA newer than clang is common, and its `ptxas` takes the older PTX that clang writes.
    Ok([
        format!("--cuda-path={path}"),
        "-Wno-unknown-cuda-version".into(),
    ])
}

fn escape(flag: &str) -> String {
    let mut escaped = String::new();
    for c in flag.chars() {
        if c.is_whitespace() || "\\\"'".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
