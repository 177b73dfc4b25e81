//! A call's keyword arguments. Each is taken once, `None` stands for the default, and one that is left over is an error.

use std::{fmt::Display, str::FromStr};

use pufkit::core::parse;
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyDict, PyList, PyTuple},
};

use crate::error::{Failure, Result, refusal};

pub struct Keywords<'py>(Vec<(String, Bound<'py, PyAny>)>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let given = object.cast::<PyDict>()?;
        given.iter().map(|(name, value)| Ok((name.extract()?, value))).collect::<PyResult<_>>().map(Self)
    }
}

impl<'py> Keywords<'py> {
    pub fn object(&mut self, name: &str) -> Option<Bound<'py, PyAny>> {
        let at = self.0.iter().position(|(given, _)| given == name)?;
        Some(self.0.remove(at).1).filter(|value| !value.is_none())
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&mut self, name: &str) -> Result<Option<T>> {
        self.object(name).map(|value| named(name, &value)).transpose()
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        self.object(name).map_or(Ok(false), |value| Ok(value.is_truthy()?))
    }

    /// A value as it would be typed after the command's option: a list has commas between its items.
    pub fn parse<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.object(name) else { return Ok(None) };
        let text = if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            let items = value.try_iter()?.map(|item| Ok(item?.to_string()));
            items.collect::<PyResult<Vec<_>>>()?.join(",")
        } else {
            value.to_string()
        };
        text.parse().map(Some).map_err(|cause| refused(name, cause))
    }

    /// A whole number, such as 100_000, 1e5 or "100k".
    pub fn count<T: TryFrom<u64>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.object(name) else { return Ok(None) };
        let count =
            value.extract().or_else(|_| parse::count(&value.to_string())).map_err(|cause| refused(name, cause))?;
        T::try_from(count).map(Some).map_err(|_| refused(name, format!("{count} is too large")))
    }

    /// One number, or a sequence of them.
    pub fn numbers(&mut self, name: &str) -> Result<Option<Vec<f64>>> {
        let Some(value) = self.object(name) else { return Ok(None) };
        match value.try_iter() {
            Ok(items) => items.map(|item| named(name, &item?)).collect::<Result<_>>().map(Some),
            Err(_) => Ok(Some(vec![named(name, &value)?])),
        }
    }

    /// Refuses a keyword that nothing took.
    pub fn finish(self) -> Result<()> {
        match self.0.first() {
            Some((name, _)) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")).into()),
            None => Ok(()),
        }
    }
}

/// Converts the value of a keyword, and names the keyword if that fails.
fn named<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> Result<T> {
    value.extract().map_err(|cause: T::Error| {
        let (py, cause): (_, PyErr) = (value.py(), cause.into());
        PyErr::from_type(cause.get_type(py), format!("{name}: {}", cause.value(py))).into()
    })
}

pub fn refused(name: &str, cause: impl Display) -> Failure {
    refusal(format!("{name}: {cause}"))
}
