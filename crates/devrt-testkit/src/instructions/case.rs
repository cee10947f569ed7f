//! Reads one `// run` line.

use devrt_ptx::{Function, Module, Parameter, Type};

use super::value::{Tolerance, Value};
use crate::offload::Failure;

pub struct Case {
    pub line: usize,
    /// The call, as written.
    pub text: String,
    /// `None` if the case does not care which thread runs it.
    pub shape: Option<Shape>,
    pub callee: Callee,
    pub arguments: Vec<Value>,
    pub result_type: Type,
    /// One for all threads, or one for each. `None` is a thread that exits without a result.
    pub expected: Vec<Option<Value>>,
    pub tolerance: Tolerance,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

#[derive(PartialEq)]
pub enum Callee {
    Instruction(String),
    Function { name: String, takes_registers: bool },
}

impl Case {
    pub fn parse(line: usize, text: &str, module: &Module) -> Result<Self, Failure> {
        let parts = || {
            let (options, rest) = text.strip_prefix("// run")?.split_once(": ")?;
            let (call, outcome) = rest.split_once(" == ")?;
            let (name, arguments) = call.strip_suffix(')')?.split_once('(')?;
            Some((options, call, name, arguments, outcome))
        };
        let (options, call, name, arguments, outcome) =
            parts().ok_or("expected `// run: name(arguments) == result`")?;
        let arguments: Vec<_> = arguments.split_terminator(", ").collect();
        let (callee, result_type, argument_types) = match module
            .functions
            .iter()
            .find(|function| function.name == name)
        {
            Some(function) => function_signature(function)?,
            None => instruction_signature(name, arguments.len())?,
        };
        if arguments.len() != argument_types.len() {
            return Err(format!("`{name}` takes {} arguments", argument_types.len()));
        }
        let arguments = arguments
            .iter()
            .zip(argument_types)
            .map(|(text, ty)| Value::parse(text, ty));

        let (results, tolerance) = match outcome.split_once(" +- ") {
            Some((results, bound)) => (
                results,
                Tolerance::parse(bound).ok_or("unreadable tolerance")?,
            ),
            None => (outcome, Tolerance::Exact),
        };
        let expected = expected(results, result_type)?;
        let shape = (!options.is_empty())
            .then(|| Shape::parse(options))
            .transpose()?;
        if expected.len() != 1 && Some(expected.len()) != shape.map(Shape::threads) {
            return Err(format!(
                "{} results are not one for each thread",
                expected.len()
            ));
        }
        Ok(Self {
            line,
            text: call.to_owned(),
            shape,
            callee,
            arguments: arguments.collect::<Result<_, _>>()?,
            result_type: expected
                .iter()
                .flatten()
                .next()
                .map_or(result_type, |value| value.ty),
            expected,
            tolerance,
        })
    }
}

impl Shape {
    pub fn one_block(threads: u32) -> Self {
        Self {
            grid: [1; 3],
            block: [threads, 1, 1],
            shared_bytes: 0,
        }
    }

    /// `grid=2 block=4x2 shared=64`
    fn parse(options: &str) -> Result<Self, Failure> {
        let mut shape = Self::one_block(1);
        for option in options.split_whitespace() {
            let (sizes, text) = match option.split_once('=') {
                Some(("grid", text)) => (&mut shape.grid[..], text),
                Some(("block", text)) => (&mut shape.block[..], text),
                Some(("shared", text)) => (std::slice::from_mut(&mut shape.shared_bytes), text),
                _ => return Err(format!("`{option}` is not grid=, block= or shared=")),
            };
            for (size, text) in sizes.iter_mut().zip(text.split('x')) {
                *size = text
                    .parse()
                    .map_err(|_| format!("`{text}` is not a size"))?;
            }
        }
        Ok(shape)
    }

    pub fn threads(self) -> usize {
        self.grid.iter().chain(&self.block).product::<u32>() as usize
    }
}

fn function_signature(function: &Function) -> Result<(Callee, Type, Vec<Type>), Failure> {
    let type_of = |parameter: &Parameter| match parameter {
        Parameter::Register(register) => function.registers[register.0],
        Parameter::Memory(local) => function.locals[local.0].ty,
    };
    let [result] = function.returns[..] else {
        return Err(format!("`{}` must return one value", function.name));
    };
    let callee = Callee::Function {
        name: function.name.clone(),
        takes_registers: matches!(result, Parameter::Register(_)),
    };
    Ok((
        callee,
        type_of(&result),
        function.parameters.iter().map(type_of).collect(),
    ))
}

/// The result has the first type that the mnemonic names, and the arguments have the last.
fn instruction_signature(
    mnemonic: &str,
    arguments: usize,
) -> Result<(Callee, Type, Vec<Type>), Failure> {
    let types: Vec<_> = mnemonic.split('.').filter_map(Type::from_name).collect();
    let (Some(&first), Some(&last)) = (types.first(), types.last()) else {
        return Err(format!(
            "`{mnemonic}` is neither a function nor an instruction with a type"
        ));
    };
    Ok((
        Callee::Instruction(mnemonic.to_owned()),
        first,
        vec![last; arguments],
    ))
}

/// One value, or `[a, b * 3, 0..4, _]`.
fn expected(text: &str, ty: Type) -> Result<Vec<Option<Value>>, Failure> {
    let mut values = Vec::new();
    for item in text.trim_matches(['[', ']']).split(", ") {
        let number = |text: &str| {
            text.parse::<u64>()
                .map_err(|_| format!("`{text}` is not a count"))
        };
        let (item, times) = item.split_once(" * ").unwrap_or((item, "1"));
        let once = match item.split_once("..") {
            Some((start, end)) => (number(start)?..number(end)?)
                .map(|n| Some(Value::new(ty, n)))
                .collect(),
            None if item == "_" => vec![None],
            None => vec![Some(Value::parse(item, ty)?)],
        };
        values.extend(once.repeat(number(times)? as usize));
    }
    Ok(values)
}
