//! Builds a user's own device library, in OpenMP C or C++ or in CUDA, from a `devrt.toml`.

mod cuda;
mod nvcc;
mod parse;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use devrt_bitcode::defined_symbols;
use devrt_toolchain::{Arch, ArchList, Clang, Diagnostic, Digest, Result, Toolchain, closest};

pub use self::nvcc::NvccArchive;
use super::link::Link;
use super::openmp::{DeviceCompiler, target_flags};
use super::{Context, Forms, Library, RUNTIME, Recipe, source_flags};
use crate::engine::{Artifact, Engine, Headers, Run};
use crate::variables::Settings;

pub struct Manifest {
    /// The folder that holds the manifest.
    root: PathBuf,
    name: String,
    /// Not empty; all CUDA, or none.
    sources: Vec<SourceFile>,
    includes: Vec<String>,
    defines: BTreeMap<String, String>,
    /// For clang only.
    flags: Vec<String>,
    exports: Option<Vec<String>>,
    architectures: Option<ArchList>,
    forms: Forms,
    /// `None` asks for it only where there is an nvcc.
    nvcc_archive: Option<bool>,
}

struct SourceFile {
    path: String,
    language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    C,
    Cxx,
    Cuda,
}

impl Language {
    fn of(path: &str) -> Option<Self> {
        match Path::new(path).extension()?.to_str()? {
            "c" => Some(Self::C),
            "cc" | "cpp" | "cxx" | "c++" | "C" | "CPP" => Some(Self::Cxx),
            "cu" | "CU" => Some(Self::Cuda),
            _ => None,
        }
    }

    fn flags(self) -> [String; 2] {
        let name = match self {
            Self::C => "c",
            Self::Cxx => "c++",
            Self::Cuda => "cu", // the only spelling that sccache knows
        };
        ["-x".into(), name.into()]
    }
}

impl SourceFile {
    fn artifact(&self) -> Artifact {
        Artifact::source(&self.path)
    }

    /// A name for the work folder that no other source has, and that any tool can take.
    fn stem(&self) -> String {
        let name = self
            .artifact()
            .file_name()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{name:.64}-{:.8}", Digest::of(&self.path).to_string())
    }
}

impl Manifest {
    pub fn wants_bitcode(&self) -> bool {
        self.forms.bitcode || self.forms.archive
    }

