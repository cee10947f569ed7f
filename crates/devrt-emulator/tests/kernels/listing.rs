//! The IR that a kernel runs as, and what the passes make of it.

use devrt_emulator::{FaultKind, LaunchError};
use devrt_simt::{Register, Value};

use crate::Bench;

#[test]
fn copies_and_dead_writes_go_and_addresses_and_branches_are_fused() {
    let kernel = Bench::new().kernel(
        ".func (.reg .b32 twice) double(.reg .b32 n) { add.u32 twice, n, n; ret; }",
        "mov.u32 x, 3; add.u32 x, t, 1; mov.u32 y, x; mul.lo.u32 z, y, y;
        mul.wide.s32 wide, y, 4; add.u64 at, out, wide; ld.global.s16 z, [at+8];
        setp.ge.s32 p, z, 5; @p bra done;
        call (z), double, (z); st.release.gpu.global.u32 [out], z;
        done: ret;",
    );
    let expected = "\
kernel test()
s0: counts 12
  r1 = parameter.0
  r0 = thread_index.0
  r0 = add r0, 1
  r2 = load.global.s16 [r1 + r0.s32 * 4 + 8]
  branch.not_less.s32 r2, 5 -> s3, s1
s1: counts 1
  r2 = call 0xb0000000000, r2 -> s2
s2: counts 1
  store.global.u32.release.device [r1] r2
  jump -> s3
s3: counts 1
  return

function double(r1)
s0: counts 2
  r0 = add r1, r1
  return r0
";
    assert_eq!(kernel.listing(), expected);
}

#[test]
fn malformed_ir_is_refused_before_it_runs() {
    let text = ".version 8.0\n.target sm_80\n.address_size 64\n.entry test() { .reg .b32 x; add.u32 x, x, 1; }";
    let mut program =
        devrt_ptx::lower(devrt_ptx::link(vec![devrt_ptx::parse(text).unwrap()]).unwrap());
    let mut body = (*program.functions[0].body).clone().unwrap();
    body.segments[0].ops[0].inputs[0] = Value::Register(Register(1000));
    program.functions[0].body = Ok(body).into();
    let bench = Bench::new();
    let kernel = bench.device.load(program).unwrap().kernel("test").unwrap();
    let Err(LaunchError::Fault(fault)) = bench.launch(&kernel, 1, 1) else {
        panic!("it ran");
    };
    assert_eq!(fault.kind, FaultKind::Unsupported);
    assert!(
        fault.message.ends_with("an operand does not exist, in s0"),
        "{fault}"
    );
}
