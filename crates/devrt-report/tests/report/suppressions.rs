//! What a file of suppressions covers, however it is typed, and what is refused.

use std::fs;

use devrt_toolchain::Result;

use crate::*;

fn read(bytes: impl AsRef<[u8]>) -> Result<Suppressions> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.txt");
    fs::write(&file, bytes).unwrap();
    Suppressions::read(&file)
}

fn under(suppressions: impl AsRef<[u8]>, finding: Finding) -> Report {
    Report::new(
        [found(finding)],
        Coverage::Whole,
        &read(suppressions).unwrap(),
    )
}

fn stale() -> Finding {
    finding(
        Rule::StaleDevice,
        "field[0 : n]",
        &[("src/grid.c", 42), ("my files/main.c", 7)],
    )
}

#[test]
fn a_line_covers_what_it_names_however_it_is_typed() {
    for line in [
        "stale-device",
        "*",
        "stale-* * *",
        "Stale_Device grid.c",
        "STALEDEVICE: src/grid.c:42",
        "error[stale-device] ./src/grid.c:42:5",
        "stale-device ../src\\grid.c:40-45 field",
        "stale-device src/",
        "stale-device **/g?id.* fi*",
        "stale-device \"my files/main.c:7\" field[0:n]",
        "stale-device “my files/main.c” `field[0 : n]`  # known, see the log",
        "\tstale-device\tgrid.c\tfield[0 : n]\t",
        "rule,file,variable\n,,\nstale-device,,field,",
        "\"stale-device\";\"grid.c:42\";\"field\"",
        "\u{feff}Version: 1\r\n\r\n// known\r\nstale-device, grid.c , field\r\n",
        "version 1\rstale-device\u{a0}grid.c#known",
    ] {
        assert!(!under(line, stale()).has_new_errors(), "{line}");
    }
    let utf16 = "\u{feff}stale-device grid.c\r\n".encode_utf16();
    assert!(!under(Vec::from_iter(utf16.flat_map(u16::to_le_bytes)), stale()).has_new_errors());
}

#[test]
fn a_line_covers_nothing_else() {
    for line in [
        "stale-host",
        "stale-device rid.c",
        "stale-device Grid.c",
        "stale-device lib/grid.c",
        "stale-device grid.c:41",
        "stale-device grid.c:7",
        "stale-device grid.c:43-50",
        "stale-device * fiel",
        "stale-device grid.c field[1:n]",
    ] {
        let report = under(format!("\n{line}"), stale());
        assert!(report.has_new_errors(), "{line}");
        assert_holds(&text(&report), "1 suppression matched nothing");
        assert_holds(&text(&report), &format!("known.txt:2: {line}\n"));
    }
}

#[test]
fn the_line_that_a_report_gives_covers_it() {
    let variables = [
        "sum",
        "*p",
        "s.x[i, j]",
        "a b",
        "#",
        "p->q[0:n*2]",
        "a[",
        "\"q\"",
        "0",
        "//",
    ];
    let files = [
        "a.c",
        "/far/away/a.c",
        "a b, c.c",
        "a:b#.c",
        "a\\b.c",
        "'a.c",
        "caf\u{fffd}.c",
    ];
    let unknown = Finding {
        mentions: Vec::new(),
        ..stale()
    };
    let findings = (variables
        .iter()
        .map(|it| finding(Rule::Race, it, &[("a.c", 1)])))
    .chain(
        files
            .iter()
            .map(|file| finding(Rule::Race, "x", &[(file, 1)])),
    )
    .chain([finding(Rule::Race, "x", &[("vector", 0)]), unknown]);
    for finding in findings {
        let text = text(&report([finding.clone()]));
        let line = text
            .lines()
            .find_map(|line| line.split("suppression: ").nth(1));
        assert!(!under(line.unwrap(), finding).has_new_errors(), "{line:?}");
    }
}

#[test]
fn what_is_suppressed_is_counted_and_marked() {
    let report = under("stale-device # on purpose", stale());
    assert_eq!(
        text(&report),
        "devrt: the check found no errors (1 suppressed)"
    );
    let suppression = &results(&report)[0]["suppressions"][0];
    assert_eq!(suppression["kind"], "external");
    assert_eq!(suppression["justification"], "stale-device # on purpose");
}

#[test]
fn a_fault_that_stopped_the_program_cannot_be_suppressed() {
    // The emulator has printed its own report already.
    for (kind, is_shown) in [(RecordKind::Stopped, false), (RecordKind::Fatal, true)] {
        let fault = found(finding(Rule::Fault, "x", &[("a.c", 1)]));
        let records = [Record { kind, ..fault }];
        let text = text(&Report::new(records, Coverage::Whole, &read("*").unwrap()));
        assert_holds(&text, "found 1 error, but the program was stopped");
        assert_eq!(text.contains("error[fault]"), is_shown);
        assert!(!text.contains("= suppression"));
    }
}

#[test]
fn a_mistake_is_pointed_at_with_its_cure() {
    for (line, marked, cure) in [
        ("raec a.c", "raec", "did you mean `race`?"),
        ("Known findings", "Known", "a comment starts with `#`"),
        (",a.c", "", "names no rule"),
        ("race sum", "sum", "`race * sum`"),
        ("race a.c 42", "42", "`a.c:42`"),
        ("race a.c:x", "a.c:x", "`grid.c:40-45`"),
        ("race a.c:9-3", "a.c:9-3", "neither a line nor a range"),
        ("race a.c:0", "a.c:0", "neither a line nor a range"),
        ("race a.c sum known", "known", "put a reason after `#`"),
        ("race \"é.c", "\"é.c", "not closed"),
        ("version 2", "version 2", "use a later devrt"),
        ("version one", "version one", "write `version 1`"),
    ] {
        let error = read(format!("leak\r\n\r\n{line}\r\n")).unwrap_err();
        assert_holds(&error.to_string(), cure);
        let label = error.label.unwrap();
        assert_eq!(&label.source[label.span.clone()], marked);
        assert_eq!(label.source[..label.span.start].matches('\n').count(), 2);
    }
}

#[test]
fn another_kind_of_file_is_refused() {
    assert_holds(
        &read("leak\n".repeat(300_000)).unwrap_err().message,
        "the limit is 1 MiB",
    );
    assert_holds(
        &read(b"\x7fELF\0\0").unwrap_err().message,
        "not a text file",
    );
    let endless = Suppressions::read(Path::new("/dev/zero"));
    assert_holds(&endless.unwrap_err().message, "too large");
}
