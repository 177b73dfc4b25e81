//! PUFs made of chains, in the additive delay model.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{
    Challenges, Circuit, Design, DesignSpec, Error, MAX_STAGES, Margins, Puf, Responses, Result, Wiring,
    circuit::simulate::{Runner, Simulation},
    kernel::{Lanes, Precision, TILE},
    race::{Layers, Race, map_tiles, sign_words},
    reader::xor_of,
    responses::from_words,
};

/// A PUF made of arbiter chains: a simulated device without its noise, or a learned model.
///
/// A chain of `n` stages has `n + 1` weights, the last being its bias. Its delay difference is
/// `D = bias + Σ weights[i] · Φ[i]`, where `Φ[i]` is the product of `1 - 2c` over challenge bits `i` and up. It answers
/// 1 if `D < 0`, and that sign is exact: it is the sign of the sum in `f64`. In a [`Circuit`] or behind a [`Wiring`],
/// the bits that drive the chain's stages take the place of the challenge.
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
    wired: Option<(Design, Wiring)>,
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
    ///
    /// # Errors
    /// If a size is out of range, or a weight is not finite.
    pub fn xor(weights: Array2<f64>) -> Result<Self> {
        Self { upper: None, lower: weights, wired: None }.checked()
    }

    /// An Interpose PUF.
    ///
    /// # Errors
    /// As for [`Self::xor`], and if a lower chain is not one stage longer than an upper one.
    pub fn interpose(Interpose { upper, lower, position }: Interpose) -> Result<Self> {
        let what = "weights in a lower chain, one more than in an upper chain";
        Error::check_equal(what, upper.ncols() + 1, lower.ncols())?;
        Self { upper: Some((upper, position)), lower, wired: None }.checked()
    }

    /// A PUF of `circuit` from the weights of each chain, with the bias last.
    ///
    /// # Errors
    /// If the weights do not match the chains, or one is not a number.
    pub fn of(circuit: Circuit, weights: &[Vec<f64>]) -> Result<Self> {
        Error::check_equal("weights in a chain", circuit.stages(0) + 1, weights.first().map_or(0, Vec::len))?;
        match DesignSpec::from(circuit).parts() {
            (_, Some(wiring)) => Self::wired(wiring, weights),
            (plain, None) => Self::from_chains(plain, weights),
        }
    }

    /// A PUF whose chains are driven and joined as `wiring` says, from the weights of each with the bias last.
    ///
    /// # Errors
    /// If the number or the lengths of the chains do not suit the design, or a weight is not finite.
    pub fn wired(wiring: Wiring, weights: &[Vec<f64>]) -> Result<Self> {
        Self::with_wiring(Design::Custom { chains: wiring.chains() }, wiring, weights)
    }

    fn with_wiring(design: Design, wiring: Wiring, weights: &[Vec<f64>]) -> Result<Self> {
        Error::check_equal("chains", wiring.chains(), weights.len())?;
        let longest = (0..weights.len()).map(|chain| wiring.stages(chain)).max().unwrap_or(0);
        let mut lower = Array2::zeros((weights.len(), longest + 1));
        for (chain, (row, weights)) in
            lower.outer_iter_mut().filter_map(|row| row.into_slice()).zip(weights).enumerate()
        {
            let stages = wiring.stages(chain);
            Error::check_equal("weights in a chain", stages + 1, weights.len())?;
            row[..stages].copy_from_slice(&weights[..stages]);
            row[longest] = weights[stages];
        }
        Self { upper: None, lower, wired: Some((design, wiring)) }.checked()
    }

    /// A PUF of `design` from the weights of each chain, upper chains first and each with its bias last.
    ///
    /// # Errors
    /// If the number or the lengths of the chains do not suit the design, or a weight is not finite.
    pub fn from_chains(design: Design, weights: &[Vec<f64>]) -> Result<Self> {
        Error::check_equal("chains", design.chains(), weights.len())?;
        let lengths: Vec<usize> = weights.iter().map(|chain| chain.len().saturating_sub(1)).collect();
        let bits = match design {
            Design::FeedForward { loops, .. } => lengths.first().map(|all| all.saturating_sub(loops.as_slice().len())),
            Design::Lp { .. } => lengths.last().copied(),
            _ => lengths.first().copied(),
        };
        let bits = bits.unwrap_or(0);
        if let Some(wiring) = Wiring::of(design, bits)? {
            return Self::with_wiring(design, wiring, weights);
        }
        let layer = |chains: &[Vec<f64>]| {
            let length = chains.first().map_or(0, Vec::len);
            chains.iter().try_for_each(|chain| Error::check_equal("weights in a chain", length, chain.len()))?;
            Ok(Array2::from_shape_vec((chains.len(), length), chains.concat()).expect("the lengths were checked"))
        };
        let (upper, lower) = weights.split_at(design.upper_chains());
        match design.position(bits) {
            None => Self::xor(layer(lower)?),
            Some(position) => Self::interpose(Interpose { upper: layer(upper)?, lower: layer(lower)?, position }),
        }
    }

    fn checked(self) -> Result<Self> {
        // A lower layer on its own is an XOR PUF with one stage more.
        let most = MAX_STAGES + usize::from(self.upper.is_none());
        Error::check_range("the number of stages", self.challenge_bits(), 1..=most)?;
        self.design().check(self.challenge_bits())?;
        let fits = |weight: &f64| weight.abs() <= 1e30;
        // The first look has no early exit, so that the compiler vectorises it.
        let misfit = |layer: &Array2<f64>| {
            if layer.fold(true, |all, weight| all & fits(weight)) {
                None
            } else {
                layer.iter().copied().find(|w| !fits(w))
            }
        };
        if let Some(weight) = self.upper.as_ref().and_then(|(upper, _)| misfit(upper)).or(misfit(&self.lower)) {
            let range = "a number from -1e30 to 1e30".into();
            return Err(Error::OutOfRange { what: "a weight", range, value: format!("{weight:e}") });
        }
        Ok(self)
    }

    /// The structure of this PUF.
    pub fn design(&self) -> Design {
        let lower = self.lower.nrows();
        match &self.upper {
            None => self.wired.as_ref().map_or(Design::Xor { chains: lower }, |&(design, _)| design),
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

    /// The weights of all chains but those of an upper Interpose layer. A chain that is shorter than another has zeros
    /// before its bias.
    pub fn lower(&self) -> ArrayView2<'_, f64> {
        self.lower.view()
    }

    /// How the stages are driven, unless this is an Arbiter, XOR or Interpose PUF.
    pub fn wiring(&self) -> Option<&Wiring> {
        self.wired.as_ref().map(|(_, wiring)| wiring)
    }

    /// The circuit of this PUF.
    ///
    /// # Errors
    /// If a hash or a Rust function takes the place of its gates.
    pub fn circuit(&self) -> Result<Circuit> {
        match &self.wired {
            Some((design, wiring)) if design.is_custom() || wiring.as_circuit().is_some() => wiring.to_circuit(),
            _ => self.design().circuit(self.challenge_bits()),
        }
    }

    /// The number of response bits.
    pub fn response_bits(&self) -> usize {
        self.wiring().and_then(Wiring::as_circuit).map_or(self.design().outputs().len(), Circuit::response_bits)
    }

    /// The weights of each chain, as [`Self::from_chains`] and [`Self::wired`] take them.
    pub fn chains(&self) -> Vec<Vec<f64>> {
        let layers = self.upper.iter().map(|(weights, _)| weights).chain([&self.lower]);
        let mut chains: Vec<Vec<f64>> = layers.flat_map(|layer| layer.outer_iter().map(|row| row.to_vec())).collect();
        if let Some(wiring) = self.wiring() {
            for (index, chain) in chains.iter_mut().enumerate() {
                chain.drain(wiring.stages(index)..chain.len() - 1);
            }
        }
        chains
    }

    /// A PUF for each response bit, made of that bit's chains. With a single bit, it is this PUF.
    pub fn each_output(&self) -> Vec<Self> {
        if let Some(circuit) = self.wiring().and_then(Wiring::as_circuit).filter(|all| all.response_bits() > 1) {
            let output = |bit| Self::wired(circuit.output(bit).ok()?.into(), &self.chains()).ok();
            return (0..circuit.response_bits()).filter_map(output).collect();
        }
        let (Some(wiring), outputs @ [_, _, ..]) = (self.wiring(), &self.design().outputs()[..]) else {
            return vec![self.clone()];
        };
        let part = |chains: &Vec<usize>| {
            let wired = Some((Design::Custom { chains: chains.len() }, wiring.subset(chains)?));
            Some(Self { upper: None, lower: self.lower.select(ndarray::Axis(0), chains), wired })
        };
        outputs.iter().filter_map(part).collect()
    }

    /// A PUF of the same design and wiring, with other weights.
    ///
    /// # Errors
    /// If the number or the lengths of the chains do not suit the design, or a weight is not finite.
    pub fn with_weights(&self, weights: &[Vec<f64>]) -> Result<Self> {
        match &self.wired {
            Some((design, wiring)) => Self::with_wiring(*design, wiring.clone(), weights),
            None => Self::from_chains(self.design(), weights),
        }
    }

    pub(crate) fn for_each_weight(&mut self, mut change: impl FnMut(&mut f64)) {
        self.upper.iter_mut().flat_map(|(weights, _)| weights).for_each(&mut change);
        let bias = self.lower.ncols() - 1;
        for ((chain, i), weight) in self.lower.indexed_iter_mut() {
            if i == bias || self.wired.as_ref().is_none_or(|(_, wiring)| i < wiring.stages(chain)) {
                change(weight);
            }
        }
    }

    pub(crate) fn set_bias(&mut self, chain: usize, bias: f64) {
        let upper = self.upper.iter_mut().flat_map(|(weights, _)| weights.rows_mut());
        if let Some(last) = upper.chain(self.lower.rows_mut()).nth(chain).and_then(|row| row.into_iter().last()) {
            *last = bias;
        }
    }

    /// The delay difference of each chain, bias included: a row for each chain and a column for each challenge.
    ///
    /// # Errors
    /// If the challenges have another length.
    pub fn delays(&self, challenges: &Challenges) -> Result<Array2<f32>> {
        self.check(challenges)?;
        let chains = self.design().chains();
        let in_true_size = |delays: &Lanes, unit: f64| -> [f32; TILE] { delays.0.map(|delay| delay * unit as f32) };
        let rows = if let Some(simulation) = self.simulation(Precision::Full) {
            let runner = || Runner::new(&simulation);
            map_tiles(challenges, chains, runner, |runner, rows, _, out| {
                runner.load(rows);
                runner.run(|chain, delays, unit| out[chain] = in_true_size(delays, unit));
            })
        } else {
            let layers = Layers::new(self, Precision::Full);
            let race = || Race::new(&layers);
            map_tiles(challenges, chains, race, |race, rows, _, out| {
                race.load(rows);
                race.run();
                for ((out, delays), unit) in out.iter_mut().zip(&race.delays).zip(layers.units()) {
                    *out = in_true_size(delays, unit);
                }
            })
        };
        let mut delays = Array2::zeros((chains, challenges.len()));
        for (mut out, row) in delays.rows_mut().into_iter().zip(rows) {
            out.assign(&ndarray::aview1(&row[..challenges.len()]));
        }
        Ok(delays)
    }

    /// A response bit for each chain, and then the PUF's own. If that is a single bit, it is named as the final one.
    ///
    /// # Errors
    /// If the challenges have another length.
    pub fn chain_responses(&self, challenges: &Challenges) -> Result<Responses> {
        self.respond(challenges, self.design().chains())?.with_final_bit(self.final_bit())
    }

    /// Where the one response bit stands when it follows those of the chains.
    pub(crate) fn final_bit(&self) -> Option<usize> {
        (self.response_bits() == 1).then_some(self.design().chains())
    }

    /// This PUF made ready to be run as a circuit, unless it can be run as [`Layers`], which is faster.
    pub(crate) fn simulation(&self, precision: Precision) -> Option<Simulation> {
        Some(Simulation::new(self.wiring()?.as_circuit()?, &self.chains(), precision))
    }

    /// The responses of the first `chains` chains, then the PUF's own.
    fn respond(&self, challenges: &Challenges, chains: usize) -> Result<Responses> {
        self.check(challenges)?;
        let columns = if let Some(circuit) = self.wiring().and_then(Wiring::as_circuit) {
            let simulation = match chains {
                0 => Simulation::of_responses(circuit, &self.chains()),
                _ => Simulation::new(circuit, &self.chains(), Precision::Fine),
            };
            let runner = || Runner::new(&simulation);
            map_tiles(challenges, chains + self.response_bits(), runner, |runner, rows, _, out| {
                runner.load(rows);
                runner.respond();
                runner.results(out);
            })
        } else {
            self.respond_in_layers(challenges, chains)
        };
        Responses::from_columns(columns.into_iter().map(|words| from_words(words, challenges.len())).collect())
    }

    fn respond_in_layers(&self, challenges: &Challenges, chains: usize) -> Vec<Vec<u64>> {
        let (design, layers) = (self.design(), Layers::new(self, Precision::Fine));
        let outputs = design.outputs();
        let signs = |delays: &Lanes| sign_words(bytemuck::cast_ref(&delays.0));
        let race = || Race::new(&layers);
        map_tiles(challenges, chains + outputs.len(), race, |race, rows, _, out| {
            race.load(rows);
            out[chains] = race.run();
            out.iter_mut().zip(&race.delays[..chains]).for_each(|(out, delays)| *out = signs(delays));
            if outputs[0].len() < design.lower_chains() || outputs.len() > 1 {
                let each: Vec<_> = race.delays.iter().map(signs).collect();
                for (out, xored) in out[chains..].iter_mut().zip(&outputs) {
                    *out = xor_of(&each, xored.iter().copied());
                }
            }
        })
    }
}

impl Puf for DelayPuf {
    fn challenge_bits(&self) -> usize {
        let first_layer = self.upper.as_ref().map_or(&self.lower, |(upper, _)| upper);
        self.wiring().map_or(first_layer.ncols().saturating_sub(1), Wiring::challenge_bits)
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.respond(challenges, 0)
    }

    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        Margins::of(self, challenges)
    }
}

/// The serialised form. A design that has a name has no need of its wiring.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    design: Design,
    weights: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wiring: Option<Wiring>,
}

impl From<DelayPuf> for Stored {
    fn from(puf: DelayPuf) -> Self {
        let wiring = puf.wiring().filter(|_| puf.design().is_custom()).cloned();
        Self { design: puf.design(), weights: puf.chains(), wiring }
    }
}

impl TryFrom<Stored> for DelayPuf {
    type Error = Error;

    fn try_from(Stored { design, weights, wiring }: Stored) -> Result<Self> {
        match wiring {
            None => Self::from_chains(design, &weights),
            Some(wiring) if design == (Design::Custom { chains: wiring.chains() }) => Self::wired(wiring, &weights),
            Some(_) => Err(Error::Unsupported("only a custom design with as many chains can have this wiring")),
        }
    }
}
