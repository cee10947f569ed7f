//! What a plain `clang -fopenmp --offload-arch=…` would run, in the user's environment.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use devrt_toolchain::{Arch, Clang, Cuda};

pub struct Plan {
    commands: Vec<Vec<String>>,
    /// What clang said that it lacks.
    errors: Vec<String>,
    /// Where the linker looks, in order.
    library_folders: Vec<PathBuf>,
}

impl Plan {
    pub fn of(clang: &Clang, arch: &Arch, cuda: Option<&Cuda>) -> Self {
        let mut command = Command::new(&clang.path);
        command.args(["-###", "-fopenmp", &format!("--offload-arch={arch}")]);
        command.args(cuda.map(|cuda| format!("--cuda-path={}", cuda.path.display())));
        // Clang prints its commands even when it also misses a library.
        let printed = command.args(["-x", "c", "/dev/null"]).output();
        let printed = printed.map(|output| output.stderr).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        let commands: Vec<_> = devrt_toolchain::printed_commands(&printed).collect();
        let errors = printed.lines().filter_map(|it| it.split_once(": error: "));
        let link = commands.last().into_iter().flatten();
        let named = link.filter_map(|word| word.strip_prefix("-L").map(PathBuf::from));
        let library_folders = named.chain([clang.library_dir()]).collect();
        Self {
            commands,
            errors: errors.map(|(_, text)| text.to_owned()).collect(),
            library_folders,
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &String> {
        self.commands.iter().filter_map(|command| command.first())
    }

    /// The runtime that is imported while compiling.
    pub fn runtime_bitcode(&self) -> Option<PathBuf> {
        self.imported("/libomptarget-")
    }

    /// The bitcode with this in its path that is imported while compiling.
    pub fn imported(&self, part: &str) -> Option<PathBuf> {
        let pairs = self.commands.iter().flat_map(|command| command.windows(2));
        let imported = pairs.filter(|pair| pair[0] == "-mlink-builtin-bitcode");
        let mut files = imported.map(|pair| PathBuf::from(&pair[1]));
        files.find(|file| file.to_string_lossy().contains(part))
    }

    /// The first clause of clang's error that starts so.
    pub fn error(&self, start: &str) -> Option<&str> {
        let error = self.errors.iter().find(|it| it.starts_with(start))?;
        error.split(';').next()
    }

    /// The file that the host's linker would take.
    pub fn library(&self, name: &str) -> Option<PathBuf> {
        first_with(name, self.library_folders.iter().cloned())
    }
}

/// The folders of `LIBRARY_PATH`.
pub fn library_path() -> Vec<PathBuf> {
    let list = env::var_os("LIBRARY_PATH");
    list.iter().flat_map(env::split_paths).collect()
}

pub fn first_with(name: &str, folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let mut files = folders.into_iter().map(|folder| folder.join(name));
    files.find(|file| file.is_file())
}
