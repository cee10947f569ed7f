//! Loads a code object on the emulator, and launches its kernels.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use devrt_amdgcn::Architecture;
use devrt_emulator::{Card, Device, Launch, Module, Options, Target};
use devrt_image::code_object::{self, CodeObject};
use devrt_simt::Dispatch;
use devrt_testkit::offload::{Failure, succeed};

pub struct Bench {
    device: Device,
    module: Module,
    pub kernels: Vec<code_object::Kernel>,
}

pub fn failure(error: impl Display) -> Failure {
    error.to_string()
}

pub fn link(object: &Path) -> Result<Vec<u8>, Failure> {
    let linked = object.with_extension("co");
    succeed(
        Command::new("ld.lld-22")
            .arg("-shared")
            .arg(object)
            .arg("-o")
            .arg(&linked),
    )?;
    fs::read(linked).map_err(failure)
}

impl Bench {
    pub fn load(image: &[u8], card: Architecture) -> Result<Self, Failure> {
        let object = CodeObject::parse(image).map_err(failure)?;
        let device = Device::new(Options::default());
        let lowered = devrt_amdgcn::lower(&object).map_err(failure)?;
        let target = Target {
            kernels: lowered.kernels,
            model: Card::amd(card.name()).ok_or("the emulator lacks the card")?,
            ..Target::default()
        };
        Ok(Self {
            module: device.load_for(lowered.program, target).map_err(failure)?,
            device,
            kernels: object.kernels,
        })
    }

    /// Each block is one wave. The kernel's arguments are the addresses of `buffers`.
    pub fn launch<const N: usize>(
        &self,
        name: &str,
        blocks: u32,
        buffers: [&mut [u64]; N],
    ) -> Result<(), Failure> {
        let listed = self.kernels.iter().find(|it| it.metadata.name == name);
        let (kernel, listed) = self
            .module
            .kernel(name)
            .zip(listed)
            .ok_or("no such kernel")?;
        let mut addresses = buffers
            .iter()
            .map(|words| self.upload(words))
            .collect::<Result<Vec<_>, _>>()?;
        // Clang may read the hidden arguments, which follow.
        addresses.resize(N + 32, 0);
        let dispatch = Dispatch {
            arguments: self.upload(&addresses)?,
            packet: self.upload(&[0; 8])?,
            scratch_bytes: listed.descriptor.stack_bytes.into(),
            ..Dispatch::default()
        };
        let parameters = dispatch.to_bytes();
        let launch = Launch {
            deadline: Some(Instant::now() + Duration::from_secs(120)),
            ..Launch::new(blocks, listed.descriptor.lanes, &parameters)
        };
        self.device.launch(&kernel, &launch).map_err(failure)?;
        for (words, address) in buffers.into_iter().zip(addresses) {
            let mut bytes = vec![[0; 8]; words.len()];
            (self.device.read(address, bytes.as_flattened_mut())).map_err(failure)?;
            (words.iter_mut().zip(bytes))
                .for_each(|(word, bytes)| *word = u64::from_le_bytes(bytes));
        }
        Ok(())
    }

    pub fn listing(&self, name: &str) -> Result<String, Failure> {
        Ok(self.module.kernel(name).ok_or("no such kernel")?.listing())
    }

    fn upload(&self, words: &[u64]) -> Result<u64, Failure> {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let address = self.device.allocate(bytes.len() as u64).map_err(failure)?;
        self.device.write(address, &bytes).map_err(failure)?;
        Ok(address)
    }
}
