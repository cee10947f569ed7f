//! Reads from DWARF where a function's variables lie in its frame.
//!
//! Only those in scope at the call count, since the optimiser gives the others' room away.

use std::ops::Range;

use devrt_hooks::memory::CallFrame;
use gimli::constants as dw;
use gimli::{AttributeValue, EndianSlice, Expression, LittleEndian, Operation, Result, X86_64};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<'a, 'a, Bytes<'a>>;

/// Types and scopes nest no deeper than this, unless the file is damaged.
const DEEPEST: usize = 200;

pub struct Local {
    pub name: String,
    place: Place,
    bytes: u64,
}

#[derive(Clone, Copy)]
struct Place {
    base: Base,
    offset: i64,
}

#[derive(Clone, Copy)]
enum Base {
    StackPointer,
    FramePointer,
}

impl Local {
    pub fn range_in(&self, frame: &CallFrame) -> Range<u64> {
        let base = match self.place.base {
            Base::StackPointer => frame.range.start,
            Base::FramePointer => frame.frame_pointer,
        };
        let start = base.wrapping_add_signed(self.place.offset);
        start..start.saturating_add(self.bytes)
    }
}

pub fn at(dwarf: &gimli::Dwarf<Bytes>, code: u64) -> Result<Vec<Local>> {
    let (mut headers, mut found) = (dwarf.units(), Vec::new());
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let unit = unit.unit_ref(dwarf);
        if covers(unit.unit_ranges()?, code)? {
            let mut search = Search { unit, code, found };
            search.scope(unit.entries_tree(None)?.root()?, None, DEEPEST)?;
            found = search.found;
        }
    }
    Ok(found)
}

fn covers(mut ranges: gimli::RangeIter<Bytes>, code: u64) -> Result<bool> {
    while let Some(range) = ranges.next()? {
        if (range.begin..range.end).contains(&code) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Search<'a> {
    unit: Unit<'a>,
    code: u64,
    found: Vec<Local>,
}

impl<'a> Search<'a> {
    /// `frame` is the base of the function that the scope is in, if it is in one.
    fn scope(
        &mut self,
        scope: gimli::EntriesTreeNode<'a, 'a, '_, Bytes<'a>>,
        frame: Option<Base>,
        depth: usize,
    ) -> Result<()> {
        let mut children = scope.children();
        while let Some(child) = children.next()?.filter(|_| depth > 0) {
            let entry = child.entry();
            match entry.tag() {
                dw::DW_TAG_namespace => self.scope(child, None, depth - 1)?,
                dw::DW_TAG_subprogram
                | dw::DW_TAG_lexical_block
                | dw::DW_TAG_inlined_subroutine
                    if covers(self.unit.die_ranges(entry)?, self.code)? =>
                {
                    let frame = frame.or_else(|| self.frame_base(entry));
                    self.scope(child, frame, depth - 1)?;
                }
                dw::DW_TAG_variable | dw::DW_TAG_formal_parameter => {
                    let local = frame.and_then(|frame| self.local(entry, frame));
                    self.found.extend(local);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn frame_base(&self, function: &Entry<'a>) -> Option<Base> {
        match self.sole_operation(value(function, dw::DW_AT_frame_base)?.exprloc_value()?)? {
            Operation::Register { register } => base_in(register),
            _ => None,
        }
    }

    fn local(&self, entry: &Entry<'a>, frame: Base) -> Option<Local> {
        let place = match self.sole_operation(self.location(entry)?)? {
            Operation::FrameOffset { offset } => Place {
                base: frame,
                offset,
            },
            Operation::RegisterOffset {
                register, offset, ..
            } => Place {
                base: base_in(register)?,
                offset,
            },
            _ => return None,
        };
        // An inlined function's variable has its name and type in the original.
        let original = self.follow(entry, dw::DW_AT_abstract_origin);
        let entry = original.as_ref().unwrap_or(entry);
        let name = self.unit.attr_string(value(entry, dw::DW_AT_name)?).ok()?;
        Some(Local {
            name: name.to_string_lossy().into_owned(),
            place,
            bytes: self.bytes_of(entry, DEEPEST)?,
        })
    }

    fn location(&self, variable: &Entry<'a>) -> Option<Expression<Bytes<'a>>> {
        let location = value(variable, dw::DW_AT_location)?;
        location.exprloc_value().or_else(|| {
            let mut list = self.unit.attr_locations(location).ok()??;
            let mut list = std::iter::from_fn(|| list.next().ok()?);
            Some(
                list.find(|it| (it.range.begin..it.range.end).contains(&self.code))?
                    .data,
            )
        })
    }

    fn sole_operation(&self, expression: Expression<Bytes<'a>>) -> Option<Operation<Bytes<'a>>> {
        let mut operations = expression.operations(self.unit.encoding());
        let first = operations.next().ok()??;
        operations.next().ok()?.is_none().then_some(first)
    }

    /// The size of the type that `entry` has.
    fn bytes_of(&self, entry: &Entry<'a>, depth: usize) -> Option<u64> {
        let (kind, depth) = (self.follow(entry, dw::DW_AT_type)?, depth.checked_sub(1)?);
        if let Some(bytes) = value(&kind, dw::DW_AT_byte_size) {
            return bytes.udata_value();
        }
        match kind.tag() {
            dw::DW_TAG_typedef | dw::DW_TAG_const_type | dw::DW_TAG_volatile_type => {
                self.bytes_of(&kind, depth)
            }
            dw::DW_TAG_pointer_type => Some(8),
            dw::DW_TAG_array_type => {
                let mut bytes = self.bytes_of(&kind, depth)?;
                let mut tree = self.unit.unit.entries_tree(Some(kind.offset())).ok()?;
                let mut dimensions = tree.root().ok()?.children();
                while let Some(dimension) = dimensions.next().ok()? {
                    let count = value(dimension.entry(), dw::DW_AT_count)?.udata_value()?;
                    bytes = bytes.checked_mul(count)?;
                }
                Some(bytes)
            }
            _ => None,
        }
    }

    fn follow(&self, entry: &Entry<'a>, attribute: gimli::DwAt) -> Option<Entry<'a>> {
        match value(entry, attribute)? {
            AttributeValue::UnitRef(offset) => self.unit.unit.entry(offset).ok(),
            _ => None,
        }
    }
}

fn value<'a>(entry: &Entry<'a>, attribute: gimli::DwAt) -> Option<AttributeValue<Bytes<'a>>> {
    entry.attr_value(attribute).ok()?
}

fn base_in(register: gimli::Register) -> Option<Base> {
    match register {
        X86_64::RSP => Some(Base::StackPointer),
        X86_64::RBP => Some(Base::FramePointer),
        _ => None,
    }
}
