//! Evaluates constant expressions, which have C's operators and 64-bit values.

use super::tokens::{Kind, Tokens};
use crate::Error;

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    Signed(i64),
    Unsigned(u64),
    /// Written as bits, which must survive exactly: converting would quieten a signalling NaN.
    Single(u32),
    Double(f64),
}

use Constant::{Double, Signed, Single, Unsigned};

impl Constant {
    pub fn integer(self) -> Option<i64> {
        match self {
            Signed(value) => Some(value),
            Unsigned(value) => Some(value as i64),
            Single(_) | Double(_) => None,
        }
    }

    pub fn double(self) -> f64 {
        match self {
            Signed(value) => value as f64,
            Unsigned(value) => value as f64,
            Single(bits) => f32::from_bits(bits).into(),
            Double(value) => value,
        }
    }
}

pub fn constant(tokens: &mut Tokens) -> Result<Constant, Error> {
    let condition = operators_above(0, tokens)?;
    if !tokens.eat("?") {
        return Ok(condition);
    }
    let chosen = tokens.nested(constant)?;
    tokens.expect(":")?;
    let otherwise = tokens.nested(constant)?;
    Ok(if whole(condition, tokens)? != 0 {
        chosen
    } else {
        otherwise
    })
}

pub fn integer(tokens: &mut Tokens) -> Result<i64, Error> {
    let value = constant(tokens)?;
    whole(value, tokens)
}

/// The `+8`, `+-8` or `-8` that may follow an address; 0 if none does.
pub fn offset(tokens: &mut Tokens) -> Result<i64, Error> {
    match tokens.peek() {
        "+" | "-" => integer(tokens),
        _ => Ok(0),
    }
}

fn whole(value: Constant, tokens: &Tokens) -> Result<i64, Error> {
    value
        .integer()
        .ok_or_else(|| tokens.error("expected an integer, found a floating-point number"))
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "*" | "/" | "%" => 10,
        "+" | "-" => 9,
        "<<" | ">>" => 8,
        "<" | ">" | "<=" | ">=" => 7,
        "==" | "!=" => 6,
        "&" => 5,
        "^" => 4,
        "|" => 3,
        "&&" => 2,
        "||" => 1,
        _ => 0,
    }
}

fn operators_above(floor: u8, tokens: &mut Tokens) -> Result<Constant, Error> {
    let mut left = unary(tokens)?;
    while precedence(tokens.peek()) > floor {
        let operator = tokens.advance();
        let right = tokens.nested(|tokens| operators_above(precedence(operator), tokens))?;
        left = apply(operator, left, right)
            .ok_or_else(|| tokens.error(format!("`{operator}` has no value for these operands")))?;
    }
    Ok(left)
}

fn unary(tokens: &mut Tokens) -> Result<Constant, Error> {
    if tokens.kind() != Kind::Punctuation {
        return literal(tokens);
    }
    if tokens.eat("(") {
        return tokens.nested(cast_or_group);
    }
    if !matches!(tokens.peek(), "+" | "-" | "!" | "~") {
        return Err(tokens.expected("a value"));
    }
    let operator = tokens.advance();
    Ok(match (operator, tokens.nested(unary)?) {
        ("-", Signed(value)) => Signed(value.wrapping_neg()),
        ("-", Unsigned(value)) => Unsigned(value.wrapping_neg()),
        ("-", Single(bits)) => Single(bits ^ (1 << 31)),
        ("-", Double(value)) => Double(-value),
        ("!", value) => Signed((whole(value, tokens)? == 0).into()),
        ("~", value) => Unsigned(!whole(value, tokens)? as u64),
        (_, value) => value,
    })
}

fn cast_or_group(tokens: &mut Tokens) -> Result<Constant, Error> {
    if !matches!(tokens.peek(), ".s64" | ".u64") {
        let value = constant(tokens)?;
        tokens.expect(")")?;
        return Ok(value);
    }
    let signed = tokens.advance() == ".s64";
    tokens.expect(")")?;
    let value = whole(unary(tokens)?, tokens)?;
    Ok(if signed {
        Signed(value)
    } else {
        Unsigned(value as u64)
    })
}

fn literal(tokens: &mut Tokens) -> Result<Constant, Error> {
    let text = tokens.peek();
    let value = match tokens.kind() {
        Kind::Integer => {
            let value: u64 = tokens.integer()?;
            return Ok(match i64::try_from(value) {
                Ok(value) if !text.ends_with('U') => Signed(value),
                _ => Unsigned(value),
            });
        }
        Kind::FloatBits if text.len() == 10 => u32::from_str_radix(&text[2..], 16).ok().map(Single),
        Kind::FloatBits => u64::from_str_radix(&text[2..], 16)
            .ok()
            .map(f64::from_bits)
            .map(Double),
        Kind::Decimal => text.parse().ok().map(Double),
        Kind::Word if text == "WARP_SZ" => Some(Signed(32)),
        _ => None,
    };
    let value = value.ok_or_else(|| tokens.expected("a value"))?;
    tokens.advance();
    Ok(value)
}

fn apply(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    let (Some(a), Some(b)) = (left.integer(), right.integer()) else {
        let (a, b) = (left.double(), right.double());
        return Some(match operator {
            "+" => Double(a + b),
            "-" => Double(a - b),
            "*" => Double(a * b),
            "/" => Double(a / b),
            _ => compare(operator, a, b)?,
        });
    };
    let unsigned = match operator {
        "<<" | ">>" => matches!(left, Unsigned(_)),
        "%" => true,
        _ => matches!(left, Unsigned(_)) || matches!(right, Unsigned(_)),
    };
    // In 128 bits, signed and unsigned values share one arithmetic.
    let widen = |value: i64| {
        if unsigned {
            i128::from(value as u64)
        } else {
            i128::from(value)
        }
    };
    let (a, b) = (widen(a), widen(b));
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a << (b as u32).min(64),
        ">>" => a >> (b as u32).min(64),
        "&" => a & b,
        "^" => a ^ b,
        "|" => a | b,
        "&&" => return Some(Signed((a != 0 && b != 0).into())),
        "||" => return Some(Signed((a != 0 || b != 0).into())),
        _ => return compare(operator, a, b),
    };
    Some(if unsigned {
        Unsigned(value as u64)
    } else {
        Signed(value as i64)
    })
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Constant> {
    let holds = match operator {
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        "==" => a == b,
        "!=" => a != b,
        _ => return None,
    };
    Some(Signed(holds.into()))
}
