//! Any design made of chains and gates, and the `.puf` language that describes it.
//!
//! Most programs need only [`Circuit`] and [`CircuitBuilder`]. The rest is for authors of learners.

mod builder;
mod demand;
mod graph;
mod lower;
mod netlist;
mod published;
mod recognise;
pub(crate) mod simulate;
mod sources;
mod syntax;

use std::{fmt, ops::Range, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

pub(crate) use self::published::{feed_forward, xor_gates};
pub use self::{
    builder::{CircuitBuilder, OwnChain, Signal},
    graph::{Node, Wire},
    netlist::{Chain, Driver, Feed, Netlist},
    sources::Sources,
};
use crate::{Error, MAX_LOOPS, MAX_STAGES, Result};

/// The most chains in a circuit.
pub const MAX_CIRCUIT_CHAINS: usize = 256;

/// The most stages in a chain of a circuit.
pub const MAX_CHAIN_STAGES: usize = MAX_STAGES + MAX_LOOPS;

/// The longest text of a circuit: 2 MiB.
pub const MAX_SOURCE_BYTES: usize = 1 << 21;

/// The most brackets and operators that may lie within one another.
pub const MAX_NESTING: usize = 100;

/// The most gates and arbiters on the way from a challenge bit to any signal.
pub const MAX_DEPTH: usize = 256;

/// Chains that are joined by gates, and whose answers may drive other stages. Clones share the data.
///
/// It is read from the text of a `.puf` file, and prints as that text. [`CircuitBuilder`] makes one in Rust, and
/// [`crate::Design::circuit`] gives that of a design with a name.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Circuit, Puf};
///
/// let circuit: Circuit = "
///     challenge 64
///     up = arbiter(c)
///     down = arbiter([c[0..32], up, c[32..64]])
///     looped = arbiter([c[0..25], looped@15, c[25..64]])
///     response down ^ looped"
///     .parse()?;
/// let crps = Blueprint::of(circuit).device(1)?.crps(&Challenges::random(64, 1000, 2)?)?;
/// assert_eq!(crps.len(), 1000);
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Circuit(Arc<Parts>);

struct Parts {
    source: String,
    /// Where the response's expression stands in the source.
    response_span: Range<usize>,
    netlist: Netlist,
}

impl Circuit {
    /// The length of a challenge.
    pub fn challenge_bits(&self) -> usize {
        self.netlist().challenge_bits
    }

    /// The number of chains. Wherever they are listed, they come in the order in which their calls end.
    pub fn chains(&self) -> usize {
        self.netlist().chains.len()
    }

    /// The stages of one chain, or 0 if there is no such chain.
    pub fn stages(&self, chain: usize) -> usize {
        if chain < self.chains() { self.netlist().feed_of(chain).features.len() } else { 0 }
    }

    /// The number of response bits.
    pub fn response_bits(&self) -> usize {
        self.netlist().responses.len()
    }

    /// The circuit with all of these chains and one of these response bits.
    ///
    /// # Errors
    /// If there is no such bit.
    pub fn output(&self, bit: usize) -> Result<Self> {
        Error::check_range("the response bit", bit, 0..=self.response_bits() - 1)?;
        if self.response_bits() == 1 {
            return Ok(self.clone());
        }
        let Parts { source, response_span, .. } = &*self.0;
        // The line break ends a comment that may follow the expression.
        format!("{}({}\n)[{bit}]\n", &source[..response_span.start], source[response_span.clone()].trim_end()).parse()
    }

    /// The gates and chains.
    pub fn netlist(&self) -> &Netlist {
        &self.0.netlist
    }

    /// The chains in groups, each of which is driven by the last arbiters of earlier groups only.
    pub(crate) fn layers(&self) -> Vec<Vec<usize>> {
        let netlist = self.netlist();
        let mut layers = vec![Vec::new(); self.chains()];
        // For each node, the most last arbiters on a path up to and including it.
        let mut passed = vec![0; netlist.nodes.len()];
        for &node in &netlist.order {
            passed[node] = netlist.inputs_of(node).into_iter().map(|input| passed[input]).max().unwrap_or(0);
            if let Node::Arbiter { chain, after: None } = netlist.nodes[node] {
                layers[passed[node]].push(chain);
                passed[node] += 1;
            }
        }
        layers
    }

    fn read(source: &str) -> Result<(Netlist, Range<usize>), Fault> {
        let file = syntax::parse(source)?;
        let netlist = Netlist::new(file.challenge_bits.value, lower::lower(&file)?, file.response_span.start)?;
        Ok((netlist, file.response_span))
    }
}

impl FromStr for Circuit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Error::check_range("the length of a circuit's text, in bytes,", text.len(), 0..=MAX_SOURCE_BYTES)?;
        let source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let (netlist, response_span) = Self::read(&source).map_err(|fault| fault.placed_in(&source))?;
        Ok(Self(Arc::new(Parts { source, response_span, netlist })))
    }
}

/// Circuits are equal if they have the same chains and gates in the same order. Names and comments do not count.
impl PartialEq for Circuit {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.netlist(), other.netlist());
        let same_chain = |chain: usize| {
            ours.feed_of(chain).inputs == theirs.feed_of(chain).inputs
                && ours.chains[chain].is_ring == theirs.chains[chain].is_ring
        };
        Arc::ptr_eq(&self.0, &other.0)
            || (ours.nodes == theirs.nodes && ours.responses == theirs.responses && (0..self.chains()).all(same_chain))
    }
}

impl fmt::Display for Circuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.source)
    }
}

impl fmt::Debug for Circuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Circuit({} chains, {} challenge bits)", self.chains(), self.challenge_bits())
    }
}

impl From<Circuit> for String {
    fn from(circuit: Circuit) -> Self {
        circuit.to_string()
    }
}

impl TryFrom<String> for Circuit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// What is wrong with the text of a circuit, and the offset at which it is.
struct Fault {
    at: usize,
    message: String,
}

impl Fault {
    fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }

    fn too_large(at: usize) -> impl Fn(graph::TooLarge) -> Self {
        move |_| Self::new(at, "the circuit has too many gates and wires; about 200,000 gates fit")
    }

    fn placed_in(self, source: &str) -> Error {
        // What is missing at the end of the file belongs after its last word.
        let before = &source[..self.at.min(source.trim_end().len())];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Error::Circuit { line, column, message: self.message }
    }
}
