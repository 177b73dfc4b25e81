//! What a board says of itself.

use puf_core::{Circuit, Design, DesignSpec, MAX_RESPONSE_BITS, MAX_STAGES, circuit::Node, seed};
use puf_io::{Header, Metadata};

use super::{VERSION, message::take};
use crate::Placement;

const EMULATED: u8 = 1;
const NO_SERIAL: u8 = 2;

/// What a board says of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    /// How the chains are joined: an Arbiter, XOR or Interpose PUF, or else [`Design::Custom`].
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// The bits of a final response.
    pub outputs: usize,
    /// A hash of a custom design's gates, which tells it from others with as many chains. It is 0 for a named design.
    pub circuit: u32,
    /// Where the switches are on the chip.
    pub placement: Placement,
    /// The seed that nextpnr had, or 0 if that is not known.
    pub router_seed: u32,
    /// The chip's serial number, such as its device DNA, if it has one.
    pub serial: Option<u64>,
    /// Whether this is a program and no chip.
    pub emulated: bool,
}

impl Identity {
    /// A board with one response bit, of which nothing else is known.
    pub fn new(design: Design, stages: usize) -> Self {
        let placement = Placement::UNCONSTRAINED;
        Self { design, stages, outputs: 1, circuit: 0, placement, router_seed: 0, serial: None, emulated: false }
    }

    /// A board that holds `circuit`.
    pub fn of(circuit: &Circuit) -> Self {
        let design = DesignSpec::from(circuit.clone()).design();
        let hash = if design.is_plain() { 0 } else { hash(circuit) };
        Self { outputs: circuit.response_bits(), circuit: hash, ..Self::new(design, circuit.challenge_bits()) }
    }

    /// The body of the reply. It has the short form wherever that says all.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (design, (code, seed)) = (self.design, self.placement.code());
        let layers =
            if design.is_plain() { [design.upper_chains() as u8, design.lower_chains() as u8] } else { [0; 2] };
        let flags = if self.emulated { EMULATED } else { 0 } | if self.serial.is_none() { NO_SERIAL } else { 0 };
        let short: [&[u8]; _] = [
            &(self.stages as u16).to_le_bytes(),
            &layers,
            &(design.position(self.stages).unwrap_or(0) as u16).to_le_bytes(),
            &[code],
            &seed.to_le_bytes(),
            &self.serial.unwrap_or(0).to_le_bytes(),
            &[flags],
        ];
        let rest: [&[u8]; _] = [
            &(design.chains() as u16).to_le_bytes(),
            &(self.outputs as u16).to_le_bytes(),
            &self.circuit.to_le_bytes(),
            &self.router_seed.to_le_bytes(),
        ];
        let is_short = design.is_plain() && self.serial.is_some() && self.router_seed == 0;
        if is_short { short.concat() } else { [short.concat(), rest.concat()].concat() }
    }

    /// Reads the body of a reply, if it describes a possible board.
    pub fn parse(mut body: &[u8]) -> Option<Self> {
        let body = &mut body;
        let count = |body: &mut &[u8]| take(body).map(u16::from_le_bytes).map(usize::from);
        let stages = count(body)?;
        let [upper, lower] = take(body)?.map(usize::from);
        let position = Some(count(body)?).filter(|&position| position != stages / 2);
        let placement = Placement::from_code(u8::from_le_bytes(take(body)?), u32::from_le_bytes(take(body)?))?;
        let (serial, [flags]) = (u64::from_le_bytes(take(body)?), take(body)?);
        let (chains, outputs, circuit, router_seed) = match body {
            [] => (upper + lower, 1, 0, 0),
            _ => (count(body)?, count(body)?, u32::from_le_bytes(take(body)?), u32::from_le_bytes(take(body)?)),
        };
        let design = match (upper, lower) {
            (0, 0) => Design::Custom { chains },
            (0, _) => Design::Xor { chains: lower },
            _ => Design::Interpose { upper, lower, position },
        };
        let fits_design = design.chains() == chains && (design.is_custom() || (outputs, circuit) == (1, 0));
        let is_in_range = (1..=MAX_STAGES).contains(&stages)
            && (1..=MAX_RESPONSE_BITS - chains.min(MAX_RESPONSE_BITS)).contains(&outputs);
        let is_possible = body.is_empty() && fits_design && is_in_range && design.check(stages).is_ok();
        let (serial, emulated) = ((flags & NO_SERIAL == 0).then_some(serial), flags & EMULATED != 0);
        is_possible.then_some(Self { design, stages, outputs, circuit, placement, router_seed, serial, emulated })
    }

    pub(super) fn header(&self, final_only: bool) -> Header {
        let facts = [
            ("origin", Some(if self.emulated { "emulated board" } else { "board" }.into())),
            ("protocol", Some(format!("pufkit {VERSION}"))),
            ("design", Some(self.design.to_string())),
            ("circuit", self.design.is_custom().then(|| format!("{:08x}", self.circuit))),
            ("placement", Some(self.placement.to_string())),
            ("router seed", (self.router_seed != 0).then(|| self.router_seed.to_string())),
            ("serial", self.serial.map(|serial| format!("{serial:016x}"))),
        ];
        let chains = if final_only { 0 } else { self.design.chains() };
        Header {
            challenge_bits: self.stages,
            response_bits: chains + self.outputs,
            final_bit: (chains > 0 && self.outputs == 1).then_some(chains),
            metadata: facts.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect::<Metadata>(),
        }
    }
}

/// A hash of the gates and of what drives each stage. Names and comments do not count.
fn hash(circuit: &Circuit) -> u32 {
    let netlist = circuit.netlist();
    let number = |wire: &puf_core::circuit::Wire| 2 * wire.node + usize::from(wire.inverted);
    let nodes = netlist.nodes.iter().map(|node| match node {
        Node::Zero => vec![0],
        Node::Challenge(bit) => vec![1, *bit],
        Node::Arbiter { chain, after } => vec![2, *chain, after.unwrap_or(0)],
        Node::Xor(terms) => [&[3], &terms[..]].concat(),
        Node::Mux { select, inputs } => vec![4, *select, number(&inputs[0]), number(&inputs[1])],
    });
    let inputs = (0..circuit.chains()).map(|chain| &netlist.feed_of(chain).inputs);
    let wires = inputs.chain([&netlist.responses]).map(|wires| wires.iter().map(number).collect());
    let add = |hash: u64, part: Vec<usize>| seed::derive(hash, &part.iter().map(|&n| n as u64).collect::<Vec<_>>());
    nodes.chain(wires).fold(0, add) as u32
}
