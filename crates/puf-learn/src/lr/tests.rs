//! Each objective's gradient against finite differences of its formula.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use puf_core::{
    Bits, Challenges, Design,
    kernel::{Precision, TILE},
    seed,
};

use super::{
    engine::Engine,
    likelihood::Objective,
    weights::{Weights, set_gain},
};
use crate::{FULL_WEIGHT, Samples};

/// The ±1 parity features of each challenge, and then the constant 1.
fn features(challenges: &Challenges) -> Vec<Vec<f64>> {
    let of_row = |bits: Vec<f64>| (0..=bits.len()).map(|i| bits[i..].iter().product()).collect();
    challenges.iter().map(|row| of_row(row.iter().map(|bit| if *bit { -1.0 } else { 1.0 }).collect())).collect()
}

/// An objective as [`Objective`] states it, with every interposed bit really inserted.
struct Naive {
    objective: Objective,
    upper_chains: usize,
    labels: Vec<f64>,
    upper_features: Vec<Vec<f64>>,
    /// Those of the lower layer: one list, or one for each value of the interposed bit.
    lower_features: Vec<Vec<Vec<f64>>>,
}

impl Naive {
    fn new(objective: Objective, design: Design, samples: &Samples) -> Self {
        let challenges = samples.challenges().unwrap();
        let given = |at, bit| features(&challenges.interpose(at, &Bits::repeat(bit, challenges.len())).unwrap());
        Self {
            objective,
            upper_chains: design.upper_chains(),
            labels: samples.labels().iter().map(|&label| f64::from(label) / f64::from(FULL_WEIGHT)).collect(),
            upper_features: features(&challenges),
            lower_features: match design.position(challenges.bits()) {
                None => vec![features(&challenges)],
                Some(at) => vec![given(at, false), given(at, true)],
            },
        }
    }

    fn value(&self, chains: &[Vec<f64>]) -> f64 {
        (0..self.labels.len()).map(|row| self.term(chains, row)).sum()
    }

    fn term(&self, chains: &[Vec<f64>], row: usize) -> f64 {
        let delays = |chains: &[Vec<f64>], features: &[f64]| -> Vec<f64> {
            chains.iter().map(|chain| chain.iter().zip(features).map(|(weight, x)| weight * x).sum()).collect()
        };
        let (upper, lower) = chains.split_at(self.upper_chains);
        let upper = delays(upper, &self.upper_features[row]);
        let lower: Vec<_> = self.lower_features.iter().map(|features| delays(lower, &features[row])).collect();

        let soft = |delays: &[f64]| -> f64 {
            delays.iter().map(|delay| delay.clamp(-1.0, 1.0)).map(|x| 1.5 * x - 0.5 * x.powi(3)).product()
        };
        let chance_of_zero = (1.0 + soft(&upper)) / 2.0;
        let expected = chance_of_zero * soft(&lower[0]) + (1.0 - chance_of_zero) * soft(&lower[lower.len() - 1]);
        let (weight, response) = (self.labels[row].abs(), self.labels[row].signum());
        let unweighted = match self.objective {
            Objective::Log { trust } => (f64::from(trust) * response * expected).ln_1p(),
            Objective::Squared { shrink } => response * expected - f64::from(shrink) * expected.powi(2) / 2.0,
            Objective::Sigmoid { scale } => {
                -(-f64::from(scale) * response * lower[0].iter().product::<f64>()).exp().ln_1p()
            }
            Objective::Bump => {
                let bump = |delay: &f64| (1.0 - delay * delay).max(0.0).powi(2);
                response * upper.iter().chain(lower.iter().flatten()).map(bump).sum::<f64>()
            }
        };
        weight * unweighted
    }

