//! Attacks and their scoring. Budgets are in samples, so no test depends on the clock.

mod chosen;
mod designs;
mod interrupted;
mod ladder;
mod portfolio;
mod repeats;
mod verdicts;

use std::{cell::RefCell, collections::HashSet};

use puf_attacks::{
    Attack, Budget, Control, Ending, Evaluation, Fitted, Mapped, Method, Model, Modelling, Options, Result, Score,
    Splitting, StopRule, Verdict, default_attack, evaluate, evaluate_bits,
};
use puf_core::{
    BitOrder, Bits, Blueprint, Challenges, CrpSet, DelayPuf, Design, Device, Mapping, Measurement, Noise, Preset, Puf,
    Responses,
};
use puf_learn::{Lr, PaperLr};

fn device(design: &str, stages: usize) -> Device {
    Blueprint::new(design.parse().unwrap(), stages).device(1).unwrap()
}

fn crps(device: &Device, count: usize) -> CrpSet {
    device.measure(&Challenges::random(device.challenge_bits(), count, 2).unwrap(), Measurement::once(3)).unwrap()
}

fn control(samples: u64) -> Control {
    Control::seeded(4).with_budget(Budget::Samples(samples))
}

/// The set as a file with another order of bits stores it.
fn stored_as(order: BitOrder, set: CrpSet) -> CrpSet {
    let (challenges, responses) = set.into_parts();
    CrpSet::new(Mapping::from(order).apply(&challenges).unwrap(), responses).unwrap()
}

/// The default attack, with the design given or not.
fn attacked(design: Option<Design>, set: CrpSet, samples: u64) -> Evaluation<Mapped<Model>> {
    evaluate(&default_attack(design, Options::default()).unwrap(), set, &control(samples)).unwrap()
}

fn agreement(model: &impl Puf, device: &Device) -> f64 {
    let fresh = Challenges::random(device.challenge_bits(), 10_000, 99).unwrap();
    (model.eval_bits(&fresh).unwrap() ^ device.eval_bits(&fresh).unwrap()).count_zeros() as f64 / 1e4
}

fn coin_flips(count: usize, seed: u64) -> Bits {
    Challenges::random(1, count, !seed).unwrap().iter().map(|bit| bit[0]).collect()
}

#[test]
fn the_default_attack_finds_how_the_bits_are_stored() {
    let device = device("xor:3", 64);
    let (true_order, responses) = crps(&device, 30_000).into_parts();
    let reordered = [BitOrder::Reversed, BitOrder::BytesSwapped, BitOrder::ReversedInBytes]
        .map(|order| (Mapping::from(order), Mapping::from(order).apply(&true_order).unwrap()));
    let features = (Mapping { parity_features: true, ..Mapping::default() }, true_order.parity());
    for (mapping, stored) in reordered.into_iter().chain([features]) {
        let set = CrpSet::new(stored, responses.clone()).unwrap();
        let result = evaluate(&Modelling::lr(device.puf().design()), set, &control(500_000_000)).unwrap();
        assert_eq!(result.fitted.model.mapping, mapping);
        assert!(result.score.accuracy.estimate > 0.99);
    }
}

#[test]
fn a_biased_device_in_reverse_order_is_not_taken_for_a_partly_learnable_one() {
    let blueprint = Blueprint { resemblance: 0.8, ..Preset::PATTERN1.blueprint() };
    let set = stored_as(BitOrder::Reversed, crps(&blueprint.device(5).unwrap(), 100_000));
    let result = evaluate(&Modelling::lr(blueprint.design), set, &control(500_000_000)).unwrap();
    assert_eq!((result.fitted.mapping.order, result.score.verdict), (BitOrder::Reversed, Verdict::Modelled));
}

#[test]
fn on_random_responses_every_method_spends_its_budget_and_claims_nothing() {
    let set = CrpSet::new(Challenges::random(16, 3_000, 6).unwrap(), coin_flips(3_000, 7)).unwrap();
    // These three have tests of their own: one needs repeats, and two make a single pass.
    let searches = Method::ALL.iter().filter(|(_, name, _)| !["reliability", "lmn", "least-squares"].contains(name));
    for &(method, name, _) in searches.filter(|(method, ..)| method.missing_feature().is_none()) {
        let attack =
            ["ipuf:1,2", "arbiter"].iter().find_map(|design| method.attack(design.parse().unwrap()).ok()).unwrap();
        let result = evaluate(&attack, set.clone(), &control(1_500_000)).unwrap();
        assert_eq!(
            (result.score.verdict, result.fitted.effort.ending),
            (Verdict::NoAdvantage, Ending::OutOfBudget),
            "{name}"
        );
    }
}

