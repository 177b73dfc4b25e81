//! Challenges, and the CRPs of simulated devices.

use numpy::{IntoPyArray, PyArray2};
use pufkit::{ChallengeOptions, Challenges, Simulation, io::Values};
use pyo3::prelude::*;

use crate::{
    arrays::{self, Pair, Raw, Written},
    crps::Crps,
    error::Result,
    keywords::Keywords,
    model::read_challenges,
    wait::{Wait, briefly},
};

/// Simulating this many readings takes some hundredths of a second at most.
const BRIEF_READINGS: usize = 1 << 20;

#[pyfunction]
pub fn simulate(
    challenges: Option<(Raw<'_>, usize)>,
    mut keywords: Keywords<'_>,
    values: Option<Pair>,
    show: &Bound<'_, PyAny>,
) -> Result<Vec<Crps>> {
    let listed = challenges.map(|(array, stages)| read_challenges(&array.view()?, stages, values, None)).transpose()?;
    let (challenges, found) = listed.unzip();
    let written = Written::both(values.map(arrays::values).transpose()?.or(found).unwrap_or(Values::PlusMinus));
    let usual = Simulation::default();
    let simulation = Simulation {
        device: keywords.device()?,
        devices: keywords.count("devices")?.unwrap_or(usual.devices),
        crps: keywords.count("crps")?.unwrap_or(usual.crps),
        challenges,
        repeats: keywords.count("repeats")?.unwrap_or(usual.repeats),
        majority: keywords.flag("majority")?,
        chains: keywords.flag("chains")?,
        seed: keywords.seed()?,
        challenge_seed: keywords.count("challenge_seed")?,
        temperatures: keywords.numbers("temperatures")?.unwrap_or_default(),
        voltages: keywords.numbers("voltages")?.unwrap_or_default(),
    };
    keywords.finish()?;
    let crps = simulation.challenges.as_ref().map_or(simulation.crps, Challenges::len);
    let is_one_capture = simulation.devices == 1 && simulation.temperatures.len() + simulation.voltages.len() == 0;
    let is_brief = is_one_capture && crps.saturating_mul(simulation.repeats as usize) <= BRIEF_READINGS;
    let report = Wait::showing(show).unless_brief(is_brief).run(move |_| Ok(pufkit::simulate(&simulation)?))?;
    Ok(report.sources.into_iter().map(|source| Crps { source, written }).collect())
}

#[pyfunction]
pub fn random_challenges<'py>(
    py: Python<'py>,
    mut keywords: Keywords<'_>,
    values: Pair,
) -> Result<Bound<'py, PyArray2<i8>>> {
    let (stages, count) = (keywords.count("stages")?.unwrap_or(0), keywords.count("count")?.unwrap_or(0));
    let (seed, values) = (keywords.seed()?, arrays::values(values)?);
    Ok(briefly(py, || arrays::challenge_array(&Challenges::random(stages, count, seed)?, values))?.into_pyarray(py))
}

#[pyfunction]
pub fn chosen_challenges<'py>(
    py: Python<'py>,
    mut keywords: Keywords<'_>,
    values: Pair,
) -> Result<Bound<'py, PyArray2<i8>>> {
    let options = ChallengeOptions {
        design: keywords.design()?,
        stages: keywords.count("stages")?,
        crps: keywords.count("crps")?.unwrap_or(ChallengeOptions::default().crps),
        seed: keywords.seed()?,
    };
    let values = arrays::values(values)?;
    Ok(briefly(py, || arrays::challenge_array(&pufkit::challenges(&options)?.challenges, values))?.into_pyarray(py))
}
