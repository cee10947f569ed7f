//! Compiles CUDA sources with nvcc, into one archive with machine code for each architecture.

use std::path::PathBuf;

use devrt_toolchain::{Arch, ArchList, Diagnostic, Named, Nvcc, Result, file_identity};

use super::Manifest;
use crate::engine::{Engine, Headers, Output, Run};
use crate::package::plan_archive;
use crate::variables::Settings;
use crate::{Event, Observer};

/// nvcc splits its options at commas, and hands them on through a shell.
const UNSAFE_FOR_NVCC: [char; 6] = [',', '$', '`', '"', '\\', '\n'];

pub struct NvccArchive<'a> {
    manifest: &'a Manifest,
    nvcc: Nvcc,
    host_compiler: PathBuf,
    architectures: Vec<Arch>,
}

impl<'a> NvccArchive<'a> {
    /// `None` if the archive is not wanted. `asked` is the list that gave `architectures`.
    pub fn prepare(
        manifest: &'a Manifest,
        nvcc: Option<&Nvcc>,
        settings: &Settings,
        asked: &ArchList,
        architectures: &[Arch],
        observer: Observer,
    ) -> Result<Option<Self>> {
        let cure = "give --cuda-path a CUDA installation that has nvcc";
        let nvcc = match (manifest.nvcc_archive, nvcc) {
            (Some(false), _) => return Ok(None),
            (_, Some(nvcc)) => nvcc,
            (Some(true), None) => {
                return Err(Diagnostic::error(
                    "the manifest asks for `nvcc-archive`, but no nvcc was found",
                )
                .help(cure));
            }
            (None, None) => {
                let message = format!("not building {}: nvcc not found", Self::file_name(manifest));
                observer(Event::Message(&Diagnostic::notice(message).help(cure)));
                return Ok(None);
            }
        };

        // nvcc lists `sm_90`, and takes `sm_90a` as well.
        let is_known = |arch: &&Arch| {
            nvcc.architectures
                .iter()
                .any(|known| known.number() == arch.number())
        };
        let (taken, refused): (Vec<&Arch>, Vec<&Arch>) = architectures.iter().partition(is_known);
        if !refused.is_empty() {
            let message = format!(
                "nvcc {} cannot compile for {}",
                nvcc.version,
                names(refused.iter().copied())
            );
            let known = format!(
                "`{}` knows {}",
                nvcc.path.display(),
                names(&nvcc.architectures)
            );
            if taken.is_empty() || refused.iter().any(|arch| asked.named.contains(arch)) {
                return Err(Diagnostic::error(message).note(known).help(
                    "give --cuda-path another release of CUDA, or set `outputs = [\"bitcode\", \"archive\"]` in the manifest",
                ));
            }
            let consequence = format!("{} will not hold them", Self::file_name(manifest));
            observer(Event::Message(
                &Diagnostic::warning(message).note(consequence),
            ));
        }
        let mut paths = manifest
            .sources
            .iter()
            .map(|source| &source.path)
            .chain(&manifest.includes);
        if let Some(path) = paths.find(|path| path.contains(UNSAFE_FOR_NVCC)) {
            return Err(
                Diagnostic::error(format!("nvcc cannot take the path `{path}`"))
                    .help("rename it without commas, `$`, quotes and backslashes"),
            );
        }
        let default_host = Named {
            program: "gcc".into(),
            by: "nvcc as its host compiler; LIBOMPTARGET_NVPTX_ALTERNATE_HOST_COMPILER names another",
        };
        Ok(Some(Self {
            manifest,
            nvcc: nvcc.clone(),
            host_compiler: settings
                .nvcc_host_compiler
                .as_ref()
                .unwrap_or(&default_host)
                .locate()?,
            architectures: taken.into_iter().cloned().collect(),
        }))
    }

    pub fn plan(&self, settings: &Settings, engine: &mut Engine) -> Result<Output> {
        // A header carries the macros, since nvcc's `-D` would split and expand their values.
        let macros = self.manifest.macros(settings);
        let lines: Vec<_> = macros
            .iter()
            .map(|(name, value)| format!("#define {name} {value}\n"))
            .collect();
        let macros = engine.text("nvcc/macros.h", lines.concat());
        let codes = self.architectures.iter().map(|arch| {
            format!(
                "-gencode=arch={},code={arch}",
                arch.name().replace("sm_", "compute_")
            )
        });
        let mut flags = Vec::from(
            [
                "-c",
                "-x",
                "cu",
                "-rdc=true",
                "-O3",
                "-Xcompiler=-fPIC",
                "-Wno-deprecated-gpu-targets",
            ]
            .map(String::from),
        );
        flags.extend([
            "-ccbin".into(),
            self.host_compiler.to_string_lossy().into_owned(),
        ]);
        flags.extend(codes.chain(self.manifest.include_flags()));
        flags.extend(settings.options.debug.then(|| "-lineinfo".to_owned()));

        let mut objects = Vec::new();
        for source in &self.manifest.sources {
            let (file, stem) = (source.artifact(), source.stem());
            let run = Run::nvcc(&self.nvcc, file_identity(&self.host_compiler)?)
                .args(&flags)
                // Without these, the names of temporary files end up in the object.
                .args([
                    format!("--frandom-seed={stem}"),
                    "--objdir-as-tempdir".into(),
                ])
                .arg("--pre-include")
                .input(&macros)
                .input(&file)
                .tracking(Headers::Driver);
            let description = format!("compile {} with nvcc", file.file_name());
            let name = format!("{stem}.o");
            let object = engine.command(description, &format!("nvcc/{name}"), run);
            objects.push((name, object));
        }
        let name = Self::file_name(self.manifest);
        Ok(Output {
            content: plan_archive(engine, &name, objects),
            path: format!("lib/{name}"),
        })
    }

    fn file_name(manifest: &Manifest) -> String {
        format!("lib{}-nvptx.a", manifest.name)
    }
}

fn names<'a>(architectures: impl IntoIterator<Item = &'a Arch>) -> String {
    architectures
        .into_iter()
        .map(Arch::name)
        .collect::<Vec<_>>()
        .join(", ")
}
