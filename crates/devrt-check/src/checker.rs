//! Puts the checkers together.

use std::ops::Range;
use std::sync::Arc;

use devrt_emulator::Observer;
use devrt_finding::Finding;

use crate::lost_sum::LostSums;
use crate::mappings::Mappings;
use crate::order::Order;
use crate::race::Races;
use crate::sections::Sections;
use crate::stale_host::StaleHost;
use crate::unwritten::Unwritten;

/// Where findings go. It is called from any thread.
pub trait Sink: Send + Sync {
    /// Each call costs a write to a file, so checkers count repeats themselves.
    fn report(&self, finding: Finding);

    /// Ends the process at a fault, before it can do harm.
    fn stop(&self, fault: Finding) -> !;

    /// Ends the process, whose program has passed one of the checker's limits.
    fn refuse(&self, reason: String) -> !;
}

/// Looks at the device's memory, with no event for observers.
pub trait DeviceBytes: Send + Sync {
    /// `false` if the bytes are not all there.
    fn peek(&self, address: u64, bytes: &mut [u8]) -> bool;

    /// The first `most` runs among these bytes that nothing has written, as offsets from `address`.
    fn unwritten_gaps(&self, address: u64, bytes: u64, most: usize) -> Vec<Range<u64>>;
}

pub struct Checker {
    pub mappings: Arc<Mappings>,
    pub order: Arc<Order>,
    races: Arc<Races>,
    lost_sums: Arc<LostSums>,
    unwritten: Arc<Unwritten>,
    stale_host: Option<Arc<StaleHost>>,
}

impl Checker {
    pub fn new(sink: Arc<dyn Sink>, device: Arc<dyn DeviceBytes>, seed: Option<u64>) -> Self {
        let mappings = Mappings::new(sink.clone(), device.clone());
        let order = Arc::new(Order::new(sink.clone(), mappings.clone()));
        order.listen();
        let races = Races::new(sink.clone(), mappings.clone(), order.clone(), seed);
        Sections::start(sink.clone(), mappings.clone());
        Self {
            stale_host: StaleHost::start(sink.clone(), mappings.clone(), device, &order),
            races: Arc::new(races),
            lost_sums: Arc::new(LostSums::new(sink.clone())),
            unwritten: Arc::new(Unwritten::new(sink, mappings.clone())),
            mappings,
            order,
        }
    }

    /// For [`Device::observed`](devrt_emulator::Device::observed).
    pub fn observers(&self) -> Vec<Arc<dyn Observer>> {
        let mut observers: Vec<Arc<dyn Observer>> = vec![
            self.mappings.clone(),
            self.order.clone(),
            self.races.clone(),
            self.lost_sums.clone(),
            self.unwritten.clone(),
        ];
        observers.extend(self.stale_host.clone().map(|it| it as _));
        observers
    }
}
