//! The tables that follow a run: counts by kernel, and the profile.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use devrt_run::{Cost, Summary};

use crate::report;
use crate::table::{Table, grouped};

const MOST_ROWS: usize = 15;

/// Prints nothing if nothing was counted.
pub fn print(summary: &Summary) {
    let tables = [
        kernels(summary),
        profile("function", &summary.functions),
        profile("source line", &summary.lines),
    ];
    for table in tables.iter().filter(|table| !table.is_empty()) {
        report::status(format!("\n{table}").trim_end());
    }
}

fn kernels(summary: &Summary) -> Table {
    let mut table = Table::new([
        "launches",
        "warp instr.",
        "lanes",
        "barriers",
        "atomics",
        "global",
        "shared",
        "local",
        "kernel",
    ]);
    let mut kernels: Vec<_> = summary.kernels.iter().collect();
    kernels.sort_by_key(|(_, totals)| Reverse(totals.counters.warp_instructions));
    for (name, totals) in kernels {
        let (counters, accesses) = (totals.counters, totals.counters.accesses);
        let [global, shared, local] = [accesses.global, accesses.shared, accesses.local]
            .map(|traffic| grouped(traffic.loads + traffic.stores));
        table.row([
            grouped(totals.launches),
            grouped(counters.warp_instructions),
            lanes(counters.thread_instructions, counters.warp_instructions),
            grouped(counters.barriers),
            grouped(counters.atomics),
            global,
            shared,
            local,
            name.clone(),
        ]);
    }
    table
}

fn profile(title: &str, costs: &BTreeMap<String, Cost>) -> Table {
    let mut table = Table::new(["share", "warp instr.", "lanes", title]);
    let total: u64 = costs.values().map(|cost| cost.warp_instructions).sum();
    let mut costs: Vec<_> = costs.iter().collect();
    costs.sort_by_key(|(_, cost)| Reverse(cost.warp_instructions));
    for (name, cost) in costs.into_iter().take(MOST_ROWS) {
        table.row([
            format!(
                "{:.1}%",
                100.0 * cost.warp_instructions as f64 / total as f64
            ),
            grouped(cost.warp_instructions),
            lanes(cost.thread_instructions, cost.warp_instructions),
            name.clone(),
        ]);
    }
    table
}

/// How many of a warp's lanes take part in the average instruction.
fn lanes(thread_instructions: u64, warp_instructions: u64) -> String {
    format!(
        "{:.1}",
        thread_instructions as f64 / warp_instructions.max(1) as f64
    )
}
