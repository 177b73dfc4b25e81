//! The MLP as a caller sees it.

use puf_core::{BitOrder, Blueprint, Challenges, CrpSet, DelayPuf, Mapping, Puf, pack, seed};
use puf_learn::{
    Activation, Backend, Budget, Control, Dataset, Ending, Error, Fitted, Learner, Mlp, MlpModel, SoftPuf, StopRule,
};
use serde_json::json;

const ONE_RUN: StopRule = StopRule { accuracy: None, runs: Some(1) };

fn small() -> Mlp {
    Mlp { hidden: vec![8, 8], batch_size: 200, learning_rate: 0.01, max_epochs: 20, ..Mlp::paper() }
}

fn device(design: &str, bits: usize) -> DelayPuf {
    Blueprint::new(design.parse().unwrap(), bits).device(1).unwrap().puf().clone()
}

fn crps(puf: &DelayPuf, count: usize, seed: u64) -> CrpSet {
    puf.crps(&Challenges::random(puf.challenge_bits(), count, seed).unwrap()).unwrap()
}

fn data(puf: &DelayPuf, count: usize) -> Dataset {
    Dataset::new(&crps(puf, count, 2), 3).unwrap()
}

fn fit(mlp: &Mlp, data: &Dataset, start: Option<&MlpModel>, stop: StopRule) -> Fitted<MlpModel> {
    mlp.fit(data, start, stop, &Control::seeded(4).with_budget(Budget::Samples(20_000_000))).unwrap()
}

fn agreement(model: &MlpModel, puf: &DelayPuf) -> f64 {
    Dataset::new(&crps(puf, 5000, 99), 0).unwrap().all().accuracy(model).unwrap()
}

fn until(accuracy: f64) -> StopRule {
    StopRule { accuracy: Some(accuracy), runs: Some(1) }
}

#[test]
fn both_presets_learn_an_xor() {
    let puf = device("xor:2", 33);
    for mlp in [Mlp::paper(), Mlp::pypuf(4)] {
        assert!(agreement(&fit(&mlp, &data(&puf, 40_000), None, until(0.96)).model, &puf) > 0.94, "{mlp:?}");
    }
}

#[test]
fn ndarray_learns_or_is_refused_by_name() {
    let (puf, mlp) = (device("xor:2", 16), Mlp { backend: Backend::NdArray, ..small() });
    match mlp.fit(&data(&puf, 20_000), None, until(0.96), &Control::default()) {
        Ok(fitted) => assert!(cfg!(feature = "ndarray") && agreement(&fitted.model, &puf) > 0.94),
        Err(error) => assert!(!cfg!(feature = "ndarray") && error == Error::MissingBackend(Backend::NdArray)),
    }
}

#[test]
fn a_run_ends_at_its_target_and_goes_on_from_its_model() {
    let data = data(&device("xor:2", 65), 30_000);
    let rough = fit(&Mlp { learning_rate: 0.001, ..small() }, &data, None, until(0.65));
    assert!((0.65..0.95).contains(&rough.validation_accuracy), "{}", rough.validation_accuracy);
    let one_epoch = Mlp { max_epochs: 1, learning_rate: 0.0003, ..small() };
    assert!(fit(&one_epoch, &data, None, ONE_RUN).validation_accuracy < 0.65);
    assert!(fit(&one_epoch, &data, Some(&rough.model), ONE_RUN).validation_accuracy > rough.validation_accuracy);
}

#[test]
fn a_run_that_goes_astray_gives_its_best_model() {
    let data = data(&device("arbiter", 32), 10_000);
    let good = fit(&small(), &data, None, ONE_RUN);
    let wild = Mlp { learning_rate: 1.0, batch_size: 4, max_epochs: 1, ..small() };
    assert_eq!(fit(&wild, &data, Some(&good.model), ONE_RUN).model, good.model);
}

#[test]
fn only_a_nearly_perfect_model_is_complete() {
    let puf = device("arbiter", 16);
    assert_eq!(fit(&small(), &data(&puf, 40_000), None, ONE_RUN).effort.ending, Ending::Complete);
    let challenges = Challenges::random(16, 40_000, 2).unwrap();
    let noisy = pack(puf.eval_bits(&challenges).unwrap().iter().enumerate().map(|(i, bit)| *bit ^ (i % 25 == 0)));
    let noisy = Dataset::new(&CrpSet::new(challenges, noisy).unwrap(), 3).unwrap();
    assert_eq!(fit(&small(), &noisy, None, ONE_RUN).effort.ending, Ending::StopRule);
}

#[test]
fn patience_ends_a_run_on_random_responses() {
    let responses = pack((0..20_000).map(|row| seed::derive(5, &[row]) & 1 == 1));
    let data = Dataset::new(&CrpSet::new(Challenges::random(32, 20_000, 2).unwrap(), responses).unwrap(), 3);
    let fitted = fit(&Mlp { patience: 2, max_epochs: 500, ..small() }, &data.unwrap(), None, ONE_RUN);
    assert!((8..30).contains(&(fitted.effort.samples / 20_000)), "{:?}", fitted.effort);
    assert!(fitted.validation_accuracy < 0.6);
}

