//! Unwritten bytes are followed through masks and from lane to lane.

use std::sync::Arc;

use devrt_emulator::unwritten::{Tag, Use};
use devrt_emulator::{Device, Options};
use devrt_simt::{Comparison, Flow, Integer, Kind, Lanes, Operation, Query, Space, Test, Value};

use super::cards;
use super::code::{Code, s, v, words};
use crate::Bench;
use crate::unwritten::{SHARED, STACK, Uses};

const BRANCH: &[(Tag, Use)] = &[(SHARED, Use::Branch)];

/// The code starts with all lanes active, and with `v0` unwritten in the last lane alone.
#[track_caller]
fn expect(expected: &[(Tag, Use)], write: impl Fn(&mut Code, u64)) {
    for card in cards() {
        let (uses, last) = (Arc::new(Uses::default()), u64::from(card.lanes()) - 1);
        let device = Device::observed(Options::default(), vec![uses.clone()]);
        let body = Code::of(|code| {
            let zero = code.number(0);
            code.set(v(0), zero);
            code.activate_only(1 << last);
            code.push(Kind::Load(words(Space::Shared, 1, 0)), &[zero], &[v(0)]);
            code.activate_only(u64::MAX);
            code.pause_for(Flow::Jump, &[]);
            write(code, last);
        });
        Bench::around(device)
            .on(card)
            .run_waves(&[body], card.lanes());
        assert_eq!(Vec::from_iter(uses.0.lock().unwrap().drain()), expected);
    }
}

fn ballot(code: &mut Code, value: impl Into<Value>) -> Value {
    let predicate = code.with(
        Operation::Compare(Comparison::of(Test::Equal, Integer::U32)),
        value,
        7,
    );
    code.lanes(Lanes::Ballot, &[predicate])
}

fn branch_on(code: &mut Code, value: impl Into<Value>) {
    let mask = ballot(code, value);
    code.activate(mask);
}

#[test]
fn a_comparison_is_used_when_it_chooses_the_active_lanes() {
    expect(BRANCH, |code, _| branch_on(code, v(0)));
    expect(&[], |code, _| {
        let mask = ballot(code, v(0));
        code.set_pair(s(0), mask);
    });
    expect(&[], |code, last| {
        let mask = ballot(code, v(0));
        let others = code.with(Operation::And, mask, !(1 << last));
        code.activate(others);
    });
}

#[test]
fn each_lane_gets_its_own_bit_of_a_mask() {
    for (shift, expected) in [(0, BRANCH), (1, &[])] {
        expect(expected, |code, last| {
            let mask = ballot(code, v(0));
            code.activate_only(1 << (last - shift));
            let bit = code.lanes(Lanes::OwnBit, &[mask]);
            branch_on(code, bit);
        });
    }
}

#[test]
fn a_scalar_that_is_spilled_to_a_lane_and_to_scratch_comes_back_as_it_was() {
    for (lane, expected) in [(3, &[][..]), (4, BRANCH)] {
        expect(expected, |code, last| {
            let [last, three, four, lane] = [last, 3, 4, lane].map(|it| code.number(it));
            let unwritten = code.lanes(Lanes::Read, &[v(0).into(), last]);
            code.push(Kind::Lanes(Lanes::Write), &[unwritten, four], &[v(0)]);
            code.push(Kind::Lanes(Lanes::Write), &[four, three], &[v(0)]);
            code.store(words(Space::Local, 1, 0), three, &[v(0).into()]);
            code.push(Kind::Load(words(Space::Local, 1, 0)), &[three], &[v(1)]);
            let scalar = code.lanes(Lanes::Read, &[v(1).into(), lane]);
            branch_on(code, scalar);
        });
    }
}

#[test]
fn a_permute_takes_the_taint_along() {
    for kind in [Lanes::Gather, Lanes::Scatter] {
        for (active, expected) in [(1, BRANCH), (!1, &[])] {
            expect(expected, |code, last| {
                let lane = code.query(Query::Lane);
                let mirror = code.with(Operation::Xor, lane, last);
                code.push(Kind::Lanes(kind), &[v(0).into(), mirror], &[v(1)]);
                code.activate_only(active);
                branch_on(code, v(1));
            });
        }
    }
}

#[test]
fn the_frames_that_a_call_has_left_are_unwritten() {
    for (top, expected) in [(16, &[][..]), (8, &[(STACK, Use::Branch)])] {
        expect(expected, |code, _| {
            let [top, eight] = [top, 8].map(|it| code.number(it));
            code.store(words(Space::Local, 1, 0), eight, &[eight]);
            code.push(Kind::Pop, &[top], &[]);
            let value = code.load(words(Space::Local, 1, 0), eight);
            branch_on(code, value);
        });
    }
}
