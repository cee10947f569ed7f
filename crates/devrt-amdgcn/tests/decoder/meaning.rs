//! What LLVM's text does not show: names, implied operands and the values of constants.

use devrt_amdgcn::Architecture::{self, Gfx90a, Gfx1100};
use devrt_amdgcn::decode::Location::{Constant, Scalar, Vector};
use devrt_amdgcn::decode::{Decoder, EXEC, Error, Instruction, Location, Part, Rest, VCC};

fn try_decode(architecture: Architecture, words: &[u32]) -> Result<Instruction, Error> {
    let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Decoder::new(architecture).decode(&code)
}

fn shape(architecture: Architecture, words: &[u32]) -> (&'static str, Vec<Location>) {
    let instruction = try_decode(architecture, words).unwrap();
    let operands = instruction.results.iter().chain(&instruction.sources);
    (instruction.name, operands.map(|it| it.location).collect())
}

#[test]
fn an_add_with_no_carry_has_one_name() {
    let expected = ("v_add_nc_u32", vec![Vector(0), Vector(1), Vector(2)]);
    assert_eq!(shape(Gfx90a, &[0x6800_0501]), expected);
    assert_eq!(shape(Gfx1100, &[0x4A00_0501]), expected);
}

#[test]
fn implied_operands_are_spelled_out() {
    // v_fmac_f32 v0, v1, v2
    let fused = vec![Vector(0), Vector(1), Vector(2), Vector(0)];
    assert_eq!(shape(Gfx90a, &[0x7600_0501]), ("v_fma_f32", fused));
    // v_cmpx_eq_u32 v1, v2
    let both = vec![Scalar(VCC), Scalar(EXEC), Vector(1), Vector(2)];
    assert_eq!(
        shape(Gfx90a, &[0x7DB4_0501]),
        ("v_cmp_eq_u32", both.clone())
    );
    assert_eq!(
        shape(Gfx1100, &[0x7D94_0501]),
        ("v_cmp_eq_u32", both[1..].to_vec())
    );
    // s_addk_i32 s3, 0xfffe
    let sum = vec![Scalar(3), Scalar(3), Constant(0xFFFF_FFFE)];
    assert_eq!(shape(Gfx90a, &[0xB703_FFFE]), ("s_add_i32", sum));
}

#[test]
fn a_swap_in_lds_has_the_new_value_first() {
    // The data fields hold v2 and v3, and the generations read them in opposite orders.
    let name = "atomic_cmpswap_b32";
    let older = shape(Gfx90a, &[0xD820_0000, 0x0003_0201]);
    assert_eq!(older, (name, vec![Vector(3), Vector(2)]));
    let newer = shape(Gfx1100, &[0xD840_0000, 0x0003_0201]);
    assert_eq!(newer, (name, vec![Vector(2), Vector(3)]));
}

#[test]
fn a_literal_widens_by_its_type() {
    let widened = |first| shape(Gfx90a, &[first, 0xC000_0000]).1[1];
    let (s_mov_b64, s_ashr_i64, v_rcp_f64) = (0xBE80_01FF, 0x9080_80FF, 0x7E00_4AFF);
    assert_eq!(widened(s_mov_b64), Constant(0xC000_0000));
    assert_eq!(widened(s_ashr_i64), Constant(0xFFFF_FFFF_C000_0000));
    assert_eq!(widened(v_rcp_f64), Constant((-2f64).to_bits()));
}

#[test]
fn a_half_result_clears_the_other_half_only_on_gfx9() {
    // v_add_f16 v0, v1, v2
    let result = |architecture, word| {
        let result = try_decode(architecture, &[word]).unwrap().results[0];
        (result.part, result.rest)
    };
    assert_eq!(result(Gfx90a, 0x3E00_0501), (Part::Half(0), Rest::Zero));
    assert_eq!(result(Gfx1100, 0x6400_0501), (Part::Half(0), Rest::Keep));
}

#[test]
fn a_branch_counts_words_from_its_end() {
    let back = try_decode(Gfx90a, &[0xBF82_FFFD]).unwrap();
    assert_eq!(back.target(0x100), Some(0xF8));
    assert_eq!(try_decode(Gfx90a, &[0xBF80_0001]).unwrap().target(0), None);
}

#[test]
fn what_is_no_instruction_says_why() {
    assert_eq!(try_decode(Gfx90a, &[0xBE80_01FF]), Err(Error::Truncated));
    assert_eq!(
        try_decode(Gfx90a, &[u32::MAX]),
        Err(Error::Unknown(u32::MAX))
    );
    // v_rcp_f64 v[255:256], v[0:1]
    assert_eq!(
        try_decode(Gfx90a, &[0x7FFE_4B00]),
        Err(Error::Reserved("v_rcp_f64"))
    );
}