    /// The command line's macros override the manifest's.
    fn macros(&self, settings: &Settings) -> BTreeMap<String, String> {
        let debug: &[_] = if settings.options.debug {
            &[("OMPTARGET_DEBUG", "-1"), ("OMPTARGET_NVPTX_DEBUG", "-1")]
        } else {
            &[("NDEBUG", "1")]
        };
        let debug = debug
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.to_owned()));
        debug
            .chain(self.defines.clone())
            .chain(settings.macros.clone())
            .collect()
    }

    fn include_flags(&self) -> impl Iterator<Item = String> {
        self.includes
            .iter()
            .map(|folder| format!("-I{}", Artifact::source(folder)))
    }

    /// What every clang command for `source` ends with.
    fn clang_flags(&self, source: &SourceFile, settings: &Settings) -> Vec<String> {
        let macros = self
            .macros(settings)
            .into_iter()
            .map(|(name, value)| format!("-D{name}={value}"));
        ["-O3".to_owned()]
            .into_iter()
            .chain(source_flags(settings.options.debug))
            .chain(self.include_flags())
            .chain(macros)
            .chain(self.flags.iter().cloned())
            .chain(source.language.flags())
            .collect()
    }

    fn compile_openmp(
        &self,
        context: &Context,
        engine: &mut Engine,
        arch: &Arch,
        source: &SourceFile,
    ) -> Result<Artifact> {
        let clang = &context.toolchain.clang;
        let flags = ["-emit-llvm", "-foffload-lto", "-fvisibility=hidden"]
            .map(String::from)
            .into_iter()
            .chain(clang.known_flags(target_flags(arch.vendor(), newest_ptx(clang)?))?)
            .chain(self.clang_flags(source, context.settings));
        Ok(DeviceCompiler::new(context, arch, flags)?.compile(
            engine,
            &source.artifact(),
            &source.stem(),
        ))
    }

    /// Every target region has a host version, which calls the same functions.
    fn compile_for_host(
        &self,
        context: &Context,
        engine: &mut Engine,
        source: &SourceFile,
    ) -> Artifact {
        let file = source.artifact();
        let run = Run::clang(&context.toolchain.clang)
            .launched_by(&context.settings.launcher)
            .args(["-c", "-fopenmp", "-fPIC"])
            .args(self.clang_flags(source, context.settings))
            .input(&file)
            .tracking(Headers::Driver);
        engine.command(
            format!("compile {} for the host", file.file_name()),
            &format!("host/{}.o", source.stem()),
            run,
        )
    }

    /// A slip in `exports` would otherwise give, in silence, a library without the function.
    fn check_exports(&self, engine: &mut Engine, arch: &Arch, modules: &[Artifact]) {
        let exports = self
            .exports
            .iter()
            .flatten()
            .filter(|name| !name.contains(['*', '?']));
        let (names, arch): (Vec<String>, _) = (exports.cloned().collect(), arch.clone());
        if names.is_empty() {
            return;
        }
        let (description, output) = (
            format!("check the exports for {arch}"),
            format!("{arch}/exports.checked"),
        );
        engine.compute(
            description,
            &output,
            modules,
            names.join("\n"),
            move |modules| {
                let defined = modules
                    .iter()
                    .filter_map(|module| defined_symbols(module))
                    .flatten();
                let defined: Vec<&str> = defined
                    .filter_map(|name| str::from_utf8(name).ok())
                    .collect();
                let Some(missing) = names.iter().find(|name| !defined.contains(&name.as_str()))
                else {
                    return Ok(Vec::new());
                };
                let error = Diagnostic::error(format!(
                    "the manifest exports `{missing}`, which no source defines for {arch}"
                ));
                Err(match closest(missing, defined) {
                    Some(near) => error.help(format!("did you mean `{near}`?")),
                    None => error.help(
                        "mark it `declare target` or `__device__`, and in C++ `extern \"C\"`",
                    ),
                })
            },
        );
    }
}

impl Recipe for Manifest {
    fn accepts(&self, toolchain: &Toolchain) -> Result<()> {
        if self.as_cuda().is_some() {
            cuda::probe(&toolchain.clang)?;
        }
        Link::require_tools(toolchain)
    }

    fn sources(&self) -> Option<&Path> {
        Some(&self.root)
    }

    fn architectures(&self) -> Option<&ArchList> {
        self.architectures.as_ref()
    }

    fn as_cuda(&self) -> Option<&Manifest> {
        (self.sources[0].language == Language::Cuda).then_some(self)
    }

    fn plan(&self, context: &Context, engine: &mut Engine) -> Result<Library> {
        let link = Link {
            toolchain: context.toolchain,
            exports: self
                .exports
                .as_ref()
                .map(|names| engine.text("exports.txt", names.join("\n") + "\n")),
            opt_flags: &["-O3", "-openmp-opt-disable"],
        };
        let mut bitcode = BTreeMap::new();
        for arch in context.architectures {
            let compile = |source: &SourceFile| match source.language {
                Language::Cuda => cuda::compile(self, context, engine, arch, source),
                Language::C | Language::Cxx => self.compile_openmp(context, engine, arch, source),
            };
            let modules = self
                .sources
                .iter()
                .map(compile)
                .collect::<Result<Vec<_>>>()?;
            self.check_exports(engine, arch, &modules);
            bitcode.insert(arch.clone(), link.plan(engine, arch, &modules)?.into());
        }
        let needs_host = self.name != RUNTIME && self.forms.archive && self.as_cuda().is_none();
        let for_host = self.sources.iter().filter(|_| needs_host);
        Ok(Library {
            name: self.name.clone(),
            host_objects: for_host
                .map(|source| self.compile_for_host(context, engine, source))
                .collect(),
            forms: self.forms,
            program_flags: Vec::new(),
            bitcode,
        })
    }
}

/// The newest makes every builtin available. It binds nobody: PTX is written when a program is
/// compiled, in the version that the program's own `ptxas` takes.
fn newest_ptx(clang: &Clang) -> Result<u32> {
    Ok(clang.ptx_versions()?.last().copied().unwrap_or_default())
}
