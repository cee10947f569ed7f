//! Lists the GPUs of this machine, without loading a vendor's driver into the process.

use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::process::ask;
use crate::{Arch, tool_command};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gpu {
    pub name: String,
    pub arch: Arch,
}

/// The GPUs that `nvidia-smi` and the amdgpu kernel driver report; none where those are absent.
pub fn gpus() -> Vec<Gpu> {
    let query = ["--query-gpu=name,compute_cap", "--format=csv,noheader"];
    let listing = ask(tool_command("nvidia-smi").args(query))
        .ok()
        .filter(|reply| reply.succeeded);
    let nvidia = listing
        .iter()
        .flat_map(|reply| reply.text.lines())
        .filter_map(nvidia_gpu);
    nvidia
        .chain(amd_gpus(Path::new("/sys/class/kfd/kfd/topology/nodes")))
        .collect()
}

fn nvidia_gpu(line: &str) -> Option<Gpu> {
    let (name, capability) = line.rsplit_once(',').unwrap_or(("NVIDIA GPU", line));
    Some(Gpu {
        name: name.trim().to_owned(),
        arch: capability.trim().parse().ok()?,
    })
}

fn amd_gpus(nodes: &Path) -> impl Iterator<Item = Gpu> {
    let nodes = fs::read_dir(nodes).into_iter().flatten().flatten();
    nodes.filter_map(|node| {
        let properties = fs::read_to_string(node.path().join("properties")).ok()?;
        let version = properties
            .lines()
            .find_map(|line| line.strip_prefix("gfx_target_version "));
        // Decimal pairs for major, minor and stepping; zero for a CPU.
        let version = version?
            .parse::<u32>()
            .ok()
            .filter(|&version| version != 0)?;
        let (major, minor, stepping) = (version / 10_000, version / 100 % 100, version % 100);
        Some(Gpu {
            name: "AMD GPU".into(),
            arch: format!("gfx{major}{minor:x}{stepping:x}").parse().ok()?,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amd_target_versions_become_names_and_cpus_are_left_out() {
        let nodes = tempfile::tempdir().unwrap();
        for (node, version) in [0, 90010, 110001].into_iter().enumerate() {
            let folder = nodes.path().join(node.to_string());
            fs::create_dir(&folder).unwrap();
            let properties = format!("simd_count 4\ngfx_target_version {version}\n");
            fs::write(folder.join("properties"), properties).unwrap();
        }
        let mut names: Vec<_> = amd_gpus(nodes.path())
            .map(|gpu| gpu.arch.to_string())
            .collect();
        names.sort();
        assert_eq!(names, ["gfx1101", "gfx90a"]);
    }
}
