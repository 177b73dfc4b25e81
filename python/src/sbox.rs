//! The S-box network, its fault analysis, and key recovery.

use std::path::PathBuf;

use pufkit::{
    Guard, SboxFaultOptions,
    sbox::{self, Table, Tensor, attack::Experiment},
};
use pyo3::prelude::*;

use crate::{error::Result, keywords::Keywords, report::Report, wait::Wait};

#[pyclass(frozen, module = "pufkit._native")]
pub struct Network(sbox::Network);

fn parse_all<T: std::str::FromStr<Err = sbox::Error>>(texts: &[String]) -> Result<Vec<T>> {
    texts.iter().map(|text| Ok(text.parse()?)).collect()
}

#[pymethods]
impl Network {
    #[staticmethod]
    fn build(key: &str, mut keywords: Keywords<'_>, show: &Bound<'_, PyAny>) -> Result<Self> {
        let table = keywords.parse("table")?.unwrap_or_else(Table::aes).keyed(sbox::parse_byte(key)?)?;
        let hidden = keywords.count("hidden")?.unwrap_or_else(|| sbox::build::least_hidden(&table));
        Wait::showing(show).run(move |_| Ok(Self(sbox::build::build(&table, hidden)?)))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(sbox::Network::load(path)?))
    }

    #[staticmethod]
    fn from_state(json: &str) -> Result<Self> {
        Ok(Self(sbox::Network::from_json(json)?))
    }

    fn state(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, path: PathBuf, force: bool) -> Result<()> {
        Ok(self.0.save_guarded(path, &Guard::new(force))?)
    }

    /// Its sizes in words, which say nothing of its key.
    fn shape(&self) -> String {
        self.0.shape().to_string()
    }

    fn outputs(&self) -> Vec<u8> {
        self.0.table().outputs().to_vec()
    }

    fn tensors(&self) -> Vec<(&'static str, Vec<i16>)> {
        Tensor::ALL.map(|tensor| (tensor.name(), self.0.tensor(tensor).to_vec())).into()
    }

    fn with_faults(&self, faults: Vec<String>) -> Result<Self> {
        Ok(Self(self.0.with_faults(&parse_all(&faults)?)?))
    }

    fn faults(
        &self,
        protect: Vec<String>,
        inject: Vec<String>,
        mut keywords: Keywords<'_>,
        show: &Bound<'_, PyAny>,
    ) -> Result<Report> {
        let options = SboxFaultOptions {
            space: keywords.parse("space")?.unwrap_or_default(),
            protect: parse_all(&protect)?,
            inject: parse_all(&inject)?,
            sensitive: keywords.flag("sensitive")?,
            intervals: keywords.flag("intervals")?,
            counterexample: keywords.flag("counterexample")?,
        };
        let network = self.0.clone();
        Wait::showing(show).run(move |_| Ok(Report::new(pufkit::sbox_faults("network", &network, &options)?)))
    }
}

#[pyfunction]
pub fn sbox_attack(mut keywords: Keywords<'_>, show: &Bound<'_, PyAny>) -> Result<Report> {
    let experiment = Experiment {
        target: keywords.parse("target")?.unwrap_or_default(),
        attack: keywords.parse("attack")?.unwrap_or_default(),
        ciphertexts: keywords.count("ciphertexts")?,
        faults: keywords.count("faults")?,
        hidden: keywords.count("hidden")?,
        tolerance: keywords.count("tolerance")?,
        seed: keywords.seed()?,
    };
    Wait::showing(show).run(move |_| Ok(Report::new(pufkit::sbox_attack(&experiment)?)))
}
