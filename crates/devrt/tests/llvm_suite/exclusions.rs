//! Reads the table of tests that are known to fail, so that the docs cannot drift from the truth.

const DOCUMENT: &str = include_str!("../../../../docs/conformance.md");

/// A row is `| tests | setups | reason |`, with each test and setup in backquotes.
pub fn reason(setup: &str, test: &str) -> Option<&'static str> {
    let names = |cell: &str, name: &str| cell.contains(&format!("`{name}`"));
    DOCUMENT
        .lines()
        .find_map(|line| match line.split('|').collect::<Vec<_>>()[..] {
            ["", tests, setups, reason, ""]
                if names(tests, test) && (names(setups, setup) || setups == " all ") =>
            {
                Some(reason.trim())
            }
            _ => None,
        })
}
