//! Flipping the challenge bits of a model, or of the user's device.

use pufkit::{Challenges, Puf, Responses, SensitivityOptions, core};
use pyo3::prelude::*;

use crate::{
    device::{Function, Remote},
    error::Result,
    keywords::Keywords,
    model::Model,
    report::Report,
    wait::{Caller, Wait},
};

#[derive(FromPyObject)]
pub enum Subject<'py> {
    Model(Bound<'py, Model>),
    Function(Function<'py>),
}

#[pyfunction]
pub fn sensitivity(subject: Subject<'_>, mut keywords: Keywords<'_>, show: &Bound<'_, PyAny>) -> Result<Report> {
    let usual = SensitivityOptions::default();
    let options = SensitivityOptions {
        crps: keywords.count("crps")?.unwrap_or(usual.crps),
        chance: keywords.take("chance")?.unwrap_or(usual.chance),
        seed: keywords.seed()?,
        ..usual
    };
    let bit = keywords.count("bit")?;
    let run = move |model: pufkit::Model| Ok(Report::new(pufkit::sensitivity(&model, &options)?));
    match subject {
        Subject::Model(model) => {
            let model = &model.get().inner;
            let puf: Box<dyn Puf> = match bit {
                Some(_) => Box::new(model.part(bit)?.clone()),
                None => Box::new(model.clone()),
            };
            Wait::showing(show).run(move |caller| run(pufkit::Model::own(Stoppable { puf, caller })))
        }
        Subject::Function(function) => {
            let (stages, mut answers_in) = (function.stages(), None);
            let mut answer = |challenges: &Challenges| {
                let all = function.ask(challenges, &mut answers_in)?;
                Ok(bit.map(|bit| all.bit(bit)).transpose()?.unwrap_or(all))
            };
            let wait = Wait { device: Some(&mut answer), ..Wait::showing(show) };
            wait.run(move |caller| run(pufkit::Model::own(Remote { caller, stages })))
        }
    }
}

/// A PUF that fails after Ctrl-C, and so ends the job that evaluates it.
struct Stoppable {
    puf: Box<dyn Puf>,
    caller: Caller,
}

impl Puf for Stoppable {
    fn challenge_bits(&self) -> usize {
        self.puf.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> core::Result<Responses> {
        self.caller.check_waiting()?;
        self.puf.eval(challenges)
    }
}
