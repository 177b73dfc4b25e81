//! A small part of the ladder benchmark, so that the CRPs and the work which each design takes cannot slip unseen.

use super::*;

const DEVICES: u64 = 5;

/// A seed gives another run on another processor, so one device may fail.
const MUST_FALL: usize = 4;

/// Fails unless most fresh devices are modelled to 97% within `millions` of samples each. That budget is about three
/// times what the slowest of them usually takes.
fn assert_falls(design: &str, count: usize, noise: Noise, is_given: bool, millions: u64) {
    let design: Design = design.parse().unwrap();
    let attack = default_attack(is_given.then_some(design), Options::default()).unwrap();
    let repeats = if noise == Noise::None { 1 } else { 11 };

    let result = |seed| {
        let device = Blueprint { noise, ..Blueprint::new(design, 64) }.device(seed).unwrap();
        let challenges = Challenges::random(64, count, seed).unwrap();
        let set = device.measure(&challenges, Measurement { repeats, ..Measurement::once(seed) }).unwrap();
        let fitted = attack.run(&set, &control(millions * 1_000_000)).unwrap();
        (agreement(&fitted.model, &device), fitted.effort.samples / 1_000_000)
    };
    let results: Vec<_> = (100..100 + DEVICES).map(result).collect();
    let fallen = results.iter().filter(|&&(agreement, _)| agreement >= 0.97).count();
    assert!(fallen >= MUST_FALL, "{design} from {count} CRPs, as agreement and millions of samples: {results:?}");
}

#[test]
fn xor_pufs_fall() {
    assert_falls("xor:4", 10_000, Noise::None, true, 8);
    assert_falls("xor:5", 40_000, Noise::None, true, 15);
    assert_falls("xor:6", 160_000, Noise::None, true, 200);
}

#[test]
fn interpose_pufs_fall() {
    assert_falls("ipuf:1,5", 75_000, Noise::None, true, 45);
    assert_falls("ipuf:5,5", 150_000, Noise::None, true, 45);
}

#[test]
fn both_fall_with_no_design_given() {
    assert_falls("xor:5", 80_000, Noise::None, false, 45);
    assert_falls("ipuf:4,4", 100_000, Noise::None, false, 140);
}

#[test]
fn repeated_readings_break_a_ten_xor() {
    assert_falls("xor:10", 100_000, Noise::ChainReliability(0.98), true, 35);
}
