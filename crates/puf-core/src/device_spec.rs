//! Simulated devices as a user describes them, in a command, a sweep file or a program.

use std::{fmt, str::FromStr};

use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::{
    Bias, Blueprint, DEFAULT_STAGES, DesignSpec, Drift, Error, MAX_RESPONSE_BITS, Noise, OpticalPuf, Preset, Result,
    Routed, Wiring, seed,
};

/// What a simulated device is made of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
#[non_exhaustive]
pub enum Structure {
    /// An optical PUF, written `optical:M`.
    Optical {
        /// The real values in a response.
        pixels: usize,
    },
    /// A design that is made of chains.
    Chains(DesignSpec),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Chains(DesignSpec),
}

impl From<Structure> for Stored {
    fn from(structure: Structure) -> Self {
        if let Structure::Chains(design) = structure { Self::Chains(design) } else { Self::Text(structure.to_string()) }
    }
}

impl TryFrom<Stored> for Structure {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        match stored {
            Stored::Text(text) => text.parse(),
            Stored::Chains(design) => Ok(Self::Chains(design)),
        }
    }
}

impl<D: Into<DesignSpec>> From<D> for Structure {
    fn from(design: D) -> Self {
        Self::Chains(design.into())
    }
}

impl FromStr for Structure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase();
        let Some(rest) = name.strip_prefix("optical") else { return text.parse().map(Self::Chains) };
        match rest.strip_prefix(':').and_then(|pixels| pixels.trim().parse().ok()) {
            Some(pixels @ 1..=MAX_RESPONSE_BITS) => Ok(Self::Optical { pixels }),
            _ => {
                let forms = format!("optical:M, for 1 to {MAX_RESPONSE_BITS} pixels");
                Err(Error::Unknown { what: "an optical design", text: text.into(), forms })
            }
        }
    }
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optical { pixels } => write!(f, "optical:{pixels}"),
            Self::Chains(design) => design.fmt(f),
        }
    }
}

/// A kind of simulated device. It takes a `design` or a `preset`; whatever else is left out has the value of the
/// preset, or of [`Blueprint::new`]. Shares run from 0 to 1, and lists have the upper chains first.
///
/// ```
/// use puf_core::DeviceSpec;
///
/// let spec = DeviceSpec { reliability: Some(0.96), temperature: Some(85.0), ..DeviceSpec::of("xor:4")? };
/// assert!(spec.blueprint(7, 0)?.device(7)?.sigma() > 0.0);
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceSpec {
    /// A biased, noisy FPGA design to start from.
    pub preset: Option<Preset>,
    /// The design.
    pub design: Option<Structure>,
    /// The chips of a routed design, in place of a design or a preset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routed: Option<Routed>,
    /// The length of a challenge; by default that of the design, or 64.
    pub stages: Option<usize>,
    /// The share of ones of every chain.
    pub uniformity: Option<f64>,
    /// That of each chain.
    pub chain_uniformity: Option<Vec<f64>>,
    /// That of the response. The chains are taken to be independent.
    pub final_uniformity: Option<f64>,
    /// That of an upper layer, beside one of the three above.
    pub upper_uniformity: Option<f64>,
    /// The deviation of a normal term on the uniformity of each chain of each device.
    pub uniformity_spread: Option<f64>,
    /// The bias weight of every chain.
    pub bias: Option<f64>,
    /// That of each chain.
    pub chain_bias: Option<Vec<f64>>,
    /// The deviation of a normal term on those.
    pub bias_spread: Option<f64>,
    /// [`Noise::Noisiness`].
    pub noise: Option<f64>,
    /// [`Noise::Reliability`].
    pub reliability: Option<f64>,
    /// [`Noise::ChainReliability`].
    pub chain_reliability: Option<f64>,
    /// [`Blueprint::resemblance`].
    pub resemblance: Option<f64>,
    /// [`Blueprint::routing`].
    pub routing: Option<f64>,
    /// [`Drift::celsius`].
    pub temperature: Option<f64>,
    /// [`Drift::supply`].
    pub voltage: Option<f64>,
    /// [`Drift::per_kelvin`].
    pub temperature_drift: Option<f64>,
    /// [`Drift::per_supply`].
    pub voltage_drift: Option<f64>,
}

