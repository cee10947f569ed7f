//! Chooses clang, llvm-link and opt, and keeps the reason for each choice.
//!
//! The library must come from the compiler that will use it, so a compiler that the user has
//! pointed at is taken or refused, never swapped for another.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::panic::resume_unwind;
use std::path::Path;
use std::{env, fs, thread};

use crate::tool::Kind;
use crate::{Clang, Diagnostic, Identify, Named, Result, Tool, ToolRequest};

/// Says why a toolchain will not do for the work at hand, so that the search can go on.
pub type Requirements<'a> = &'a dyn Fn(&Toolchain) -> Result<()>;

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub clang: Clang,
    llvm_link: Result<Tool>,
    opt: Result<Tool>,
}

impl Toolchain {
    /// Takes the first there is of: the clang that was named, the build tree's, the host compiler
    /// if it is clang, and the newest on `PATH` that meets the requirements.
    pub fn find(request: &ToolRequest, requirements: Requirements) -> Result<Self> {
        let complete = |clang| {
            let toolchain = Self::around(clang, request)?;
            requirements(&toolchain).map(|()| toolchain)
        };
        let mut passed_over = Vec::new();
        if let Some(clang) = designated_clang(request, &mut passed_over)? {
            return complete(clang);
        }
        let mut error = Diagnostic::error("not building: clang not found");
        error.notes.clone_from(&passed_over);
        for mut clang in clangs_on_path(request.identify) {
            let unsuited = format!("`{}` does not suit", clang.path.display());
            clang.reason = [&[clang.reason], &passed_over[..]].concat().join("; ");
            let refusal = match complete(clang) {
                Ok(toolchain) => return Ok(toolchain),
                Err(refusal) => refusal,
            };
            passed_over.push(unsuited);
            error.message = "not building: no usable clang was found".into();
            error.notes.push(refusal.message);
            if error.helps.is_empty() {
                error.helps = refusal.helps;
            }
        }
        error.notes.dedup();
        if error.helps.is_empty() {
            error = error
                .help("install clang (Debian: `apt install clang-22`), or name one with --clang");
        }
        Err(error)
    }

    /// The error says where it was looked for. Not every recipe needs it.
    pub fn llvm_link(&self) -> Result<&Tool> {
        self.llvm_link.as_ref().map_err(Diagnostic::clone)
    }

    /// The error says where it was looked for. Not every recipe needs it.
    pub fn opt(&self) -> Result<&Tool> {
        self.opt.as_ref().map_err(Diagnostic::clone)
    }

    fn around(clang: Tool, request: &ToolRequest) -> Result<Self> {
        let companion = |name, named: &Option<Named>| match named {
            Some(named) => named_companion(name, named, &clang, request).map(Ok),
            None => Ok(search_companion(name, &clang, request)),
        };
        // The first time, hashing clang's libraries takes as long as asking the others.
        thread::scope(|scope| {
            let identified = scope.spawn(|| Clang::new(clang.clone()));
            Ok(Self {
                llvm_link: companion("llvm-link", &request.llvm_link)?,
                opt: companion("opt", &request.opt)?,
                clang: identified
                    .join()
                    .unwrap_or_else(|panic| resume_unwind(panic))?,
            })
        })
    }
}

