//! Gives each part of each chain its site.
//!
//! A chain runs along a column of tiles: its launch, its switches, and an arbiter wherever it has one. At the end of the
//! column it turns and runs back along the next.

use super::Placement;
use crate::{
    BoardSpec, Error, Family, Result,
    board_spec::Area,
    hardware::{Chain, Hardware},
};

const SLOTS: usize = 4;

/// A part of a chain. Each has a cell for the top path and one for the bottom path, or one cell for both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Launch,
    Switch { stage: usize },
    Arbiter { after: usize },
}

impl Part {
    /// The name of its instance within a chain, as in `puf_chain.v`.
    pub fn instance(self) -> String {
        match self {
            Self::Launch => "launch".into(),
            Self::Switch { stage } => format!("stage[{stage}].mux"),
            Self::Arbiter { after } => format!("stage[{}].tap.arbiter", after - 1),
        }
    }

    /// The names of its top and bottom cell in a flattened netlist of a Lattice family.
    pub fn cells(self, chain: usize) -> [String; 2] {
        let kind = match self {
            Self::Launch => "ff",
            Self::Switch { .. } => "lut",
            Self::Arbiter { .. } => "gate",
        };
        ["top", "bottom"].map(|path| self.flat_name(chain, &format!("{path}_{kind}")))
    }

    /// The name of a cell or a pin within it, in a flattened netlist.
    pub fn flat_name(self, chain: usize, name: &str) -> String {
        format!("puf.chain{chain}.{}.{name}", self.instance())
    }
}

/// A slot of a tile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub x: usize,
    pub y: usize,
    pub slot: usize,
}

/// The parts of each chain in the order of the race, with their sites. It is empty where the tools are to choose.
pub(crate) struct Floorplan {
    pub placement: Placement,
    pub chains: Vec<Vec<(Part, Site)>>,
}

/// A slot of a tile that is counted along its chain.
#[derive(Clone, Copy)]
struct Step {
    tile: usize,
    slot: usize,
}

impl Floorplan {
    pub fn new(board: &BoardSpec, hardware: &Hardware, placement: Placement) -> Result<Self> {
        let family = board.family();
        if placement == Placement::UNCONSTRAINED {
            return Ok(Self { placement, chains: Vec::new() });
        }
        if placement == Placement::EVEN && family == Family::Xc7 {
            return Err(Error::Impossible("Vivado chooses its own routes, so it has no placement even".into()));
        }
        let steps: Vec<_> =
            hardware.chains.iter().enumerate().map(|(number, chain)| steps(family, placement, number, chain)).collect();
        let lengths: Vec<usize> = steps.iter().map(|steps| steps[steps.len() - 1].1.tile + 1).collect();

        // Where there is room, each chain starts a column. Two Xilinx columns share a switch box, so there chains keep
        // further apart if they can.
        let spacings: &[usize] = if family == Family::Xc7 { &[2, 1, 0] } else { &[1, 0] };
        let areas = &board.file.areas;
        let Some(starts) = spacings.iter().find_map(|&columns| starts(areas, &lengths, columns)) else {
            let is_densest =
                placement.switches_a_tile() == SLOTS || (placement, family) == (Placement::EVEN, Family::Ice40);
            return Err(Error::Impossible(format!(
                "in placement {placement} the chains need {} tiles, up to {} of them in one area, and do not fit the {} \
                 that {} has for them; use {}",
                lengths.iter().sum::<usize>(),
                lengths.iter().max().unwrap_or(&0),
                areas.iter().map(|area| area.tiles()).sum::<usize>(),
                board.name(),
                if is_densest {
                    "a smaller design, or placement none"
                } else {
                    "a denser placement, such as abcd, or none"
                }
            )));
        };
        let place = |(steps, (area, first)): (Vec<(Part, Step)>, (Area, usize))| {
            steps.into_iter().map(|(part, step)| (part, area.site(first + step.tile, step.slot))).collect()
        };
        Ok(Self { placement, chains: steps.into_iter().zip(starts).map(place).collect() })
    }
}

fn steps(family: Family, placement: Placement, number: usize, chain: &Chain) -> Vec<(Part, Step)> {
    let mut parts = vec![Part::Launch];
    for stage in 0..chain.stages {
        parts.push(Part::Switch { stage });
        if chain.arbiters.contains_key(&(stage + 1)) {
            parts.push(Part::Arbiter { after: stage + 1 });
        }
    }
    let (mut tile, mut in_tile) = (0, 0);
    let step = |(index, part): (usize, Part)| {
        let step = match (placement == Placement::EVEN, family, part) {
            // Every route between neighbouring iCE40 tiles has the same delay, so the parts lie close together.
            (true, Family::Ice40, _) => Step { tile: index / SLOTS, slot: index % SLOTS },
            // An ECP5 has mirrored routes only from one tile to the next. An arbiter lies beside the next switch.
            (_, _, Part::Launch) => Step { tile: 0, slot: 0 },
            (true, _, Part::Switch { stage }) => Step { tile: stage + 1, slot: 0 },
            (true, _, Part::Arbiter { after }) => Step { tile: after + 1, slot: SLOTS - 1 },
            (false, _, Part::Switch { stage }) => {
                tile += usize::from(in_tile == 0);
                let slot = placement.slot(number, stage, in_tile);
                in_tile = (in_tile + 1) % placement.switches_a_tile();
                Step { tile, slot }
            }
            (false, _, Part::Arbiter { .. }) => {
                (tile, in_tile) = (tile + 1, 0);
                Step { tile, slot: 0 }
            }
        };
        (part, step)
    };
    parts.into_iter().enumerate().map(step).collect()
}

/// For each chain, its area and its first tile there. Chains start at a multiple of `columns` columns, or with 0 anywhere.
fn starts(areas: &[Area], lengths: &[usize], columns: usize) -> Option<Vec<(Area, usize)>> {
    let mut taken = vec![0_usize; areas.len()];
    let start = |&length: &usize| {
        areas.iter().zip(&mut taken).find_map(|(&area, taken)| {
            let first = taken.next_multiple_of((columns * area.rows()).max(1));
            (first + length <= area.tiles()).then(|| {
                *taken = first + length;
                (area, first)
            })
        })
    };
    lengths.iter().map(start).collect()
}

impl Area {
    fn rows(self) -> usize {
        self.y[1] - self.y[0] + 1
    }

    fn tiles(self) -> usize {
        self.rows() * (self.x[1] - self.x[0] + 1)
    }

    /// Tiles are counted along the first column, back along the second, and so on.
    fn site(self, tile: usize, slot: usize) -> Site {
        let (column, row) = (tile / self.rows(), tile % self.rows());
        Site { x: self.x[0] + column, y: if column % 2 == 0 { self.y[0] + row } else { self.y[1] - row }, slot }
    }
}
