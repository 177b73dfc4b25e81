//! Designs that are found, and designs with an input transform.

use super::*;

#[test]
fn with_no_design_given_the_simplest_one_is_named_in_either_bit_order() {
    for design in ["arbiter", "xor:3", "ipuf:1,1", "ipuf:3,2"] {
        for order in [BitOrder::AsStored, BitOrder::Reversed] {
            let result = attacked(None, stored_as(order, crps(&device(design, 64), 60_000)), 2_000_000_000);
            assert_eq!((result.fitted.model.inner.design(), result.fitted.mapping.order), (design.parse().ok(), order));
            assert!(result.score.accuracy.estimate > 0.98, "{design}");
        }
    }
}

#[test]
fn with_no_design_given_random_responses_are_not_modelled_and_the_sizes_tried_are_listed() {
    let set = CrpSet::new(Challenges::random(64, 20_000, 6).unwrap(), coin_flips(20_000, 7)).unwrap();
    let result = attacked(None, set, 30_000_000);
    assert_eq!((result.score.verdict, result.fitted.effort.ending), (Verdict::NoAdvantage, Ending::OutOfBudget));
    let tried = result.fitted.effort.designs;
    assert_eq!(tried[0], Design::ARBITER);
    assert!(tried.contains(&Design::Xor { chains: 4 }) && !tried.contains(&Design::Xor { chains: 8 }), "{tried:?}");
}

#[test]
fn lr_learns_each_design_whose_transform_is_known_in_either_bit_order() {
    for (design, order) in [
        ("br:3", BitOrder::AsStored),
        ("lightweight:3", BitOrder::Reversed),
        ("permutation:3", BitOrder::Reversed),
        ("random:3", BitOrder::AsStored),
    ] {
        let device = device(design, 32);
        let set = stored_as(order, crps(&device, 30_000));
        let result = evaluate(&Method::Lr.attack(device.puf().design()).unwrap(), set, &control(500_000_000)).unwrap();
        assert_eq!(result.fitted.model.inner.design(), Some(device.puf().design()));
        assert!(result.score.accuracy.estimate > 0.98, "{design}: {}", result.score.accuracy);
    }
}

/// The chains of this design see nearly the same features, and a run often ends with two of them exchanged.
#[test]
fn one_run_on_a_lightweight_puf_gets_each_chain_into_its_place() {
    let blueprint = Blueprint::new("lightweight:3".parse().unwrap(), 64);
    let stop = StopRule { runs: Some(1), accuracy: None };
    let attack = Modelling { stop, ..Modelling::lr(blueprint.design) };
    for seed in 0..8 {
        let result = evaluate(&attack, crps(&blueprint.device(seed).unwrap(), 60_000), &control(200_000_000)).unwrap();
        assert!(result.score.accuracy.estimate > 0.99, "seed {seed}: {}", result.score.accuracy);
    }
}
