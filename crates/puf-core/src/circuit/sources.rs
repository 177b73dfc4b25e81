//! All that follows from a tile of challenges alone.

use super::{Circuit, Node, Wire};
use crate::{
    Challenges, Error, Mapping, Result,
    kernel::{Packed, TILE, Tile},
    with_simd,
};

/// The features and the gates of a circuit that hang on no arbiter, for one tile. It is scratch space: make one for each
/// thread and refill it.
#[derive(Debug, Clone)]
pub struct Sources {
    circuit: Circuit,
    /// The features of each source. The first is the challenge itself.
    pub tiles: Vec<Tile>,
    /// The value of each node. Loading fills those that are in use and not hidden.
    pub values: Vec<Packed>,
    /// Those nodes, in order.
    known: Vec<usize>,
    needs_challenge: bool,
    mapped: Vec<u64>,
    inputs: Vec<u64>,
}

impl Sources {
    /// Empty tiles for `circuit`.
    pub fn new(circuit: &Circuit) -> Self {
        let netlist = circuit.netlist();
        let known: Vec<usize> = netlist.order.iter().copied().filter(|&node| !netlist.is_hidden[node]).collect();
        let reads_a_bit = known.iter().any(|&node| matches!(netlist.nodes[node], Node::Challenge(_)));
        Self {
            circuit: circuit.clone(),
            tiles: netlist.sources.iter().map(|source| Tile::new(source.features)).collect(),
            values: vec![Packed::default(); netlist.nodes.len()],
            known,
            needs_challenge: reads_a_bit || netlist.feeds.iter().any(|feed| feed.source == 0),
            mapped: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// Fills everything from packed challenges, as [`Tile::load`] does.
    ///
    /// # Panics
    /// If `rows` holds more challenges than a tile.
    pub fn load(&mut self, rows: &[u64], mapping: Mapping) {
        let netlist = self.circuit.netlist();
        let mut rows = rows;
        if !mapping.is_identity() {
            self.mapped.clear();
            self.mapped.extend_from_slice(rows);
            with_simd!(_ => mapping.apply_in_place(netlist.challenge_bits, &mut self.mapped));
            rows = &self.mapped;
        }
        if self.needs_challenge {
            self.tiles[0].load(rows, Mapping::default());
        }
        for &node in &self.known {
            self.values[node] = match netlist.nodes[node] {
                Node::Challenge(bit) => xor(self.tiles[0].feature(bit), self.tiles[0].feature(bit + 1)),
                ref node => gate(node, &self.values),
            };
        }
        for (source, tile) in netlist.sources.iter().zip(&mut self.tiles) {
            let Some(map) = &source.map else { continue };
            self.inputs.resize(rows.len() / netlist.challenge_bits.div_ceil(64) * source.features.div_ceil(64), 0);
            map.apply(rows, &mut self.inputs);
            tile.load(&self.inputs, Mapping::default());
            if !source.drivers.is_empty() {
                tile.negate(source.drivers.iter().map(|driver| (&driver.negates, value(driver.wire, &self.values))));
            }
        }
    }
}

impl Circuit {
    /// The bits that drive the stages of a source, for each challenge.
    ///
    /// # Errors
    /// If there is no such source, or the challenges have another length.
    pub fn source_inputs(&self, source: usize, challenges: &Challenges) -> Result<Challenges> {
        Error::check_equal("bits in a challenge", self.challenge_bits(), challenges.bits())?;
        if Error::check_range("the source", source, 0..=self.netlist().sources.len() - 1)? == 0 {
            return Ok(challenges.clone());
        }
        let (mut sources, stages) = (Sources::new(self), self.netlist().sources[source].features);
        let mut words = Vec::new();
        for rows in challenges.words().chunks(TILE * challenges.width()) {
            sources.load(rows, Mapping::default());
            let tile = &sources.tiles[source];
            for row in 0..rows.len() / challenges.width() {
                let word =
                    |word: usize| u64::from(tile.slab(2 * word, row)) | u64::from(tile.slab(2 * word + 1, row)) << 32;
                words.extend((0..stages.div_ceil(64)).map(word));
            }
        }
        Mapping { parity_features: true, ..Mapping::default() }.apply(&Challenges::from_words(stages, words)?)
    }
}

pub(super) fn xor(a: Packed, b: Packed) -> Packed {
    std::array::from_fn(|word| a[word] ^ b[word])
}

#[inline(always)]
pub(super) fn value(wire: Wire, values: &[Packed]) -> Packed {
    xor(values[wire.node], [u64::from(wire.inverted).wrapping_neg(); TILE / 64])
}

/// The output of a gate or a constant.
#[inline(always)]
pub(super) fn gate(node: &Node, values: &[Packed]) -> Packed {
    match node {
        Node::Xor(terms) => terms.iter().fold(Packed::default(), |sum, &term| xor(sum, values[term])),
        Node::Mux { select, inputs } => {
            let (select, [if_zero, if_one]) = (values[*select], inputs.map(|input| value(input, values)));
            std::array::from_fn(|word| !select[word] & if_zero[word] | select[word] & if_one[word])
        }
        _ => Packed::default(),
    }
}
