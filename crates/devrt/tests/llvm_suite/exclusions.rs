//! Reads the tables of tests that are known to fail or to have a mistake, so that the docs cannot drift from the truth.

const DOCUMENT: &str = include_str!("../../../../docs/conformance.md");

/// A row is `| tests | setups | reason |`: tests in backquotes, and `all` or how a setup starts.
pub fn reason(setup: &str, test: &str) -> Option<&'static str> {
    DOCUMENT.lines().find_map(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let ["", tests, setups, reason, ""] = cells[..] else {
            return None;
        };
        let applies = setups == "all" || setup.starts_with(setups);
        (applies && tests.contains(&format!("`{test}`"))).then_some(reason)
    })
}

/// Whether a row `| tests | rule | setups | mistake |` says that `--check` is right to find this.
pub fn has_mistake(setup: &str, test: &str, rule: &str) -> bool {
    DOCUMENT.lines().any(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let ["", tests, rules, setups, _mistake, ""] = cells[..] else {
            return false;
        };
        (setups == "all" || setup.starts_with(setups))
            && tests.contains(&format!("`{test}`"))
            && rules.contains(&format!("`{rule}`"))
    })
}
