//! One run of the LR learner: explore, sharpen, and mend what is still wrong.

use puf_core::{DelayPuf, Design, seed, seed::Rng};
use rand::{Rng as _, RngCore, seq::SliceRandom};

use super::{
    descent::Descent,
    engine::Fit,
    explore::{Recipe, explore, natural_memory},
    interpose,
    refine::{max_gain, sharpen},
    weights::{Weights, cosine, gain, lean, randomise},
};
use crate::{Dataset, Result, Run, Samples, residuals};

/// Checks during a run use this many samples at most, to stay cheap.
const CHECK_SAMPLES: usize = 2048;

/// Repairs in a row that may fail before the run ends.
const PATIENCE: usize = 3;

/// A model that makes over this share of the baseline's errors on the validation set is not worth a closer look.
const MOST_ERRORS: f64 = 0.7;

/// A sharp model that makes under this share of those errors is not searched for a pattern. Most of its errors come from
/// weights that the finishing stage has yet to settle.
const NEGLIGIBLE: f64 = 0.14;

/// Noise blunts all chains alike. A chain whose gain is under this share of another's stands in for something else.
const LEAST_GAIN: f32 = 0.4;

/// A model and how it did.
pub(crate) struct Candidate {
    pub weights: Weights,
    pub complete: bool,
    fit: Fit,
}

impl Candidate {
    /// See [`Fit::correlation`]. It is 0 if the attempt found no foothold.
    pub fn correlation(&self) -> f32 {
        self.fit.correlation
    }

    /// Whether `run` should look no further.
    pub fn ends(&self, run: &Run<'_>) -> bool {
        run.is_over() || run.reached(self.fit.accuracy.into())
    }
}

pub(crate) struct Attempt<'a, 'r> {
    design: Design,
    data: &'a Dataset,
    train: Samples,
    validation: Samples,
    recipe: Recipe,
    rng: Rng,
    run: &'a mut Run<'r>,
}

impl<'a, 'r> Attempt<'a, 'r> {
    pub fn new(design: Design, data: &'a Dataset, run: &'a mut Run<'r>) -> Self {
        let (train, mut rng) = (data.train(), seed::rng(run.seed, &[]));
        let recipe = Recipe::new(design, &train, run.attempt, &mut rng);
        // A handful of validation samples cannot steer a run, and the training samples of so small a set can.
        let validation =
            if data.validation().len() < 100 { train.clone() } else { data.validation().slice(0..CHECK_SAMPLES) };
        Self { design, data, train, validation, recipe, rng, run }
    }

    /// Fits from random weights, and repairs the result.
    pub fn fresh(mut self) -> Result<Candidate> {
        let best = self.first_fit()?;
        if best.correlation() == 0.0 { Ok(best) } else { self.mend(best) }
    }

    /// Fits from random weights.
    pub fn first_fit(&mut self) -> Result<Candidate> {
        let stages = self.train.stages();
        // Until the lower layer is known, a product of upper chains has nothing to go by, and one chain does as well.
        // Now and then the lower layer is sought as a plain XOR PUF, which needs no interpose position.
        let sought = match self.design {
            Design::Interpose { lower, .. } if self.run.attempt % 4 == 3 => Design::Xor { chains: lower },
            Design::Interpose { lower, position, .. } => Design::Interpose { upper: 1, lower, position },
            design => design,
        };
        let weights = Weights::random(sought, stages, &mut self.rng);
        let mut descent = self.descent(weights);
        let found = explore(&mut descent, &self.train, &self.validation, self.recipe, self.run);
        if !found {
            let weights = self.completed(descent.weights, false)?;
            return Ok(Candidate { weights, complete: false, fit: Fit::default() });
        }
        let mut best = self.sharpened(descent.weights);
        if sought != self.design {
            let weights = self.completed(best.weights, true)?;
            best = self.sharpened(weights);
        }
        Ok(best)
    }

    /// Fits from given weights.
    pub fn resume(mut self, weights: Weights) -> Result<Candidate> {
        let best = self.sharpened(weights);
        self.mend(best)
    }

