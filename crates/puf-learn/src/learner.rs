//! The trait that back ends implement.

use puf_core::{Bits, Challenges, DelayPuf, Puf, ndarray::Array1};

use crate::{Control, Dataset, Fitted, Result, Run, Search, StopRule};

/// A model that also says how sure it is.
pub trait SoftPuf: Puf {
    /// For each challenge, the expected value of `1 - 2 · response`: near 1 for a sure 0 and near -1 for a sure 1.
    ///
    /// # Errors
    /// If the challenges have another length.
    fn expectation(&self, challenges: &Challenges) -> Result<Array1<f32>>;
}

/// Each chain answers `tanh(D)` on average, so the size of a learned chain's weights is its confidence.
impl SoftPuf for DelayPuf {
    fn expectation(&self, challenges: &Challenges) -> Result<Array1<f32>> {
        if let Some(circuit) = self.wiring().and_then(puf_core::Wiring::as_circuit) {
            self.check(challenges)?;
            return crate::lr::circuit::expectation(circuit, self, challenges);
        }
        let (Some(upper), Some(position)) = (self.upper(), self.design().position(self.challenge_bits())) else {
            let (delays, chains) = (self.delays(challenges)?, self.design().outputs().swap_remove(0));
            let ones = Array1::ones(challenges.len());
            return Ok(chains.into_iter().fold(ones, |product, chain| product * delays.row(chain).mapv(f32::tanh)));
        };
        let (upper, lower) = (DelayPuf::xor(upper.to_owned())?, DelayPuf::xor(self.lower().to_owned())?);
        interposed_expectation(&upper, &lower, position, challenges)
    }
}

/// The expectation of an Interpose PUF: that of `lower`, averaged over the bit that `upper` may insert at `position`.
///
/// # Errors
/// If the challenges or the position do not suit the layers.
pub fn interposed_expectation(
    upper: &impl SoftPuf,
    lower: &impl SoftPuf,
    position: usize,
    challenges: &Challenges,
) -> Result<Array1<f32>> {
    let chance_of_zero = (upper.expectation(challenges)? + 1.0) / 2.0;
    let given = |bit| lower.expectation(&challenges.interpose(position, &Bits::repeat(bit, challenges.len()))?);
    Ok(given(false)? * &chance_of_zero + given(true)? * (1.0 - &chance_of_zero))
}

/// The outcome of one run.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial<M> {
    /// The best model of the run.
    pub model: M,
    /// Whether the learner can tell that the model leaves only noise unexplained, so that no restart could beat it.
    pub complete: bool,
}

/// Fits models to weighted samples.
///
/// A back end supplies one run. Restarts, threads, budgets and the choice among runs come with [`Learner::fit`].
pub trait Learner: Sync {
    /// What the learner makes.
    type Model: SoftPuf + Clone;

    /// One run on `data.train()`, from fresh weights or from `start`. It reports its work to `run`, and gives a model
    /// even if `run` is over from the outset.
    ///
    /// # Errors
    /// If the learner's settings or `start` do not suit the data.
    fn fit_once(&self, data: &Dataset, start: Option<&Self::Model>, run: &mut Run<'_>) -> Result<Trial<Self::Model>>;

    /// Gets the most out of the chosen model. Nothing is left to choose, so it may use `data.all()`.
    ///
    /// # Errors
    /// If the model does not suit the data.
    fn finish(&self, data: &Dataset, model: Self::Model, run: &mut Run<'_>) -> Result<Self::Model> {
        let _ = (data, run);
        Ok(model)
    }

    /// Whether a run that starts from the best model so far may improve on it.
    fn resumes(&self) -> bool {
        false
    }

    /// How large `model` is, for a learner whose runs give models of several sizes. A search keeps the smaller of two
    /// unless the larger is significantly better, since the best of many large models may only be the luckiest.
    fn size_of(&self, model: &Self::Model) -> usize {
        let _ = model;
        0
    }

    /// Roughly the fewest noise-free samples of `stages` stages from which the learner can succeed, if that is known.
    fn samples_needed(&self, stages: usize) -> Option<u64> {
        let _ = stages;
        None
    }

    /// Runs and restarts until a model is complete, `stop` holds or the budget is spent.
    ///
    /// # Errors
    /// The first that a run gives.
    fn fit(
        &self,
        data: &Dataset,
        start: Option<&Self::Model>,
        stop: StopRule,
        control: &Control,
    ) -> Result<Fitted<Self::Model>>
    where
        Self: Sized,
    {
        Search { start, stop, ..Search::new(self, data) }.run(control)
    }
}