impl DeviceSpec {
    /// The standard instance of a design that is given by its name or as the text of a circuit.
    ///
    /// # Errors
    /// If that is no design.
    pub fn of(design: &str) -> Result<Self> {
        Ok(Self { design: Some(design.parse()?), ..Self::default() })
    }

    /// The design of chains, which is that of the preset if there is one.
    ///
    /// # Errors
    /// If there is none, or both a design and a preset.
    pub fn chains(&self) -> Result<DesignSpec> {
        if let Some(routed) = &self.routed {
            if self.preset.is_some() || self.design.is_some() {
                return Err(Error::Unsupported("a routed device has a design of its own; give no other"));
            }
            return Ok(routed.nominal().circuit()?.into());
        }
        match (self.preset, &self.design) {
            (Some(preset), None) => Ok(preset.blueprint().design.into()),
            (None, Some(Structure::Chains(design))) => Ok(design.clone()),
            (None, Some(Structure::Optical { .. })) => Err(Error::Unsupported("an optical PUF has no chains")),
            (Some(_), Some(_)) => Err(Error::Unsupported("a preset has a design of its own; give one of the two")),
            (None, None) => Err(Error::Unsupported("`design` is missing")),
        }
    }

    /// Device `index` of the population that `seed` names, if the design is an optical one.
    ///
    /// # Errors
    /// If anything but its number of stages is set, or that is out of range.
    pub fn optical(&self, seed: u64, index: usize) -> Result<Option<OpticalPuf>> {
        let Some(Structure::Optical { pixels }) = self.design else { return Ok(None) };
        if *self != (Self { design: self.design.clone(), stages: self.stages, ..Self::default() }) {
            return Err(Error::Unsupported(
                "an optical PUF has no bias, noise, routing or drift; set its stages alone",
            ));
        }
        OpticalPuf::random(self.stages.unwrap_or(DEFAULT_STAGES), pixels, seed::derive(seed, &[index as u64])).map(Some)
    }

    /// The blueprint of device `index` of the population that `seed` names. Only a spread makes it differ from that of
    /// another device.
    ///
    /// # Errors
    /// If there is no design of chains, or two settings contradict each other.
    pub fn blueprint(&self, seed: u64, index: usize) -> Result<Blueprint> {
        let plain = self.chains()?.blueprint(self.stages)?;
        let plain = self.routed.clone().map_or(plain, Blueprint::routed);
        let base = self.preset.map_or(plain.clone(), |preset| Blueprint { stages: plain.stages, ..preset.blueprint() });
        let normals = StandardNormal.sample_iter(seed::rng(seed, &[seed::label("spread"), index as u64]));
        let noises = [
            self.noise.map(Noise::Noisiness),
            self.reliability.map(Noise::Reliability),
            self.chain_reliability.map(Noise::ChainReliability),
        ];
        Ok(Blueprint {
            bias: self.bias(&base, &normals.take(base.design.chains()).collect::<Vec<f64>>())?,
            noise: at_most_one(noises, "give the noise in one way only")?.unwrap_or(base.noise),
            resemblance: self.resemblance.unwrap_or(base.resemblance),
            routing: self.routing.unwrap_or(base.routing),
            drift: Drift {
                celsius: self.temperature.unwrap_or(base.drift.celsius),
                supply: self.voltage.unwrap_or(base.drift.supply),
                per_kelvin: self.temperature_drift.unwrap_or(base.drift.per_kelvin),
                per_supply: self.voltage_drift.unwrap_or(base.drift.per_supply),
            },
            ..base
        })
    }

