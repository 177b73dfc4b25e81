//! Every faulty output under one fault, counted without trying any.

use std::{collections::BTreeSet, fmt, iter::Sum, ops::RangeInclusive};

use serde::{Deserialize, Serialize, Serializer};

use super::{Space, sweep::Sweep};
use crate::{Network, Parameter, Result, Shape, Tensor};

/// Faulty outputs among all cases, where a case is a parameter, one of its faulty values, and an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Count {
    /// Cases with a wrong output.
    pub faulty: u64,
    /// All cases.
    pub total: u64,
}

impl Count {
    /// `faulty / total`, or 0 with no cases.
    pub fn share(self) -> f64 {
        self.faulty as f64 / self.total.max(1) as f64
    }

    /// The paper's %Faults.
    pub fn percent(self) -> f64 {
        100.0 * self.share()
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self { faulty: a.faulty + b.faulty, total: a.total + b.total })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.faulty, self.total)?;
        if self.faulty > 0 { write!(f, " ({:.2e}%)", self.percent()) } else { Ok(()) }
    }
}

/// What faults in one parameter do. A list of these mirrors the weights, so it is key material.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Exposure {
    /// The parameter.
    pub parameter: Parameter,
    /// Its faulty outputs.
    #[serde(flatten)]
    pub count: Count,
    /// The values of its word that change no output, in any space.
    #[serde(serialize_with = "ends")]
    pub safe: RangeInclusive<i16>,
}

fn ends<S: Serializer>(range: &RangeInclusive<i16>, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    [range.start(), range.end()].serialize(serializer)
}

/// The effect of every single fault of a space on every input.
///
/// ```
/// use nn_sbox::{Table, build, faults::{Analysis, Space}};
///
/// let network = build::build(&Table::aes().keyed(0x25)?, 24)?;
/// let count = Analysis::new(&network, Space::Word).count();
/// assert_eq!((count.faulty, count.total), (0, 6616 * 255 * 256));
/// # Ok::<(), nn_sbox::Error>(())
/// ```
#[derive(Clone)]
pub struct Analysis {
    shape: Shape,
    words: Vec<(Count, RangeInclusive<i16>)>,
}

impl Analysis {
    /// Analyses `network`, in time proportional to inputs × parameters, however wide its words are.
    pub fn new(network: &Network, space: Space) -> Self {
        let (shape, sweep) = (network.shape(), Sweep::new(network, space));
        let (least, most) = shape.word_range().into_inner();
        let mut words = Vec::with_capacity(shape.parameters());
        for tensor in Tensor::ALL {
            let values = space.values(network, tensor);
            words.extend(shape.span(tensor).map(|index| {
                let word = f64::from(network.words()[index]);
                let total = (values.beyond(word, 0.0, 0.0) as u64) << shape.inputs;
                let safe = least.max((word - sweep.down[index]) as i16)..=most.min((word + sweep.up[index]) as i16);
                (Count { faulty: sweep.faulty[index] as u64, total }, safe)
            }));
        }
        Self { shape, words }
    }

    /// The count over all parameters.
    pub fn count(&self) -> Count {
        self.words.iter().map(|word| word.0).sum()
    }

    /// The count over one tensor.
    pub fn tensor(&self, tensor: Tensor) -> Count {
        self.words[self.shape.span(tensor)].iter().map(|word| word.0).sum()
    }

    /// Every parameter, in the order in which they are stored.
    pub fn parameters(&self) -> impl Iterator<Item = Exposure> {
        let words = self.shape.each_parameter().zip(self.words.iter().cloned());
        words.map(|(parameter, (count, safe))| Exposure { parameter, count, safe })
    }

    /// The parameters with a faulty output, worst first.
    pub fn sensitive(&self) -> Vec<Exposure> {
        let mut sensitive: Vec<_> = self.parameters().filter(|exposure| exposure.count.faulty > 0).collect();
        sensitive.sort_by_key(|exposure| std::cmp::Reverse(exposure.count.faulty));
        sensitive
    }

    /// The count if faults in the `protected` parameters had no effect. The total stays the same.
    ///
    /// # Errors
    ///
    /// If the network lacks one of the parameters.
    pub fn count_protecting(&self, protected: impl IntoIterator<Item = Parameter>) -> Result<Count> {
        let indices: BTreeSet<_> = protected.into_iter().map(|p| self.shape.index(p)).collect::<Result<_>>()?;
        let (count, saved) = (self.count(), indices.into_iter().map(|index| self.words[index].0.faulty).sum::<u64>());
        Ok(Count { faulty: count.faulty - saved, ..count })
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("shape", &self.shape).field("count", &self.count()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exposure").field("count", &self.count).finish_non_exhaustive()
    }
}
