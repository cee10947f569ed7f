//! Tells the user what was rewritten, and what is refused.

use std::ffi::CStr;

use devrt_llvm::{Instruction, Location};

use crate::shapes::kernel;

/// What `-Rpass=` has to match.
pub const PASS: &CStr = c"devrt";

/// `cure` names the rewrite in `docs/plugin.md`.
pub fn rewritten(at: Instruction, cure: &'static str, what: &str) {
    nearest_with_line(at).remark(PASS, cure, &format!("{what} [{cure}]"));
}

/// The message for a shape that would give wrong results, and that has no cure.
pub fn refusal(at: Instruction, fault: &str, way_round: &str) -> String {
    let function = at.function().name();
    let of_kernel = || {
        let (file, line) = (at.module().source_file(), kernel::line_in_name(&function)?);
        Some(format!(
            "{}: in this target region",
            Location { file, line }
        ))
    };
    let place = (nearest_with_line(at)
        .location()
        .map(|line| line.to_string()))
    .or_else(of_kernel)
    .unwrap_or_else(|| {
        let file = at.module().source_file();
        format!("{file}: in `{function}` (-gline-tables-only shows the line)")
    });
    format!("{place}: {fault}; {way_round}")
}

/// For a shape that has no cure, and that only some programs suffer from.
pub fn warning(at: Instruction, fault: &str, way_round: &str) {
    at.warn(&format!("devrt: {}", refusal(at, fault, way_round)));
}

/// Clang gives no line to an `alloca`, nor to much of the code that it makes up.
fn nearest_with_line(at: Instruction) -> Instruction {
    let has_line = |one: &Instruction| one.location().is_some();
    let mut rest_of_block = std::iter::successors(Some(at), |one| one.next());
    rest_of_block.find(has_line).unwrap_or(at)
}
