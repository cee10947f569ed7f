//! Every opcode, with random operands and modifiers, decodes as LLVM prints it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::process::{Command, Stdio};

use devrt_amdgcn::Architecture;
use devrt_amdgcn::decode::{Decoder, Encoding, Error};
use devrt_testkit::command::finish;
use devrt_testkit::disassembly::compare;

const TRIES_PER_OPCODE: usize = 24;
/// Second words that each opcode is tried with first: zeros, and three vector registers.
const PLAIN_OPERANDS: [u32; 2] = [0, 0x0402_0100];

/// The first word's fixed bits and how many they are, then the opcode's lowest bit and width.
type Format = (u32, u32, u32, u32);

const SHARED: [Format; 10] = [
    (0xBE80_0000, 9, 8, 8),
    (0xBF00_0000, 9, 16, 7),
    (0xBF80_0000, 9, 16, 7),
    (0xB000_0000, 4, 23, 5),
    (0x8000_0000, 2, 23, 7),
    (0x7E00_0000, 7, 9, 8),
    (0x7C00_0000, 7, 17, 8),
    (0x0000_0000, 1, 25, 6),
    (0xE800_0000, 6, 15, 4),
    (0xF000_0000, 6, 18, 7),
];
const GFX9: [Format; 5] = [
    (0xC000_0000, 6, 18, 8),
    (0xD000_0000, 6, 16, 10),
    (0xD800_0000, 6, 17, 8),
    (0xDC00_0000, 6, 14, 11),
    (0xE000_0000, 6, 18, 7),
];
const GFX11: [Format; 8] = [
    (0xF400_0000, 6, 18, 8),
    (0xD400_0000, 6, 16, 10),
    (0xCC00_0000, 6, 16, 10),
    (0xC800_0000, 6, 17, 9),
    (0xD800_0000, 6, 18, 8),
    (0xDC00_0000, 6, 16, 9),
    (0xE000_0000, 6, 18, 8),
    (0xF800_0000, 6, 0, 1),
];

#[test]
fn gfx90a() {
    sweep(Decoder::new(Architecture::Gfx90a));
}

#[test]
fn gfx942() {
    sweep(Decoder::new(Architecture::Gfx942));
}

#[test]
fn gfx1100() {
    sweep(Decoder::new(Architecture::Gfx1100));
}

#[test]
fn gfx1100_with_waves_of_64() {
    let architecture = Architecture::Gfx1100;
    sweep(Decoder {
        architecture,
        lanes: 64,
    });
}

fn sweep(decoder: Decoder) {
    let printed = llvm_mc(decoder, "-disassemble", &candidates(decoder));
    // The disassembler also prints much that is illegal, which the assembler then refuses.
    let texts: Vec<_> = printed.iter().map(|(text, _)| text.clone()).collect();
    let legal: HashSet<_> = llvm_mc(decoder, "-assemble", &texts).into_iter().collect();
    let (mut compared, mut failures) = (BTreeSet::new(), BTreeMap::new());
    for (text, code) in printed.iter().filter(|&pair| legal.contains(pair)) {
        // Other memories, a status word, and results that go to no register.
        let is_foreign = [" gds", " lds", " tfe"].iter().any(|it| text.contains(it))
            || text
                .split(' ')
                .nth(1)
                .is_some_and(|it| it.starts_with("src_"));
        if is_foreign && matches!(decoder.decode(code), Err(Error::Reserved(_))) {
            continue;
        }
        let mnemonic = text.split(' ').next().unwrap();
        match compare(decoder, code, text) {
            Ok(()) => _ = compared.insert(decoder.decode(code).unwrap().mnemonic),
            Err(_) if mnemonic == "v_illegal" => {}
            Err(failure) => _ = failures.insert(mnemonic, failure),
        }
    }
    let failures: Vec<_> = failures.into_values().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compared.len() > 950, "only {} compared", compared.len());
}

