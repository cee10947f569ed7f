//! Compiles the checks of a C file for a card and for the host, and compares what they give for
//! awkward and for seeded random arguments.

use std::array::from_fn;
use std::path::{Path, PathBuf};
use std::process::Command;

use devrt_amdgcn::Architecture;
use devrt_ptx::Type;
use devrt_simt::{Format, low_bits};
use devrt_testkit::instructions::value::{Tolerance, Value};
use devrt_testkit::offload::{Clang, Failure, succeed};
use devrt_testkit::parts::part;
use fastrand::Rng;
use libloading::Library;
use tempfile::TempDir;

use crate::bench::{Bench, failure, link};

/// Three arguments and a result.
type Slot = [u64; 4];

const EXACT_C: [&str; 3] = ["-fwrapv", "-ffp-contract=off", "-w"];

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/semantics")
        .join(name)
}

pub fn rocm(library: &str) -> PathBuf {
    part("rocm-device-libs").join(format!("lib/amdgcn/bitcode/{library}.bc"))
}

fn libraries(card: Architecture) -> [PathBuf; 9] {
    [
        "ocml",
        "ockl",
        "oclc_abi_version_600",
        "oclc_correctly_rounded_sqrt_on",
        "oclc_daz_opt_off",
        "oclc_finite_only_off",
        "oclc_unsafe_math_off",
        if card.is_gfx9() {
            "oclc_wavefrontsize64_on"
        } else {
            "oclc_wavefrontsize64_off"
        },
        &card.name().replace("gfx", "oclc_isa_version_"),
    ]
    .map(rocm)
}

pub fn for_card(
    source: &Path,
    clang: Clang,
    card: Architecture,
    level: &str,
) -> Result<Vec<u8>, Failure> {
    let folder = TempDir::new().map_err(failure)?;
    let (object, mut command) = (
        folder.path().join("checks.o"),
        Command::new(clang.program()),
    );
    command.args([
        "--target=amdgcn-amd-amdhsa",
        &format!("-mcpu={card}"),
        "-nogpulib",
    ]);
    for library in libraries(card) {
        command
            .args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"])
            .arg(library);
    }
    command
        .args(["-ffreestanding", "-c"])
        .args(EXACT_C)
        .arg(level);
    succeed(command.arg(source).arg("-o").arg(&object))?;
    link(&object)
}

/// Of arithmetic.c, optimised: LLVM's divisions and roots must have become one op each.
pub fn idioms_are_recognised(image: &[u8], card: Architecture) -> Result<(), Failure> {
    let bench = Bench::load(image, card)?;
    for (name, has_steps) in [
        ("quotient_f32", false),
        ("quotient_f64", false),
        ("reciprocal_f64", false),
        ("root_f64", false),
        ("quotient_by_steps_f32", true),
        ("quotient_by_steps_f64", true),
    ] {
        let listing = bench.listing(name)?;
        if listing.contains("fused") != has_steps {
            return Err(format!("{name} became\n{listing}"));
        }
    }
    Ok(())
}

/// `samples` is a multiple of 64.
pub fn compare(
    source: &Path,
    image: &[u8],
    card: Architecture,
    samples: u32,
) -> Result<(), Failure> {
    let folder = TempDir::new().map_err(failure)?;
    let shared = folder.path().join("checks.so");
    let mut clang = Command::new(Clang::V22.program());
    clang
        .args(["-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic"])
        .args(EXACT_C);
    succeed(clang.arg(source).args(["-lm", "-o"]).arg(&shared))?;
    // SAFETY: it has just been built from a file that has no initialisers.
    let host = unsafe { Library::new(&shared) }.map_err(failure)?;
    let bench = Bench::load(image, card)?;
    assert!(bench.kernels.len() > 100, "the checks have been lost");
    let names = bench.kernels.iter().map(|kernel| &kernel.metadata.name);
    let report: String = names
        .filter_map(|name| {
            Some(format!(
                "{name}: {}\n",
                check(&bench, &host, name, card, samples).err()?
            ))
        })
        .collect();
    if report.is_empty() {
        Ok(())
    } else {
        Err(report)
    }
}

