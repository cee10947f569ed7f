//! Writes the IR as text, for people. Nothing reads it back.

use std::fmt::{self, Debug, Display, Write};

use crate::access::{Access, Order};
use crate::body::{Alignment, Body, Constant, Ending, Flow, Kind, Op, Register, Value};
use crate::collective::Collective;
use crate::number::{Integer, Round};
use crate::operation::{Comparison, Number, Operation};
use crate::program::{Function, FunctionId, Program, Symbol};

impl Program {
    /// The text of `body`, which is a verified one for this function.
    pub fn listing<'a>(&'a self, function: FunctionId, body: &'a Body) -> impl Display + 'a {
        Listing {
            program: self,
            function: &self.functions[function.0],
            body,
        }
    }
}

struct Listing<'a> {
    program: &'a Program,
    function: &'a Function,
    body: &'a Body,
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (function, body) = (self.function, self.body);
        let role = if function.is_kernel {
            "kernel"
        } else {
            "function"
        };
        writeln!(
            f,
            "{role} {}({})",
            function.name,
            self.registers(&body.parameters)
        )?;
        for (index, segment) in body.segments.iter().enumerate() {
            writeln!(f, "s{index}: counts {}", segment.span.len())?;
            for op in &segment.ops {
                self.line(f, &self.registers(&op.outputs), self.op(op), op.instruction)?;
            }
            let ending = &segment.ending;
            self.line(
                f,
                &self.registers(&ending.outputs),
                self.ending(ending),
                ending.instruction,
            )?;
        }
        Ok(())
    }
}

impl Listing<'_> {
    fn line(
        &self,
        f: &mut fmt::Formatter<'_>,
        outputs: &str,
        text: String,
        instruction: u32,
    ) -> fmt::Result {
        let equals = if outputs.is_empty() { "" } else { " = " };
        let text = format!("{outputs}{equals}{}", text.trim_end());
        match self.function.source(instruction).first() {
            Some(source) => writeln!(f, "  {text:<56} ; {source}"),
            None => writeln!(f, "  {text}"),
        }
    }

    fn op(&self, op: &Op) -> String {
        let name = match &op.kind {
            Kind::Compute(operation) => operation.to_string(),
            Kind::Query(query) => words(query),
            Kind::Load(access) => return self.access("load", access, &op.inputs),
            Kind::Store(access) => return self.access("store", access, &op.inputs),
            Kind::Atomic(update, access) => {
                return self.access(&format!("atomic.{}", words(update)), access, &op.inputs);
            }
            Kind::Lanes(lanes) => words(lanes),
            Kind::Service(service) => words(service),
            Kind::Missing(message) => format!("missing {message:?}"),
            other => words(other),
        };
        format!("{name} {}", self.values(&op.inputs))
    }

    fn access(&self, verb: &str, access: &Access, inputs: &[Value]) -> String {
        let element = Integer::new(8 * u32::from(access.size), access.signed);
        let mut text = match access.size {
            16 => format!("{verb}.{}.u128", words(access.space)),
            _ => format!("{verb}.{}.{element}", words(access.space)),
        };
        let mut add = |applies: bool, word: fmt::Arguments| {
            if applies {
                _ = text.write_fmt(word);
            }
        };
        add(access.elements > 1, format_args!("x{}", access.elements));
        add(
            access.order != Order::Plain,
            format_args!(".{}.{}", words(access.order), words(access.scope)),
        );
        add(
            access.skipped != 0,
            format_args!(".skips_{:b}", access.skipped),
        );
        add(
            access.overhanging != 0,
            format_args!(".overhangs_{:b}", access.overhanging),
        );
        add(access.is_implicit, format_args!(".implicit"));
        add(true, format_args!(" [{}", self.value(inputs[0])));
        if let Some(scale) = access.scale {
            let index = self.value(inputs[1]);
            add(
                true,
                format_args!(" + {index}.{} * {}", scale.index, 1_u64 << scale.shift),
            );
        }
        add(
            access.offset != 0,
            format_args!(" + {}", number(access.offset)),
        );
        format!(
            "{text}] {}",
            self.values(&inputs[access.address_inputs()..])
        )
    }

    fn ending(&self, ending: &Ending) -> String {
        let name = match ending.flow {
            Flow::Branch(comparison) => format!("branch.{comparison}"),
            Flow::Barrier(kind, Alignment::Aligned) => format!("barrier.{}.aligned", words(kind)),
            Flow::Barrier(kind, Alignment::Unaligned) => format!("barrier.{}", words(kind)),
            Flow::Collective(kind) => format!("warp.{kind}"),
            other => words(other),
        };
        let text = format!("{name} {}", self.values(&ending.inputs));
        let targets: Vec<_> = ending
            .targets
            .iter()
            .map(|target| format!("s{target}"))
            .collect();
        match targets.is_empty() {
            true => text,
            false => format!("{} -> {}", text.trim_end(), targets.join(", ")),
        }
    }

    fn values(&self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.value(value))).join(", ")
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Register(register) => self.registers(&[register]),
            Value::Constant(index) => match self.body.constants[index as usize] {
                Constant::Bits(bits) => number(bits),
                Constant::Address { symbol, generic } => {
                    let name = match symbol {
                        Symbol::Function(id) => &self.program.functions[id.0].name,
                        Symbol::Variable(id) => &self.program.variables[id.0].name,
                    };
                    if generic {
                        format!("generic(@{name})")
                    } else {
                        format!("@{name}")
                    }
                }
                other => words(other),
            },
        }
    }

    /// In wave code, `x` is for the file's scalars, `v` for its vectors and `t` for temporaries.
    fn registers(&self, registers: &[Register]) -> String {
        let name = |&Register(number): &Register| match &self.body.file {
            None => format!("r{number}"),
            Some(file) if number < file.scalars => format!("x{number}"),
            Some(file) if number - file.scalars < file.vectors => {
                format!("v{}", number - file.scalars)
            }
            Some(file) => format!("t{}", number as usize - file.registers()),
        };
        Vec::from_iter(registers.iter().map(name)).join(", ")
    }
}

