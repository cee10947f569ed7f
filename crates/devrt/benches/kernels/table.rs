//! The table of all figures, as Markdown that also reads well in a terminal.

use devrt_testkit::kernels::Contender;
use devrt_testkit::offload::Optimisation;

use crate::results::Results;

const HEADINGS: [&str; 10] = [
    "Kernel",
    "Runtime",
    "Warp instructions",
    "÷ LLVM 22",
    "Barriers",
    "Atomics",
    "Registers",
    "Shared",
    "Stack",
    "gfx90a",
];

pub fn render(results: &Results) -> String {
    let mut rows = vec![HEADINGS.map(String::from)];
    for kernel in &results.kernels {
        for (index, contender) in Contender::ALL.into_iter().enumerate() {
            let figures = results.of(kernel, contender);
            let cost = &figures.cost;
            let level = (contender.config()).map_or(Optimisation::Lto, |c| c.optimisation);
            let amd =
                (figures.amd).map(|r| format!("{} / {} / {}", r.registers, r.shared, r.stack));
            rows.push([
                if index == 0 { kernel } else { "" }.to_owned(),
                contender.to_string(),
                cost.warp_instructions.to_string(),
                format!("{:.2}", results.ratio(kernel, contender, level)),
                cost.barriers.to_string(),
                cost.atomics.to_string(),
                cost.resources.registers.to_string(),
                cost.resources.shared.to_string(),
                cost.resources.stack.to_string(),
                amd.unwrap_or_default(),
            ]);
        }
    }
    markdown(&rows, 2)
}

/// The first row is the heading. Columns after the first `text_columns` align to the right.
pub fn markdown<const N: usize>(rows: &[[String; N]], text_columns: usize) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths.max().unwrap_or(0)
    });
    let line = |cells: &[String; N]| {
        let padded: [String; N] = std::array::from_fn(|column| match column < text_columns {
            true => format!("{:<1$}", cells[column], widths[column]),
            false => format!("{:>1$}", cells[column], widths[column]),
        });
        format!("| {} |\n", padded.join(" | "))
    };
    let rule = std::array::from_fn(|column| {
        "-".repeat(widths[column] - 1) + if column < text_columns { "-" } else { ":" }
    });
    let body = rows[1..].iter();
    [&rows[0], &rule]
        .into_iter()
        .chain(body)
        .map(line)
        .collect()
}