    /// Fits from the lower layer of `from`, which may be a plain XOR model.
    pub fn with_new_upper_layer(mut self, from: &Candidate) -> Result<Candidate> {
        let weights = self.completed(from.weights.clone(), true)?;
        let best = self.sharpened(weights);
        if best.fit.correlation > from.fit.correlation + 0.02 { self.mend(best) } else { Ok(best) }
    }

    fn descent(&mut self, weights: Weights) -> Descent {
        Descent::new(weights, seed::rng(self.rng.next_u64(), &[]))
    }

    /// Sharpens a model. An interpose position that is a little off looks just like noise, so it is moved for as long
    /// as the weights hint at that and the fit gains by it.
    pub fn sharpened(&mut self, weights: Weights) -> Candidate {
        let mut best = self.sharpened_in_place(weights);
        for later in [true, false] {
            while !best.ends(self.run)
                && let Some(moved) = interpose::nudged(&best.weights, later)
                && let next = self.sharpened_in_place(moved)
                && next.fit.correlation > best.fit.correlation + 0.002
            {
                best = next;
            }
        }
        best
    }

    fn sharpened_in_place(&mut self, weights: Weights) -> Candidate {
        let mut descent = self.descent(weights);
        let fit = sharpen(&mut descent, &self.train, &self.validation, self.recipe.memory, self.run);
        Candidate { complete: self.is_complete(&mut descent), weights: descent.weights, fit }
    }

    /// Whether only noise is left. A little noise flips close races alone, so that every chain is sharp and the model
    /// is never wrong where it is certain. With more noise, the errors must be searched for a pattern.
    fn is_complete(&mut self, descent: &mut Descent) -> bool {
        let unseen = self.data.validation().slice(0..CHECK_SAMPLES);
        let errors = 1.0 - f64::from(descent.fit(&unseen, self.run).accuracy);
        let blind_errors = 1.0 - unseen.baseline();
        if errors >= MOST_ERRORS * blind_errors || self.run.is_over() {
            return false;
        }
        // The bias is left out, because a chain that has opted out is all bias. Chains that are less than very sharp
        // must be about equally so: noise blunts them alike, and a model of the wrong shape does not.
        let gains = descent.weights.chains.iter().map(|chain| gain(&chain[..chain.len() - 1]));
        let (least, most) = gains.fold((f32::MAX, 0.0), |(least, most), gain| (gain.min(least), gain.max(most)));
        let sharp = (0.55 * most).clamp((0.5 * max_gain(self.train.len(), self.train.stages())).min(3.0), 8.0);
        let close = descent.fit(&self.train.slice(0..8 * CHECK_SAMPLES), self.run);
        let train_errors = f64::from(1.0 - close.accuracy);
        let is_flawless = train_errors < 0.01 * blind_errors;
        let is_sharp = least >= sharp && close.certain_but_wrong < 0.008;
        if errors < 0.5 * blind_errors && (is_flawless || is_sharp && train_errors < NEGLIGIBLE * blind_errors) {
            return true;
        }
        // A model that has learned its samples by heart shows no pattern on them either.
        let doubt = (errors * (1.0 - errors) / unseen.len() as f64).sqrt();
        let generalises = errors - 2.0 * doubt < train_errors + 0.2 * (blind_errors - train_errors);
        let is_even = is_sharp || least >= LEAST_GAIN * most;
        generalises && is_even && train_errors <= residuals::MOST_ERRORS && self.errs_by_noise(&descent.weights)
    }

    fn errs_by_noise(&mut self, weights: &Weights) -> bool {
        let samples = self.data.all();
        self.run.spend(4 * samples.len().min(residuals::SAMPLES));
        let model = match &samples.wiring {
            Some(wiring) => DelayPuf::wired(wiring.clone(), &weights.in_model_units()).ok(),
            None => weights.to_model().ok(),
        };
        model.is_some_and(|model| matches!(samples.is_noise_for(&model), Ok(Some(true))))
    }

