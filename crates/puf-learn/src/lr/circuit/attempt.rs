//! One run on a circuit: escape from chance level, anneal, and repair what is still wrong.

use std::sync::Arc;

use puf_core::{Circuit, DelayPuf, seed};
use rand::Rng as _;

use super::{
    descent::{Chains, Descent, Hold, Pace},
    engine::Engine,
    in_model_units,
    likelihood::{Likelihood, QUICK, THOROUGH},
};
use crate::{
    Dataset, Result, Run, Samples,
    lr::{
        engine::Fit,
        tuning::{circuit::attempt::*, fit::descent::BASE_GAIN},
        weights::gain,
    },
};

/// How far a model has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// Its errors show a pattern, or are too many.
    Partial,
    /// Its errors look like noise, as those of a wrong chain that seldom matters can too.
    NoiseLeft,
    /// It makes hardly any.
    Flawless,
}

/// A model and how it did.
pub(super) struct Candidate {
    pub chains: Chains,
    pub correlation: f32,
    pub standing: Standing,
    /// Whether it is accurate enough for the caller.
    pub meets_target: bool,
}

pub(super) struct Attempt<'a, 'r> {
    pub likelihood: Arc<Likelihood>,
    pub descent: Descent,
    pub train: Samples,
    /// The training samples by which models are compared.
    pub check: Samples,
    validation: Samples,
    /// See [`Pace::inverse_temperature`].
    pub inverse_temperature: f32,
    /// The most gain that the data supports.
    max_gain: f32,
    pub run: &'a mut Run<'r>,
}

impl<'a, 'r> Attempt<'a, 'r> {
    pub fn new(circuit: &Circuit, data: &Dataset, run: &'a mut Run<'r>) -> Result<Self> {
        puf_core::Error::check_equal("challenge bits of the circuit", data.all().bits(), circuit.challenge_bits())?;
        // The approximation serves most circuits with many hidden bits. Two restarts in three pay for more exact sums.
        let most_ops = if run.attempt.is_multiple_of(3) { QUICK } else { THOROUGH };
        let likelihood = Arc::new(Likelihood::new(circuit, most_ops)?);
        let mut descent = Descent::new(Engine::new(likelihood.clone()), seed::rng(run.seed, &[]));
        let weights = likelihood.chains.iter().map(|&chain| descent.chains[chain].len()).sum::<usize>().max(1);
        let train = data.train();

        // A first run takes the likeliest settings, and later ones spread ever wider.
        let mut wanted = PER_WEIGHT * weights as f32;
        let mut most = train.len() as f32;
        if run.attempt > 0 {
            wanted *= descent.rng.random_range(DOUBLINGS.0..=DOUBLINGS.1 * doublings(run)).exp2();
            most *= descent.rng.random_range(PER_SAMPLE);
        }
        let is_too_small = data.validation().len() < STEERING_SAMPLES.start;
        Ok(Self {
            likelihood,
            descent,
            check: train.slice(0..(CHECK_SAMPLES_PER_WEIGHT * weights).max(LEAST_CHECK_SAMPLES)),
            validation: if is_too_small { train.clone() } else { data.validation() }.slice(0..STEERING_SAMPLES.end),
            inverse_temperature: wanted.min(most),
            max_gain: (GAIN_PER_SAMPLE * train.len() as f32 / weights as f32).clamp(GAIN_LIMITS.0, GAIN_LIMITS.1),
            train,
            run,
        })
    }

    /// Searches from the descent's weights, and makes the most of what that finds.
    pub fn search(mut self) -> Candidate {
        if !self.escapes_chance() {
            let (chains, standing) = (self.descent.chains, Standing::Partial);
            return Candidate { chains, correlation: 0.0, standing, meets_target: false };
        }
        // Chains that were held are right already, and at the base gain a product of many would lose them again.
        self.anneal(if self.descent.holds.contains(&Hold::Frozen) { SOFTENED_GAIN } else { BASE_GAIN });
        self.repair()
    }

    /// Improves on a model.
    pub fn resume(mut self, chains: Chains) -> Candidate {
        self.descent.restart(chains);
        self.anneal(SOFTENED_GAIN);
        self.repair()
    }

    /// Steps through `spans` times as many samples as the inverse temperature of `pace`.
    pub fn advance(&mut self, pace: Pace, spans: f32) {
        self.descent.advance(&self.train, pace, spans * pace.inverse_temperature, self.run);
    }

    /// Descends at the base gain until the model correlates with unseen samples, and says whether it came to.
    fn escapes_chance(&mut self) -> bool {
        let mut pace = Pace::new(self.inverse_temperature, BASE_GAIN);
        if self.run.attempt % 2 == 1 {
            pace.trust = self.descent.rng.random_range(LOW_TRUST.0.ln()..=LOW_TRUST.1.ln()).exp();
        }
        let significant = ESCAPE_ERRORS / (self.validation.len() as f32).sqrt();
        let mut correlation = 0.0;
        for _ in 0..(LIFETIME * (1.0 + doublings(self.run))) as usize {
            self.advance(pace, 1.0);
            correlation = self.descent.fit(&self.validation, self.run).correlation;
            if correlation > significant.max(ESCAPE_CORRELATION) || self.run.is_over() {
                break;
            }
        }
        correlation > significant * 2.0 / 3.0
    }

