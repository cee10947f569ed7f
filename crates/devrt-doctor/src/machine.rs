//! Checks the vendors' toolkits, the GPUs and the environment.

use std::env;

use devrt_inspect::FIRST_LLVM_FOR_CUDA_13;
use devrt_run::{DriverLibrary, amd_cards_are_hidden, cards_are_hidden, driver_library_of};
use devrt_toolchain::{Arch, Clang, Cuda, Diagnostic, Gpu, Result, Vendor, tool_command};

use super::{Plan, quoted};

const GET_CUDA_13: &str = "python3 -m pip install --target ~/.local/cuda-wheels nvidia-cuda-nvcc==13.0.88 \
    nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-cuda-runtime==13.0.96 \
    && export CUDA_HOME=~/.local/cuda-wheels/nvidia/cu13";
const GET_CUDA_12: &str = "micromamba create -y -p ~/.local/cuda-12 -c conda-forge \
    cuda-nvcc-tools=12.9 cuda-nvvm-tools=12.9 && mkdir -p ~/.local/cuda-12/include \
    && export CUDA_HOME=~/.local/cuda-12";
/// Debian 12's `rocm-device-libs` is too old for clang 22, and for recent cards.
const GET_ROCM_LIBRARIES: &str = "micromamba create -y -p ~/.local/rocm -c conda-forge \
    rocm-device-libs=6.4.3 && export HIP_DEVICE_LIB_PATH=~/.local/rocm/lib/amdgcn/bitcode";

/// The command that fetches a CUDA that suits this clang, without root.
fn get_cuda(clang: Option<&Clang>) -> &'static str {
    match clang {
        Some(clang) if clang.major < FIRST_LLVM_FOR_CUDA_13 => GET_CUDA_12,
        _ => GET_CUDA_13,
    }
}

pub fn cuda(found: &Result<Option<Cuda>>, clang: Option<&Clang>, arch: &Arch) -> Diagnostic {
    let cuda = match (found, arch.vendor()) {
        (Err(error), _) => return error.clone(),
        (Ok(None), Vendor::Amd) => return Diagnostic::notice("none; only NVIDIA code needs it"),
        (Ok(None), Vendor::Nvidia) => return missing_cuda(clang),
        (Ok(Some(cuda)), _) => cuda,
    };
    let place = format!("`{}` ({})", cuda.path.display(), cuda.reason);
    // Clang takes a folder for CUDA only if it has an `include`, however empty.
    let parts = ["include", "bin/nvlink", "nvvm/libdevice/libdevice.10.bc"];
    let missing = parts
        .into_iter()
        .find(|part| !cuda.path.join(part).exists());
    let problem = match (missing, release(cuda)) {
        (Some(part), _) => format!("{place} has no {part}"),
        (None, None) => format!("the ptxas of {place} does not run"),
        (None, Some(release)) => match clang {
            Some(clang) if clang.major < FIRST_LLVM_FOR_CUDA_13 && !is_before_13(&release) => {
                let llvm = clang.major;
                format!(
                    "LLVM {llvm}'s host library rejects the cubins of CUDA {release}, in {place}"
                )
            }
            _ => return Diagnostic::notice(format!("{release} in {place}")),
        },
    };
    Diagnostic::error(problem).help(get_cuda(clang))
}

pub fn missing_cuda(clang: Option<&Clang>) -> Diagnostic {
    Diagnostic::error("CUDA's `ptxas` and `nvlink` were not found")
        .note("linking for an NVIDIA GPU needs them, also for the emulator; they need no GPU")
        .help(get_cuda(clang))
}

/// Such as `13.0`.
fn release(cuda: &Cuda) -> Option<String> {
    let output = tool_command(cuda.path.join("bin/ptxas"))
        .arg("--version")
        .output()
        .ok()?;
    let banner = String::from_utf8_lossy(&output.stdout);
    Some(
        banner
            .split_once("release ")?
            .1
            .split(',')
            .next()?
            .to_owned(),
    )
}

fn is_before_13(release: &str) -> bool {
    release.parse().is_ok_and(|release: f32| release < 13.0)
}

