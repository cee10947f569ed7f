//! Parses the type and shape of a declared variable, in any state space.

use super::constant;
use super::tokens::{Kind, Tokens};
use crate::{Error, Space, Type, limits};

/// What stands between the state space and the names: `.align 16 .v4 .f32`.
#[derive(Clone, Copy)]
pub struct Specifier {
    pub ty: Type,
    /// 1 for a scalar.
    pub vector_length: u64,
    pub align: u64,
    pub managed: bool,
}

/// One declared name with its array dimensions: `table[][4]`.
pub struct Declarator<'a> {
    pub name: &'a str,
    /// Bytes in the whole variable, in one of its rows, and so on down to one element, a vector
    /// counting as the innermost array. The first is 0 if the outermost length was left out.
    pub extents: Vec<u64>,
}

impl Declarator<'_> {
    pub fn size(&self) -> u64 {
        self.extents[0]
    }
}

pub fn space(directive: &str) -> Option<Space> {
    Some(match directive {
        ".global" => Space::Global,
        ".const" => Space::Const,
        ".shared" => Space::Shared,
        ".local" => Space::Local,
        ".param" => Space::Param,
        _ => return None,
    })
}

pub fn specifier(tokens: &mut Tokens) -> Result<Specifier, Error> {
    let (mut ty, mut vector_length, mut align, mut managed) = (None, 1, None, false);
    // After `.ptr`, a space and an alignment describe what is pointed to.
    let mut is_pointer = false;
    while tokens.kind() == Kind::Directive {
        match tokens.advance() {
            ".align" => {
                let bytes: u32 = tokens.integer()?;
                if !bytes.is_power_of_two() {
                    return Err(
                        tokens.error(format!("the alignment {bytes} is not a power of two"))
                    );
                }
                if !is_pointer {
                    align = Some(bytes.into());
                }
            }
            ".attribute" => managed |= attributes(tokens)?.contains(&".managed"),
            ".v2" => vector_length = 2,
            ".v4" => vector_length = 4,
            ".v8" => vector_length = 8,
            ".ptr" => is_pointer = true,
            ".texref" | ".surfref" | ".samplerref" => ty = Some(Type::B64),
            other if is_pointer && space(other).is_some() => {}
            other => match Type::from_name(&other[1..]) {
                Some(named) => ty = Some(named),
                None => return Err(tokens.error(format!("`{other:.40}` is not a type"))),
            },
        }
    }
    let ty = ty.ok_or_else(|| tokens.expected("a type"))?;
    Ok(Specifier {
        ty,
        vector_length,
        align: align.unwrap_or(ty.size() * vector_length),
        managed,
    })
}

/// The names in the list that follows `.attribute`.
pub fn attributes<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<&'a str>, Error> {
    tokens.expect("(")?;
    tokens.list(")", |tokens| {
        let name = tokens.take(Kind::Directive, "an attribute")?;
        if tokens.eat("(") {
            tokens.skip_past(")")?;
        }
        Ok(name)
    })
}

pub fn declarator<'a>(
    tokens: &mut Tokens<'a>,
    specifier: Specifier,
) -> Result<Declarator<'a>, Error> {
    let name = tokens.name()?;
    let mut lengths = Vec::new();
    while tokens.eat("[") {
        let is_open = lengths.is_empty() && tokens.peek() == "]";
        lengths.push(if is_open {
            0
        } else {
            constant::integer(tokens)? as u64
        });
        tokens.expect("]")?;
    }
    if specifier.vector_length > 1 {
        lengths.push(specifier.vector_length);
    }
    let mut extent = specifier.ty.size();
    let mut extents = vec![extent];
    for length in lengths.into_iter().rev() {
        extent = checked_size(extent.saturating_mul(length), name, tokens)?;
        extents.push(extent);
    }
    extents.reverse();
    Ok(Declarator { name, extents })
}

pub fn checked_size(bytes: u64, name: &str, tokens: &Tokens) -> Result<u64, Error> {
    if bytes > limits::VARIABLE_BYTES {
        return Err(tokens.error(format!(
            "`{name}` is larger than the limit of {} GiB",
            limits::VARIABLE_BYTES >> 30
        )));
    }
    Ok(bytes)
}
