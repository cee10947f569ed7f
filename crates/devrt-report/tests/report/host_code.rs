//! What the tables of a real executable say.

use std::fs;
use std::process::Command;

use devrt_finding::HostCode;
use object::{Object, ObjectSymbol};

use crate::*;

/// Builds `src/main.c` in a folder of its own, and renders a finding in it.
fn text_for(flags: &[&str], location: impl Fn(HostCode) -> Location) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    let source = "#include \"first.h\"\nint main(void) { return first(0); }\n";
    fs::write(folder.path().join("src/main.c"), source).unwrap();
    let header = "\nint first(int *values) { return values ? *values : 0; }\n";
    fs::write(folder.path().join("src/first.h"), header).unwrap();
    let mut clang = Command::new("clang-22");
    clang
        .arg("src/main.c")
        .args(flags)
        .current_dir(folder.path());
    assert!(clang.status().unwrap().success());

    let file = folder.path().join("a.out");
    let bytes = fs::read(&file).unwrap();
    let address = (object::File::parse(&*bytes)
        .unwrap()
        .symbol_by_name("first"))
    .unwrap()
    .address();
    let code = vec![file.clone()];
    let finding = Finding::new(Rule::StaleHost, "");
    let record = found(finding.mention(location(HostCode { file, address }), "here"));
    text(&report_of([Record { code, ..record }]))
}

fn called_from(caller: HostCode) -> Location {
    let without_tables = HostCode {
        file: "/bin/sh".into(),
        address: 0x5000,
    };
    let missing = HostCode {
        file: "/no/such/library.so".into(),
        address: 1,
    };
    Location::Host(vec![without_tables, missing, caller])
}

#[test]
fn an_address_becomes_a_line() {
    for flags in [
        &["-gline-tables-only"][..],
        &["-gdwarf-4", "-O2"],
        &["-g", "-gz"],
    ] {
        assert_holds(&text_for(flags, called_from), "2 | int first(int *values)");
    }
}

#[test]
fn without_tables_it_stays_an_address() {
    assert_holds(&text_for(&[], called_from), "a.out+0x");
}

#[test]
fn a_relative_name_starts_where_the_compiler_ran() {
    for (name, code) in [
        ("src/main.c", "2 | int main"),
        ("./src/first.h", "2 | int first"),
    ] {
        assert_holds(
            &text_for(&["-gline-tables-only"], |_| chain(&[(name, 2)])),
            code,
        );
    }
}
