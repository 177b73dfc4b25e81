//! Polynomials of low degree in a challenge's ±1 values, and the two ways to fit them.

mod basis;
mod cholesky;
mod least_squares;
mod spectrum;
mod values;

use std::time::Instant;

use basis::Basis;
pub use basis::MAX_TERMS;
use puf_core::{Challenges, CrpSet, MAX_RESPONSE_BITS, Puf, Responses, pack};
use serde::{Deserialize, Serialize};
#[cfg(feature = "linfa")]
pub(crate) use values::Linear;

use crate::{Budget, Control, Error, Result};

/// The most coefficients in all the outputs of a polynomial: 512 MiB.
const MAX_COEFFICIENTS: usize = 1 << 26;

/// The ±1 variables of a polynomial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variables {
    /// `1 - 2c` for each challenge bit `c`.
    Bits,
    /// The parity features, in which the delay of an arbiter chain is linear.
    Parity,
}

impl std::str::FromStr for Variables {
    type Err = puf_core::Error;

    fn from_str(text: &str) -> puf_core::Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "bits" => Ok(Self::Bits),
            "parity" => Ok(Self::Parity),
            _ => Err(puf_core::Error::Unknown {
                what: "a kind of variable",
                text: text.into(),
                forms: "bits or parity".into(),
            }),
        }
    }
}

/// The terms of a polynomial: a constant, and every product of up to `degree` different variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Features {
    /// What is multiplied.
    pub variables: Variables,
    /// The most variables in a product, from 1 up to what [`MAX_TERMS`] allows.
    pub degree: usize,
}

impl Features {
    /// The challenge bits themselves, as for a Bistable Ring.
    pub const LINEAR: Self = Self { variables: Variables::Bits, degree: 1 };
    /// The parity features, as for the delay of an arbiter chain.
    pub const PARITY: Self = Self { variables: Variables::Parity, degree: 1 };
    /// The challenge bits and their pairs, as for an optical PUF.
    pub const QUADRATIC: Self = Self { variables: Variables::Bits, degree: 2 };

    /// The number of terms for challenges of `bits` bits.
    ///
    /// # Errors
    /// If there are more than [`MAX_TERMS`].
    pub fn terms(self, bits: usize) -> Result<usize> {
        Ok(Basis::new(bits, self.degree)?.len())
    }

    fn of(self, challenges: &Challenges) -> Challenges {
        if self.variables == Variables::Parity { challenges.parity() } else { challenges.clone() }
    }
}

impl std::fmt::Display for Features {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let variables = if self.variables == Variables::Parity { "parity features" } else { "challenge bits" };
        write!(f, "degree {} in the {variables}", self.degree)
    }
}

/// One polynomial for each value of a response. As a [`Puf`] it gives real values.
///
/// Coefficients are listed by the size of their term and then as in a dictionary: 1, x₀, x₁, .., x₀x₁, x₀x₂, and so on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Polynomial {
    challenge_bits: usize,
    features: Features,
    coefficients: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    challenge_bits: usize,
    features: Features,
    coefficients: Vec<Vec<f64>>,
}

impl TryFrom<Stored> for Polynomial {
    type Error = Error;

    fn try_from(Stored { challenge_bits, features, coefficients }: Stored) -> Result<Self> {
        Self::new(challenge_bits, features, coefficients)
    }
}

impl Polynomial {
    /// A polynomial with a list of coefficients for each output.
    ///
    /// # Errors
    /// If a list has not one finite coefficient for each term.
    pub fn new(challenge_bits: usize, features: Features, coefficients: Vec<Vec<f64>>) -> Result<Self> {
        let terms = features.terms(challenge_bits)?;
        puf_core::Error::check_range("the number of outputs", coefficients.len(), 1..=MAX_RESPONSE_BITS)?;
        for output in &coefficients {
            puf_core::Error::check_equal("coefficients, one for each term", terms, output.len())?;
            if let Some(value) = output.iter().find(|value| value.is_nan() || value.abs() > puf_core::MAX_REAL) {
                let (range, value) = ("from -1e100 to 1e100".into(), format!("{value:e}"));
                return Err(puf_core::Error::OutOfRange { what: "a coefficient", range, value }.into());
            }
        }
        Ok(Self { challenge_bits, features, coefficients })
    }

