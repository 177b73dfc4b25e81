//! One run of the LR learner: explore, sharpen, and repair what is still wrong.

use puf_core::{Design, seed, seed::Rng};
use rand::{Rng as _, RngCore, seq::SliceRandom};

use super::{
    complete::is_complete,
    descent::Descent,
    engine::Fit,
    explore::{Recipe, explore, usual_inverse_temperature},
    interpose, linear_part,
    refine::sharpen,
    tuning::search::{checks, interpose::*, repair::*},
    weights::{Weights, bias_share, cosine, gain, randomise},
};
use crate::{Dataset, Result, Run, Samples};

/// A model and how it did.
pub(crate) struct Candidate {
    pub weights: Weights,
    pub complete: bool,
    fit: Fit,
}

impl Candidate {
    /// See [`Fit::correlation`]. It is 0 if the attempt never escaped from chance level.
    pub fn correlation(&self) -> f32 {
        self.fit.correlation
    }

    /// On the samples that steer the attempt.
    pub fn accuracy(&self) -> f64 {
        self.fit.accuracy.into()
    }

    /// Whether `run` should look no further.
    pub fn ends(&self, run: &Run<'_>) -> bool {
        run.is_over() || run.reached(self.accuracy())
    }
}

/// One try at one design.
pub(crate) struct Attempt<'a, 'r> {
    design: Design,
    /// Its place in the restart schedule; see [`Recipe::new`].
    restart: usize,
    data: &'a Dataset,
    train: Samples,
    validation: Samples,
    recipe: Recipe,
    rng: Rng,
    run: &'a mut Run<'r>,
}

impl<'a, 'r> Attempt<'a, 'r> {
    /// The attempt that is due in `run`.
    pub fn new(design: Design, data: &'a Dataset, run: &'a mut Run<'r>) -> Self {
        Self::numbered(run.attempt, design, data, run)
    }

    /// The attempt with the settings of restart number `restart`, for a run that keeps a count for each of its parts.
    pub fn numbered(restart: usize, design: Design, data: &'a Dataset, run: &'a mut Run<'r>) -> Self {
        let train = data.train();
        let mut rng = seed::rng(run.seed, &[]);
        let recipe = Recipe::new(design, &train, restart, &mut rng);
        let validation = match data.validation().len() {
            ..checks::LEAST_VALIDATION => train.clone(),
            _ => data.validation().slice(0..checks::SAMPLES),
        };
        Self { design, restart, data, train, validation, recipe, rng, run }
    }

    /// Fits from random weights, and repairs the result.
    pub fn fresh(mut self) -> Result<Candidate> {
        let best = self.first_fit()?;
        if best.correlation() == 0.0 { Ok(best) } else { self.repair(best) }
    }

    /// Fits from random weights.
    pub fn first_fit(&mut self) -> Result<Candidate> {
        let stages = self.train.stages();
        // Until the lower layer is known, a product of upper chains has nothing to go by, and one chain does as well.
        let is_plain_turn = self.restart % PLAIN_PERIOD == PLAIN_PERIOD - 1;
        let sought = match self.design {
            Design::Interpose { lower, .. } if is_plain_turn => Design::Xor { chains: lower },
            Design::Interpose { lower, position, .. } => Design::Interpose { upper: 1, lower, position },
            design => design,
        };
        let weights = Weights::random(sought, stages, &mut self.rng);
        let mut descent = self.descent(weights);
        let train = if self.recipe.removes_linear_part {
            linear_part::removed(&self.train, self.run)?
        } else {
            self.train.clone()
        };
        let has_escaped = explore(&mut descent, &train, &self.validation, self.recipe, self.run);
        if !has_escaped {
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
        self.repair(best)
    }

    /// Fits from the lower layer of `from`, which may be a plain XOR model.
    pub fn with_new_upper_layer(mut self, from: &Candidate) -> Result<Candidate> {
        let weights = self.completed(from.weights.clone(), true)?;
        let best = self.sharpened(weights);
        if best.fit.correlation > from.fit.correlation + SUCCESS { self.repair(best) } else { Ok(best) }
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
                && next.fit.correlation > best.fit.correlation + MOVE_GAIN
            {
                best = next;
            }
        }
        best
    }

    fn sharpened_in_place(&mut self, weights: Weights) -> Candidate {
        let mut descent = self.descent(weights);
        let fit = sharpen(&mut descent, &self.train, &self.validation, self.recipe.inverse_temperature, self.run);
        Candidate { complete: is_complete(&mut descent, self.data, self.run), weights: descent.weights, fit }
    }

