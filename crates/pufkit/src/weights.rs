//! The additive model of chains whose path delays are known.

use std::fmt;

use puf_core::{ndarray::aview2, weights_from_delays};
use serde::Serialize;

use crate::{Design, DesignSpec, Model, Result};

/// The weights of each chain.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct WeightsReport {
    /// How the chains are joined.
    pub design: Design,
    /// A list for each chain, with the bias last.
    pub weights: Vec<Vec<f64>>,
    /// The device that they make.
    #[serde(skip)]
    pub model: Model,
}

/// Turns path delays into weights. Each stage of each chain has four: top to top, bottom to bottom, top to bottom and
/// bottom to top. Upper chains come first, and with no design the chains are XORed.
///
/// # Errors
/// If the chains do not make that design.
pub fn weights(chains: &[Vec<[f64; 4]>], given: Option<&DesignSpec>) -> Result<WeightsReport> {
    let weights = chains.iter().map(|stages| Ok(weights_from_delays(aview2(stages))?.to_vec()));
    let weights = weights.collect::<Result<Vec<_>>>()?;
    let design = given.map_or(Design::Xor { chains: chains.len() }, DesignSpec::design);
    Ok(WeightsReport { design, model: Model::from_weights(&weights, given)?, weights })
}

impl fmt::Display for WeightsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |chain: &Vec<f64>| chain.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        self.weights.iter().try_for_each(|chain| writeln!(f, "{}", line(chain)))
    }
}
