//! `-D NAME=VALUE`: LLVM's CMake variables become options, and other names become macros.

use std::collections::BTreeMap;
use std::path::PathBuf;

use devrt_toolchain::{ArchList, Diagnostic, Named, Result, Vendor, closest};

use crate::{Event, Observer, Options};

const ARCHITECTURES: &str = "LIBOMPTARGET_DEVICE_ARCHITECTURES";
const CAPABILITIES: &str = "LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES";
const CAPABILITY: &str = "LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITY";
const GFX_LIST: &str = "LIBOMPTARGET_AMDGCN_GFXLIST";
const COMPILER: &str = "LIBOMPTARGET_NVPTX_CUDA_COMPILER";
const LINKER: &str = "LIBOMPTARGET_NVPTX_BC_LINKER";
const NVCC_HOST: &str = "LIBOMPTARGET_NVPTX_ALTERNATE_HOST_COMPILER";
pub const NVPTX_BITCODE: &str = "LIBOMPTARGET_NVPTX_ENABLE_BCLIB";
pub const BUILD_RUNTIME: &str = "LIBOMPTARGET_BUILD_DEVICERTL_BCLIB";
const NVPTX_DEBUG: &str = "LIBOMPTARGET_NVPTX_DEBUG";
const DEVICE_DEBUG: &str = "LIBOMPTARGET_DEVICE_DEBUG";
const MAX_SM: &str = "LIBOMPTARGET_NVPTX_MAX_SM";
const GPU_LIBC: &str = "LIBOMPTARGET_GPU_LIBC_SUPPORT";
const CUDA_ROOT: &str = "CUDA_TOOLKIT_ROOT_DIR";
const HOST_COMPILER: &str = "CMAKE_C_COMPILER";
const CROSS_COMPILING: &str = "CMAKE_CROSSCOMPILING";

const KNOWN: &[&str] = &[
    ARCHITECTURES,
    CAPABILITIES,
    CAPABILITY,
    GFX_LIST,
    COMPILER,
    LINKER,
    NVCC_HOST,
    NVPTX_BITCODE,
    BUILD_RUNTIME,
    NVPTX_DEBUG,
    DEVICE_DEBUG,
    MAX_SM,
    GPU_LIBC,
    CUDA_ROOT,
    HOST_COMPILER,
    CROSS_COMPILING,
];

/// Names like these were meant for CMake, so they are not passed on as macros.
const CMAKE_PREFIXES: &[&str] = &["LIBOMPTARGET_", "LIBOMP_", "OPENMP_", "LLVM_", "CMAKE_"];

/// The options once the variables have been applied, and what only a variable can say.
#[derive(Debug)]
pub struct Settings {
    pub options: Options,
    pub macros: BTreeMap<String, String>,
    pub launcher: Vec<String>,
    pub nvcc_host_compiler: Option<Named>,
    /// Forced on or off; otherwise on whenever the compiler can make it.
    pub nvptx_bitcode: Option<bool>,
    pub enabled: bool,
}

impl Settings {
    /// Where a flag and a variable say the same thing, the flag wins.
    pub fn new(options: &Options, observer: Observer) -> Result<Self> {
        let warn = |warning: Diagnostic| observer(Event::Message(&warning));
        let mut variables = Variables::parse(&options.defines)?;
        let mut options = options.clone();

        if let Some(list) = variables.0.remove(CAPABILITY) {
            warn(
                Diagnostic::warning(format!("{CAPABILITY} is deprecated"))
                    .help(format!("use {CAPABILITIES}")),
            );
            variables.0.entry(CAPABILITIES.into()).or_insert(list);
        }
        match (&options.architectures, variables.architectures()?) {
            (Some(flag), Some(listed)) if *flag != listed => {
                warn(Diagnostic::warning(
                    "--arch overrides the architectures given with -D",
                ));
            }
            (_, listed) => options.architectures = options.architectures.or(listed),
        }
        let tools = &mut options.tools;
        tools.clang = tools.clang.take().or(variables.program(COMPILER));
        tools.llvm_link = tools.llvm_link.take().or(variables.program(LINKER));
        tools.host_compiler = tools
            .host_compiler
            .take()
            .or(variables.program(HOST_COMPILER));
        tools.cross_compiling = tools.cross_compiling.or(variables.switch(CROSS_COMPILING)?);
        options.cuda_path = options
            .cuda_path
            .or(variables.take(CUDA_ROOT).map(PathBuf::from));
        for name in [NVPTX_DEBUG, DEVICE_DEBUG] {
            options.debug |= variables.switch(name)?.unwrap_or(false);
        }
        if let Some(count) = variables.take(MAX_SM) {
            if !count.parse().is_ok_and(|count: u32| count > 0) {
                return Err(Diagnostic::error(format!("{MAX_SM} cannot be `{count}`"))
                    .help("give the number of multiprocessors, such as 108"));
            }
            variables.0.insert("MAX_SM".into(), count);
        }
        if variables.switch(GPU_LIBC)? == Some(true) {
            variables.0.insert("OMPTARGET_HAS_LIBC".into(), "1".into());
        }
        Ok(Self {
            launcher: options
                .launcher
                .as_deref()
                .map_or(Ok(Vec::new()), launcher)?,
            nvcc_host_compiler: variables.program(NVCC_HOST),
            nvptx_bitcode: variables.switch(NVPTX_BITCODE)?,
            enabled: variables.switch(BUILD_RUNTIME)?.unwrap_or(true),
            macros: variables.into_macros(&warn),
            options,
        })
    }
}