/// Input for the disassembler, which starts afresh at each pair of brackets.
fn candidates(decoder: Decoder) -> Vec<String> {
    let own: &[Format] = if decoder.architecture.is_gfx9() {
        &GFX9
    } else {
        &GFX11
    };
    let mut random = fastrand::Rng::with_seed(16);
    let mut input = Vec::new();
    for &(prefix, fixed, shift, width) in SHARED.iter().chain(own) {
        for opcode in 0..1 << width {
            let free = !(u32::MAX << (32 - fixed) | ((1 << width) - 1) << shift);
            for attempt in 0..TRIES_PER_OPCODE {
                let mut words = [(); 3].map(|()| fields(&mut random));
                words[0] = prefix | opcode << shift | words[0] & free;
                if let Some(&second) = PLAIN_OPERANDS.get(attempt) {
                    words = [prefix | opcode << shift, second, 0];
                }
                let code = words.map(u32::to_le_bytes).concat();
                let is_plain = attempt < PLAIN_OPERANDS.len();
                let size = match decoder.decode(&code) {
                    Ok(found) if found.encoding == Encoding::Opaque && !is_plain => break,
                    Ok(found) => found.size.into(),
                    Err(Error::Unknown(_)) if !is_plain => break,
                    // LLVM crashes on these.
                    Err(Error::Reserved("v_accvgpr_mov_b32" | "v_accvgpr_read_b32")) => continue,
                    Err(_) if words[0] & 0x8000_01FF == 249 => continue,
                    Err(_) if words[0] >> 27 == 0x1A && has_literal(words) => continue,
                    Err(_) if words[0] >> 30 == 3 || words[0] & 0xFF == 255 => 8,
                    Err(_) => 4,
                };
                input.push(format!("{:?}", &code[..size]));
            }
        }
    }
    input
}

/// Whether a long instruction has a literal's code for a source, or for its destination.
fn has_literal([first, second, _]: [u32; 3]) -> bool {
    first & 0xFF == 255 || [0, 9, 18].iter().any(|bit| second >> bit & 0x1FF == 255)
}

/// A word that is often legal: many of its fields are zero, and many of its registers even.
fn fields(random: &mut fastrand::Rng) -> u32 {
    let mut word = random.u32(..);
    let spans: &[u32] = match random.bool() {
        true => &[0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000],
        false => &[0x1FF, 0x3_FE00, 0x7FC_0000, 0xF800_0000],
    };
    for &span in spans {
        let lowest = span.trailing_zeros();
        word &= match random.u8(..6) {
            0 | 1 => !span,
            2 | 3 => !(3 << lowest),
            4 => !span | random.u32(..) & random.u32(..),
            _ => u32::MAX,
        };
    }
    // The codes of a literal, SDWA, DPP, a float, an aperture, and registers that are not plain.
    let codes = [
        255, 249, 249, 250, 233, 242, 248, 235, 193, 106, 124, 125, 126,
    ];
    match random.u8(..6) {
        0 | 1 => word & !0x1FF | random.choice(codes).unwrap(),
        2 => word & !0x7F_0000 | random.choice([0x7C_0000, 0x7F_0000]).unwrap(),
        _ => word,
    }
}

/// The text and the bytes of each instruction that it accepts.
fn llvm_mc(decoder: Decoder, action: &str, input: &[String]) -> Vec<(String, Vec<u8>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input.join("\n")).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args([action, "-show-encoding", "-triple=amdgcn-amd-amdhsa"]);
    command.arg(format!("-mcpu={}", decoder.architecture));
    command.arg(format!("-mattr=+wavefrontsize{}", decoder.lanes));
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let listing = finish(command.arg(file.path()).stderr(Stdio::null()));
    if listing.status.code().is_none() {
        // Some illegal instruction crashed it, which is left out.
        let parts = input
            .chunks(input.len().div_ceil(4))
            .filter(|_| input.len() > 1);
        return parts
            .flat_map(|part| llvm_mc(decoder, action, part))
            .collect();
    }
    let parse = |line: &str| {
        let (text, bytes) = line.split_once("; encoding: [")?;
        let bytes = bytes.trim_end_matches(']').split(',');
        let bytes = bytes.map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok());
        Some((text.trim().to_owned(), bytes.collect::<Option<_>>()?))
    };
    listing.stdout.lines().filter_map(parse).collect()
}