pub fn rocm(clang: Option<&Clang>, arch: &Arch) -> Diagnostic {
    let (is_needed, usual) = (arch.vendor() == Vendor::Amd, "gfx90a".parse().ok());
    let asked = if is_needed {
        Some(arch)
    } else {
        usual.as_ref()
    };
    let plan = (clang.zip(asked)).map(|(clang, arch)| Plan::of(clang, arch, None));
    if let Some(library) = plan.as_ref().and_then(|plan| plan.imported("/ocml.bc")) {
        let finding = Diagnostic::notice("clang finds its device libraries");
        return finding.note(format!("it takes `{}`", library.display()));
    }
    // Clang names a version or an architecture only if it has found libraries that lack it.
    let refusal = (plan.as_ref()).and_then(|it| it.error("cannot find ROCm device library for"));
    let problem = match (refusal, is_needed) {
        (None, false) => return Diagnostic::notice("none; only AMD code needs it"),
        (Some(_), false) => return Diagnostic::notice("too old for clang; only AMD code needs it"),
        (None, true) => Diagnostic::warning("clang does not find its device libraries"),
        (Some(words), true) => {
            Diagnostic::warning("the device libraries that clang finds are too old")
                .note(format!("clang says: {words}"))
        }
    };
    problem
        .note("AMD code links without them, but has no maths functions")
        .help(GET_ROCM_LIBRARIES)
        .help("export ROCM_PATH=/opt/rocm  # with ROCm 6.3 or later there")
}

pub fn gpus(gpus: &[Gpu]) -> Diagnostic {
    if gpus.is_empty() {
        return Diagnostic::notice("none; `devrt run` uses the emulator");
    }
    let names: Vec<_> = gpus
        .iter()
        .map(|gpu| format!("{} ({})", gpu.name, gpu.arch))
        .collect();
    let names = names.join(", ");
    let has = |&vendor: &Vendor| gpus.iter().any(|gpu| gpu.arch.vendor() == vendor);
    // A machine with a card of NVIDIA's often has AMD's graphics in its processor too.
    let vendor = Vendor::ALL.into_iter().find(has).unwrap_or(Vendor::Nvidia);
    let (link, package) = match vendor {
        Vendor::Nvidia => ("libcuda.so", "libcuda1"),
        Vendor::Amd => ("libhsa-runtime64.so", "libhsa-runtime-dev"),
    };
    match driver_library_of(vendor) {
        DriverLibrary::Found => Diagnostic::notice(names),
        DriverLibrary::OnlyVersioned(library) => {
            Diagnostic::warning(format!("{names}, but the driver has no `{link}` link"))
                .note("without it, programs that `devrt run` did not start fall back to the host")
                .help(format!(
                    "mkdir -p ~/.local/lib && ln -s {} ~/.local/lib/{link} \
                     && export LD_LIBRARY_PATH=~/.local/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                    quoted(library)
                ))
        }
        DriverLibrary::Missing => Diagnostic::error(format!("{names}, but no `{link}.1` loads"))
            .help(format!("sudo apt install {package}"))
            .help("export DEVRT_DEVICE=emulator"),
    }
}

pub fn environment() -> Diagnostic {
    let offload = env::var("OMP_TARGET_OFFLOAD").unwrap_or_default();
    let device = env::var("OMP_DEFAULT_DEVICE").unwrap_or_default();
    if offload.trim().eq_ignore_ascii_case("disabled") {
        Diagnostic::warning("OMP_TARGET_OFFLOAD keeps programs on the host")
            .help("unset OMP_TARGET_OFFLOAD")
    } else if cards_are_hidden() {
        Diagnostic::warning("CUDA_VISIBLE_DEVICES hides every NVIDIA GPU")
            .help("unset CUDA_VISIBLE_DEVICES")
    } else if amd_cards_are_hidden() {
        Diagnostic::warning("ROCR_VISIBLE_DEVICES hides every AMD GPU")
            .help("unset ROCR_VISIBLE_DEVICES")
    } else if !matches!(device.trim(), "" | "0") {
        Diagnostic::warning(format!(
            "OMP_DEFAULT_DEVICE is {device}, but the emulator is device 0"
        ))
        .help("unset OMP_DEFAULT_DEVICE")
    } else {
        Diagnostic::notice("no variable turns offloading off")
    }
}
