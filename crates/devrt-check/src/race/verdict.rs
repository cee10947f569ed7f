//! Words the races of a launch once it has ended.
//!
//! One missing clause shows as several races, in an order that depends on the host's threads. So the
//! cure is chosen from all races on an address together.

use devrt_finding::Finding;
use rustc_hash::FxHashMap;

use super::advice::Mistake;

/// The races between two instructions on one allocation.
pub struct Found {
    /// Without its help, unless that is certain.
    pub finding: Finding,
    pub mistake: Mistake,
    /// Of the first.
    pub address: u64,
    /// A site of the launch that writes, and the other if it is one that reads.
    pub write: u32,
    pub read: Option<u32>,
}

pub fn findings(mut all: Vec<Found>) -> Vec<Finding> {
    // Two writes tell the most, and the first of several findings on the same lines gives the words.
    all.sort_by_key(|it| (it.read, it.write, it.address));
    let mut causes = FxHashMap::default();
    for found in all.iter().filter(|it| it.mistake.is_guess_within_launch()) {
        let key = found.address;
        match (found.read, causes.get_mut(&key)) {
            (None, None) => _ = causes.insert(key, (found.mistake, found.write)),
            (read, Some((cause @ Mistake::Overwriting, write)))
                if found.write == *write
                    && (found.mistake == Mistake::Accumulation
                        || read.is_some_and(|it| it < *write)) =>
            {
                *cause = Mistake::Accumulation
            }
            _ => {}
        }
    }
    let worded = all.into_iter().filter_map(|mut found| {
        let cause = causes.get(&found.address);
        match cause.filter(|_| found.mistake.is_guess_within_launch()) {
            // The read of an update may have been moved, and would seem a second mistake.
            Some(&(Mistake::Accumulation, write))
                if write == found.write && found.read.is_some() =>
            {
                return None;
            }
            Some(&(cause, _)) => found.mistake = cause,
            None => {}
        }
        let cure = found
            .mistake
            .cure(found.finding.variable.as_deref().unwrap_or("..."));
        found.finding.help.get_or_insert(cure);
        Some(found.finding)
    });
    worded.collect()
}
