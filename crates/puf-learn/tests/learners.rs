//! The learners, on simulated devices whose truth is known. Budgets are in samples, so no test depends on the clock.

mod circuits;

use puf_core::{Bias, Blueprint, Challenges, CrpSet, DelayPuf, Design, Device, Measurement, Noise, Preset, Puf, pack};
use puf_learn::{AnyLr, Budget, Control, Dataset, Ending, Error, Fitted, Learner, Lr, PaperLr, SoftPuf, StopRule};

fn blueprint(design: &str, stages: usize) -> Blueprint {
    Blueprint::new(design.parse().unwrap(), stages)
}

fn crps(device: &Device, count: usize) -> CrpSet {
    device.measure(&Challenges::random(device.challenge_bits(), count, 1).unwrap(), Measurement::once(2)).unwrap()
}

fn control() -> Control {
    Control::seeded(3).with_budget(Budget::Samples(400_000_000))
}

fn fit<L: Learner>(learner: &L, crps: &CrpSet, stop: StopRule) -> Fitted<L::Model> {
    learner.fit(&Dataset::new(crps, 4).unwrap(), None, stop, &control()).unwrap()
}

fn agreement(model: &impl Puf, device: &Device) -> f64 {
    let fresh = Challenges::random(device.challenge_bits(), 50_000, 99).unwrap();
    (model.eval_bits(&fresh).unwrap() ^ device.eval_bits(&fresh).unwrap()).count_zeros() as f64 / 50_000.0
}

fn assert_learns(blueprint: &Blueprint, design: Design, count: usize, bar: f64) -> DelayPuf {
    let device = blueprint.device(5).unwrap();
    let fitted = fit(&Lr::new(design), &crps(&device, count), StopRule::default());
    let agreement = agreement(&fitted.model, &device);
    assert!(agreement >= bar, "{blueprint:?}: {agreement}, {:?}", fitted.effort);
    assert_ne!(fitted.effort.ending, Ending::OutOfBudget, "{blueprint:?}");
    fitted.model
}

const ONE_RUN: StopRule = StopRule { runs: Some(1), accuracy: None };

#[test]
fn lr_learns_each_design_at_any_length() {
    let cases = [
        ("arbiter", 7),
        ("arbiter", 1024),
        ("xor:2", 200),
        ("xor:3", 33),
        ("xor:5", 64),
        ("ipuf:1,3", 65),
        ("ipuf:4,4", 64),
    ];
    for (design, stages) in cases {
        let blueprint = blueprint(design, stages);
        assert_learns(&blueprint, blueprint.design, 100_000, 0.99);
    }
}

#[test]
fn lr_learns_the_biased_noisy_preset_whatever_the_resemblance() {
    for resemblance in [0.0, 0.2, 0.5, 0.8] {
        let blueprint = Blueprint { resemblance, ..Preset::RAND1.blueprint() };
        assert_learns(&blueprint, blueprint.design, 100_000, 0.98);
    }
}

#[test]
fn lr_finds_an_interpose_position_that_it_was_not_told() {
    for position in [12, 31, 33, 50] {
        let blueprint = Blueprint { noise: Noise::Reliability(0.97), ..blueprint(&format!("ipuf:1,3@{position}"), 64) };
        assert_eq!(assert_learns(&blueprint, "ipuf:1,3".parse().unwrap(), 100_000, 0.99).design(), blueprint.design);
    }
}

#[test]
fn noise_does_not_hide_the_position_in_a_single_lower_chain() {
    let blueprint = Blueprint { noise: Noise::Reliability(0.95), ..blueprint("ipuf:1,1", 64) };
    for seed in 0..24 {
        let fitted = fit(&AnyLr, &crps(&blueprint.device(seed).unwrap(), 150_000), StopRule::default());
        assert_eq!(fitted.model.design(), blueprint.design, "seed {seed}");
    }
}

#[test]
fn lr_learns_with_the_interposed_bit_at_either_end() {
    for design in ["ipuf:1,3@0", "ipuf:1,3@32"] {
        let blueprint = blueprint(design, 32);
        assert_learns(&blueprint, blueprint.design, 100_000, 0.99);
    }
}

