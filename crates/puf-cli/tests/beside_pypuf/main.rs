//! What a user of pypuf relies on. The files in `../pypuf` hold what pypuf 3.2.1 gave.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod metrics;
mod polynomials;
mod real;

use std::{
    fs,
    path::{Path, PathBuf},
};

use common::{assert_refused, json, number, text};
use puf_core::{Challenges, CrpSet, Puf, Responses, pack};
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pypuf").join(name)
}

fn stored_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(name)).unwrap()).unwrap()
}

fn stored_crps(name: &str) -> CrpSet {
    puf_io::read_crps(fixture(&format!("{name}.crps.npz"))).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// The XOR of some challenge bits.
struct Parity {
    bits: usize,
    of: Vec<usize>,
}

impl Puf for Parity {
    fn challenge_bits(&self) -> usize {
        self.bits
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        Ok(pack(challenges.iter().map(|bits| self.of.iter().fold(false, |sum, &bit| sum ^ bits[bit]))).into())
    }
}