fn number(bits: u64) -> String {
    match bits as i64 {
        small @ -0xffff..=0xffff => small.to_string(),
        _ => format!("{bits:#x}"),
    }
}

/// A variant in the style of a mnemonic: `BlockSize(0)` becomes `block_size.0`.
fn words(variant: impl Debug) -> String {
    let name = format!("{variant:?}");
    let parts = name.split(['(', ')', '{', '}', ',']).map(str::trim);
    let mut text = String::new();
    for part in parts.filter(|part| !part.is_empty()) {
        text.extend((!text.is_empty()).then_some('.'));
        for (index, letter) in part.replace(": ", "=").char_indices() {
            text.extend((index > 0 && letter.is_uppercase()).then_some('_'));
            text.push(letter.to_ascii_lowercase());
        }
    }
    text
}

/// The name of a variant without its fields.
fn head(variant: impl Debug) -> String {
    let mut text = words(variant);
    text.truncate(text.find('.').unwrap_or(text.len()));
    text
}

/// Nothing for the usual one.
fn rounding(round: Round) -> String {
    match round {
        Round::NearestTiesToEven => String::new(),
        _ => format!(".{}", words(round)),
    }
}

impl Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 's' } else { 'u' }, self.width())
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}.",
            if self.negated { "not_" } else { "" },
            words(self.test)
        )?;
        match self.of {
            Number::Integer(int) => write!(f, "{int}"),
            Number::Single => write!(f, "f32"),
            Number::Double => write!(f, "f64"),
        }
    }
}

impl Display for Collective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MatchAny(int) | Self::MatchAll(int) => write!(f, "{}.{int}", head(self)),
            Self::Reduce(reduction, int) => write!(f, "reduce.{}.{int}", words(reduction)),
            _ => f.write_str(&words(self)),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Operation::*;
        match *self {
            Compare(comparison) => write!(f, "{comparison}"),
            AddSaturating(int)
            | SubtractSaturating(int)
            | Carry(int)
            | Borrow(int)
            | Multiply(int)
            | MultiplyAdd(int)
            | MultiplyHigh(int)
            | Divide(int)
            | Remainder(int)
            | Minimum(int)
            | Maximum(int)
            | Absolute(int)
            | Extend(int)
            | ShiftRight(int)
            | CountOnes(int)
            | LeadingZeros(int)
            | ReverseBits(int)
            | FindHighest(int)
            | ExtractField(int) => {
                write!(f, "{}.{int}", head(self))
            }
            Saturate { from, to } => write!(f, "saturate.{from}.to.{to}"),
            Float(arithmetic, format, round) => {
                write!(f, "{}{}", words((arithmetic, format)), rounding(round))
            }
            Ieee(function, format, round) => {
                write!(f, "ieee.{}{}", words((function, format)), rounding(round))
            }
            Elementary(function, format) => f.write_str(&words((function, format))),
            FloatToInteger { from, to, round } => {
                write!(f, "convert.{}.to.{to}{}", words(from), rounding(round))
            }
            IntegerToFloat { from, to, round } => {
                write!(f, "convert.{from}.to.{}{}", words(to), rounding(round))
            }
            FloatToFloat {
                from,
                to,
                round,
                whole,
            } => {
                write!(
                    f,
                    "convert.{}.to.{}{}",
                    words(from),
                    words(to),
                    rounding(round)
                )?;
                whole.map_or(Ok(()), |whole| write!(f, ".whole{}", rounding(whole)))
            }
            _ => f.write_str(&words(self)),
        }
    }
}
