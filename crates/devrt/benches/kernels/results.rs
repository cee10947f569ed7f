//! Measures every kernel for every contender, and remembers the figures.

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use devrt_testkit::kernels::{self, Contender, Cost, Resources};
use devrt_testkit::offload::{Clang, Failure, Optimisation, Workshop};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub cost: Cost,
    /// Only with LTO, which is the only way that AMD code is linked.
    pub amd: Option<Resources>,
}

pub struct Results {
    pub kernels: Vec<&'static str>,
    figures: HashMap<String, Figures>,
}

impl Results {
    pub fn measure(
        workshop: &Workshop,
        kernels: Vec<&'static str>,
        folder: &Path,
        reuse_peers: bool,
    ) -> Result<Self, Box<dyn Error>> {
        let saved = folder.join("figures.json");
        let mut figures: HashMap<String, Figures> = fs::read(&saved)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        let is_reused = |kernel, contender| {
            reuse_peers
                && !matches!(contender, Contender::Ours(_))
                && figures.contains_key(&key(kernel, contender))
        };
        let outcomes: Vec<_> = kernels
            .par_iter()
            .flat_map_iter(|kernel| Contender::ALL.map(|contender| (*kernel, contender)))
            .filter(|&(kernel, contender)| !is_reused(kernel, contender))
            .map(|(kernel, who)| (key(kernel, who), measure_one(workshop, kernel, who)))
            .collect();

        let mut failures = 0;
        for (key, outcome) in outcomes {
            match outcome {
                Ok(measured) => drop(figures.insert(key, measured)),
                Err(failure) => {
                    eprintln!("{key}: {failure}");
                    failures += 1;
                }
            }
        }
        fs::write(saved, serde_json::to_vec(&figures)?)?;
        match failures {
            0 => Ok(Self { kernels, figures }),
            _ => Err(format!("{failures} measurements failed").into()),
        }
    }

    pub fn of(&self, kernel: &str, contender: Contender) -> &Figures {
        &self.figures[&key(kernel, contender)]
    }

    /// Warp instructions as a share of those of LLVM 22's runtime at `level`.
    pub fn ratio(&self, kernel: &str, contender: Contender, level: Optimisation) -> f64 {
        let count = |who| self.of(kernel, who).cost.warp_instructions as f64;
        count(contender) / count(Contender::Upstream(Clang::V22, level))
    }

    pub fn geometric_mean(&self, contender: Contender, level: Optimisation) -> f64 {
        let logarithms = (self.kernels.iter()).map(|k| self.ratio(k, contender, level).ln());
        (logarithms.sum::<f64>() / self.kernels.len() as f64).exp()
    }
}

fn measure_one(workshop: &Workshop, kernel: &str, who: Contender) -> Result<Figures, Failure> {
    let with_lto = (who.config()).filter(|config| config.optimisation == Optimisation::Lto);
    let amd = with_lto.map(|config| kernels::amd_resources(workshop, kernel, config));
    Ok(Figures {
        cost: kernels::measure(workshop, kernel, who)?,
        amd: amd.transpose()?,
    })
}

fn key(kernel: &str, contender: Contender) -> String {
    format!("{kernel}, {contender}")
}
