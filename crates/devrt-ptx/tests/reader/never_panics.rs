//! Damaged input gives an error or a consistent program. `fuzz/` explores the same with coverage.

use std::sync::LazyLock;

use devrt_ptx::{Cubin, link, parse};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::SYNTAX;
use crate::cubins::assemble;
use crate::exercise::{read_cubin, read_text};

static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| assemble(SYNTAX, "-c -lineinfo"));

#[test]
fn the_undamaged_inputs_are_accepted() {
    link(vec![parse(SYNTAX).unwrap()]).unwrap();
    Cubin::parse(&IMAGE).unwrap().program().unwrap();
}

#[test]
fn text_cut_short_anywhere() {
    for length in 0..SYNTAX.len() {
        read_text(&SYNTAX[..length]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text(characters in vec(any::<char>(), 0..40)) {
        read_text(&String::from_iter(characters));
    }

    #[test]
    fn text_with_words_replaced_by_others(swaps in vec(any::<(Index, Index)>(), 1..4)) {
        let mut words: Vec<_> = SYNTAX.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for (to, from) in swaps {
            *to.get_mut(&mut words) = *from.get(&words);
        }
        read_text(&words.concat());
    }

    #[test]
    fn an_image_with_bytes_changed(changes in vec(any::<(Index, u8)>(), 1..24)) {
        let mut image = IMAGE.clone();
        for (position, byte) in changes {
            *position.get_mut(&mut image) = byte;
        }
        read_cubin(&image);
    }

    #[test]
    fn an_image_cut_short(length in any::<Index>()) {
        read_cubin(&IMAGE[..length.index(IMAGE.len())]);
    }
}