fn designated_clang(request: &ToolRequest, passed_over: &mut Vec<String>) -> Result<Option<Tool>> {
    let identify = request.identify;
    if let Some(named) = &request.clang {
        let cure = format!(
            "device code needs clang: name one with {}, or leave that out",
            named.by
        );
        return named
            .tool(Kind::Clang, identify)
            .map(Some)
            .map_err(|error| error.help(cure));
    }
    if let Some(tree) = &request.llvm_build_dir {
        let clang = tree.join("bin/clang");
        if !tree.is_dir() {
            return Err(
                Diagnostic::error(format!("`{}` is not a folder", tree.display()))
                    .help("--llvm-build-dir takes the folder in which LLVM is built"),
            );
        } else if request.usable_tree().is_none() {
            passed_over.push("the LLVM build tree cross-compiles".into());
        } else if clang.exists() {
            return Tool::at(&clang, Kind::Clang, identify, "in the LLVM build tree").map(Some);
        } else {
            passed_over.push("the LLVM build tree has no bin/clang yet".into());
        }
    }
    if let Some(host) = request.host_compiler() {
        let reason = format!("the host compiler, named by {}", host.by);
        match host
            .locate()
            .and_then(|path| Tool::at(&path, Kind::Clang, identify, &reason))
        {
            Ok(clang) => return Ok(Some(clang)),
            Err(_) => passed_over.push(format!(
                "{} (`{}`) is not clang",
                host.by,
                host.program.display()
            )),
        }
    }
    Ok(None)
}

/// Every working `clang` and `clang-N`, newest first and otherwise in the order of `PATH`. One
/// with its version in its name is not run until its turn comes.
fn clangs_on_path(identify: Identify) -> impl Iterator<Item = Tool> {
    let reason = "the newest usable clang on PATH";
    let describe = move |path: &Path| Tool::at(path, Kind::Clang, identify, reason).ok();
    let mut names = HashSet::new();
    let mut found = Vec::new();
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut here: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.starts_with("clang") && names.insert(name.clone()))
            .collect();
        here.sort();
        for name in here {
            let path = folder.join(&name);
            let major = match name.as_str() {
                "clang" => describe(&path).map(|clang| clang.major),
                _ => name
                    .strip_prefix("clang-")
                    .and_then(|major| major.parse().ok()),
            };
            found.extend(major.map(|major| (major, path)));
        }
    }
    found.sort_by_key(|&(major, _)| Reverse(major));
    found
        .into_iter()
        .filter_map(move |(_, path)| describe(&path))
}

fn named_companion(name: &str, named: &Named, clang: &Tool, request: &ToolRequest) -> Result<Tool> {
    let cure = format!(
        "name `{name}-{}` with {}, or leave that out",
        clang.major, named.by
    );
    let tool = named
        .tool(Kind::Llvm, request.identify)
        .map_err(|error| error.help(&cure))?;
    if tool.major == clang.major {
        return Ok(tool);
    }
    Err(Diagnostic::error(format!(
        "mixed LLVM versions: {tool} does not match {clang}"
    ))
    .note("an LLVM release cannot read bitcode that a later one has written")
    .help(cure))
}

fn search_companion(name: &str, clang: &Tool, request: &ToolRequest) -> Result<Tool> {
    let versioned = format!("{name}-{}", clang.major);
    let beside = |program: &Path| {
        [
            program.with_file_name(&versioned),
            program.with_file_name(name),
        ]
    };
    let own = beside(&clang.path)
        .into_iter()
        .chain(beside(clang.binary()));
    let in_tree = request
        .usable_tree()
        .map(|tree| tree.join("bin").join(name));
    let on_path = [&versioned, name]
        .into_iter()
        .filter_map(|name| which::which(name).ok());
    let candidates = own
        .map(|path| (path, "the compiler's own"))
        .chain(in_tree.map(|path| (path, "in the LLVM build tree")))
        .chain(on_path.map(|path| (path, "on PATH, and of the compiler's version")));

    let mut error = Diagnostic::error(format!("no {name} was found for {clang}"));
    for (path, reason) in candidates.filter(|(path, _)| path.is_file()) {
        match Tool::at(&path, Kind::Llvm, request.identify, reason) {
            Ok(tool) if tool.major == clang.major => return Ok(tool),
            Ok(tool) => error = error.note(format!("{tool} is of another version")),
            Err(broken) => error = error.note(broken.message),
        }
    }
    Err(error.help(format!(
        "install it (Debian: `apt install llvm-{}`), or name it with --{name}",
        clang.major
    )))
}
