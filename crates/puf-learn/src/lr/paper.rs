//! Logistic regression on the product of delays, trained by RPROP: the LR of the literature.

use puf_core::{
    Challenges, DelayPuf, Design, Puf, Responses,
    kernel::{Precision, TILE},
    ndarray::{Array1, Axis},
    pack, seed,
};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use super::{check_start, engine::Engine, likelihood::Objective, weights::gain};
use crate::{Dataset, Learner, Result, Run, Samples, SoftPuf, Trial};

/// The most products of a weight and a feature between two looks at the clock: some tens of milliseconds.
const CHECK_PRODUCTS: usize = 1 << 28;

/// The XOR PUF learner that the published attacks use, for comparison with [`crate::Lr`], which is far stronger.
///
/// It minimises `Σ -log σ(r · Π D_i) + l2 · ‖w‖²` by full-batch RPROP from N(0,1) weights. Steps start at 1, grow by
/// 1.2 and shrink by 0.5, within 1e-4 and 10. It stops when the norm of a step is under 0.01.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PaperLr {
    /// The number of chains.
    pub chains: usize,
    /// Whether each chain has a bias weight; true by default. The original has none, and so fails on biased chains.
    pub bias: bool,
    /// The weight of the penalty, which leaves the biases out; 0 by default.
    pub l2: f64,
    /// The share of ones that the device gives in use, if the training set was drawn with another. The model's
    /// log-odds of a 1 are then moved by `logit(this) - logit(the training set's share)`.
    pub true_uniformity: Option<f64>,
    /// The most passes over the data; 10,000 by default.
    pub max_iterations: usize,
    /// The samples of one step. By default a step takes them all.
    pub batch_size: Option<usize>,
}

/// A model whose log-odds of a 0 are `offset + Π D_i`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProductModel {
    /// The chains. With no offset, they are the whole model.
    pub chains: DelayPuf,
    /// The correction for the training set's share of ones.
    pub offset: f64,
}

impl ProductModel {
    fn log_odds(&self, challenges: &Challenges) -> puf_core::Result<Array1<f64>> {
        let delays = self.chains.delays(challenges)?;
        Ok(delays.fold_axis(Axis(0), 1.0, |product, &delay| product * f64::from(delay)) + self.offset)
    }
}

impl Puf for ProductModel {
    fn challenge_bits(&self) -> usize {
        self.chains.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        if self.offset == 0.0 {
            return self.chains.eval(challenges);
        }
        Ok(pack(self.log_odds(challenges)?.iter().map(|&log_odds| log_odds < 0.0)).into())
    }
}

impl SoftPuf for ProductModel {
    fn expectation(&self, challenges: &Challenges) -> Result<Array1<f32>> {
        Ok(self.log_odds(challenges)?.mapv(|log_odds| (log_odds / 2.0).tanh() as f32))
    }
}

impl PaperLr {
    /// A learner of `chains` chains with biases, no penalty and no correction.
    pub fn new(chains: usize) -> Self {
        Self { chains, bias: true, l2: 0.0, true_uniformity: None, max_iterations: 10_000, batch_size: None }
    }

    fn offset(&self, train: &Samples) -> Result<f64> {
        let Some(share) = self.true_uniformity else { return Ok(0.0) };
        let logit = |share: f64| (share / (1.0 - share)).ln();
        let seen = (train.responses().count_ones() as f64 / train.len() as f64).clamp(1e-9, 1.0 - 1e-9);
        Ok(logit(seen) - logit(puf_core::Error::check_range("the true uniformity", share, 1e-6..=1.0 - 1e-6)?))
    }

