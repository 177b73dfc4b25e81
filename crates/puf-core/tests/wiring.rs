//! Input transforms, feed-forward loops, stage delays and drift, each against a race that is run stage by stage.

mod circuits;

use proptest::{prelude::*, test_runner::RngSeed};
use puf_core::{
    Blueprint, Challenges, DelayPuf, Design, Drift, Loop, Measurement, Noise, Puf, Responses, Wiring, ndarray::Array2,
    seed, weights_from_delays,
};
use rand::{Rng, seq::index::sample};
use rand_distr::StandardNormal;

fn blueprint(design: &str, stages: usize) -> Blueprint {
    Blueprint::new(design.parse().unwrap(), stages)
}

fn rows(challenges: &Challenges) -> Vec<Vec<bool>> {
    challenges.iter().map(|row| row.iter().by_vals().collect()).collect()
}

/// One chain's answer. `noise` is given the share of the stages before each arbiter.
fn race(weights: &[f64], loops: &[Loop], inputs: &[bool], mut noise: impl FnMut(f64) -> f64) -> bool {
    let (stages, mut inputs, mut delays) = (weights.len() - 1, inputs.iter(), vec![0.0]);
    for stage in 0..stages {
        let crossed = match loops.iter().find(|one| usize::from(one.to) == stage) {
            Some(one) => delays[usize::from(one.from)] + noise(f64::from(one.from) / stages as f64) < 0.0,
            None => *inputs.next().unwrap(),
        };
        delays.push((delays[stage] + weights[stage]) * if crossed { -1.0 } else { 1.0 });
    }
    delays[stages] + weights[stages] + noise(1.0) < 0.0
}

fn disagreement(a: &Responses, b: &Responses) -> f64 {
    (a.bits().unwrap()[0].clone() ^ &b.bits().unwrap()[0]).count_ones() as f64 / a.len() as f64
}

