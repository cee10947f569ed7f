//! Which steps of a batch wait for which. Steps are known by their index in the batch.

use std::collections::{HashMap, VecDeque};

use super::step::Step;

pub struct Order {
    missing_inputs: Vec<usize>,
    readers: Vec<Vec<usize>>,
    ready: VecDeque<usize>,
}

impl Order {
    pub fn new(steps: &[Step]) -> Self {
        let writers: HashMap<_, usize> = steps.iter().map(|step| &step.output).zip(0..).collect();
        let mut missing_inputs = vec![0; steps.len()];
        let mut readers = vec![Vec::new(); steps.len()];
        for (reader, step) in steps.iter().enumerate() {
            for &writer in step.inputs.iter().filter_map(|input| writers.get(input)) {
                readers[writer].push(reader);
                missing_inputs[reader] += 1;
            }
        }
        let ready = (0..steps.len())
            .filter(|&step| missing_inputs[step] == 0)
            .collect();
        Self {
            missing_inputs,
            readers,
            ready,
        }
    }

    /// A step whose inputs are all final, each only once.
    pub fn next_ready(&mut self) -> Option<usize> {
        self.ready.pop_front()
    }

    pub fn finish(&mut self, step: usize) {
        for &reader in &self.readers[step] {
            self.missing_inputs[reader] -= 1;
            if self.missing_inputs[reader] == 0 {
                self.ready.push_back(reader);
            }
        }
    }
}
