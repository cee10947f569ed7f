//! Bounds the time that goes into accesses which only share a page with stale bytes.
//!
//! It counts traps, not seconds, so that a run finds the same on any machine.

use std::collections::BTreeMap;

/// A trap costs about as much as this many traced instructions.
pub const TRAP: u64 = 3;
pub const TRACED_INSTRUCTION: u64 = 1;
/// Between two directives, so that one busy page leaves something for the others.
pub const MOST_TRAPS_OF_A_PAGE: u32 = 20_000;

const AT_START: u64 = 40_000 * TRAP;
const FOR_EACH_NEW_DIRECTIVE: u64 = 2_000 * TRAP;
const FOR_EACH_RUN: u64 = 2 * TRAP;
/// Correct programs leave bytes unwritten too, so pages with no others get less, and apart.
const TRAPS_FOR_UNWRITTEN: u32 = 6_000;
const MOST_TRAPS_OF_AN_UNWRITTEN_PAGE: u32 = 4_000;
const TRAPS_FOR_UNWRITTEN_OF_A_NEW_DIRECTIVE: u32 = 1_000;

pub struct Allowance {
    traps_for_unwritten: u32,
    savings: u64,
    until_next_directive: u64,
    runs: BTreeMap<u64, u32>,
}

impl Allowance {
    pub const fn new() -> Self {
        Self {
            traps_for_unwritten: TRAPS_FOR_UNWRITTEN,
            savings: AT_START,
            until_next_directive: 0,
            runs: BTreeMap::new(),
        }
    }

    /// `directive` is any number that tells it from others.
    pub fn renew(&mut self, directive: u64) {
        let runs = self.runs.entry(directive).or_default();
        *runs = runs.saturating_add(1);
        if *runs == 1 {
            let traps = self.traps_for_unwritten + TRAPS_FOR_UNWRITTEN_OF_A_NEW_DIRECTIVE;
            self.traps_for_unwritten = traps.min(TRAPS_FOR_UNWRITTEN);
        }
        // A time loop must leave the savings to the code that follows it.
        let (income, limit) = match *runs {
            1 => (FOR_EACH_NEW_DIRECTIVE, AT_START),
            2..=16 => (FOR_EACH_RUN, AT_START),
            17..=64 => (FOR_EACH_RUN, 100 * TRAP),
            _ => (FOR_EACH_RUN, FOR_EACH_RUN),
        };
        self.savings = (self.savings + income).min(AT_START);
        self.until_next_directive = limit.min(self.savings);
    }

    /// Whether a page with only unwritten bytes, which has trapped so often, may do so again.
    pub fn spend_on_unwritten(&mut self, traps: u32) -> bool {
        let is_left = traps <= MOST_TRAPS_OF_AN_UNWRITTEN_PAGE && self.traps_for_unwritten > 0;
        self.traps_for_unwritten -= u32::from(is_left);
        is_left
    }

    /// Whether there was that much left.
    pub fn spend(&mut self, cost: u64) -> bool {
        let is_left = self.until_next_directive >= cost;
        if is_left {
            self.until_next_directive -= cost;
            self.savings -= cost;
        }
        is_left
    }
}
