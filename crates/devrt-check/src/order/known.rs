//! Sets of steps, as what some code knows to be over.
//!
//! A step is one request to the device, numbered as the host makes them. A set has a bit for each
//! of the latest [`WINDOW`] or so, and holds all older ones. So every operation on it takes
//! constant time, and forgetting can only hide a race.

const WORDS: usize = 17;

/// How many steps apart two can be and still be told to be unordered.
pub const WINDOW: u64 = (WORDS as u64 - 1) * 64;

#[derive(Clone, Debug, Default)]
pub struct Known {
    /// How many words of ones come before `words`.
    full_words: u64,
    words: [u64; WORDS],
}

impl Known {
    pub fn contains(&self, step: u64) -> bool {
        self.word(step / 64) >> (step % 64) & 1 == 1
    }

    pub fn insert(&mut self, step: u64) {
        self.slide_to((step / 64 + 1).saturating_sub(WORDS as u64));
        if let Some(index) = (step / 64).checked_sub(self.full_words) {
            self.words[index as usize] |= 1 << (step % 64);
        }
    }

    pub fn learn(&mut self, other: &Self) {
        self.slide_to(other.full_words);
        for (index, word) in (self.full_words..).zip(&mut self.words) {
            *word |= other.word(index);
        }
    }

    fn word(&self, index: u64) -> u64 {
        match index.checked_sub(self.full_words) {
            Some(index) => self.words.get(index as usize).copied().unwrap_or(0),
            None => u64::MAX,
        }
    }

    fn slide_to(&mut self, full_words: u64) {
        if full_words > self.full_words {
            self.words = std::array::from_fn(|index| self.word(full_words + index as u64));
            self.full_words = full_words;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_exact_within_the_window_and_holds_all_before_it() {
        let (mut even, mut thirds) = (Known::default(), Known::default());
        (0..5000).step_by(2).for_each(|step| even.insert(step));
        (0..4500).step_by(3).for_each(|step| thirds.insert(step));
        thirds.learn(&even);
        for step in 5000 - WINDOW..6000 {
            let expected = (step < 5000 && step % 2 == 0) || (step < 4500 && step % 3 == 0);
            assert_eq!(thirds.contains(step), expected, "{step}");
        }
        assert!((0..5000 - 2 * WINDOW).all(|step| thirds.contains(step)));
    }
}
