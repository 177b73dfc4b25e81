//! Describes a kind of chip, and draws devices of that kind.

use std::cell::LazyCell;

use ndarray::Array1;
use ndarray_rand::{RandomExt, rand_distr::StandardNormal};

use crate::{
    Circuit, DelayPuf, Design, DesignSpec, Device, Drift, Error, MAX_STAGES, Puf, Result, Routed, Wiring, calibrate,
    seed,
};

/// How far each chain leans towards one response. Lists have an entry for each chain, upper chains first, or one entry
/// for all of them.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum Bias {
    /// A small random bias, N(0, 0.5²), as in pypuf.
    #[default]
    Standard,
    /// The bias weight itself. A positive one favours 0.
    Weights(Vec<f64>),
    /// The share of ones, from 0 to 1, that the chain gives on random challenges.
    Uniformity(Vec<f64>),
}

/// How unsteady a device's readings are.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Noise {
    /// Every reading is the same.
    #[default]
    None,
    /// The standard deviation of the noise on each chain, in the units of the weights.
    Sigma(f64),
    /// That deviation divided by the square root of the stage count: pypuf's `noisiness`.
    Noisiness(f64),
    /// The share of readings, above 0.5, that agree with the device's own noise-free response.
    Reliability(f64),
    /// That share for a single chain with steady inputs, on average over the chains.
    ChainReliability(f64),
}

/// A kind of chip: its design and its imperfections.
///
/// Every weight is N(0, 1), except the first and the standard bias, which are N(0, 0.5²). `resemblance` and `routing`
/// split that variance without changing it.
///
/// ```
/// use puf_core::{Bias, Blueprint, Challenges, Measurement, Noise};
///
/// let blueprint = Blueprint {
///     bias: Bias::Uniformity(vec![0.40, 0.31]),
///     noise: Noise::Reliability(0.96),
///     ..Blueprint::new("xor:2".parse()?, 64)
/// };
/// let crps = blueprint.device(7)?.measure(&Challenges::random(64, 10_000, 1)?, Measurement::once(2))?;
/// assert_eq!(crps.len(), 10_000);
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Blueprint {
    /// How the chains are joined.
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// The bias of each chain.
    pub bias: Bias,
    /// The noise on each reading.
    pub noise: Noise,
    /// The share of each weight's variance, from 0 to 1, that is common to the chains of one device, stage by stage.
    pub resemblance: f64,
    /// The chains that take that common part with the opposite sign, as if their two paths were exchanged.
    pub mirrored: Vec<usize>,
    /// The share of each weight's variance, from 0 to 1, that comes from routing and so is the same on every device of
    /// a population. The rest is process variation.
    pub routing: f64,
    /// The temperature and the supply. Targets for uniformity and reliability are met before these move the device.
    /// Each temperature and supply has measurement noise of its own.
    pub drift: Drift,
    /// The circuit or the wiring of a [`Design::Custom`]. Other designs have their own.
    pub wiring: Option<Wiring>,
    /// The chips of a routed design, which take the place of random weights; see [`Self::routed`].
    pub routed: Option<Routed>,
}

impl Blueprint {
    /// The standard instance: independent chains and devices, a small random bias and no noise.
    pub fn new(design: Design, stages: usize) -> Self {
        let (bias, noise, mirrored, drift, wiring, routed) = Default::default();
        Self { design, stages, bias, noise, resemblance: 0.0, mirrored, routing: 0.0, drift, wiring, routed }
    }

    /// The chips of a routed design. Its delays decide what chains and devices have in common.
    pub fn routed(routed: Routed) -> Self {
        let (design, stages) = (routed.nominal().design(), routed.nominal().challenge_bits());
        let wiring = routed.nominal().wiring().filter(|_| design.is_custom()).cloned();
        Self { wiring, routed: Some(routed), ..Self::new(design, stages) }
    }

    /// The standard instance of a circuit. One that is an Arbiter, XOR or Interpose PUF becomes that design.
    pub fn of(circuit: Circuit) -> Self {
        let stages = circuit.challenge_bits();
        let (design, wiring) = DesignSpec::from(circuit).parts();
        Self { wiring, ..Self::new(design, stages) }
    }

    /// The standard instance of a design with a wiring of your own.
    pub fn wired(wiring: Wiring) -> Self {
        let plain = Self::new(Design::Custom { chains: wiring.chains() }, wiring.challenge_bits());
        Self { wiring: Some(wiring), ..plain }
    }

    /// The device that `seed` names: the first of its population.
    ///
    /// # Errors
    /// As for [`Self::member`].
    pub fn device(&self, seed: u64) -> Result<Device> {
        self.member(seed, 0)
    }

    /// The first `count` devices of the population that `seed` names.
    ///
    /// # Errors
    /// As for [`Self::member`].
    pub fn population(&self, seed: u64, count: usize) -> Result<Vec<Device>> {
        (0..count).map(|index| self.member(seed, index)).collect()
    }

