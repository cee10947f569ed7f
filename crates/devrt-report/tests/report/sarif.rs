//! The parts of SARIF that a schema cannot check.

use serde_json::json;

use crate::*;

#[test]
fn a_result_has_its_rule_lines_and_count() {
    let race = finding(Rule::Race, "sum", &[("src/a.c", 4), ("/elsewhere/b.c", 9)]);
    let report = report([race.clone(), race]);
    let (run, result) = (run(&report), &results(&report)[0]);
    assert_eq!(
        (&result["level"], &result["occurrenceCount"]),
        (&json!("error"), &json!(2))
    );
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(run["tool"]["driver"]["rules"][index]["id"], "race");
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "src/a.c", "uriBaseId": "SRCROOT"},
            "region": {"startLine": 4},
        })
    );
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"]["artifactLocation"],
        json!({"uri": "file:///elsewhere/b.c"})
    );
    let base = run["originalUriBaseIds"]["SRCROOT"]["uri"]
        .as_str()
        .unwrap();
    assert!(base.starts_with("file:///") && base.ends_with("/devrt-report/"));
}

#[test]
fn the_programs_text_stays_text() {
    let variable = r"a[{0}](1)\";
    let result = &results(&report([finding(
        Rule::Leak,
        variable,
        &[("c:é #1%?.c", 4)],
    )]))[0];
    assert_eq!(
        result["message"]["text"],
        r"something about `a\[{{0}}\](1)\\`"
    );
    assert_eq!(result["properties"]["variable"], variable);
    let artifact = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(artifact["uri"], "c%3A%C3%A9%20%231%25%3F.c");
}

#[test]
fn a_finding_without_a_line_is_laid_to_the_program() {
    let unknown = Location::Unknown("PTX line 8".into());
    let report = report([
        Finding::new(Rule::Fault, "nowhere"),
        Finding::new(Rule::Race, "").mention(unknown, "writes"),
    ]);
    let results = results(&report);
    for result in &results {
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "a.out");
    }
    assert_eq!(
        results[1]["locations"][0]["message"]["text"],
        "PTX line 8: writes"
    );
}