/// Remembers every training pair, and answers 0 to any other challenge.
struct Cheat(RefCell<usize>);

struct Table(HashSet<u64>);

impl Puf for Table {
    fn challenge_bits(&self) -> usize {
        10
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        Ok(puf_core::pack(challenges.words().iter().map(|word| self.0.contains(word))).into())
    }
}

impl Attack for Cheat {
    type Model = Table;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Table>> {
        self.0.replace(train.len());
        let ones =
            train.responses().bits().unwrap()[0].iter_ones().map(|row| train.challenges().words()[row]).collect();
        Ok(Modelling::lr(Design::ARBITER).run(train, control)?.map(|_| Table(ones)))
    }
}

#[test]
fn repeated_challenges_never_leak_into_the_test_set() {
    let (challenges, truth) = (Challenges::random(10, 20_000, 8).unwrap(), coin_flips(1024, 9));
    let responses: Bits = challenges.words().iter().map(|&word| truth[word as usize]).collect();
    let cheat = Cheat(0.into());
    let result = evaluate(&cheat, CrpSet::new(challenges, responses).unwrap(), &control(1)).unwrap();
    assert_eq!(result.score.verdict, Verdict::NoAdvantage);
    assert_eq!(*cheat.0.borrow() as u64 + result.score.accuracy.count, 1024);
}

#[test]
fn a_perfect_model_of_a_noisy_device_meets_the_noise_ceiling() {
    let device = Blueprint { noise: Noise::Reliability(0.82), ..Blueprint::new(Design::Xor { chains: 2 }, 64) }
        .device(10)
        .unwrap();
    let read = |repeats| {
        device.measure(&Challenges::random(64, 20_000, 11).unwrap(), Measurement { repeats, ..Measurement::once(12) })
    };
    let (once, often) =
        (Score::of(&device, &read(1).unwrap()).unwrap(), Score::of(&device, &read(5).unwrap()).unwrap());
    assert_eq!((once.verdict, once.noise_ceiling, often.verdict), (Verdict::Modelled, None, Verdict::Modelled));
    assert!((often.noise_ceiling.unwrap().estimate - often.accuracy.estimate).abs() < 0.01);
}

#[test]
fn several_response_bits_mean_the_final_one_or_each() {
    let (device, attack) = (device("xor:2", 32), Modelling::lr(Design::Xor { chains: 2 }));
    let challenges = Challenges::random(32, 10_000, 13).unwrap();
    let named = device.puf().chain_responses(&challenges).unwrap();
    let unnamed = Responses::from_columns(vec![
        named.bits().unwrap()[2].clone(),
        Bits::repeat(true, 10_000),
        named.bits().unwrap()[0].clone(),
    ]);
    let attacked = |responses: &Responses, bit| {
        let result = evaluate_bits(
            &attack,
            CrpSet::new(challenges.clone(), responses.clone()).unwrap(),
            bit,
            &control(100_000_000),
        );
        let result = result.unwrap();
        assert!(result.attacked.iter().all(|(_, evaluation)| evaluation.score.accuracy.estimate > 0.97));
        (result.attacked.iter().map(|&(bit, _)| bit).collect::<Vec<_>>(), result.constant)
    };
    assert_eq!(attacked(&named, None), (vec![2], vec![]));
    assert_eq!(attacked(&named, Some(1)), (vec![1], vec![]));
    assert_eq!(attacked(&unnamed.unwrap(), None), (vec![0, 2], vec![(1, true)]));
}

#[test]
fn a_failure_for_lack_of_data_says_so() {
    let attack = Modelling::lr(Design::Xor { chains: 6 });
    let result = evaluate(&attack, crps(&device("xor:6", 64), 5_000), &control(1_000_000)).unwrap();
    assert!(result.crps_needed.is_some_and(|needed| needed > 50_000));
    let message = evaluate(&attack, crps(&device("xor:6", 64), 100), &control(1)).unwrap_err().to_string();
    assert_eq!(message, "100 distinct challenges are too few to judge a model; measure at least 200");
}

