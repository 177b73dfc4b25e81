//! The fast passes against a naive network in `f64`, the stored form, and whole fits.

use puf_core::{
    Bits, Blueprint, Challenges, CrpSet, Design, Puf,
    kernel::{Precision, TILE},
    pack, seed,
};
use rand::Rng;

use super::{
    Inputs, NetworkModel,
    layer::Layer,
    pass::{Pass, TRUST},
    start,
};
use crate::{Budget, Control, Dataset, Ending, Error, FULL_WEIGHT, Learner, Network, SoftPuf, StopRule};

const INPUTS: [Inputs; 3] = [Inputs::Parity, Inputs::Bits, Inputs::All];

/// The ±1 features of each challenge, from their definitions.
fn naive_features(inputs: Inputs, challenges: &Challenges) -> Vec<Vec<f64>> {
    let of_row = |bits: Vec<f64>| {
        let parity: Vec<f64> = (0..bits.len()).map(|i| bits[i..].iter().product()).collect();
        let pairs: Vec<f64> = (0..bits.len()).map(|i| bits[i..].iter().take(2).product()).collect();
        match inputs {
            Inputs::Parity => parity,
            Inputs::Bits => bits,
            Inputs::All => [parity, bits, pairs].concat(),
        }
    };
    challenges.iter().map(|row| of_row(row.iter().map(|bit| if *bit { -1.0 } else { 1.0 }).collect())).collect()
}

fn in_f64(model: &NetworkModel) -> Vec<Vec<f64>> {
    model.layers.iter().map(|layer| layer.weights.iter().map(|&weight| weight.into()).collect()).collect()
}

fn naive_expectation(layers: &[Vec<f64>], features: &[f64]) -> f64 {
    let mut values = features.to_vec();
    for (index, weights) in layers.iter().enumerate() {
        let answer = |row: &[f64]| {
            let sum = row.iter().zip(values.iter().chain(&[1.0])).map(|(weight, value)| weight * value).sum::<f64>();
            if index == 0 || index + 1 == layers.len() { sum.tanh() } else { sum.max(0.0) }
        };
        values = weights.chunks(values.len() + 1).map(answer).collect();
    }
    values[0]
}

/// A network in which no weight or bias is zero.
fn rough_network(bits: usize, inputs: Inputs, widths: [usize; 3]) -> NetworkModel {
    let mut rng = seed::rng(bits as u64, &[]);
    let mut model = start::random(bits, inputs, widths, &mut rng);
    for weight in model.layers.iter_mut().flat_map(|layer| &mut layer.weights) {
        *weight += rng.random_range(-0.1..0.1);
    }
    model
}

#[test]
fn predictions_equal_a_naive_network() {
    for inputs in INPUTS {
        for bits in [1, 7, 32, 64, 65, 130] {
            let model = rough_network(bits, inputs, [12, 8, 20]);
            let challenges = Challenges::random(bits, TILE + 45, 1).unwrap();
            let layers = in_f64(&model);
            for (features, &fast) in
                naive_features(inputs, &challenges).iter().zip(&model.expectation(&challenges).unwrap())
            {
                let naive = naive_expectation(&layers, features);
                assert!((naive - f64::from(fast)).abs() < 1e-3, "{inputs}, {bits} bits: {fast} for {naive}");
            }
        }
    }
}

#[test]
fn the_gradient_equals_finite_differences() {
    const NUDGE: f64 = 1e-6;
    for (inputs, bits) in INPUTS.into_iter().zip([70, 9, 20]) {
        let model = rough_network(bits, inputs, [8, 12, 4]);
        let challenges = Challenges::random(bits, TILE - 30, 1).unwrap();
        let mut rng = seed::rng(2, &[]);
        let labels: Vec<i8> = (0..challenges.len()).map(|_| rng.random_range(-FULL_WEIGHT..=FULL_WEIGHT)).collect();

        let mut gradients: Vec<_> =
            model.layers.iter().map(|layer| Layer::zeros(layer.units(), layer.inputs)).collect();
        let mut pass = Pass::new(&model);
        pass.set_weights(&model, |_| Precision::Full);
        pass.forward(&model, &challenges).unwrap();
        pass.backward(&model, &labels, &mut gradients);
        pass.drain_first_layer(&mut gradients[0]);

        let features = naive_features(inputs, &challenges);
        let trust = f64::from(TRUST);
        let likelihood = |layers: &[Vec<f64>]| -> f64 {
            let term = |(features, &label): (&Vec<f64>, &i8)| {
                let label = f64::from(label) / f64::from(FULL_WEIGHT);
                label.abs() * (trust * label.signum() * naive_expectation(layers, features)).ln_1p() / trust
            };
            features.iter().zip(&labels).map(term).sum()
        };
        let base = likelihood(&in_f64(&model));
        for (layer, gradient) in gradients.iter().enumerate() {
            let (mut error, mut size) = (0.0, 0.0);
            for (index, &fast) in gradient.weights.iter().enumerate() {
                let mut nudged = in_f64(&model);
                nudged[layer][index] += NUDGE;
                let slope = (likelihood(&nudged) - base) / NUDGE;
                error += (slope - f64::from(fast)).powi(2);
                size += slope * slope;
            }
            // The kernel rounds the first layer's slopes to bytes, which adds about 1% to the gradient's variance.
            let allowed = if layer == 0 { 0.02 } else { 1e-5 };
            assert!(error < allowed * size, "{inputs}, layer {layer}: {error} of {size}");
        }
    }
}

