//! Reads the cases of one file for one card.

use devrt_amdgcn::Architecture;
use devrt_ptx::Type;
use devrt_testkit::instructions::value::{Tolerance, Value};
use devrt_testkit::offload::Failure;

pub struct Case {
    pub line: usize,
    pub assembly: String,
    pub mode: u64,
    pub inputs: Vec<Setting>,
    pub outputs: Vec<Setting>,
    pub tolerance: Tolerance,
}

pub struct Setting {
    pub name: String,
    pub register: Register,
    /// One for all lanes, or one for each of the first.
    pub values: Vec<Fields>,
    pub is_list: bool,
}

#[derive(Clone, PartialEq)]
pub enum Register {
    /// The names of its words.
    Vector(Vec<String>),
    Scalar(Vec<String>),
    Mask(Vec<String>),
    Scc,
}

/// The values that a register holds, each with the position of its lowest bit.
pub type Fields = Vec<(u32, Value)>;

pub fn read(text: &str, card: Architecture) -> Result<Vec<Case>, Failure> {
    let (mut cases, mut block, mut has_run) = (Vec::new(), Vec::new(), false);
    for (line, text) in (1..).zip(text.lines()) {
        if let Some((cards, settings)) = text
            .strip_prefix("// run")
            .and_then(|it| it.split_once(':'))
        {
            has_run = true;
            if let Some(assembly) = assembly(&block, card).filter(|_| names(cards.trim(), card)) {
                let case = Case::parse(line, assembly, settings, card);
                cases.push(case.map_err(|why| format!("line {line}: {why}"))?);
            }
        } else if !text.trim().is_empty() && !text.starts_with("//") {
            if std::mem::take(&mut has_run) {
                block.clear();
            }
            let prefixed = text.split_once(": ").filter(|_| text.starts_with("gfx"));
            block.push(prefixed.unwrap_or(("", text)));
        }
    }
    match has_run {
        true => Ok(cases),
        false => Err("the last lines have no `// run`".into()),
    }
}

fn names(prefix: &str, card: Architecture) -> bool {
    let is_known = matches!(prefix, "" | "gfx9") || Architecture::named(prefix).is_some();
    assert!(is_known, "`{prefix}` names no card");
    card.name().starts_with(prefix)
}

/// `None` if the lines are not for this card.
fn assembly(block: &[(&str, &str)], card: Architecture) -> Option<String> {
    let mut prefixes = block
        .iter()
        .map(|line| line.0)
        .filter(|it| !it.is_empty())
        .peekable();
    if prefixes.peek().is_some() && !prefixes.any(|prefix| names(prefix, card)) {
        return None;
    }
    let lines = block.iter().filter(|line| names(line.0, card));
    let text: String = lines.map(|line| format!("{}\n", line.1)).collect();
    let replacements: &[_] = match card.is_gfx9() {
        true => &[
            ("$vcc", "vcc"),
            ("$exec", "exec"),
            ("$mask", "s[20:21]"),
            ("$b", "b64"),
        ],
        false => &[
            ("$vcc", "vcc_lo"),
            ("$exec", "exec_lo"),
            ("$mask", "s20"),
            ("$b", "b32"),
        ],
    };
    let text = replacements
        .iter()
        .fold(text, |text, (from, to)| text.replace(from, to));
    let without_half =
        |text: String, digit| text.replace(&format!("{digit}.l"), &format!("{digit}"));
    Some(if card.is_gfx9() {
        (0..10).fold(text, without_half)
    } else {
        text
    })
}

impl Case {
    fn parse(
        line: usize,
        assembly: String,
        text: &str,
        card: Architecture,
    ) -> Result<Self, Failure> {
        let (text, tolerance) = match text.split_once(" +- ") {
            Some((text, bound)) => (text, Tolerance::parse(bound).ok_or("unreadable tolerance")?),
            None => (text, Tolerance::Exact),
        };
        let (inputs, outputs) = text
            .split_once("->")
            .ok_or("expected `inputs -> outputs`")?;
        let (mut inputs, outputs) = (settings(inputs, card)?, settings(outputs, card)?);
        if outputs.is_empty() {
            return Err("it checks nothing".into());
        }
        let mode = inputs.extract_if(.., |input| input.name == "mode").next();
        Ok(Self {
            line,
            assembly,
            mode: mode.map_or(0x3f0, |mode| mode.bits(0)),
            inputs,
            outputs,
            tolerance,
        })
    }
}

