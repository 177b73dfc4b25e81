//! AES-128 around a network, as Verilog.

use std::path::Path;

use puf_save::Guard;

use super::{
    Core, MAX_MULTIPLIERS, NETWORK_MODULES, Options,
    folder::{Folder, sources},
    images::Image,
    vectors::{VECTORS, Vectors},
};
use crate::{Error, Network, Result, Table, aes::CoreModel};

/// The S-boxes of a round: 16 for the state and 4 for the key schedule.
const SBOXES: usize = 20;

/// The fewest bytes at once that do a round in 20, 10, 5, 4, 3 or 2 batches. All 20 at once would be 1% faster than 10,
/// with twice the hidden layers, arg-maxes and checks.
const BYTES_AT_ONCE: [usize; 6] = [1, 2, 4, 5, 7, 10];

/// How an AES core trades area for speed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AesOptions {
    /// The most multipliers, from 1 to 256.
    pub multipliers: usize,
    /// The most of them that are left to DSP blocks. The others are made of adders.
    pub dsps: usize,
}

impl Default for AesOptions {
    /// Within the paper's 33 multipliers. The Basys 3's FPGA has 90 DSP blocks.
    fn default() -> Self {
        Self { multipliers: 32, dsps: 90 }
    }
}

/// An AES-128 encryption core that takes its key at run time, and releases no faulty ciphertext.
///
/// [`CoreModel`] describes its checks. None of its files holds a key, not even that of the network it was made from.
///
/// ```
/// use nn_sbox::{Table, build::build, rtl::{AesCore, AesOptions}};
///
/// let core = AesCore::new(&build(&Table::aes(), 24)?, AesOptions::default())?;
/// assert_eq!((core.bytes_at_once(), core.multipliers(), core.cycles()), (4, 32, 41_112));
/// # Ok::<(), nn_sbox::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct AesCore {
    model: CoreModel,
    bytes: usize,
    /// The multipliers of each byte, and how many of those are DSP blocks.
    lanes: usize,
    dsp_lanes: usize,
}

impl AesCore {
    /// Shares the multipliers among as many bytes as gives the fewest cycles.
    /// `network` computes `SBox(x ⊕ k)`, for any `k`.
    ///
    /// # Errors
    ///
    /// If the network computes another table, or `options.multipliers` is out of range.
    pub fn new(network: &Network, options: AesOptions) -> Result<Self> {
        let most = Error::check("the number of multipliers", options.multipliers, 1..=MAX_MULTIPLIERS)?;
        let model = CoreModel::new(network)?;
        let share = |bytes| Core::new(network, Options { multipliers: most / bytes, protected: false });
        let (mut bytes, mut best) = (1, share(1)?);
        for more in BYTES_AT_ONCE.into_iter().filter(|&more| more <= most) {
            let core = share(more)?;
            if block_cycles(more, &core) < block_cycles(bytes, &best) {
                (bytes, best) = (more, core);
            }
        }
        Ok(Self { model, bytes, lanes: best.lanes, dsp_lanes: best.lanes.min(options.dsps / bytes) })
    }

    /// What it releases under faults.
    pub fn model(&self) -> &CoreModel {
        &self.model
    }

    /// The S-boxes that it computes side by side.
    pub fn bytes_at_once(&self) -> usize {
        self.bytes
    }

    /// All its multipliers.
    pub fn multipliers(&self) -> usize {
        self.bytes * self.lanes
    }

    /// The multipliers that are left to DSP blocks.
    pub fn dsps(&self) -> usize {
        self.bytes * self.dsp_lanes
    }

    /// Clock cycles from taking a plaintext to giving its ciphertext, key schedule included.
    pub fn cycles(&self) -> usize {
        block_cycles(self.bytes, &self.layout(self.model.network()))
    }

    /// Writes the core to `folder` as [`Core::save`] does, and gives the names of the files.
    ///
    /// # Errors
    ///
    /// A file that is kept, or a failure of the system. Nothing is written then.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<&'static str>> {
        self.save_guarded(folder, &Guard::default())
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    ///
    /// A file that is kept, or a failure of the system. Nothing is written then.
    pub fn save_guarded(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<&'static str>> {
        self.folder()?.save(folder.as_ref(), guard)
    }

    /// The schedule of one byte, for the core's network or a faulted copy of it.
    pub(super) fn layout<'a>(&self, network: &'a Network) -> Core<'a> {
        Core { network, lanes: self.lanes, protected: false }
    }

    fn folder(&self) -> Result<Folder> {
        let (layout, vectors) = (self.layout(self.model.network()), Vectors::new(self)?);
        let queue_bits = 8 * SBOXES.next_multiple_of(self.bytes);
        let tick_bits = layout.cycles().ilog2() as usize + 1;
        let own = [
            ("BYTES", self.bytes),
            ("DSP_LANES", self.dsp_lanes),
            ("TOLERATES", self.model.tolerates()),
            // An engine also has two keys, a round of 4 bits, a count of batches of 5, and 4 flags.
            ("ENGINE_BITS", queue_bits + tick_bits + 2 * 128 + 4 + 5 + 4),
            ("BLOCK_CYCLES", self.cycles()),
            ("VECTORS", VECTORS),
            ("WORD_FAULTS", vectors.word_faults.len()),
        ];
        let modules = sources!["aes/": "aes_core.v", "aes_byte.v", "aes_engine.v", "aes_memory.v", "aes_network.v"];
        let mut folder = Folder::new(
            &[&modules[..], &NETWORK_MODULES].concat(),
            &[&layout.parameters()[..], &own].concat(),
            include_str!("files/aes/aes.mk"),
        );
        let (layer1, layer2) = (layout.layer1(), layout.layer2());
        folder.add("layer1.mem", layer1.text());
        folder.add("layer2.mem", layer2.text());
        folder.add("inverted1.mem", layer1.inverted().text());
        folder.add("inverted2.mem", layer2.inverted().text());
        folder.add("expected.mem", Image::of_table(&Table::aes()).text());
        folder.add("vectors.mem", vectors.blocks_text());
        folder.add("word_faults.mem", vectors.word_faults_text());
        folder.add_sources(&sources!["aes/": "harness.vh", "testbench.v", "campaign.v", "proof.v"]);
        Ok(folder)
    }
}

/// A cycle takes the plaintext and one adds each round key. A batch has the network's cycles, and one for its check.
fn block_cycles(bytes: usize, byte: &Core) -> usize {
    1 + 11 + 10 * SBOXES.div_ceil(bytes) * (byte.cycles() + 1)
}
