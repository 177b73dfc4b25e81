//! Devices that can be asked: simulated ones, and the user's own.

use std::sync::atomic::{AtomicU64, Ordering};

use numpy::IntoPyArray;
use pufkit::{
    Challenges, DeviceSpec, Puf, QueryError, Queryable, ReadOptions, Responses, attacks,
    core::{self, Bits, Measurement, seed},
    io::{self, Values},
};
use pyo3::prelude::*;

use crate::{
    arrays::{self, Pair, Raw, ResponseArray},
    error::{Result, refusal},
    keywords::Keywords,
    model::{Model, read_challenges},
    wait::{Caller, briefly},
};

#[pyclass(frozen, module = "pufkit._native")]
pub struct Device {
    /// Its kind, its population's seed and its place in that. A pickle holds these.
    identity: (DeviceSpec, u64, usize),
    truth: attacks::Model,
    /// An optical PUF has no noise.
    noisy: Option<core::Device>,
    design: String,
    /// The readings so far. The next one takes the noise that follows theirs.
    readings: AtomicU64,
}

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, mut keywords: Keywords<'_>) -> Result<Self> {
        let identity = (keywords.device()?, keywords.seed()?, keywords.count("index")?.unwrap_or(0));
        keywords.finish()?;
        briefly(py, || Self::draw(identity, 0))
    }

    #[staticmethod]
    fn from_state(py: Python<'_>, json: &str, readings: u64) -> Result<Self> {
        briefly(py, || Self::draw(serde_json::from_str(json)?, readings))
    }

    fn state(&self) -> Result<(String, u64)> {
        Ok((serde_json::to_string(&self.identity)?, self.readings.load(Ordering::Relaxed)))
    }

    #[getter]
    fn design(&self) -> &str {
        &self.design
    }

    #[getter]
    fn stages(&self) -> usize {
        self.truth.challenge_bits()
    }

    fn model(&self) -> Model {
        pufkit::Model::from(self.truth.clone()).into()
    }

    /// An array for each of `repeats` readings.
    fn eval(
        &self,
        py: Python<'_>,
        challenges: Raw<'_>,
        values: Option<Pair>,
        repeats: i64,
    ) -> Result<Vec<ResponseArray>> {
        let array = challenges.view()?;
        core::Error::check_range("the number of repeats", repeats, 1..=core::MAX_REPEATS.into())?;
        briefly(py, || {
            let (challenges, found) = read_challenges(&array, self.stages(), values, None)?;
            core::memory::check_room::<i8>(challenges.len().saturating_mul(repeats as usize))?;
            (0..repeats).map(|_| ResponseArray::of(&self.read(&challenges)?, found)).collect()
        })
    }
}

impl Device {
    fn draw(identity: (DeviceSpec, u64, usize), readings: u64) -> Result<Self> {
        let (ref spec, seed, index) = identity;
        let (truth, noisy, design) = if let Some(optical) = spec.optical(seed, index)? {
            let design = format!("optical:{}", optical.pixels().len());
            (attacks::Model::Optical(optical), None, design)
        } else {
            let device = spec.blueprint(seed, index)?.member(seed, index)?;
            let design = device.puf().design().to_string();
            (device.puf().clone().into(), Some(device), design)
        };
        Ok(Self { identity, truth, noisy, design, readings: readings.into() })
    }

    fn read(&self, challenges: &Challenges) -> core::Result<Responses> {
        let Some(device) = &self.noisy else { return self.truth.eval(challenges) };
        let (_, seed, index) = self.identity;
        let once = Measurement::once(seed::derive(seed, &[seed::label("queries"), index as u64]));
        let first_index = self.readings.fetch_add(challenges.len() as u64, Ordering::Relaxed);
        Ok(device.measure(challenges, Measurement { first_index, ..once })?.into_parts().1)
    }
}

/// The user's device, on the caller's thread: a function from an array of challenges to [`Raw`] responses.
#[derive(FromPyObject)]
pub struct Function<'py>(Bound<'py, PyAny>, usize, Pair);

impl Function<'_> {
    pub fn stages(&self) -> usize {
        self.1
    }

    /// How the challenges that it is given are written.
    pub fn values(&self) -> Result<Values> {
        arrays::values(self.2)
    }

    /// Asks the function. It may answer in other values than it is given, but must keep to those that `answers_in` holds
    /// after its first answer.
    pub fn ask(&self, challenges: &Challenges, answers_in: &mut Option<Values>) -> Result<Responses> {
        let (function, given) = (&self.0, self.values()?);
        let array = arrays::challenge_array(challenges, given)?.into_pyarray(function.py());
        let answer: Raw<'_> = function.call1((array,))?.extract()?;

        let options = ReadOptions { plus_is_one: given == Values::MinusPlus, ..ReadOptions::default() };
        let usual = answers_in.unwrap_or(given);
        let (responses, found) =
            io::read_response_array(&answer.view()?, challenges.len(), &options, usual).map_err(|problem| {
                refusal(format!(
                    "{problem}\nHint: the function gets a challenge in each row, and returns a bit for each"
                ))
            })?;
        if *answers_in.get_or_insert(found) != found {
            return Err(refusal(format!(
                "the device answered in {usual} and then in {found}; let it answer in the values that it is given"
            )));
        }
        Ok(responses)
    }
}

/// The user's device, as a job on another thread sees it.
pub struct Remote {
    pub caller: Caller,
    pub stages: usize,
}

impl Puf for Remote {
    fn challenge_bits(&self) -> usize {
        self.stages
    }

    fn eval(&self, challenges: &Challenges) -> core::Result<Responses> {
        self.check(challenges)?;
        self.caller.ask(challenges).ok_or(core::Error::Unsupported("the caller has stopped waiting"))
    }
}

impl Queryable for Remote {
    fn challenge_bits(&self) -> usize {
        self.stages
    }

    fn query(&mut self, challenges: &Challenges) -> std::result::Result<Bits, QueryError> {
        let responses = self.eval(challenges)?;
        Ok(responses.bits()?[responses.output_bit()?].clone())
    }
}
