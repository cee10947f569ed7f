//! Tests of the emulator through its own interface, on small kernels in PTX and in wave code.

mod arithmetic;
mod cards;
mod counts;
mod faults;
mod layers;
mod listing;
mod never_panics;
mod observers;
mod policy;
mod progress;
mod rows_and_lines;
mod unwritten;
mod waves;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use devrt_emulator::{Card, Device, Fault, Kernel, Launch, LaunchError, Options, Stats, Target};

const WORDS: usize = 4096;

/// A card with one buffer of zeroed words.
struct Bench {
    device: Device,
    card: Card,
    buffer: u64,
}

impl Bench {
    fn new() -> Self {
        Self::with(None, 2)
    }

    fn with(seed: Option<u64>, workers: usize) -> Self {
        Self::of(Options {
            seed,
            workers: NonZeroUsize::new(workers).unwrap(),
            patience: Duration::from_millis(200),
            ..Options::default()
        })
    }

    fn of(options: Options) -> Self {
        Self::around(Device::new(options))
    }

    fn on(self, card: Card) -> Self {
        Self { card, ..self }
    }

    fn around(device: Device) -> Self {
        let buffer = device.allocate(4 * WORDS as u64).unwrap();
        device.fill(buffer, &[0; 4], WORDS as u64).unwrap();
        Self {
            device,
            card: Card::default(),
            buffer,
        }
    }

    /// A kernel whose body has the buffer's address in `out`, and its own place in `t` and `b`.
    fn kernel(&self, declarations: &str, body: &str) -> Kernel {
        let text = format!(
            ".version 8.0\n.target sm_80\n.address_size 64\n{declarations}
            .visible .entry test(.param .u64 buffer) {{
                .reg .b64 out, at, wide; .reg .b32 t, b, x, y, z; .reg .pred p, q;
                ld.param.u64 out, [buffer]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;
                {body}
            }}"
        );
        let program = devrt_ptx::link(vec![devrt_ptx::parse(&text).unwrap()]).unwrap();
        let target = Target {
            model: self.card,
            ..Target::default()
        };
        self.device
            .load_for(program, target)
            .unwrap()
            .kernel("test")
            .unwrap()
    }

    fn launch(&self, kernel: &Kernel, blocks: u32, threads: u32) -> Result<Stats, LaunchError> {
        let parameters = self.buffer.to_le_bytes();
        let launch = Launch {
            deadline: Some(Instant::now() + Duration::from_secs(120)),
            profile: true,
            ..Launch::new(blocks, threads, &parameters)
        };
        self.device.launch(kernel, &launch)
    }

    #[track_caller]
    fn run(&self, blocks: u32, threads: u32, body: &str) -> Stats {
        let outcome = self.launch(&self.kernel("", body), blocks, threads);
        outcome.unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn fault(&self, blocks: u32, threads: u32, body: &str) -> Fault {
        match self.launch(&self.kernel("", body), blocks, threads) {
            Err(LaunchError::Fault(fault)) => *fault,
            other => panic!("no fault: {other:?}"),
        }
    }

    fn words(&self) -> Vec<u32> {
        let mut bytes = vec![0; 4 * WORDS];
        self.device.read(self.buffer, &mut bytes).unwrap();
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect()
    }
}
