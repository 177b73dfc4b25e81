//! The text of each design that has a name, and of each kind of wiring.

use super::Circuit;
use crate::{Design, Error, Loop, MAX_STAGES, Result, Wiring, seed};

impl Design {
    /// This design as a circuit for challenges of `bits` bits. Its text is a start for a design of your own.
    ///
    /// # Errors
    /// If the design cannot have that many bits, or is `random:K` or `custom:K`, whose gates the name does not give.
    pub fn circuit(self, bits: usize) -> Result<Circuit> {
        Error::check_range("the number of stages", bits, 1..=MAX_STAGES)?;
        self.check(bits)?;
        let middle = bits / 2;
        let around = |inserted: &str, at: usize| format!("[c[0..{at}], {inserted}, c[{at}..{bits}]]");
        let body = match self {
            Self::ARBITER => "response arbiter(c)".to_owned(),
            Self::Xor { chains } => format!("response xor(arbiter(c, {chains}))"),
            Self::BistableRing { chains } => format!("response xor(ring(c, {chains}))"),
            Self::Interpose { upper, lower, position } => {
                let inputs = around("up", position.unwrap_or(middle));
                format!("up = xor(arbiter(c, {upper}))\nresponse xor(arbiter({inputs}, {lower}))")
            }
            Self::FeedForward { chains, loops } => {
                let inputs = looped_inputs("looped", loops.as_slice(), bits);
                format!(
                    "looped = arbiter({inputs}, {chains})  # each chain has arbiters of its own\nresponse xor(looped)"
                )
            }
            Self::Lightweight { .. } | Self::Permutation { .. } => {
                let gates = Wiring::of(self, bits)?.and_then(|wiring| wiring.gates());
                transformed(&gates.unwrap_or_default(), &self.outputs())
            }
            Self::Mux { selectors } => {
                format!(
                    "index = arbiter(c, {selectors})\ndata = arbiter(c, {})\nresponse select(index, data)",
                    1 << selectors
                )
            }
            Self::MuxTree { depth } => mux_tree(depth),
            Self::OrAndXor { or, and, xor } => {
                let groups = [("or", or), ("and", and), ("xor", xor)].into_iter().filter(|&(_, chains)| chains > 0);
                let groups: Vec<_> = groups.map(|(gate, chains)| format!("{gate}(arbiter(c, {chains}))")).collect();
                format!("response {}", groups.join(" ^ "))
            }
            Self::Domino { chains } => format!(
                "up = xor(arbiter(c, {chains}))\nmiddle = xor(arbiter({}, {chains}))\nresponse xor(arbiter({}, {chains}))",
                around("up", middle),
                around("middle", middle),
            ),
            Self::XorInterpose { pufs } => {
                let lower = (0..pufs).map(|puf| format!("arbiter({})", around(&format!("up[{puf}]"), middle)));
                format!("up = arbiter(c, {pufs})\ndown = {}\nresponse xor(down)", in_lines(lower, 1))
            }
            Self::Lp { chains } => lp(chains, bits),
            Self::Crc { chains } => crc(chains, bits),
            Self::RandomTransform { .. } => {
                return Err(Error::Unsupported("a random transformation is a hash, which no circuit of gates states"));
            }
            Self::Custom { .. } => return Err(Error::Unsupported("a custom design needs its circuit or its wiring")),
        };
        format!("# {self}: {}\nchallenge {bits}\n{body}\n", self.family().about).parse()
    }
}

/// The XOR of feed-forward chains, each with its loops in the order of the stages that they feed.
pub(crate) fn feed_forward(bits: usize, loops: &[Vec<Loop>]) -> Result<Circuit> {
    let names: Vec<String> = (0..loops.len()).map(|chain| format!("chain{chain}")).collect();
    let define =
        |(name, loops): (&String, &Vec<Loop>)| format!("{name} = arbiter({})\n", looped_inputs(name, loops, bits));
    let definitions: String = names.iter().zip(loops).map(define).collect();
    format!("challenge {bits}\n{definitions}response {}\n", names.join(" ^ ")).parse()
}

/// The XOR of chains in which stage `i` of chain `l` gets the XOR of the challenge bits `gates[l][i]`.
pub(crate) fn xor_gates(bits: usize, gates: &[Vec<Vec<usize>>]) -> Result<Circuit> {
    format!("challenge {bits}\n{}\n", transformed(gates, &[(0..gates.len()).collect()])).parse()
}

