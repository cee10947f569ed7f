//! The counters, worked out by hand, and their repeatability.

use crate::Bench;

/// The instructions that [`Bench::kernel`] puts before a body.
const PROLOGUE: u64 = 3;

#[test]
fn lanes_rejoin_after_a_branch_even_if_one_side_comes_last() {
    let stats = Bench::new().run(
        1,
        32,
        "
        setp.lt.u32 p, t, 8; @p bra cold;
        add.u32 x, t, 1;
        join: add.u32 x, x, 1; add.u32 x, x, 1; ret;
        cold: add.u32 x, t, 2; bra join;",
    );
    assert_eq!(stats.counters.warp_instructions, PROLOGUE + 2 + 1 + 2 + 3);
    assert_eq!(
        stats.counters.thread_instructions,
        32 * (PROLOGUE + 2 + 3) + 24 + 8 * 2
    );
}

#[test]
fn lanes_that_leave_a_loop_early_wait_for_the_rest() {
    let stats = Bench::new().run(
        1,
        32,
        "
        mov.u32 x, 0; bra again;
        after: activemask.b32 y; st.u32 [out], y; ret;
        again: add.u32 x, x, 1; setp.gt.u32 p, x, t; @p bra after; bra again;",
    );
    assert_eq!(
        stats.counters.warp_instructions,
        PROLOGUE + 2 + 32 * 3 + 31 + 3
    );
}

#[test]
fn lanes_rejoin_after_calls_that_return_at_different_times() {
    let bench = Bench::new();
    let kernel = bench.kernel(
        ".func down(.reg .b32 n) { .reg .pred p; setp.eq.u32 p, n, 0; @p ret; sub.u32 n, n, 1; call down, (n); ret; }",
        "call down, (t); activemask.b32 x; st.u32 [out], x;",
    );
    bench.launch(&kernel, 1, 32).unwrap();
    assert_eq!(bench.words()[0], u32::MAX);
}

#[test]
fn barriers_atomics_and_accesses_are_counted_by_where_they_land() {
    let stats = Bench::new().run(
        3,
        40,
        "
        .shared .b32 cell; .local .align 8 .b32 own[2];
        cvta.shared.u64 at, cell; st.u32 [at], t; bar.sync 0; ld.shared.u32 x, [cell]; bar.sync 1;
        st.local.v2.u32 [own], {x, t}; red.global.add.u32 [out], 1; ld.u32 x, [out+4];",
    );
    let (counters, accesses) = (stats.counters, stats.counters.accesses);
    assert_eq!((counters.barriers, counters.atomics), (6, 120));
    let traffic =
        [accesses.global, accesses.shared, accesses.local].map(|it| (it.loads, it.stores));
    assert_eq!(traffic, [(120, 0), (120, 120), (0, 120)]);
    let profiled: u64 = stats
        .profile
        .iter()
        .map(|entry| entry.warp_instructions)
        .sum();
    assert_eq!(profiled, counters.warp_instructions);
}

/// Threads take a lock in turn, and each notes its number in the next free word.
const QUEUE: &str = "
    spin: atom.cas.b32 x, [out], 0, 1; setp.ne.u32 p, x, 0; @p bra spin;
    ld.u32 y, [out+4]; add.u32 y, y, 1; st.u32 [out+4], y;
    mad.wide.u32 at, y, 4, out; mad.lo.u32 z, b, 100, t; st.u32 [at+4], z;
    atom.exch.b32 x, [out], 0;";

fn queue(seed: Option<u64>, workers: usize) -> (Vec<u32>, u64) {
    let bench = Bench::with(seed, workers);
    let stats = bench.run(20, 70, QUEUE);
    assert_eq!(bench.words()[1], 20 * 70);
    (bench.words(), stats.counters.warp_instructions)
}

#[test]
fn counts_and_the_order_of_atomics_do_not_depend_on_the_cores() {
    let alone = queue(None, 1);
    assert!((2..=6).all(|workers| queue(None, workers) == alone));
}

#[test]
fn a_seed_gives_an_order_of_its_own_every_time() {
    assert_eq!(queue(Some(1), 1), queue(Some(1), 4));
    assert_ne!(queue(Some(1), 1).0, queue(Some(2), 1).0);
}

#[test]
fn some_seed_brings_out_a_race() {
    let racy = "mov.u32 y, 0;
        again: ld.u32 x, [out]; setp.eq.u32 p, t, 0; @p bra store; bra next;
        store: add.u32 x, x, 1; st.u32 [out], x;
        next: setp.eq.u32 p, t, 32; @p st.u32 [out], 0;
        add.u32 y, y, 1; setp.lt.u32 p, y, 100; @p bra again;";
    let result = |seed| {
        let bench = Bench::with(Some(seed), 1);
        bench.run(1, 64, racy);
        bench.words()[0]
    };
    assert!((1..10).any(|seed| result(seed) != result(0)));
}
