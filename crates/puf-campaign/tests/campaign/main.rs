//! Campaigns, through the public interface.

mod figures;
mod grouping;

use puf_campaign::{Campaign, Metrics, Settings};
use puf_core::seed;
use rand::Rng;

/// The bits of each reading, by device and condition.
type Readings = Vec<Vec<Vec<Vec<bool>>>>;

/// Cells that each have a bias of their own, and more noise under each later condition.
fn readings([devices, conditions, readings, bits]: [usize; 4], noise: f64, key: u64) -> Readings {
    let mut rng = seed::rng(key, &[]);
    let device = |_| {
        let cells: Vec<f64> = (0..bits).map(|_| rng.random_range(-1.0..1.0)).collect();
        let mut reading =
            |reach: f64| cells.iter().map(|cell| cell + reach * rng.random_range(-1.0..1.0) > 0.0).collect();
        (0..conditions)
            .map(|condition| (0..readings).map(|_| reading(noise * (1.0 + condition as f64 / 2.0))).collect())
            .collect()
    };
    (0..devices).map(device).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn distance(a: &[bool], b: &[bool]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| f64::from(a != b)))
}

/// The first reading breaks ties.
fn majority(readings: &[Vec<bool>]) -> Vec<bool> {
    let vote = |bit: usize| {
        let twice = 2 * readings.iter().filter(|reading| reading[bit]).count();
        twice > readings.len() || twice == readings.len() && readings[0][bit]
    };
    (0..readings[0].len()).map(vote).collect()
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

fn uniqueness(all: &Readings) -> f64 {
    let majorities: Vec<_> = all.iter().map(|device| majority(&device[0])).collect();
    mean(pairs(all.len()).map(|(a, b)| distance(&majorities[a], &majorities[b])))
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}
