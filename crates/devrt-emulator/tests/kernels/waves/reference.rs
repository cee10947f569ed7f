//! Runs one wave by the letter of the IR's rules: op by op and lane by lane, with no pass.

use devrt_simt::{
    Access, Body, Constant, Flow, Kind, Lanes, Op, Operation, Query, Register, Space, Symbol,
    Value, low_bits,
};

use super::code::{SCALARS, VECTORS};
use super::{SCRATCH_BYTES, SHARED_BYTES};

pub struct Reference<'b> {
    bodies: &'b [Body],
    lanes: usize,
    active: u64,
    /// By register and lane.
    registers: Vec<[u64; 64]>,
    buffer: u64,
    pub global: Vec<u8>,
    shared: Vec<u8>,
    scratch: Vec<Vec<u8>>,
}

impl<'b> Reference<'b> {
    pub fn run(
        bodies: &'b [Body],
        [lanes, threads]: [u32; 2],
        buffer: u64,
        global: Vec<u8>,
    ) -> Self {
        let registers = bodies.iter().map(|body| body.registers).max().unwrap();
        let mut wave = Self {
            bodies,
            lanes: lanes as usize,
            active: low_bits(threads),
            registers: vec![[0; 64]; registers],
            buffer,
            global,
            shared: vec![0; SHARED_BYTES as usize],
            scratch: vec![vec![0; SCRATCH_BYTES as usize]; 64],
        };
        wave.call(&bodies[0]);
        wave
    }

    fn call(&mut self, body: &Body) {
        let mut segment = &body.segments[0];
        loop {
            segment.ops.iter().for_each(|op| self.op(body, op));
            let ending = &segment.ending;
            let input = |index: usize| self.read(body, ending.inputs[index])[0];
            let target = match ending.flow {
                Flow::Jump => 0,
                Flow::Branch(test) => {
                    usize::from(Operation::Compare(test).evaluate([input(0), input(1), 0, 0]) == 0)
                }
                Flow::Call => {
                    self.call(&self.bodies[input(0) as usize]);
                    0
                }
                _ => return,
            };
            segment = &body.segments[ending.targets[target]];
        }
    }

    fn read(&self, body: &Body, value: Value) -> [u64; 64] {
        match value {
            Value::Register(register) => self.registers[register.index()],
            Value::Constant(index) => match body.constants[index as usize] {
                Constant::Bits(bits) => [bits; 64],
                // No other generic address is used.
                Constant::ScratchStart => [0; 64],
                Constant::Address {
                    symbol: Symbol::Function(id),
                    ..
                } => [id.0 as u64; 64],
                other => panic!("{other:?}"),
            },
        }
    }

    fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 != 0
    }

    /// Temporaries get all lanes, which serves scalars and does the others no harm.
    fn write(&mut self, register: Register, values: [u64; 64]) {
        let is_vector = (SCALARS..SCALARS + VECTORS).contains(&register.0);
        for (lane, value) in values.into_iter().enumerate() {
            if !is_vector || self.is_active(lane) {
                self.registers[register.index()][lane] = value;
            }
        }
    }

    fn word(&mut self, access: Access, address: u64, lane: usize, index: usize) -> &mut [u8; 4] {
        let address = address.wrapping_add(access.offset) + 4 * index as u64;
        let bytes = match access.space {
            Space::Shared => &mut self.shared[address as u32 as usize..],
            Space::Local | Space::Generic => &mut self.scratch[lane][address as u32 as usize..],
            _ => &mut self.global[(address - self.buffer) as usize..],
        };
        bytes.first_chunk_mut().unwrap()
    }

    fn op(&mut self, body: &Body, op: &Op) {
        use std::array::from_fn;
        let inputs = Vec::from_iter(op.inputs.iter().map(|&input| self.read(body, input)));
        let input = |index: usize, lane: usize| inputs.get(index).map_or(0, |it| it[lane]);
        let active = Vec::from_iter((0..self.lanes).filter(|&lane| self.is_active(lane)));
        let lanes = self.lanes;
        let named = |lane| input(1, lane) as usize % lanes;
        let result = match op.kind {
            Kind::Compute(it) => from_fn(|lane| it.evaluate(from_fn(|index| input(index, lane)))),
            Kind::Query(Query::Lane) => from_fn(|lane| lane as u64),
            Kind::Query(Query::ActiveLanes) => [self.active; 64],
            Kind::Query(Query::Parameter(_)) => [self.buffer; 64],
            Kind::Lanes(Lanes::Activate) => {
                return self.active = input(0, 0) & low_bits(lanes as u32);
            }
            Kind::Lanes(Lanes::Ballot) => {
                [active.iter().map(|&lane| input(0, lane) & 1 << lane).sum(); 64]
            }
            Kind::Lanes(Lanes::OwnBit) => from_fn(|lane| (input(0, 0) >> lane & 1).wrapping_neg()),
            Kind::Lanes(Lanes::Read) => [input(0, named(0)); 64],
            Kind::Lanes(Lanes::ReadFirst) => [input(0, *active.first().unwrap_or(&0)); 64],
            Kind::Lanes(Lanes::Write) => {
                return self.registers[op.outputs[0].index()][named(0)] = input(0, 0);
            }
            Kind::Lanes(Lanes::Gather) => from_fn(|lane| input(0, named(lane))),
            Kind::Lanes(Lanes::Scatter) => from_fn(|lane| {
                let sender = active.iter().rfind(|&&other| named(other) == lane);
                sender.map_or(0, |&other| input(0, other))
            }),
            Kind::Load(access) => {
                for (index, &output) in op.outputs.iter().enumerate() {
                    let values =
                        from_fn(|lane| match output.0 < SCALARS || active.contains(&lane) {
                            true => {
                                u32::from_le_bytes(*self.word(access, input(0, lane), lane, index))
                                    .into()
                            }
                            false => 0,
                        });
                    self.write(output, values);
                }
                return;
            }
            Kind::Store(access) => {
                for &lane in &active {
                    for index in 0..access.elements.into() {
                        let word = input(1 + index, lane) as u32;
                        *self.word(access, input(0, lane), lane, index) = word.to_le_bytes();
                    }
                }
                return;
            }
            ref other => panic!("{other:?}"),
        };
        self.write(op.outputs[0], result);
    }
}
