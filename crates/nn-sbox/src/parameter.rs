//! Names for stored words, and faults in them.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Serialize, Serializer};

use crate::{Error, Result, Shape};

/// One of a network's four groups of parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tensor {
    /// Weights from input bits to hidden neurons.
    W1,
    /// Biases of hidden neurons.
    B1,
    /// Weights from hidden neurons to outputs.
    W2,
    /// Biases of outputs.
    B2,
}

impl Tensor {
    /// All four, in the order in which they are stored.
    pub const ALL: [Self; 4] = [Self::W1, Self::B1, Self::W2, Self::B2];

    /// Its key in a network file.
    pub fn name(self) -> &'static str {
        ["w1", "b1", "w2", "b2"][self as usize]
    }
}

/// One stored word, written as in a network file: `w1[input][neuron]`, `b1[neuron]`, `w2[neuron][class]`, `b2[class]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Parameter {
    /// The weight from an input bit to a hidden neuron.
    W1(usize, usize),
    /// The bias of a hidden neuron.
    B1(usize),
    /// The weight from a hidden neuron to a class.
    W2(usize, usize),
    /// The bias of a class.
    B2(usize),
}

/// A stored word that reads as another value, written `w2[3][17]=-128`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    /// The word.
    pub parameter: Parameter,
    /// What it reads as.
    pub value: i16,
}

impl Shape {
    /// The values that a word can hold.
    pub fn word_range(&self) -> std::ops::RangeInclusive<i16> {
        let most = i16::MAX >> (16 - self.word_bits.clamp(1, 16));
        -most - 1..=most
    }

    /// Where a tensor lies among the words.
    pub fn span(&self, tensor: Tensor) -> Range<usize> {
        let b1 = self.inputs * self.hidden;
        let w2 = b1 + self.hidden;
        let b2 = w2 + self.hidden * self.classes;
        match tensor {
            Tensor::W1 => 0..b1,
            Tensor::B1 => b1..w2,
            Tensor::W2 => w2..b2,
            Tensor::B2 => b2..b2 + self.classes,
        }
    }

    /// Where a parameter lies among the words.
    ///
    /// # Errors
    ///
    /// If this shape has no such parameter.
    pub fn index(&self, parameter: Parameter) -> Result<usize> {
        let Self { inputs, hidden, classes, .. } = *self;
        let (tensor, row, rows, column, columns) = match parameter {
            Parameter::W1(input, neuron) => (Tensor::W1, input, inputs, neuron, hidden),
            Parameter::B1(neuron) => (Tensor::B1, 0, 1, neuron, hidden),
            Parameter::W2(neuron, class) => (Tensor::W2, neuron, hidden, class, classes),
            Parameter::B2(class) => (Tensor::B2, 0, 1, class, classes),
        };
        Error::check(format_args!("the first index of {parameter}"), row, 0..=rows.saturating_sub(1))?;
        Error::check(format_args!("the last index of {parameter}"), column, 0..=columns.saturating_sub(1))?;
        Ok(self.span(tensor).start + row * columns + column)
    }

    /// Every parameter, in the order in which they are stored.
    pub fn each_parameter(&self) -> impl Iterator<Item = Parameter> + use<> {
        let Self { inputs, hidden, classes, .. } = *self;
        let w1 = (0..inputs).flat_map(move |input| (0..hidden).map(move |neuron| Parameter::W1(input, neuron)));
        let w2 = (0..hidden).flat_map(move |neuron| (0..classes).map(move |class| Parameter::W2(neuron, class)));
        w1.chain((0..hidden).map(Parameter::B1)).chain(w2).chain((0..classes).map(Parameter::B2))
    }

    /// Refuses a size outside its limits.
    pub(crate) fn checked(self) -> Result<Self> {
        for (what, size, least, most) in self.limits() {
            Error::check(what, size, least..=most)?;
        }
        Ok(self)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::W1(input, neuron) => write!(f, "w1[{input}][{neuron}]"),
            Self::B1(neuron) => write!(f, "b1[{neuron}]"),
            Self::W2(neuron, class) => write!(f, "w2[{neuron}][{class}]"),
            Self::B2(class) => write!(f, "b2[{class}]"),
        }
    }
}

impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (name, indices) = text.trim().strip_suffix(']')?.split_once('[')?;
            let indices: Vec<usize> = indices.split("][").map(|i| i.trim().parse().ok()).collect::<Option<_>>()?;
            match (name.to_ascii_lowercase().as_str(), &indices[..]) {
                ("w1", &[input, neuron]) => Some(Self::W1(input, neuron)),
                ("b1", &[neuron]) => Some(Self::B1(neuron)),
                ("w2", &[neuron, class]) => Some(Self::W2(neuron, class)),
                ("b2", &[class]) => Some(Self::B2(class)),
                _ => None,
            }
        };
        let forms = "w1[INPUT][NEURON], b1[NEURON], w2[NEURON][CLASS] or b2[CLASS]";
        parse().ok_or_else(|| Error::Unknown { what: "a parameter", text: text.into(), forms: forms.into() })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.parameter, self.value)
    }
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((parameter, Ok(value))) = text.split_once('=').map(|(name, value)| (name, value.trim().parse()))
        else {
            let forms = "a parameter and a signed decimal word, as in w2[3][17]=-128".into();
            return Err(Error::Unknown { what: "a fault", text: text.into(), forms });
        };
        Ok(Self { parameter: parameter.parse()?, value })
    }
}
