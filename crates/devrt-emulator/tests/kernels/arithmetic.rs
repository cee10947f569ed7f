//! The instructions that take a short cut, on random operands, against the plain way.

use fastrand::Rng;
use rustc_apfloat::ieee::Single;
use rustc_apfloat::{Float, Round};

use crate::{Bench, WORDS};

/// `instruction` makes `x` from `x`, `y` and `z`.
fn check(instruction: &str, operand: impl Fn(&mut Rng) -> u32, expected: impl Fn([u32; 3]) -> u32) {
    let (bench, mut random) = (Bench::new(), Rng::with_seed(1));
    let body = format!(
        "mad.wide.u32 at, t, 16, out; ld.v4.u32 {{x, y, z, _}}, [at]; {instruction}; st.u32 [at], x;"
    );
    for _ in 0..10 {
        let inputs: Vec<_> = (0..WORDS).map(|_| operand(&mut random)).collect();
        let bytes: Vec<_> = inputs.iter().flat_map(|word| word.to_le_bytes()).collect();
        bench.device.write(bench.buffer, &bytes).unwrap();
        bench.run(1, WORDS as u32 / 4, &body);
        for (&[x, y, z, _], result) in inputs
            .as_chunks()
            .0
            .iter()
            .zip(bench.words().into_iter().step_by(4))
        {
            assert_eq!(
                result,
                expected([x, y, z]),
                "{instruction} of {x:#x}, {y:#x}, {z:#x}"
            );
        }
    }
}

/// Of any size and either sign, but not zero.
fn integer(random: &mut Rng) -> u32 {
    (random.i32(..) >> random.u32(..32)).cast_unsigned().max(1)
}

/// With few bits set and a middling exponent, so that ties and cancellation are common.
fn float(random: &mut Rng) -> u32 {
    random.u32(..) & random.u32(..) & 0x807f_ffff | random.u32(100..165) << 23
}

#[test]
fn division_of_32_bits_is_exact() {
    check("div.u32 x, x, y", integer, |[x, y, _]| x / y);
    check("rem.u32 x, x, y", integer, |[x, y, _]| x % y);
    check("div.s32 x, x, y", integer, |[x, y, _]| {
        (x as i32).wrapping_div(y as i32) as u32
    });
    check("rem.s32 x, x, y", integer, |[x, y, _]| {
        (x as i32).wrapping_rem(y as i32) as u32
    });
}

#[test]
fn a_cast_to_int_truncates_and_saturates() {
    check("cvt.rzi.s32.f32 x, x", float, |[x, ..]| {
        f32::from_bits(x) as i32 as u32
    });
}

#[test]
fn a_directed_fma_agrees_with_soft_float() {
    for (mode, round) in [
        ("rz", Round::TowardZero),
        ("rm", Round::TowardNegative),
        ("rp", Round::TowardPositive),
    ] {
        check(&format!("fma.{mode}.f32 x, x, y, z"), float, |operands| {
            let [x, y, z] = operands.map(|bits| Single::from_bits(bits.into()));
            x.mul_add_r(y, z, round).value.to_bits() as u32
        });
    }
}
