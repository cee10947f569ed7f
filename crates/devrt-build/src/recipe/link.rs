//! The end of a recipe that compiles file by file: link, hide what is not exported, optimise.

use devrt_toolchain::{Arch, Result, Toolchain};

use crate::engine::{Artifact, Engine, Run};

pub struct Link<'a> {
    pub toolchain: &'a Toolchain,
    /// Names and patterns, one to a line. Without it, every external symbol stays.
    pub exports: Option<Artifact>,
    pub opt_flags: &'a [&'a str],
}

impl Link<'_> {
    pub fn require_tools(toolchain: &Toolchain) -> Result<()> {
        toolchain.llvm_link().and(toolchain.opt()).map(drop)
    }

    /// Where [`Self::plan`] leaves the result.
    pub fn output(arch: &Arch) -> String {
        format!("{arch}/optimised.bc")
    }

    pub fn plan(&self, engine: &mut Engine, arch: &Arch, modules: &[Artifact]) -> Result<Artifact> {
        let opt = || Run::tool(self.toolchain.opt()?);
        let link = Run::tool(self.toolchain.llvm_link()?)?.inputs(modules);
        let mut module = engine.command(format!("link {arch}"), &format!("{arch}/linked.bc"), link);
        if let Some(exports) = &self.exports {
            let hide = opt()?
                .arg("-passes=internalize")
                .arg(format!("-internalize-public-api-file={exports}"))
                .reads(exports)
                .input(&module);
            module = engine.command(
                format!("internalise {arch}"),
                &format!("{arch}/internalised.bc"),
                hide,
            );
        }
        let optimise = opt()?.args(self.opt_flags).input(&module);
        Ok(engine.command(format!("optimise {arch}"), &Self::output(arch), optimise))
    }
}
