//! Says where an instruction of a kernel is, in the user's terms.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use devrt_emulator::demangled;
use devrt_finding::{Location, SourceLine};
use devrt_simt::{FunctionId, Program};

const LONGEST_SOURCE: u64 = 64 << 20;

/// The text of a source file from one line on, if the file is there.
pub fn lines_from(start: &SourceLine) -> Option<impl Iterator<Item = String> + use<>> {
    // Opening a pipe could wait for ever.
    std::fs::metadata(&start.file)
        .ok()
        .filter(|it| it.is_file())?;
    let lines = BufReader::new(File::open(&start.file).ok()?.take(LONGEST_SOURCE)).split(b'\n');
    let lines = lines
        .map_while(Result::ok)
        .skip(start.line.checked_sub(1)? as usize);
    Some(lines.map(|line| String::from_utf8_lossy(&line).into_owned()))
}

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
    Location::Unknown(match program.dialect.has_addresses {
        true => format!("{listing} address {line:#x}, in {name}"),
        false => format!("{listing} line {line}, in {name}"),
    })
}
