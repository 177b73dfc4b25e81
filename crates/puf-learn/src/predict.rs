//! Predictions that end in time.
//!
//! A wide network or a polynomial of high degree takes seconds for a test set. Such a model is better scored on fewer
//! challenges than long after the time limit.

use std::time::{Duration, Instant};

use puf_core::{Challenges, Puf, Responses, Result};

use crate::{Budget, Control};

/// The challenges that are predicted whatever the time, so that there is something to score.
const FIRST_ROWS: usize = 256;

/// Batches double in size while they take less than this.
const QUICK_BATCH: Duration = Duration::from_millis(40);

/// How long predictions go on after the end. A model made of chains predicts millions of challenges in this time.
const GRACE: Duration = Duration::from_millis(150);

/// The responses of `model` to the first of `challenges`. That is all of them, unless `control`'s time runs out or it
/// is cancelled, and the model is too slow to finish within a further 0.15 s.
///
/// # Errors
/// Those of the model.
pub fn predict_in_time(model: &(impl Puf + ?Sized), challenges: &Challenges, control: &Control) -> Result<Responses> {
    let started = Instant::now();
    let is_out_of_time = || matches!(control.budget, Budget::Time(limit) if started.elapsed() >= limit);
    predict_until(model, challenges, GRACE, || control.cancel.is_cancelled() || is_out_of_time())
}

/// The responses to the first of `challenges`, up to `grace` after `is_over` first holds.
pub(crate) fn predict_until(
    model: &(impl Puf + ?Sized),
    challenges: &Challenges,
    grace: Duration,
    is_over: impl Fn() -> bool,
) -> Result<Responses> {
    let mut batches = Vec::new();
    let mut rows = 0..FIRST_ROWS;
    let mut over_since = None;
    loop {
        let began = Instant::now();
        batches.push(model.eval(&challenges.slice(rows.clone()))?);
        if is_over() {
            over_since.get_or_insert(began);
        }
        if rows.end >= challenges.len() || over_since.is_some_and(|since| since.elapsed() >= grace) {
            return join(batches);
        }
        let size = if began.elapsed() < QUICK_BATCH { 2 * rows.len() } else { rows.len() };
        rows = rows.end..rows.end + size;
    }
}

/// One batch after another. All but the last are whole words of responses.
fn join(batches: Vec<Responses>) -> Result<Responses> {
    let (width, final_bit) = (batches[0].width(), batches[0].final_bit());
    if batches[0].reals().is_some() {
        let parts = || batches.iter().filter_map(Responses::reals);
        let column = |index: usize| parts().flat_map(|part| part[index].iter().copied()).collect();
        return Responses::from_reals((0..width).map(column).collect());
    }
    let parts = batches.iter().map(Responses::bits).collect::<Result<Vec<_>, _>>()?;
    let column = |index: usize| {
        let words = parts.iter().flat_map(|part| part[index].as_raw_slice()).copied().collect();
        let mut column = puf_core::Bits::from_vec(words);
        column.truncate(batches.iter().map(Responses::len).sum());
        column
    };
    Responses::from_columns((0..width).map(column).collect())?.with_final_bit(final_bit)
}