/// Checks that `name` and `value` can make one `#define`.
pub fn check_macro(name: &str, value: &str) -> Result<()> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || name.chars().next().is_none_or(|c| c.is_ascii_digit()) {
        return Err(Diagnostic::error(format!(
            "`{name}` cannot be the name of a macro or variable"
        ))
        .help("write NAME=VALUE, with only letters, digits and `_` in the name"));
    }
    if value.contains(['\n', '\r', '\0']) || value.trim_end().ends_with('\\') {
        return Err(
            Diagnostic::error(format!("the value of `{name}` does not fit on one line"))
                .help("remove the line break, or the backslash at its end"),
        );
    }
    Ok(())
}

fn launcher(command: &str) -> Result<Vec<String>> {
    // A path with spaces in it is taken whole.
    let words = if which::which(command).is_ok() {
        Some(vec![command.to_owned()])
    } else {
        shlex::split(command)
    };
    let mut words = words.ok_or_else(|| {
        Diagnostic::error(format!("the launcher `{command}` has an unclosed quote"))
            .help("quote its words as for a shell")
    })?;
    if let Some(program) = words.first_mut() {
        let named = Named {
            program: program.as_str().into(),
            by: "--launcher",
        };
        *program = named.locate()?.to_string_lossy().into_owned();
    }
    Ok(words)
}

/// The variables that have not been used yet.
struct Variables(BTreeMap<String, String>);

impl Variables {
    fn parse(defines: &[String]) -> Result<Self> {
        let mut variables = BTreeMap::new();
        for define in defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            // CMake allows a type, as in `NAME:BOOL=ON`.
            let name = name.split_once(':').map_or(name, |(name, _)| name).trim();
            let value = value.trim();
            if !KNOWN.contains(&name) {
                check_macro(name, value)?;
            }
            variables.insert(name.to_owned(), value.to_owned());
        }
        Ok(Self(variables))
    }

    /// As in CMake, an empty value is no value.
    fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name).filter(|value| !value.is_empty())
    }

    fn program(&mut self, by: &'static str) -> Option<Named> {
        let program = self.take(by)?.into();
        Some(Named { program, by })
    }

    fn switch(&mut self, name: &str) -> Result<Option<bool>> {
        let Some(value) = self.take(name) else {
            return Ok(None);
        };
        match value.to_uppercase().as_str() {
            "ON" | "TRUE" | "YES" | "Y" | "1" => Ok(Some(true)),
            "OFF" | "FALSE" | "NO" | "N" | "0" => Ok(Some(false)),
            _ => {
                Err(Diagnostic::error(format!("{name} cannot be `{value}`"))
                    .help("write ON or OFF"))
            }
        }
    }

    fn architectures(&mut self) -> Result<Option<ArchList>> {
        let mut merged: Option<ArchList> = None;
        for (name, vendor) in [
            (ARCHITECTURES, None),
            (CAPABILITIES, Some(Vendor::Nvidia)),
            (GFX_LIST, Some(Vendor::Amd)),
        ] {
            let Some(typed) = self.take(name) else {
                continue;
            };
            let mut list: ArchList = typed
                .parse()
                .map_err(|error: Diagnostic| error.note(format!("it was given in {name}")))?;
            list.all
                .retain(|&each| vendor.is_none_or(|vendor| vendor == each));
            merged.get_or_insert_default().merge(list);
        }
        Ok(merged)
    }

    fn into_macros(mut self, warn: &dyn Fn(Diagnostic)) -> BTreeMap<String, String> {
        self.0.retain(|name, _| {
            let for_cmake = CMAKE_PREFIXES
                .iter()
                .any(|prefix| name.to_uppercase().starts_with(prefix));
            if for_cmake {
                let warning = Diagnostic::warning(format!("the variable {name} is not used"));
                warn(match closest(name, KNOWN.iter().copied()) {
                    Some(known) => warning.help(format!("did you mean {known}?")),
                    None => warning,
                });
            }
            !for_cmake
        });
        self.0
    }
}