    /// Turns a model of the lower layer into one of the whole design, with an upper layer that is `fitted` or random.
    fn completed(&mut self, mut weights: Weights, fitted: bool) -> Result<Weights> {
        let stages = weights.stages;
        let Some(expected) = self.design.position(stages) else { return Ok(weights) };
        if weights.design.upper_chains() == 0 {
            let position = if fitted { self.locate(&weights.chains)? } else { expected };
            weights = interpose::around(&weights.chains, stages, position);
        }
        let design = Design::Xor { chains: self.design.upper_chains() };
        let mut upper = Weights::random(design, stages, &mut self.rng);
        if fitted && !self.run.is_over() {
            upper = self.upper_layer(design, &weights)?.unwrap_or(upper);
        }
        Ok(interpose::with_upper(&weights, upper.chains))
    }

    /// An upper layer of `design` for the lower layer of `weights`, if one is found.
    fn upper_layer(&mut self, design: Design, weights: &Weights) -> Result<Option<Weights>> {
        let wanted = UPPER_SAMPLES * usual_inverse_temperature(design, weights.stages);
        let most = wanted.clamp(LEAST_UPPER_SAMPLES, MOST_UPPER_SAMPLES) as usize;
        let Some(data) = interpose::upper_data(weights, &self.data.truncated(most))? else { return Ok(None) };
        // Selecting the samples took a pass for each value of the interposed bit.
        self.run.spend(2 * data.all().len());
        let mut best: Option<Candidate> = None;
        for restart in self.restart..self.restart + UPPER_RUNS {
            let found = self.run.step(None, |run| Attempt::numbered(restart, design, &data, run).fresh())?;
            if found.correlation() > best.as_ref().map_or(0.0, Candidate::correlation) {
                best = Some(found);
            }
            let is_good = best.as_ref().is_some_and(|best| best.complete || best.fit.accuracy > UPPER_ACCURACY);
            if is_good || design == Design::ARBITER || self.run.is_over() {
                break;
            }
        }
        Ok(best.map(|best| best.weights))
    }

    fn locate(&mut self, chains: &[Vec<f32>]) -> Result<usize> {
        let samples = self.train.slice(0..LOCATE_SAMPLES);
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
    fn repair(mut self, mut best: Candidate) -> Result<Candidate> {
        let mut failures = 0;
        let mut turn = 0;
        while failures < PATIENCE && !best.complete && !best.ends(self.run) {
            let weights = self.repaired(&best.weights, turn)?;
            let next = self.sharpened(weights);
            failures = if next.correlation() > best.correlation() + SUCCESS { 0 } else { failures + 1 };
            let favour = if next.complete { COMPLETE_FAVOUR } else { 0.0 };
            if next.correlation() > best.correlation() - favour {
                best = next;
            }
            turn += 1;
        }
        Ok(best)
    }

    /// The repairs take turns: a new upper layer, new lower chains, a new position, and new lower chains again.
    fn repaired(&mut self, weights: &Weights, turn: usize) -> Result<Weights> {
        match (weights.design.upper_chains(), turn % 4) {
            (1.., 0) => self.completed(weights.clone(), true),
            (1.., 2) => {
                let moved = self.relocated(weights)?;
                self.completed(moved.unwrap_or_else(|| weights.clone()), true)
            }
            _ => Ok(self.with_new_lower_chains(weights)),
        }
    }

    /// A lost chain shows as one with a low gain, as two that cancel, or as one that is all bias. Half of the repairs
    /// go by the first sign, a quarter by the others, and a quarter take any chains.
    fn with_new_lower_chains(&mut self, weights: &Weights) -> Weights {
        let lower = weights.lower();
        let redundancy = |i: usize| {
            let others = (0..lower.len()).filter(|&j| j != i);
            others.map(|j| cosine(&lower[i], &lower[j]).abs()).fold(bias_share(&lower[i]), f32::max)
        };
        let mut suspects: Vec<usize> = (0..lower.len()).collect();
        suspects.shuffle(&mut self.rng);
        match self.rng.random_range(0..4) {
            0 | 1 => suspects.sort_by(|&a, &b| gain(&lower[a]).total_cmp(&gain(&lower[b]))),
            2 => suspects.sort_by(|&a, &b| redundancy(b).total_cmp(&redundancy(a))),
            _ => {}
        }
        let mut repaired = weights.clone();
        repaired.soften(SOFT_GAIN);
        for chain in suspects.into_iter().take(self.rng.random_range(NEW_CHAINS)) {
            randomise(&mut repaired.chains[weights.design.upper_chains() + chain], &mut self.rng);
        }
        repaired
    }
}