    /// One device of the population that `seed` names. Targets for uniformity and reliability hold for each device.
    ///
    /// # Errors
    /// If a setting is out of range, or does not suit the design.
    pub fn member(&self, seed: u64, index: usize) -> Result<Device> {
        self.check()?;
        let mut puf = match (&self.routed, &self.wiring) {
            (Some(routed), _) => routed.chip(seed, index)?,
            (None, None) => {
                let wiring = Wiring::of(self.design, self.stages)?;
                DelayPuf::from_chains(self.design, &self.weights(wiring.as_ref(), seed, index))?
            }
            (None, Some(wiring)) => DelayPuf::wired(wiring.clone(), &self.weights(Some(wiring), seed, index))?,
        };
        let for_each_chain =
            |values: &[f64]| values.iter().copied().cycle().take(self.design.chains()).collect::<Vec<_>>();
        match &self.bias {
            Bias::Standard => {}
            Bias::Weights(biases) => {
                for_each_chain(biases).into_iter().enumerate().for_each(|(chain, bias)| puf.set_bias(chain, bias));
            }
            Bias::Uniformity(shares) => calibrate::biases(&mut puf, &for_each_chain(shares))?,
        }
        let sigma = match self.noise {
            Noise::None => 0.0,
            Noise::Sigma(sigma) => sigma,
            Noise::Noisiness(share) => Error::check_range("the noise", share, 0.0..=1e6)? * (self.stages as f64).sqrt(),
            Noise::Reliability(target) => calibrate::sigma(&puf, target)?,
            Noise::ChainReliability(target) => calibrate::chain_sigma(&puf, target)?,
        };
        self.drift.apply(&mut puf, || seed::rng(seed, &[seed::label("drift"), index as u64]))?;
        Ok(Device::new(puf, sigma)?.in_condition(self.drift))
    }

    fn check(&self) -> Result<()> {
        Error::check_range("the number of stages", self.stages, 1..=MAX_STAGES)?;
        self.design.check(self.stages)?;
        if let Some(wiring) = &self.wiring {
            Error::check_equal("challenge bits of the wiring", self.stages, wiring.challenge_bits())?;
            if self.design != (Design::Custom { chains: wiring.chains() }) {
                return Err(Error::Unsupported("a wiring of your own needs the custom design with as many chains"));
            }
        }
        if let Some(nominal) = self.routed.as_ref().map(Routed::nominal) {
            Error::check_equal("challenge bits of the routed design", nominal.challenge_bits(), self.stages)?;
            if nominal.design() != self.design || self.resemblance != 0.0 || self.routing != 0.0 {
                return Err(Error::Unsupported("a routed device has its own design, resemblance and routing"));
            }
        }
        Error::check_range("the resemblance of chains", self.resemblance, 0.0..=1.0)?;
        Error::check_range("the routing fraction", self.routing, 0.0..=1.0)?;
        for &chain in &self.mirrored {
            Error::check_range("a mirrored chain", chain, 0..=self.design.chains() - 1)?;
        }
        let (what, values, range) = match &self.bias {
            Bias::Standard => return Ok(()),
            Bias::Weights(biases) => ("a bias weight", biases, -1e9..=1e9),
            Bias::Uniformity(shares) => ("a uniformity", shares, 0.0..=1.0),
        };
        if values.len() != 1 {
            Error::check_equal("bias values, one for each chain", self.design.chains(), values.len())?;
        }
        values.iter().try_for_each(|&value| Error::check_range(what, value, range.clone()).map(drop))
    }

    fn weights(&self, wiring: Option<&Wiring>, seed: u64, index: usize) -> Vec<Vec<f64>> {
        let stages_of = |chain: usize| match (wiring, self.design) {
            (Some(wiring), _) => wiring.stages(chain),
            (None, Design::Interpose { upper, .. }) => self.stages + usize::from(chain >= upper),
            (None, _) => self.stages,
        };
        let is_ring = |chain: usize| match wiring.and_then(Wiring::as_circuit) {
            Some(circuit) => circuit.netlist().chains[chain].is_ring,
            None => matches!(self.design, Design::BistableRing { .. }),
        };
        let longest = (0..self.design.chains()).map(stages_of).max().unwrap_or(0);
        // The bias comes first in a draw, so that chains of all lengths share it and their stages line up.
        let normal = |path: &[u64]| -> Vec<f64> {
            Array1::random_using(longest + 1, StandardNormal, &mut seed::rng(seed, path)).to_vec()
        };
        // A part with no share is not drawn.
        let blend = |share: f64, sign: f64, shared: &dyn Fn() -> Vec<f64>, mut own: Vec<f64>| {
            if share > 0.0 {
                let (of_shared, of_own) = (sign * share.sqrt(), (1.0 - share).sqrt());
                own.iter_mut().zip(shared()).for_each(|(own, shared)| *own = shared * of_shared + *own * of_own);
            }
            own
        };
        let draw = |source: u64| {
            let routed = || normal(&[seed::label("routing"), source]);
            blend(self.routing, 1.0, &routed, normal(&[seed::label("process"), source, index as u64]))
        };
        let common = LazyCell::new(|| draw(seed::label("common")));
        let chain = |chain: usize| {
            let sign = if self.mirrored.contains(&chain) { -1.0 } else { 1.0 };
            let mut weights = blend(self.resemblance, sign, &|| common.clone(), draw(chain as u64));
            weights.truncate(stages_of(chain) + 1);
            // No stage comes before a chain's first. A ring has no first stage.
            let halved = if is_ring(chain) { 1 } else { 2 };
            weights[..halved].iter_mut().for_each(|weight| *weight *= 0.5);
            weights.rotate_left(1);
            weights
        };
        (0..self.design.chains()).map(chain).collect()
    }
}
