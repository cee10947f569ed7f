//! Looks for instructions that are refused: among all vector opcodes, and in what compilers emit.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use devrt_amdgcn::Architecture;
use devrt_amdgcn::decode::Decoder;
use devrt_image::code_object::CodeObject;
use devrt_simt::{Kind, verify};
use devrt_testkit::offload::{Clang, Failure, succeed};
use tempfile::NamedTempFile;

use crate::bench::failure;
use crate::{case, compiled, text};

/// Parts of mnemonics. Clang emits none of them for C or C++, unless a builtin asks for it.
const LEFT_OUT: [(&str, &[&str]); 4] = [
    ("matrices", &["mfma", "wmma"]),
    (
        "graphics",
        &["v_cube", "v_mullit", "v_screen_partition", "v_interp"],
    ),
    ("floats of 8 bits", &["fp8", "bf8"]),
    ("a video sum of 128 bits", &["v_mqsad_u32"]),
];

fn is_left_out(mnemonic: &str) -> bool {
    let mut parts = LEFT_OUT.iter().flat_map(|(_, parts)| *parts);
    parts.any(|part| mnemonic.contains(part))
}

/// The mnemonics that are refused in any of an image's functions, all of which must be well formed.
fn refused(image: &[u8]) -> Result<BTreeSet<String>, Failure> {
    let object = CodeObject::parse(image).map_err(failure)?;
    let program = devrt_amdgcn::lower(&object).map_err(failure)?.program;
    let mut refused = BTreeSet::new();
    for function in &program.functions {
        let body = (function.body.as_ref()).map_err(|why| format!("{}: {why:?}", function.name))?;
        verify(&program, body).map_err(|why| format!("{}: {why}", function.name))?;
        for op in body.segments.iter().flat_map(|segment| &segment.ops) {
            if let Kind::Missing(message) = &op.kind
                && let Some(what) = message.strip_prefix("unsupported instruction")
            {
                refused.insert(what.trim_matches([' ', '`']).to_owned());
            }
        }
    }
    Ok(refused)
}

pub fn none_is_refused(image: &[u8]) -> Result<(), Failure> {
    let refused = refused(image)?;
    if refused.is_empty() {
        Ok(())
    } else {
        Err(format!("refused: {refused:?}"))
    }
}

pub fn opcodes(card: Architecture) -> Result<(), Failure> {
    // The first source is v0. The second word holds the sources of the long formats, or a literal.
    let (long, packed) = match card.is_gfx9() {
        true => (0xd000_0000, 0xd380_0000),
        false => (0xd400_0000, 0xcc00_0000),
    };
    let formats = [
        (0x7e00_0100, 9, 256),
        (0x0000_0100, 25, 62),
        (0x7c00_0100, 17, 256),
        (long, 16, 896),
        (packed, 16, 128),
        (0xc800_0100, 17, if card.is_gfx9() { 0 } else { 512 }),
    ];
    let (mut lines, mut mnemonics) = (String::new(), BTreeSet::new());
    for (format, position, count) in formats {
        for opcode in 0..count {
            let mut words: [u32; 3] = [format | opcode << position, 0x100, 0];
            let bytes = words.map(u32::to_le_bytes);
            if let Ok(instruction) = Decoder::new(card).decode(bytes.as_flattened()) {
                if instruction.name == "v_writelane_b32" {
                    // Its source must be a scalar.
                    words[1] = 0;
                }
                let words = &words[..usize::from(instruction.size) / 4];
                lines.extend(words.iter().map(|word| format!(".long {word}\n")));
                mnemonics.insert(instruction.mnemonic.to_owned());
            }
        }
    }
    assert!(mnemonics.len() > 400, "the sweep found {mnemonics:?}");
    let cases = case::read(&(lines + "// run: -> v0=0"), card)?;
    mnemonics.retain(|mnemonic| is_left_out(mnemonic));
    let refused = refused(&text::assemble(&cases, card)?)?;
    let unexpected: Vec<_> = refused.symmetric_difference(&mnemonics).collect();
    if unexpected.is_empty() {
        Ok(())
    } else {
        Err(format!(
            "lowered or refused against the list: {unexpected:?}"
        ))
    }
}

/// Parts of the names of functions that need images, cooperative launches or a kernel of their own.
const NOT_FOR_OPENMP: [&str; 6] = [
    "_image_",
    "_gws_",
    "grid_sync",
    "_wgred_",
    "_dm_",
    "_sanitizer_",
];

/// Compiles a table of all the functions of one of ROCm's libraries.
pub fn library(name: &str, card: Architecture) -> Result<(), Failure> {
    let mut nm = Command::new("llvm-nm-22");
    let symbols = succeed(nm.args(["--defined-only", "-j"]).arg(compiled::rocm(name)))?;
    let is_wanted = |symbol: &&str| {
        symbol.starts_with(&format!("__{name}_"))
            && !NOT_FOR_OPENMP.iter().any(|part| symbol.contains(part))
    };
    let functions: Vec<_> = symbols.lines().filter(is_wanted).collect();
    assert!(functions.len() > 150, "only {functions:?} are left");
    let source = NamedTempFile::with_suffix(".c").map_err(failure)?;
    let text = format!(
        "void {}(void); void (*all[])(void) = {{{}}};
        __attribute__((amdgpu_kernel)) void kernel(int index) {{ all[index](); }}",
        functions.join("(void), "),
        functions.join(", ")
    );
    fs::write(&source, text).map_err(failure)?;
    none_is_refused(&compiled::for_card(source.path(), Clang::V22, card, "-O2")?)
}
