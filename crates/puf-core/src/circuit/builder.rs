//! Circuits from Rust. The builder writes the `.puf` language, so the two cannot differ in what they mean.

use std::{
    fmt,
    ops::{BitAnd, BitOr, BitXor, Not, Range},
};

use super::Circuit;
use crate::Result;

/// Makes a [`Circuit`] step by step. Mistakes, such as an index past the end, show in [`Self::response`].
///
/// ```
/// use puf_core::{CircuitBuilder, Signal};
///
/// let mut builder = CircuitBuilder::new(64);
/// let c = builder.challenge();
/// let up = builder.arbiters(&c, 1);
/// let down = builder.arbiters(&Signal::join([c.slice(0..32), up, c.slice(32..64)]), 1);
/// let looped = builder.looped_arbiters(1, |own| Signal::join([c.slice(0..25), own.after(15), c.slice(25..64)]));
/// let circuit = builder.response(&(down ^ looped))?;
/// assert_eq!((circuit.chains(), circuit.stages(2)), (3, 65));
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CircuitBuilder {
    source: String,
    names: usize,
}

/// A vector of bits in a [`CircuitBuilder`]. `!`, `&`, `^` and `|` work bit by bit, and repeat a single bit to match.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signal {
    text: String,
    binding: Binding,
}

/// How tightly the outermost operator of a signal holds, from the loosest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Or,
    Xor,
    And,
    Not,
    Atom,
}

/// The chain whose inputs are being given to [`CircuitBuilder::looped_arbiters`].
#[derive(Debug, Clone)]
pub struct OwnChain(Signal);

impl OwnChain {
    /// An arbiter after the first `stages` stages.
    pub fn after(&self, stages: usize) -> Signal {
        self.0.after(stages)
    }
}

impl CircuitBuilder {
    /// A circuit for challenges of `challenge_bits` bits, with no chains yet.
    pub fn new(challenge_bits: usize) -> Self {
        Self { source: format!("challenge {challenge_bits}\n"), names: 0 }
    }

    /// The challenge.
    pub fn challenge(&self) -> Signal {
        Signal::atom("c".into())
    }

    /// The answers of `count` new arbiter chains. Bit 0 of `inputs` drives their first stages.
    pub fn arbiters(&mut self, inputs: &Signal, count: usize) -> Signal {
        self.looped_arbiters(count, |_| inputs.clone())
    }

    /// The same for chains whose `inputs` hold arbiters of their own.
    pub fn looped_arbiters(&mut self, count: usize, inputs: impl FnOnce(OwnChain) -> Signal) -> Signal {
        self.define("chain", |own| format!("arbiter({}, {count})", inputs(OwnChain(own))))
    }

    /// The answers of `count` new Bistable Rings.
    pub fn rings(&mut self, inputs: &Signal, count: usize) -> Signal {
        self.define("ring", |_| format!("ring({inputs}, {count})"))
    }

    /// The same signal under a name. One that is used many times then stands in the text only once.
    pub fn named(&mut self, signal: &Signal) -> Signal {
        self.define("wire", |_| signal.to_string())
    }

    /// The circuit whose response bits are `bits`.
    ///
    /// # Errors
    /// If the steps make no circuit. The line and column are those of the text that this builder prints.
    pub fn response(&self, bits: &Signal) -> Result<Circuit> {
        format!("{self}response {bits}\n").parse()
    }

    fn define(&mut self, kind: &str, value: impl FnOnce(Signal) -> String) -> Signal {
        let name = Signal::atom(format!("{kind}{}", self.names));
        self.source += &format!("{name} = {}\n", value(name.clone()));
        self.names += 1;
        name
    }
}

impl fmt::Display for CircuitBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

impl Signal {
    /// A bit that never changes.
    pub fn constant(bit: bool) -> Self {
        Self::atom(u8::from(bit).to_string())
    }

    /// The bits of `parts`, one after another.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("[{}]", parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join(", ")))
    }

    /// One bit.
    pub fn bit(&self, index: usize) -> Self {
        Self::atom(format!("{}[{index}]", self.within(Binding::Atom)))
    }

    /// Some neighbouring bits.
    pub fn slice(&self, bits: Range<usize>) -> Self {
        Self::atom(format!("{}[{bits:?}]", self.within(Binding::Atom)))
    }

    /// An arbiter after the first `stages` stages of each of these arbiter chains.
    pub fn after(&self, stages: usize) -> Self {
        Self::atom(format!("{}@{stages}", self.within(Binding::Atom)))
    }

    /// The XOR of all bits.
    pub fn xor(&self) -> Self {
        Self::atom(format!("xor({self})"))
    }

    /// The AND of all bits.
    pub fn and(&self) -> Self {
        Self::atom(format!("and({self})"))
    }

    /// The OR of all bits.
    pub fn or(&self) -> Self {
        Self::atom(format!("or({self})"))
    }

    /// The majority of an odd number of bits.
    pub fn majority(&self) -> Self {
        Self::atom(format!("majority({self})"))
    }

    /// The bit of `inputs` whose index this is, with bit 0 as the lowest.
    pub fn select(&self, inputs: &Self) -> Self {
        Self::atom(format!("select({self}, {inputs})"))
    }

    /// Bit by bit, `if_one` where this is 1 and `if_zero` where it is 0.
    pub fn choose(&self, if_one: &Self, if_zero: &Self) -> Self {
        Self { text: format!("{} ? {if_one} : {if_zero}", self.within(Binding::Or)), binding: Binding::Choice }
    }

    fn atom(text: String) -> Self {
        Self { text, binding: Binding::Atom }
    }

    /// The text as an operand of an operator that holds as tightly as `binding`.
    fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({self})") } else { self.text.clone() }
    }

    fn gate(&self, sign: char, binding: Binding, other: &Self) -> Self {
        Self { text: format!("{} {sign} {}", self.within(binding), other.within(binding)), binding }
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        Self { text: format!("~{}", self.within(Binding::Not)), binding: Binding::Not }
    }
}

impl BitAnd for Signal {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.gate('&', Binding::And, &other)
    }
}

impl BitXor for Signal {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.gate('^', Binding::Xor, &other)
    }
}

impl BitOr for Signal {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.gate('|', Binding::Or, &other)
    }
}