    /// Turns a model of the lower layer into one of the whole design, with an upper layer that is `fitted` or random.
    fn completed(&mut self, mut weights: Weights, fitted: bool) -> Result<Weights> {
        let (stages, upper) = (weights.stages, Design::Xor { chains: self.design.upper_chains() });
        let Some(expected) = self.design.position(stages) else { return Ok(weights) };
        if weights.design.upper_chains() == 0 {
            let position = if fitted { self.locate(&weights.chains)? } else { expected };
            weights = interpose::around(&weights.chains, stages, position);
        }
        let mut best =
            Candidate { weights: Weights::random(upper, stages, &mut self.rng), complete: false, fit: Fit::default() };
        let most = (32.0 * natural_memory(upper, stages)).clamp(1e5, 5e7) as usize;
        if fitted
            && !self.run.is_over()
            && let Some(data) = interpose::upper_data(&weights, &self.data.truncated(most))?
        {
            self.run.spend(2 * data.all().len());
            for attempt in 0..4 {
                let found = self.run.step(None, |run| {
                    run.attempt += attempt;
                    Attempt::new(upper, &data, run).fresh()
                })?;
                if found.fit.correlation > best.fit.correlation {
                    best = found;
                }
                if best.complete || best.fit.accuracy > 0.8 || upper == Design::ARBITER || self.run.is_over() {
                    break;
                }
            }
        }
        Ok(interpose::with_upper(&weights, best.weights.chains))
    }

    fn locate(&mut self, chains: &[Vec<f32>]) -> Result<usize> {
        let samples = self.train.slice(0..2 * CHECK_SAMPLES);
        self.run.spend(samples.len() * (samples.stages() + 1));
        interpose::locate(chains, samples.stages(), &samples)
    }

    /// The lower layer of an Interpose model at another position, if the data points to one.
    fn relocated(&mut self, weights: &Weights) -> Result<Option<Weights>> {
        let Some(current) = weights.design.position(weights.stages) else { return Ok(None) };
        let chains = interpose::merged_lower(weights, if self.rng.random() { 1.0 } else { -1.0 });
        let position = self.locate(&chains)?;
        Ok((position != current).then(|| interpose::around(&chains, weights.stages, position)))
    }

    /// Tries repairs for as long as they help.
    fn mend(mut self, mut best: Candidate) -> Result<Candidate> {
        let (mut failures, mut turn) = (0, 0);
        while failures < PATIENCE && !best.complete && !best.ends(self.run) {
            let weights = self.repaired(&best.weights, turn)?;
            let next = self.sharpened(weights);
            failures = if next.fit.correlation > best.fit.correlation + 0.02 { 0 } else { failures + 1 };
            if next.fit.correlation > best.fit.correlation - if next.complete { 0.01 } else { 0.0 } {
                best = next;
            }
            turn += 1;
        }
        Ok(best)
    }

    fn repaired(&mut self, weights: &Weights, turn: usize) -> Result<Weights> {
        let upper = weights.design.upper_chains();
        if upper > 0 && turn.is_multiple_of(2) {
            let moved = if turn % 4 == 2 { self.relocated(weights)? } else { None };
            return self.completed(moved.unwrap_or_else(|| weights.clone()), true);
        }
        // A lost chain shows as a blunt one, as two that cancel, or as one that is all bias.
        let mut weights = weights.clone();
        let lower = weights.lower();
        let twin = |i: usize| {
            (0..lower.len()).filter(|&j| j != i).map(|j| cosine(&lower[i], &lower[j]).abs()).fold(0.0, f32::max)
        };
        let mut suspects: Vec<usize> = (0..lower.len()).collect();
        suspects.shuffle(&mut self.rng);
        match self.rng.random_range(0..4) {
            0 | 1 => suspects.sort_by(|&a, &b| gain(&lower[a]).total_cmp(&gain(&lower[b]))),
            2 => suspects.sort_by(|&a, &b| twin(b).max(lean(&lower[b])).total_cmp(&twin(a).max(lean(&lower[a])))),
            _ => {}
        }
        weights.soften(1.5);
        for chain in suspects.into_iter().take(self.rng.random_range(2..=3)) {
            randomise(&mut weights.chains[upper + chain], &mut self.rng);
        }
        Ok(weights)
    }
}
