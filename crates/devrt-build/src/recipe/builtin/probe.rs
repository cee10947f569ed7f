//! Decides whether the runtime suits a clang that it has not been tested with, from the calls and
//! structures that this clang emits.

use devrt_retarget::Interface;
use devrt_runtime::bundle::layouts;
use devrt_toolchain::{Clang, Diagnostic, Result, Vendor};

use super::{Module, TESTED_CLANGS, runtime_ir};
use crate::recipe::openmp::{device_only, target_flags};

pub fn check(clang: &Clang) -> Result<()> {
    let differences = match emitted_by(clang)? {
        Ok(ir) => differences(&ir, clang.major)?,
        Err(complaint) => vec![complaint],
    };
    if differences.is_empty() {
        return Ok(());
    }
    let refusal = Diagnostic::error(format!("the built-in runtime does not fit {clang}"));
    let tested = TESTED_CLANGS.map(|major| major.to_string()).join(", ");
    Err(differences
        .into_iter()
        .fold(refusal, Diagnostic::note)
        .help(format!(
            "update devrt, or name one of clang {tested} with --clang"
        )))
}

fn emitted_by(clang: &Clang) -> Result<Result<String, String>> {
    let Some(arch) = clang.architectures()?.pop() else {
        return Ok(Err("it cannot compile for any GPU".into()));
    };
    let mut flags = device_only(&arch);
    flags.extend(target_flags(
        arch.vendor(),
        clang.ptx_versions()?.pop().unwrap_or_default(),
    ));
    flags.extend(["-fopenmp-version=51", "-w", "-S", "-emit-llvm", "-x", "c"].map(String::from));
    clang.try_compile(&flags, include_str!("probe.c"))
}

fn differences(emitted: &str, major: u32) -> Result<Vec<String>> {
    let runtime = runtime_ir(Vendor::Nvidia, "", major, true, Module::Runtime, false)?;
    let (emitted, runtime) = match (Interface::read(emitted), Interface::read(&runtime)) {
        (Ok(emitted), Ok(runtime)) => (emitted, runtime),
        (Err(error), _) | (_, Err(error)) => return Ok(vec![error.to_string()]),
    };
    let mut differences = runtime.lacks(emitted.declared.iter().filter(|(name, _)| *name != "use"));
    for (name, expected) in layouts(major) {
        // Clang numbers the names that it uses more than once.
        let found = emitted.structures.iter().filter(|(found, _)| {
            let rest = found
                .strip_prefix("struct.")
                .and_then(|found| found.strip_prefix(name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        let found: Vec<_> = found.map(|(_, body)| without_numbers(body)).collect();
        if found.is_empty() {
            differences.push(format!("it has no structure `{name}`"));
        } else if !found.iter().any(|body| body == expected) {
            differences.push(format!(
                "`{name}` is {}, where the runtime expects {expected}",
                found.join(" or ")
            ));
        }
    }
    Ok(differences)
}

fn without_numbers(body: &str) -> String {
    let fields =
        body.trim_end_matches(" }")
            .split(", ")
            .map(|field| match field.rsplit_once('.') {
                Some((name, number)) if number.parse::<u32>().is_ok() => name,
                _ => field,
            });
    fields.collect::<Vec<_>>().join(", ") + " }"
}
