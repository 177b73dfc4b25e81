//! Arbiter, XOR and Interpose PUFs in the additive delay model.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{
    Challenges, Design, Error, MAX_STAGES, Puf, Responses, Result,
    kernel::{Precision, TILE},
    race::{Circuit, sign_words},
    responses::from_words,
};

/// A PUF made of arbiter chains: a simulated device without its noise, or a learned model.
///
/// A chain of `n` stages has `n + 1` weights, the last being its bias. Its delay difference is
/// `D = bias + Σ weights[i] · Φ[i]`, where `Φ[i]` is the product of `1 - 2c` over challenge bits `i` and up. It answers
/// 1 if `D < 0`, and that sign is exact: it is the sign of the sum in `f64`.
///
/// ```
/// use puf_core::{Challenges, DelayPuf, Puf, ndarray::array};
///
/// let puf = DelayPuf::xor(array![[1.0, -2.0, 0.5]])?;
/// let challenges = Challenges::from_rows(2, [[false, false], [false, true]])?;
/// assert!(puf.eval_bits(&challenges)?.iter().eq([true, false]));
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct DelayPuf {
    upper: Option<(Array2<f64>, usize)>,
    lower: Array2<f64>,
}

/// The parts of an Interpose PUF. Each layer has a row of weights for each chain.
#[derive(Debug, Clone)]
pub struct Interpose {
    /// Chains of `n` stages.
    pub upper: Array2<f64>,
    /// Chains of `n + 1` stages.
    pub lower: Array2<f64>,
    /// The index of the upper response in the lower challenge, from 0 to `n`.
    pub position: usize,
}

impl DelayPuf {
    /// An XOR PUF with a chain for each row of `weights`. One row makes an Arbiter PUF.
    pub fn xor(weights: Array2<f64>) -> Result<Self> {
        Self { upper: None, lower: weights }.checked()
    }

    /// An Interpose PUF.
    pub fn interpose(Interpose { upper, lower, position }: Interpose) -> Result<Self> {
        let what = "weights in a lower chain, one more than in an upper chain";
        Error::check_equal(what, upper.ncols() + 1, lower.ncols())?;
        Self { upper: Some((upper, position)), lower }.checked()
    }

    fn checked(self) -> Result<Self> {
        // A lower layer on its own is an XOR PUF with one stage more.
        let most = MAX_STAGES + usize::from(self.upper.is_none());
        Error::check_range("the number of stages", self.challenge_bits(), 1..=most)?;
        self.design().check(self.challenge_bits())?;
        if let Some(weight) =
            self.upper().into_iter().flatten().chain(&self.lower).find(|w| w.is_nan() || w.abs() > 1e30)
        {
            let range = "a number from -1e30 to 1e30".into();
            return Err(Error::OutOfRange { what: "a weight", range, value: format!("{weight:e}") });
        }
        Ok(self)
    }

    /// The structure of this PUF.
    pub fn design(&self) -> Design {
        let lower = self.lower.nrows();
        match &self.upper {
            None => Design::Xor { chains: lower },
            Some((upper, position)) => {
                let position = Some(*position).filter(|&position| position != self.challenge_bits() / 2);
                Design::Interpose { upper: upper.nrows(), lower, position }
            }
        }
    }

    /// The weights of the upper layer, if this is an Interpose PUF.
    pub fn upper(&self) -> Option<ArrayView2<'_, f64>> {
        self.upper.as_ref().map(|(weights, _)| weights.view())
    }

    /// The weights of the chains whose XOR is the response.
    pub fn lower(&self) -> ArrayView2<'_, f64> {
        self.lower.view()
    }

    pub(crate) fn set_bias(&mut self, chain: usize, bias: f64) {
        let upper = self.upper.iter_mut().flat_map(|(weights, _)| weights.rows_mut());
        if let Some(last) = upper.chain(self.lower.rows_mut()).nth(chain).and_then(|row| row.into_iter().last()) {
            *last = bias;
        }
    }

    /// The delay difference of each chain, bias included: a row for each chain and a column for each challenge.
    pub fn delays(&self, challenges: &Challenges) -> Result<Array2<f32>> {
        self.check(challenges)?;
        let (circuit, chains) = (Circuit::new(self, Precision::Full), self.design().chains());
        let rows = circuit.map_tiles(challenges, chains, |race, _, out: &mut [[f32; TILE]]| {
            race.run();
            for ((out, delays), unit) in out.iter_mut().zip(&race.delays).zip(circuit.units()) {
                *out = delays.0.map(|delay| delay * unit as f32);
            }
        });
        let mut delays = Array2::zeros((chains, challenges.len()));
        for (mut out, row) in delays.rows_mut().into_iter().zip(rows) {
            out.assign(&ndarray::aview1(&row[..challenges.len()]));
        }
        Ok(delays)
    }

    /// A response bit for each chain, and last the final response, which is named as such.
    pub fn chain_responses(&self, challenges: &Challenges) -> Result<Responses> {
        self.respond(challenges, self.design().chains())?.with_final_bit(Some(self.design().chains()))
    }

    /// The responses of the first `chains` chains, then the final one.
    fn respond(&self, challenges: &Challenges, chains: usize) -> Result<Responses> {
        self.check(challenges)?;
        let columns = Circuit::new(self, Precision::Fine).map_tiles(challenges, chains + 1, |race, _, out| {
            out[chains] = sign_words(race.run());
            for (out, delays) in out.iter_mut().zip(&race.delays[..chains]) {
                *out = sign_words(&crate::kernel::Lanes(delays.0.map(f32::to_bits)));
            }
        });
        Responses::from_columns(columns.into_iter().map(|words| from_words(words, challenges.len())).collect())
    }
}

impl Puf for DelayPuf {
    fn challenge_bits(&self) -> usize {
        self.upper.as_ref().map_or(&self.lower, |(upper, _)| upper).ncols().saturating_sub(1)
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.respond(challenges, 0)
    }
}

/// The serialised form: the design, and the weights of each chain with the upper chains first.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    design: Design,
    weights: Vec<Vec<f64>>,
}

impl From<DelayPuf> for Stored {
    fn from(puf: DelayPuf) -> Self {
        let layers = puf.upper().into_iter().chain([puf.lower()]);
        let weights = layers.flat_map(|layer| layer.outer_iter().map(|chain| chain.to_vec()).collect::<Vec<_>>());
        Self { design: puf.design(), weights: weights.collect() }
    }
}

impl TryFrom<Stored> for DelayPuf {
    type Error = Error;

    fn try_from(Stored { design, weights }: Stored) -> Result<Self> {
        Self::from_chains(design, &weights)
    }
}

impl DelayPuf {
    /// A PUF of `design` from the weights of each chain, upper chains first.
    pub fn from_chains(design: Design, weights: &[Vec<f64>]) -> Result<Self> {
        Error::check_equal("chains", design.chains(), weights.len())?;
        let layer = |chains: &[Vec<f64>]| {
            let length = chains.first().map_or(0, Vec::len);
            chains.iter().try_for_each(|chain| Error::check_equal("weights in a chain", length, chain.len()))?;
            Ok(Array2::from_shape_fn((chains.len(), length), |(chain, i)| chains[chain][i]))
        };
        let (upper, lower) = weights.split_at(design.upper_chains());
        let (upper, lower) = (layer(upper)?, layer(lower)?);
        match design.position(upper.ncols().saturating_sub(1)) {
            None => Self::xor(lower),
            Some(position) => Self::interpose(Interpose { upper, lower, position }),
        }
    }
}
