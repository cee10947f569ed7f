//! No input makes the decoder or the reader panic.

use crate::exercise;
use crate::images::build;

#[test]
fn random_words_decode_or_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut code = vec![0; 400_002];
    random.fill(&mut code);
    exercise::decode(&code);
}

#[test]
fn damaged_images_are_read_or_refused() {
    let sound = build("gfx90a", &["-O2", "-g"]);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..4000 {
        let mut image = sound.clone();
        for _ in 0..random.usize(1..8) {
            let start = random.usize(..image.len() - 8);
            let bytes = &mut image[start..start + random.usize(1..=8)];
            match random.u8(..3) {
                0 => bytes.fill(0),
                1 => bytes.fill(0xFF),
                _ => random.fill(bytes),
            }
        }
        exercise::read_code_object(&image);
    }
    for length in (0..sound.len()).step_by(7) {
        exercise::read_code_object(&sound[..length]);
    }
}
