//! Attackers who choose the challenges.

use puf_attacks::{Adaptive, ChallengeList, Error, Scope};
use puf_core::{QueryError, Queryable};

use super::*;

fn answered(device: &Device, count: usize) -> CrpSet {
    let list = ChallengeList::new(Some(device.puf().design()), device.challenge_bits(), count, 5).unwrap();
    assert!(list.clusters > 0 && list.challenges.len() == count);
    device.measure(&list.challenges, Measurement::once(3)).unwrap()
}

#[test]
fn a_chosen_list_breaks_designs_that_lr_alone_does_not() {
    for (name, count) in [("xor:10", 150_000), ("ipuf:2,7", 250_000)] {
        let device = device(name, 64);
        let (design, set) = (device.puf().design(), answered(&device, count));
        let result = |method: Method, design, samples| {
            evaluate(&method.attack_on(design, Options::default()).unwrap(), set.clone(), &control(samples)).unwrap()
        };
        assert!(agreement(&result(Method::LrAlone, Some(design), 30_000_000).fitted.model, &device) < 0.6, "{name}");
        let found = result(Method::default(), None, 3_000_000_000);
        assert!(agreement(&found.fitted.model, &device) > 0.98, "{name}");
        assert_eq!((found.design(None), found.score.scope), (Some(design), Scope::AllChallenges));
    }
}

#[test]
fn an_upper_layer_that_is_beyond_lr_is_found_under_the_lower_one() {
    let device = device("ipuf:9,3", 64);
    let model = attacked(Some(device.puf().design()), answered(&device, 600_000), 3_000_000_000).fitted.model;
    assert!(agreement(&model, &device) > 0.98);
}

#[test]
fn neighbours_are_used_in_any_order_of_rows_and_bits() {
    let device = device("xor:9", 64);
    let set = stored_as(BitOrder::Reversed, answered(&device, 100_000));
    let set = set.select((0..set.len()).map(|row| row * 7_919 % set.len())).unwrap();
    let model = attacked(Some(device.puf().design()), set, 3_000_000_000).fitted.model;
    assert!(agreement(&Mapped { mapping: BitOrder::Reversed.into(), inner: model }, &device) > 0.98);
}

#[test]
fn clusters_are_found_in_a_list_so_dense_that_random_challenges_have_neighbours() {
    let device = device("xor:12", 32);
    let result = attacked(Some(device.puf().design()), answered(&device, 500_000), 3_000_000_000);
    assert!(agreement(&result.fitted.model, &device) > 0.98);
    assert_eq!(result.score.scope, Scope::AllChallenges);
}

#[test]
fn small_clusters_and_single_bit_flips_are_used_too() {
    let adjacent_pair = |centre: u64, member: u64| centre ^ (3 << (puf_core::seed::derive(centre, &[member]) % 63));
    let single_bit = |centre: u64, member: u64| centre ^ (1 << member);
    let lists = [(60_000, 11, adjacent_pair as fn(u64, u64) -> u64), (12_000, 64, single_bit)];
    for (clusters, members, neighbour) in lists {
        let centres = Challenges::random(64, clusters, 6).unwrap();
        let cluster = |&centre: &u64| (0..members).map(move |member| neighbour(centre, member));
        let words: Vec<u64> = centres.words().iter().flat_map(cluster).collect();
        let device = device("xor:10", 64);
        let set = device.crps(&Challenges::from_words(64, words).unwrap()).unwrap();
        let model = attacked(Some(device.puf().design()), set, 3_000_000_000).fitted.model;
        assert!(agreement(&model, &device) > 0.98, "{members}");
    }
}

#[test]
fn designs_that_neighbours_do_not_help_against_get_random_challenges() {
    for (name, count) in [("xor:2", 1_000), ("xor:7", 5_000_000), ("mpuf:3", 10_000)] {
        assert_eq!(ChallengeList::new(name.parse().ok(), 64, count, 1).unwrap().clusters, 0, "{name}");
    }
}

/// Counts the queries of a device, and fails after so many.
struct Counted<D> {
    device: D,
    queries: usize,
    lifetime: usize,
}

impl<D: Queryable> Queryable for Counted<D> {
    fn challenge_bits(&self) -> usize {
        self.device.challenge_bits()
    }

    fn query(&mut self, challenges: &Challenges) -> Result<Bits, QueryError> {
        self.queries += challenges.len();
        if self.queries > self.lifetime { Err("unplugged".into()) } else { self.device.query(challenges) }
    }
}

#[test]
fn the_adaptive_attack_models_noisy_devices_and_counts_every_query() {
    for name in ["xor:10", "ipuf:3,7"] {
        let design = name.parse().unwrap();
        let device =
            Blueprint { noise: Noise::ChainReliability(0.99), ..Blueprint::new(design, 32) }.device(1).unwrap();
        let mut counted = Counted { device: device.queryable(2), queries: 0, lifetime: usize::MAX };
        let attack = Adaptive { design: Some(design), most_queries: 300_000, ..Adaptive::default() };
        let result = attack.run(&mut counted, &control(3_000_000_000)).unwrap();
        assert!(agreement(&result.evaluation.fitted.model, &device) > 0.98, "{name}");
        assert!(result.queries == counted.queries as u64 && result.queries <= 300_000);
        assert_eq!(result.evaluation.score.verdict, Verdict::Modelled);
    }
}

#[test]
fn the_adaptive_attack_keeps_to_its_queries_and_passes_a_failure_on() {
    let device = device("xor:16", 64);
    let attack = Adaptive { design: Some(device.puf().design()), most_queries: 9_001, ..Adaptive::default() };
    let result = attack.run(&mut device.queryable(2), &control(30_000_000)).unwrap();
    assert_eq!((result.queries, result.evaluation.score.verdict), (9_001, Verdict::NoAdvantage));

    let mut failing = Counted { device: device.queryable(2), queries: 0, lifetime: 5_000 };
    assert!(matches!(attack.run(&mut failing, &control(30_000_000)), Err(Error::Device(_))));
}

#[test]
fn an_adaptive_attack_that_is_cancelled_at_once_still_reports() {
    let control = control(1_000_000);
    control.cancel.cancel();
    let result = Adaptive::default().run(&mut device("xor:4", 64).queryable(2), &control).unwrap();
    assert!(result.evaluation.fitted.effort.ending == Ending::Cancelled && result.queries < 1_000);
}
