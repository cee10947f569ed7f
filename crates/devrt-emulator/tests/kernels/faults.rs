//! Faults that are hard to write in C. The rest are in `tests/faults`, end to end.

use devrt_emulator::{FaultKind, LaunchError};

use crate::Bench;

#[test]
fn each_wrong_operand_has_its_kind() {
    for (body, kind) in [
        ("ld.v4.u32 {x, y, z, t}, [out+8];", FaultKind::Misaligned),
        ("atom.add.u64 at, [out+4], 1;", FaultKind::Misaligned),
        (
            "mul.wide.u32 at, t, 544; add.u64 at, at, out; ld.u32 x, [at];",
            FaultKind::OutOfBounds,
        ),
        (
            ".local .b32 own; ld.local.u32 x, [own+64];",
            FaultKind::OutOfBounds,
        ),
        (
            ".local .b8 vast[1000000]; st.local.u8 [vast], 1;",
            FaultKind::StackOverflow,
        ),
        (
            "again: alloca.u64 at, 100; bra again;",
            FaultKind::StackOverflow,
        ),
        (
            ".shared .b32 cell; cvta.shared.u64 at, cell; ld.global.u32 x, [at];",
            FaultKind::WildPointer,
        ),
        ("ld.u32 x, [at];", FaultKind::WildPointer),
        ("mov.u64 at, buffer; st.u32 [at], 1;", FaultKind::ReadOnly),
        ("bar.sync 16;", FaultKind::InvalidOperand),
        ("bar.sync 1, 33;", FaultKind::InvalidOperand),
        (
            "all: .branchtargets done; brx.idx t, all; done: ret;",
            FaultKind::InvalidOperand,
        ),
        ("add.fancy.u32 x, t, 1;", FaultKind::Unsupported),
        ("mov.u32 x, %no_such_register;", FaultKind::Unsupported),
    ] {
        assert_eq!(Bench::new().fault(1, 32, body).kind, kind, "{body}");
    }
}

#[test]
fn an_access_may_pass_the_end_only_where_compilers_make_it() {
    let odd = ".shared .align 16 .b8 odd[13];";
    for allowed in [
        "ld.shared.u32 x, [odd+12]; atom.shared.cas.b32 x, [odd+12], x, 1;",
        "ld.shared.v4.u32 {x, y, _, z}, [odd]; st.u32 [out], y;",
    ] {
        Bench::new().run(1, 32, &format!("{odd} {allowed}"));
    }
    for wrong in [
        "ld.shared.u32 x, [odd+12];",
        "st.shared.u32 [odd+12], 1; atom.shared.cas.b32 x, [odd], 0, 1;",
        "atom.shared.cas.b32 x, [odd+16], 0, 1;",
        "ld.shared.v4.u32 {x, y, _, z}, [odd]; st.u32 [out], z;",
    ] {
        assert_eq!(
            Bench::new().fault(1, 32, &format!("{odd} {wrong}")).kind,
            FaultKind::OutOfBounds,
            "{wrong}"
        );
    }
}

#[test]
fn an_unknown_instruction_stops_only_the_kernels_that_call_it() {
    let (bench, strange) = (Bench::new(), ".func strange() { frobnicate.b32; }");
    bench.launch(&bench.kernel(strange, "ret;"), 1, 1).unwrap();
    for call in ["call strange;", "mov.u64 at, strange; call at;"] {
        let error = bench
            .launch(&bench.kernel(strange, call), 1, 1)
            .unwrap_err();
        assert!(error.to_string().contains("`frobnicate.b32`"), "{error}");
    }
}

#[test]
fn a_failed_assertion_gives_its_text() {
    let bench = Bench::new();
    let kernel = bench.kernel(
        ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
        .global .b8 text[2] = {120};",
        "cvta.global.u64 at, text; call __assertfail, (at, at, 7, at, 1);",
    );
    let Err(LaunchError::Fault(fault)) = bench.launch(&kernel, 1, 1) else {
        panic!("no fault")
    };
    assert_eq!(fault.message, "assertion `x` failed at x:7");
}

#[test]
fn the_first_block_at_fault_is_named_on_any_number_of_cores() {
    for workers in 1..=4 {
        let fault = Bench::with(None, workers).fault(500, 64, "setp.ge.u32 p, b, 123; @p trap;");
        assert_eq!(fault.threads[0].block, [123, 0, 0]);
    }
}

#[test]
fn threads_that_wait_for_different_things_are_a_deadlock() {
    for (other, state) in [
        ("barrier.sync 1;", "waiting at barrier 1"),
        ("barrier.sync 2, 96;", "waiting at barrier 2"),
        ("bar.warp.sync -1;", "waiting for lanes 0xffffffff"),
    ] {
        let body = format!("setp.lt.u32 p, t, 40; @p barrier.sync 0; @p ret; {other}");
        let report = Bench::new().fault(1, 64, &body).to_string();
        assert!(report.starts_with("deadlock"), "{report}");
        assert!(
            report.contains(&format!("threads 40-63: {state}")),
            "{report}"
        );
    }
}

#[test]
fn loops_that_repeat_their_state_are_a_deadlock() {
    for turn in [
        "",
        "bar.sync 0;",
        "lock: atom.exch.b32 x, [out+4], 1; setp.ne.u32 p, x, 0; @p bra lock; st.volatile.u32 [out+4], 0;",
        "ld.u32 x, [out]; xor.b32 x, x, 1; st.u32 [out], x;",
    ] {
        let fault = Bench::new().fault(2, 34, &format!("again: {turn} bra again;"));
        assert_eq!(fault.kind, FaultKind::Deadlock, "{turn}");
    }
}

#[test]
fn waiting_for_a_block_that_cannot_be_resident_is_a_deadlock() {
    let grid_barrier = "setp.ne.u32 p, t, 0; @p bra wait; red.add.u32 [out], 1;
        spin: ld.volatile.u32 x, [out]; setp.lt.u32 p, x, 40; @p bra spin;
        wait: bar.sync 0;";
    Bench::new().run(40, 512, grid_barrier);
    let report = Bench::new().fault(40, 1024, grid_barrier).to_string();
    assert!(report.contains("8 more blocks cannot start"), "{report}");
}
