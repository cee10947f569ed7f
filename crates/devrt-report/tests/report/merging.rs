//! Which findings are one, their order, and the summary.

use crate::*;

#[test]
fn repeats_add_up_and_the_first_gives_the_words() {
    let both = |rule| {
        [("early", 2, 1000), ("late", 3, 1500)].map(|(message, count, bytes)| Finding {
            message: message.into(),
            count,
            bytes,
            ..finding(rule, "table", &[("a.c", 4)])
        })
    };
    let text = text(&report(both(Rule::Leak)));
    assert_holds(&text, "note[leak]: early");
    assert_holds(&text, "seen 5 times, with 2,500 bytes in all");
    assert!(text.ends_with("devrt: the check found no errors and 1 note"));
    // One item can be wasted in several ways, each with its own cure.
    assert_eq!(results(&report(both(Rule::Transfer))).len(), 2);
}

#[test]
fn only_a_race_is_the_same_with_its_lines_swapped() {
    for (rule, expected) in [(Rule::Race, 1), (Rule::StaleDevice, 2)] {
        let both = [[("a.c", 4), ("a.c", 9)], [("./a.c", 9), ("a.c", 4)]];
        let report = report(both.map(|lines| finding(rule, "x", &lines)));
        assert_eq!(results(&report).len(), expected, "{rule:?}");
    }
}

#[test]
fn another_rule_variable_or_line_is_another_finding_and_errors_come_first() {
    let report = report([
        finding(Rule::Leak, "x", &[("a.c", 4)]),
        finding(Rule::Unwritten, "x", &[("a.c", 5)]),
        finding(Rule::Unwritten, "y", &[("a.c", 4)]),
        finding(Rule::Unwritten, "x", &[("a.c", 4)]),
    ]);
    let text = text(&report);
    let order = text
        .lines()
        .filter_map(|line| line.split("suppression: ").nth(1));
    assert_eq!(
        Vec::from_iter(order),
        [
            "unwritten a.c:4 x",
            "unwritten a.c:4 y",
            "unwritten a.c:5 x",
            "leak a.c:4 x"
        ]
    );
    assert!(report.has_new_errors());
}

#[test]
fn notes_are_no_errors() {
    let notes = [Rule::Leak, Rule::Transfer].map(|rule| finding(rule, "x", &[("a.c", 4)]));
    assert!(!report(notes).has_new_errors());
}

#[test]
fn the_line_is_the_innermost_of_the_users_own() {
    let header = "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/complex";
    let location = chain(&[(header, 1), ("inner.h", 0), ("inner.h", 2), ("outer.c", 3)]);
    let report = report([Finding::new(Rule::Race, "").mention(location, "")]);
    assert_holds(&text(&report), "--> inner.h:2");
}

#[test]
fn the_text_is_capped_but_sarif_has_all() {
    let report = report((1..=500).map(|line| finding(Rule::Race, "x", &[("a.c", line)])));
    let text = text(&report);
    assert_eq!(text.matches("error[race]").count(), 20);
    assert_holds(&text, "left out: 480 more findings");
    assert!(text.ends_with("found 500 errors"));
    assert_eq!(results(&report).len(), 500);
}

#[test]
fn the_summary_says_when_not_all_was_checked() {
    let summary = |coverage| text(&Report::new([], coverage, &Suppressions::default()));
    assert_eq!(summary(Coverage::Whole), "devrt: the check found no errors");
    assert_holds(&summary(Coverage::NoKernel), "but no kernel was launched");
    assert_holds(&summary(Coverage::EndedBySignal(11)), "but signal 11 ended");

    let refusal = found(Finding::new(Rule::Fault, "too many threads"));
    let report = report_of([Record {
        kind: RecordKind::Refused,
        ..refusal
    }]);
    assert_holds(&text(&report), "no errors, but it gave up");
    assert!(results(&report).is_empty());
    assert_eq!(run(&report)["invocations"][0]["executionSuccessful"], false);
}
