//! The options of every command that describes a simulated device.

use std::path::PathBuf;

use puf_core::{DeviceSpec, Preset, Structure, parse::share};

use super::design::{self, DesignArg};

#[derive(clap::Args)]
#[command(next_help_heading = "Device (a fraction is written 43, 43% or 0.43)")]
pub struct DeviceArgs {
    #[arg(long, required_unless_present_any = ["preset", "wiring", "routed"], help = design::help("; or optical:M, with M real-valued pixels"))]
    design: Option<DesignArg<Structure>>,
    /// A JSON file with your own input transform or feed-forward loops, in place of a design
    #[arg(long, value_name = "FILE", conflicts_with_all = ["design", "preset", "stages"])]
    wiring: Option<PathBuf>,
    /// The chips of a bitstream, in place of a design: the device.json of `puf fpga build` or `puf fpga predict`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["design", "wiring", "preset", "resemblance", "routing"])]
    routed: Option<PathBuf>,
    /// The standard deviation of each of its paths from chip to chip, in picoseconds [default: that of the file]
    #[arg(long, value_name = "PS", requires = "routed", conflicts_with_all = ["design", "wiring", "preset"])]
    variation: Option<f64>,
    /// A biased, noisy FPGA design to start from: rand1, rand2, pattern1 or pattern2
    #[arg(long, conflicts_with = "design")]
    preset: Option<Preset>,
    /// The length of a challenge, from 1 to 1024 [default: that of a circuit, or 64]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// Each chain's fraction of ones, upper chains first, or one fraction for all
    #[arg(long, value_name = "FRACTIONS", value_delimiter = ',', value_parser = share)]
    uniformity: Vec<f64>,
    /// Each chain's bias weight, or one for all; the other weights have a standard deviation of 1
    #[arg(
        long,
        value_name = "WEIGHTS",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "uniformity"
    )]
    bias: Vec<f64>,
    /// pypuf's noisiness: the standard deviation of each chain's noise, over the square root of the stage count
    #[arg(long, value_name = "NOISINESS")]
    noise: Option<f64>,
    /// The fraction of readings that agree with the noise-free response
    #[arg(long, value_name = "FRACTION", value_parser = share, conflicts_with = "noise")]
    reliability: Option<f64>,
    /// The reliability of a single chain
    #[arg(long, value_name = "FRACTION", value_parser = share, conflicts_with_all = ["noise", "reliability"])]
    chain_reliability: Option<f64>,
    /// Correlation between a device's chains: the fraction of the weights' variance that they have in common
    #[arg(long, value_name = "FRACTION", value_parser = share)]
    resemblance: Option<f64>,
    /// Systematic variation: the fraction of the weights' variance that all devices have in common [default: 0]
    #[arg(long, value_name = "FRACTION", value_parser = share)]
    routing: Option<f64>,
    /// The temperature in °C. The weights drift with the distance from 25, the default
    #[arg(long, value_name = "CELSIUS", allow_negative_numbers = true)]
    temperature: Option<f64>,
    /// The supply voltage divided by the nominal one, such as 0.95 [default: 1]
    #[arg(long, value_name = "RATIO")]
    voltage: Option<f64>,
    /// The standard deviation of a weight's drift for each kelvin [default: 0.002, which is assumed and not measured]
    #[arg(long, value_name = "DEVIATION")]
    temperature_drift: Option<f64>,
    /// The same for each unit of --voltage [default: 1]
    #[arg(long, value_name = "DEVIATION")]
    voltage_drift: Option<f64>,
}

impl DeviceArgs {
    /// The file that describes the device, if there is one.
    pub fn file(&self) -> Option<&PathBuf> {
        self.wiring.as_ref().or(self.routed.as_ref()).or(self.design.as_ref().and_then(DesignArg::file))
    }

    pub fn spec(self) -> pufkit::Result<DeviceSpec> {
        let design = self.design.as_ref().map(DesignArg::read).transpose()?;
        Ok(DeviceSpec {
            design: self.wiring.map(pufkit::read_wiring).transpose()?.map(Structure::from).or(design),
            routed: self.routed.map(|path| pufkit::read_routed(path, self.variation)).transpose()?,
            preset: self.preset,
            stages: self.stages,
            chain_uniformity: Some(self.uniformity).filter(|shares| !shares.is_empty()),
            chain_bias: Some(self.bias).filter(|weights| !weights.is_empty()),
            noise: self.noise,
            reliability: self.reliability,
            chain_reliability: self.chain_reliability,
            resemblance: self.resemblance,
            routing: self.routing,
            temperature: self.temperature,
            voltage: self.voltage,
            temperature_drift: self.temperature_drift,
            voltage_drift: self.voltage_drift,
            ..DeviceSpec::default()
        })
    }
}
