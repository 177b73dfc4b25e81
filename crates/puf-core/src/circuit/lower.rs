//! From the statements of a `.puf` file to gates and chains.

use std::{collections::HashMap, ops::Range};

use super::{
    Fault, MAX_CHAIN_STAGES, MAX_CIRCUIT_CHAINS,
    graph::{Chain, Graph, Node, TooLarge, Wire},
    syntax::{Expression, File, Form, Operator},
};
use crate::{MAX_RESPONSE_BITS, MAX_STAGES};

/// The most bits in one vector.
const MAX_WIDTH: usize = MAX_RESPONSE_BITS;

const FUNCTIONS: &str = "arbiter, ring, xor, and, or, majority and select";

type Vector = Vec<Wire>;

pub(super) struct Lowered {
    pub graph: Graph,
    pub chains: Vec<Chain>,
    pub responses: Vector,
    /// Where each arbiter that lies part of the way along a chain is first named.
    pub taps: Vec<(usize, Wire)>,
}

struct Lowering<'s> {
    made: Lowered,
    vectors: HashMap<&'s str, Vector>,
    /// The chains of each name that is defined as a call of `arbiter`. `name@n` may come before that definition.
    named_chains: HashMap<&'s str, Range<usize>>,
    /// The answers of each call that has made its chains, by its offset. An input is read once for each chain that it
    /// drives, and the calls within it must not make theirs again.
    calls: HashMap<usize, Vector>,
    /// The chain whose input is being read.
    current: Option<usize>,
}

pub(super) fn lower(file: &File<'_>) -> Result<Lowered, Fault> {
    let bits = file.challenge_bits;
    if !(1..=MAX_STAGES).contains(&bits.value) {
        return Err(Fault::new(bits.at, format!("a challenge has from 1 to {MAX_STAGES} bits")));
    }
    let mut graph = Graph::new();
    let challenge = (0..bits.value).map(|bit| graph.add(Node::Challenge(bit))).collect::<Result<_, _>>();
    let mut lowering = Lowering {
        vectors: HashMap::from([("c", challenge.map_err(Fault::too_large(bits.at))?)]),
        made: Lowered { graph, chains: Vec::new(), responses: Vec::new(), taps: Vec::new() },
        named_chains: named_chains(file)?,
        calls: HashMap::new(),
        current: None,
    };
    for (name, expression) in &file.definitions {
        let vector = lowering.vector(expression)?;
        if lowering.vectors.insert(name.value, vector).is_some() {
            return Err(Fault::new(name.at, format!("`{}` is defined already; choose another name", name.value)));
        }
    }
    let responses = lowering.vector(&file.response)?;
    let made = Lowered { responses, ..lowering.made };
    if made.responses.is_empty() || made.chains.is_empty() {
        return Err(Fault::new(
            file.response.at,
            "a circuit needs a response bit, and a chain from `arbiter` or `ring`",
        ));
    }
    made.check_taps()?;
    Ok(made)
}

/// Chains are numbered in the order in which their calls end.
fn named_chains<'s>(file: &File<'s>) -> Result<HashMap<&'s str, Range<usize>>, Fault> {
    fn count(expression: &Expression<'_>, chains: &mut usize) -> Result<(), Fault> {
        expression.value.operands().iter().try_for_each(|operand| count(operand, chains))?;
        if let Form::Call("arbiter" | "ring", arguments) = &expression.value {
            *chains = chains.saturating_add(chains_of_call(expression.at, arguments)?);
        }
        if *chains > MAX_CIRCUIT_CHAINS {
            return Err(Fault::new(expression.at, format!("a circuit has {MAX_CIRCUIT_CHAINS} chains at most")));
        }
        Ok(())
    }
    let (mut named, mut chains) = (HashMap::new(), 0);
    for (name, expression) in &file.definitions {
        count(expression, &mut chains)?;
        if let Form::Call("arbiter", arguments) = &expression.value {
            named.insert(name.value, chains - chains_of_call(expression.at, arguments)?..chains);
        }
    }
    count(&file.response, &mut chains)?;
    Ok(named)
}

