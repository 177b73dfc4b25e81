//! What differs from one FPGA family to another, apart from routing.

use serde::{Deserialize, Serialize};

/// A family of FPGAs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Family {
    /// Xilinx 7-series, which Vivado builds.
    #[serde(alias = "XC7")]
    Xc7,
    /// Lattice iCE40, which open tools build.
    #[serde(alias = "iCE40", alias = "ICE40")]
    Ice40,
    /// Lattice ECP5, likewise.
    #[serde(alias = "ECP5")]
    Ecp5,
}

/// The facts about a family that its Verilog is made from.
pub(crate) struct Facts {
    /// The Verilog of a chain's cells, and models of the primitives in it.
    pub cells: &'static str,
    pub primitives: &'static str,
    /// The registers of those models that hold a switch's delays: top and bottom output when straight, then when crossed.
    pub delay_registers: [&'static str; 4],
    /// The time that a stage or a gate is given. It is several times that of a short route.
    pub stage_ns: f64,
    pub luts_a_switch: usize,
    /// The fewest LUTs that the UART, the framing and the challenge generator take, as yosys counts them.
    pub control_luts: usize,
    pub has_serial: bool,
    /// The parts that nextpnr knows. Vivado takes any.
    pub parts: &'static [&'static str],
}

const LUT_PAIR_DELAYS: [&str; 4] = ["top_lut.straight", "bottom_lut.straight", "top_lut.crossed", "bottom_lut.crossed"];

impl Family {
    pub(crate) fn facts(self) -> Facts {
        match self {
            Self::Xc7 => Facts {
                cells: include_str!("../rtl/cells/xc7.v"),
                primitives: include_str!("../sim/xc7.v"),
                delay_registers: ["lut.top_straight", "lut.bottom_straight", "lut.top_crossed", "lut.bottom_crossed"],
                stage_ns: 2.5,
                luts_a_switch: 1,
                control_luts: 1000,
                has_serial: true,
                parts: &[],
            },
            Self::Ice40 => Facts {
                cells: include_str!("../rtl/cells/ice40.v"),
                primitives: include_str!("../sim/ice40.v"),
                delay_registers: LUT_PAIR_DELAYS,
                stage_ns: 10.0,
                luts_a_switch: 2,
                control_luts: 1400,
                has_serial: false,
                parts: &["lp384", "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k", "u1k", "u2k", "u4k"],
            },
            Self::Ecp5 => Facts {
                cells: include_str!("../rtl/cells/ecp5.v"),
                primitives: include_str!("../sim/ecp5.v"),
                delay_registers: LUT_PAIR_DELAYS,
                stage_ns: 3.0,
                luts_a_switch: 2,
                control_luts: 1400,
                has_serial: false,
                parts: &["12k", "25k", "45k", "85k", "um-25k", "um-45k", "um-85k", "um5g-25k", "um5g-45k", "um5g-85k"],
            },
        }
    }
}
