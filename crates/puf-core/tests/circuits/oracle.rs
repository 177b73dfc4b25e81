//! Random circuits, each as text and as a race that is run one challenge and one stage at a time.

use puf_core::seed::Rng;
use rand::Rng as _;

pub enum Bit {
    Constant(bool),
    Challenge(usize),
    Answer(usize),
    /// A chain, and the stages before the arbiter.
    Tap(usize, usize),
    Not(Box<Bit>),
    Gate(&'static str, Vec<Bit>),
}

pub struct Chain {
    pub inputs: Vec<Bit>,
    is_ring: bool,
}

pub struct Oracle {
    pub bits: usize,
    pub chains: Vec<Chain>,
    pub responses: Vec<Bit>,
}

/// The gates, with their numbers of inputs.
const GATES: [(&str, usize); 9] =
    [("&", 2), ("^", 3), ("|", 2), ("?", 3), ("xor", 2), ("and", 3), ("or", 3), ("majority", 5), ("select", 6)];

impl Oracle {
    pub fn random(bits: usize, rng: &mut Rng) -> Self {
        let mut oracle = Self { bits, chains: Vec::new(), responses: Vec::new() };
        for _ in 0..rng.random_range(1..6) {
            let (is_ring, is_scrambled) = (rng.random_bool(0.2), rng.random_bool(0.3));
            let (mut inputs, inserted) = (Vec::new(), rng.random_range(0.0..4.0) / (bits + 4) as f64);
            for bit in 0..=bits {
                let own_stages = if is_ring { 0 } else { inputs.len() };
                if rng.random_bool(inserted) {
                    inputs.push(oracle.random_bit(2, own_stages, rng));
                }
                inputs.extend((bit < bits).then(|| match rng.random_range(0..12) {
                    0 if is_scrambled => oracle.random_bit(1, own_stages, rng),
                    _ => Bit::Challenge(bit),
                }));
            }
            oracle.chains.push(Chain { inputs, is_ring });
        }
        oracle.responses = (0..rng.random_range(1..4)).map(|_| oracle.random_bit(3, 0, rng)).collect();
        oracle
    }

    /// A signal of the chains so far, and of the first `own_stages` stages of the next.
    fn random_bit(&self, depth: usize, own_stages: usize, rng: &mut Rng) -> Bit {
        let chain = rng.random_range(0..self.chains.len().max(1));
        match (rng.random_range(0..12), self.chains.get(chain)) {
            (0..=4, _) if depth > 0 => {
                let (gate, inputs) = GATES[rng.random_range(0..GATES.len())];
                Bit::Gate(gate, (0..inputs).map(|_| self.random_bit(depth - 1, own_stages, rng)).collect())
            }
            (5, _) => Bit::Not(Box::new(self.random_bit(depth, own_stages, rng))),
            (0 | 6 | 7, _) if own_stages > 0 => Bit::Tap(self.chains.len(), rng.random_range(1..=own_stages)),
            (8, Some(other)) if !other.is_ring => Bit::Tap(chain, rng.random_range(1..=other.inputs.len())),
            (1, _) => Bit::Constant(rng.random()),
            (2 | 11, _) | (_, None) => Bit::Challenge(rng.random_range(0..self.bits)),
            _ => Bit::Answer(chain),
        }
    }

    pub fn text(&self) -> String {
        let mut text = format!("challenge {}\n", self.bits);
        for (number, Chain { inputs, is_ring }) in self.chains.iter().enumerate() {
            text += &format!("x{number} = {}([{}])\n", if *is_ring { "ring" } else { "arbiter" }, listed(inputs));
        }
        text + &format!("response [{}]", listed(&self.responses))
    }

    pub fn delay(&self, chain: usize, after: Option<usize>, weights: &[Vec<f64>], challenge: &[bool]) -> f64 {
        let Chain { inputs, is_ring } = &self.chains[chain];
        let mut delay = 0.0;
        for (input, weight) in inputs[..after.unwrap_or(inputs.len())].iter().zip(&weights[chain]) {
            let sign = if self.value(input, weights, challenge) { -1.0 } else { 1.0 };
            delay = if *is_ring { delay + weight * sign } else { (delay + weight) * sign };
        }
        if after.is_none() { delay + weights[chain][inputs.len()] } else { delay }
    }

    pub fn value(&self, bit: &Bit, weights: &[Vec<f64>], challenge: &[bool]) -> bool {
        match bit {
            Bit::Constant(value) => *value,
            Bit::Challenge(index) => challenge[*index],
            Bit::Answer(chain) => self.delay(*chain, None, weights, challenge) < 0.0,
            Bit::Tap(chain, after) => self.delay(*chain, Some(*after), weights, challenge) < 0.0,
            Bit::Not(bit) => !self.value(bit, weights, challenge),
            Bit::Gate(gate, inputs) => {
                let v: Vec<bool> = inputs.iter().map(|input| self.value(input, weights, challenge)).collect();
                let ones = v.iter().filter(|&&one| one).count();
                match *gate {
                    "&" | "and" => ones == v.len(),
                    "|" | "or" => ones > 0,
                    "^" | "xor" => ones % 2 == 1,
                    "majority" => 2 * ones > v.len(),
                    "?" => v[if v[0] { 1 } else { 2 }],
                    _ => v[2 + usize::from(v[0]) + 2 * usize::from(v[1])],
                }
            }
        }
    }
}

fn listed(bits: &[Bit]) -> String {
    bits.iter().map(written).collect::<Vec<_>>().join(", ")
}

fn written(bit: &Bit) -> String {
    match bit {
        Bit::Constant(value) => u8::from(*value).to_string(),
        Bit::Challenge(index) => format!("c[{index}]"),
        Bit::Answer(chain) => format!("x{chain}"),
        Bit::Tap(chain, after) => format!("x{chain}@{after}"),
        Bit::Not(bit) => format!("~{}", written(bit)),
        Bit::Gate("?", v) => format!("({} ? {} : {})", written(&v[0]), written(&v[1]), written(&v[2])),
        Bit::Gate("select", v) => format!("select([{}], [{}])", listed(&v[..2]), listed(&v[2..])),
        Bit::Gate(sign @ ("&" | "^" | "|"), v) => format!("({})", v.iter().map(written).collect::<Vec<_>>().join(sign)),
        Bit::Gate(function, v) => format!("{function}([{}])", listed(v)),
    }
}