    /// The low-degree algorithm of Linial, Mansour and Nisan, on the votes of the final or only response bit. Each
    /// coefficient is the mean of its term times the ±1 response: an estimate of a Fourier coefficient if the
    /// challenges are uniform, and the exact one if they are all there are.
    ///
    /// It also gives the number of CRPs used, which is less than all only if `control` ran out of time or was cancelled.
    ///
    /// # Errors
    /// If there are too many terms, or the responses are not bits.
    pub fn fourier(crps: &CrpSet, features: Features, control: &Control) -> Result<(Self, u64)> {
        let (basis, is_over) = (basis_for(crps, features)?, limit(control));
        let votes = &crps.responses().bits()?[crps.responses().output_bit()?];
        let (means, rows) = spectrum::means(&basis, &features.of(crps.challenges()), Some(votes), &|| is_over(0));
        Ok((Self::new(basis.bits, features, vec![means])?, rows as u64))
    }

    /// The polynomial with the least squared error on each column of real-valued responses. If the challenges do not
    /// settle it, it is the one with the smallest coefficients about the mean.
    ///
    /// It also gives the number of samples processed. If `control` ends the fit, the polynomial is the best so far.
    ///
    /// # Errors
    /// If there are too many terms, or the responses are not real values.
    pub fn least_squares(crps: &CrpSet, features: Features, control: &Control) -> Result<(Self, u64)> {
        let (basis, columns) = (basis_for(crps, features)?, crps.responses().reals().ok_or(puf_core::Error::NotReal)?);
        let what = "the number of terms times the values in a response";
        puf_core::Error::check_range(what, basis.len() as u64 * columns.len() as u64, 1..=MAX_COEFFICIENTS as u64)?;
        let (all, samples) = least_squares::solve(&basis, &features.of(crps.challenges()), columns, &limit(control))?;
        Ok((Self::new(basis.bits, features, all)?, samples))
    }

    /// Its terms.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The coefficients of each output.
    pub fn coefficients(&self) -> &[Vec<f64>] {
        &self.coefficients
    }

    /// The variables of each term, in the order of the coefficients.
    pub fn terms(&self) -> impl Iterator<Item = Vec<usize>> {
        Basis::new(self.challenge_bits, self.features.degree).into_iter().flat_map(|basis| basis.terms())
    }

    /// Each output as a polynomial of its own.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Self> {
        self.coefficients.iter().map(|output| Self { coefficients: vec![output.clone()], ..*self })
    }

    fn values(&self, challenges: &Challenges) -> puf_core::Result<Vec<Vec<f64>>> {
        self.check(challenges)?;
        puf_core::memory::check_room::<f64>(challenges.len().saturating_mul(self.coefficients.len()))?;
        let basis = Basis::new(self.challenge_bits, self.features.degree).expect("`new` checked the terms");
        Ok(values::evaluate(&basis, &self.coefficients, &self.features.of(challenges), &|| false))
    }
}

fn basis_for(crps: &CrpSet, features: Features) -> Result<Basis> {
    if crps.is_empty() {
        return Err(Error::TooFew { task: "fit a model", found: 0, needed: 1 });
    }
    Basis::new(crps.challenges().bits(), features.degree)
}

/// Tells, given the samples processed, whether a fit that starts now must end.
fn limit(control: &Control) -> impl Fn(u64) -> bool + Sync {
    let started = Instant::now();
    move |samples| {
        control.cancel.is_cancelled()
            || match control.budget {
                Budget::Time(limit) => started.elapsed() >= limit,
                Budget::Samples(limit) => samples > limit,
            }
    }
}

impl Puf for Polynomial {
    fn challenge_bits(&self) -> usize {
        self.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        Responses::from_reals(self.values(challenges)?)
    }
}

/// A [`Polynomial`] as a model of response bits: it answers 1 where the value is negative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sign(pub Polynomial);

impl Puf for Sign {
    fn challenge_bits(&self) -> usize {
        self.0.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        let signs = |values: Vec<f64>| pack(values.into_iter().map(|value| value < 0.0));
        Responses::from_columns(self.0.values(challenges)?.into_iter().map(signs).collect())
    }
}
