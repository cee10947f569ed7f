//! Memory, barriers, counts and reports.

use std::collections::HashSet;

use devrt_emulator::{Card, FaultKind, Footprint};
use devrt_simt::{
    Access, Alignment, Barrier, Constant, Flow, Integer, Kind, Lanes, Operation, Order, POISON,
    Query, Scope, Space, Update,
};

use super::code::{Code, s, v, words};
use super::{SCRATCH_BYTES, SHARED_BYTES, benches, cards};
use crate::Bench;

fn atomic(offset: u64) -> Access {
    Access {
        order: Order::Relaxed,
        scope: Scope::Device,
        ..words(Space::Global, 1, offset)
    }
}

#[test]
fn a_barrier_waits_for_every_wave_whatever_lanes_are_active() {
    let body = Code::of(|code| {
        let (thread, zero) = (code.query(Query::ThreadIndex(0)), code.number(0));
        let address = code.with(Operation::ShiftLeft, thread, 2);
        code.store(words(Space::Shared, 1, 0), address, &[thread]);
        let threads = code.query(Query::ActiveLanes);
        code.set_pair(s(0), threads);
        code.activate_only(0);
        code.pause_for(Flow::Barrier(Barrier::Sync, Alignment::Aligned), &[zero; 2]);
        let threads = code.pair(s(0));
        code.activate(threads);
        // The offset makes up for a negative address.
        let thread = code.query(Query::ThreadIndex(0));
        let address = code.with(Operation::Multiply(Integer::U32), thread, -4_i64 as u64);
        let mirrored = code.load(words(Space::Shared, 1, 4 * 149), address);
        code.report(mirrored);
    });
    for bench in benches() {
        assert_eq!(
            bench
                .run_waves(std::slice::from_ref(&body), 150)
                .counters
                .barriers,
            1
        );
        assert_eq!(bench.words()[..150], Vec::from_iter((0..150).rev()));
    }
}

#[test]
fn the_apertures_reach_shared_memory_and_each_lanes_own_scratch() {
    let body = Code::of(|code| {
        let (thread, eight) = (code.query(Query::ThreadIndex(0)), code.number(8));
        code.store(words(Space::Local, 1, 0), eight, &[thread]);
        code.store(words(Space::Shared, 1, 0), eight, &[eight]);
        let loaded = [Constant::ScratchStart, Constant::SharedStart].map(|start| {
            let start = code.builder.constant(start);
            let high = code.with(Operation::ShiftRight(Integer::U64), start, 32);
            let address = code.compute(Operation::JoinWords, &[eight, high]);
            code.load(words(Space::Generic, 1, 0), address)
        });
        let sum = code.compute(Operation::Add, &loaded);
        code.report(sum);
    });
    for bench in benches() {
        bench.run_waves(std::slice::from_ref(&body), 100);
        assert_eq!(bench.words()[..100], Vec::from_iter(8..108));
    }
}

#[test]
fn an_access_past_shared_memory_or_scratch_is_a_fault() {
    let cases = [
        (
            Space::Shared,
            SHARED_BYTES.into(),
            FaultKind::OutOfBounds,
            "(LDS) of 1024 bytes",
        ),
        (
            Space::Local,
            SCRATCH_BYTES,
            FaultKind::StackOverflow,
            "of 100 bytes: a stack overflow",
        ),
    ];
    for (bench, (space, size, kind, text)) in
        benches().iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let store_at = |address| {
            [Code::of(|code| {
                code.activate_only(1 << 20);
                let address = code.number(address);
                code.store(words(space, 1, 0), address, &[address]);
            })]
        };
        bench.run_waves(&store_at(size - 4), 32);
        for address in [size - 3, size] {
            let fault = bench.fault_in_waves(&store_at(address), 32);
            assert_eq!(
                (fault.kind, &fault.threads[0].threads[..]),
                (kind, &[20..=20][..])
            );
            assert!(fault.message.contains(text), "{fault}");
        }
        let fault = bench.fault_in_waves(&store_at(0xffff_fffc), 32);
        assert!(
            fault.message.contains("4 bytes before the start"),
            "{fault}"
        );
    }
}

#[test]
fn registers_and_memory_start_as_poison_or_as_the_seed_draws_them() {
    let sources: [fn(&mut Code) -> _; 3] = [
        |_| s(3).into(),
        |_| v(3).into(),
        |code| {
            let zero = code.number(0);
            code.load(words(Space::Shared, 1, 0), zero)
        },
    ];
    for source in sources {
        let body = Code::of(|code| {
            let value = source(code);
            code.report(value);
            let one = code.number(1);
            code.set(s(3), one);
            code.set(v(3), one);
        });
        let first = |seed| {
            let bench = Bench::with(seed, 1).on(cards()[0]);
            bench.dispatch(std::slice::from_ref(&body), 3, 64).unwrap();
            bench.words()[40]
        };
        assert_eq!([first(None), first(Some(6))], [POISON as u32, 0]);
        assert_eq!(first(Some(4)), first(Some(4)));
        assert!(HashSet::from([4, 12, 20, 28].map(Some).map(first)).len() > 1);
    }
}

