//! Training on burn, followed by quantisation.
//!
//! Every step is one Adam update on all inputs. With scores `y`, right class `c` and parameters `p`:
//!
//! | Objective | Loss | Words |
//! |---|---|---|
//! | [`Objective::CrossEntropy`] | `-mean log softmax(y)[c] + l2·Σ p²` | the narrowest that hold the result |
//! | [`Objective::WorstFault`] | `-mean log softmax(y - D·onehot(c))[c]`, with every parameter held in `[-1, 1]` | 8 bits |
//!
//! `D` bounds what one fault can take from the right class's lead: `2·max h` through an output weight, and `2·2`
//! through a first-layer word, which moves a neuron by at most 2 where two output weights differ by at most 2. A lead
//! above `D` meets the conditions on all four tensors, and the exact analysis confirms it after rounding.

mod matrix;
mod model;

use std::ops::ControlFlow;

use self::model::{Adam, Model};
use crate::{
    Error, MAX_WORD_BITS, Network, Result, Shape, Table,
    faults::{Analysis, Space},
};

/// Steps between progress reports and, against the worst fault, between exact checks.
const REPORT_STEPS: usize = 50;

/// What training minimises.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Objective {
    /// The paper's method.
    CrossEntropy {
        /// The weight of the L2 penalty, from 0 (none) to 1.
        l2: f32,
        /// The precision, from 1 to 1,000: `w1`, `b1` and `w2` are multiplied by it and `b2` by its square, then
        /// rounded. 10 keeps one decimal place.
        scale: f32,
    },
    /// The lead of the right class under the worst single fault. The result has no faulty output in the word space.
    WorstFault,
}

/// The settings of a training run.
///
/// ```
/// use nn_sbox::{Table, train::Training};
///
/// let table = Table::present().keyed(0x5)?;
/// let network = Training { hidden: 64, ..Training::default() }.run(&table)?;
/// assert_eq!(network.table(), table);
/// # Ok::<(), nn_sbox::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Training {
    /// Hidden neurons; 128 by default.
    pub hidden: usize,
    /// [`Objective::WorstFault`] by default.
    pub objective: Objective,
    /// Steps; 2,000 by default. Training against the worst fault stops as soon as no output is faulty.
    pub steps: usize,
    /// The seed of the starting weights. Whoever knows it can match the network's fault counts to a key.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self { hidden: 128, objective: Objective::WorstFault, steps: 2000, seed: 0 }
    }
}

impl Training {
    /// Trains a network for `table`. One that is wrong on any input is never returned.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or training ends with a wrong output or, against the worst fault, a faulty one.
    pub fn run(&self, table: &Table) -> Result<Network> {
        self.run_with(table, |_| ControlFlow::Continue(()))
    }

    /// As [`Training::run`], telling `progress` the steps taken. A `Break` ends training as if they were all.
    ///
    /// # Errors
    ///
    /// As [`Training::run`].
    pub fn run_with(&self, table: &Table, mut progress: impl FnMut(usize) -> ControlFlow<()>) -> Result<Network> {
        let shape = Shape { inputs: table.input_bits(), hidden: self.hidden, classes: table.classes(), word_bits: 8 };
        shape.checked()?;
        Error::check("the number of steps", self.steps, 1..=1_000_000)?;
        if let Objective::CrossEntropy { l2, scale } = self.objective {
            Error::check("the L2 weight", l2, 0.0..=1.0)?;
            Error::check("the scale", scale, 1.0..=1000.0)?;
        }
        let against_faults = self.objective == Objective::WorstFault;
        let mut model = Model::new(shape, self.seed);
        let mut adam = Adam::new(&model, if against_faults { 0.03 } else { 0.01 });
        let mut steps = 0;
        loop {
            let gradient = model.gradient(table, self.objective);
            adam.step(&mut model, &gradient);
            if against_faults {
                model.clamp();
            }
            steps += 1;
            if steps % REPORT_STEPS == 0 || steps == self.steps {
                let last = progress(steps).is_break() || steps == self.steps;
                if last || against_faults {
                    let result = self.finish(&model, shape, table, steps);
                    if last || result.is_ok() {
                        return result;
                    }
                }
            }
        }
    }

    /// Quantises the model, and refuses it unless it is all that the objective promises.
    fn finish(&self, model: &Model, shape: Shape, table: &Table, steps: usize) -> Result<Network> {
        let network = match self.objective {
            Objective::WorstFault => Network::new(shape, &model.words(127.0, 0.0))?,
            Objective::CrossEntropy { scale, .. } => {
                let words = model.words(scale, scale * scale);
                let bits = words.iter().map(|&word| 33 - word.max(!word).leading_zeros()).fold(2, u32::max);
                let word_bits =
                    Error::check(format_args!("at scale {scale}, the bits of a word"), bits, 2..=MAX_WORD_BITS)?;
                Network::new(Shape { word_bits, ..shape }, &words)?
            }
        };
        let wrong = table.mismatches(&network);
        if wrong > 0 {
            return Err(Error::Inaccurate { wrong, steps });
        }
        if self.objective == Objective::WorstFault {
            let faulty = Analysis::new(&network, Space::Word).count().faulty;
            if faulty > 0 {
                return Err(Error::NotTolerant { faulty, steps });
            }
        }
        Ok(network)
    }
}
