//! Runs the files of `tests/amdgcn`, whose README gives their format.
//!
//! Each case becomes a kernel that loads its inputs, runs its lines and stores its outputs. Each of
//! those has a slot in one buffer, with 8 bytes for each lane.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use devrt_amdgcn::Architecture;
use devrt_testkit::offload::{Failure, succeed};
use tempfile::TempDir;

use crate::bench::{Bench, failure, link};
use crate::case::{self, Case, Register};

const SLOT_BYTES: usize = 512;
const MEMORY_BYTES: usize = 4096;

pub fn run(text: &str, card: Architecture) -> Result<(), Failure> {
    let cases = case::read(text, card)?;
    if cases.is_empty() {
        return Ok(());
    }
    let bench = Bench::load(&assemble(&cases, card)?, card)?;
    let mut report = String::new();
    for case in &cases {
        for complaint in complaints(&bench, case, card).unwrap_or_else(|failure| vec![failure]) {
            report += &format!("line {}: {complaint}\n", case.line);
        }
    }
    if report.is_empty() {
        Ok(())
    } else {
        Err(report)
    }
}

fn complaints(bench: &Bench, case: &Case, card: Architecture) -> Result<Vec<String>, Failure> {
    let lanes = SLOT_BYTES / 8;
    let inputs = case
        .inputs
        .iter()
        .flat_map(|input| (0..lanes).map(|lane| input.bits(lane)));
    let mut slots: Vec<u64> = inputs.collect();
    let first_output = slots.len();
    slots.resize(first_output + lanes * case.outputs.len(), 0);
    let buffers = [&mut slots[..], &mut [0; MEMORY_BYTES / 8]];
    bench.launch(&format!("line_{}", case.line), 1, buffers)?;
    let seen = case.outputs.iter().zip(slots[first_output..].chunks(lanes));
    let lanes = card.lanes() as usize;
    Ok(seen
        .filter_map(|(output, seen)| output.complaint(&seen[..lanes], case.tolerance))
        .collect())
}

pub fn assemble(cases: &[Case], card: Architecture) -> Result<Vec<u8>, Failure> {
    let mut text: String = cases.iter().map(|case| kernel(case, card)).collect();
    text += &format!(
        ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.target: amdgcn-amd-amdhsa--{card}\namdhsa.kernels:\n"
    );
    for Case { line, .. } in cases {
        text += &format!(
            "  - {{ .name: line_{line}, .symbol: line_{line}.kd, .kernarg_segment_size: 16, \
            .kernarg_segment_align: 8, .group_segment_fixed_size: {MEMORY_BYTES}, \
            .private_segment_fixed_size: 256, .wavefront_size: {}, .sgpr_count: 102, \
            .vgpr_count: 128, .max_flat_workgroup_size: 64 }}\n",
            card.lanes()
        );
    }
    text += "...\n.end_amdgpu_metadata\n";
    let folder = TempDir::new().map_err(failure)?;
    let object = folder.path().join("cases.o");
    fs::write(folder.path().join("cases.s"), text).map_err(failure)?;
    succeed(
        Command::new("llvm-mc-22")
            .args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={card}")])
            .args(["-filetype=obj", "cases.s", "-o", "cases.o"])
            .current_dir(&folder),
    )?;
    link(&object)
}

fn kernel(case: &Case, card: Architecture) -> String {
    let name = format!("line_{}", case.line);
    let (arguments, all_lanes) = match card {
        Architecture::Gfx90a => ("s[4:5]", "s_mov_b64 exec, -1"),
        Architecture::Gfx942 => ("s[0:1]", "s_mov_b64 exec, -1"),
        Architecture::Gfx1100 => ("s[0:1]", "s_mov_b32 exec_lo, -1"),
    };
    let (loads, stores) = (loads(case), stores(case, all_lanes));
    format!(
        ".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:
        s_load_dwordx2 s[92:93], {arguments}, 0
        s_load_dwordx2 s[90:91], {arguments}, 8
        v_lshlrev_b32 v120, 3, v0
        s_waitcnt 0
        {loads}{}{stores}s_endpgm
        .size {name}, . - {name}
        .rodata\n.p2align 6\n.amdhsa_kernel {name}\n{}.end_amdhsa_kernel\n",
        case.assembly,
        descriptor(case.mode, card)
    )
}

