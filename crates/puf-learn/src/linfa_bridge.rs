//! linfa's `Fit` and `Predict` for every learner. linfa uses an older ndarray, and this is the one module that sees it.

use linfa::{
    DatasetBase,
    dataset::AsSingleTargets,
    traits::{Fit, PredictInplace},
};
use linfa_logistic::LogisticRegression;
use linfa_ndarray::{Array1, Array2, ArrayBase, Data, Ix2};
use puf_core::{Challenges, CrpSet, Puf, pack};

use crate::{Control, Dataset, Error, Learner, Result, StopRule};

impl From<linfa::Error> for Error {
    fn from(error: linfa::Error) -> Self {
        Self::Backend(error.to_string())
    }
}

/// A learner as linfa's parameters, or a model as linfa's fitted object.
///
/// Records are challenges, one a row, and targets are responses. Both are `bool`, which leaves no doubt whether 1 is a
/// bit or a sign. Sample weights are used, rounded to 127 levels.
///
/// ```
/// use linfa::prelude::*;
/// use puf_core::{Blueprint, Challenges, Design, Puf};
/// use puf_learn::{Linfa, Lr, to_linfa};
///
/// let crps = Blueprint::new(Design::ARBITER, 32).device(1)?.crps(&Challenges::random(32, 5_000, 2)?)?;
/// let (train, test) = to_linfa(&crps)?.split_with_ratio(0.8);
/// let model = Linfa::new(Lr::new(Design::ARBITER)).fit(&train)?;
/// assert!(model.predict(&test).confusion_matrix(&test)?.accuracy() > 0.97);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Linfa<T> {
    /// The learner or the model.
    pub inner: T,
    /// The seed and budget of a fit.
    pub control: Control,
}

impl<T> Linfa<T> {
    /// Wraps a learner or a model, with the default control.
    pub fn new(inner: T) -> Self {
        Self { inner, control: Control::default() }
    }
}

/// The final or only response bit of `crps` as a linfa dataset, with repeated readings reduced to their vote.
///
/// # Errors
/// If the responses are real values, or several bits with none named as the final one.
pub fn to_linfa(crps: &CrpSet) -> Result<DatasetBase<Array2<bool>, Array1<bool>>> {
    let rows: Vec<_> = crps.challenges().iter().collect();
    let records = Array2::from_shape_fn((crps.len(), crps.challenges().bits()), |(row, bit)| rows[row][bit]);
    let votes = &crps.responses().bits()?[crps.responses().output_bit()?];
    Ok(DatasetBase::new(records, votes.iter().by_vals().collect()))
}

fn packed(records: &ArrayBase<impl Data<Elem = bool>, Ix2>) -> puf_core::Result<Challenges> {
    Challenges::from_rows(records.ncols(), records.outer_iter().map(|row| row.into_iter().copied()))
}

impl<L: Learner, D: Data<Elem = bool>, T: AsSingleTargets<Elem = bool>> Fit<ArrayBase<D, Ix2>, T, Error> for Linfa<L> {
    type Object = Linfa<L::Model>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let targets = pack(dataset.targets().as_single_targets().iter().copied());
        let crps = CrpSet::new(packed(dataset.records())?, targets)?;
        let data = match dataset.weights() {
            Some(weights) => Dataset::weighted(&crps, weights, self.control.seed)?,
            None => Dataset::new(&crps, self.control.seed)?,
        };
        let fitted = self.inner.fit(&data, None, StopRule::default(), &self.control)?;
        Ok(Linfa { inner: fitted.model, control: self.control.clone() })
    }
}

/// # Panics
/// If the records have another length than the model's challenges. linfa's trait has no way to return an error.
impl<M: Puf, D: Data<Elem = bool>> PredictInplace<ArrayBase<D, Ix2>, Array1<bool>> for Linfa<M> {
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<bool>) {
        let bits = packed(records).and_then(|challenges| self.inner.eval_bits(&challenges));
        *targets = bits.unwrap_or_else(|error| panic!("{error}")).iter().by_vals().collect();
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<bool> {
        Array1::default(records.nrows())
    }
}

/// The most passes that linfa makes over its samples. It does not say how many it made.
pub(crate) const LINFA_PASSES: usize = 100;

/// Runs linfa's logistic regression on ±1 `features` and `responses`, and gives the log-odds of a +1 as the bias and
/// then the weights.
pub(crate) fn logistic_weights(features: &Challenges, responses: &[f64], l2: f64) -> Result<Vec<f64>> {
    let rows: Vec<_> = features.rows().collect();
    let sign = |(row, i): (usize, usize)| 1.0 - 2.0 * (rows[row][i / 64] >> (i % 64) & 1) as f64;
    let records = Array2::from_shape_fn((rows.len(), features.bits()), sign);
    let zeros: Array1<bool> = responses.iter().map(|&response| response > 0.0).collect();
    // linfa's penalty is alpha / 2 times the squared norm.
    let fitted = LogisticRegression::default().alpha(2.0 * l2).fit(&DatasetBase::new(records, zeros));
    let fitted = fitted.map_err(|error| Error::Backend(error.to_string()))?;
    // linfa makes the commoner class the positive one, whichever it is.
    let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
    Ok([&fitted.intercept()].into_iter().chain(fitted.params()).map(|weight| sign * weight).collect())
}