fn looped_inputs(name: &str, loops: &[Loop], bits: usize) -> String {
    let (mut items, mut taken) = (Vec::new(), 0);
    for (earlier_loops, Loop { from, to }) in loops.iter().enumerate() {
        let next = usize::from(*to) - earlier_loops;
        if next > taken {
            items.push(format!("c[{taken}..{next}]"));
        }
        items.push(format!("{name}@{from}"));
        taken = next;
    }
    if taken < bits {
        items.push(format!("c[{taken}..{bits}]"));
    }
    format!("[{}]", items.join(", "))
}

fn transformed(gates: &[Vec<Vec<usize>>], outputs: &[Vec<usize>]) -> String {
    let gate = |bits: &Vec<usize>| match bits.is_empty() {
        true => "0".to_owned(),
        false => bits.iter().map(|bit| format!("c[{bit}]")).collect::<Vec<_>>().join(" ^ "),
    };
    let define = |(chain, gates): (usize, &Vec<Vec<usize>>)| {
        format!("chain{chain} = arbiter({})\n", in_lines(gates.iter().map(gate), 6))
    };
    let xor = |chains: &Vec<usize>| chains.iter().map(|chain| format!("chain{chain}")).collect::<Vec<_>>().join(" ^ ");
    let response = if let [only] = outputs { xor(only) } else { in_lines(outputs.iter().map(xor), 1) };
    format!("{}response {response}", gates.iter().enumerate().map(define).collect::<String>())
}

/// A list that is spread over indented lines.
fn in_lines(items: impl Iterator<Item = String>, per_line: usize) -> String {
    let items: Vec<String> = items.collect();
    let lines: String = items.chunks(per_line).map(|line| format!("    {},\n", line.join(", "))).collect();
    format!("[\n{lines}]")
}

fn mux_tree(depth: usize) -> String {
    let level = |level: usize| {
        let (muxes, below) = (1 << (depth - level), format!("level{}", level - 1));
        format!("level{level} = arbiter(c, {muxes}) ? {below}[{muxes}..{}] : {below}[0..{muxes}]\n", 2 * muxes)
    };
    format!("level0 = arbiter(c, {})\n{}response level{depth}", 1 << depth, (1..=depth).map(level).collect::<String>())
}

fn lp(chains: usize, bits: usize) -> String {
    let block = |chain: usize| format!("arbiter(c[{}..{}])", chain * bits / chains, (chain + 1) * bits / chains);
    let mixed = |bit: usize| {
        // The choice is public and must never change, so it hangs on our own hash alone.
        let mut answers: Vec<usize> = (0..chains).collect();
        answers.sort_by_key(|&chain| seed::derive(seed::label("lp-puf"), &[bit as u64, chain as u64]));
        answers[..chains / 2].sort_unstable();
        answers[..chains / 2].iter().fold(format!("c[{bit}]"), |sum, chain| format!("{sum} ^ a[{chain}]"))
    };
    let (first, mixed) = (in_lines((0..chains).map(block), 4), in_lines((0..bits).map(mixed), (8 / chains).max(1) * 2));
    format!("a = {first}\nmixed = {mixed}\nresponse xor(arbiter(mixed, {chains}))")
}

/// The register is loaded with the challenge, and clocked once for each of its bits before each chain reads it.
fn crc(chains: usize, bits: usize) -> String {
    // The feedback is x^n + x^4 + x^3 + x + 1, which is primitive for 64 bits. Up to n - 4 clocks make one vector step.
    let clocked = |from: &str, clocks: usize| {
        let feedback = [0, 1, 3, 4].map(|tap| format!("{from}[{tap}..{}]", tap + clocks)).join(" ^ ");
        format!("[{from}[{clocks}..{bits}], {feedback}]")
    };
    let mut text = "state0 = c\n".to_owned();
    for chain in 1..=chains {
        text += &format!("half{chain} = {}\n", clocked(&format!("state{}", chain - 1), bits / 2));
        text += &format!("state{chain} = {}\n", clocked(&format!("half{chain}"), bits - bits / 2));
    }
    let answers: Vec<_> = (1..=chains).map(|chain| format!("arbiter(state{chain})")).collect();
    format!("{text}response {}", answers.join(" ^ "))
}
