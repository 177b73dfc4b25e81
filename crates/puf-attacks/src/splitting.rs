//! The splitting attack on Interpose PUFs (Wisiol et al., 2020), over any two learners.

use puf_core::{Bits, Challenges, Puf, Responses, ndarray::Array1, pack, seed};
use puf_learn::{Dataset, Learner, Result, Run, Samples, SoftPuf, Trial, interposed_expectation};
use rand::Rng;
use serde::{Deserialize, Serialize};

/// Learns the two layers of an Interpose PUF in turn.
///
/// 1. Fit the lower layer with the interposed bits guessed at random. If it stays at chance, the run has failed.
/// 2. Keep the challenges on which the lower model's answer hangs on that bit, label each with the bit that gives the
///    observed response, and fit the upper layer to them.
/// 3. Refit the lower layer with the predicted bits, and repeat from step 2. Both layers keep their weights.
///
/// Accuracies are stated for a balanced device, and shrink towards 100% with the baseline of a biased one.
///
/// It is itself a [`Learner`], so [`crate::Modelling`] gives it restarts and bit orders.
#[derive(Debug, Clone, PartialEq)]
pub struct Splitting<U, L> {
    /// The learner of the upper layer.
    pub upper: U,
    /// The learner of the lower layer, whose challenges are one bit longer.
    pub lower: L,
    /// The interpose position; the middle if `None`.
    pub position: Option<usize>,
    /// The chance that a first guess of the interposed bit is 1. The default is 0.5.
    pub first_guess: f64,
    /// The validation accuracy that ends step 1. The default is 0.74, as the authors ran it; 0.75 is the most there is.
    pub first_accuracy: f64,
    /// The validation accuracy that ends the attack. The default is 0.95.
    pub final_accuracy: f64,
    /// The most times that steps 2 and 3 are taken. The default is 6.
    pub rounds: usize,
    /// Whether those two accuracies shrink with the baseline; true by default. The authors took them as they stand.
    pub relative: bool,
}

/// A model of each layer of an Interpose PUF.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SplitModel<U, L> {
    /// Predicts the interposed bit.
    pub upper: U,
    /// Predicts the response, from a challenge with that bit in it.
    pub lower: L,
    /// The index of that bit.
    pub position: usize,
}

impl<U: Puf, L: Puf> Puf for SplitModel<U, L> {
    fn challenge_bits(&self) -> usize {
        self.upper.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.lower.eval(&challenges.interpose(self.position, &self.upper.eval_bits(challenges)?)?)
    }
}

impl<U: SoftPuf, L: SoftPuf> SoftPuf for SplitModel<U, L> {
    fn expectation(&self, challenges: &Challenges) -> Result<Array1<f32>> {
        interposed_expectation(&self.upper, &self.lower, self.position, challenges)
    }
}

impl<U, L> Splitting<U, L> {
    /// The attack with its published settings.
    pub fn new(upper: U, lower: L) -> Self {
        Self {
            upper,
            lower,
            position: None,
            first_guess: 0.5,
            first_accuracy: 0.74,
            final_accuracy: 0.95,
            rounds: 6,
            relative: true,
        }
    }
}

fn fit<L: Learner>(
    learner: &L,
    data: &Dataset,
    start: Option<&L::Model>,
    target: Option<f64>,
    run: &mut Run<'_>,
) -> Result<L::Model> {
    Ok(run.step(target, |run| learner.fit_once(data, start, run))?.model)
}

impl<U: Learner, L: Learner> Splitting<U, L> {
    /// What `accuracy` on a balanced device corresponds to on these samples, whose bias gives some of it for nothing.
    fn bar(&self, accuracy: f64, samples: &Samples) -> f64 {
        if self.relative { 1.0 - 2.0 * (1.0 - accuracy) * (1.0 - samples.baseline()) } else { accuracy }
    }

    /// Step 1, and whether it got away from chance.
    fn first_lower(&self, data: &Dataset, position: usize, run: &mut Run<'_>) -> Result<(L::Model, bool)> {
        let chance = puf_core::Error::check_range("the first guess", self.first_guess, 0.0..=1.0)?;
        let mut rng = seed::rng(run.seed, &[]);
        let guessed = data.for_lower_layer(position, &pack((0..data.all().len()).map(|_| rng.random_bool(chance))))?;
        let validation = guessed.validation();
        let lower = fit(&self.lower, &guessed, None, Some(self.bar(self.first_accuracy, &validation)), run)?;
        // On a biased device, a lower layer that is hardly above the baseline can still lead somewhere.
        let learned = run.accuracy(&lower, &validation)? > 0.55;
        Ok((lower, learned))
    }
}

impl<U: Learner, L: Learner> Learner for Splitting<U, L> {
    type Model = SplitModel<U::Model, L::Model>;

    fn fit_once(&self, data: &Dataset, start: Option<&Self::Model>, run: &mut Run<'_>) -> Result<Trial<Self::Model>> {
        let (challenges, validation) = (data.all().challenges()?, data.validation());
        let position = start.map(|start| start.position).or(self.position).unwrap_or(challenges.bits() / 2);
        let (lower, learned) = match start {
            Some(start) => (start.lower.clone(), true),
            None => self.first_lower(data, position, run)?,
        };
        // Any accuracy meets a target of 0, so this is an upper layer that has learned next to nothing.
        let untrained = |run: &mut Run<'_>| fit(&self.upper, &data.truncated(1), None, Some(0.0), run);
        let upper = start.map_or_else(|| untrained(run), |start| Ok(start.upper.clone()))?;

        let mut model = SplitModel { upper, lower, position };
        let mut best = (run.accuracy(&model, &validation)?, model.clone());
        let enough = self.bar(self.final_accuracy, &validation);
        for round in 0..if learned { self.rounds } else { 0 } {
            if best.0 >= enough || run.reached(best.0) || run.is_over() {
                break;
            }
            let given =
                |bit| run.predict(&model.lower, &challenges.interpose(position, &Bits::repeat(bit, challenges.len()))?);
            let Some(if_zero) = given(false)? else { break };
            let Some(if_one) = given(true)? else { break };
            let Some(deciding) = data.for_upper_layer([if_zero, if_one])? else { break };
            model.upper =
                fit(&self.upper, &deciding, (round > 0 || start.is_some()).then_some(&model.upper), None, run)?;
            if let Some(interposed) = run.predict(&model.upper, &challenges)? {
                let predicted = data.for_lower_layer(position, &interposed)?;
                model.lower = fit(&self.lower, &predicted, Some(&model.lower), run.target, run)?;
            }

            let accuracy = run.accuracy(&model, &validation)?;
            if accuracy > best.0 {
                best = (accuracy, model.clone());
            }
        }
        Ok(Trial { complete: best.0 >= enough, model: best.1 })
    }
}
