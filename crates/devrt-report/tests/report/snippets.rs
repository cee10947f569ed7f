//! Source files as they come.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::*;

/// With colours, as a terminal gets it.
fn rendered(source: &[u8], line: u32) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.c");
    fs::write(&file, source).unwrap();
    report([finding(Rule::Race, "x", &[(file.to_str().unwrap(), line)])]).render()
}

fn shown(source: &[u8], line: u32) -> String {
    anstream::adapter::strip_str(&rendered(source, line)).to_string()
}

#[test]
fn line_ends_and_encodings_make_no_difference() {
    let utf16 = "\u{feff}int x;\r\n  x += 1; // why\r\n".encode_utf16();
    for source in [
        &b"int x;\n  x += 1; // why\n"[..],
        b"int x;\r\n  x += 1; // why\r\n",
        b"int x;\r  x += 1; // why",
        b"\xef\xbb\xbfint caf\xe9;\n  x += 1; // why\n",
        &Vec::from_iter(utf16.flat_map(u16::to_le_bytes)),
    ] {
        assert_holds(
            &shown(source, 2),
            "2 |   x += 1; // why\n  |   ^^^^^^^ first\n",
        );
    }
}

#[test]
fn a_tab_keeps_the_mark_under_the_code() {
    assert_holds(&shown(b"\tx++;\n", 1), "1 |     x++;\n  |     ^^^^ first");
}

#[test]
fn a_directive_is_shown_to_its_end() {
    let text = shown(b"#pragma omp target \\\n  map(x) \\\n  nowait\nx++;\n", 1);
    assert_holds(&text, "3 |   nowait");
    assert!(!text.contains("x++"));
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let text = rendered("x = \"\x1b]0;title\x07\u{9b}\u{202e}\0\";\n".as_bytes(), 1);
    let odd = finding(Rule::Race, "\x1b]0;\n\x07", &[("\x1b]0;\x07.c", 1)])
        .note("\x07")
        .help("\x07");
    for text in [text, report([odd]).render()] {
        assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}', '\u{202e}', '\0']));
    }
}

#[test]
fn a_line_that_cannot_be_shown_is_named() {
    let huge = "x++;\n".repeat(4 << 20);
    for (source, line) in [("x++;\n", 9), ("\n\nx++;\n", 2), ("", 1), (&huge, 4 << 20)] {
        assert_holds(
            &shown(source.as_bytes(), line),
            &format!("a.c:{line}: first"),
        );
    }
    assert!(shown("é".repeat(1 << 20).as_bytes(), 1).len() < 2000);

    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe.c");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    for file in ["/no/such/file.c", "/dev/zero", pipe.to_str().unwrap()] {
        let text = text(&report([finding(Rule::Race, "x", &[(file, u32::MAX)])]));
        assert_holds(&text, &format!("{file}:4294967295: first"));
    }
}

#[test]
fn a_file_that_was_edited_since_the_build_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("a.c"), folder.path().join("a.out"));
    fs::write(&source, "x++;\n").unwrap();
    let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
    for (built, is_stale) in [(now - hour, true), (now + hour, false)] {
        fs::File::create(&program)
            .unwrap()
            .set_modified(built)
            .unwrap();
        let record = found(finding(Rule::Race, "x", &[(source.to_str().unwrap(), 1)]));
        let code = vec![program.clone()];
        let text = text(&report_of([Record { code, ..record }]));
        assert_eq!(text.contains("is newer than the program"), is_stale);
    }
}
