//! Lays out the value that follows `=` in a variable's declaration.

use std::ops::Range;

use super::constant::{self, Constant};
use super::declaration::{Declarator, checked_size};
use super::tokens::Tokens;
use crate::{Datum, Error, Initial, Symbol, Type};

pub struct Initializer<'s> {
    ty: Type,
    name: &'s str,
    lookup: &'s dyn Fn(&str) -> Option<Symbol>,
    pieces: Vec<Initial>,
}

impl<'s> Initializer<'s> {
    /// Returns the pieces and the variable's size, which for `[]` depends on their number.
    pub fn parse(
        tokens: &mut Tokens,
        ty: Type,
        declarator: &'s Declarator,
        lookup: &'s dyn Fn(&str) -> Option<Symbol>,
    ) -> Result<(Vec<Initial>, u64), Error> {
        let mut initializer = Self {
            ty,
            name: declarator.name,
            lookup,
            pieces: Vec::new(),
        };
        if declarator.extents[1..].contains(&0) {
            return Err(tokens.error(format!("the rows of `{}` are empty", declarator.name)));
        }
        let size = initializer.value(tokens, 0, &declarator.extents)?;
        Ok((initializer.pieces, size))
    }

    /// Parses the array or element at `offset`, and returns its size.
    fn value(&mut self, tokens: &mut Tokens, offset: u64, extents: &[u64]) -> Result<u64, Error> {
        let (size, inner) = (extents[0], &extents[1..]);
        if inner.is_empty() {
            self.element(tokens, offset)?;
            return Ok(size);
        }
        let mut filled = 0;
        tokens.expect("{")?;
        tokens.list("}", |tokens| {
            if size != 0 && filled == size {
                return Err(tokens.error(format!("`{}` has more values than elements", self.name)));
            }
            filled += tokens.nested(|tokens| self.value(tokens, offset + filled, inner))?;
            checked_size(filled, self.name, tokens).map(drop)
        })?;
        Ok(size.max(filled))
    }

    fn element(&mut self, tokens: &mut Tokens, offset: u64) -> Result<(), Error> {
        let size = self.ty.size() as usize;
        if tokens.at_name() {
            return self.address(tokens, offset, 0..size.min(8));
        }
        let mut value = constant::constant(tokens)?;
        if tokens.eat("(") {
            // `0xFF00(x)` is the second byte of x.
            let byte = (0..8)
                .find(|byte| value.integer() == Some(0xFF << (8 * byte)))
                .ok_or_else(|| tokens.error("a mask must select exactly one byte"))?;
            if tokens.at_name() {
                self.address(tokens, offset, byte..byte + 1)?;
                return tokens.expect(")");
            }
            value = Constant::Signed(constant::integer(tokens)?.to_le_bytes()[byte].into());
            tokens.expect(")")?;
        }
        let bits = encode(value, self.ty).ok_or_else(|| {
            tokens.error(format!(
                "this value does not suit the type of `{}`",
                self.name
            ))
        })?;
        self.push_bytes(offset, &bits.to_le_bytes()[..size]);
        Ok(())
    }

    fn address(
        &mut self,
        tokens: &mut Tokens,
        offset: u64,
        bytes: Range<usize>,
    ) -> Result<(), Error> {
        let mut name = tokens.name()?;
        let generic = name == "generic" && tokens.eat("(");
        if generic {
            name = tokens.name()?;
            tokens.expect(")")?;
        }
        let symbol =
            (self.lookup)(name).ok_or_else(|| tokens.error(format!("`{name}` is not declared")))?;
        let addend = constant::offset(tokens)?;
        let datum = Datum::Address {
            symbol,
            addend,
            generic,
            bytes,
        };
        self.pieces.push(Initial { offset, datum });
        Ok(())
    }

    fn push_bytes(&mut self, offset: u64, bytes: &[u8]) {
        match self.pieces.last_mut() {
            Some(Initial {
                offset: start,
                datum: Datum::Bytes(run),
            }) if *start + run.len() as u64 == offset => run.extend(bytes),
            _ => self.pieces.push(Initial {
                offset,
                datum: Datum::Bytes(bytes.to_vec()),
            }),
        }
    }
}

fn encode(value: Constant, ty: Type) -> Option<i128> {
    Some(match (value, ty) {
        (Constant::Single(bits), Type::F32 | Type::B32) => bits.into(),
        (_, Type::F32) | (Constant::Double(_), Type::B32) => {
            (value.double() as f32).to_bits().into()
        }
        (_, Type::F64) | (Constant::Double(_), Type::B64) => value.double().to_bits().into(),
        (Constant::Unsigned(value), _) => value.into(),
        _ => value.integer()?.into(),
    })
}
