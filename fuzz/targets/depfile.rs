//! The readers of dependency files: any text gives an answer, and escaped paths come back whole.
#![no_main]

#[path = "../../crates/devrt-build/src/engine/depfile.rs"]
mod depfile;

libfuzzer_sys::fuzz_target!(|text: &str| {
    depfile::parse(text);
    depfile::parse_list(text);

    // Make has no way to write a path with a control character, or with a backslash at its end.
    let writable = |path: &&str| !path.is_empty() && !path.ends_with('\\');
    let paths: Vec<&str> = text.split(char::is_control).filter(writable).collect();
    let for_make: String = paths
        .iter()
        .map(|path| format!(" \\\n {}", escape_for_make(path)))
        .collect();
    assert_eq!(depfile::parse(&format!("output:{for_make}\n")), paths);
    let in_c = |path: &&str| path.replace('\\', "\\\\").replace('"', "\\\"") + "\n";
    assert_eq!(
        depfile::parse_list(&paths.iter().map(in_c).collect::<String>()),
        paths
    );
});

/// As clang and gcc do.
fn escape_for_make(path: &str) -> String {
    let mut escaped = String::new();
    let mut backslashes = 0;
    for c in path.chars() {
        match c {
            ' ' => escaped.push_str(&"\\".repeat(backslashes + 1)),
            '#' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(c);
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    escaped
}
