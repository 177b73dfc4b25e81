use nn_sbox::{ByteMap, MAX_HIDDEN, Network, Shape, Table, Weights, build::build};
use proptest::prelude::*;

use crate::oracle::{self, networks, seeded};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn inference_equals_the_definition(network in networks(8, 140, 70, 2..=16)) {
        for input in network.inputs() {
            prop_assert_eq!(network.scores(input), oracle::scores(network.shape(), network.words(), input));
            prop_assert_eq!(network.apply(input), oracle::output(network.shape(), network.words(), input));
        }
    }

    #[test]
    fn bits_above_the_word_are_ignored(network in networks(4, 8, 8, 2..=15), noise: i16) {
        let dirty: Vec<_> = network.words().iter().map(|word| word ^ (noise << network.shape().word_bits)).collect();
        prop_assert_eq!(network.table().mismatches(&Weights::new(network.shape(), &dirty).unwrap()), 0);
    }
}

#[test]
fn the_largest_sums_do_not_overflow() {
    for word_bits in 2..=16 {
        for hidden in [1, 56, 57, 227, 228, 910, 911, MAX_HIDDEN] {
            let shape = Shape { inputs: 8, hidden, classes: 2, word_bits };
            let (least, most) = shape.word_range().into_inner();
            let words = [vec![most; 9 * hidden], [least, most].repeat(hidden + 1)].concat();
            let scores = Network::new(shape, &words).unwrap().scores(255);
            assert_eq!(scores, oracle::scores(shape, &words, 255));
            assert!(scores[0].abs() < 1 << (shape.accumulator_bits() - 1));
        }
    }
}

#[test]
fn bytes_serve_as_words() {
    let table = Table::aes().keyed(7).unwrap();
    let network = build(&table, 24).unwrap();
    let bytes: Vec<i8> = network.words().iter().map(|&word| word.try_into().unwrap()).collect();
    assert_eq!(table.mismatches(&Weights::new(network.shape(), &bytes).unwrap()), 0);
    assert!(Weights::new(network.shape(), &bytes[1..]).is_none());
    assert!(Weights::new(Shape { hidden: usize::MAX, ..network.shape() }, &bytes).is_none());
}

#[test]
fn an_injected_fault_can_be_undone() {
    let network = build(&Table::present(), 20).unwrap();
    let mut faulted = network.clone();
    let undo = faulted.inject("w2[3][9]=5".parse().unwrap()).unwrap();
    assert_eq!(faulted.words()[5 * 20 + 3 * 16 + 9], 5);
    faulted.inject(undo).unwrap();
    assert_eq!(faulted, network);
    for (fault, cause) in [("w2[3][16]=0", "0 to 15, not 16"), ("w1[4][0]=0", "0 to 3"), ("b1[0]=128", "-128 to 127")] {
        assert!(faulted.inject(fault.parse().unwrap()).unwrap_err().to_string().contains(cause));
    }
}
