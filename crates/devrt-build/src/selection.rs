//! Settles which tools build for which architectures, before anything is compiled or written.

use std::ops::ControlFlow::{self, Break, Continue};
use std::thread;

use devrt_toolchain::{
    Arch, ArchList, Cuda, Diagnostic, Nvcc, Result, Severity, Toolchain, Vendor, gpus,
};

use crate::recipe::{NvccArchive, Recipe};
use crate::variables::{NVPTX_BITCODE, Settings};
use crate::{Event, Observer, Tools};

/// At least one of `toolchain` and `nvcc_archive` is there.
pub struct Selection<'a> {
    pub toolchain: Option<Toolchain>,
    pub nvcc_archive: Option<NvccArchive<'a>>,
    pub tools: Tools,
    /// Sorted, not empty, and all known to the compiler.
    pub architectures: Vec<Arch>,
}

/// Breaks, with the reason, if there is nothing to build and that is no error.
pub fn select<'a>(
    settings: &Settings,
    recipe: &'a dyn Recipe,
    observer: Observer,
) -> Result<ControlFlow<Diagnostic, Selection<'a>>> {
    let options = &settings.options;
    let cuda = Cuda::find(options.cuda_path.as_deref())?;
    let nvcc = match (&cuda, recipe.as_cuda()) {
        (Some(cuda), Some(_)) => cuda.nvcc()?,
        _ => None,
    };
    let toolchain = match choose_toolchain(settings, recipe, nvcc.is_some(), observer) {
        Err(error) if options.if_possible && settings.nvptx_bitcode != Some(true) => {
            return Ok(Break(error));
        }
        chosen => chosen?,
    };

    let asked = options.architectures.as_ref().or(recipe.architectures());
    let mut architectures = thread::scope(|scope| {
        scope.spawn(|| {
            toolchain
                .iter()
                .for_each(|toolchain| toolchain.clang.anticipate())
        });
        choose_architectures(asked, recipe, toolchain.as_ref(), nvcc.as_ref())
    })?;
    if settings.nvptx_bitcode == Some(false) && toolchain.is_some() {
        architectures.retain(|arch| arch.vendor() != Vendor::Nvidia);
    }
    let nvcc_archive = match recipe.as_cuda() {
        Some(manifest) => NvccArchive::prepare(
            manifest,
            nvcc.as_ref(),
            settings,
            &asked.cloned().unwrap_or_default(),
            &architectures,
            observer,
        )?,
        None => None,
    };
    if architectures.is_empty() || (toolchain.is_none() && nvcc_archive.is_none()) {
        return Ok(Break(Diagnostic::notice(
            "not building: NVIDIA bitcode is off, and nothing else was asked for",
        )));
    }
    Ok(Continue(Selection {
        tools: Tools::new(toolchain.as_ref(), cuda, nvcc),
        toolchain,
        nvcc_archive,
        architectures,
    }))
}

/// `None` for CUDA sources that are to be built by nvcc alone.
fn choose_toolchain(
    settings: &Settings,
    recipe: &dyn Recipe,
    has_nvcc: bool,
    observer: Observer,
) -> Result<Option<Toolchain>> {
    let request = &settings.options.tools;
    let is_cuda = recipe.as_cuda().is_some();
    if recipe
        .as_cuda()
        .is_some_and(|manifest| !manifest.wants_bitcode() || settings.nvptx_bitcode == Some(false))
    {
        return Ok(None);
    }
    let refusal = match Toolchain::find(request, &|toolchain| recipe.accepts(toolchain)) {
        Ok(toolchain) => return Ok(Some(toolchain)),
        Err(refusal) if settings.nvptx_bitcode == Some(true) => {
            return Err(refusal.note(format!(
                "{NVPTX_BITCODE} is on, so bitcode cannot be left out"
            )));
        }
        Err(refusal) => refusal,
    };
    // Failing a probe turns bitcode off, but naming something that is no clang is a mistake.
    let names_tools =
        request.clang.is_some() || request.llvm_link.is_some() || request.opt.is_some();
    if is_cuda && has_nvcc && (!names_tools || Toolchain::find(request, &|_| Ok(())).is_ok()) {
        let notice = refusal
            .with_severity(Severity::Notice)
            .note("only nvcc's archive is built, without bitcode");
        observer(Event::Message(&notice));
        return Ok(None);
    }
    Err(refusal)
}

fn choose_architectures(
    asked: Option<&ArchList>,
    recipe: &dyn Recipe,
    toolchain: Option<&Toolchain>,
    nvcc: Option<&Nvcc>,
) -> Result<Vec<Arch>> {
    let (mut known, compiler) = match (toolchain, nvcc) {
        (Some(toolchain), _) => (
            toolchain.clang.architectures()?,
            toolchain.clang.to_string(),
        ),
        (None, Some(nvcc)) => (nvcc.architectures.clone(), format!("nvcc {}", nvcc.version)),
        (None, None) => {
            return Err(Diagnostic::error(
                "without bitcode, CUDA sources need nvcc, and none was found",
            )
            .help("give --cuda-path a CUDA installation that has nvcc"));
        }
    };
    let is_wanted = |arch: &Arch| recipe.as_cuda().is_none() || arch.vendor() == Vendor::Nvidia;
    known.retain(is_wanted);
    if let Some(arch) = asked
        .iter()
        .flat_map(|list| &list.named)
        .find(|arch| !is_wanted(arch))
    {
        return Err(
            Diagnostic::error(format!("CUDA sources cannot be compiled for {arch}"))
                .help("list only NVIDIA architectures, or write the library in OpenMP"),
        );
    }
    let chosen = match asked {
        Some(list) => list.resolve(&known, &compiler)?,
        None => {
            let present: ArchList = gpus()
                .into_iter()
                .map(|gpu| gpu.arch)
                .filter(is_wanted)
                .collect();
            let list = if present.named.is_empty() {
                "sm_80".parse()?
            } else {
                present
            };
            list.resolve(&known, &compiler).map_err(|error| {
                error.note("no --arch was given, so it was chosen for this machine")
            })?
        }
    };
    if chosen.is_empty() {
        return Err(
            Diagnostic::error(format!("{compiler} cannot compile for any GPU"))
                .help("use a clang that was built with the NVPTX or AMDGPU target"),
        );
    }
    Ok(chosen)
}
