//! Reads the table of tests that are known to fail, so that the docs cannot drift from the truth.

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
