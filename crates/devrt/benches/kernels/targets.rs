//! The limits that our runtime means to stay within, each beside its figure.

use devrt_testkit::kernels::Contender;
use devrt_testkit::offload::{Clang, Optimisation};

use crate::results::Results;
use crate::table::markdown;

/// The kernels that are one combined loop and nothing else.
const COMBINED_LOOPS: [&str; 3] = ["triad", "stencil", "lookup"];

struct Target {
    what: String,
    figure: f64,
    limit: f64,
}

pub fn render(results: &Results) -> String {
    let mut rows = vec![["Target", "Figure", "At most", "Met"].map(String::from)];
    for level in [Optimisation::O3, Optimisation::Lto] {
        for target in targets(results, level) {
            let number = |value: f64| ((value * 100.0).round() / 100.0).to_string();
            let is_met = target.figure <= target.limit;
            rows.push([
                format!("{}: {}", Contender::Ours(level), target.what),
                number(target.figure),
                number(target.limit),
                if is_met { "yes" } else { "NO" }.into(),
            ]);
        }
    }
    markdown(&rows, 1)
}

fn targets(results: &Results, level: Optimisation) -> Vec<Target> {
    let (ours, with_lto) = (Contender::Ours(level), level == Optimisation::Lto);
    let ratio = |kernel| results.ratio(kernel, ours, level);
    let mut targets = Vec::new();
    let mut add = |what: &str, figure, limit| {
        let what = what.to_owned();
        targets.push(Target {
            what,
            figure,
            limit,
        });
    };

    let mean = results.geometric_mean(ours, level);
    let limit = if with_lto { 0.85 } else { 0.70 };
    add("warp instructions ÷ LLVM 22, geometric mean", mean, limit);
    let kernels = results.kernels.iter();
    if let Some(worst) = kernels.max_by(|a, b| ratio(a).total_cmp(&ratio(b))) {
        add(&format!("the worst of those, {worst}"), ratio(worst), 1.02);
    }
    for &kernel in &results.kernels {
        let cost = &results.of(kernel, ours).cost;
        let registers = cost.resources.registers as f64;
        if kernel == "triad" {
            let chunks = cost.size.div_ceil(cost.threads_per_block);
            let per_chunk = cost.barriers as f64 / chunks as f64;
            add("triad, barriers per chunk", per_chunk, 1.0);
        }
        if COMBINED_LOOPS.contains(&kernel) {
            let upstream = results.of(kernel, Contender::Upstream(Clang::V22, level));
            let theirs = upstream.cost.resources.registers as f64;
            add(&format!("{kernel}, registers"), registers, theirs);
            if with_lto {
                let shared = cost.resources.shared as f64;
                add(&format!("{kernel}, shared bytes"), shared, 0.0);
            }
        }
        if kernel == "dot" {
            add("dot, registers", registers, 40.0);
            if !with_lto {
                add("dot, warp instructions ÷ LLVM 22", ratio(kernel), 0.5);
            }
        }
    }
    targets
}