#[test]
fn splitting_works_over_any_learner_and_linearisation_falls_short() {
    let (device, control) = (device("ipuf:2,2", 32), control(300_000_000));
    let set = crps(&device, 30_000);
    let two = Design::Xor { chains: 2 };
    let published =
        evaluate(&Modelling::new(Splitting::new(PaperLr::new(2), PaperLr::new(2))), set.clone(), &control).unwrap();
    let ours = evaluate(&Modelling::new(Splitting::new(Lr::new(two), Lr::new(two))), set.clone(), &control).unwrap();
    assert!(published.score.accuracy.estimate > 0.94 && ours.score.accuracy.estimate > 0.94);
    assert_eq!(Model::from(published.fitted.model.inner).design(), Some(device.puf().design()));

    let options = Options {
        mapping: Some(Mapping::default()),
        stop: StopRule { runs: Some(4), accuracy: None },
        ..Options::default()
    };
    let linear = Method::Linearise { bias: true }.attack_on(Some(device.puf().design()), options).unwrap();
    assert!((0.6..0.9).contains(&evaluate(&linear, set, &control).unwrap().score.accuracy.estimate));
}

#[test]
fn a_sibling_is_partly_predicted_and_then_learned_from_few_crps() {
    let blueprint = Blueprint { routing: 0.97, ..Blueprint::new(Design::Xor { chains: 5 }, 64) };
    let [first, second]: [Device; 2] = blueprint.population(14, 2).unwrap().try_into().unwrap();
    let model = Modelling::lr(blueprint.design).run(&crps(&first, 100_000), &control(500_000_000)).unwrap().model;
    assert_eq!(Score::of(&model, &crps(&second, 10_000)).unwrap().verdict, Verdict::PartlyModelled);

    let with = |start| {
        let attack = Modelling { start, ..Modelling::lr(blueprint.design) };
        evaluate(&attack, crps(&second, 5_000), &control(20_000_000)).unwrap().score
    };
    assert_eq!(with(None).verdict, Verdict::NoAdvantage);
    assert!(with(Some(model)).accuracy.estimate > 0.93);
}

#[test]
fn stored_models_of_each_kind_answer_as_they_did_and_are_saved_unchanged() {
    let chain = |weights: &str| format!(r#"{{"design": "arbiter", "weights": [{weights}]}}"#);
    let (upper, lower) = (chain("[1.0, 0.0, 0.0]"), chain("[0.0, 1.0, 0.0, 0.0]"));
    let samples = [
        (
            "delay",
            r#"{"design": "ipuf:1,1@0", "weights": [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0]]}"#.into(),
            [0, 1, 0, 1],
        ),
        ("constant", r#"{"challenge_bits": 2, "response": true}"#.into(), [1, 1, 1, 1]),
        ("product", format!(r#"{{"chains": {}, "offset": 1.0}}"#, chain("[1.0, 1.0, 0.0]")), [0, 0, 1, 0]),
        (
            "split",
            format!(
                r#"{{"upper": {{"kind": "delay", "payload": {upper}}}, "lower": {{"kind": "delay", "payload": {lower}}}, "position": 1}}"#
            ),
            [0, 1, 0, 1],
        ),
    ];
    for (kind, payload, answers) in samples {
        let payload: serde_json::Value = serde_json::from_str(&payload).unwrap();
        let model = Model::from_payload(kind, payload.clone()).unwrap();
        let responses = model.eval_bits(&Challenges::from_words(2, [0, 1, 2, 3]).unwrap()).unwrap();
        assert!(responses.iter().map(|bit| i32::from(*bit)).eq(answers), "{kind}: {responses}");
        assert_eq!(model.to_payload().unwrap(), (kind.to_owned(), payload));
    }
    assert!(Model::from_payload("delay", serde_json::json!({"design": "xor:2", "weights": [[1.0, 2.0]]})).is_err());
}

#[test]
fn a_method_names_the_design_or_the_start_that_it_cannot_take() {
    let message = Method::SplitLr { bias: true }.attack(Design::ARBITER).err().unwrap().to_string();
    assert_eq!(message, "the method split-lr needs an Interpose PUF, not arbiter");
    let inner = DelayPuf::from_chains(Design::ARBITER, &[vec![1.0, 0.0]]).unwrap().into();
    let options = Options { start: Some(Mapped { mapping: Mapping::default(), inner }), ..Options::default() };
    assert!(Method::PaperLr { bias: true }.attack_on(Some(Design::ARBITER), options).is_err());
}