    /// Frees all chains, and lets the gains grow from `most_gain` on. One that grew before its direction was right would freeze it there, so each
    /// step waits until the fit has stopped improving.
    pub fn anneal(&mut self, mut most_gain: f32) {
        self.descent.holds.fill(Hold::Free);
        let last_gain = self.max_gain.min(ANNEALED_GAIN);
        let mut best = -1.0;
        let mut idle_at_last_gain = 0;
        while idle_at_last_gain < 2 && !self.run.is_over() {
            self.advance(Pace::new(self.inverse_temperature, most_gain), 1.0);
            let correlation = self.descent.fit(&self.check, self.run).correlation;
            if !is_progress(best, correlation, 1.0) {
                idle_at_last_gain += usize::from(most_gain >= last_gain);
                most_gain = (most_gain * GAIN_STEP).min(last_gain);
            }
            best = correlation.max(best);
        }
    }

    /// The descent's model, judged.
    pub fn candidate(&mut self) -> Candidate {
        let fit = self.descent.fit(&self.check, self.run);
        let unseen = self.descent.fit(&self.validation, self.run);
        Candidate {
            chains: self.descent.chains.clone(),
            correlation: fit.correlation,
            standing: self.standing(fit, unseen),
            meets_target: self.run.reached(unseen.accuracy.into()),
        }
    }

    fn standing(&mut self, fit: Fit, unseen: Fit) -> Standing {
        let blind_errors = 1.0 - self.check.baseline() as f32;
        let errors = (1.0 - fit.accuracy) / blind_errors;
        let unseen_errors = (1.0 - unseen.accuracy) / blind_errors;
        // A model that has learned its samples by heart shows no pattern on them either.
        let doubt = 2.0 * (unseen_errors / blind_errors / self.validation.len() as f32).sqrt();
        let generalises = unseen_errors < MOST_ERRORS && unseen_errors - doubt < errors + MOST_OVERFIT * (1.0 - errors);
        if !generalises || self.run.is_over() {
            return Standing::Partial;
        }
        let sharpness: Vec<f32> = self.likelihood.chains.iter().map(|&chain| self.sharpness(chain)).collect();
        let is_even = sharpness.iter().all(|&least| sharpness.iter().all(|&most| least >= LEAST_GAIN_SHARE * most));
        if errors < FLAWLESS && (is_even || errors < FLAWLESS / 4.0) {
            return Standing::Flawless;
        }
        let is_negligible = errors < NEGLIGIBLE && fit.certain_but_wrong < MOST_CERTAIN_ERRORS;
        if is_even && (is_negligible || self.errs_by_noise()) { Standing::NoiseLeft } else { Standing::Partial }
    }

    /// A chain's gain without its bias, since one that has opted out is all bias. Noise leaves a short chain less gain, so
    /// it is scaled up to that of the longest, as far as annealing lets any go.
    pub fn sharpness(&self, chain: usize) -> f32 {
        let chains = &self.descent.chains;
        let longest = chains.iter().map(Vec::len).max().unwrap_or(1);
        let own = gain(&chains[chain][..chains[chain].len() - 1]);
        (own * (longest as f32 / chains[chain].len() as f32).sqrt()).min(self.max_gain.min(ANNEALED_GAIN))
    }

    fn errs_by_noise(&mut self) -> bool {
        self.run.spend(4 * self.train.len().min(Samples::EXAMINED));
        let model = DelayPuf::wired(self.likelihood.circuit.clone().into(), &in_model_units(&self.descent.chains));
        model.is_ok_and(|model| matches!(self.train.is_noise_for(&model), Ok(Some(true))))
    }

    /// Cools a sharp model all the way, and gives the mean of its last steps, which is nearer the truth than any of them.
    pub fn finish(mut self, chains: Chains, samples: &Samples) -> Chains {
        self.descent.restart(chains);
        self.train = samples.clone();
        let last = (LAST_INVERSE_TEMPERATURE.0 * samples.len() as f32).min(LAST_INVERSE_TEMPERATURE.1);
        let mut inverse_temperature = self.inverse_temperature.min(last / 4.0);
        while inverse_temperature < last {
            self.advance(Pace::new(inverse_temperature, self.max_gain), 2.0);
            inverse_temperature *= 2.0;
        }
        let mut mean = self.descent.chains.clone();
        for snapshot in 1..=SNAPSHOTS {
            self.advance(Pace::new(last, self.max_gain), 2.0 / SNAPSHOTS as f32);
            for (mean, weight) in mean.iter_mut().flatten().zip(self.descent.chains.iter().flatten()) {
                *mean += (weight - *mean) / snapshot as f32;
            }
        }
        mean
    }
}

/// How often the number of runs has doubled, up to where longer runs would only starve the restarts.
fn doublings(run: &Run<'_>) -> f32 {
    (run.attempt as f32 + 1.0).log2().min(9.0)
}

/// Whether a correlation has risen by `units` times a hundredth of what it lacked, and more than it wavers by.
pub(super) fn is_progress(before: f32, after: f32, units: f32) -> bool {
    after - before > units * (0.001 + 0.01 * (1.0 - before))
}
