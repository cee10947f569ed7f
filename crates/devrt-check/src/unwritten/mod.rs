//! Finds uses of device memory that nothing wrote.

use std::sync::Arc;

use devrt_emulator::Observer;

use crate::checker::Sink;
use crate::mappings::Mappings;

pub struct Unwritten {}

impl Unwritten {
    pub fn new(_: Arc<dyn Sink>, _: Arc<Mappings>) -> Self {
        Self {}
    }
}

impl Observer for Unwritten {}