fn check(
    bench: &Bench,
    host: &Library,
    name: &str,
    card: Architecture,
    samples: u32,
) -> Result<(), Failure> {
    // SAFETY: check.h defines both for each kernel, with these types.
    let (on_host, [input_width, output_width, ulps]) = unsafe {
        let facts = host.get::<*const [u32; 3]>(format!("{name}_facts"));
        (
            host.get::<extern "C" fn(&mut Slot)>(name)
                .map_err(failure)?,
            **facts.map_err(failure)?,
        )
    };
    let random = &mut Rng::with_seed(name.bytes().map(u64::from).sum());
    let mut slots: Vec<Slot> = (0..samples)
        .map(|_| arguments(random, input_width))
        .collect();
    let mut expected = slots.clone();
    expected.iter_mut().for_each(|slot| on_host(slot));
    bench.launch(name, samples / card.lanes(), [slots.as_flattened_mut()])?;

    let ty = match output_width {
        16 => Type::F16,
        32 => Type::F32,
        64 => Type::F64,
        _ => Type::B64,
    };
    let mut wrong = slots.iter().zip(expected).filter_map(|(slot, expected)| {
        let (got, wanted) = (Value::new(ty, slot[3]), Value::new(ty, expected[3]));
        // Where ROCm's library allows an error, it may also lose the sign of a zero.
        let size = |value: Value| value.bits & low_bits(output_width.saturating_sub(1));
        let are_tiny = ulps > 0 && size(got) + size(wanted) <= ulps.into();
        let is_right = are_tiny || wanted.accepts(got.bits, Tolerance::Ulps(ulps.into()));
        (!is_right).then(|| format!("{:x?} gave {got}, not {wanted}", &slot[..3]))
    });
    match wrong.next() {
        Some(first) => Err(format!("{first}, and {} more are wrong", wrong.count())),
        None => Ok(()),
    }
}

/// They are floats of `width` bits, or integers if that is 0.
fn arguments(random: &mut Rng, width: u32) -> Slot {
    let mut slot: Slot = from_fn(|_| match width {
        16 => float(random, Format::F16),
        32 => float(random, Format::F32),
        64 => float(random, Format::F64),
        _ => integer(random),
    });
    if random.u8(..16) == 0 {
        slot[random.usize(1..3)] = slot[0];
    }
    slot[3] = 0;
    slot
}

fn integer(random: &mut Rng) -> u64 {
    let near_edge = (1_u64 << random.u32(..64)).wrapping_add_signed(random.i64(-2..2));
    let sizes = [
        near_edge,
        random.u64(..),
        random.u64(..) >> random.u32(..64),
    ];
    sizes[random.usize(..3)] ^ if random.u8(..4) == 0 { u64::MAX } else { 0 }
}

/// Often with an exponent near that of 1 or near an end, and with a run of equal bits.
fn float(random: &mut Rng, format: Format) -> u64 {
    let (bias, width) = (format.bias(), format.fraction_width());
    let greatest = 2 * bias + 1;
    let exponent = match random.u8(..8) {
        0 => random.i64(-2..4).max(0),
        1 => greatest - random.i64(0..4),
        2..5 => random.i64(0..greatest),
        _ => bias + random.i64(-6..8),
    };
    let fraction = match random.u8(..8) {
        0 => 0,
        1 => u64::MAX >> random.u32(64 - width..64),
        2 => random.u64(..) << random.u32(..width),
        _ => random.u64(..),
    };
    let bits = u64::from(random.bool()) << (format.width() - 1)
        | (exponent as u64) << width
        | fraction & low_bits(width);
    // C leaves open what a signalling NaN does.
    if format.is_nan(bits) {
        bits | format.quiet_bit()
    } else {
        bits
    }
}
