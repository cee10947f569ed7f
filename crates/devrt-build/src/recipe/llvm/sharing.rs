//! Finds the architectures whose libraries would differ only in their `target-cpu` and
//! `target-features` attributes, so that one is compiled and the others are relabelled copies.
//!
//! Bitcode depends on the architecture through the front end and through the optimiser.
//! - The front end is simply run, over all sources and for every architecture. Whatever macros,
//!   variants or builtins the sources use, equal output shows that it made no difference.
//! - The optimiser asks the target about costs and limits. `family` lists the processors for which
//!   LLVM 15 and 19 give this runtime the same answers, and `SENSITIVE` the constructs on which
//!   even those disagree. `make test-llvm-runtime` compares every architecture's bytes with those
//!   of a build that shares nothing.

use std::collections::{BTreeMap, BTreeSet};

use devrt_bitcode::{Replacement, replace_attributes};
use devrt_toolchain::{Arch, Diagnostic, Digest, Result, Vendor};
use serde::{Deserialize, Serialize};

use crate::engine::{Artifact, Engine, Headers, Run};
use crate::recipe::link::Link;
use crate::recipe::openmp::DeviceCompiler;

const CPU: &str = "target-cpu";
const FEATURES: &str = "target-features";

/// Questions to the target, 16-bit floats, and vectors of small integers.
const SENSITIVE: &[&str] = &[
    "nvvm_reflect",
    "nvvm.reflect",
    " half",
    "bfloat",
    "x i16>",
    "x i8>",
];

/// What the front end makes of all the sources for one architecture.
#[derive(Serialize, Deserialize)]
struct Fingerprint {
    /// Of the IR without the two attributes.
    digest: Digest,
    features: String,
}

pub struct Group<'a> {
    /// The one to compile for.
    pub leader: &'a DeviceCompiler<'a>,
    copies: Vec<(&'a Arch, [Replacement; 2])>,
}

impl Group<'_> {
    /// The module of each architecture in the group, given that of its leader.
    pub fn derive(self, engine: &mut Engine, built: &Artifact) -> Vec<(Arch, Artifact)> {
        let mut modules = vec![(self.leader.arch.clone(), built.clone())];
        for (arch, replacements) in self.copies {
            let copy = engine.compute(
                format!("relabel shared bitcode for {arch}"),
                &format!("{arch}/relabelled.bc"),
                std::slice::from_ref(built),
                format!("{replacements:?}"),
                move |inputs| {
                    replace_attributes(&inputs[0], &replacements).ok_or_else(|| {
                        Diagnostic::error("`opt` wrote bitcode whose layout devrt does not know")
                            .help("build each architecture into a folder of its own")
                    })
                },
            );
            modules.push((arch.clone(), copy));
        }
        modules
    }
}

/// Groups the architectures that can share a module, running the front end where some might.
pub fn groups<'a>(
    engine: &mut Engine,
    compilers: &'a [DeviceCompiler<'a>],
    sources: &[Artifact],
) -> Result<Vec<Group<'a>>> {
    // One that was built alone stays alone, so that adding another runs no step of its own.
    let families: Vec<_> = compilers
        .iter()
        .map(|&DeviceCompiler { arch, .. }| {
            let alone =
                engine.has_built(&Link::output(arch)) && !engine.has_built(&fingerprint_file(arch));
            family(arch).filter(|_| !alone)
        })
        .collect();
    let has_kin = |family: &&str| {
        families
            .iter()
            .flatten()
            .filter(|other| *other == family)
            .count()
            > 1
    };
    let steps: Vec<_> = compilers
        .iter()
        .zip(&families)
        .map(|(compiler, family)| {
            let family = family.filter(has_kin)?;
            Some((family, plan_fingerprint(engine, compiler, sources)))
        })
        .collect();
    engine.run()?;

    let mut groups = Vec::new();
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (compiler, step) in compilers.iter().zip(steps) {
        let found = step.and_then(|(family, output)| {
            let fingerprint: Fingerprint = serde_json::from_slice(&engine.read(&output)?).ok()?;
            Some((family, fingerprint))
        });
        match found {
            Some((family, Fingerprint { digest, features })) => {
                alike
                    .entry((family, digest))
                    .or_default()
                    .push((compiler, features));
            }
            None => groups.push(Group {
                leader: compiler,
                copies: Vec::new(),
            }),
        }
    }
    for mut members in alike.into_values() {
        // A leader stays one, so that adding an architecture recompiles nothing.
        let built = members
            .iter()
            .position(|(member, _)| engine.has_built(&Link::output(member.arch)));
        let (leader, features) = members.remove(built.unwrap_or(0));
        let replacement = |key, from: &str, to: &str| Replacement {
            key,
            from: from.into(),
            to: to.into(),
        };
        let copies = members.iter().map(|(member, own_features)| {
            let cpu = replacement(CPU, leader.arch.name(), member.arch.name());
            (
                member.arch,
                [cpu, replacement(FEATURES, &features, own_features)],
            )
        });
        groups.push(Group {
            leader,
            copies: copies.collect(),
        });
    }
    groups.sort_by_key(|group| group.leader.arch);
    Ok(groups)
}

