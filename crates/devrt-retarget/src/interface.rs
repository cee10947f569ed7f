//! The functions and structures through which a module of IR meets others.

use std::collections::BTreeMap;

use crate::Error;
use crate::token::{self, Kind, Statement, Token};

/// By name, a type such as `i32(ptr, i64)` or `{ i32, ptr }`.
pub type Types = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct Interface {
    /// Only those that other modules can call.
    pub defined: Types,
    /// Without LLVM's intrinsics.
    pub declared: Types,
    pub structures: Types,
}

impl Interface {
    /// Takes the IR of any compiler, not only rustc's.
    pub fn read(ir: &str) -> Result<Self, Error> {
        let mut interface = Self::default();
        for statement in token::statements(ir)? {
            match &statement.tokens[..] {
                [name, _, keyword, body @ ..] if keyword.text == "type" => {
                    let body: Vec<_> = body.iter().map(|token| token.text).collect();
                    let body = body.join(" ").replace(" ,", ",");
                    interface.structures.insert(name.name().into(), body);
                }
                [keyword, ..] if keyword.text == "declare" => {
                    let (name, signature) = function(&statement)?;
                    if !name.starts_with("llvm.") {
                        interface.declared.insert(name, signature);
                    }
                }
                [_, linkage, ..] if matches!(linkage.text, "internal" | "private") => {}
                [keyword, ..] if keyword.text == "define" => {
                    interface.defined.extend([function(&statement)?]);
                }
                _ => {}
            }
        }
        Ok(interface)
    }

    /// Says, for each of `wanted` that is not defined here with exactly that type, what is wrong.
    pub fn lacks<'a>(
        &self,
        wanted: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) -> Vec<String> {
        let fault = |(name, wanted): (&String, &String)| match self.defined.get(name) {
            None => Some(format!("`{name}` is not defined")),
            Some(found) if found != wanted => Some(format!(
                "`{name}` is called as {wanted}, but defined as {found}"
            )),
            Some(_) => None,
        };
        wanted.into_iter().filter_map(fault).collect()
    }
}

fn function(head: &Statement) -> Result<(String, String), Error> {
    let name = head
        .tokens
        .iter()
        .position(|token| token.kind == Kind::Global);
    let (result, rest) = head
        .tokens
        .split_at(name.ok_or(Error::Malformed(head.line))?);
    let parameters = &rest[1..][..token::group_length(&rest[1..])];
    let parameters = parameters.get(1..).unwrap_or_default();
    Ok((
        rest[0].name().into(),
        format!("{}({})", types(result), types(parameters)),
    ))
}

/// The types among a list's attributes and names.
fn types(mut tokens: &[Token]) -> String {
    let mut types = Vec::new();
    while let [token, rest @ ..] = tokens {
        if token.is_integer_type()
            || matches!(token.text, "void" | "ptr" | "float" | "double" | "...")
        {
            types.push(token.text);
        }
        tokens = &rest[token::group_length(rest)..];
    }
    types.join(", ")
}
