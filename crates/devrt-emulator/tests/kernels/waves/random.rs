//! Random wave code, in the shapes that the passes look for, does what the reference does.

use std::sync::Arc;

use devrt_emulator::{Device, Options};
use devrt_simt::{
    Body, Comparison, Constant, Flow, Integer, Kind, Lanes, Operation, Query, Register, Space,
    Test, Value,
};
use fastrand::Rng;

use super::cards;
use super::code::{Code, SCALARS, VECTORS, s, v, words};
use super::reference::Reference;
use crate::unwritten::Uses;
use crate::{Bench, WORDS};

/// The scalars above these count the turns of loops.
const FREE_SCALARS: u32 = SCALARS - 4;
/// The bytes of memory that each lane has, which its neighbours use too.
const RECORD: u64 = 16;
/// Where the registers are stored at the end.
const RESULTS: u64 = 2048;

struct Writer<'w> {
    code: &'w mut Code,
    random: &'w mut Rng,
    /// The scalar that the next loop counts in.
    counter: u32,
    may_call: bool,
}

impl Writer<'_> {
    /// The first of `count`.
    fn registers(&mut self, is_scalar: bool, count: u32) -> Register {
        let mut index = self
            .random
            .u32(..=if is_scalar { FREE_SCALARS } else { VECTORS } - count);
        if count == 2 && self.random.u8(..8) != 0 {
            index &= !1;
        }
        if is_scalar { s(index) } else { v(index) }
    }

    fn word(&mut self, is_scalar: bool) -> Value {
        match self.random.u8(..8) {
            0 => self
                .code
                .number([0, 1, 31, u64::MAX][self.random.usize(..4)]),
            1 if !is_scalar => self.code.query(Query::Lane),
            choice => self.registers(is_scalar || choice == 2, 1).into(),
        }
    }

    fn wide(&mut self, is_scalar: bool) -> Value {
        let low = self.word(is_scalar);
        let high = match self.random.u8(..12) {
            0 => self.word(is_scalar),
            1 => self.code.with(Operation::ShiftRight(Integer::S32), low, 31),
            choice => {
                let low = self.registers(is_scalar || choice == 2, 2);
                return self.code.pair(low);
            }
        };
        self.code.compute(Operation::JoinWords, &[low, high])
    }

    fn operation(&mut self) -> Operation {
        use Operation::{Add, Multiply, Subtract, Xor};
        [Add, Add, Subtract, Xor, Multiply(Integer::U64)][self.random.usize(..5)]
    }

    fn statements(&mut self) {
        (0..self.random.u8(1..14)).for_each(|_| self.statement());
    }

    fn statement(&mut self) {
        let is_scalar = self.random.u8(..3) == 0;
        let (one, pair) = (self.registers(is_scalar, 1), self.registers(is_scalar, 2));
        let (mask, vector) = (self.registers(true, 2), self.registers(false, 1));
        match self.random.u8(..24) {
            0..3 => {
                let (operation, inputs) =
                    (self.operation(), [(); 2].map(|()| self.word(is_scalar)));
                self.code.push(Kind::Compute(operation), &inputs, &[one]);
            }
            3 if self.random.bool() => {
                let (active, others) = (self.code.query(Query::ActiveLanes), self.word(is_scalar));
                let inputs = [active, self.code.compute(Operation::Not, &[others])];
                self.code
                    .push(Kind::Compute(Operation::And), &inputs, &[one]);
            }
            3 => {
                let value = self.word(is_scalar);
                self.code.set(one, value);
            }
            4..10 => {
                let (operation, inputs) =
                    (self.operation(), [(); 2].map(|()| self.wide(is_scalar)));
                let value = self.code.compute(operation, &inputs);
                let value = if self.random.u8(..4) == 0 {
                    inputs[0]
                } else {
                    value
                };
                self.code.set_pair(pair, value);
            }
            10 | 11 => {
                let less = Operation::Compare(Comparison::of(Test::Less, Integer::U32));
                let inputs = [self.word(false), self.word(false)];
                let predicate = self.code.compute(less, &inputs);
                let ballot = self.code.lanes(Lanes::Ballot, &[predicate]);
                self.code.set_pair(mask, ballot);
            }
            12 | 13 => {
                let mask = self.code.pair(mask);
                let bit = self.code.lanes(Lanes::OwnBit, &[mask]);
                let inputs = [self.word(false), self.word(false), bit];
                self.code
                    .push(Kind::Compute(Operation::Select), &inputs, &[vector]);
            }
            14 | 15 => {
                let old = self.code.query(Query::ActiveLanes);
                let new = match [0, u64::MAX, u64::MAX, 1 << 40, 0xffff_ffff]
                    .get(self.random.usize(..8))
                {
                    Some(&bits) => self.code.number(bits),
                    None => self.wide(true),
                };
                self.code.set_pair(mask, old);
                self.code.activate(new);
            }
            16 | 17 => self.between_lanes(vector),
            18..21 => self.access(),
            21 if self.may_call => self.code.call(1),
            _ if self.counter < SCALARS - if self.may_call { 2 } else { 0 } => self.count_down(),
            _ => {}
        }
    }

    fn between_lanes(&mut self, vector: Register) {
        let (scalar, source) = (self.registers(true, 1), self.registers(false, 1).into());
        let (kind, inputs, output) = match self.random.u8(..5) {
            0 => (Lanes::Read, vec![source, self.word(true)], scalar),
            1 => (Lanes::ReadFirst, vec![source], scalar),
            2 => (Lanes::Write, vec![self.word(true), self.word(true)], vector),
            3 => (Lanes::Gather, vec![source, self.word(false)], vector),
            _ => (Lanes::Scatter, vec![source, self.word(false)], vector),
        };
        self.code.push(Kind::Lanes(kind), &inputs, &[output]);
    }

    /// No two lanes of one access overlap.
    fn access(&mut self) {
        let (count, is_load) = (self.random.u32(1..=4), self.random.bool());
        let space = [Space::Global, Space::Shared, Space::Local][self.random.usize(..3)];
        let is_scalar = is_load && space == Space::Global && self.random.bool();
        let slack = RECORD - 4 * u64::from(count);
        let offset = self.random.u64(..=slack) & [!3, !3, !0][self.random.usize(..3)];
        let lane = match is_scalar {
            true => self.code.number(0),
            false => self.code.query(Query::Lane),
        };
        let partner = self
            .code
            .with(Operation::Xor, lane, self.random.u64(..4) * 31 % 32);
        let partner = self
            .code
            .with(Operation::Xor, partner, 32 * self.random.u64(..2));
        let mut address = self.address(space, partner);
        let mut space = space;
        if space == Space::Local && self.random.bool() {
            (space, address) = (
                Space::Generic,
                self.code.builder.constant(Constant::ScratchStart),
            );
        }
        let (access, first) = (
            words(space, count as usize, offset),
            self.registers(is_scalar, count),
        );
        let registers = Vec::from_iter((first.0..first.0 + count).map(Register));
        match is_load {
            true => self.code.push(Kind::Load(access), &[address], &registers),
            false => {
                let values = Vec::from_iter(registers.into_iter().map(Value::from));
                self.code.store(access, address, &values)
            }
        }
    }

    fn address(&mut self, space: Space, lane: Value) -> Value {
        match space {
            Space::Global => self.code.record(lane, RECORD),
            Space::Shared => self
                .code
                .with(Operation::Multiply(Integer::U32), lane, RECORD),
            _ => self.code.number(0),
        }
    }

    fn count_down(&mut self) {
        let (counter, turns) = (s(self.counter), self.code.number(self.random.u64(1..4)));
        self.code.set(counter, turns);
        let (random, next, may_call) = (&mut *self.random, self.counter + 1, self.may_call);
        self.code.repeat(|code| {
            let mut writer = Writer {
                code,
                random,
                counter: next,
                may_call,
            };
            writer.statements();
            let left = code.with(Operation::Subtract, counter, 1);
            code.set(counter, left);
            left
        });
    }

    /// Gives every register, and all memory that a lane can reach, a value.
    fn start(&mut self) {
        let threads = self.code.query(Query::ActiveLanes);
        self.code.activate_only(u64::MAX);
        let lane = self.code.query(Query::Lane);
        for index in 0..SCALARS + VECTORS {
            let mut value = self.code.number(self.random.u64(..));
            if index >= SCALARS {
                value = self
                    .code
                    .compute(Operation::Multiply(Integer::U32), &[lane, value]);
            }
            self.code.set(Register(index), value);
        }
        let far = self.code.with(Operation::Xor, lane, 32);
        for (space, lane) in [
            (Space::Shared, lane),
            (Space::Shared, far),
            (Space::Local, lane),
        ] {
            let address = self.address(space, lane);
            self.code.store(words(space, 4, 0), address, &[lane; 4]);
        }
        self.code.activate(threads);
    }

    /// Stores only some registers, so that the others are dead.
    fn finish(&mut self) {
        self.code.activate_only(u64::MAX);
        let lane = self.code.query(Query::Lane);
        let address = self.code.record(lane, 4 * u64::from(SCALARS + VECTORS));
        for index in (0..SCALARS + VECTORS).filter(|_| self.random.bool()) {
            let access = words(Space::Global, 1, RESULTS + 4 * u64::from(index));
            self.code.store(access, address, &[Register(index).into()]);
        }
    }
}

