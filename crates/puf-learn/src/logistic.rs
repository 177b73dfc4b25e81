//! Textbook logistic regression for one chain.

use puf_core::{Challenges, DelayPuf, Design, pack, seed};
use rand::Rng;

use crate::{
    Dataset, FULL_WEIGHT, Learner, Result, Run, Samples, Trial,
    linfa_bridge::{LINFA_PASSES, logistic_weights},
    polynomial::Linear,
};

/// The most feature values that are used: 262,144 samples of 64 stages. A pass over them takes some milliseconds.
const MAX_VALUES: usize = 1 << 24;

/// The most that linfa gets, since it cannot be interrupted: about a tenth of a second.
const LINFA_VALUES: usize = 1 << 19;

/// Newton's method has converged when a step promises to lower the summed loss by less than this.
const LEAST_GAIN: f64 = 1e-6;
const MAX_NEWTON_STEPS: usize = 100;

/// Conjugate gradients find a step's direction. They stop once the squared residual has fallen to this share.
const RESIDUAL_SHARE: f64 = 1e-2;
const MAX_INNER_STEPS: usize = 50;

/// A step is halved until it lowers the loss, at most so often.
const MAX_HALVINGS: i32 = 30;

/// L2-regularised logistic regression for an Arbiter PUF.
///
/// It minimises `Σ -log σ(r · w·Φ) + l2 · ‖w‖²`, with the bias left out of the penalty. The problem is convex, so a
/// starting model is not needed, and one run finds the optimum. linfa's L-BFGS fits the first 2¹⁹ feature values. It
/// cannot be interrupted, so Newton's method takes over for more, up to 2²⁴. [`crate::Lr`] has no such limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Logistic {
    /// The weight of the penalty, from 0 up. The default is 0.5.
    pub l2: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { l2: 0.5 }
    }
}

impl Learner for Logistic {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, _: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let l2 = puf_core::Error::check_range("l2", self.l2, 0.0..=1e12)?;
        let bits = data.all().bits();
        let objective = Objective::new(&data.train().slice(0..MAX_VALUES / bits), l2, run.seed)?;
        let first = objective.len().min(LINFA_VALUES / bits);
        let responses = &objective.responses[..first];
        // linfa refuses samples that all have one response.
        let starts_with_linfa = !run.is_over() && responses.iter().any(|&response| response != responses[0]);
        let mut log_odds = vec![0.0; bits + 1];
        if starts_with_linfa {
            log_odds = logistic_weights(&objective.features.slice(0..first), responses, l2)?;
            run.spend(LINFA_PASSES * first);
        }
        if !starts_with_linfa || first < objective.len() {
            log_odds = objective.minimise(log_odds, run)?;
        }
        // A chain has its bias last, and its expected response is tanh of half the log-odds.
        log_odds.rotate_left(1);
        let model = DelayPuf::from_chains(Design::ARBITER, &[log_odds.iter().map(|weight| weight / 2.0).collect()])?;
        Ok(Trial { complete: data.validation().is_mastered_by(&model)?, model })
    }
}

/// The loss on some samples. Weights are log-odds, with the bias first.
struct Objective {
    features: Challenges,
    /// `1 - 2 · response`.
    responses: Vec<f64>,
    l2: f64,
}

impl Objective {
    /// linfa takes no sample weights, so each sample is kept with the chance of its weight.
    fn new(samples: &Samples, l2: f64, seed: u64) -> Result<Self> {
        let mut rng = seed::rng(seed, &[]);
        let is_kept = |label: &i8| rng.random::<f32>() < f32::from(label.unsigned_abs()) / f32::from(FULL_WEIGHT);
        let kept = pack(samples.labels().iter().map(is_kept));
        let responses = kept.iter_ones().map(|row| f64::from(samples.labels()[row].signum())).collect();
        Ok(Self { features: samples.challenges()?.select(kept.iter_ones())?.parity(), responses, l2 })
    }

    fn len(&self) -> usize {
        self.responses.len()
    }

    fn loss(&self, weights: &[f64], log_odds: &[f64]) -> f64 {
        let of_sample = |(z, r): (&f64, &f64)| (-z * r).max(0.0) + (-z.abs()).exp().ln_1p();
        log_odds.iter().zip(&self.responses).map(of_sample).sum::<f64>() + self.l2 * dot(&weights[1..], &weights[1..])
    }

