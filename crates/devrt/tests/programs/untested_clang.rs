//! A clang newer than any that we know is probed. A script stands in for one: it runs clang 23 and
//! edits what that prints.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use devrt_testkit::command::{Finished, finish};
use devrt_testkit::offload::Clang;
use libtest_mimic::Trial;

use crate::WORKSHOP;

pub fn trials() -> Vec<Trial> {
    let trial = |name, test: fn()| {
        Trial::test(format!("untested_clang::{name}"), move || {
            test();
            Ok(())
        })
    };
    vec![
        trial("builds_if_nothing_differs", builds_if_nothing_differs),
        trial("is_refused_with_what_differs", is_refused_with_what_differs),
    ]
}

fn build_with_clang_99(edits: &str) -> Finished {
    let folder = WORKSHOP.temporary_folder();
    let (clang, real) = (folder.path().join("clang"), Clang::V23.program());
    let real = shlex::try_quote(real.to_str().unwrap()).unwrap();
    let script = format!(
        "#!/bin/bash\nset -o pipefail\n{real} \"$@\" | sed 's/clang version 23/clang version 99/; {edits}'\n"
    );
    // Written by another process, so that no thread here holds it open while it is started.
    let text = folder.path().join("script");
    fs::write(&text, script).unwrap();
    fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
    finish(std::process::Command::new("cp").arg(text).arg(&clang)).succeeded();

    let mut build = WORKSHOP.devrt();
    build
        .args(["build", "--arch", "gfx90a", "--clang"])
        .arg(clang);
    finish(build.arg("--out").arg(folder.path().join("out")))
}

fn builds_if_nothing_differs() {
    build_with_clang_99("")
        .succeeded()
        .said("(99.")
        .said("built ");
}

fn is_refused_with_what_differs() {
    let edits = [
        "s/__kmpc_parallel_60/__kmpc_parallel_70/",
        "s/^declare void @__kmpc_flush(ptr/&, i32/",
        "s/^%struct.kmp_depend_info = type { /&ptr, /",
    ];
    build_with_clang_99(&edits.join(";"))
        .exited(1)
        .said("`__kmpc_parallel_70` is not defined")
        .said("`__kmpc_flush` is called as void(ptr, i32), but defined as void(ptr)")
        .said("`kmp_depend_info` is { ptr, i64, i64, i8 }")
        .never_said("built `");
}
