//! Reads the tables of tests that are known to fail or to have a mistake, so that the docs cannot drift from the truth.

const DOCUMENT: &str = include_str!("../../../../docs/conformance.md");

/// `setups` is `all`, or a part of a setup's name with its card: `22`, `sm_80` or `gfx90a-19`.
fn applies(setups: &str, setup: &str) -> bool {
    let card = if setup.starts_with("gfx") {
        ""
    } else {
        "-sm_80"
    };
    setups == "all" || format!("{card}-{setup}-").contains(&format!("-{setups}-"))
}

/// A row is `| tests | setups | reason |`, with the tests in backquotes.
pub fn reason(setup: &str, test: &str) -> Option<&'static str> {
    DOCUMENT.lines().find_map(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let ["", tests, setups, reason, ""] = cells[..] else {
            return None;
        };
        (applies(setups, setup) && tests.contains(&format!("`{test}`"))).then_some(reason)
    })
}

/// Whether a row `| tests | rule | setups | mistake |` says that `--check` is right to find this.
pub fn has_mistake(setup: &str, test: &str, rule: &str) -> bool {
    DOCUMENT.lines().any(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let ["", tests, rules, setups, _mistake, ""] = cells[..] else {
            return false;
        };
        applies(setups, setup)
            && tests.contains(&format!("`{test}`"))
            && rules.contains(&format!("`{rule}`"))
    })
}
