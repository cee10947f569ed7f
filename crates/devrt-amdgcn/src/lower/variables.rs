//! Gives each variable its first value, with the pointers that a loader would fill in.

use std::ops::Range;

use devrt_image::code_object::{CodeObject, Error, Relocation, Section, Value};
use devrt_simt::{Datum, Home, Initial, Variable, VariableId};

use super::symbols::{Named, Symbols};

pub fn variables(object: &CodeObject, symbols: &Symbols) -> Result<Vec<Variable>, Error> {
    let variable = |(index, Named { name, addresses }): (usize, &Named)| {
        let section = object.section_at(addresses.start);
        let section = section.ok_or_else(|| Error(format!("{name} lies in no section")))?;
        Ok(Variable {
            name: name.clone(),
            home: if is_constant(section) {
                Home::Constant
            } else {
                Home::Global
            },
            size: addresses.end - addresses.start,
            align: section
                .align
                .min(1 << addresses.start.trailing_zeros().min(32)),
            initializer: initializer(object, symbols, addresses.clone())?,
            linked_at: (!symbols.is_apart(VariableId(index))).then_some(addresses.start),
        })
    };
    symbols.variables.iter().enumerate().map(variable).collect()
}

/// Constants that hold pointers are writable only for the loader's sake.
fn is_constant(section: &Section) -> bool {
    !section.is_writable || matches!(section.name, ".data.rel.ro" | ".got")
}

fn initializer(
    object: &CodeObject,
    symbols: &Symbols,
    addresses: Range<u64>,
) -> Result<Vec<Initial>, Error> {
    let piece = |address: u64, datum| Initial {
        offset: address - addresses.start,
        datum,
    };
    let plain = |range: Range<u64>| {
        let bytes = object.bytes(range.clone()).filter(|it| !it.is_empty())?;
        Some(piece(range.start, Datum::Bytes(bytes.into())))
    };
    let from = |address| {
        object
            .relocations
            .partition_point(|it| it.address < address)
    };
    let (mut pieces, mut done) = (Vec::new(), addresses.start);
    for relocation in &object.relocations[from(addresses.start)..from(addresses.end)] {
        pieces.extend(plain(done..relocation.address));
        pieces.push(piece(relocation.address, pointer(symbols, relocation)?));
        done = relocation.address + u64::from(relocation.size);
    }
    if done > addresses.end {
        return Err(Error("it has a pointer that lies in two variables".into()));
    }
    pieces.extend(plain(done..addresses.end));
    Ok(pieces)
}

fn pointer(symbols: &Symbols, relocation: &Relocation) -> Result<Datum, Error> {
    let first = usize::from(relocation.first_byte);
    let bytes = first..first + usize::from(relocation.size);
    match relocation.value {
        Value::Number(number) => Ok(Datum::Bytes(number.to_le_bytes()[bytes].into())),
        Value::Address(address) => match symbols.resolve(relocation.address, address) {
            Some((symbol, addend)) => Ok(Datum::Address {
                symbol,
                addend,
                generic: true,
                bytes,
            }),
            None => Err(Error(format!(
                "it points at {address:#x}, where no function or variable is"
            ))),
        },
        Value::Undefined { name, .. } => Err(Error(format!(
            "it needs `{name}`, which it does not define: is that in a `declare target` region?"
        ))),
    }
}
