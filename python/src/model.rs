//! A model, which remembers how its CRPs were written.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray2};
use pufkit::{
    Challenges, Guard, Puf, ReadOptions,
    io::{self, MemoryArray, Values},
};
use pyo3::prelude::*;

use crate::{
    arrays::{self, Pair, Raw, ResponseArray, Written},
    error::{Result, refusal},
    keywords::{Keywords, refused},
    wait::briefly,
};

#[pyclass(frozen, module = "pufkit._native")]
pub struct Model {
    pub inner: pufkit::Model,
    /// A model that was not trained here has none, and answers in the values of its challenges.
    pub written: Option<Written>,
}

impl From<pufkit::Model> for Model {
    fn from(inner: pufkit::Model) -> Self {
        Self { inner, written: None }
    }
}

/// Challenges for a model or a device, and how they are written.
///
/// `told` is the caller's word for that. `usual` decides which of +1 and -1 is bit 1, and what an array of ones is.
pub fn read_challenges(
    array: &MemoryArray<'_>,
    stages: usize,
    told: Option<Pair>,
    usual: Option<Written>,
) -> Result<(Challenges, Values)> {
    let told = told.map(arrays::values).transpose()?;
    let expected = told.or(usual.map(|usual| usual.challenges));
    let signs = told.map(Written::both).or(usual).map(|written| [written.challenges, written.responses]);
    let plus_is_one = signs.is_some_and(|signs| signs.contains(&Values::MinusPlus));
    let (challenges, found) =
        io::read_challenge_array(array, stages, &ReadOptions { plus_is_one, ..Default::default() }, expected)?;
    match (found, told) {
        (Some(found), Some(told)) if found != told => Err(refused("values", format!("the challenges are {found}"))),
        (Some(found), _) => Ok((challenges, found)),
        (None, _) => Err(refusal(
            "every value is 1, which is bit 1 among 0 and 1, but bit 0 among +1 and -1\n\
             Hint: pass values=(0, 1) or values=(1, -1)",
        )),
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(py.detach(|| pufkit::Model::load(path))?.into())
    }

    #[staticmethod]
    fn from_weights(chains: Vec<Vec<f64>>, mut keywords: Keywords<'_>) -> Result<Self> {
        Ok(pufkit::Model::from_weights(&chains, keywords.design()?.as_ref())?.into())
    }

    #[staticmethod]
    fn from_delays(chains: Vec<Vec<[f64; 4]>>, mut keywords: Keywords<'_>) -> Result<Self> {
        Ok(pufkit::weights(&chains, keywords.design()?.as_ref())?.model.into())
    }

    #[staticmethod]
    fn from_state(json: &str, values: Option<(Pair, Pair)>) -> Result<Self> {
        Ok(Self { inner: serde_json::from_str(json)?, written: values.map(Written::from_pairs).transpose()? })
    }

    fn state(&self) -> Result<(String, Option<(Pair, Pair)>)> {
        Ok((serde_json::to_string(&self.inner)?, self.written.map(Written::pairs)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> Result<()> {
        Ok(py.detach(|| self.inner.save_guarded(path, &Guard::new(force)))?)
    }

    fn equals(&self, other: &Self) -> bool {
        self.inner == other.inner
    }

    #[getter]
    fn stages(&self) -> usize {
        self.inner.challenge_bits()
    }

    #[getter]
    fn bits(&self) -> Vec<usize> {
        self.inner.bits().to_vec()
    }

    #[getter]
    fn design(&self) -> Option<String> {
        Some(self.inner.part(None).ok()?.inner.design()?.to_string())
    }

    fn weights(&self, bit: Option<usize>) -> Result<Vec<Vec<f64>>> {
        Ok(self.inner.chains(bit)?.inner.chains())
    }

    fn predict(&self, py: Python<'_>, challenges: Raw<'_>, values: Option<Pair>) -> Result<ResponseArray> {
        let array = challenges.view()?;
        briefly(py, || {
            let (challenges, found) = read_challenges(&array, self.stages(), values, self.written)?;
            ResponseArray::of(&self.inner.eval(&challenges)?, self.written.map_or(found, |written| written.responses))
        })
    }

    fn delays<'py>(
        &self,
        py: Python<'py>,
        challenges: Raw<'_>,
        values: Option<Pair>,
        bit: Option<usize>,
    ) -> Result<Bound<'py, PyArray2<f32>>> {
        let (array, chains) = (challenges.view()?, self.inner.chains(bit)?);
        let delays = briefly(py, || {
            let (challenges, _) = read_challenges(&array, self.stages(), values, self.written)?;
            Ok(chains.inner.delays(&chains.mapping.apply(&challenges)?)?)
        })?;
        Ok(delays.reversed_axes().into_pyarray(py))
    }
}
