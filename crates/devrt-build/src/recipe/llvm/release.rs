//! How each known release of LLVM builds its DeviceRTL: the facts of its `CMakeLists.txt`.

use devrt_toolchain::Vendor;

use crate::recipe::openmp::target_flags;

pub struct Release {
    pub major: u32,
    /// From the top of the tree.
    pub folder: &'static str,
    pub compile_flags: &'static [&'static str],
    pub ptx: u32,
    pub vendor_flags: fn(Vendor, u32) -> Vec<String>,
    pub opt_flags: &'static [&'static str],
}

pub const COMMON_FLAGS: &[&str] = &[
    "-x",
    "c++",
    "-std=c++17",
    "-O3",
    "-fvisibility=hidden",
    "-fopenmp-cuda-mode",
    "-nostdinc",
    "-DSHARED_SCRATCHPAD_SIZE=512",
];

pub const RELEASES: &[Release] = &[
    Release {
        major: 15,
        folder: "openmp/libomptarget/DeviceRTL",
        compile_flags: &["-emit-llvm", "-DLIBOMPTARGET_BC_TARGET"],
        ptx: 61,
        vendor_flags: |vendor, ptx| {
            let own = match vendor {
                Vendor::Nvidia => format!("--cuda-feature=+ptx{ptx}"),
                Vendor::Amd => "-D__AMDGCN__".into(),
            };
            vec![format!("-fopenmp-targets={}", vendor.triple()), own]
        },
        opt_flags: &["-O3", "-openmp-opt-disable"],
    },
    Release {
        major: 19,
        folder: "offload/DeviceRTL",
        compile_flags: &[
            "-foffload-lto",
            "-mllvm",
            "--vectorize-slp=false",
            "-DOMPTARGET_DEVICE_RUNTIME",
        ],
        ptx: 63,
        vendor_flags: target_flags,
        opt_flags: &[
            "-O3",
            "-openmp-opt-disable",
            "-attributor-enable=module",
            "-vectorize-slp=false",
        ],
    },
];
