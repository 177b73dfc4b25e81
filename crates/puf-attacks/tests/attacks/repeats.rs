//! The reliability attack, alone and beside LR.

use super::*;

fn unsteady(design: &str, count: usize) -> (Device, CrpSet) {
    let blueprint = Blueprint { noise: Noise::ChainReliability(0.98), ..Blueprint::new(design.parse().unwrap(), 32) };
    let (device, how) = (blueprint.device(1).unwrap(), Measurement { repeats: 11, ..Measurement::once(3) });
    let crps = device.measure(&Challenges::random(32, count, 2).unwrap(), how).unwrap();
    (device, crps)
}

#[test]
fn where_repeats_disagree_the_default_attack_breaks_designs_that_lr_alone_does_not() {
    for (name, count) in [("xor:9", 60_000), ("ipuf:5,9", 100_000)] {
        let (device, set) = unsteady(name, count);
        let (design, fresh) =
            (device.puf().design(), device.crps(&Challenges::random(32, 10_000, 9).unwrap()).unwrap());
        let agreement = |method: Method, design: Option<Design>| {
            // Counting the chains takes more restarts.
            let budget = control(if design.is_some() { 60_000_000 } else { 300_000_000 });
            let model = method.attack_on(design, Options::default()).unwrap().run(&set, &budget).unwrap().model;
            (Score::of(&model, &fresh).unwrap().accuracy.estimate, model.inner.design())
        };
        assert!(agreement(Method::LrAlone, Some(design)).0 < 0.6, "{name}");
        assert!(agreement(Method::default(), Some(design)).0 > 0.95, "{name}");
        let (found, named) = agreement(Method::Reliability, None);
        assert!(found > 0.95 && named == Some(design), "{name}: {found} as {named:?}");
    }
}

#[test]
fn noise_that_says_nothing_of_the_chains_leaves_lr_to_succeed() {
    // One reading in ten is wrong, whatever the challenge, as on a bad link.
    let (challenges, responses) = crps(&device("xor:3", 32), 30_000).into_parts();
    let flips = Challenges::random(32, 30_000, 8).unwrap();
    let count = |(bit, flips): (bool, &[u64])| {
        if (flips[0] % 10 < 3) == bit { 2 * u32::from(bit) } else { 1 + 2 * u32::from(bit) }
    };
    let ones = responses.bits().unwrap()[0].iter().by_vals().zip(flips.rows()).map(count).collect();
    let counts = puf_core::Counts { trials: vec![3; 30_000], ones: vec![ones] };
    let set =
        CrpSet::new(challenges, Responses::from_counts(counts, responses.bits().unwrap().to_vec()).unwrap()).unwrap();
    assert_eq!(attacked("xor:3".parse().ok(), set, 300_000_000).score.verdict, Verdict::Modelled);

    let steady = crps(&device("xor:3", 32), 1000);
    let refused = Method::Reliability.attack(Design::ARBITER).unwrap().run(&steady, &control(1)).unwrap_err();
    assert!(matches!(refused, puf_attacks::Error::NoRepeats));
}

#[test]
fn random_repeated_readings_are_not_modelled() {
    let ones = Challenges::random(5, 20_000, 8).unwrap().rows().map(|row| row[0].count_ones()).collect();
    let counts = puf_core::Counts { trials: vec![5; 20_000], ones: vec![ones] };
    let responses = Responses::from_counts(counts, vec![coin_flips(20_000, 1)]).unwrap();
    let set = CrpSet::new(Challenges::random(32, 20_000, 6).unwrap(), responses).unwrap();
    for design in [None, "xor:4".parse().ok(), "ipuf:4,4".parse().ok()] {
        let attack = Method::Reliability.attack_on(design, Options::default()).unwrap();
        assert_eq!(evaluate(&attack, set.clone(), &control(3_000_000)).unwrap().score.verdict, Verdict::NoAdvantage);
    }
}

#[test]
fn biased_chains_that_resemble_each_other_are_told_apart() {
    let design = Design::Xor { chains: 8 };
    let (bias, noise) = (puf_core::Bias::Uniformity(vec![0.3]), Noise::ChainReliability(0.98));
    let device = Blueprint { bias, noise, resemblance: 0.5, ..Blueprint::new(design, 64) }.device(1).unwrap();
    let how = Measurement { repeats: 11, ..Measurement::once(3) };
    let set = device.measure(&Challenges::random(64, 120_000, 2).unwrap(), how).unwrap();
    let result = evaluate(&Method::Reliability.attack(design).unwrap(), set, &control(100_000_000)).unwrap();
    assert_eq!(result.score.verdict, Verdict::Modelled);
}
