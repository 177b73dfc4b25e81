//! How closely a model's weights follow a device's, allowing for what responses cannot reveal.

use pathfinding::prelude::{Matrix, kuhn_munkres};
use puf_core::ndarray::{Array2, ArrayView2, Axis, s};
use serde::Serialize;

use crate::{Error, Result};

/// The model's chain that stands for one of the device's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ChainMatch {
    /// The row of the model's weights.
    pub model_chain: usize,
    /// Whether that chain has the opposite sign.
    pub negated: bool,
    /// Pearson's r once the sign is put right: from 0 to 1, and 0 if either chain's weights are all equal.
    pub correlation: f64,
}

/// A one-to-one pairing of a device's chains with a model's.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Correlation {
    /// The match for each of the device's chains.
    pub chains: Vec<ChainMatch>,
    /// The mean of their correlations.
    pub mean: f64,
}

/// Correlates two sets of weights, each with a row for each chain and a column for each weight and the bias.
///
/// XOR hides the order, scale and sign of the chains, so they are paired for the highest mean of |r|.
///
/// # Errors
///
/// If the shapes differ, or a weight is not finite.
pub fn weight_correlation<A: Copy + Into<f64>, B: Copy + Into<f64>>(
    device: ArrayView2<A>,
    model: ArrayView2<B>,
) -> Result<Correlation> {
    puf_core::Error::check_equal("chains in the model", device.nrows(), model.nrows())?;
    puf_core::Error::check_equal("weights in each of the model's chains", device.ncols(), model.ncols())?;
    puf_core::Error::check_range("the number of chains", device.nrows(), 1..=1024)?;
    let r = standardised(device)?.dot(&standardised(model)?.t());
    // The assignment needs totally ordered scores.
    let scores = Matrix::from_fn(r.nrows(), r.ncols(), |at| (r[at].abs() * 1e12) as i64);
    let chain = |(chain, model_chain)| {
        let r: f64 = r[[chain, model_chain]];
        ChainMatch { model_chain, negated: r < 0.0, correlation: r.abs().min(1.0) }
    };
    let chains: Vec<_> = kuhn_munkres(&scores).1.into_iter().enumerate().map(chain).collect();
    Ok(Correlation { mean: chains.iter().map(|chain| chain.correlation).sum::<f64>() / chains.len() as f64, chains })
}

/// Each chain with mean 0 and length 1.
fn standardised<A: Copy + Into<f64>>(weights: ArrayView2<A>) -> Result<Array2<f64>> {
    let mut weights = weights.mapv(Into::into);
    if !weights.iter().all(|weight| weight.is_finite()) {
        return Err(Error::NotFinite);
    }
    for mut chain in weights.axis_iter_mut(Axis(0)) {
        // Scaled first, so that no square overflows.
        chain /= chain.fold(f64::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
        chain -= chain.mean().unwrap_or(0.0);
        chain /= chain.dot(&chain).sqrt().max(f64::MIN_POSITIVE);
    }
    Ok(weights)
}

/// The weights of an Interpose PUF of `n` stages.
#[derive(Debug, Clone, Copy)]
pub struct Layers<'a, A> {
    /// The upper chains, with `n + 1` weights each.
    pub upper: ArrayView2<'a, A>,
    /// The lower chains, with `n + 2` weights each.
    pub lower: ArrayView2<'a, A>,
}

/// The correlations of both layers of an Interpose PUF.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct InterposeCorrelation {
    /// The upper layer.
    pub upper: Correlation,
    /// The lower layer.
    pub lower: Correlation,
    /// Whether the model's lower layer expects the inverse of the device's interposed bit.
    pub inverted: bool,
}

/// Like [`weight_correlation`], for an Interpose PUF whose upper response enters the lower challenge at `position`.
///
/// Inverting the upper layer and negating weights `0..=position` of every lower chain gives the same PUF. The lower
/// layer is tried both ways, and the better is kept.
///
/// # Errors
///
/// If the shapes differ, or a weight is not finite.
pub fn interpose_correlation<A: Copy + Into<f64>, B: Copy + Into<f64>>(
    device: Layers<A>,
    model: Layers<B>,
    position: usize,
) -> Result<InterposeCorrelation> {
    let weights = puf_core::Error::check_range("the weights of an upper chain", device.upper.ncols(), 2..=usize::MAX)?;
    puf_core::Error::check_equal("weights in a lower chain", weights + 1, device.lower.ncols())?;
    puf_core::Error::check_range("the interpose position", position, 0..=weights - 1)?;
    let upper = weight_correlation(device.upper, model.upper)?;
    let plain = weight_correlation(device.lower, model.lower)?;
    let mut twin: Array2<f64> = model.lower.mapv(Into::into);
    twin.slice_mut(s![.., ..=position]).mapv_inplace(|weight| -weight);
    let twin = weight_correlation(device.lower, twin.view())?;
    let inverted = twin.mean > plain.mean;
    Ok(InterposeCorrelation { upper, lower: if inverted { twin } else { plain }, inverted })
}