fn program(random: &mut Rng) -> [Body; 2] {
    [true, false].map(|is_kernel| {
        Code::of(|code| {
            let mut writer = Writer {
                code,
                random,
                counter: FREE_SCALARS + if is_kernel { 0 } else { 2 },
                may_call: is_kernel,
            };
            if is_kernel {
                writer.start();
            }
            writer.statements();
            writer.count_down();
            writer.statements();
            if is_kernel {
                writer.finish();
                writer.code.builder.depart(Flow::Exit, &[], &[]);
            }
        })
    })
}

#[test]
fn random_wave_code_does_what_the_reference_does() {
    let following = || Device::observed(Options::default(), vec![Arc::new(Uses::default())]);
    let benches = cards().map(|card| {
        [
            Bench::new(),
            Bench::with(Some(1), 1),
            Bench::around(following()),
        ]
        .map(|it| it.on(card))
    });
    for seed in 0..1200 {
        let mut random = Rng::with_seed(seed);
        let bench = &benches[random.usize(..2)][random.usize(..3)];
        let (lanes, bodies) = (bench.card.lanes(), program(&mut random));
        let threads = [lanes, lanes, 1, lanes - 5][random.usize(..4)];
        let start = Vec::from_iter((0..4 * WORDS).map(|_| random.u8(..)));
        bench.device.write(bench.buffer, &start).unwrap();
        let expected = Reference::run(&bodies, [lanes, threads], bench.buffer, start).global;
        bench.run_waves(&bodies, threads);
        let bytes = bench.words().into_iter().flat_map(u32::to_le_bytes);
        let wrong = bytes
            .zip(expected)
            .position(|(ours, theirs)| ours != theirs);
        let listing = || bench.wave_kernel(&bodies).listing();
        assert_eq!(wrong, None, "seed {seed}:\n{}", listing());
    }
}