#[test]
fn a_seed_draws_the_order_of_lanes_in_an_atomic() {
    let body = Code::of(|code| {
        let (zero, one) = (code.number(0), code.number(1));
        let address = code.record(zero, 0);
        let old = code.fetch(Kind::Atomic(Update::Add, atomic(1000)), &[address, one]);
        code.report(old);
    });
    let tickets = |seed| {
        let bench = Bench::with(Some(seed), 1).on(cards()[0]);
        bench.run_waves(std::slice::from_ref(&body), 64);
        let tickets = bench.words()[..64].to_vec();
        assert_eq!(
            HashSet::from_iter(tickets.clone()),
            HashSet::<u32>::from_iter(0..64)
        );
        tickets
    };
    assert!(HashSet::<Vec<u32>>::from_iter((1..=4).map(tickets)).len() > 1);
}

#[test]
fn threads_are_counted_where_they_are_active_and_a_scalar_load_once() {
    let body = Code::of(|code| {
        let zero = code.number(0);
        let address = code.record(zero, 0);
        code.activate_only(0);
        code.push(
            Kind::Load(words(Space::Global, 2, 0)),
            &[address],
            &[s(0), s(1)],
        );
        code.activate_only(u64::MAX << 17);
        code.store(words(Space::Global, 1, 0), address, &[s(1).into()]);
    });
    for bench in benches() {
        let stats = bench.run_waves(std::slice::from_ref(&body), 20);
        let (counters, threads) = (stats.counters, 3 * 20 + 2 * 3);
        assert_eq!(
            [counters.warp_instructions, counters.thread_instructions],
            [7, threads]
        );
        assert_eq!(counters.accesses.global.loads, 1);
        let entry = &stats.profile[0];
        assert_eq!(
            [entry.warp_instructions, entry.thread_instructions],
            [7, threads]
        );
    }
}

#[test]
fn lanes_of_one_wave_that_wait_for_each_other_are_named() {
    let lock = Code::of(|code| {
        code.repeat(|code| {
            let (zero, one) = (code.number(0), code.number(1));
            let address = code.record(zero, 0);
            let old = code.fetch(Kind::Atomic(Update::Exchange, atomic(0)), &[address, one]);
            let is_held = code.compute(Operation::Subtract, &[zero, old]);
            let losers = code.lanes(Lanes::Ballot, &[is_held]);
            code.activate(losers);
            losers
        })
    });
    for bench in benches() {
        let fault = bench.fault_in_waves(&[Code::of(|code| code.call(1)), lock.clone()], 20);
        let report = "\
deadlock: every live thread waits or repeats itself, and nothing else is writing
  kernel f0
  block 0, thread 0: masked off until the other lanes of their wave go on from here
    at test address 0x0, in f1
    at test address 0x0, in f0
  block 0, threads 1-19: looping
    at test address 0x0, in f1
    at test address 0x0, in f0
  note: the lanes of a wave run in lockstep, so none of them can wait for another";
        assert_eq!(fault.to_string(), report);
    }
}

#[test]
fn endless_recursion_is_a_stack_overflow() {
    let bodies = [(); 2].map(|()| Code::of(|code| code.call(1)));
    assert_eq!(
        benches()[0].fault_in_waves(&bodies, 1).kind,
        FaultKind::StackOverflow
    );
}

#[test]
fn code_that_breaks_the_rules_of_waves_is_refused() {
    let cases: [(fn(&mut Code), _); 3] = [
        (
            |code| code.set(s(0), v(0).into()),
            "a vector is written to a scalar register",
        ),
        (
            |code| code.activate(v(0).into()),
            "a vector stands for a scalar",
        ),
        (
            |code| code.repeat(|_| v(0).into()),
            "an ending reads a vector",
        ),
    ];
    for (write, mistake) in cases {
        let fault = benches()[0].fault_in_waves(&[Code::of(write)], 1);
        assert!(fault.message.contains(mistake), "{fault}");
    }
}

#[test]
fn a_pair_that_a_loop_carries_is_kept_whole() {
    let body = Code::of(|code| {
        code.repeat(|code| {
            let pair = code.pair(v(2));
            let sum = code.with(Operation::Add, pair, 1 << 31);
            code.set_pair(v(2), sum);
            s(0).into()
        });
        code.report(v(3));
        code.builder.depart(Flow::Exit, &[], &[]);
    });
    let listing = benches()[0].wave_kernel(&[body]).listing();
    let turn = "s1: counts 6\n  v2 = add v2, 0x80000000\n  branch";
    assert!(listing.contains(turn), "{listing}");
}

/// The waves for each of a compute unit's four SIMDs are those of AMD's tables.
#[test]
fn occupancy_follows_amds_rules() {
    let waves = |name, registers, shared_bytes| {
        let card = Card::amd(name).unwrap();
        card.occupancy(Footprint {
            threads: 4 * card.lanes(),
            registers,
            shared_bytes,
        })
    };
    let by_registers = |name, counts: [u32; 4]| counts.map(|count| waves(name, count, 0));
    assert_eq!(by_registers("gfx90a", [64, 65, 128, 257]), [8, 7, 4, 1]);
    assert_eq!(by_registers("gfx1100", [96, 97, 192, 256]), [16, 12, 8, 5]);
    assert_eq!(waves("gfx942", 8, 22 << 10), 2);
}
