//! Builds the DeviceRTL of an LLVM source tree, without CMake and without writing to the tree.

mod release;
mod sharing;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use devrt_toolchain::{Diagnostic, IoContext, Result, Toolchain, Vendor};

use self::release::{COMMON_FLAGS, RELEASES, Release};
use super::link::Link;
use super::openmp::DeviceCompiler;
use super::{Context, Library, Recipe, source_flags};
use crate::engine::{Artifact, Engine};

/// Where a tree keeps its version: the first since LLVM 19, the second before.
const VERSION_FILES: [&str; 2] = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];

pub struct Tree {
    root: PathBuf,
    major: u32,
    /// The recipe and the names of the sources, if devrt knows this release.
    known: Option<(&'static Release, Vec<String>)>,
}

impl Tree {
    /// `folder` is the top of the tree, or a folder on the way from there to the DeviceRTL.
    pub fn open(folder: &Path) -> Result<Self> {
        let absolute = fs::canonicalize(folder)
            .cannot("open the LLVM source tree", folder)
            .map_err(|error| error.help("give --llvm-source the top folder of llvm-project"))?;
        let leads_to_runtime = |root: &&Path| {
            *root == absolute
                || root.join("llvm") == absolute
                || RELEASES
                    .iter()
                    .any(|release| root.join(release.folder).starts_with(&absolute))
        };
        let mut roots = absolute.ancestors().take(4).filter(leads_to_runtime);
        let Some((root, major)) = roots.find_map(|root| Some((root, major_version(root)?))) else {
            return Err(Diagnostic::error(format!(
                "`{}` is not an LLVM source tree",
                folder.display()
            ))
            .note(format!(
                "no LLVM_VERSION_MAJOR was found in {}",
                VERSION_FILES.join(" or ")
            ))
            .help(format!(
                "give --llvm-source the top folder of llvm-project {}",
                known_releases()
            )));
        };
        let release = RELEASES.iter().find(|release| release.major == major);
        let known =
            release.map(|release| source_names(root, release).map(|names| (release, names)));
        Ok(Self {
            root: root.to_owned(),
            major,
            known: known.transpose()?,
        })
    }

    /// An unknown release is refused only once there is a clang, so that both can be named.
    fn release(&self, toolchain: &Toolchain) -> Result<&(&'static Release, Vec<String>)> {
        let (root, major, clang) = (self.root.display(), self.major, &toolchain.clang);
        match &self.known {
            None => Err(Diagnostic::error(format!(
                "`{root}` holds LLVM {major}, whose runtime devrt cannot build with {clang} or any other clang"
            ))
            .help(format!("use a tree of LLVM {}, or leave out --llvm-source to build devrt's own runtime", known_releases()))),
            Some(_) if clang.major != major => Err(Diagnostic::error(format!(
                "the sources in `{root}` are of LLVM {major}, but the compiler is {clang}"
            ))
            .note("LLVM's runtime works only with the clang of its own release")
            .help(format!("use `--clang clang-{major}`, or leave out --llvm-source to build devrt's own runtime"))),
            Some(known) => Ok(known),
        }
    }
}

impl Recipe for Tree {
    fn accepts(&self, toolchain: &Toolchain) -> Result<()> {
        self.release(toolchain)?;
        Link::require_tools(toolchain)
    }

    fn sources(&self) -> Option<&Path> {
        Some(&self.root)
    }

