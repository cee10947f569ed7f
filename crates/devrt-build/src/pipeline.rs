//! The way from options to an output folder, which is the same for every recipe.

use devrt_toolchain::{
    Arch, ArchList, Cuda, Diagnostic, Result, Severity, Toolchain, Vendor, gpus,
};

use crate::check::InliningCheck;
use crate::engine::{Engine, Output};
use crate::folder::{DESCRIPTION, Folder};
use crate::package::{self, CONFIG};
use crate::recipe::{self, Context, NvccArchive, Recipe};
use crate::variables::{BUILD_RUNTIME, NVPTX_BITCODE, Settings};
use crate::{Event, Observer, Options, Report, Status, Tools};

/// Brings `options.out` up to date. A signal that ends the process takes effect once the running
/// tools have been stopped.
pub fn build(options: &Options, observer: Observer) -> Result<Report> {
    let skip = |reason: Diagnostic| {
        observer(Event::Message(&reason.with_severity(Severity::Notice)));
        Ok(Report::default())
    };
    let settings = &Settings::new(options, observer)?;
    let options = &settings.options;
    if !settings.enabled {
        return skip(Diagnostic::notice(format!(
            "not building: {BUILD_RUNTIME} is off"
        )));
    }
    let recipe = &*recipe::open(&options.source)?;
    let cuda = Cuda::find(options.cuda_path.as_deref())?;
    let nvcc = cuda
        .as_ref()
        .filter(|_| recipe.as_cuda().is_some())
        .map(Cuda::nvcc)
        .transpose()?
        .flatten();
    let toolchain = match choose_toolchain(settings, recipe, nvcc.is_some(), observer) {
        Err(error) if options.if_possible && settings.nvptx_bitcode != Some(true) => {
            return skip(error);
        }
        chosen => chosen?,
    };
    let tools = Tools {
        clang: toolchain
            .as_ref()
            .map(|toolchain| (*toolchain.clang).clone()),
        llvm_link: toolchain
            .as_ref()
            .and_then(|toolchain| toolchain.llvm_link().ok().cloned()),
        opt: toolchain
            .as_ref()
            .and_then(|toolchain| toolchain.opt().ok().cloned()),
        cuda,
        nvcc,
    };

    let asked = options.architectures.as_ref().or(recipe.architectures());
    let architectures = choose_architectures(asked, settings, recipe, toolchain.as_ref(), &tools)?;
    if architectures.is_empty() {
        return skip(Diagnostic::notice(format!(
            "not building: {NVPTX_BITCODE} is off, and nothing else was asked for"
        )));
    }
    let nvcc_archive = match recipe.as_cuda() {
        Some(manifest) => {
            let asked = asked.cloned().unwrap_or_default();
            NvccArchive::prepare(
                manifest,
                tools.nvcc.as_ref(),
                settings,
                &asked,
                &architectures,
                observer,
            )?
        }
        None => None,
    };
    if toolchain.is_none() && nvcc_archive.is_none() {
        return skip(Diagnostic::notice(
            "not building: neither bitcode nor nvcc's archive is wanted",
        ));
    }
    observer(Event::Chose(&tools));

    let mut engine = Engine::open(options, recipe.sources(), observer)?;
    let mut outputs = Vec::new();
    let mut check = None;
    if let Some(toolchain) = &toolchain {
        let context = Context {
            settings,
            toolchain,
            architectures: &architectures,
        };
        let library = recipe.plan(&context, &mut engine)?;
        if library.is_runtime() {
            check = Some(InliningCheck::plan(
                &mut engine,
                &library,
                &toolchain.clang,
            )?);
        }
        outputs = package::plan(&mut engine, &library, &toolchain.clang, tools.cuda.as_ref())?;
    }
    if let Some(archive) = nvcc_archive {
        outputs.push(archive.plan(settings, &mut engine)?);
    }
    let report = Report {
        architectures,
        tools,
        ..Report::default()
    };
    let mut report = run_and_publish(&mut engine, outputs, report)?;

    report.inlined = check.and_then(|check| check.inlined(&engine));
    if report.inlined == Some(false) && !options.debug {
        let warning = Diagnostic::warning(
            "the runtime was not inlined into a test kernel, so programs will be slow",
        )
        .help("look for `noinline` or `optnone` in its sources and flags");
        observer(Event::Message(&warning));
    }
    Ok(report)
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
    settings: &Settings,
    recipe: &dyn Recipe,
    toolchain: Option<&Toolchain>,
    tools: &Tools,
) -> Result<Vec<Arch>> {
    let (mut known, compiler) = match (toolchain, &tools.nvcc) {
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
    let mut chosen = match asked {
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
    if settings.nvptx_bitcode == Some(false) && toolchain.is_some() {
        chosen.retain(|arch| arch.vendor() != Vendor::Nvidia);
    } else if chosen.is_empty() {
        return Err(
            Diagnostic::error(format!("{compiler} cannot compile for any GPU"))
                .help("use a clang that was built with the NVPTX or AMDGPU target"),
        );
    }
    Ok(chosen)
}

/// Completes `report`, which holds the tools and the architectures.
fn run_and_publish(
    engine: &mut Engine,
    mut outputs: Vec<Output>,
    report: Report,
) -> Result<Report> {
    let paths: Vec<String> = outputs.iter().map(|output| output.path.clone()).collect();
    let mut obsolete = Folder::open(engine.out()).unwrap_or_default().outputs;
    obsolete.retain(|path| !paths.contains(path));
    let description = Folder::describe(
        report.tools.clang.as_ref(),
        &report.architectures,
        paths.clone(),
    )?;
    // It goes first, so that it lists whatever a killed build has put in place.
    let content = engine.text(&format!("package/{DESCRIPTION}"), description);
    outputs.insert(
        0,
        Output {
            path: DESCRIPTION.into(),
            content,
        },
    );

    engine.run()?;
    engine.publish(&outputs, &obsolete)?;
    let counts = engine.counts;
    Ok(Report {
        status: match (counts.run, counts.stale) {
            (0, 0) => Status::UpToDate,
            (0, _) => Status::OutOfDate,
            _ => Status::Built,
        },
        steps_run: counts.run,
        steps_stale: counts.stale,
        steps_total: counts.total,
        config: paths
            .iter()
            .any(|path| path == CONFIG)
            .then(|| engine.out().join(CONFIG)),
        outputs: paths.iter().map(|path| engine.out().join(path)).collect(),
        ..report
    })
}
