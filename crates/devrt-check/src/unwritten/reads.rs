//! The reads of unwritten bytes so far. Those that a user could not tell apart are one, so their
//! number is bounded by the program's text.

use std::collections::HashMap;

use devrt_emulator::unwritten::Tag;
use devrt_finding::{Finding, Location};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Read {
    pub location: Location,
    pub object: Object,
}

/// What the bytes are a part of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Object {
    /// See [`Mapped`](crate::mappings::Mapped).
    Mapped {
        name: String,
        clause: String,
        is_implicit: bool,
        directive: Location,
    },
    /// By the host, without a `map`. With the call, if it is known.
    Allocated(Option<Location>),
    Heap,
    /// With the user's name, if it is known.
    Shared(Option<String>),
    Stack,
}

#[derive(Default)]
pub struct Reads {
    tags: HashMap<Read, Tag>,
    /// By tag. The finding is there once the bytes have been used.
    all: Vec<(Read, Option<Finding>)>,
}

impl Reads {
    pub fn tag(&mut self, read: Read) -> Tag {
        *self.tags.entry(read).or_insert_with_key(|read| {
            self.all.push((read.clone(), None));
            Tag(self.all.len() as u32 - 1)
        })
    }

    /// `word` is called only the first time.
    pub fn finding(&mut self, tag: Tag, word: impl FnOnce(&Read) -> Finding) -> Finding {
        let (read, finding) = &mut self.all[tag.0 as usize];
        finding.get_or_insert_with(|| word(read)).clone()
    }
}
