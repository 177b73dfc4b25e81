//! Verilog cores, each with its memory images, test bench and fault campaign: a network alone ([`Core`]), AES-128
//! around one ([`AesCore`]), and a table to compare them with ([`TableCore`]).
//!
//! The Verilog is the same for every network; these types pick its parameters and lay the words out for it. It has been
//! simulated and synthesised with open tools, and has not run on a board.
//!
//! ```
//! use nn_sbox::{Table, build::build, rtl::{Core, Options}};
//!
//! let network = build(&Table::aes().keyed(0x25)?, 40)?;
//! let core = Core::new(&network, Options::default())?;
//! assert_eq!((core.multipliers(), core.cycles()), (32, 373));
//! # let folder = tempfile::tempdir()?;
//! core.save(folder.path())?;
//! # Ok::<(), nn_sbox::Error>(())
//! ```

mod aes;
mod folder;
mod images;
mod table;
mod vectors;

use std::path::Path;

pub use aes::{AesCore, AesOptions};
use folder::{Folder, sources};
use images::Image;
use puf_save::Guard;
pub use table::TableCore;

use crate::{Error, Network, Result, Shape};

/// The modules that compute a network, in either core.
const NETWORK_MODULES: [folder::Source; 6] =
    sources!["": "sbox_adders.v", "sbox_argmax.v", "sbox_control.v", "sbox_hidden.v", "sbox_lanes.v", "sbox_memory.v"];

/// One for each class.
const MAX_MULTIPLIERS: usize = 256;

/// How a core trades area for speed and protection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// The most multipliers that compute scores, from 1 to 256. The protected core has one more, for its checksum.
    pub multipliers: usize,
    /// Whether registers are checked, so that no fault in one gives a wrong byte marked valid. The paper's are not.
    pub protected: bool,
}

impl Default for Options {
    /// Protected, within the paper's 33 DSP blocks.
    fn default() -> Self {
        Self { multipliers: 32, protected: true }
    }
}

/// A network scheduled onto a row of multiply-accumulate lanes.
#[derive(Debug, Clone, Copy)]
pub struct Core<'a> {
    network: &'a Network,
    lanes: usize,
    protected: bool,
}

impl<'a> Core<'a> {
    /// Schedules `network`.
    ///
    /// # Errors
    ///
    /// If `options.multipliers` is out of range.
    pub fn new(network: &'a Network, options: Options) -> Result<Self> {
        let Shape { hidden, classes, .. } = network.shape();
        let most = Error::check("the number of multipliers", options.multipliers, 1..=MAX_MULTIPLIERS)?;
        // The arg-max takes one score a cycle, so a pass cannot have more lanes than cycles.
        let passes = classes.div_ceil(most.min(hidden + 1));
        Ok(Self { network, lanes: classes.div_ceil(passes), protected: options.protected })
    }

    /// The multipliers that compute scores: the fewest that need no more passes than the number asked for.
    pub fn multipliers(&self) -> usize {
        self.lanes
    }

    /// Clock cycles from taking an input to giving its output, when the next input can be taken.
    pub fn cycles(&self) -> usize {
        let Shape { inputs, hidden, classes, .. } = self.network.shape();
        classes.div_ceil(self.lanes) * (hidden + 1) + self.lanes + inputs + 5
    }

    /// Writes the core to `folder`, which is made if need be, and gives the names of the files.
    ///
    /// The `.mem` files are key material, so on Unix only the owner can read the files. The untouched files of an
    /// earlier core are replaced.
    ///
    /// # Errors
    /// Any other file of the same name, or a failure of the system. Nothing is written then.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<&'static str>> {
        self.save_guarded(folder, &Guard::default())
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    /// A file that is kept, or a failure of the system. Nothing is written then.
    pub fn save_guarded(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<&'static str>> {
        self.folder().save(folder.as_ref(), guard)
    }

    fn folder(&self) -> Folder {
        let modules = [&sources!["": "sbox_core.v", "sbox_checksum.v"][..], &NETWORK_MODULES].concat();
        let mut folder = Folder::new(&modules, &self.parameters(), "");
        folder.add("layer1.mem", self.layer1().keyed_text());
        folder.add("layer2.mem", self.layer2().keyed_text());
        folder.add("expected.mem", Image::of_table(&self.network.table()).keyed_text());
        folder.add_sources(&sources!["": "harness.vh", "testbench.v", "campaign.v"]);
        folder
    }

    fn parameters(&self) -> [(&'static str, usize); 8] {
        let shape = self.network.shape();
        [
            ("INPUTS", shape.inputs),
            ("HIDDEN", shape.hidden),
            ("CLASSES", shape.classes),
            ("WORD_BITS", shape.word_bits as usize),
            ("SCORE_BITS", shape.accumulator_bits() as usize),
            ("LANES", self.lanes),
            ("PROTECTED", self.protected.into()),
            ("CYCLES", self.cycles()),
        ]
    }
}