#[test]
fn weights_outvote_numbers() {
    let (puf, challenges) = (device("arbiter", 32), Challenges::random(32, 30_000, 2).unwrap());
    let wrong = |row: usize| !row.is_multiple_of(3);
    let responses = pack(puf.eval_bits(&challenges).unwrap().iter().enumerate().map(|(row, bit)| *bit ^ wrong(row)));
    let weights: Vec<f32> = (0..30_000).map(|row| if wrong(row) { 0.02 } else { 1.0 }).collect();
    let data = Dataset::weighted(&CrpSet::new(challenges, responses).unwrap(), &weights, 3).unwrap();
    assert!(agreement(&fit(&small(), &data, None, ONE_RUN).model, &puf) > 0.95);
}

#[test]
fn challenges_are_read_through_the_mapping() {
    let (puf, mapping) = (device("arbiter", 70), Mapping::from(BitOrder::Reversed));
    let challenges = Challenges::random(70, 20_000, 2).unwrap();
    let stored = CrpSet::new(mapping.apply(&challenges).unwrap(), puf.eval(&challenges).unwrap()).unwrap();
    let data = Dataset::new(&stored, 3).unwrap().mapped(mapping).unwrap();
    assert!(agreement(&fit(&small(), &data, None, ONE_RUN).model, &puf) > 0.95);
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let (data, mlp) = (data(&device("xor:3", 32), 5000), Mlp { max_epochs: 3, ..small() });
    let model = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let stop = StopRule { accuracy: None, runs: Some(4) };
        pool.install(|| mlp.fit(&data, None, stop, &Control::seeded(seed)).unwrap().model)
    };
    assert_eq!(model(1, 7), model(4, 7));
    assert_ne!(model(1, 7), model(1, 8));
}

#[test]
fn a_run_stops_within_a_batch_and_still_gives_a_model() {
    let (data, mlp) = (data(&device("arbiter", 32), 200_000), Mlp { batch_size: 1 << 20, ..small() });
    let control = Control::default().with_budget(Budget::Samples(20_000));
    let effort = mlp.fit(&data, None, StopRule::default(), &control).unwrap().effort;
    assert!(effort.samples < 21_000 + data.validation().len() as u64, "{effort:?}");
    control.cancel.cancel();
    assert_eq!(mlp.fit(&data, None, StopRule::default(), &control).unwrap().effort.ending, Ending::Cancelled);
}

#[test]
fn settings_out_of_range_are_refused() {
    let data = data(&device("arbiter", 32), 100);
    for (mlp, named) in [
        (Mlp { hidden: vec![], ..small() }, "hidden layers"),
        (Mlp { hidden: vec![4096; 2], ..small() }, "number of weights"),
        (Mlp::pypuf(0), "hidden layer"),
        (Mlp::pypuf(12), "number of weights"),
        (Mlp::pypuf(usize::MAX), "hidden layer"),
        (Mlp { learning_rate: f64::NAN, ..small() }, "learning rate"),
        (Mlp { batch_size: 0, ..small() }, "batch size"),
        (Mlp { tolerance: -1.0, ..small() }, "tolerance"),
        (Mlp { patience: 0, ..small() }, "patience"),
        (Mlp { max_epochs: 0, ..small() }, "epochs"),
    ] {
        let error = mlp.fit(&data, None, ONE_RUN, &Control::default()).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
    assert_eq!(Mlp::pypuf(11).check(128), Ok(()));
    let model = fit(&small(), &data, None, ONE_RUN).model;
    let other = Mlp { activation: Activation::Tanh, ..small() }.fit(&data, Some(&model), ONE_RUN, &Control::default());
    assert!(matches!(other, Err(Error::StartModel { .. })));
}

#[test]
fn predictions_agree_however_the_challenges_are_batched() {
    let model = fit(&small(), &data(&device("arbiter", 40), 2000), None, ONE_RUN).model;
    let challenges = Challenges::random(40, 3001, 5).unwrap();
    let all = model.expectation(&challenges).unwrap().to_vec();
    assert!(all.iter().all(|expectation| expectation.abs() <= 1.0));
    for rows in [0..0, 0..1, 63..128, 1000..3001, 0..3001] {
        let part = challenges.slice(rows.clone());
        assert_eq!(model.expectation(&part).unwrap().to_vec(), all[rows.clone()]);
        assert_eq!(model.eval_bits(&part).unwrap(), pack(all[rows].iter().map(|&expectation| expectation < 0.0)));
    }
    assert!(model.eval(&Challenges::random(41, 1, 5).unwrap()).is_err());
}

#[test]
fn a_saved_model_loads_exactly_and_a_damaged_one_is_refused() {
    let model = fit(&small(), &data(&device("arbiter", 8), 200), None, ONE_RUN).model;
    let saved = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_str::<MlpModel>(&saved.to_string()).unwrap(), model);
    for (place, value) in [
        ("/shape/challenge_bits", json!(9)),
        ("/shape/challenge_bits", json!(u64::MAX)),
        ("/shape/hidden/0", json!(u64::MAX)),
        ("/shape/hidden", json!([])),
        ("/shape/activation", json!("sigmoid")),
        ("/weights", json!([1.0])),
        ("/weights/3", json!(1e300)),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(serde_json::from_value::<MlpModel>(damaged).is_err(), "{place}");
    }
}
