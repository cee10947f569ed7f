//! Writes an instruction test that compares NVIDIA's maths library with the host's C library.
//!
//! The library's code is not ours to commit, so the file is made from the installed CUDA.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libloading::Library;

use crate::offload::{Clang, Failure, succeed};

/// Arguments that reach the special cases of most functions, and huge ones for range reduction.
const EDGES: [f64; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.5,
    -2.5,
    1e-30,
    1e22,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

const SAMPLES: u32 = 33;

/// Name, number of arguments, and the range that is sampled.
type Subject = (&'static str, usize, f64, f64);

/// IEEE 754 fixes the results of these.
const EXACT: &[Subject] = &[
    ("sqrt", 1, 0.0, 1e6),
    ("fabs", 1, -9.0, 9.0),
    ("floor", 1, -9.0, 9.0),
    ("ceil", 1, -9.0, 9.0),
    ("trunc", 1, -9.0, 9.0),
    ("round", 1, -9.0, 9.0),
    ("rint", 1, -9.0, 9.0),
    ("nearbyint", 1, -9.0, 9.0),
    ("logb", 1, -1e9, 1e9),
    ("fmod", 2, -1e3, 1e3),
    ("remainder", 2, -1e3, 1e3),
    ("fdim", 2, -9.0, 9.0),
    ("nextafter", 2, -9.0, 9.0),
    ("fma", 3, -1e3, 1e3),
];

const ROUNDED: &[Subject] = &[
    ("sin", 1, -1e3, 1e3),
    ("cos", 1, -1e6, 1e6),
    ("tan", 1, -10.0, 10.0),
    ("asin", 1, -1.0, 1.0),
    ("acos", 1, -1.0, 1.0),
    ("atan", 1, -20.0, 20.0),
    ("sinh", 1, -20.0, 20.0),
    ("cosh", 1, -20.0, 20.0),
    ("tanh", 1, -5.0, 5.0),
    ("asinh", 1, -50.0, 50.0),
    ("acosh", 1, 1.0, 50.0),
    ("atanh", 1, -1.0, 1.0),
    ("exp", 1, -100.0, 80.0),
    ("exp2", 1, -140.0, 120.0),
    ("exp10", 1, -30.0, 30.0),
    ("expm1", 1, -2.0, 2.0),
    ("log", 1, 0.0, 100.0),
    ("log2", 1, 0.0, 100.0),
    ("log10", 1, 0.0, 100.0),
    ("log1p", 1, -1.0, 3.0),
    ("cbrt", 1, -1e3, 1e3),
    ("erf", 1, -4.0, 4.0),
    ("erfc", 1, -3.0, 9.0),
    ("tgamma", 1, 0.1, 30.0),
    ("atan2", 2, -9.0, 9.0),
    ("hypot", 2, -1e3, 1e3),
    ("pow", 2, 0.1, 12.0),
];

/// Writes `libdevice_matches_libm.ptx` into `folder`.
pub fn write_test(folder: &Path) -> Result<PathBuf, Failure> {
    // SAFETY: the C library's maths has no initialisers that could do harm.
    let libm = unsafe { Library::new("libm.so.6") }.map_err(|error| error.to_string())?;
    let (mut source, mut cases) = (String::new(), String::new());
    // The tolerance covers the errors that NVIDIA and glibc document for these functions.
    for (subjects, tolerance) in [(EXACT, ""), (ROUNDED, " +- 6ulp")] {
        for &subject in subjects {
            source += &wrappers(subject);
            for doubles in arguments(subject) {
                cases += &(case(&libm, subject.0, "f64", &doubles)? + tolerance + "\n");
            }
            for doubles in arguments(subject) {
                let singles: Vec<_> = doubles.iter().map(|&value| value as f32).collect();
                cases +=
                    &(case(&libm, &format!("{}f", subject.0), "f32", &singles)? + tolerance + "\n");
            }
        }
    }
    let path = folder.join("libdevice_matches_libm.ptx");
    let ptx = compile(&source)?;
    fs::write(&path, format!("{cases}{ptx}")).map_err(|error| error.to_string())?;
    Ok(path)
}

/// C functions that call the double and the single precision version.
fn wrappers((name, arity, ..): Subject) -> String {
    let names = &["x", "y", "z"][..arity];
    let wrapper = |(ty, suffix): (&str, &str)| {
        let parameters = format!("{ty} {}", names.join(&format!(", {ty} ")));
        format!(
            "{ty} __nv_{name}{suffix}({parameters});
             {ty} test_{name}{suffix}({parameters}) {{ return __nv_{name}{suffix}({}); }}\n",
            names.join(", ")
        )
    };
    [("double", ""), ("float", "f")].map(wrapper).concat()
}

fn compile(source: &str) -> Result<String, Failure> {
    let file = tempfile::NamedTempFile::with_suffix(".c").map_err(|error| error.to_string())?;
    fs::write(&file, source).map_err(|error| error.to_string())?;
    succeed(
        Command::new(Clang::V22.program())
            .args([
                "--target=nvptx64-nvidia-cuda",
                "-march=sm_75",
                "--cuda-feature=+ptx80",
            ])
            .args([
                "-O2",
                "-S",
                "-o",
                "-",
                "-Xclang",
                "-mlink-builtin-bitcode",
                "-Xclang",
            ])
            .arg(Clang::V22.cuda().join("nvvm/libdevice/libdevice.10.bc"))
            .arg(file.path()),
    )
}

fn arguments((_, arity, low, high): Subject) -> impl Iterator<Item = Vec<f64>> {
    // Multiples of an irrational number spread evenly without repeating.
    let sample =
        move |n: u32| low + (high - low) * (f64::from(n) * std::f64::consts::SQRT_2).fract();
    let sampled =
        (1..=SAMPLES).map(move |n| (1..=arity as u32).map(|k| sample(n * k * k)).collect());
    let edges = (0..EDGES.len()).map(move |n| {
        (0..arity)
            .map(|k| EDGES[(n + 5 * k) % EDGES.len()])
            .collect()
    });
    sampled.chain(edges)
}

/// A `// run` line with the host's result. `T` is the Rust type that PTX also calls `ty`.
fn case<T: Copy + Debug>(
    libm: &Library,
    name: &str,
    ty: &str,
    arguments: &[T],
) -> Result<String, Failure> {
    let missing = |error| format!("{name}: {error}");
    // SAFETY: the tables above give each function's number of arguments, and its suffix their type.
    let result = unsafe {
        match *arguments {
            [x] => libm.get::<extern "C" fn(T) -> T>(name).map_err(missing)?(x),
            [x, y] => libm
                .get::<extern "C" fn(T, T) -> T>(name)
                .map_err(missing)?(x, y),
            [x, y, z] => libm
                .get::<extern "C" fn(T, T, T) -> T>(name)
                .map_err(missing)?(x, y, z),
            _ => unreachable!("no function has more than three arguments"),
        }
    };
    let arguments: Vec<_> = arguments
        .iter()
        .map(|value| format!("{value:?}:{ty}"))
        .collect();
    Ok(format!(
        "// run: test_{name}({}) == {result:?}:{ty}",
        arguments.join(", ")
    ))
}
