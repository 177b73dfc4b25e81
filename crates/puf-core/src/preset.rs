//! The four FPGA designs in Table 1 of Aghaie and Moradi, as simulations.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Bias, Blueprint, Design, Error, Noise, Result};

/// A simulated stand-in for one of the paper's 64-stage (1,5) Interpose PUFs.
///
/// The paper gives the uniformities. Independent chains with those biases miss its final uniformity, so each preset
/// has a resemblance, fitted by the `presets` benchmark, at which the mean over devices matches that too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Preset {
    /// The design's name in the paper.
    pub name: &'static str,
    /// The uniformity of the upper chain, then of the five lower ones.
    pub chain_uniformity: [f64; 6],
    /// The uniformity of the final response.
    pub final_uniformity: f64,
    resemblance: f64,
    mirrored: &'static [usize],
}

impl Preset {
    /// The random placement that the paper attacks.
    pub const RAND1: Self = Self::new("rand1", [0.43, 0.40, 0.48, 0.37, 0.31, 0.29], 0.46, 0.34, &[]);
    /// The random placement with the best final uniformity.
    pub const RAND2: Self = Self::new("rand2", [0.38, 0.18, 0.33, 0.37, 0.41, 0.27], 0.47, 0.18, &[]);
    /// The pattern placement with the best chain uniformities. No resemblance alone gives it 60%, so the one chain that
    /// leans the other way is mirrored.
    pub const PATTERN1: Self = Self::new("pattern1", [0.21, 0.20, 0.18, 0.17, 0.70, 0.32], 0.60, 0.30, &[4]);
    /// The pattern placement with the best final uniformity.
    pub const PATTERN2: Self = Self::new("pattern2", [0.18, 0.21, 0.09, 0.11, 0.61, 0.18], 0.53, 0.0, &[]);
    /// All four, in the paper's order.
    pub const ALL: [Self; 4] = [Self::RAND1, Self::RAND2, Self::PATTERN1, Self::PATTERN2];

    const fn new(
        name: &'static str,
        chain_uniformity: [f64; 6],
        final_uniformity: f64,
        resemblance: f64,
        mirrored: &'static [usize],
    ) -> Self {
        Self { name, chain_uniformity, final_uniformity, resemblance, mirrored }
    }

    /// The preset's devices. All have the 96% reliability that the paper measured on `rand1`.
    pub fn blueprint(self) -> Blueprint {
        Blueprint {
            bias: Bias::Uniformity(self.chain_uniformity.to_vec()),
            noise: Noise::Reliability(0.96),
            resemblance: self.resemblance,
            mirrored: self.mirrored.to_vec(),
            ..Blueprint::new(Design::Interpose { upper: 1, lower: 5, position: None }, 64)
        }
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let forms = Self::ALL.map(|preset| preset.name).join(", ");
        let found = Self::ALL.into_iter().find(|preset| preset.name.eq_ignore_ascii_case(text));
        found.ok_or(Error::Unknown { what: "a preset", text: text.into(), forms })
    }
}

impl Serialize for Preset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Preset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
