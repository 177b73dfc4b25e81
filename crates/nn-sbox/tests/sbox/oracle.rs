//! The definitions, written plainly, and random networks to compare on.

use std::ops::RangeInclusive;

use nn_sbox::{Network, Shape, Tensor, faults::Space};
use proptest::{prelude::*, test_runner::RngSeed};

pub fn scores(shape: Shape, words: &[i16], input: u8) -> Vec<i64> {
    let Shape { inputs, hidden, classes, .. } = shape;
    let word = |index: usize| i64::from(words[index]);
    let second = (inputs + 1) * hidden;
    let mut scores: Vec<i64> = (0..classes).map(|c| word(second + hidden * classes + c)).collect();
    for j in 0..hidden {
        let sum: i64 = (0..inputs).map(|i| i64::from(input >> i & 1) * word(i * hidden + j)).sum();
        let h = (sum + word(inputs * hidden + j)).max(0);
        if h > 0 {
            (0..classes).for_each(|c| scores[c] += h * word(second + j * classes + c));
        }
    }
    scores
}

pub fn output(shape: Shape, words: &[i16], input: u8) -> u8 {
    let scores = scores(shape, words, input);
    (0..shape.classes).fold(0, |best, c| if scores[c] > scores[best] { c } else { best }) as u8
}

/// The faulty values of the word at `index`.
pub fn values(network: &Network, space: Space, index: usize) -> Vec<i16> {
    let (shape, stored) = (network.shape(), network.words()[index]);
    let tensor = network.tensor(Tensor::ALL.into_iter().find(|&t| shape.span(t).contains(&index)).unwrap());
    let range = *tensor.iter().min().unwrap()..=*tensor.iter().max().unwrap();
    let allowed = |value: i16| match space {
        Space::Word => true,
        Space::Range => range.contains(&value),
        Space::BitFlip => ((value ^ stored) << (16 - shape.word_bits)).count_ones() == 1,
        Space::Zero => value == 0,
    };
    shape.word_range().filter(|&value| value != stored && allowed(value)).collect()
}

/// Networks up to the given sizes. Half use only the words -1, 0 and 1, which makes ties common.
pub fn networks(
    inputs: usize,
    hidden: usize,
    classes: usize,
    bits: RangeInclusive<u32>,
) -> impl Strategy<Value = Network> {
    (1..=inputs, 1..=hidden, 2..=classes, bits, any::<bool>()).prop_flat_map(
        |(inputs, hidden, classes, word_bits, tiny)| {
            let shape = Shape { inputs, hidden, classes, word_bits };
            prop::collection::vec(if tiny { -1..=1 } else { shape.word_range() }, shape.parameters())
                .prop_map(move |words| Network::new(shape, &words).unwrap())
        },
    )
}

pub fn spaces() -> impl Strategy<Value = Space> {
    prop::sample::select(&Space::ALL[..])
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
