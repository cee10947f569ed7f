//! Measures every kernel for every contender, remembers the figures, and compares them.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::{fs, io};

use devrt_testkit::kernels::{self, Contender, Cost, Resources, Size};
use devrt_testkit::offload::{Clang, Failure, NVIDIA, Optimisation, Workshop};
use devrt_testkit::parts::checkout;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub const LEVELS: [Optimisation; 2] = [Optimisation::O3, Optimisation::Lto];
/// It has no work to compare, so it stays out of means and is not held to its twin.
const EMPTY: &str = "empty";

#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub small: Cost,
    pub loaded: Cost,
    /// For one iteration of the hot loop, if there is one.
    pub sass: Option<f64>,
    /// Only with LTO, which is the only way that AMD code is linked.
    pub amd: Option<Resources>,
}

#[derive(Clone, Copy)]
pub enum Measure {
    Instructions(Size),
    Sass,
    Registers,
    Occupancy,
}

impl Figures {
    pub fn get(&self, measure: Measure) -> Option<f64> {
        let loaded = &self.loaded;
        Some(match measure {
            Measure::Instructions(Size::Small) => self.small.warp_instructions as f64,
            Measure::Instructions(Size::Loaded) => loaded.warp_instructions as f64,
            Measure::Sass => self.sass?,
            Measure::Registers => loaded.resources.registers as f64,
            Measure::Occupancy => loaded.resources.occupancy(loaded.threads_per_block),
        })
    }
}

#[derive(Clone, Copy)]
pub enum Baseline {
    Twin,
    Llvm(Optimisation),
}

/// One contender's figure as a share of another's.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub measure: Measure,
    pub of: Contender,
    pub to: Baseline,
}

impl Ratio {
    pub fn ours_to_twin(measure: Measure, level: Optimisation) -> Self {
        let (of, to) = (Contender::Ours(level), Baseline::Twin);
        Self { measure, of, to }
    }

    pub fn ours_to_llvm(measure: Measure, level: Optimisation) -> Self {
        let (of, to) = (Contender::Ours(level), Baseline::Llvm(level));
        Self { measure, of, to }
    }

    pub fn llvm_to_twin(measure: Measure, level: Optimisation) -> Self {
        let (of, to) = (Contender::Upstream(Clang::V22, level), Baseline::Twin);
        Self { measure, of, to }
    }
}

pub struct Results {
    pub kernels: Vec<&'static str>,
    figures: HashMap<String, Figures>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// A hash of the kernels' sources.
    sources: String,
    figures: HashMap<String, Figures>,
}

impl Results {
    pub fn measure(
        workshop: &Workshop,
        kernels: Vec<&'static str>,
        folder: &Path,
        reuse_peers: bool,
    ) -> Result<Self, Box<dyn Error>> {
        let (file, sources) = (folder.join("figures.json"), hash_of_sources()?);
        let mut saved = (fs::read(&file).ok())
            .and_then(|json| serde_json::from_slice::<Saved>(&json).ok())
            .filter(|saved| saved.sources == sources)
            .unwrap_or_default();
        saved.sources = sources;
        let is_reused = |kernel, who: Contender| {
            reuse_peers
                && !matches!(who, Contender::Ours(_))
                && saved.figures.contains_key(&who.file_name(kernel))
        };
        let jobs: Vec<_> = (kernels.iter())
            .flat_map(|&kernel| Contender::of(kernel).map(move |who| (kernel, who)))
            .filter(|&(kernel, who)| !is_reused(kernel, who))
            .collect();
        let measure = |(kernel, who): (_, Contender)| {
            let outcome = measure_one(workshop, kernel, who, folder, !reuse_peers);
            (who.file_name(kernel), outcome)
        };
        let outcomes: Vec<_> = jobs.into_par_iter().map(measure).collect();

        let mut failures = 0;
        for (name, outcome) in outcomes {
            match outcome {
                Ok(measured) => drop(saved.figures.insert(name, measured)),
                Err(failure) => {
                    eprintln!("{name}: {failure}");
                    saved.figures.remove(&name);
                    failures += 1;
                }
            }
        }
        fs::write(file, serde_json::to_vec(&saved)?)?;
        let figures = saved.figures;
        match failures {
            0 => Ok(Self { kernels, figures }),
            _ => Err(format!("{failures} measurements failed").into()),
        }
    }

    pub fn of(&self, kernel: &str, contender: Contender) -> &Figures {
        &self.figures[&contender.file_name(kernel)]
    }

    pub fn ratio(&self, kernel: &str, Ratio { measure, of, to }: Ratio) -> Option<f64> {
        let baseline = match to {
            Baseline::Twin if kernel == EMPTY => return None,
            Baseline::Twin => Contender::twin_of(kernel),
            Baseline::Llvm(level) => Contender::Upstream(Clang::V22, level),
        };
        Some(self.of(kernel, of).get(measure)? / self.of(kernel, baseline).get(measure)?)
    }

    /// Each kernel that has this ratio.
    pub fn ratios(&self, ratio: Ratio) -> impl Iterator<Item = (&'static str, f64)> {
        (self.kernels.iter()).filter_map(move |&kernel| Some((kernel, self.ratio(kernel, ratio)?)))
    }

    pub fn geometric_mean(&self, ratio: Ratio) -> Option<f64> {
        geometric_mean(self.ratios(ratio))
    }
}

/// Of the kernels that have work.
pub fn geometric_mean<'a>(figures: impl Iterator<Item = (&'a str, f64)>) -> Option<f64> {
    let with_work = figures.filter(|&(kernel, _)| kernel != EMPTY);
    let logarithms: Vec<_> = with_work.map(|(_, figure)| figure.ln()).collect();
    let count = logarithms.len() as f64;
    (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
}

/// Leaves the program in `folder`, with its machine code and the instructions of its hot loop.
fn measure_one(
    workshop: &Workshop,
    kernel: &str,
    who: Contender,
    folder: &Path,
    with_amd: bool,
) -> Result<Figures, Failure> {
    let built = kernels::build(workshop, kernel, who, NVIDIA)?;
    let kept = folder.join(who.file_name(kernel));
    fs::copy(&built.path, &kept).map_err(|e| e.to_string())?;
    let keep = |extension, text: &str| {
        fs::write(kept.with_extension(extension), text).map_err(|e| e.to_string())
    };
    let listing = kernels::disassemble(&built)?;
    keep("sass", &listing)?;

    let loaded = kernels::loaded_cost_of(workshop, kernel, &built)?;
    let round = kernels::hot_loop(kernel).map(|hot| hot.find(&listing, &loaded.symbol));
    let round = round.transpose()?;
    if let Some(round) = &round {
        let (iterations, lines) = (round.iterations, round.instructions.join("\n"));
        keep("hot", &format!("iterations: {iterations}\n{lines}\n"))?;
    }
    let with_lto = (who.config()).filter(|c| with_amd && c.optimisation == Optimisation::Lto);
    let amd = with_lto.map(|config| kernels::amd_resources(workshop, kernel, config));
    Ok(Figures {
        small: kernels::cost_of(workshop, &built)?,
        loaded,
        sass: round.map(|round| round.per_iteration()),
        amd: amd.transpose()?,
    })
}

fn hash_of_sources() -> io::Result<String> {
    let entries = fs::read_dir(checkout().join("benches/kernels"))?;
    let mut paths = (entries.map(|entry| Ok(entry?.path()))).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let mut hasher = blake3::Hasher::new();
    for path in paths.iter().filter(|path| !path.ends_with("counts.txt")) {
        hasher.update(&fs::read(path)?);
    }
    Ok(hasher.finalize().to_string())
}