    /// The constant by which the engine's gradient falls short of the true one. Steps have a set length, so it is idle.
    fn factor(&self) -> f64 {
        match self.objective {
            Objective::Log { trust } => 1.5 * f64::from(trust),
            Objective::Squared { .. } => 1.5,
            Objective::Sigmoid { scale } => f64::from(scale) / 2.0,
            Objective::Bump => 4.0,
        }
    }

    fn gradient(&self, chains: &[Vec<f32>]) -> Vec<Vec<f64>> {
        const NUDGE: f64 = 1e-6;
        let chains: Vec<Vec<f64>> =
            chains.iter().map(|chain| chain.iter().map(|&weight| weight.into()).collect()).collect();
        let value = self.value(&chains);
        let slope = |chain: usize, index: usize| {
            let mut nudged = chains.clone();
            nudged[chain][index] += NUDGE;
            (self.value(&nudged) - value) / NUDGE / self.factor()
        };
        (0..chains.len()).map(|chain| (0..chains[chain].len()).map(|index| slope(chain, index)).collect()).collect()
    }
}

fn check_gradient(
    objective: Objective,
    design: Design,
    stages: usize,
    gain: f32,
    seed: u64,
) -> Result<(), TestCaseError> {
    let mut rng = seed::rng(seed, &[]);
    let challenges = Challenges::random(stages, TILE + 40, seed).unwrap();
    let label = |row: &[u64]| (seed::hash(seed, row) as i8).max(-FULL_WEIGHT);
    let samples = Samples::new(challenges.clone(), challenges.rows().map(label).collect()).unwrap();
    let mut weights = Weights::random(design, stages, &mut rng);
    weights.chains.iter_mut().for_each(|chain| set_gain(chain, gain));

    let mut engine = Engine::new(design, stages);
    let mut fast: Vec<Vec<f32>> = weights.chains.iter().map(|chain| vec![0.0; chain.len()]).collect();
    engine.set_weights(&weights.chains, Precision::Full);
    engine.add_gradient(&samples, &[0, 1], objective, &mut fast);

    for (fast, naive) in fast.iter().zip(Naive::new(objective, design, &samples).gradient(&weights.chains)) {
        let error: f64 = fast.iter().zip(&naive).map(|(&fast, naive)| (f64::from(fast) - naive).powi(2)).sum();
        let size: f64 = naive.iter().map(|slope| slope * slope).sum();
        // The kernel rounds slopes to bytes, which adds about 1% to a gradient's variance.
        prop_assert!(error < 0.04 * size, "{objective:?}: a squared error of {error} in {size}");
    }
    Ok(())
}

/// An XOR or Interpose design, with the bit interposed anywhere up to the very end, and its stages.
fn designs() -> impl Strategy<Value = (Design, usize)> {
    (0..3usize, 1..4usize, 16..70usize, 0..8usize).prop_map(|(upper, lower, stages, sevenths)| match upper {
        0 => (Design::Xor { chains: lower }, stages),
        _ => (Design::Interpose { upper, lower, position: Some(stages * sevenths / 7) }, stages),
    })
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_likelihood_has_its_gradient((design, stages) in designs(), gain in 0.4..1.5f32, seed: u64) {
        check_gradient(Objective::Log { trust: 0.98 }, design, stages, gain, seed)?;
    }

    #[test]
    fn the_exploring_objective_has_its_gradient((design, stages) in designs(), shrink in -2.0..4.0f32, seed: u64) {
        check_gradient(Objective::Squared { shrink }, design, stages, 0.48, seed)?;
    }

    #[test]
    fn the_published_objective_has_its_gradient(chains in 1..5usize, stages in 16..70usize, scale in 0.5..3.0f32, seed: u64) {
        check_gradient(Objective::Sigmoid { scale }, Design::Xor { chains }, stages, 1.0, seed)?;
    }

    #[test]
    fn the_bump_has_its_gradient((design, stages) in designs(), gain in 0.6..3.0f32, seed: u64) {
        check_gradient(Objective::Bump, design, stages, gain, seed)?;
    }
}
