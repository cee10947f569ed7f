//! Reads `.file` and `.loc`, which PTX text has unless it came out of a cubin.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::constant;
use super::tokens::{Kind, Tokens};
use crate::source::{File, Place, PlaceId, Places};
use crate::{Error, Module};

/// File number, line and column.
type Position = [u32; 3];

#[derive(Default)]
pub struct Locations {
    places: Places,
    /// Each `.loc`, by its line in the PTX text.
    starts: BTreeMap<u32, PlaceId>,
    /// `inlined_at` repeats the position of an earlier `.loc`, which may itself be inlined.
    latest: HashMap<Position, PlaceId>,
}

impl Locations {
    /// `1 "name"`, `1 "directory" "name"` or `1 "name", timestamp, size`
    pub fn file(&mut self, tokens: &mut Tokens) -> Result<(), Error> {
        let number: u32 = tokens.integer()?;
        let mut file = File {
            directory: Arc::default(),
            name: string(tokens)?,
        };
        if tokens.kind() == Kind::String {
            file.directory = std::mem::replace(&mut file.name, string(tokens)?).into();
        }
        while tokens.eat(",") {
            tokens.integer::<u64>()?;
        }
        self.places.files.insert(number as usize, file);
        Ok(())
    }

    /// `1 20 3`, perhaps with `, function_name label, inlined_at 1 7 2`
    pub fn loc(&mut self, tokens: &mut Tokens) -> Result<(), Error> {
        let ptx_line = tokens.line();
        let own = position(tokens)?;
        let mut inlined_at = None;
        if tokens.eat(",") {
            tokens.expect("function_name")?;
            tokens.advance();
            constant::offset(tokens)?;
            tokens.expect(",")?;
            tokens.expect("inlined_at")?;
            let call = position(tokens)?;
            inlined_at = self
                .latest
                .get(&call)
                .copied()
                .or_else(|| Some(self.add(call, None)));
        }
        let place = self.add(own, inlined_at);
        // Line 0 marks code that belongs to no line. The line before is the best guess.
        if own[1] != 0 {
            self.starts.insert(ptx_line, place);
        }
        Ok(())
    }

    pub fn attach_to(self, module: &mut Module) {
        module.attach_sources(&Arc::new(self.places), &self.starts);
    }

    fn add(&mut self, position: Position, inlined_at: Option<PlaceId>) -> PlaceId {
        let [file, line, _] = position;
        let place = self.places.add(Place {
            file: file as usize,
            line,
            inlined_at,
        });
        self.latest.insert(position, place);
        place
    }
}

fn position(tokens: &mut Tokens) -> Result<Position, Error> {
    Ok([tokens.integer()?, tokens.integer()?, tokens.integer()?])
}

/// Takes a string, in which compilers escape quotes and backslashes, and write other bytes in octal.
fn string(tokens: &mut Tokens) -> Result<String, Error> {
    let quoted = tokens.take(Kind::String, "a file name")?.as_bytes();
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                (((a & 3) << 6) | ((b & 7) << 3) | (c & 7), 4)
            }
            [b'\\', escaped, ..] => (escaped, 2),
            [plain, ..] => (plain, 1),
            [] => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