#[test]
fn a_widened_network_answers_as_before() {
    let narrow = rough_network(40, Inputs::Parity, [8, 8, 4]);
    let wide = start::widened(&narrow, Inputs::All, [16, 12, 8], &mut seed::rng(1, &[]));
    let challenges = Challenges::random(40, 300, 1).unwrap();
    let gap = narrow.expectation(&challenges).unwrap() - wide.expectation(&challenges).unwrap();
    assert_eq!(wide.widths(), [16, 12, 8]);
    assert!(gap.iter().all(|gap| gap.abs() < 1e-5));
}

/// The first unit is parity feature 1, which is challenge bit 1, and the output follows it.
const STORED: &str = r#"{
    "version": 1, "challenge_bits": 2, "inputs": "parity",
    "layers": [
        [[0.0, 3.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
        [[2.0, 0.0, 0.0, 0.0, 0.5]]
    ]
}"#;

#[test]
fn a_stored_network_predicts_and_is_saved_unchanged() {
    let model: NetworkModel = serde_json::from_str(STORED).unwrap();
    let responses = model.eval_bits(&Challenges::from_words(2, [0, 1, 2, 3]).unwrap()).unwrap();
    assert_eq!(responses, pack([false, false, true, true]));
    assert_eq!(serde_json::to_value(&model).unwrap(), serde_json::from_str::<serde_json::Value>(STORED).unwrap());
}

#[test]
fn a_damaged_network_is_refused() {
    let damages = [
        (r#""version": 1"#, r#""version": 2"#, "version"),
        (r#""challenge_bits": 2"#, r#""challenge_bits": 0"#, "challenge bits"),
        ("parity", "all", "weights of a unit"),
        ("[0.0, 3.0, 0.0], ", "", "size of a layer"),
        ("3.0", "3e30", "a weight"),
        ("0.5]]", "0.5], [0.0, 0.0, 0.0, 0.0, 0.0]]", "output layer"),
    ];
    for (sound, damaged, cause) in damages {
        let error = serde_json::from_str::<NetworkModel>(&STORED.replace(sound, damaged)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Three chains, of which the first chooses between the others.
fn multiplexer(challenges: &Challenges) -> Bits {
    let chain = |seed| Blueprint::new(Design::ARBITER, 32).device(seed).unwrap().eval_bits(challenges).unwrap();
    (chain(1) & chain(2)) | (!chain(1) & chain(3))
}

fn multiplexer_data(count: usize) -> Dataset {
    let challenges = Challenges::random(32, count, 4).unwrap();
    Dataset::new(&CrpSet::new(challenges.clone(), multiplexer(&challenges)).unwrap(), 5).unwrap()
}

#[test]
fn a_seed_gives_one_good_model_on_any_number_of_threads() {
    let data = multiplexer_data(20_000);
    let control = Control::seeded(6).with_budget(Budget::Samples(3_000_000));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Network::default().fit(&data, None, StopRule::default(), &control).unwrap())
    });
    assert_eq!((&one.model, one.effort.samples), (&three.model, three.effort.samples));
    let fresh = Challenges::random(32, 10_000, 7).unwrap();
    assert!((one.model.eval_bits(&fresh).unwrap() ^ multiplexer(&fresh)).count_ones() < 200);
}

#[test]
fn a_handful_of_samples_or_a_spent_budget_still_gives_a_model() {
    for (count, budget) in [(40, 50_000), (5_000, 0)] {
        let control = Control::default().with_budget(Budget::Samples(budget));
        let fitted = Network::default().fit(&multiplexer_data(count), None, StopRule::default(), &control).unwrap();
        assert_eq!(fitted.effort.ending, Ending::OutOfBudget);
        assert!(fitted.effort.samples < 2 * budget + 1_000);
    }
}

#[test]
fn a_start_on_other_inputs_is_refused() {
    let start = rough_network(32, Inputs::Bits, [8, 8, 8]);
    let fitted = Network::default().fit(&multiplexer_data(500), Some(&start), StopRule::default(), &Control::default());
    assert!(matches!(fitted, Err(Error::StartModel { .. })));
}
