//! The options of every command that describes a simulated device.

use std::path::PathBuf;

use anyhow::Result;
use puf_core::{Bias, Blueprint, Design, Drift, Noise, Preset, parse::share};

#[derive(clap::Args)]
#[command(next_help_heading = "Device (shares are written 43, 43% or 0.43)")]
pub struct BlueprintArgs {
    #[arg(long, required_unless_present_any = ["preset", "wiring"], help = Design::FORMS)]
    design: Option<Design>,
    /// A JSON file with your own input transform or feed-forward loops, in place of a design
    #[arg(long, value_name = "FILE", conflicts_with_all = ["design", "preset", "stages"])]
    wiring: Option<PathBuf>,
    /// A biased, noisy FPGA design to start from: rand1, rand2, pattern1 or pattern2
    #[arg(long, conflicts_with = "design")]
    preset: Option<Preset>,
    /// The length of a challenge, from 1 to 1024
    #[arg(long, value_name = "N", default_value_t = 64)]
    stages: usize,
    /// Each chain's share of ones, upper chains first, or one share for all
    #[arg(long, value_name = "SHARES", value_delimiter = ',', value_parser = share)]
    uniformity: Vec<f64>,
    /// Each chain's bias weight, or one for all; the other weights have a deviation of 1
    #[arg(
        long,
        value_name = "WEIGHTS",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "uniformity"
    )]
    bias: Vec<f64>,
    /// The deviation of the noise on each chain, divided by the root of the stage count (pypuf's noisiness)
    #[arg(long, value_name = "NOISINESS")]
    noise: Option<f64>,
    /// The share of readings that agree with the noise-free response
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with = "noise")]
    reliability: Option<f64>,
    /// That share for a single chain
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with_all = ["noise", "reliability"])]
    chain_reliability: Option<f64>,
    /// The share of the weights' variance that the chains of one device have in common
    #[arg(long, value_name = "SHARE", value_parser = share)]
    resemblance: Option<f64>,
    /// The share of the weights' variance that all devices have in common
    #[arg(long, value_name = "SHARE", value_parser = share, default_value = "0")]
    routing: f64,
    /// The temperature in °C. The weights drift with the distance from 25
    #[arg(long, value_name = "CELSIUS", default_value_t = Drift::default().celsius, allow_negative_numbers = true)]
    temperature: f64,
    /// The supply voltage divided by the nominal one, such as 0.95
    #[arg(long, value_name = "RATIO", default_value_t = Drift::default().supply)]
    voltage: f64,
    /// The deviation of a weight's drift for each kelvin; the default is assumed, not measured
    #[arg(long, value_name = "DEVIATION", default_value_t = Drift::default().per_kelvin)]
    temperature_drift: f64,
    /// The same for each unit of --voltage
    #[arg(long, value_name = "DEVIATION", default_value_t = Drift::default().per_supply)]
    voltage_drift: f64,
}

impl BlueprintArgs {
    /// The file that describes the device, if there is one.
    pub fn file(&self) -> Option<&PathBuf> {
        self.wiring.as_ref()
    }

    pub fn blueprint(self) -> Result<Blueprint> {
        let base = match (&self.wiring, self.preset) {
            (Some(path), _) => Blueprint::wired(puf_io::read_json(path, "a wiring")?),
            (_, Some(preset)) => Blueprint { stages: self.stages, ..preset.blueprint() },
            _ => Blueprint::new(self.design.unwrap_or(Design::ARBITER), self.stages),
        };
        let bias = match (self.uniformity.is_empty(), self.bias.is_empty()) {
            (false, _) => Bias::Uniformity(self.uniformity),
            (_, false) => Bias::Weights(self.bias),
            _ => base.bias.clone(),
        };
        let noise = (self.noise.map(Noise::Noisiness))
            .or(self.reliability.map(Noise::Reliability))
            .or(self.chain_reliability.map(Noise::ChainReliability));
        Ok(Blueprint {
            bias,
            noise: noise.unwrap_or(base.noise),
            resemblance: self.resemblance.unwrap_or(base.resemblance),
            routing: self.routing,
            drift: Drift {
                celsius: self.temperature,
                supply: self.voltage,
                per_kelvin: self.temperature_drift,
                per_supply: self.voltage_drift,
            },
            ..base
        })
    }
}
