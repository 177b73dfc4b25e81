//! A test for each fault of pypuf 3.2.1 that we know of, and for what its users have asked for.

use std::fs;

use puf_attacks::{Control, Features, Polynomial};
use puf_core::{
    Blueprint, Challenges, CrpSet, DelayPuf, Design, Device, Measurement, Noise, Puf, ndarray::array, pack,
};
use tempfile::TempDir;

use crate::{Parity, assert_near, json, number, text};

#[test]
fn data_written_as_zeros_and_ones_is_learned() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design xor:2 --crps 10k -o bits.csv");
    assert!(fs::read(folder.path().join("bits.csv")).unwrap().iter().all(|byte| b"01,\n".contains(byte)));
    assert!(number(&json(&folder, "attack bits.csv --design xor:2")["accuracy"]) > 0.97);
}

#[test]
fn data_with_repeats_is_learned() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design xor:2 --crps 10k --reliability 97 --repeats 5 -o repeats.npz");
    assert_eq!(json(&folder, "inspect repeats.npz")["repeats"], 5);
    assert!(number(&json(&folder, "attack repeats.npz --design xor:2")["accuracy"]) > 0.94);
}

#[test]
fn the_total_influence_of_a_one_bit_function_is_one() {
    let (dictator, challenges) = (Parity { bits: 64, of: vec![7] }, Challenges::random(64, 1000, 1).unwrap());
    let total = puf_metrics::total_influence(&dictator, &challenges).unwrap();
    assert_eq!([total.low, total.estimate, total.high], [1.0; 3]);
}

/// A flip negates the features up to its bit. If those carry a share `s` of the variance, the delays before and after
/// have a correlation of `1 - 2s`, and differ in sign with probability acos of that over π. pypuf documents 19.358.
#[test]
fn the_total_influence_of_an_arbiter_puf_follows_from_its_weights() {
    let weights: Vec<f64> = (1..=64).map(|i| f64::from(i).sin()).collect();
    let variance = |stages: usize| weights[..stages].iter().map(|weight| weight * weight).sum::<f64>();
    let expected: f64 = (1..=64).map(|k| (1.0 - 2.0 * variance(k) / variance(64)).acos() / std::f64::consts::PI).sum();
    let puf = DelayPuf::from_chains(Design::ARBITER, &[[weights, vec![0.0]].concat()]).unwrap();
    let total = puf_metrics::total_influence(&puf, &Challenges::random(64, 100_000, 1).unwrap()).unwrap();
    assert_near(total.estimate, expected, 0.2);
}

#[test]
fn an_lmn_coefficient_that_is_one_comes_out_as_one() {
    let crps = Parity { bits: 64, of: vec![7] }.crps(&Challenges::random(64, 5000, 1).unwrap()).unwrap();
    let (found, _) = Polynomial::fourier(&crps, Features::LINEAR, &Control::default()).unwrap();
    for (term, &coefficient) in found.terms().zip(&found.coefficients()[0]) {
        if term == [7] { assert_eq!(coefficient, 1.0) } else { assert_near(coefficient, 0.0, 0.06) }
    }
}

#[test]
fn a_one_five_interpose_puf_has_one_upper_chain_and_five_lower() {
    let device = Blueprint::new("ipuf:1,5".parse().unwrap(), 64).device(1).unwrap();
    assert_eq!((device.puf().upper().unwrap().dim(), device.puf().lower().dim()), ((1, 65), (5, 66)));
}

#[test]
fn interpose_position_zero_stays_zero() {
    let device = Blueprint::new("ipuf:1,2@0".parse().unwrap(), 64).device(1).unwrap();
    let [upper, lower] =
        [device.puf().upper().unwrap(), device.puf().lower()].map(|layer| DelayPuf::xor(layer.to_owned()).unwrap());
    let challenges = Challenges::random(64, 1000, 2).unwrap();
    let inserted = upper.eval_bits(&challenges).unwrap();
    let rows = challenges.iter().zip(inserted).map(|(bits, first)| [first].into_iter().chain(bits.iter().by_vals()));
    assert_eq!(device.eval(&challenges), lower.eval(&Challenges::from_rows(65, rows).unwrap()));
}

#[test]
fn reliability_falls_to_one_half_and_no_further() {
    let blueprint = Blueprint { noise: Noise::Noisiness(1000.0), ..Blueprint::new(Design::ARBITER, 64) };
    let (device, challenges): (Device, _) = (blueprint.device(1).unwrap(), Challenges::random(64, 50_000, 2).unwrap());
    for repeats in [2, 3, 17] {
        let crps = device.measure(&challenges, Measurement { repeats, ..Measurement::once(3) }).unwrap();
        assert_near(puf_metrics::reliability(crps.responses()).unwrap().estimate, 0.5, 0.01);
    }
}

#[test]
fn each_chain_has_its_delay_and_that_includes_the_bias() {
    let puf = DelayPuf::xor(array![[1.0, 2.0, 10.0], [4.0, -1.0, -0.5]]).unwrap();
    let delays = puf.delays(&Challenges::from_rows(2, [[false, false], [true, false]]).unwrap()).unwrap();
    for (&found, expected) in delays.iter().zip([13.0, 11.0, 2.5, -5.5]) {
        assert_near(found.into(), expected, 1e-4);
    }
}

#[test]
fn a_model_is_saved_and_predicts_again() {
    let folder = TempDir::new().unwrap();
    let challenges = Challenges::random(16, 2000, 1).unwrap();
    let crps = CrpSet::new(challenges.clone(), pack(challenges.iter().map(|bits| bits[3] ^ bits[9]))).unwrap();
    puf_io::write_crps(folder.path().join("pair.crp"), &crps).unwrap();
    assert_eq!(json(&folder, "attack pair.crp --method lmn -o model.json")["accuracy"], 1.0);
    let predicted = pack(text(&folder, "predict model.json pair.crp").lines().map(|line| line == "1"));
    assert_eq!(predicted, crps.responses().bits().unwrap()[0]);
}
