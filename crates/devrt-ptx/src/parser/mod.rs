//! Turns PTX text into a module, by recursive descent in one pass.
//!
//! PTX declares every name but a label before its use, so names are resolved as they are read.

mod constant;
mod declaration;
mod function;
mod initializer;
mod locations;
mod scopes;
mod statement;
mod tokens;
mod unit;

use crate::{Error, FunctionId, Linkage, Module, Space, Symbol, limits};
use tokens::{Kind, Tokens};
use unit::Unit;

/// Parses one module. Unlike NVIDIA's assembler, it does not insist on `.version` and `.target`.
pub fn parse(text: &str) -> Result<Module, Error> {
    if text.len() > limits::TEXT_BYTES {
        return Err(Error::TextTooLarge);
    }
    let mut tokens = Tokens::new(text);
    let mut unit = Unit::default();
    while tokens.kind() != Kind::End {
        if !directive(&mut tokens, &mut unit)? {
            declaration(&mut tokens, &mut unit)?;
        }
    }
    unit.locations.attach_to(&mut unit.module);
    Ok(unit.module)
}

/// Parses a directive that declares no name, if one is next.
fn directive<'a>(tokens: &mut Tokens<'a>, unit: &mut Unit<'a>) -> Result<bool, Error> {
    if tokens.eat(".version") {
        tokens.take(Kind::Decimal, "a version such as 8.5")?;
    } else if tokens.eat(".target") {
        unit.module.target = tokens.name()?.to_owned();
        while tokens.eat(",") {
            tokens.name()?;
        }
    } else if tokens.eat(".address_size") {
        if !tokens.eat("64") {
            return Err(tokens.error("only 64-bit addresses are supported; compile for nvptx64"));
        }
    } else if tokens.eat(".file") {
        unit.locations.file(tokens)?;
    } else if tokens.eat(".loc") {
        unit.locations.loc(tokens)?;
    } else if tokens.eat(".section") {
        tokens.skip_past("}")?;
    } else if tokens.eat(".pragma") {
        tokens.skip_past(";")?;
    } else if tokens.eat(".alias") {
        let alias = function_name(tokens, unit)?;
        tokens.expect(",")?;
        let target = function_name(tokens, unit)?;
        tokens.expect(";")?;
        unit.module.aliases.push((alias, target));
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn declaration<'a>(tokens: &mut Tokens<'a>, unit: &mut Unit<'a>) -> Result<(), Error> {
    let linkage = match tokens.peek() {
        ".visible" => Linkage::Visible,
        ".weak" => Linkage::Weak,
        ".common" => Linkage::Common,
        ".extern" => Linkage::Extern,
        _ => Linkage::Internal,
    };
    if linkage != Linkage::Internal {
        tokens.advance();
    }
    if matches!(tokens.peek(), ".entry" | ".func") {
        return function::function(tokens, unit, linkage);
    }
    match declaration::space(tokens.peek()) {
        Some(space @ (Space::Global | Space::Const | Space::Shared)) => {
            tokens.advance();
            unit.variables(tokens, linkage, space, None)
        }
        _ => Err(tokens.expected("a function, a variable or a directive")),
    }
}

fn function_name(tokens: &mut Tokens, unit: &Unit) -> Result<FunctionId, Error> {
    let name = tokens.name()?;
    match unit.symbol(name) {
        Some(Symbol::Function(id)) => Ok(id),
        _ => Err(tokens.error(format!("`{name}` is not a declared function"))),
    }
}
