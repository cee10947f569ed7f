//! What a launch runs, and who watches it.

use std::time::Duration;

use crate::interpret::{Code, Library};
use crate::machine::Context;
use crate::observe::{Launched, Observer};

pub struct Plan<'a> {
    pub context: Context<'a>,
    pub library: &'a Library,
    pub entry: &'a Code,
    pub observers: &'a [&'a dyn Observer],
    /// How many blocks can be resident.
    pub capacity: u32,
    /// How long spinning threads wait for an idle host.
    pub patience: Duration,
}

impl Plan<'_> {
    pub fn launched(&self) -> Launched<'_> {
        let Context {
            id, image, launch, ..
        } = self.context;
        Launched {
            id,
            card: &image.card,
            program: &image.program,
            kernel: self.entry.function,
            launch,
            shared_variables: &image.shared_names,
        }
    }
}