fn chains_of_call(at: usize, arguments: &[Expression<'_>]) -> Result<usize, Fault> {
    match arguments {
        [_] => Ok(1),
        [_, Expression { value: Form::Number(chains @ 1..), .. }] => Ok(*chains),
        _ => Err(Fault::new(at, "this takes one vector and, if there are several chains, their number: `([a, b], 4)`")),
    }
}

impl Lowered {
    fn check_taps(&self) -> Result<(), Fault> {
        for &(at, tap) in &self.taps {
            if let Node::Arbiter { chain, after: Some(after) } = self.graph.nodes[tap.node]
                && let stages = self.chains[chain].inputs.len()
                && !(1..=stages).contains(&after)
            {
                return Err(Fault::new(at, format!("an arbiter can follow 1 to {stages} stages of this chain")));
            }
        }
        Ok(())
    }
}

impl<'s> Lowering<'s> {
    fn vector(&mut self, expression: &Expression<'s>) -> Result<Vector, Fault> {
        let at = expression.at;
        let vector = match &expression.value {
            Form::Number(bit @ (0 | 1)) => vec![Wire::ZERO.inverted_if(*bit == 1)],
            Form::Number(_) => return Err(Fault::new(at, "a constant is 0 or 1; several are written `[0, 1, 1]`")),
            Form::Name(name) => self.named(at, name)?.clone(),
            Form::Call(function, arguments) => self.call(at, function, arguments)?,
            Form::List(items) => self.joined(items)?,
            Form::Not(operand) => self.vector(operand)?.into_iter().map(|wire| wire.inverted_if(true)).collect(),
            Form::Gate(Operator::Xor, operands) => self.bit_by_bit(at, operands, Graph::xor)?,
            Form::Gate(Operator::And, operands) => self.bit_by_bit(at, operands, Graph::and)?,
            Form::Gate(Operator::Or, operands) => self.bit_by_bit(at, operands, Graph::or)?,
            Form::Choice(operands) => {
                self.bit_by_bit(at, &operands[..], |graph, bits| graph.mux(bits[0], [bits[2], bits[1]]))?
            }
            Form::Bit(vector, bit) => self.slice(at, vector, *bit, Some(bit.saturating_add(1)))?,
            Form::Slice(vector, start, end) => self.slice(at, vector, start.unwrap_or(0), *end)?,
            Form::Tap(chains, after) => self.taps(at, chains, *after)?,
        };
        self.made.graph.spend(1 + vector.len()).map_err(Fault::too_large(at))?;
        Ok(vector)
    }

    fn named(&self, at: usize, name: &str) -> Result<&Vector, Fault> {
        self.vectors.get(name).ok_or_else(|| match self.named_chains.contains_key(name) {
            true => Fault::new(at, format!("`{name}` has no answer yet; `{name}@20` is an arbiter after 20 stages")),
            false => Fault::new(at, format!("`{name}` is not defined above; the challenge is `c`")),
        })
    }

    fn joined(&mut self, items: &[Expression<'s>]) -> Result<Vector, Fault> {
        let mut joined = Vec::new();
        for item in items {
            joined.extend(self.vector(item)?);
            if joined.len() > MAX_WIDTH {
                return Err(Fault::new(item.at, format!("a vector has {MAX_WIDTH} bits at most")));
            }
        }
        Ok(joined)
    }

    fn slice(&mut self, at: usize, of: &Expression<'s>, start: usize, end: Option<usize>) -> Result<Vector, Fault> {
        let cut = |vector: &Vector| {
            let bits = vector.len();
            let message = || format!("this vector has {bits} bits, so its indices run upwards within 0..{bits}");
            vector.get(start..end.unwrap_or(bits)).map(<[Wire]>::to_vec).ok_or_else(|| Fault::new(at, message()))
        };
        // A long list of single bits must not cost a copy of the whole vector for each.
        if let Form::Name(name) = of.value { cut(self.named(of.at, name)?) } else { cut(&self.vector(of)?) }
    }

    /// Applies `gate` to each position of the operands. A single bit is repeated to match the others.
    fn bit_by_bit(
        &mut self,
        at: usize,
        operands: &[Expression<'s>],
        gate: fn(&mut Graph, &[Wire]) -> Result<Wire, TooLarge>,
    ) -> Result<Vector, Fault> {
        let vectors = operands.iter().map(|operand| self.vector(operand)).collect::<Result<Vec<_>, _>>()?;
        let mut widths = vectors.iter().map(Vec::len).filter(|&width| width != 1);
        let width = widths.next().unwrap_or(1);
        if let Some(other) = widths.find(|&other| other != width) {
            return Err(Fault::new(at, format!("vectors of {width} and {other} bits cannot be combined bit by bit")));
        }
        let graph = &mut self.made.graph;
        graph.spend(width * vectors.len()).map_err(Fault::too_large(at))?;
        let bits_at = |bit: usize| vectors.iter().map(|vector| vector[bit % vector.len()]).collect::<Vec<_>>();
        (0..width).map(|bit| gate(graph, &bits_at(bit)).map_err(Fault::too_large(at))).collect()
    }

    fn call(&mut self, at: usize, function: &str, arguments: &[Expression<'s>]) -> Result<Vector, Fault> {
        let gate = match function {
            "arbiter" | "ring" => return self.chains(at, arguments, function == "ring"),
            "select" => return self.select(at, arguments),
            "xor" => Graph::xor,
            "and" => Graph::and,
            "or" => Graph::or,
            "majority" => Graph::majority,
            _ => return Err(Fault::new(at, format!("there is no function `{function}`; there are {FUNCTIONS}"))),
        };
        let bits = self.joined(arguments)?;
        if function == "majority" && bits.len().is_multiple_of(2) {
            return Err(Fault::new(at, format!("a majority of {} bits can tie; give an odd number", bits.len())));
        }
        Ok(vec![gate(&mut self.made.graph, &bits).map_err(Fault::too_large(at))?])
    }

    fn select(&mut self, at: usize, arguments: &[Expression<'s>]) -> Result<Vector, Fault> {
        let [index, inputs] = arguments else { return Err(Fault::new(at, "write `select(index, inputs)`")) };
        let (index, inputs) = (self.vector(index)?, self.vector(inputs)?);
        if !inputs.len().is_power_of_two() || inputs.len().ilog2() as usize != index.len() {
            let (bits, found) = (index.len(), inputs.len());
            return Err(Fault::new(at, format!("an index of {bits} bits selects among 2^{bits} inputs, not {found}")));
        }
        Ok(vec![self.made.graph.select(&index, &inputs).map_err(Fault::too_large(at))?])
    }

    fn chains(&mut self, at: usize, arguments: &[Expression<'s>], is_ring: bool) -> Result<Vector, Fault> {
        if let Some(answers) = self.calls.get(&at) {
            return Ok(answers.clone());
        }
        // The calls within the input make their chains first, which settles the numbers of these.
        let outer = self.current.take();
        self.inner_chains(&arguments[0])?;
        let mut answers = Vec::new();
        for _ in 0..chains_of_call(at, arguments)? {
            let chain = self.made.chains.len();
            self.current = Some(chain);
            let mut inputs = self.vector(&arguments[0])?;
            if !(1..=MAX_CHAIN_STAGES).contains(&inputs.len()) {
                return Err(Fault::new(
                    at,
                    format!("a chain has 1 to {MAX_CHAIN_STAGES} stages, not {}", inputs.len()),
                ));
            }
            let graph = &mut self.made.graph;
            if is_ring {
                // A ring's features are its inputs, and so are those of a chain that gets the XORs of neighbours.
                for stage in 0..inputs.len() - 1 {
                    inputs[stage] = graph.xor(&inputs[stage..=stage + 1]).map_err(Fault::too_large(at))?;
                }
            }
            answers.push(graph.add(Node::Arbiter { chain, after: None }).map_err(Fault::too_large(at))?);
            self.made.chains.push(Chain { inputs, is_ring });
        }
        self.current = outer;
        self.calls.insert(at, answers.clone());
        Ok(answers)
    }

    fn inner_chains(&mut self, expression: &Expression<'s>) -> Result<(), Fault> {
        match &expression.value {
            Form::Call("arbiter" | "ring", _) => self.vector(expression).map(drop),
            form => form.operands().iter().try_for_each(|operand| self.inner_chains(operand)),
        }
    }

    /// `name@n` or `name[i]@n`. Within the input of the chains `name`, it is each chain's own arbiter.
    fn taps(&mut self, at: usize, of: &Expression<'s>, after: usize) -> Result<Vector, Fault> {
        let chains_of = |expression: &Expression<'s>| match expression.value {
            Form::Name(name) => self.named_chains.get(name).cloned(),
            _ => None,
        };
        let chains = match &of.value {
            Form::Bit(name, index) => chains_of(name).and_then(|mut all| all.nth(*index)).map(|one| one..one + 1),
            _ => chains_of(of).map(|all| self.current.filter(|own| all.contains(own)).map_or(all, |own| own..own + 1)),
        };
        let message = "`@` must follow a name that is defined as `name = arbiter(..)`, or one of its chains `name[i]`";
        let mut taps = Vec::new();
        for chain in chains.ok_or_else(|| Fault::new(at, message))? {
            let known = self.made.graph.nodes.len();
            let tap = self.made.graph.add(Node::Arbiter { chain, after: Some(after) }).map_err(Fault::too_large(at))?;
            if tap.node == known {
                self.made.taps.push((at, tap));
            }
            taps.push(tap);
        }
        Ok(taps)
    }
}
