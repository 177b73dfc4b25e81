//! Scoring within the time limit, for models that take seconds for a test set.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use puf_core::{Challenges, CrpSet, Margins, Puf, Responses, seed};
use puf_learn::predict_in_time;

use crate::{Control, Result};

/// A model whose predictions stop soon after the time is up or a cancel has come.
pub(crate) struct Timely<'a, M: ?Sized> {
    model: &'a M,
    control: &'a Control,
    /// When the budget of `control` began.
    started: Instant,
    is_late: AtomicBool,
}

impl<'a, M: Puf + ?Sized> Timely<'a, M> {
    pub fn new(model: &'a M, control: &'a Control, started: Instant) -> Self {
        Self { model, control, started, is_late: AtomicBool::new(false) }
    }

    /// Whether some prediction was cut short. No other is begun then.
    pub fn is_late(&self) -> bool {
        self.is_late.load(Relaxed)
    }

    /// The rows of `test` that there is time for, with their predictions. They are all of them, or a random part.
    pub fn predict(&self, test: &CrpSet) -> Result<(CrpSet, Responses)> {
        let mut rows: Vec<_> =
            test.challenges().rows().map(|row| seed::hash(seed::label("scored"), row)).zip(0..).collect();
        rows.sort_unstable();
        let shuffled = test.select(rows.iter().map(|&(_, row)| row))?;
        let predicted = self.first_responses(shuffled.challenges())?;
        Ok((shuffled.slice(0..predicted.len()), predicted))
    }

    fn first_responses(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        let responses = predict_in_time(self.model, challenges, &self.control.after(self.started.elapsed(), 0))?;
        self.is_late.fetch_or(responses.len() < challenges.len(), Relaxed);
        Ok(responses)
    }
}

/// It gives an error where it [is late](Timely::is_late).
impl<M: Puf + ?Sized> Puf for Timely<'_, M> {
    fn challenge_bits(&self) -> usize {
        self.model.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        let responses = (!self.is_late()).then(|| self.first_responses(challenges)).transpose()?;
        responses.filter(|_| !self.is_late()).ok_or(puf_core::Error::Unsupported("there is no time left to predict"))
    }

    fn margins(&self, challenges: &Challenges) -> puf_core::Result<Option<Margins>> {
        self.model.margins(challenges)
    }
}
