//! Scoring within the time limit, for models that take seconds for a test set.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use puf_core::{Challenges, CrpSet, Margins, Puf, Responses, seed};
use puf_learn::predict_in_time;

use crate::{Control, Result};

/// The largest test set then has about 200 rows in a pile, and no model is scored on fewer.
const PILES: usize = 512;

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
        // Dealt into piles by a hash, so that the first few are a fair sample.
        let mut piles = vec![Vec::new(); PILES];
        for (index, row) in test.challenges().rows().enumerate() {
            piles[seed::hash(seed::label("scored"), row) as usize % PILES].push(index);
        }
        let shuffled = test.select(piles.concat())?;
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
