//! Compiles a small kernel against a freshly built runtime, for the device only, to see that the
//! compiler can read the runtime and inlines it.

use devrt_toolchain::{Clang, Result, Vendor};

use crate::engine::{Artifact, Engine};
use crate::recipe::Library;
use crate::recipe::openmp::{device_only, front_end, target_flags};

const KERNEL: &str = "\
void scale(int count, float *values) {
#pragma omp target teams distribute parallel for map(values[0 : count])
  for (int i = 0; i < count; i++)
    values[i] *= 2;
}
";

/// The kernel calls these in its innermost loops, and no runtime has a reason to keep them apart.
const MUST_INLINE: [&str; 2] = [
    "@__kmpc_for_static_init_4(",
    "@__kmpc_distribute_static_init_4(",
];

/// The kernel's optimised IR, for one architecture of each vendor.
pub struct InliningCheck(Vec<Artifact>);

impl InliningCheck {
    pub fn plan(engine: &mut Engine, library: &Library, clang: &Clang) -> Result<Self> {
        let source = engine.text("check/kernel.c", KERNEL);
        let mut results = Vec::new();
        for vendor in Vendor::ALL {
            let built = library
                .bitcode
                .iter()
                .filter(|(arch, _)| arch.vendor() == vendor);
            let output = |arch| format!("{arch}/check.ll");
            // Adding an architecture is no reason to check again.
            let Some((arch, bitcode)) =
                built.min_by_key(|(arch, _)| !engine.has_built(&output(*arch)))
            else {
                continue;
            };
            let mut flags = device_only(arch);
            flags.extend(["-O2", "-S", "-emit-llvm", "-nostdinc", "-x", "c"].map(String::from));
            flags.extend(target_flags(
                vendor,
                clang.ptx_versions()?.pop().unwrap_or_default(),
            ));
            let jobs = clang.jobs(&flags)?;
            let host = engine.command(
                "parse the test kernel for the host",
                &format!("check/{}.bc", vendor.target()),
                front_end(clang, &jobs.host, &source),
            );
            let device = front_end(clang, &jobs.device, &source)
                .arg("-fopenmp-host-ir-file-path")
                .input(&host)
                .arg("-mlink-builtin-bitcode")
                .input(&bitcode.import);
            results.push(engine.command(
                format!("check a test kernel for {arch}"),
                &output(arch),
                device,
            ));
        }
        Ok(Self(results))
    }

    /// `None` if the library does not define the functions, as a partial runtime may not.
    pub fn inlined(&self, engine: &Engine) -> Option<bool> {
        let mut inlined = true;
        for result in &self.0 {
            let ir = String::from_utf8(engine.read(result)?).ok()?;
            for line in ir
                .lines()
                .filter(|line| MUST_INLINE.iter().any(|name| line.contains(name)))
            {
                if line.starts_with("declare") {
                    return None;
                }
                inlined &= line.starts_with("define");
            }
        }
        Some(inlined)
    }
}