/// `v0=1 v1=[1, 2]`
fn settings(text: &str, card: Architecture) -> Result<Vec<Setting>, Failure> {
    let (mut rest, mut settings) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (name, tail) = rest.split_once('=').ok_or("expected `register=value`")?;
        let is_list = tail.starts_with('[');
        let (items, tail) = tail
            .split_once(if is_list { ']' } else { ' ' })
            .unwrap_or((tail, ""));
        let register = Register::named(name, card).ok_or(format!("`{name}` is no register"))?;
        let width = match register {
            Register::Mask(_) => 64,
            _ => 32 * register.words() as u32,
        };
        let mut values = Vec::new();
        for item in items.trim_start_matches('[').split(", ") {
            values.extend(repeated(item, width)?);
        }
        settings.push(Setting {
            name: name.into(),
            register,
            values,
            is_list,
        });
        rest = tail.trim();
    }
    Ok(settings)
}

/// `7`, `7 * 3` or `0..4`
fn repeated(item: &str, width: u32) -> Result<Vec<Fields>, Failure> {
    let count = |text: &str| {
        text.parse::<usize>()
            .map_err(|_| format!("`{text}` is no count"))
    };
    if let Some((start, end)) = item.split_once("..") {
        return (count(start)?..count(end)?)
            .map(|n| fields(&n.to_string(), width))
            .collect();
    }
    let (item, times) = item.split_once(" * ").unwrap_or((item, "1"));
    Ok(vec![fields(item, width)?; count(times)?])
}

fn fields(text: &str, width: u32) -> Result<Fields, Failure> {
    if let Some((low, high)) = text.split_once('|') {
        let high = fields(high, width / 2)?
            .into_iter()
            .map(|(_, value)| (width / 2, value));
        return Ok(fields(low, width / 2)?.into_iter().chain(high).collect());
    }
    let is_integer = text.starts_with("0x") || text.parse::<i128>().is_ok();
    let (text, ty) = match (text.strip_suffix('h'), is_integer, width) {
        _ if text == "_" => return Ok(Vec::new()),
        (Some(half), ..) => (half, Type::F16),
        (_, true, 16) => (text, Type::B16),
        (_, true, 32) => (text, Type::B32),
        (_, true, _) => (text, Type::B64),
        (_, _, 16) => (text, Type::F16),
        (_, _, 32) => (text, Type::F32),
        _ => (text, Type::F64),
    };
    Ok(vec![(0, Value::parse(text, ty)?)])
}

impl Register {
    fn named(name: &str, card: Architecture) -> Option<Self> {
        let mask = |words: [&str; 2]| {
            let words = words.into_iter().take(card.lanes() as usize / 32);
            Some(Self::Mask(words.map(Into::into).collect()))
        };
        let (file, numbers) = match name {
            "vcc" => return mask(["vcc_lo", "vcc_hi"]),
            "exec" => return mask(["exec_lo", "exec_hi"]),
            "mask" => return mask(["s20", "s21"]),
            "scc" => return Some(Self::Scc),
            "m0" | "mode" => return Some(Self::Scalar(vec![name.into()])),
            _ => name.split_at_checked(1)?,
        };
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let numbers = first.parse::<u8>().ok()?..=last.parse().ok()?;
        let words: Vec<_> = numbers.map(|number| format!("{file}{number}")).collect();
        match (file, words.len()) {
            ("v", 1..=2) => Some(Self::Vector(words)),
            ("s", 1..=2) => Some(Self::Scalar(words)),
            _ => None,
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Vector(words) | Self::Scalar(words) | Self::Mask(words) => words.len(),
            Self::Scc => 1,
        }
    }
}

impl Setting {
    /// What an input puts in a lane.
    pub fn bits(&self, lane: usize) -> u64 {
        let of = |lane: usize| {
            let fields = self.values[lane % self.values.len()].iter();
            fields.fold(0, |bits, (start, value)| bits | value.bits << start)
        };
        match self.register {
            Register::Mask(_) if self.is_list => {
                (0..64).fold(0, |mask, lane| mask | (of(lane) & 1) << lane)
            }
            _ => of(lane),
        }
    }

    /// What is wrong with an output, given what each lane saw of it.
    pub fn complaint(&self, seen: &[u64], tolerance: Tolerance) -> Option<String> {
        if self.values.len() > seen.len() {
            return Some(format!("{} has more values than lanes", self.name));
        }
        let expected = self.values.iter().cycle();
        let count = if self.is_list {
            self.values.len()
        } else {
            seen.len()
        };
        expected
            .zip(seen)
            .take(count)
            .enumerate()
            .find_map(|(lane, (fields, &bits))| {
                fields.iter().find_map(|&(start, wanted)| {
                    let (wanted, got) = match self.register {
                        Register::Mask(_) if self.is_list => (wanted, bits >> lane & 1),
                        Register::Mask(_) if seen.len() == 32 => {
                            (Value::new(Type::B32, wanted.bits), bits)
                        }
                        _ => (wanted, bits >> start),
                    };
                    let (name, shown) = (&self.name, Value::new(wanted.ty, got));
                    (!wanted.accepts(got, tolerance)).then(|| {
                        format!("{name} has {shown} from bit {start} in lane {lane}, not {wanted}")
                    })
                })
            })
    }
}
