//! Says where an instruction of a kernel is, in the user's terms.

use devrt_emulator::demangled;
use devrt_finding::{Location, SourceLine};
use devrt_simt::{FunctionId, Program};

pub fn of_instruction(program: &Program, function: FunctionId, instruction: u32) -> Location {
    let function = &program.functions[function.0];
    let lines = function.source(instruction).into_iter();
    let lines = Vec::from_iter(lines.map(|it| SourceLine {
        file: it.file,
        line: it.line,
    }));
    if !lines.is_empty() {
        return Location::Source(lines);
    }
    let line = function.lines.get(instruction as usize).unwrap_or(&0);
    let (listing, name) = (program.dialect.listing, demangled(&function.name));
    Location::Unknown(format!("{listing} line {line}, in {name}"))
}
