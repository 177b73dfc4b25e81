//! Writes the files that Vivado turns into bitstreams for the Basys 3.

mod floorplan;
mod placement;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use floorplan::Floorplan;
pub use placement::Placement;
use puf_core::{Design, MAX_STAGES};
use puf_save::{Guard, Target};

use crate::{Error, Result};

const CLOCK_HZ: f64 = 100e6;
/// The list of placements.
const LIST: &str = "placements.tcl";

macro_rules! files {
    ($folder:literal to $prefix:literal: $($name:literal)*) => {
        [$((concat!($prefix, $name), include_str!(concat!("../../", $folder, "/", $name)))),*]
    };
}

const TOP: &str = include_str!("../../rtl/puf_board.v");
const RTL: [(&str, &str); 9] = files!("rtl" to "rtl/":
    "chip_serial.v" "controller.v" "frame_rx.v" "frame_tx.v" "puf_chain.v" "puf_core.v" "threefry.v" "uart_rx.v" "uart_tx.v"
);
const SCRIPTS: [(&str, &str); 3] = files!("vivado" to "": "basys3.xdc" "build.tcl" "program.tcl");

/// A PUF for the Basys 3, with the placements to build it in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// How the chains are joined.
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// The rate of the UART. The 100 MHz clock must give it to within 2%.
    pub baud: u32,
    /// Each gives a file of constraints, and so a bitstream.
    pub placements: BTreeSet<Placement>,
}

impl Project {
    /// Writes the RTL, the constraints and the scripts into `folder`, and gives their paths within it.
    ///
    /// The untouched files of an earlier project are replaced.
    ///
    /// # Errors
    /// A design that does not fit the board, any other file of the same name, or a failure of the system. Nothing is
    /// written then.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.write_guarded(folder, &Guard::default())
    }

    /// Like [`Self::write`], under the rule of `guard`.
    ///
    /// # Errors
    /// Those of [`Self::write`].
    pub fn write_guarded(&self, folder: &Path, guard: &Guard) -> Result<Vec<PathBuf>> {
        puf_core::Error::check_range("the number of stages", self.stages, 1..=MAX_STAGES)?;
        crate::error::check_design(self.design, self.stages)?;
        let plan = |&placement: &Placement| {
            Ok((format!("placements/{placement}.xdc"), Floorplan::new(self.design, self.stages, placement)?))
        };
        let plans = self.placements.iter().map(plan).collect::<Result<Vec<_>>>()?;
        let (list, top) = (list(&self.placements), self.top()?);
        let texts = [(LIST, list.as_str()), ("rtl/puf_board.v", &top)].into_iter().chain(RTL).chain(SCRIPTS);

        let names = texts.clone().map(|(name, _)| name).chain(plans.iter().map(|(name, _)| name.as_str()));
        let names: Vec<PathBuf> = names.map(PathBuf::from).collect();
        let target = |name: &PathBuf| Target::new(folder.join(name), "FPGA design").with_folders();
        let contents = texts.map(|(_, text)| text.to_owned()).chain(plans.iter().map(|(_, plan)| plan.xdc()));
        guard.save_all(names.iter().map(target).zip(contents))?;
        Ok(names)
    }

    fn divisor(&self) -> Result<usize> {
        let baud = f64::from(puf_core::Error::check_range("the baud rate", self.baud, 300..=12_500_000)?);
        let divisor = (CLOCK_HZ / baud).round();
        if (CLOCK_HZ / divisor / baud - 1.0).abs() > 0.02 {
            let nearest = CLOCK_HZ / divisor;
            let cause = format!("the 100 MHz clock cannot give {baud} baud to within 2%; the nearest is {nearest:.0}");
            return Err(Error::Impossible(cause));
        }
        Ok(divisor as usize)
    }

    /// The top level, with this design as the defaults of its parameters.
    fn top(&self) -> Result<String> {
        let values = [
            ("STAGES", self.stages),
            ("UPPER", self.design.upper_chains()),
            ("LOWER", self.design.lower_chains()),
            ("POSITION", self.design.position(self.stages).unwrap_or(0)),
            ("DIVISOR", self.divisor()?),
        ];
        Ok(values.into_iter().fold(TOP.into(), |top: String, (name, value)| {
            let declaration = format!("parameter {name} = ");
            let (before, after) = top.split_once(&declaration).expect("the top level declares each of these");
            format!("{before}{declaration}{value}{}", after.trim_start_matches(|c: char| c.is_ascii_digit()))
        }))
    }
}

fn list(placements: &BTreeSet<Placement>) -> String {
    let line = |placement: &Placement| format!("    {placement} {{{} {}}}\n", placement.code().0, placement.code().1);
    let lines: String = placements.iter().map(line).collect();
    format!(
        "# The placements of a pufkit design, each with the numbers that name it to the host.\nset placements {{\n{lines}}}\n"
    )
}
