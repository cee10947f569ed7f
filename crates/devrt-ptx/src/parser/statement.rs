//! Parses the guard, mnemonic and operands of one instruction.

use std::borrow::Cow;
use std::sync::Arc;

use super::constant::{self, Constant};
use super::scopes::Scopes;
use super::tokens::{Kind, Tokens};
use super::unit::Unit;
use crate::{Error, Guard, Operand, RegisterId};

pub struct StatementParser<'p, 'a> {
    pub unit: &'p mut Unit<'a>,
    pub scopes: &'p mut Scopes<'a>,
}

impl<'a> StatementParser<'_, 'a> {
    pub fn guard(&mut self, tokens: &mut Tokens<'a>) -> Result<Option<Guard>, Error> {
        if !tokens.eat("@") {
            return Ok(None);
        }
        let negated = tokens.eat("!");
        let predicate = self.register(tokens)?;
        Ok(Some(Guard { predicate, negated }))
    }

    /// Parses from after an instruction's first word to its semicolon.
    pub fn operation(
        &mut self,
        tokens: &mut Tokens<'a>,
        word: &'a str,
    ) -> Result<(Arc<str>, Vec<Operand>), Error> {
        // Inline assembly may put spaces between modifiers.
        let mut mnemonic = Cow::from(word);
        while tokens.kind() == Kind::Directive {
            mnemonic += tokens.advance();
        }
        let operands = match word.split('.').next() {
            Some("call") => self.call_operands(tokens)?,
            // A label may share its name with a variable.
            Some("bra") => tokens.list(";", |tokens| {
                Ok(self.scopes.use_label(tokens.name()?, tokens.line()))
            })?,
            _ => self.operands(tokens, ";")?,
        };
        Ok((self.unit.mnemonic(&mnemonic), operands))
    }

    /// `(results), callee, (arguments), prototype;` of which only the callee is required.
    fn call_operands(&mut self, tokens: &mut Tokens<'a>) -> Result<Vec<Operand>, Error> {
        let (mut results, mut arguments) = (Vec::new(), Vec::new());
        if tokens.eat("(") {
            results = self.operands(tokens, ")")?;
            tokens.expect(",")?;
        }
        let callee = self.named(tokens)?;
        while tokens.eat(",") {
            if tokens.eat("(") {
                arguments = self.operands(tokens, ")")?;
            } else {
                tokens.name()?;
            }
        }
        tokens.expect(";")?;
        Ok(vec![
            Operand::List(results),
            callee,
            Operand::List(arguments),
        ])
    }

    fn operands(&mut self, tokens: &mut Tokens<'a>, close: &str) -> Result<Vec<Operand>, Error> {
        tokens.nested(|tokens| {
            tokens.list(close, |tokens| {
                let first = self.operand(tokens)?;
                if !tokens.eat("|") {
                    return Ok(first);
                }
                Ok(Operand::Pair(Box::new([first, self.named(tokens)?])))
            })
        })
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand, Error> {
        if tokens.at_name() {
            return Ok(match self.named(tokens)? {
                Operand::Symbol(symbol, _) => Operand::Symbol(symbol, constant::offset(tokens)?),
                Operand::Local(local, _) => Operand::Local(local, constant::offset(tokens)?),
                other => other,
            });
        }
        if tokens.eat("[") {
            return self.memory(tokens);
        }
        if tokens.eat("{") {
            return self.operands(tokens, "}").map(Operand::Vector);
        }
        if tokens.eat("!") {
            if tokens.at_name() {
                return self.register(tokens).map(Operand::Not);
            }
            return Ok(Operand::Integer((constant::integer(tokens)? == 0).into()));
        }
        Ok(match constant::constant(tokens)? {
            Constant::Signed(value) => Operand::Integer(value),
            Constant::Unsigned(value) => Operand::Integer(value as i64),
            Constant::Single(bits) => Operand::F32(bits),
            Constant::Double(value) => Operand::F64(value.to_bits()),
        })
    }

    fn memory(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand, Error> {
        let base = if tokens.at_name() {
            self.named(tokens)?
        } else {
            Operand::Integer(constant::integer(tokens)?)
        };
        if tokens.eat(",") {
            let mut parts = self.operands(tokens, "]")?;
            parts.insert(0, base);
            return Ok(Operand::List(parts));
        }
        let offset = constant::offset(tokens)?;
        tokens.expect("]")?;
        Ok(Operand::Memory {
            base: Box::new(base),
            offset,
        })
    }

    fn register(&mut self, tokens: &mut Tokens<'a>) -> Result<RegisterId, Error> {
        let name = tokens.name()?;
        match self.scopes.lookup(name) {
            Some(Operand::Register(register)) => Ok(register),
            _ => Err(tokens.error(format!("`{name}` is not a declared register"))),
        }
    }

    fn named(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand, Error> {
        let line = tokens.line();
        let name = tokens.name()?;
        if name == "_" {
            return Ok(Operand::Sink);
        }
        let declared = self
            .scopes
            .lookup(name)
            .or_else(|| Some(Operand::Symbol(self.unit.symbol(name)?, 0)))
            .or_else(|| self.vector_element(name));
        Ok(declared.unwrap_or_else(|| match name.strip_prefix('%') {
            Some(special) => Operand::Special(special.into()),
            None => self.scopes.use_label(name, line),
        }))
    }

    /// `v.x`, where `v` is a vector register.
    fn vector_element(&mut self, name: &'a str) -> Option<Operand> {
        let (vector, field) = name.split_once('.')?;
        let index = ["x", "y", "z", "w", "r", "g", "b", "a"]
            .iter()
            .position(|&known| known == field)?;
        match self.scopes.lookup(vector)? {
            Operand::Vector(elements) => elements.into_iter().nth(index % 4),
            _ => None,
        }
    }
}
