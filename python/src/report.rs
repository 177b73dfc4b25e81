//! The report of any job. Its text and its JSON are the command's, and are made only when they are asked for.

use std::{any::Any, fmt::Display, path::PathBuf};

use pufkit::{AuditReport, Guard, MeasureReport};
use pyo3::prelude::*;
use serde::Serialize;

use crate::{
    error::{Result, refusal},
    wait::briefly,
};

trait Printed: Any + Display + Send + Sync {
    fn json(&self) -> serde_json::Result<String>;
}

impl<T: Any + Display + Serialize + Send + Sync> Printed for T {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

#[pyclass(frozen, module = "pufkit._native")]
pub struct Report(Box<dyn Printed>);

impl Report {
    pub fn new(report: impl Any + Display + Serialize + Send + Sync) -> Self {
        Self(Box::new(report))
    }

    fn of_kind<T: Any>(&self) -> Result<&T> {
        let any: &dyn Any = &*self.0;
        any.downcast_ref().ok_or_else(|| refusal("this kind of report has nothing of that kind to save"))
    }
}

#[pymethods]
impl Report {
    fn text(&self) -> String {
        self.0.to_string()
    }

    fn json(&self) -> Result<String> {
        Ok(self.0.json()?)
    }

    fn html(&self, py: Python<'_>) -> Result<String> {
        briefly(py, || Ok(self.of_kind::<AuditReport>()?.audit.page().to_html()?))
    }

    fn save_page(&self, py: Python<'_>, path: PathBuf, force: bool) -> Result<()> {
        briefly(py, || Ok(self.of_kind::<AuditReport>()?.clone().save_guarded(path, &Guard::new(force))?))
    }

    fn save_figures(&self, py: Python<'_>, folder: PathBuf, force: bool) -> Result<Vec<PathBuf>> {
        let guard = Guard::new(force);
        briefly(py, || match self.of_kind::<AuditReport>() {
            Ok(audit) => Ok(audit.save_figures(folder, &guard)?),
            Err(_) => Ok(self.of_kind::<MeasureReport>()?.save_figures(folder, &guard)?),
        })
    }

    fn save_masks(&self, py: Python<'_>, folder: PathBuf, force: bool) -> Result<Vec<PathBuf>> {
        briefly(py, || Ok(self.of_kind::<MeasureReport>()?.save_masks(folder, &Guard::new(force))?))
    }
}