    fn plan(&self, context: &Context, engine: &mut Engine) -> Result<Library> {
        let (release, names) = self.release(context.toolchain)?;
        let in_runtime = |path: &str| Artifact::source(&format!("{}/{path}", release.folder));
        let sources: Vec<_> = names
            .iter()
            .map(|name| in_runtime(&format!("src/{name}")))
            .collect();
        let compilers = context
            .architectures
            .iter()
            .map(|arch| {
                DeviceCompiler::new(
                    context,
                    arch,
                    compile_flags(context, release, arch.vendor()),
                )
            })
            .collect::<Result<Vec<_>>>()?;
        let link = Link {
            toolchain: context.toolchain,
            exports: Some(in_runtime("src/exports")),
            opt_flags: release.opt_flags,
        };

        let mut bitcode = BTreeMap::new();
        for group in sharing::groups(engine, &compilers, &sources)? {
            let compiler = group.leader;
            let modules: Vec<_> = sources
                .iter()
                .map(|source| compiler.compile(engine, source, source.file_name()))
                .collect();
            let built = link.plan(engine, compiler.arch, &modules)?;
            for (arch, module) in group.derive(engine, &built) {
                bitcode.insert(arch, module.into());
            }
        }
        let mut library = Library::runtime(bitcode);
        if context.settings.options.debug {
            // LLVM's runtime checks its assertions only in programs that are compiled with this.
            library.program_flags.push("-fopenmp-target-debug".into());
        }
        Ok(library)
    }
}

fn compile_flags(context: &Context, release: &Release, vendor: Vendor) -> Vec<String> {
    let debug = context.settings.options.debug;
    let project = release.folder.trim_end_matches("/DeviceRTL");
    let includes = [
        format!("{}/include", release.folder),
        format!("{project}/include"),
        "llvm/include".into(),
    ];
    COMMON_FLAGS
        .iter()
        .chain(release.compile_flags)
        .map(|&flag| flag.to_owned())
        .chain((release.vendor_flags)(vendor, release.ptx))
        .chain(includes.map(|folder| format!("-I{}", Artifact::source(&folder))))
        .chain([format!("-DOMPTARGET_DEBUG={}", if debug { -1 } else { 0 })])
        .chain(source_flags(debug))
        .chain(context.macro_flags())
        .collect()
}

fn known_releases() -> String {
    let majors: Vec<_> = RELEASES
        .iter()
        .map(|release| release.major.to_string())
        .collect();
    majors.join(" or ")
}

fn major_version(root: &Path) -> Option<u32> {
    VERSION_FILES.iter().find_map(|file| {
        let text = fs::read_to_string(root.join(file)).ok()?;
        cmake_list(&text, "LLVM_VERSION_MAJOR")?
            .first()?
            .parse()
            .ok()
    })
}

/// The sources are taken from the tree, so that one which a developer adds is built too.
fn source_names(root: &Path, release: &Release) -> Result<Vec<String>> {
    let file = root.join(release.folder).join("CMakeLists.txt");
    let cure = format!(
        "an LLVM {} tree needs its folders `{}` and `llvm/include`",
        release.major, release.folder
    );
    let text = fs::read_to_string(&file)
        .cannot("read", &file)
        .map_err(|error| error.help(cure))?;
    let names = cmake_list(&text, "src_files").unwrap_or_default();
    let names: Option<Vec<_>> = names
        .iter()
        .map(|path| Some(path.strip_prefix("${source_directory}/")?.to_owned()))
        .collect();
    names.filter(|names| !names.is_empty()).ok_or_else(|| {
        Diagnostic::error(format!(
            "cannot find the list of sources in `{}`",
            file.display()
        ))
        .help("devrt expects `set(src_files ${source_directory}/NAME.cpp ...)`, as LLVM writes it")
    })
}

/// The words of the first `set(VARIABLE ...)`.
fn cmake_list<'a>(text: &'a str, variable: &str) -> Option<Vec<&'a str>> {
    let code = text.lines().filter_map(|line| line.split('#').next());
    let mut words = code.flat_map(str::split_whitespace);
    words.find(|word| word.strip_prefix("set(") == Some(variable))?;
    let mut list = Vec::new();
    for word in words {
        list.extend(
            Some(word.trim_end_matches(')').trim_matches('"')).filter(|word| !word.is_empty()),
        );
        if word.ends_with(')') {
            return Some(list);
        }
    }
    None
}
