//! What a build needs to know of a family that open tools support.

use std::collections::BTreeMap;

use super::tools::Tool;
use crate::{
    BoardSpec, Error, Family, Result,
    project::floorplan::{Part, Site},
};

/// One cell of a part, in its place.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub part: Part,
    pub site: Site,
    /// 0 on the top path, and 1 on the bottom path.
    pub path: usize,
}

/// An input of a cell in a chain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    /// The cell's own path, at a switch or a gate.
    Straight,
    /// The other path at a switch, or the other gate of an arbiter.
    Crossed,
}

/// The wires of a net, each with the switch (pip) that drives it. The first wire has none.
pub(super) type Route = BTreeMap<String, String>;

pub(super) struct Flow {
    pub nextpnr: Tool,
    pub packer: Tool,
    /// The yosys command.
    pub synthesis: &'static str,
    /// nextpnr's options for the pins, and for the routed design that the packer takes.
    pub pins_option: &'static str,
    pub layout_option: &'static str,
    /// The names of that design's file, and of the bitstream.
    pub layout: &'static str,
    pub bitstream: &'static str,
    /// nextpnr's name for a cell's site, in the even placement or in another.
    pub bel: fn(Cell, bool) -> String,
    /// The site of the flip-flop that samples an arbiter's bottom gate, if nextpnr ties the two together.
    pub sample_bel: Option<fn(Cell, bool) -> String>,
    /// Adds the wires from one cell of the even placement to an input of another.
    pub connect: fn(&mut Route, Cell, Cell, Input),
    /// Corrects the text of nextpnr's SDF by the routed top module, if it leaves something out.
    pub true_delays: Option<fn(&str, &serde_json::Value) -> String>,
}

impl Flow {
    pub fn of(board: &BoardSpec) -> Result<&'static Self> {
        match board.family() {
            Family::Ice40 => Ok(&super::ice40::FLOW),
            Family::Ecp5 => Ok(&super::ecp5::FLOW),
            Family::Xc7 => Err(Error::NeedsVivado(board.name().into())),
        }
    }
}