    /// The bias of each chain, given a standard normal number for each.
    fn bias(&self, base: &Blueprint, normals: &[f64]) -> Result<Bias> {
        let (chains, upper) = (base.design.chains(), base.design.upper_chains());
        if self.final_uniformity.is_some() && !is_xor_of_all_chains(base)? {
            return Err(Error::Unsupported("`final_uniformity` needs a design whose response is an XOR of its chains"));
        }
        let given = [
            self.uniformity.map(|share| Bias::Uniformity(vec![share])),
            self.chain_uniformity.clone().map(Bias::Uniformity),
            self.final_uniformity.map(|share| Bias::Uniformity(vec![leaning(share, base.design.lower_chains())])),
            self.bias.map(|weight| Bias::Weights(vec![weight])),
            self.chain_bias.clone().map(Bias::Weights),
        ];
        let bias = at_most_one(given, "give the uniformity or the bias in one way only")?.unwrap_or(base.bias.clone());
        if self.bias_spread.is_some() && !matches!(bias, Bias::Weights(_)) {
            return Err(Error::Unsupported("`bias_spread` needs `bias`"));
        }
        if self.uniformity_spread.or(self.upper_uniformity).is_some() && !matches!(bias, Bias::Uniformity(_)) {
            return Err(Error::Unsupported(
                "`uniformity_spread` and `upper_uniformity` need a uniformity for the other chains",
            ));
        }
        if self.uniformity_spread > Some(0.5) {
            return Err(Error::Unsupported(
                r#"`uniformity_spread` must be 50% at most; a plain 1 is 100%, so write "1%" for one point"#,
            ));
        }
        let spread = |means: Vec<f64>, deviation: Option<f64>| -> Result<Vec<f64>> {
            if means.len() != 1 {
                Error::check_equal("bias values, one for each chain", chains, means.len())?;
            }
            Ok(means.iter().cycle().zip(normals).map(|(mean, z)| mean + deviation.unwrap_or(0.0) * z).collect())
        };
        Ok(match bias {
            Bias::Standard => Bias::Standard,
            Bias::Weights(weights) => Bias::Weights(spread(weights, self.bias_spread)?),
            Bias::Uniformity(shares) => {
                let mut shares = spread(shares, self.uniformity_spread)?;
                if self.uniformity_spread.is_some() {
                    shares.iter_mut().for_each(|share| *share = share.clamp(0.0, 1.0));
                }
                for (target, layer) in [(self.upper_uniformity, 0..upper), (self.final_uniformity, upper..chains)] {
                    if let Some(target) = target {
                        fit_layer(&mut shares[layer], target);
                    }
                }
                Bias::Uniformity(shares)
            }
        })
    }
}

/// Whether the response is the XOR of all chains, or of all in a lower Interpose layer.
fn is_xor_of_all_chains(blueprint: &Blueprint) -> Result<bool> {
    let wiring = match &blueprint.wiring {
        Some(wiring) => Some(wiring.clone()),
        None => Wiring::of(blueprint.design, blueprint.stages)?,
    };
    let circuit = wiring.as_ref().and_then(Wiring::as_circuit);
    Ok(circuit.is_none_or(|circuit| circuit.xored_chains().is_some_and(|xored| xored.len() == circuit.chains())))
}

fn at_most_one<T>(choices: impl IntoIterator<Item = Option<T>>, refusal: &'static str) -> Result<Option<T>> {
    let mut given = choices.into_iter().flatten();
    let first = given.next();
    if given.next().is_some() { Err(Error::Unsupported(refusal)) } else { Ok(first) }
}

/// The uniformity that each of `chains` equal, independent chains has if their XOR is as far from 50% as `share` is.
fn leaning(share: f64, chains: usize) -> f64 {
    0.5 + 0.5 * (2.0 * share - 1.0).abs().powf(1.0 / chains as f64).copysign(share - 0.5)
}

/// Moves the uniformities of independent chains so that their XOR has `target`, and keeps their order.
///
/// With `e = 1 - 2 · uniformity`, the XOR's `e` is the product of the chains'. So every `|e|` is raised to one power,
/// and the first chain is turned round if the sign is wrong.
fn fit_layer(shares: &mut [f64], target: f64) {
    let wanted = 1.0 - 2.0 * target;
    let leans: Vec<f64> = shares.iter().map(|share| 1.0 - 2.0 * share).collect();
    let size = |lean: f64| lean.abs().clamp(0.01, 0.99);
    let power = wanted.abs().ln() / leans.iter().map(|&lean| size(lean).ln()).sum::<f64>();
    let turn = wanted.signum() * leans.iter().map(|lean| lean.signum()).product::<f64>();
    for (chain, (share, lean)) in shares.iter_mut().zip(leans).enumerate() {
        *share = 0.5 - 0.5 * size(lean).powf(power).copysign(if chain == 0 { lean * turn } else { lean });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_fitted_layer_has_its_target(mut shares in prop::collection::vec(0.0..=1.0, 1..8), target in 0..=20) {
            let target = f64::from(target) / 20.0;
            fit_layer(&mut shares, target);
            let xor = shares.iter().fold(0.0, |ones, share| ones * (1.0 - share) + (1.0 - ones) * share);
            prop_assert!((xor - target).abs() < 1e-9, "{shares:?}");
        }
    }
}
