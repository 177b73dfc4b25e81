//! The Verilog of a circuit for a board, with its constraints and its test bench.

mod bench;
mod circuit;
pub(crate) mod constraints;
pub(crate) mod floorplan;
mod placement;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use floorplan::Floorplan;
pub use placement::Placement;
use puf_core::{Circuit, MAX_RESPONSE_BITS};
use puf_save::{Guard, Syntax, Target};

use crate::{
    BoardSpec, Error, Family, Result,
    framed::Identity,
    hardware::Hardware,
    text::{fill, hex_number},
};

/// The time that an arbiter is given to decide a close race.
const ARBITER_NS: f64 = 80.0;
/// The cycles of a wait in `puf_rounds.v`, beyond `SETTLE`.
const LAUNCH_CYCLES: usize = 3;

macro_rules! rtl {
    ($($name:literal)*) => { [$((concat!("rtl/", $name), include_str!(concat!("../../rtl/", $name)))),*] };
}

/// The Verilog that is the same for every design and board.
const COMMON: [(&str, &str); 8] =
    rtl!("controller.v" "frame_rx.v" "frame_tx.v" "puf_chain.v" "puf_rounds.v" "threefry.v" "uart_rx.v" "uart_tx.v");

/// A PUF for a board, with the placements to build it in.
#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    /// The board.
    pub board: BoardSpec,
    /// The design: any circuit of arbiter chains and gates.
    pub circuit: Circuit,
    /// The rate of the UART. The board's clock must give it to within 2%.
    pub baud: u32,
    /// Vivado makes a bitstream of each. A [`Build`](crate::Build) keeps the best.
    pub placements: BTreeSet<Placement>,
}

impl Project {
    /// A project at 115,200 baud, in the even placement, or for Vivado in the 11 patterns.
    pub fn new(board: BoardSpec, circuit: Circuit) -> Self {
        let placements =
            if board.family() == Family::Xc7 { Placement::patterns().collect() } else { [Placement::EVEN].into() };
        Self { board, circuit, baud: 115_200, placements }
    }

    /// Writes the RTL, the test bench and the pins into `folder`, and for Vivado the placements and the scripts. Gives
    /// their paths within it.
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
        let hardware = self.hardware()?;
        guard.save_with(|batch| {
            let mut names = Vec::new();
            let mut add =
                |name: String, text: String| batch.add(&target(folder, &name), text).map(|()| names.push(name.into()));
            self.sources(&hardware)?.into_iter().try_for_each(|(name, text)| add(name, text))?;
            if self.board.family() == Family::Xc7 {
                for (name, text) in constraints::vivado_scripts(&self.board, &self.placements) {
                    add(name, text)?;
                }
                for &placement in &self.placements {
                    let floorplan = Floorplan::new(&self.board, &hardware, placement)?;
                    add(format!("placements/{placement}.xdc"), constraints::xdc(&floorplan))?;
                }
            }
            Ok(names)
        })
    }

    /// The circuit as the chip would hold it, if it may fit.
    pub(crate) fn hardware(&self) -> Result<Hardware> {
        let (hardware, facts) = (Hardware::new(&self.circuit)?, self.board.family().facts());
        let width = self.circuit.chains() + self.circuit.response_bits();
        puf_core::Error::check_range("the bits of a response with its chains", width, 1..=MAX_RESPONSE_BITS)?;
        let chains = hardware.chains.iter().map(|chain| facts.luts_a_switch * chain.stages + 2 * chain.arbiters.len());
        let (needed, present) = (facts.control_luts + chains.sum::<usize>(), self.board.file.luts);
        if needed > present {
            let name = self.board.name();
            return Err(Error::Impossible(format!("the design needs {needed} LUTs or more, and {name} has {present}")));
        }
        Ok(hardware)
    }

    /// The cycles for a change to pass the gates, a chain and its arbiter.
    pub(crate) fn settle_cycles(&self, hardware: &Hardware) -> usize {
        let luts = (hardware.gate_levels + hardware.longest_chain()) as f64;
        ((luts * self.board.family().facts().stage_ns + ARBITER_NS) / self.board.cycle_ns()).ceil() as usize
    }

    /// The RTL, the test bench and the pins, each with its path.
    pub(crate) fn sources(&self, hardware: &Hardware) -> Result<Vec<(String, String)>> {
        let (facts, settle) = (self.board.family().facts(), self.settle_cycles(hardware));
        let [bench, delays] = self.bench(2 * hardware.rounds * (settle + LAUNCH_CYCLES))?;
        let own = [
            ("rtl/puf_board.v", self.top()?),
            ("rtl/puf_core.v", circuit::verilog(hardware, settle)),
            ("rtl/puf_cells.v", facts.cells.into()),
            ("sim/bench.v", bench),
            ("sim/delays.v", delays),
            ("sim/primitives.v", facts.primitives.into()),
        ];
        let texts = own.into_iter().chain(COMMON.map(|(name, text)| (name, text.into())));
        Ok(texts.map(|(name, text)| (name.into(), text)).chain([constraints::pins(&self.board)]).collect())
    }

    /// What the board says of itself, with zeros for what only the build or the chip knows.
    fn identity(&self) -> Identity {
        Identity { serial: self.board.family().facts().has_serial.then_some(0), ..Identity::of(&self.circuit) }
    }

    fn top(&self) -> Result<String> {
        let identity = self.identity().to_bytes();
        let (port, reset) = match &self.board.file.reset {
            None => ("", "1'b0"),
            Some(reset) if reset.active_low => {
                ("    input  wire reset_button,  // Low while pressed\n", "!reset_button")
            }
            Some(_) => ("    input  wire reset_button,\n", "reset_button"),
        };
        Ok(fill(
            include_str!("../../rtl/puf_board.v"),
            &[
                ("DIVISOR", &self.board.divisor(self.baud)?),
                ("RESET_PORT", &port),
                ("RESET", &reset),
                ("STAGES", &self.circuit.challenge_bits()),
                ("CHAINS", &self.circuit.chains()),
                ("OUTPUTS", &self.circuit.response_bits()),
                ("IDENTITY_BITS", &(8 * identity.len())),
                ("IDENTITY", &hex_number(&identity)),
            ],
        ))
    }
}

/// A file of a project.
pub(crate) fn target(folder: &Path, name: &str) -> Target {
    let target = Target::new(folder.join(name), "FPGA design").with_folders();
    if name.ends_with(".lpf") { target.syntax(Syntax::Comment("#")) } else { target }
}
