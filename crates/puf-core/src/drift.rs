//! How a device's delays move with its temperature and supply.

use rand_distr::{Distribution, StandardNormal};

use crate::{DelayPuf, Error, Result, seed::Rng};

/// The conditions that a device runs in, and how far they move it.
///
/// Each weight and bias moves in proportion to the distance from 25 °C and from the nominal supply, with two N(0, 1)
/// slopes of its own that belong to the device. The default sensitivities are assumed, not measured: 60 K flips 3.8%
/// of a chain's responses, and a tenth of the supply 3.2%.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drift {
    /// The temperature; 25 by default.
    pub celsius: f64,
    /// The supply voltage divided by the nominal one; 1 by default.
    pub supply: f64,
    /// The deviation of a weight's move for each kelvin, where the weights themselves have a deviation of 1.
    pub per_kelvin: f64,
    /// The same for each unit of `supply`.
    pub per_supply: f64,
}

impl Default for Drift {
    fn default() -> Self {
        Self { celsius: 25.0, supply: 1.0, per_kelvin: 0.002, per_supply: 1.0 }
    }
}

impl Drift {
    /// Moves the weights of `puf`, whose slopes `rng` gives.
    pub(crate) fn apply(self, puf: &mut DelayPuf, rng: impl FnOnce() -> Rng) -> Result<()> {
        let nominal = Self::default();
        let warmer = Error::check_range("the temperature", self.celsius, -273.0..=1000.0)? - nominal.celsius;
        let higher = Error::check_range("the supply, as a fraction of the nominal one,", self.supply, 0.0..=2.0)?
            - nominal.supply;
        let by_heat = warmer * Error::check_range("the drift for each kelvin", self.per_kelvin, 0.0..=1e3)?;
        let by_supply = higher * Error::check_range("the drift with the supply", self.per_supply, 0.0..=1e3)?;
        if by_heat != 0.0 || by_supply != 0.0 {
            let mut rng = rng();
            let mut slope = || -> f64 { StandardNormal.sample(&mut rng) };
            puf.for_each_weight(|weight| *weight += by_heat * slope() + by_supply * slope());
        }
        Ok(())
    }
}
