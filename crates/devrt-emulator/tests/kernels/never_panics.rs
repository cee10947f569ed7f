//! Runs functions of `tests/ptx` and single instructions with their words jumbled.
//! Any fault is fine; a panic or a crash is not. `DEVRT_MUTANTS` sets how many are tried.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use devrt_emulator::Launch;
use devrt_ptx::{Operand, Program, RegisterId};
use fastrand::Rng;

use crate::Bench;

const AWKWARD: [i64; 10] = [0, 1, -1, 3, 32, 64, 255, 1 << 31, i64::MIN, i64::MAX];

#[test]
fn jumbled_programs_end_without_a_panic() {
    let texts = texts();
    let programs: Vec<_> = texts.iter().filter_map(|text| program(text)).collect();
    let cases = texts
        .iter()
        .flat_map(|text| text.lines())
        .filter_map(|line| line.strip_prefix("// run: ")?.split_once('('));
    let mut mnemonics: Vec<_> = cases
        .map(|(name, _)| name.to_owned())
        .filter(|name| name.contains('.'))
        .collect();
    let instructions = || {
        programs
            .iter()
            .flat_map(|program| &program.functions)
            .flat_map(|f| &f.body)
            .flat_map(|body| &body.instructions)
    };
    mnemonics.extend(instructions().map(|instruction| instruction.mnemonic.to_string()));

    let bench = Bench::new();
    let mutants = env::var("DEVRT_MUTANTS").map_or(6000, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..mutants {
        let random = &mut Rng::with_seed(seed);
        let program = match random.bool() {
            true => single(&mnemonics, random),
            false => mutant(
                random.choice(&programs).unwrap().clone(),
                &mnemonics,
                random,
            ),
        };
        let name = &program
            .functions
            .iter()
            .find(|function| function.is_kernel)
            .unwrap()
            .name
            .clone();
        let kernel = bench.device.load(program).unwrap().kernel(name).unwrap();
        let parameters = bench.buffer.to_le_bytes().repeat(16);
        let launch = Launch {
            deadline: Some(Instant::now() + Duration::from_millis(10)),
            ..Launch::new(1, [1, 20, 32, 45][random.usize(..4)], &parameters)
        };
        finished += u64::from(bench.device.launch(&kernel, &launch).is_ok());
    }
    assert!(finished > mutants / 10, "only {finished} ran to their end");
}

fn texts() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/ptx");
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "ptx"));
    paths.sort();
    paths
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

/// `None` if it has no function.
fn program(text: &str) -> Option<Program> {
    let module = devrt_ptx::parse(&format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n{text}"
    ))
    .unwrap();
    Some(devrt_ptx::link(vec![module]).unwrap())
        .filter(|program| program.functions.iter().any(|f| f.body.is_some()))
}

/// One instruction on awkward values, whose result is needed.
fn single(mnemonics: &[String], random: &mut Rng) -> Program {
    let operands: String = (0..random.usize(1..=4))
        .map(|_| format!(", {}", random.choice(AWKWARD).unwrap() as u64))
        .collect();
    let mut program = program(&format!(
        ".entry test(.param .u64 out) {{ .reg .b64 d, at; any d{operands}; ld.param.u64 at, [out]; st.u64 [at], d; }}"
    ))
    .unwrap();
    program.functions[0].body.as_mut().unwrap().instructions[0].mnemonic =
        mnemonic(mnemonics, random).into();
    program
}

/// Makes one function the kernel, and changes some of its instructions.
fn mutant(mut program: Program, mnemonics: &[String], random: &mut Rng) -> Program {
    let defined: Vec<_> = program
        .functions
        .iter_mut()
        .filter(|function| function.body.is_some())
        .collect();
    let function = random.choice(defined).unwrap();
    function.is_kernel = true;
    let instructions = &mut function.body.as_mut().unwrap().instructions;
    let operands: Vec<_> = instructions
        .iter()
        .flat_map(|it| it.operands.clone())
        .chain([Operand::Sink])
        .collect();
    for _ in 0..random.usize(1..=2) {
        let Some(instruction) = random.choice(instructions.iter_mut()) else {
            break;
        };
        let replacement = match random.u8(..3) {
            0 => Operand::Integer(random.choice(AWKWARD).unwrap()),
            1 if !function.registers.is_empty() => {
                Operand::Register(RegisterId(random.usize(..function.registers.len())))
            }
            _ => random.choice(&operands).unwrap().clone(),
        };
        match (
            random.u8(..6),
            random.choice(instruction.operands.iter_mut()),
        ) {
            (0, _) => instruction.mnemonic = mnemonic(mnemonics, random).into(),
            (1, _) => drop(instruction.operands.pop()),
            (2, Some(Operand::Memory { offset, .. })) => *offset = random.choice(AWKWARD).unwrap(),
            (_, Some(operand)) => *operand = replacement,
            (_, None) => instruction.operands.push(replacement),
        }
    }
    program
}

/// A real one, or one with a word of another.
fn mnemonic(mnemonics: &[String], random: &mut Rng) -> String {
    let [mut words, others] = [(); 2].map(|()| {
        random
            .choice(mnemonics)
            .unwrap()
            .split('.')
            .collect::<Vec<_>>()
    });
    if random.bool() {
        *random.choice(words.iter_mut()).unwrap() = random.choice(others).unwrap();
    }
    words.join(".")
}
