//! Checks a manifest's `exports`, where a slip would otherwise give, in silence, a library without
//! the function.

use std::collections::BTreeSet;

use devrt_bitcode::defined_symbols;
use devrt_toolchain::{Arch, Diagnostic, Result, closest};

use crate::engine::{Artifact, Engine};

/// Adds a step that fails unless `modules` define each of `exports` that is no pattern.
pub fn plan_check(engine: &mut Engine, exports: &[String], arch: &Arch, modules: &[Artifact]) {
    let names = exports.iter().filter(|name| !name.contains(['*', '?']));
    let (names, arch): (Vec<String>, _) = (names.cloned().collect(), arch.clone());
    if !names.is_empty() {
        engine.compute(
            format!("check the exports for {arch}"),
            &format!("{arch}/exports.checked"),
            modules,
            names.join("\n"),
            move |modules| check(&names, &arch, modules).map(|()| Vec::new()),
        );
    }
}

fn check(names: &[String], arch: &Arch, modules: &[Vec<u8>]) -> Result<()> {
    let symbols = modules
        .iter()
        .filter_map(|module| defined_symbols(module))
        .flatten();
    let defined: BTreeSet<&str> = symbols
        .filter_map(|name| str::from_utf8(name).ok())
        .collect();
    let Some(missing) = names.iter().find(|name| !defined.contains(name.as_str())) else {
        return Ok(());
    };
    let error = Diagnostic::error(format!(
        "the manifest exports `{missing}`, which no source defines for {arch}"
    ));
    Err(match closest(missing, defined) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error.help("mark it `declare target` or `__device__`, and in C++ `extern \"C\"`"),
    })
}
