//! Correct programs that wait must finish, and large ones must fit.

use std::thread;
use std::time::Duration;

use devrt_emulator::Options;

use crate::Bench;

/// Spins until the first word is `x`.
const AWAIT: &str = "await: ld.volatile.u32 y, [out]; setp.ne.u32 p, y, x; @p bra await;";

#[test]
fn threads_wait_for_later_lanes_warps_and_blocks() {
    for seed in [None, Some(1)] {
        let bench = Bench::with(seed, 2);
        bench.run(
            30,
            40,
            &format!("mad.lo.u32 x, b, 40, t; sub.u32 x, 1199, x; {AWAIT} red.add.u32 [out], 1;"),
        );
        assert_eq!(bench.words()[0], 1200);
    }
}

#[test]
fn a_spin_with_plain_loads_or_a_counter_lets_its_neighbour_run() {
    for spin in [
        "ld.u32 y, [out];",
        "ld.u32 y, [out]; add.u32 z, z, 1; st.u32 [out+4], z; membar.gl;",
        "ld.volatile.u32 y, [out]; add.u32 z, z, 1; st.u32 [out+4], z;",
    ] {
        for (blocks, threads) in [(1, 2), (2, 1)] {
            let body = format!(
                "mov.u32 z, 0; add.u32 x, t, b; setp.eq.u32 q, x, 1; @q bra after;
                await: {spin} setp.eq.u32 p, y, 0; @p bra await;
                after: @q st.u32 [out], 1;"
            );
            Bench::with(None, 1).run(blocks, threads, &body);
        }
    }
}

#[test]
fn other_warps_get_ahead_while_one_is_in_malloc() {
    for seed in [None, Some(1), Some(2), Some(3)] {
        let bench = Bench::with(seed, 2);
        let kernel = bench.kernel(
            ".extern .func (.param .b64 block) malloc(.param .b64 bytes);",
            "mul.lo.u32 y, t, 5;
            dawdle: sub.u32 y, y, 1; setp.gt.s32 p, y, 0; @p bra dawdle;
            ld.u32 x, [out]; red.add.u32 [out+4], x;
            setp.ne.u32 p, t, 0; @p ret; call (at), malloc, (8); st.u32 [out], 1;",
        );
        bench.launch(&kernel, 1, 128).unwrap();
        assert_eq!(bench.words()[..2], [1, 0]);
    }
}

#[test]
fn a_long_loop_is_no_deadlock() {
    let bench = Bench::new();
    bench.run(
        1,
        1,
        "mov.u32 x, 0;
        again: ld.volatile.u32 y, [out]; add.u32 x, x, 1; setp.lt.u32 p, x, 3000000; @p bra again;
        st.u32 [out], x;",
    );
    assert_eq!(bench.words()[0], 3_000_000);
}

#[test]
fn a_kernel_waits_for_a_host_thread_that_sleeps_and_for_another_kernel() {
    let options = Options::default();
    let longer_than_it_waits = options.patience + Duration::from_millis(500);
    let bench = Bench::of(options);
    thread::scope(|scope| {
        scope.spawn(|| bench.run(2, 33, &format!("mov.u32 x, 2; {AWAIT}")));
        scope.spawn(|| {
            bench.run(
                1,
                1,
                &format!("mov.u32 x, 1; {AWAIT} st.volatile.u32 [out], 2;"),
            )
        });
        thread::sleep(longer_than_it_waits);
        bench.device.write(bench.buffer, &[1]).unwrap();
    });
}

#[test]
fn a_million_blocks_run_in_bounded_memory() {
    let bench = Bench::new();
    bench.run(
        1_000_000,
        33,
        ".shared .b32 cell[64]; st.shared.u32 [cell], t; bar.sync 0;
        setp.eq.u32 p, t, 32; @p red.add.u32 [out], 1;",
    );
    assert_eq!(bench.words()[0], 1_000_000);
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    let peak_kib: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!(peak_kib < 200 << 10, "{peak_kib} KiB");
}