/// Processors that the optimiser treats alike.
fn family(arch: &Arch) -> Option<&'static str> {
    Some(match (arch.vendor(), arch.number()) {
        _ if arch.is_generic() => return None,
        (Vendor::Nvidia, 35..=90) => "NVIDIA",
        (Vendor::Amd, 0x700..=0x705) => "GCN 2",
        (Vendor::Amd, 0x801..=0x810) => "GCN 3 and 4",
        (Vendor::Amd, 0x90a | 0x940..=0x942) => "CDNA 2 and 3",
        (Vendor::Amd, 0x900..=0x90c) => "GCN 5 and CDNA 1",
        (Vendor::Amd, 0x1010..=0x1013) => "RDNA 1",
        (Vendor::Amd, 0x1030..=0x1036) => "RDNA 2",
        (Vendor::Amd, 0x1100..=0x1152) => "RDNA 3",
        (Vendor::Amd, 0x1200..=0x1201) => "RDNA 4",
        _ => return None,
    })
}

fn fingerprint_file(arch: &Arch) -> String {
    format!("{arch}/fingerprint.json")
}

/// One process for all the sources, since starting clang costs more than parsing one of them.
fn plan_fingerprint(
    engine: &mut Engine,
    compiler: &DeviceCompiler,
    sources: &[Artifact],
) -> Artifact {
    let as_text = compiler.jobs.device.iter().map(|word| match word.as_str() {
        "-emit-llvm-bc" => "-emit-llvm".to_owned(),
        _ => word.clone(),
    });
    let run = Run::front_end(compiler.clang, &as_text.collect::<Vec<_>>())
        .args(["-disable-llvm-passes", "-w"])
        .inputs(sources)
        .tracking(Headers::List)
        .summarised_by(|text| {
            serde_json::to_vec(&fingerprint(&String::from_utf8_lossy(text))).unwrap_or_default()
        });
    let arch = compiler.arch;
    engine.command(
        format!("parse the sources for {arch}"),
        &fingerprint_file(arch),
        run,
    )
}

/// `None` if this IR must not be shared.
fn fingerprint(ir: &str) -> Option<Fingerprint> {
    if SENSITIVE.iter().any(|construct| ir.contains(construct)) {
        return None;
    }
    let (ir, cpus) = without_attribute(ir, CPU)?;
    let (ir, mut features) = without_attribute(&ir, FEATURES)?;
    // A function with a `target` attribute of its own would not survive relabelling.
    (cpus.len() == 1 && features.len() == 1).then_some(())?;
    Some(Fingerprint {
        digest: Digest::of(ir),
        features: features.pop_first()?,
    })
}

/// The text without the attribute, and the values that it had.
fn without_attribute(ir: &str, key: &str) -> Option<(String, BTreeSet<String>)> {
    let start = format!("\"{key}\"=\"");
    let mut pieces = ir.split(&start);
    let mut rest = pieces.next()?.to_owned();
    let mut values = BTreeSet::new();
    for piece in pieces {
        let (value, after) = piece.split_once('"')?;
        values.insert(value.to_owned());
        rest.push_str(after);
    }
    Some((rest, values))
}
