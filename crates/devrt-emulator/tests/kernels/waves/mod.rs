//! Wave code, written with the IR's builder.

mod behaviour;
mod code;
mod observers;
mod random;
mod reference;
mod unwritten;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use devrt_emulator::{Card, Fault, Kernel, Launch, LaunchError, Stats, Target};
use devrt_simt::{Body, Dialect, Dispatch, Function, FunctionId, Program, Symbol};

use crate::Bench;

const SHARED_BYTES: u32 = 1024;
const SCRATCH_BYTES: u64 = 100;

/// One of each width.
fn cards() -> [Card; 2] {
    ["gfx90a", "gfx1100"].map(|name| Card::amd(name).unwrap())
}

fn benches() -> [Bench; 2] {
    cards().map(|card| Bench::new().on(card))
}

impl Bench {
    /// The first body is the kernel's. The others are called `f1`, `f2` and so on.
    fn wave_kernel(&self, bodies: &[Body]) -> Kernel {
        let function = |(index, body): (usize, &Body)| Function {
            name: format!("f{index}"),
            is_kernel: index == 0,
            parameters: Vec::new(),
            bounds: Default::default(),
            shared_bytes: 0,
            lines: (0..4096).map(|instruction| 4 * instruction).collect(),
            sources: Default::default(),
            body: Ok(body.clone()).into(),
        };
        let program = Program {
            dialect: Dialect {
                listing: "test",
                has_addresses: true,
                switch: "switch",
            },
            functions: bodies.iter().enumerate().map(function).collect(),
            variables: Vec::new(),
            names: HashMap::from([("f0".to_owned(), Symbol::Function(FunctionId(0)))]),
        };
        let target = Target {
            model: self.card,
            ..Target::default()
        };
        let module = self.device.load_for(program, target).unwrap();
        module.kernel("f0").unwrap()
    }

    /// The buffer stands for the kernel's arguments.
    fn dispatch(&self, bodies: &[Body], blocks: u32, threads: u32) -> Result<Stats, LaunchError> {
        let dispatch = Dispatch {
            arguments: self.buffer,
            scratch_bytes: SCRATCH_BYTES,
            ..Dispatch::default()
        };
        let parameters = dispatch.to_bytes();
        let launch = Launch {
            deadline: Some(Instant::now() + Duration::from_secs(120)),
            profile: true,
            dynamic_shared_bytes: SHARED_BYTES,
            ..Launch::new(blocks, threads, &parameters)
        };
        self.device.launch(&self.wave_kernel(bodies), &launch)
    }

    #[track_caller]
    fn run_waves(&self, bodies: &[Body], threads: u32) -> Stats {
        (self.dispatch(bodies, 1, threads)).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn fault_in_waves(&self, bodies: &[Body], threads: u32) -> Fault {
        match self.dispatch(bodies, 1, threads) {
            Err(LaunchError::Fault(fault)) => *fault,
            other => panic!("no fault: {other:?}"),
        }
    }
}
