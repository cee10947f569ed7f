//! Passes findings on at once while they are few, and then ever more rarely, with their sums.
//!
//! So a loop of a million launches writes little, and a process that aborts has still told most.

use std::collections::HashMap;
use std::mem::take;
use std::sync::{Arc, Mutex};

use devrt_finding::{Finding, Location};

use super::lock;
use crate::checker::Sink;

const TOLD_AT_ONCE: u64 = 64;

pub struct Tally {
    sink: Arc<dyn Sink>,
    sums: Mutex<HashMap<Key, Sum>>,
}

/// The message and the places.
type Key = (String, Vec<Location>);

struct Sum {
    /// Its count and bytes are those not yet passed on.
    finding: Finding,
    times: u64,
}

impl Tally {
    pub fn new(sink: Arc<dyn Sink>) -> Self {
        let sums = Mutex::default();
        Self { sink, sums }
    }

    pub fn add(&self, mut finding: Finding) {
        let places = finding.mentions.iter().map(|it| it.location.clone());
        let key = (finding.message.clone(), places.collect());
        let (count, bytes) = (take(&mut finding.count), take(&mut finding.bytes));
        let due = {
            let mut sums = lock(&self.sums);
            let sum = sums.entry(key).or_insert(Sum { finding, times: 0 });
            sum.times += 1;
            sum.finding.count += count;
            sum.finding.bytes += bytes;
            (sum.times <= TOLD_AT_ONCE || sum.times.is_power_of_two()).then(|| sum.take())
        };
        due.into_iter().for_each(|due| self.sink.report(due));
    }

    pub fn flush(&self) {
        let due: Vec<_> = lock(&self.sums).values_mut().map(Sum::take).collect();
        let due = due.into_iter().filter(|finding| finding.count > 0);
        due.for_each(|finding| self.sink.report(finding));
    }
}

impl Sum {
    fn take(&mut self) -> Finding {
        let finding = self.finding.clone();
        (self.finding.count, self.finding.bytes) = (0, 0);
        finding
    }
}
