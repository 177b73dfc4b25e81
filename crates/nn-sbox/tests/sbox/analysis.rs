use nn_sbox::{
    Fault, Network, Parameter, Shape, Table, Tensor,
    build::build,
    faults::{Analysis, Count, Exposure, Space, certify},
};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::oracle::{self, networks, seeded, spaces};

/// The outputs that change when one word holds `value`.
fn changed(network: &Network, table: &Table, index: usize, value: i16) -> u64 {
    let mut words = network.words().to_vec();
    words[index] = value;
    let wrong = |&x: &u8| oracle::output(network.shape(), &words, x) != table.outputs()[usize::from(x)];
    network.inputs().filter(wrong).count() as u64
}

fn assert_count(network: &Network, table: &Table, space: Space, index: usize, exposure: &Exposure) {
    let values = oracle::values(network, space, index);
    let faulty = values.iter().map(|&value| changed(network, table, index, value)).sum();
    let total = (values.len() * table.outputs().len()) as u64;
    assert_eq!(exposure.count, Count { faulty, total }, "{} in {space}", exposure.parameter);
}

fn assert_interval_ends(network: &Network, table: &Table, index: usize, exposure: &Exposure) {
    let (least, most) = exposure.safe.clone().into_inner();
    let ends = [least.saturating_sub(1), least, most, most.saturating_add(1)];
    for value in ends.into_iter().filter(|value| network.shape().word_range().contains(value)) {
        assert_eq!(
            changed(network, table, index, value) == 0,
            exposure.safe.contains(&value),
            "{}",
            exposure.parameter
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn counts_equal_brute_force(network in networks(3, 5, 20, 2..=5), space in spaces()) {
        let table = network.table();
        for (index, exposure) in Analysis::new(&network, space).parameters().enumerate() {
            assert_count(&network, &table, space, index, &exposure);
        }
    }

    #[test]
    fn safe_intervals_end_where_outputs_change(network in networks(4, 5, 20, 2..=16), space in spaces()) {
        let table = network.table();
        for (index, exposure) in Analysis::new(&network, space).parameters().enumerate() {
            assert_interval_ends(&network, &table, index, &exposure);
        }
    }
}

#[test]
fn a_sample_of_a_full_size_network_equals_brute_force() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let shape = Shape { inputs: 8, hidden: 128, classes: 256, word_bits: 5 };
    let words: Vec<i16> = (0..shape.parameters()).map(|_| rng.random_range(-11..=9)).collect();
    let network = Network::new(shape, &words).unwrap();
    let table = network.table();
    for space in Space::ALL {
        let exposures: Vec<_> = Analysis::new(&network, space).parameters().collect();
        for tensor in Tensor::ALL {
            let worst = shape.span(tensor).max_by_key(|&index| exposures[index].count.faulty).unwrap();
            for index in [worst, rng.random_range(shape.span(tensor))] {
                assert_count(&network, &table, space, index, &exposures[index]);
                assert_interval_ends(&network, &table, index, &exposures[index]);
            }
        }
    }
}

/// A certified network with one neuron's votes struck out, which is still right without a fault.
fn weakened() -> Network {
    let table = Table::present();
    let faults: Vec<_> = (0..16).map(|class| Fault { parameter: Parameter::W2(0, class), value: 0 }).collect();
    let network = build(&table, 20).unwrap().with_faults(&faults).unwrap();
    assert_eq!(network.table(), table);
    network
}

#[test]
fn a_weakened_network_is_caught() {
    assert!(Analysis::new(&weakened(), Space::Word).count().faulty > 0);
    assert_eq!(certify(&weakened(), Space::Word).tolerates(), 0);
}

#[test]
fn protecting_the_sensitive_parameters_leaves_no_faulty_output() {
    let analysis = Analysis::new(&weakened(), Space::Word);
    let (count, sensitive) = (analysis.count(), analysis.sensitive());
    assert!(sensitive.is_sorted_by(|a, b| a.count.faulty >= b.count.faulty));
    assert_eq!(Tensor::ALL.map(|tensor| analysis.tensor(tensor)).into_iter().sum::<Count>(), count);
    let named_twice = analysis.count_protecting([sensitive[0].parameter; 2]).unwrap();
    assert_eq!(named_twice.faulty, count.faulty - sensitive[0].count.faulty);
    let all = analysis.count_protecting(sensitive.iter().map(|exposure| exposure.parameter)).unwrap();
    assert_eq!(all, Count { faulty: 0, total: count.total });
    assert!(analysis.count_protecting([Parameter::B1(20)]).is_err());
}
