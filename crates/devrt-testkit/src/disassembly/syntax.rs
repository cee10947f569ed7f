//! Takes apart an instruction as LLVM prints it.

use std::collections::BTreeMap;

use devrt_amdgcn::decode::{Location, Special, Type};

pub struct Printed<'a> {
    /// Without a suffix that names the encoding.
    pub mnemonic: &'a str,
    pub operands: Vec<PrintedOperand<'a>>,
    /// A flag's value is empty.
    pub modifiers: BTreeMap<&'a str, &'a str>,
}

#[derive(Clone, Copy, Default)]
pub struct PrintedOperand<'a> {
    pub core: &'a str,
    pub abs: bool,
    pub neg: bool,
    pub sext: bool,
    pub is_high: bool,
}

const FLAGS: [&str; 13] = [
    "clamp",
    "glc",
    "slc",
    "dlc",
    "scc",
    "sc0",
    "sc1",
    "nt",
    "offen",
    "idxen",
    "gds",
    "row_mirror",
    "row_half_mirror",
];

impl<'a> Printed<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut depth = 0;
        let is_separator = |letter| {
            depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
            depth == 0 && " ,\t".contains(letter)
        };
        let mut words = text.split(is_separator).filter(|word| !word.is_empty());
        let mut mnemonic = words.next().unwrap_or_default();
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            mnemonic = mnemonic.trim_end_matches(suffix);
        }
        let (mut operands, mut modifiers) = (Vec::new(), BTreeMap::new());
        for word in words {
            match word.split_once(':') {
                Some((name, value)) if !name.contains('[') => _ = modifiers.insert(name, value),
                _ if FLAGS.contains(&word) => _ = modifiers.insert(word, ""),
                _ => operands.push(PrintedOperand::parse(word)),
            }
        }
        Self {
            mnemonic,
            operands,
            modifiers,
        }
    }
}

impl<'a> PrintedOperand<'a> {
    fn parse(mut core: &'a str) -> Self {
        let is_number = core.parse::<f64>().is_ok() || core.starts_with("-0x");
        let mut unwrap = |before, after| {
            let inner = core
                .strip_prefix(before)
                .and_then(|it| it.strip_suffix(after));
            inner.inspect(|&inner| core = inner).is_some()
        };
        Self {
            sext: unwrap("sext(", ")"),
            neg: unwrap("neg(", ")") || !is_number && unwrap("-", ""),
            abs: unwrap("|", "|"),
            is_high: !unwrap("lit(", ")") && !unwrap("", ".l") && unwrap("", ".h"),
            core,
        }
    }

    /// The first register and how many there are, if it names any.
    pub fn registers(self) -> Option<(Location, u8)> {
        for (name, first) in [
            ("flat_scratch", 102),
            ("xnack_mask", 104),
            ("vcc", 106),
            ("exec", 126),
        ] {
            match self.core.strip_prefix(name) {
                Some("") => return Some((Location::Scalar(first), 2)),
                Some("_lo") => return Some((Location::Scalar(first), 1)),
                Some("_hi") => return Some((Location::Scalar(first + 1), 1)),
                _ => {}
            }
        }
        if self.core == "m0" {
            return Some((Location::Scalar(124), 1));
        }
        let (file, range) = self
            .core
            .split_at(self.core.find(|it: char| !it.is_alphabetic())?);
        let range = range.trim_matches(['[', ']']);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
        let location = match file {
            "s" => Location::Scalar(first),
            "ttmp" => Location::Scalar(108 + first),
            "v" => Location::Vector(first),
            "a" => Location::Accumulator(first),
            _ => return None,
        };
        Some((location, last - first + 1))
    }

    /// What it names if not registers, for an operand of type `ty`.
    pub fn value(self, ty: Type) -> Option<Location> {
        let special = match self.core.trim_start_matches("src_") {
            "null" => return Some(Location::Null),
            "shared_base" => Special::SharedBase,
            "shared_limit" => Special::SharedLimit,
            "private_base" => Special::PrivateBase,
            "private_limit" => Special::PrivateLimit,
            "pops_exiting_wave_id" => Special::ExitingWave,
            "vccz" => Special::VccIsZero,
            "execz" => Special::ExecIsZero,
            "scc" => Special::Scc,
            "lds_direct" => Special::LdsDirect,
            _ => return constant(self.core, ty).map(Location::Constant),
        };
        Some(Location::Special(special))
    }
}

pub fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()? as i64,
        None => digits.parse().ok()?,
    };
    Some(magnitude.wrapping_mul(sign))
}

fn constant(text: &str, ty: Type) -> Option<u64> {
    if let Some(number) = integer(text) {
        let is_literal = text.starts_with("0x") && number >> 32 == 0;
        return Some(match ty {
            Type::F64 if is_literal => (number as u64) << 32,
            Type::I64 if is_literal => number as i32 as u64,
            _ => number as u64,
        });
    }
    let number: f64 = text.parse().ok()?;
    Some(match ty {
        Type::F16 | Type::PackedF16 => half::f16::from_f64(number).to_bits().into(),
        Type::Bf16 | Type::PackedBf16 => ((number as f32).to_bits() >> 16).into(),
        Type::B64 | Type::U64 | Type::I64 | Type::F64 => number.to_bits(),
        _ => (number as f32).to_bits().into(),
    })
}