/// Points `s[94:95]` at a slot. It changes SCC.
fn address_of(slot: usize) -> String {
    format!(
        "s_add_u32 s94, s92, {}\ns_addc_u32 s95, s93, 0\n",
        slot * SLOT_BYTES
    )
}

fn loads(case: &Case) -> String {
    let (mut code, mut last) = (String::new(), String::new());
    for (slot, input) in case.inputs.iter().enumerate() {
        code += &address_of(slot);
        match &input.register {
            Register::Vector(words) => (0..).zip(words).for_each(|(index, word)| {
                _ = writeln!(
                    code,
                    "global_load_dword {word}, v120, s[94:95] offset:{}",
                    4 * index
                );
            }),
            Register::Mask(words) if input.name == "exec" => {
                code += "s_load_dwordx2 s[98:99], s[94:95], 0\n";
                (98..)
                    .zip(words)
                    .for_each(|(from, word)| _ = writeln!(last, "s_mov_b32 {word}, s{from}"));
            }
            Register::Scalar(words) | Register::Mask(words) => {
                code += "s_load_dwordx2 s[94:95], s[94:95], 0\ns_waitcnt 0\n";
                (94..)
                    .zip(words)
                    .for_each(|(from, word)| _ = writeln!(code, "s_mov_b32 {word}, s{from}"));
            }
            Register::Scc => {
                code += "s_load_dword s96, s[94:95], 0\n";
                last += "s_cmp_lg_u32 s96, 0\n";
            }
        }
    }
    code + "s_waitcnt 0\n" + &last
}

fn stores(case: &Case, all_lanes: &str) -> String {
    let mut code = format!(
        "s_waitcnt 0\ns_cselect_b32 s96, 1, 0\ns_mov_b32 s98, exec_lo\ns_mov_b32 s99, exec_hi\n{all_lanes}\n"
    );
    for (slot, output) in (case.inputs.len()..).zip(&case.outputs) {
        code += &address_of(slot);
        for index in 0..output.register.words() {
            let word = match &output.register {
                Register::Mask(_) if output.name == "exec" => ["s98", "s99"][index],
                Register::Vector(words) | Register::Scalar(words) | Register::Mask(words) => {
                    &words[index]
                }
                Register::Scc => "s96",
            };
            let offset = 4 * index;
            code += &format!(
                "v_mov_b32 v121, {word}\nglobal_store_dword v120, v121, s[94:95] offset:{offset}\n"
            );
        }
    }
    code
}

fn descriptor(mode: u64, card: Architecture) -> String {
    let mut fields = vec![
        ("user_sgpr_kernarg_segment_ptr", 1),
        ("kernarg_size", 16),
        ("group_segment_fixed_size", MEMORY_BYTES as u64),
        ("private_segment_fixed_size", 256),
        ("next_free_vgpr", 128),
        ("next_free_sgpr", 100),
        ("float_round_mode_32", mode & 3),
        ("float_round_mode_16_64", mode >> 2 & 3),
        ("float_denorm_mode_32", mode >> 4 & 3),
        ("float_denorm_mode_16_64", mode >> 6 & 3),
        ("dx10_clamp", mode >> 8 & 1),
        ("ieee_mode", mode >> 9 & 1),
    ];
    fields.extend(match card {
        Architecture::Gfx90a => [
            ("accum_offset", 124),
            ("user_sgpr_private_segment_buffer", 1),
        ],
        Architecture::Gfx942 => [("accum_offset", 124), ("enable_private_segment", 1)],
        Architecture::Gfx1100 => [("wavefront_size32", 1), ("enable_private_segment", 1)],
    });
    fields
        .iter()
        .map(|(name, value)| format!(".amdhsa_{name} {value}\n"))
        .collect()
}
