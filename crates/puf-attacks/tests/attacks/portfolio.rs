//! The default attack on devices that are no XOR or Interpose PUF, with no design given.

use super::*;

#[test]
fn rings_and_transforms_are_found_by_name_in_either_bit_order() {
    for design in ["br:3", "permutation:2", "lightweight:2", "random:2"] {
        let set = crps(&device(design, 32), 20_000);
        for set in [set.clone(), stored_as(BitOrder::Reversed, set)] {
            let result = attacked(None, set, 2_000_000_000);
            assert_eq!((result.design(None), result.fitted.effort.ending), (design.parse().ok(), Ending::Complete));
            assert!(result.score.accuracy.estimate > 0.98, "{design}");
        }
    }
}

#[test]
fn a_chain_with_shuffled_wires_is_modelled_and_gets_no_name() {
    let order: Vec<usize> = (0..64).map(|stage| (stage * 27 + 5) % 64).collect();
    let shuffled = Blueprint::wired(puf_core::Wiring::permutations(&[order]).unwrap()).device(1).unwrap();
    let result = attacked(None, crps(&shuffled, 100_000), 1_000_000_000);
    assert!(result.score.accuracy.estimate > 0.98, "{:?}", result.fitted.effort.contenders);
    assert_eq!(result.design(None), None);
}

#[test]
fn a_few_noisy_crps_of_one_chain_are_not_lost_to_the_luckiest_large_model() {
    for seed in 1..=4 {
        let device =
            Blueprint { noise: Noise::Reliability(0.8), ..Blueprint::new(Design::ARBITER, 32) }.device(seed).unwrap();
        let model = attacked(None, crps(&device, 500), 100_000_000).fitted.model;
        let agreement = agreement(&model, &device);
        assert!(agreement > 0.75, "device {seed}: {agreement} by {:?}", model.inner.design());
    }
}

#[test]
fn an_xor_puf_ends_the_search_before_any_other_learner_has_a_run() {
    let result = attacked(None, crps(&device("xor:4", 64), 60_000), 2_000_000_000);
    let [only] = result.fitted.effort.contenders[..] else { panic!("{:?}", result.fitted.effort) };
    assert!(only.won && only.runs <= 2, "{only:?}");
    assert_eq!(Method::Portfolio.behind(&result), Method::Lr);
}

#[test]
fn a_network_wins_on_a_chain_with_loops_and_repeats_on_any_number_of_threads() {
    let set = crps(&device("ff:1@6-12,16-24", 32), 30_000);
    let stop = StopRule { accuracy: Some(0.94), ..StopRule::default() };
    let attack = default_attack(None, Options { stop, ..Options::default() }).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate(&attack, set.clone(), &control(2_000_000_000)).unwrap())
    });
    assert_eq!(one.fitted.model, three.fitted.model);
    assert_eq!(one.fitted.effort.contenders, three.fitted.effort.contenders);

    assert!(one.score.accuracy.estimate > 0.92, "{:?}", one.fitted.effort.contenders);
    assert_eq!((Method::Portfolio.behind(&one), one.design(None)), (Method::Network, None));
    let winners: Vec<_> = one.fitted.effort.contenders.iter().filter(|contender| contender.won).collect();
    assert!(matches!(winners[..], [winner] if winner.name.starts_with("network")), "{winners:?}");
}

#[test]
fn a_saved_network_can_be_resumed() {
    let set = crps(&device("mpuf:1", 32), 20_000);
    let attack = Method::Network.attack_on(None, Options::default()).unwrap();
    let first = evaluate(&attack, set.clone(), &control(3_000_000)).unwrap();
    let (kind, payload) = first.fitted.model.inner.to_payload().unwrap();
    let start = Mapped { inner: Model::from_payload(&kind, payload).unwrap(), ..first.fitted.model };
    assert_eq!((kind.as_str(), &start), ("network", &first.fitted.model));

    // These samples are far too few to learn anything from scratch.
    let resumed = default_attack(None, Options { start: Some(start), ..Options::default() }).unwrap();
    assert!(evaluate(&resumed, set, &control(5_000)).unwrap().score.accuracy.estimate > 0.95);
}
