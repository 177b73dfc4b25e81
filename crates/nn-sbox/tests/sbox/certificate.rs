use nn_sbox::{
    ByteMap, Network, Table,
    build::build,
    faults::{Adversary, Analysis, MAX_FAULTS, Space, certify},
};
use proptest::prelude::*;

use crate::oracle::{self, networks, seeded, spaces};

/// The greatest `score` over all ways to give at most `faults` words, from `first` on, any of their `values`.
fn exhaust(words: &mut [i16], values: &[Vec<i16>], first: usize, faults: usize, score: &dyn Fn(&[i16]) -> i64) -> i64 {
    let mut best = score(words);
    for index in (first..words.len()).filter(|_| faults > 0) {
        let stored = words[index];
        for &value in &values[index] {
            words[index] = value;
            best = best.max(exhaust(words, values, index + 1, faults - 1, score));
        }
        words[index] = stored;
    }
    best
}

fn search(network: &Network, space: Space, faults: usize, score: &dyn Fn(&[i16]) -> i64) -> i64 {
    let values: Vec<_> = (0..network.words().len()).map(|index| oracle::values(network, space, index)).collect();
    exhaust(&mut network.words().to_vec(), &values, 0, faults, score)
}

/// Small networks made of copies of a random one's neurons, so that many withstand several faults.
fn redundant() -> impl Strategy<Value = Network> {
    (networks(2, 2, 3, 2..=2), 1..=5usize).prop_map(|(network, copies)| {
        let mut shape = network.shape();
        let (first, second) = network.words().split_at((shape.inputs + 1) * shape.hidden);
        let (w2, b2) = second.split_at(shape.hidden * shape.classes);
        let mut words: Vec<_> = first.chunks(shape.hidden).flat_map(|row| row.repeat(copies)).collect();
        words.extend(w2.repeat(copies).iter().chain(b2));
        shape.hidden *= copies;
        Network::new(shape, &words).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_worst_attack_equals_exhaustive_search(
        network in networks(2, 2, 3, 2..=3), space in spaces(), faults in 0..=3usize, input in 0..4u8, rival in 0..2u8,
    ) {
        let adversary = Adversary::new(&network, space);
        let target = adversary.target(input);
        let lead = |words: &[i16]| {
            let scores = oracle::scores(network.shape(), words, input);
            scores[usize::from(rival)] - scores[usize::from(target.output())]
        };
        let (gain, attack) = target.worst(rival, faults).unwrap();
        prop_assert_eq!(gain, search(&network, space, faults, &lead) - lead(network.words()));
        prop_assert_eq!(gain, lead(network.with_faults(&attack).unwrap().words()) - lead(network.words()));
        prop_assert!(attack.len() <= faults);
    }

    #[test]
    fn exhaustive_search_finds_no_counterexample_to_a_certificate(network in redundant(), space in spaces()) {
        let table = network.table();
        let wrong = |words: &[i16]| {
            network.inputs().any(|x| oracle::output(network.shape(), words, x) != table.outputs()[usize::from(x)]).into()
        };
        prop_assert_eq!(search(&network, space, certify(&network, space).tolerates().min(3), &wrong), 0);
    }

    #[test]
    fn one_fault_more_than_certified_changes_an_output(
        network in prop_oneof![redundant(), networks(8, 6, 9, 2..=16)], space in spaces(),
    ) {
        let certificate = certify(&network, space);
        prop_assert_eq!(certificate.tolerates() > 0, Analysis::new(&network, space).count().faulty == 0);
        let Some(found) = certificate.counterexample() else {
            prop_assert_eq!(certificate.tolerates(), MAX_FAULTS);
            return Ok(());
        };
        prop_assert_eq!(found.faults.len(), certificate.tolerates() + 1);
        prop_assert_ne!(found.output, network.apply(found.input));
        for fault in found.faults {
            let index = network.shape().index(fault.parameter).unwrap();
            prop_assert!(oracle::values(&network, space, index).contains(&fault.value));
        }
    }
}

#[test]
fn no_rival_that_the_certificate_skips_can_win() {
    let network = build(&Table::aes().keyed(0x3c).unwrap(), 64).unwrap();
    let (tolerates, adversary) = (certify(&network, Space::Word).tolerates(), Adversary::new(&network, Space::Word));
    for input in network.inputs() {
        let target = adversary.target(input);
        for (rival, &slack) in (0..=255).zip(target.slacks()) {
            assert!(target.worst(rival, tolerates).unwrap().0 <= slack);
        }
    }
}
