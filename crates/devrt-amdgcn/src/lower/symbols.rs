//! Says which function or variable each address of the image belongs to.

use std::ops::Range;

use devrt_image::code_object::{CodeObject, Section, SymbolKind};
use devrt_simt::{FunctionId, Symbol, VariableId};

/// Each list is in rising order, and none of its entries overlaps another. An id indexes a list.
pub struct Symbols {
    pub functions: Vec<Named>,
    /// They cover all the program's data.
    pub variables: Vec<Named>,
}

pub struct Named {
    pub name: String,
    pub addresses: Range<u64>,
}

impl Symbols {
    pub fn of(object: &CodeObject) -> Self {
        let (mut functions, mut variables) = (Vec::new(), Vec::new());
        for section in object.sections.iter().filter(|it| !it.is_for_loader) {
            match section.is_code {
                true => functions.extend(functions_in(object, section)),
                false => variables.extend(variables_in(object, section)),
            }
        }
        Self {
            functions,
            variables,
        }
    }

    /// The function that starts at an address, or else the nearest variable and the distance from
    /// its start.
    pub fn at(&self, address: u64) -> Option<(Symbol, i64)> {
        if let Some(index) = last_from(&self.functions, address) {
            let addresses = &self.functions[index].addresses;
            if addresses.start == address {
                return Some((Symbol::Function(FunctionId(index)), 0));
            } else if addresses.contains(&address) {
                return None;
            }
        }
        let below = last_from(&self.variables, address).unwrap_or(0);
        let distance = |&index: &usize| {
            let Range { start, end } = self.variables[index].addresses;
            address.abs_diff(address.clamp(start, end - 1))
        };
        let index = (below..self.variables.len().min(below + 2)).min_by_key(distance)?;
        let addend = address.wrapping_sub(self.variables[index].addresses.start);
        Some((Symbol::Variable(VariableId(index)), addend as i64))
    }
}

/// The index of the last one that starts at or before an address.
fn last_from(list: &[Named], address: u64) -> Option<usize> {
    let following = list.partition_point(|it| it.addresses.start <= address);
    following.checked_sub(1)
}

/// A section's symbols of one kind, in rising order. Of those at one address, only the longest.
fn named_in<'o>(
    object: &'o CodeObject,
    section: &Section,
    kind: SymbolKind,
) -> Vec<(&'o str, u64, u64)> {
    let from = |address| object.symbols.partition_point(|it| it.address < address);
    let within = &object.symbols[from(section.addresses.start)..from(section.addresses.end)];
    let same_place = within.chunk_by(|a, b| a.address == b.address);
    same_place
        .filter_map(|symbols| symbols.iter().rfind(|it| it.kind == kind))
        .map(|it| (it.name, it.address, it.size))
        .collect()
}

fn functions_in(object: &CodeObject, section: &Section) -> Vec<Named> {
    // A kernel goes by its own name, and has a function even if it has no symbol.
    let kernels = object.kernels.iter();
    let kernels = kernels.filter(|it| section.addresses.contains(&it.entry));
    let mut starts = Vec::from_iter(kernels.map(|it| (&*it.metadata.name, it.entry, 0)));
    starts.extend(named_in(object, section, SymbolKind::Function));
    starts.sort_by_key(|&(_, start, _)| start);
    starts.dedup_by(|later, first| {
        let is_same = later.1 == first.1;
        first.2 = if is_same { later.2 } else { first.2 };
        is_same
    });
    let limits = starts.iter().skip(1).map(|next| next.1);
    let function = |(&(name, start, size), limit): (&(&str, u64, u64), u64)| Named {
        name: name.to_owned(),
        addresses: start..if size == 0 {
            limit
        } else {
            limit.min(start + size)
        },
    };
    let limits = limits.chain([section.addresses.end]);
    starts.iter().zip(limits).map(function).collect()
}

/// What lies between symbols, such as strings and tables, counts as variables too.
fn variables_in(object: &CodeObject, section: &Section) -> Vec<Named> {
    let mut variables = Vec::<Named>::new();
    let mut covered = section.addresses.start;
    let gap = |addresses: Range<u64>| {
        let name = format!(
            "{}+{:#x}",
            section.name,
            addresses.start - section.addresses.start
        );
        (!addresses.is_empty()).then_some(Named { name, addresses })
    };
    for (name, start, size) in named_in(object, section, SymbolKind::Variable) {
        let end = start + size;
        match variables.last_mut() {
            _ if size == 0 || end <= covered => continue,
            Some(last) if start < covered => last.addresses.end = end,
            _ => {
                variables.extend(gap(covered..start));
                variables.push(Named {
                    name: name.to_owned(),
                    addresses: start..end,
                });
            }
        }
        covered = end;
    }
    variables.extend(gap(covered..section.addresses.end));
    variables
}
