//! From the four path delays of each stage to the weights of the additive model.

use ndarray::{Array1, ArrayView2};

use crate::{Error, MAX_STAGES, Result};

/// The `n + 1` weights of a chain, bias last, from a row of four delays for each of its `n` stages.
///
/// The columns are the paths top to top and bottom to bottom, which a challenge bit of 0 takes, and then top to bottom
/// and bottom to top. The chain's delay difference is the arrival at the top less that at the bottom, in the unit of
/// the delays, so it answers 1 if the top signal comes first.
///
/// ```
/// use puf_core::{ndarray::array, weights_from_delays};
///
/// // Straight, the top is 2 later. Crossed, it is 4 earlier.
/// assert_eq!(weights_from_delays(array![[12.0, 10.0, 14.0, 10.0]].view())?, array![3.0, -1.0]);
/// # Ok::<(), puf_core::Error>(())
/// ```
///
/// # Errors
/// If a stage has not four delays, or the number of stages is out of range.
pub fn weights_from_delays(delays: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
    Error::check_equal("delays of a stage", 4, delays.ncols())?;
    Error::check_range("the number of stages", delays.nrows(), 1..=MAX_STAGES + 1)?;
    let mut weights = Array1::zeros(delays.nrows() + 1);
    for (stage, paths) in delays.outer_iter().enumerate() {
        paths.iter().try_for_each(|&delay| Error::check_range("a delay", delay, -1e15..=1e15).map(drop))?;
        let (straight, crossed) = (paths[0] - paths[1], paths[3] - paths[2]);
        weights[stage] += (straight - crossed) / 2.0;
        weights[stage + 1] += (straight + crossed) / 2.0;
    }
    Ok(weights)
}
