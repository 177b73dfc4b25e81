//! The size of each run's network, and its cycle.
//!
//! No one size serves. A network with few spare units generalises best, and one with too few cannot hold the design: a
//! multiplexer PUF of 11 chains does best with 16 first-layer units, and one of 37 chains with about 100. So fresh runs
//! climb a ladder of sizes, and runs that resume a model widen it or rein it in.

use puf_core::seed::Rng;
use rand::Rng as _;

use super::{Inputs, train::Cycle};

/// The units of the first layer and of the two ReLU layers.
pub(super) type Widths = [usize; 3];

/// The widths of each rung, and the samples of its cycle. Each costs two to five times as much as the one before.
const LADDER: [(Widths, usize); 6] = [
    ([8, 16, 16], 1_000_000),
    ([16, 32, 32], 4_000_000),
    ([32, 32, 32], 8_000_000),
    ([64, 48, 32], 12_000_000),
    ([96, 64, 32], 20_000_000),
    ([160, 96, 32], 24_000_000),
];

/// The number of fresh runs after which every size has been tried.
pub(crate) const SIZES: usize = LADDER.len();

/// Each further climb of the ladder is half as long again as the first, up to this many times as long.
const MOST_STRETCH: f32 = 4.0;

/// The most passes over the training samples in a cycle. By then a small set has been learned by heart.
const MOST_EPOCHS: usize = 250;

/// The cycle of the first climb. At twice this step size, XORs of chains are often missed; at half, the search is slow.
/// Decay is light on the first layer, whose units must become sharp, and heavy above it, where it retires spare units.
const USUAL: Cycle = Cycle { samples: 0, step: 0.01, hold: 0.7, frozen: 0.0, first_decay: 0.015, decay: 0.1 };

/// A network and a cycle for one run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub widths: Widths,
    pub cycle: Cycle,
}

impl Plan {
    fn on_rung(rung: usize, stretch: f32, train: usize) -> Self {
        let (widths, samples) = LADDER[rung.min(SIZES - 1)];
        let samples = samples.min(MOST_EPOCHS.saturating_mul(train));
        Self { widths, cycle: Cycle { samples: (samples as f32 * stretch.min(MOST_STRETCH)) as usize, ..USUAL } }
    }

    /// The plan of fresh run number `attempt`, on `train` samples.
    pub fn fresh(attempt: usize, train: usize) -> Self {
        Self::on_rung(attempt % SIZES, 1.0 + 0.5 * (attempt / SIZES) as f32, train)
    }

    /// The plan of a run that resumes a model of these `widths`. Every other one goes a rung up.
    pub fn resumed(widths: &[usize], attempt: usize, train: usize) -> Self {
        let rung = rung_for(widths[0]) + usize::from(attempt.is_multiple_of(2));
        let mut plan = Self::on_rung(rung, 1.0, train);
        for (new, &old) in plan.widths.iter_mut().zip(widths) {
            *new = old.max(*new);
        }
        plan
    }

    /// The plan of a run whose first layer starts from `chains` known chains, with at least as many spare units.
    pub fn around_chains(chains: usize, attempt: usize, train: usize) -> Self {
        let mut plan = Self::on_rung(rung_for(2 * chains).max(1) + attempt % 3, 1.0, train);
        // The layers above must learn to join the chains first, or the chains would drift away meanwhile.
        plan.cycle.frozen = 0.1;
        plan
    }

    /// The same plan with other settings. They lean to smaller steps and more decay, which suit small or noisy sets.
    pub fn varied(mut self, rng: &mut Rng) -> Self {
        self.cycle.step *= rng.random_range(-1.0..0.3f32).exp2();
        self.cycle.first_decay *= rng.random_range(-1.0..2.0f32).exp2();
        self.cycle.decay *= rng.random_range(-1.0..1.5f32).exp2();
        self
    }

    /// A short cycle of small steps in which the first layer does not decay, and so sharpens. It gains up to half a point.
    pub fn finishing(first_width: usize, train: usize) -> Cycle {
        let samples = Self::on_rung(rung_for(first_width), 0.25, train).cycle.samples;
        Cycle { samples, step: 0.25 * USUAL.step, hold: 0.0, first_decay: 0.0, ..USUAL }
    }

    /// Roughly the nanoseconds that the plan takes on one core with AVX-512.
    pub fn nanoseconds(&self, inputs: Inputs, bits: usize) -> f64 {
        /// For each first-layer unit and 64 features, and for each weight above. Both were measured.
        const UNIT: f64 = 1.3;
        const WEIGHT: f64 = 0.023;
        let [first, second, third] = self.widths.map(|width| width as f64);
        let words = (inputs.families().len() * bits.div_ceil(64)) as f64;
        self.cycle.samples as f64 * (UNIT * first * words + WEIGHT * second * (first + third))
    }
}

/// The lowest rung whose first layer has this many units.
fn rung_for(units: usize) -> usize {
    LADDER.iter().position(|(widths, _)| widths[0] >= units).unwrap_or(SIZES - 1)
}
