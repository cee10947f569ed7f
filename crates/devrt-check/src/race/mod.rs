//! Finds data races.

use std::sync::Arc;

use devrt_emulator::Observer;

use crate::checker::Sink;
use crate::mappings::Mappings;
use crate::order::Order;

pub struct Races {}

impl Races {
    pub fn new(_: Arc<dyn Sink>, _: Arc<Mappings>, _: Arc<Order>, _: Option<u64>) -> Self {
        Self {}
    }
}

impl Observer for Races {}
