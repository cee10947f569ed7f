//! Finds a CUDA installation: the `ptxas` and `nvlink` that linking needs, and `nvcc`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;

use crate::cache::remember;
use crate::process::ask;
use crate::{Arch, Diagnostic, Digest, IoContext, Result, file_identity, tool_command};

#[derive(Clone, Debug, Serialize)]
pub struct Cuda {
    /// The value for clang's `--cuda-path`; absolute.
    pub path: PathBuf,
    /// Why this one was taken.
    pub reason: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct Nvcc {
    pub path: PathBuf,
    /// Such as `13.0.88`.
    pub version: String,
    #[serde(skip)]
    pub architectures: Vec<Arch>,
    #[serde(skip)]
    pub identity: Digest,
}

impl Cuda {
    /// Looks at the folder that was named, `CUDA_HOME`, `PATH`, NVIDIA's Python wheels and
    /// `/usr/local/cuda`, in that order. Only a named folder without CUDA is an error.
    pub fn find(named: Option<&Path>) -> Result<Option<Self>> {
        if let Some(folder) = named {
            let found = Self::at(folder, "named by --cuda-path");
            return found.map(Some).ok_or_else(|| {
                Diagnostic::error(format!("`{}` is not a CUDA installation", folder.display()))
                    .note("it has no bin/ptxas")
                    .help("give --cuda-path the folder above `bin`, or leave it out: building needs no CUDA")
            });
        }
        let in_variable = |name, reason| Self::at(Path::new(&env::var_os(name)?), reason);
        Ok(in_variable("CUDA_HOME", "named by CUDA_HOME")
            .or_else(|| in_variable("CUDA_PATH", "named by CUDA_PATH"))
            .or_else(Self::on_path)
            .or_else(|| {
                wheels()
                    .iter()
                    .find_map(|wheel| Self::at(wheel, "NVIDIA's Python wheels"))
            })
            .or_else(|| Self::at(Path::new("/usr/local/cuda"), "in the usual place")))
    }

    /// Its `nvcc`, if it has one.
    pub fn nvcc(&self) -> Result<Option<Nvcc>> {
        let path = self.path.join("bin/nvcc");
        if !path.is_file() {
            return Ok(None);
        }
        // The driver, and the two programs that it leaves the device code to.
        let parts = ["bin/nvcc", "bin/ptxas", "nvvm/bin/cicc"].map(|part| self.path.join(part));
        let parts = parts.iter().filter(|part| part.exists());
        let digests: Vec<String> = parts
            .map(|part| Ok(file_identity(part)?.to_string()))
            .collect::<Result<_>>()?;
        let identity = Digest::of_parts(digests);
        let (version, architectures) = remember(("nvcc", identity), || describe_nvcc(&path))?;
        Ok(Some(Nvcc {
            path,
            version,
            architectures,
            identity,
        }))
    }

    fn at(folder: &Path, reason: &'static str) -> Option<Self> {
        let path = std::path::absolute(folder).ok()?;
        path.join("bin/ptxas")
            .is_file()
            .then_some(Self { path, reason })
    }

    fn on_path() -> Option<Self> {
        let ptxas = fs::canonicalize(which::which("ptxas").ok()?).ok()?;
        // Debian puts the programs in /usr/bin, and a folder of the usual shape elsewhere.
        let folder = match ptxas.parent()?.parent()? {
            folder if folder == Path::new("/usr") => Path::new("/usr/lib/cuda"),
            folder => folder,
        };
        Some(Self {
            path: folder.to_owned(),
            reason: "its ptxas is on PATH",
        })
    }
}

fn describe_nvcc(path: &Path) -> Result<(String, Vec<Arch>)> {
    let banner = ask(tool_command(path).arg("--version"))?;
    let version = banner
        .text
        .split_once(", V")
        .and_then(|(_, rest)| rest.lines().next());
    let version = version
        .ok_or_else(|| std::io::Error::other(banner.complaint()))
        .cannot("tell the version of", path)?;
    let codes = ask(tool_command(path).arg("--list-gpu-code"))?.text;
    let mut architectures: Vec<Arch> = codes.lines().filter_map(|line| line.parse().ok()).collect();
    architectures.sort();
    Ok((version.to_owned(), architectures))
}

/// The `nvidia/cu13` folders of the Python installations in use. Starting Python to ask would
/// take longer than a whole up-to-date build.
fn wheels() -> Vec<PathBuf> {
    let python = which::which("python3").ok();
    let prefixes = ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(|variable| env::var_os(variable).map(PathBuf::from))
        .chain(python.and_then(|python| Some(python.parent()?.parent()?.to_owned())))
        .chain(env::home_dir().map(|home| home.join(".local")))
        .chain([PathBuf::from("/usr/local")]);
    let packages = prefixes
        .flat_map(|prefix| children(&prefix.join("lib"), "python3"))
        .flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
    env::split_paths(&env::var_os("PYTHONPATH").unwrap_or_default())
        .chain(packages)
        .flat_map(|packages| children(&packages.join("nvidia"), "cu1"))
        .collect()
}

/// The entries of `folder` whose names start with `prefix`, highest first.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}
