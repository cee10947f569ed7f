//! Chooses between a GPU and the emulator.

use std::fs::File;
use std::path::Path;

use devrt_image::offload::Offload;
use devrt_toolchain::{Arch, Diagnostic, Gpu, Result, Vendor};
use object::ReadCache;

use crate::{Options, amd_cards_are_hidden, emulator};

/// What the user asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Auto,
    Gpu,
    Emulator,
}

#[derive(Clone, Debug)]
pub enum Choice {
    Gpu(Gpu),
    Emulator { because: String },
}

impl Choice {
    /// `program` is the file to run, or `None` if it is yet to be compiled.
    pub fn make(options: &Options, program: Option<&Path>) -> Result<Self> {
        let emulator = |because: String| {
            emulator::check_architecture(options.arch.as_ref(), program)?;
            Ok(Self::Emulator { because })
        };
        match (options.device, options.emulator_only()) {
            (Device::Emulator, _) => return emulator("it was asked for".into()),
            (Device::Auto, Some(option)) => return emulator(format!("{option} needs it")),
            (Device::Gpu, Some(option)) => {
                return Err(Diagnostic::error(format!("{option} needs the emulator"))
                    .help(format!("leave out either {option} or `--device gpu`")));
            }
            (Device::Auto | Device::Gpu, None) => {}
        }
        let code = match &options.arch {
            Some(arch) => vec![arch.clone()],
            None => program.map(architectures_in).unwrap_or_default(),
        };
        let gpus = visible_gpus();
        let suits = |gpu: &&Gpu| code.is_empty() || code.iter().any(|code| gpu.arch.runs(code));
        let because = match (gpus.iter().find(suits), gpus.first()) {
            (Some(gpu), _) => return Ok(Self::Gpu(gpu.clone())),
            (None, Some(Gpu { name, arch })) => {
                format!("the program has no code for the {name} ({arch})")
            }
            (None, None) => "no GPU was found".to_owned(),
        };
        match options.device {
            Device::Gpu => Err(Diagnostic::error(format!("cannot run on a GPU: {because}"))
                .help("`--device emulator` needs none; `devrt doctor` lists the GPUs")),
            _ => emulator(because),
        }
    }
}

impl Options {
    /// The architecture to compile for, once the device is known.
    pub fn architecture(&self, choice: Option<&Choice>) -> Arch {
        match (&self.arch, choice) {
            (Some(arch), _) | (None, Some(Choice::Gpu(Gpu { arch, .. }))) => arch.clone(),
            (None, _) => "sm_80".parse().expect("this is an architecture"),
        }
    }
}

/// A batch system hides the cards that a job was not given.
fn visible_gpus() -> Vec<Gpu> {
    let mut gpus = devrt_toolchain::gpus();
    gpus.retain(|gpu| match gpu.arch.vendor() {
        Vendor::Nvidia => !devrt_cuda::cards_are_hidden(),
        Vendor::Amd => !amd_cards_are_hidden(),
    });
    gpus
}

pub(crate) fn architectures_in(program: &Path) -> Vec<Arch> {
    let Ok(file) = File::open(program).map(ReadCache::new) else {
        return Vec::new();
    };
    let images = Offload::read(&file).unwrap_or_default().images;
    images
        .iter()
        .flat_map(|image| image.architecture.parse())
        .collect()
}
