//! The kernels on gfx90a: the wave instructions of our runtime as a share of those of LLVM 22's.

use devrt_testkit::kernels::{self, Contender};
use devrt_testkit::offload::{AMD, Clang, Failure, Workshop};
use rayon::prelude::*;

use crate::results::{LEVELS, geometric_mean};
use crate::table::markdown;

const MOST_FOR_EACH: f64 = 1.02;
const MOST_FOR_THE_MEAN: f64 = 0.75;
const HEADINGS: [&str; 5] = [
    "÷ LLVM 22",
    "Loaded, -O3",
    "Loaded, LTO",
    "Small, -O3",
    "Small, LTO",
];

/// A row for each kernel, and the targets.
pub fn table(workshop: &Workshop, kernels: &[&'static str]) -> Result<String, Failure> {
    let measure = |&kernel| Ok((kernel, ratios(workshop, kernel)?));
    let measured: Result<Vec<_>, Failure> = kernels.par_iter().map(measure).collect();
    let measured = measured?;
    let column = |index: usize| measured.iter().map(move |(name, it)| (*name, it[index]));
    let row = |name: String, cell: &dyn Fn(usize) -> String| {
        Vec::from_iter([name].into_iter().chain((0..4).map(cell)))
    };
    let judged = |figure: Option<f64>, most: f64| match figure {
        Some(figure) if figure <= most => format!("{figure:.3}"),
        Some(figure) => format!("{figure:.3} NOT MET"),
        None => String::new(),
    };

    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    for (kernel, ratios) in &measured {
        rows.push(row((*kernel).into(), &|it| format!("{:.2}", ratios[it])));
    }
    rows.push(row(format!("mean, ≤ {MOST_FOR_THE_MEAN}"), &|index| {
        judged(geometric_mean(column(index)), MOST_FOR_THE_MEAN)
    }));
    rows.push(row(format!("worst, ≤ {MOST_FOR_EACH}"), &|index| {
        let worst = column(index).map(|(_, it)| it).max_by(f64::total_cmp);
        judged(worst, MOST_FOR_EACH)
    }));
    Ok(markdown(&rows, 1))
}

/// In the order of the headings.
fn ratios(workshop: &Workshop, kernel: &str) -> Result<[f64; 4], Failure> {
    let counts = |who| {
        let count = || {
            let built = kernels::build(workshop, kernel, who, AMD[0])?;
            let loaded = kernels::loaded_cost_of(workshop, kernel, &built)?;
            let small = kernels::cost_of(workshop, &built)?;
            Ok([loaded, small].map(|cost| cost.warp_instructions as f64))
        };
        count().map_err(|why: Failure| format!("{kernel}, {who}: {why}"))
    };
    let mut ratios = [0.0; 4];
    for (index, level) in LEVELS.into_iter().enumerate() {
        let ours = counts(Contender::Ours(level))?;
        let llvm = counts(Contender::Upstream(Clang::V22, level))?;
        ratios[index] = ours[0] / llvm[0];
        ratios[index + LEVELS.len()] = ours[1] / llvm[1];
    }
    Ok(ratios)
}
