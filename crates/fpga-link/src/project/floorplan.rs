//! Gives each cell of each chain its site on the XC7A35T.
//!
//! A chain runs up a column of slices: its launch flip-flop, its switches, then its arbiter. One that is longer than
//! the column turns and runs down the next.

use puf_core::Design;

use super::Placement;
use crate::{Error, Result};

/// SLICE_X36Y0 to SLICE_X65Y99: the two clock regions at the lower right, which no hard block interrupts.
const FIRST_COLUMN: usize = 36;
const COLUMNS: usize = 30;
const ROWS: usize = 100;

pub(super) struct Floorplan {
    design: Design,
    stages: usize,
    placement: Placement,
    /// Columns from the start of one chain to the start of the next.
    pitch: usize,
}

impl Floorplan {
    pub fn new(design: Design, stages: usize, placement: Placement) -> Result<Self> {
        let longest = stages + usize::from(design.upper_chains() > 0);
        let columns = (longest.div_ceil(placement.switches_a_slice().max(1)) + 2).div_ceil(ROWS);
        if placement != Placement::UNCONSTRAINED && design.chains() * columns > COLUMNS {
            return Err(Error::Impossible(format!(
                "{design} with {stages} stages needs {} columns of slices in placement {placement}, and the Basys 3 \
                 floorplan has {COLUMNS}; use a denser placement, such as abcd, or none",
                design.chains() * columns
            )));
        }
        // Two columns share a switch box. Where there is room, chains do not.
        let spaced = columns.next_multiple_of(2);
        let pitch = if design.chains() * spaced <= COLUMNS { spaced } else { columns };
        Ok(Self { design, stages, placement, pitch })
    }

    /// The constraints. The names of the cells are those of `puf_core.v` and `puf_chain.v`.
    pub fn xdc(&self) -> String {
        let Self { design, stages, placement, .. } = *self;
        let mut xdc = format!("# Placement {placement} of {design} with {stages} stages, on the XC7A35T.\n");
        if placement == Placement::UNCONSTRAINED {
            return xdc;
        }
        for chain in 0..design.chains() {
            let mut place = |cell: &str, bel: &str, slice: usize| {
                let (turns, row) = (slice / ROWS, slice % ROWS);
                let (x, y) =
                    (FIRST_COLUMN + chain * self.pitch + turns, if turns % 2 == 0 { row } else { ROWS - 1 - row });
                let cell = format!("[get_cells {{puf/chain[{chain}].path/{cell}}}]");
                // Vivado wants the BEL before the LOC.
                xdc += &format!("set_property BEL {bel} {cell}\nset_property LOC SLICE_X{x}Y{y} {cell}\n");
            };
            let stages = stages + usize::from((1..=chain).contains(&design.upper_chains()));
            place("launch", "AFF", 0);
            for stage in 0..stages {
                let lut = format!("{}6LUT", placement.lut(chain, stage));
                place(&format!("stage[{stage}].lut"), &lut, 1 + stage / placement.switches_a_slice());
            }
            let last = 1 + stages.div_ceil(placement.switches_a_slice());
            for (cell, bel) in [("arbiter_top", "A6LUT"), ("arbiter_bottom", "B6LUT"), ("sample", "AFF")] {
                place(cell, bel, last);
            }
        }
        xdc
    }
}
