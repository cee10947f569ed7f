//! A short way to write wave code. Each op counts as an instruction.

use devrt_simt::{
    Access, Body, Builder, Comparison, Constant, Dispatch, Ending, Flow, FunctionId, Integer, Kind,
    Lanes, Operation, Query, Register, RegisterFile, Space, Symbol, Test, Value,
};

pub const SCALARS: u32 = 16;
pub const VECTORS: u32 = 8;

pub fn s(index: u32) -> Register {
    Register(index)
}

pub fn v(index: u32) -> Register {
    Register(SCALARS + index)
}

/// A plain access.
pub fn words(space: Space, count: usize, offset: u64) -> Access {
    Access {
        elements: count as u8,
        offset,
        ..Access::new(space, 4)
    }
}

pub struct Code {
    pub builder: Builder,
    instructions: u32,
}

impl Code {
    pub fn of(write: impl FnOnce(&mut Self)) -> Body {
        let mut code = Self {
            builder: Builder::for_wave(RegisterFile {
                scalars: SCALARS,
                vectors: VECTORS,
                unpassed: Vec::new(),
            }),
            instructions: 0,
        };
        write(&mut code);
        code.begin();
        code.builder.depart(Flow::Return, &[], &[]);
        code.builder.finish().unwrap()
    }

    fn begin(&mut self) {
        self.builder.begin_instruction(self.instructions);
        self.instructions += 1;
    }

    pub fn push(&mut self, kind: Kind, inputs: &[Value], outputs: &[Register]) {
        self.begin();
        self.builder.push(kind, inputs, outputs);
    }

    pub fn fetch(&mut self, kind: Kind, inputs: &[Value]) -> Value {
        self.begin();
        self.builder.fetch(kind, inputs)
    }

    pub fn number(&mut self, bits: u64) -> Value {
        self.builder.number(bits)
    }

    pub fn query(&mut self, query: Query) -> Value {
        self.fetch(Kind::Query(query), &[])
    }

    pub fn compute(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        self.fetch(Kind::Compute(operation), inputs)
    }

    pub fn with(&mut self, operation: Operation, a: impl Into<Value>, b: u64) -> Value {
        let b = self.number(b);
        self.compute(operation, &[a.into(), b])
    }

    pub fn lanes(&mut self, kind: Lanes, inputs: &[Value]) -> Value {
        self.fetch(Kind::Lanes(kind), inputs)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        self.push(Kind::Compute(Operation::Copy), &[value], &[register]);
    }

    pub fn pair(&mut self, low: Register) -> Value {
        let high = Register(low.0 + 1);
        self.compute(Operation::JoinWords, &[low.into(), high.into()])
    }

    pub fn set_pair(&mut self, low: Register, value: Value) {
        let high = self.with(Operation::ShiftRight(Integer::U64), value, 32);
        self.set(low, value);
        self.set(Register(low.0 + 1), high);
    }

    pub fn activate(&mut self, mask: Value) {
        self.push(Kind::Lanes(Lanes::Activate), &[mask], &[]);
    }

    pub fn activate_only(&mut self, mask: u64) {
        let mask = self.number(mask);
        self.activate(mask);
    }

    /// The address of the `index`th record of the buffer.
    pub fn record(&mut self, index: Value, bytes: u64) -> Value {
        let (buffer, bytes) = (
            self.query(Query::Parameter(Dispatch::ARGUMENTS)),
            self.number(bytes),
        );
        self.compute(
            Operation::MultiplyAdd(Integer::U32),
            &[index, bytes, buffer],
        )
    }

    pub fn load(&mut self, access: Access, address: Value) -> Value {
        self.fetch(Kind::Load(access), &[address])
    }

    pub fn store(&mut self, access: Access, address: Value, values: &[Value]) {
        self.push(Kind::Store(access), &[&[address], values].concat(), &[]);
    }

    /// Stores a word at the thread's index in the buffer.
    pub fn report(&mut self, value: impl Into<Value>) {
        let thread = self.query(Query::ThreadIndex(0));
        let address = self.record(thread, 4);
        self.store(words(Space::Global, 1, 0), address, &[value.into()]);
    }

    pub fn pause_for(&mut self, flow: Flow, inputs: &[Value]) {
        self.begin();
        self.builder.pause_for(flow, inputs, &[]);
    }

    pub fn call(&mut self, function: usize) {
        let symbol = Symbol::Function(FunctionId(function));
        let generic = true;
        let address = self.builder.constant(Constant::Address { symbol, generic });
        self.pause_for(Flow::Call, &[address]);
    }

    /// Repeats `turn` until the word that it gives is 0.
    pub fn repeat(&mut self, turn: impl FnOnce(&mut Self) -> Value) {
        let [head, exit] = [(); 2].map(|()| self.builder.new_segment());
        self.builder.jump_and_continue_at(head);
        let inputs = [turn(self), self.number(0)];
        self.begin();
        let flow = Flow::Branch(Comparison::of(Test::Equal, Integer::U32));
        (self.builder).end(Ending::new(flow, &inputs, &[], &[exit, head]), exit);
    }
}