    /// The gradient of the negated loss, or `None` if the run ended within the pass.
    fn gradient(
        &self,
        engine: &mut Engine,
        weights: &[Vec<f32>],
        train: &Samples,
        run: &mut Run<'_>,
    ) -> Option<Vec<f64>> {
        // Weights grow without bound on clean data, so the kernel gets unit chains and the product of their norms.
        let norms: Vec<f32> = weights.iter().map(|chain| gain(chain).max(1e-15)).collect();
        let units: Vec<Vec<f32>> =
            weights.iter().zip(&norms).map(|(chain, norm)| chain.iter().map(|w| w / norm).collect()).collect();
        let scale: f64 = norms.iter().map(|&norm| f64::from(norm)).product();
        engine.set_weights(&units, Precision::Medium);

        let mut sums = vec![vec![0.0; train.bits() + 1]; self.chains];
        let tiles_between_checks = (CHECK_PRODUCTS / (TILE * self.chains * train.bits())).clamp(1, 512);
        for tiles in (0..train.tiles() as u32).collect::<Vec<_>>().chunks(tiles_between_checks) {
            engine.add_gradient(train, tiles, Objective::Sigmoid { scale: scale.min(1e20) as f32 }, &mut sums);
            run.spend((tiles.len() * TILE).min(train.len()));
            if run.is_over() {
                return None;
            }
        }
        let mut gradient = Vec::new();
        for ((sums, chain), &norm) in sums.iter().zip(weights).zip(&norms) {
            let of_data = |i: usize| f64::from(sums[i]) * scale / f64::from(2.0 * norm);
            gradient.extend((0..train.bits()).map(|i| of_data(i) - 2.0 * self.l2 * f64::from(chain[i])));
            gradient.push(if self.bias { of_data(train.bits()) } else { 0.0 });
        }
        Some(gradient)
    }
}

/// Moves each weight by its own step in the direction of its gradient, and gives the norm of the move.
fn rprop<'a>(weights: impl Iterator<Item = &'a mut f32>, gradient: &[f64], memory: &mut [(f32, f64)]) -> f32 {
    let mut moved = 0.0;
    for ((weight, &slope), (step, last)) in weights.zip(gradient).zip(memory) {
        let (agreement, sign) = (slope * *last, f32::from(i8::from(slope > 0.0) - i8::from(slope < 0.0)));
        *step = (*step
            * if agreement > 0.0 {
                1.2
            } else if agreement < 0.0 {
                0.5
            } else {
                1.0
            })
        .clamp(1e-4, 10.0);
        // After a change of sign, the next gradient neither grows nor shrinks the step.
        *last = if agreement < 0.0 { 0.0 } else { sign.into() };
        *weight += sign * *step;
        moved += (sign * *step).powi(2);
    }
    moved.sqrt()
}

impl Learner for PaperLr {
    type Model = ProductModel;

    fn fit_once(&self, data: &Dataset, start: Option<&ProductModel>, run: &mut Run<'_>) -> Result<Trial<ProductModel>> {
        let (design, train, validation) = (Design::Xor { chains: self.chains }, data.train(), data.validation());
        design.check(train.bits())?;
        puf_core::Error::check_range("l2", self.l2, 0.0..=1e12)?;
        let (offset, mut rng) = (self.offset(&train)?, seed::rng(run.seed, &[]));
        let mut weights: Vec<Vec<f32>> = match start {
            None => (0..self.chains)
                .map(|_| StandardNormal.sample_iter(&mut rng).take(train.bits() + 1).collect())
                .collect(),
            Some(ProductModel { chains, .. }) => {
                check_start(design, train.bits(), chains)?;
                chains
                    .lower()
                    .outer_iter()
                    .map(|chain| chain.iter().map(|&w| w.clamp(-1e9, 1e9) as f32).collect())
                    .collect()
            }
        };
        weights.iter_mut().filter(|_| !self.bias).for_each(|chain| chain[train.bits()] = 0.0);
        let model = |weights: &[Vec<f32>]| -> Result<_> {
            let chains: Vec<Vec<f64>> = weights.iter().map(|chain| chain.iter().map(|&w| w.into()).collect()).collect();
            Ok(ProductModel { chains: DelayPuf::from_chains(design, &chains)?, offset })
        };

        let (mut engine, mut memory) =
            (Engine::new(design, train.bits()), vec![(1.0, 0.0); self.chains * (train.bits() + 1)]);
        let batch =
            puf_core::Error::check_range("the batch size", self.batch_size.unwrap_or(train.len()), 1..=usize::MAX)?;
        for first in (0..self.max_iterations).flat_map(|_| (0..train.len()).step_by(batch)) {
            if first == 0 && run.target.is_some() && run.reached(validation.accuracy(&model(&weights)?)?) {
                break;
            }
            match self.gradient(&mut engine, &weights, &train.slice(first..first + batch), run) {
                Some(gradient) if rprop(weights.iter_mut().flatten(), &gradient, &mut memory) >= 0.01 => {}
                _ => break,
            }
        }
        let model = model(&weights)?;
        Ok(Trial { complete: validation.is_mastered_by(&model)?, model })
    }
}