    /// `sums` plus the slope of the penalty at `weights`.
    fn with_penalty(&self, sums: Vec<f64>, weights: &[f64]) -> Vec<f64> {
        let mut slopes = moved(&sums, weights, 2.0 * self.l2);
        slopes[0] = sums[0];
        slopes
    }

    /// Truncated Newton steps, each of which lowers the loss. The run may end within any of them.
    fn minimise(&self, start: Vec<f64>, run: &mut Run<'_>) -> Result<Vec<f64>> {
        let linear = Linear::new(&self.features)?;
        let scored = |weights: Vec<f64>| {
            let log_odds = linear.values(&weights);
            (self.loss(&weights, &log_odds), weights, log_odds)
        };
        let (mut loss, mut weights, mut log_odds) = scored(start);
        // Without a penalty, the fit of a few samples can be so sure of itself that no weights are a better start.
        if loss > self.len() as f64 * std::f64::consts::LN_2 {
            (loss, weights, log_odds) = scored(vec![0.0; weights.len()]);
        }
        for steps in 0..MAX_NEWTON_STEPS {
            // A run that is over from the outset still owes a model, which one step gives.
            if steps > 0 && run.is_over() {
                break;
            }
            let expected: Vec<f64> = log_odds.iter().map(|z| (z / 2.0).tanh()).collect();
            let errors = expected.iter().zip(&self.responses).map(|(e, r)| (e - r) / 2.0).collect();
            let gradient = self.with_penalty(linear.sums(errors), &weights);
            let curvatures: Vec<f64> = expected.iter().map(|e| (1.0 - e * e) / 4.0).collect();
            let step = self.newton_step(&linear, &gradient, &curvatures, run);
            if -dot(&gradient, &step) < LEAST_GAIN {
                break;
            }
            let halvings = (0..MAX_HALVINGS).take_while(|&halvings| halvings == 0 || !run.is_over());
            let mut tried = halvings.map(|halvings| scored(moved(&weights, &step, 0.5f64.powi(halvings))));
            let Some(better) = tried.find(|(new_loss, ..)| *new_loss < loss) else { break };
            (loss, weights, log_odds) = better;
        }
        Ok(weights)
    }

    /// Roughly solves `Hessian · step = -gradient`, by conjugate gradients.
    fn newton_step(&self, linear: &Linear<'_>, gradient: &[f64], curvatures: &[f64], run: &mut Run<'_>) -> Vec<f64> {
        let mut step = vec![0.0; gradient.len()];
        let mut residual = moved(&step, gradient, -1.0);
        let mut direction = residual.clone();
        for _ in 0..MAX_INNER_STEPS {
            let weighted = linear.values(&direction).iter().zip(curvatures).map(|(z, c)| z * c).collect();
            let bent = self.with_penalty(linear.sums(weighted), &direction);
            run.spend(self.len());
            let before = dot(&residual, &residual);
            let length = before / dot(&direction, &bent);
            if !length.is_finite() {
                break;
            }
            step = moved(&step, &direction, length);
            residual = moved(&residual, &bent, -length);
            let after = dot(&residual, &residual);
            if after <= RESIDUAL_SHARE * dot(gradient, gradient) || run.is_over() {
                break;
            }
            direction = moved(&residual, &direction, after / before);
        }
        step
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `from + length · direction`.
fn moved(from: &[f64], direction: &[f64], length: f64) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, direction)| from + length * direction).collect()
}

#[cfg(test)]
mod tests {
    use puf_core::{Blueprint, Measurement, Noise};

    use super::*;
    use crate::{Control, run::Meter};

    #[test]
    fn newton_finds_the_optimum_that_linfa_finds() {
        let blueprint = Blueprint { noise: Noise::Reliability(0.9), ..Blueprint::new(Design::ARBITER, 16) };
        let challenges = Challenges::random(16, 2000, 1).unwrap();
        let crps = blueprint.device(2).unwrap().measure(&challenges, Measurement::once(3)).unwrap();
        let objective = Objective::new(Dataset::new(&crps, 4).unwrap().all(), 5.0, 6).unwrap();
        let theirs = logistic_weights(&objective.features, &objective.responses, 5.0).unwrap();
        let control = Control::default();
        let meter = Meter::new(&control);
        let ours = objective.minimise(vec![0.0; 17], &mut meter.run(0, 0, None, u64::MAX)).unwrap();
        assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-3), "{ours:?} {theirs:?}");
    }
}