fn lengths() -> impl Strategy<Value = usize> {
    prop_oneof![2..70usize, 120..135usize, 250..330usize, Just(1024)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn feed_forward_chains_answer_as_the_race_does(bits in lengths(), seed: u64) {
        let mut rng = seed::rng(seed, &[]);
        let mut loops_of = |count: usize| -> Vec<Loop> {
            let feeds = sample(&mut rng, bits + count - 1, count).into_iter().map(|to| to as u16 + 1);
            feeds.collect::<Vec<_>>().into_iter().map(|to| Loop { from: rng.random_range(1..=to), to }).collect()
        };
        let loops = [loops_of(2), loops_of(0), loops_of(5)];
        let device = Blueprint::wired(Wiring::feed_forward(bits, &loops).unwrap()).device(seed).unwrap();
        let (challenges, chains) = (Challenges::random(bits, 300, seed).unwrap(), device.puf().chains());
        let xor = |row: &Vec<bool>| (0..3).fold(false, |sum, i| sum ^ race(&chains[i], &loops[i], row, |_| 0.0));
        prop_assert!(device.eval_bits(&challenges).unwrap().iter().by_vals().eq(rows(&challenges).iter().map(xor)));
    }

    #[test]
    fn xor_gates_answer_as_the_race_does(bits in lengths(), stages in lengths(), seed: u64) {
        let mut rng = seed::rng(seed, &[]);
        let mut gate = || (0..rng.random_range(0..4)).map(|_| rng.random_range(0..bits)).collect::<Vec<_>>();
        let inputs: Vec<Vec<_>> = (0..2).map(|_| (0..stages).map(|_| gate()).collect()).collect();
        let device = Blueprint::wired(Wiring::xor_gates(bits, &inputs).unwrap()).device(seed).unwrap();
        let (challenges, chains) = (Challenges::random(bits, 300, seed).unwrap(), device.puf().chains());
        let chain = |i: usize, row: &[bool]| {
            let driven: Vec<_> = inputs[i].iter().map(|gate| gate.iter().fold(false, |sum, &bit| sum ^ row[bit])).collect();
            race(&chains[i], &[], &driven, |_| 0.0)
        };
        let expected = rows(&challenges).into_iter().map(|row| chain(0, &row) ^ chain(1, &row));
        prop_assert!(device.eval_bits(&challenges).unwrap().iter().by_vals().eq(expected));
        let stored: DelayPuf = serde_json::from_str(&serde_json::to_string(device.puf()).unwrap()).unwrap();
        prop_assert_eq!(&stored, device.puf());
    }

    #[test]
    fn weights_from_stage_delays_say_which_signal_arrives_first(stages in 1..70usize, seed: u64) {
        let mut rng = seed::rng(seed, &[]);
        let delays = Array2::from_shape_simple_fn((stages, 4), || rng.random_range(90.0..110.0));
        let puf = DelayPuf::from_chains(Design::ARBITER, &[weights_from_delays(delays.view()).unwrap().to_vec()]).unwrap();
        let challenges = Challenges::random(stages, 100, seed).unwrap();
        for (row, &difference) in rows(&challenges).iter().zip(&puf.delays(&challenges).unwrap()) {
            let (top, bottom) = row.iter().zip(delays.outer_iter()).fold((0.0, 0.0), |(top, bottom), (&crossed, paths)| {
                if crossed { (bottom + paths[3], top + paths[2]) } else { (top + paths[0], bottom + paths[1]) }
            });
            prop_assert!((top - bottom - f64::from(difference)).abs() < 1e-3);
        }
    }
}

#[test]
fn noise_reaches_the_arbiters_of_loops() {
    let device = Blueprint { noise: Noise::Sigma(0.8), ..blueprint("ff:1@10-30,20-40,30-50", 64) }.device(1).unwrap();
    let (challenges, puf) = (Challenges::random(64, 60_000, 2).unwrap(), device.puf());
    let (clean, weights, mut rng) = (puf.eval(&challenges).unwrap(), puf.chains().remove(0), seed::rng(3, &[]));
    let mut noise = |share: f64| 0.8 * share.sqrt() * rng.sample::<f64, _>(StandardNormal);
    let by_hand =
        rows(&challenges).into_iter().map(|row| race(&weights, puf.wiring().unwrap().loops(0), &row, &mut noise));
    let expected = disagreement(&puf_core::pack(by_hand).into(), &clean);
    let found = disagreement(device.measure(&challenges, Measurement::once(4)).unwrap().responses(), &clean);
    // The last arbiter alone would flip 3.1%.
    assert!(expected > 0.05 && (found - expected).abs() < 0.005, "{found} against {expected}");
}

#[test]
fn a_loop_that_no_chain_could_have_is_refused() {
    let built = |design: &str| design.parse().and_then(|design| Blueprint::new(design, 64).device(0));
    assert!(built("ff:1@32-64").is_ok());
    for design in ["ff:1@32-65", "ff:1@0-8", "ff:1@40-30", "ff:1@8-30,9-30", "ff:1", "ff:1@", "ff:0@8-9"] {
        assert!(built(design).is_err(), "{design}");
    }
}

#[test]
fn each_lightweight_output_is_the_xor_of_its_chains_with_or_without_noise() {
    let device = Blueprint { noise: Noise::Sigma(1.0), ..blueprint("lightweight:5,3,2,2", 32) }.device(1).unwrap();
    let challenges = Challenges::random(32, 700, 2).unwrap();
    let noisy = device.measure(&challenges, Measurement { chains: true, ..Measurement::once(3) }).unwrap();
    for responses in [&device.puf().chain_responses(&challenges).unwrap(), noisy.responses()] {
        let votes = responses.bits().unwrap();
        assert_eq!((votes.len(), responses.final_bit()), (8, None));
        for (bit, [a, b]) in [[2, 3], [3, 4], [4, 0]].into_iter().enumerate() {
            assert_eq!(votes[5 + bit], votes[a].clone() ^ &votes[b]);
        }
    }
    let each: Vec<_> = device.puf().each_output().iter().map(|puf| puf.eval_bits(&challenges).unwrap()).collect();
    assert_eq!(each, device.eval(&challenges).unwrap().bits().unwrap());
}

#[test]
fn no_two_chains_of_a_permutation_puf_put_a_bit_in_the_same_place() {
    let wiring = Wiring::of("permutation:6".parse().unwrap(), 64).unwrap().unwrap();
    let single_bits = Challenges::from_words(64, (0..64).map(|bit| 1 << bit).collect::<Vec<u64>>()).unwrap();
    let mut taken = single_bits.words().to_vec();
    for chain in 0..6 {
        let places = wiring.inputs(chain, &single_bits).unwrap();
        assert_eq!(places.words().iter().fold(0, |all, place| all ^ place), u64::MAX);
        taken.iter_mut().zip(places.words()).for_each(|(taken, place)| *taken |= place);
    }
    assert!(taken.iter().all(|places| places.count_ones() == 7));
}

#[test]
fn one_flipped_bit_changes_half_of_the_inputs_of_a_random_transformation() {
    let wiring = Wiring::of("random:2".parse().unwrap(), 100).unwrap().unwrap();
    let near = Challenges::from_rows(100, (0..101).map(|flipped| (0..100).map(move |bit| bit == flipped))).unwrap();
    let inputs = [0, 1].map(|chain| rows(&wiring.inputs(chain, &near).unwrap()));
    let distance = |a: &Vec<bool>, b: &Vec<bool>| a.iter().zip(b).filter(|(a, b)| a != b).count();
    for other in inputs[0][..100].iter().chain(&inputs[1]) {
        assert!((30..=70).contains(&distance(other, &inputs[0][100])));
    }
}

#[test]
fn every_design_is_read_back_from_its_name_and_from_its_stored_form() {
    for name in ["ff:2@8-16,4-33", "lightweight:3", "lightweight:4,2,3,1", "permutation:2", "random:2", "br:1"] {
        let puf = blueprint(name, 32).device(1).unwrap().puf().clone();
        assert_eq!(puf.design().to_string(), name);
        assert_eq!(serde_json::from_str::<DelayPuf>(&serde_json::to_string(&puf).unwrap()).unwrap(), puf);
    }
    let function = Wiring::from_fn(8, 8, 1, |_, challenge, inputs| inputs[0] = !challenge[0]).unwrap();
    assert!(serde_json::to_string(Blueprint::wired(function).device(1).unwrap().puf()).is_err());
}

#[test]
fn stored_wirings_of_version_1_keep_their_meaning() {
    let stored = |wiring: &str, weights: &str| {
        let text = format!(
            r#"{{"design":"custom:1","weights":[{weights}],"wiring":{{"version":1,"challenge_bits":2,{wiring}}}}}"#
        );
        let puf: DelayPuf = serde_json::from_str(&text).unwrap();
        assert_eq!(serde_json::to_string(&puf).unwrap(), text);
        puf.eval_bits(&Challenges::from_words(2, [0, 1, 2, 3]).unwrap()).unwrap()
    };
    assert_eq!(stored(r#""inputs":[[[0,1],1]]"#, "[1.0,0.0,0.0]"), puf_core::pack([false, true, false, true]));
    assert_eq!(stored(r#""loops":[[[1,2]]]"#, "[1.0,0.0,0.0,0.0]"), puf_core::pack([false, false, true, true]));
}

#[test]
fn chain_reliability_is_that_of_each_chain_with_steady_inputs() {
    let sigma =
        |design| Blueprint { noise: Noise::ChainReliability(0.98), ..blueprint(design, 64) }.device(1).unwrap().sigma();
    // A chain's delay has a deviation of about 8, and noise flips a share atan(sigma / 8) / π of its readings.
    for design in ["xor:10", "ipuf:10,10"] {
        assert!((sigma(design) / 8.0 / (0.02 * std::f64::consts::PI).tan() - 1.0).abs() < 0.08, "{design}");
    }
}

#[test]
fn responses_drift_with_the_distance_from_nominal_conditions_and_repeat_there() {
    let challenges = Challenges::random(256, 50_000, 2).unwrap();
    let at = |celsius, supply| {
        let drift = Drift { celsius, supply, ..Drift::default() };
        Blueprint { drift, ..blueprint("arbiter", 256) }.device(1).unwrap().eval(&challenges).unwrap()
    };
    let nominal = blueprint("arbiter", 256).device(1).unwrap().eval(&challenges).unwrap();
    assert_eq!((at(25.0, 1.0), at(85.0, 1.0)), (nominal.clone(), at(85.0, 1.0)));
    for (celsius, supply, moved) in [(85.0, 1.0, 0.12f64), (-5.0, 1.0, 0.06), (25.0, 0.9, 0.1), (85.0, 1.09, 0.15)] {
        let expected = moved.atan() / std::f64::consts::PI;
        assert!((disagreement(&at(celsius, supply), &nominal) / expected - 1.0).abs() < 0.2, "{celsius} °C, {supply}");
    }
}