#[test]
fn lr_copes_with_heavy_noise_and_with_spare_chains() {
    let noisy = Blueprint { noise: Noise::Reliability(0.75), ..blueprint("xor:2", 64) };
    assert_learns(&noisy, noisy.design, 50_000, 0.97);
    assert_learns(&blueprint("xor:2", 64), Design::Xor { chains: 3 }, 50_000, 0.99);
}

#[test]
fn lr_learns_from_rows_that_are_sorted_by_response() {
    let device = blueprint("xor:3", 64).device(6).unwrap();
    let set = crps(&device, 60_000);
    let votes = &set.responses().bits().unwrap()[0];
    let sorted = set.select(votes.iter_ones().chain(votes.iter_zeros())).unwrap();
    assert!(agreement(&fit(&Lr::new(device.puf().design()), &sorted, StopRule::default()).model, &device) > 0.99);
}

#[test]
fn lr_learns_from_challenges_that_count_up_in_a_few_bits() {
    for (design, shift) in [("xor:3", 0), ("xor:3", 48), ("ipuf:1,2", 24)] {
        let device = blueprint(design, 64).device(12).unwrap();
        let stuck = 0x0123_4567_89AB_CDEF & !(0xFFFF << shift);
        let counter: Vec<u64> = (0..1 << 16).map(|count| count << shift | stuck).collect();
        let set = device.crps(&Challenges::from_words(64, counter).unwrap()).unwrap();
        let fitted = fit(&Lr::new(device.puf().design()), &set, StopRule::default());
        assert!(fitted.validation_accuracy > 0.99, "{design}, {shift}: {fitted:?}");
    }
}

#[test]
fn weights_decide_between_conflicting_samples() {
    let (heavy, light) = (blueprint("arbiter", 32).device(1).unwrap(), blueprint("arbiter", 32).device(2).unwrap());
    let challenges = Challenges::random(32, 20_000, 3).unwrap();
    let answers = [&heavy, &light].map(|device| device.eval_bits(&challenges).unwrap());
    let set = CrpSet::new(challenges, pack((0..20_000).map(|row| answers[usize::from(row % 4 > 0)][row]))).unwrap();
    let weights: Vec<f32> = (0..20_000).map(|row| if row % 4 == 0 { 1.0 } else { 0.01 }).collect();
    let fitted =
        Lr::new(Design::ARBITER).fit(&Dataset::weighted(&set, &weights, 4).unwrap(), None, ONE_RUN, &control());
    assert!(agreement(&fitted.unwrap().model, &heavy) > 0.97);
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let device = blueprint("xor:5", 64).device(1).unwrap();
    let (learner, set) = (Lr::new(device.puf().design()), crps(&device, 17_000));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let Fitted { model, effort, .. } = pool.install(|| fit(&learner, &set, StopRule::default()));
        (model, effort.runs, effort.samples)
    };
    let alone = on(1);
    assert!(alone.1 > 2, "the case must need restarts, or it shows nothing");
    assert_eq!((on(2), on(5)), (alone.clone(), alone));
}

#[test]
fn a_stop_rule_and_a_cancellation_end_a_fit_early() {
    let device = blueprint("xor:4", 64).device(7).unwrap();
    let (learner, set) = (Lr::new(device.puf().design()), crps(&device, 100_000));
    let (whole, early) =
        (fit(&learner, &set, StopRule::default()), fit(&learner, &set, StopRule { accuracy: Some(0.8), runs: None }));
    assert_eq!((whole.effort.ending, early.effort.ending), (Ending::Complete, Ending::StopRule));
    assert!(early.validation_accuracy >= 0.8 && early.effort.samples < whole.effort.samples / 2);

    let control = control();
    control.cancel.cancel();
    let cancelled = learner.fit(&Dataset::new(&set, 4).unwrap(), None, StopRule::default(), &control).unwrap();
    assert_eq!((cancelled.effort.ending, cancelled.effort.runs), (Ending::Cancelled, 1));
}

#[test]
fn soft_outputs_are_calibrated() {
    let device = Blueprint { noise: Noise::Reliability(0.9), ..blueprint("ipuf:1,2", 32) }.device(8).unwrap();
    let set = crps(&device, 100_000);
    let expected =
        fit(&Lr::new(device.puf().design()), &set, StopRule::default()).model.expectation(set.challenges()).unwrap();
    for band in [0.2..0.5, 0.5..0.8, 0.9..1.1] {
        let rows = expected
            .iter()
            .zip(set.responses().bits().unwrap()[0].iter().by_vals())
            .filter(|(e, _)| band.contains(&e.abs()));
        let gaps: Vec<f32> = rows.map(|(e, bit)| e.abs() - if (*e < 0.0) == bit { 1.0 } else { -1.0 }).collect();
        assert!(gaps.len() > 1000 && (gaps.iter().sum::<f32>() / gaps.len() as f32).abs() < 0.08, "{band:?}");
    }
}

#[test]
fn the_published_lr_needs_its_bias_weights_on_biased_chains() {
    let device = Blueprint { bias: Bias::Uniformity(vec![0.3, 0.65]), ..blueprint("xor:2", 32) }.device(9).unwrap();
    let (set, three_runs) = (crps(&device, 20_000), StopRule { runs: Some(3), accuracy: None });
    let with = |bias| agreement(&fit(&PaperLr { bias, ..PaperLr::new(2) }, &set, three_runs).model, &device);
    assert!(with(true) > 0.98 && with(false) < 0.85);
}

#[test]
fn the_log_odds_correction_undoes_a_skewed_sample() {
    let device = Blueprint { noise: Noise::Noisiness(1.0), ..blueprint("arbiter", 32) }.device(10).unwrap();
    let set = crps(&device, 100_000);
    let votes = &set.responses().bits().unwrap()[0];
    let skewed = set.filter(&pack((0..set.len()).map(|row| !votes[row] || row % 5 == 0))).unwrap();
    let with = |true_uniformity| {
        agreement(&fit(&PaperLr { true_uniformity, ..PaperLr::new(1) }, &skewed, ONE_RUN).model, &device)
    };
    assert!(with(None) < 0.8 && with(Some(votes.count_ones() as f64 / set.len() as f64)) > 0.97);
}

#[cfg(feature = "linfa")]
#[test]
fn rprop_on_the_kernel_and_linfa_reach_one_optimum_whichever_class_is_commoner() {
    for share in [0.3, 0.7] {
        let skewed =
            Blueprint { bias: Bias::Uniformity(vec![share]), noise: Noise::Noisiness(0.3), ..blueprint("arbiter", 16) };
        let set = crps(&skewed.device(11).unwrap(), 4_000);
        let linfa = fit(&puf_learn::Logistic { l2: 50.0 }, &set, ONE_RUN).model;
        let ours = fit(&PaperLr { l2: 50.0, ..PaperLr::new(1) }, &set, ONE_RUN).model.chains;
        // One model holds the log-odds, and the other half of them.
        let gap = &ours.lower() - &linfa.lower() * 2.0;
        assert!(gap.pow2().sum().sqrt() < 0.05 * ours.lower().pow2().sum().sqrt(), "{gap} in {ours:?}");
    }
}

#[test]
fn unusable_data_and_models_are_refused() {
    let challenges = Challenges::random(16, 500, 1).unwrap();
    let constant = CrpSet::new(challenges.clone(), pack([true; 500])).unwrap();
    assert_eq!(Dataset::new(&constant, 0).unwrap_err(), Error::Constant(true));

    let device = blueprint("xor:2", 16).device(1).unwrap();
    let set = device.crps(&challenges).unwrap();
    assert!(matches!(Dataset::new(&set.select(0..9).unwrap(), 0), Err(Error::TooFew { found: 9, .. })));
    let other = Lr::new(Design::ARBITER).fit(&Dataset::new(&set, 0).unwrap(), Some(device.puf()), ONE_RUN, &control());
    assert_eq!(
        other.unwrap_err().to_string(),
        "the starting model is xor:2 with 16 stages, but the learner fits arbiter with 16 stages"
    );
}
