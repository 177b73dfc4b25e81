//! The jobs of the `pufkit` crate. Each reads its keywords, and then waits for the crate's call.

use std::path::PathBuf;

use pufkit::{AttackOptions, AuditOptions, Challenges, Control, ConvertOptions, MeasureOptions, QueryOptions, Source};
use pyo3::{prelude::*, types::PyString};

use crate::{
    arrays::Written,
    device::{Function, Remote},
    error::Result,
    inputs::{Given, Inputs},
    keywords::{Keywords, refused},
    model::Model,
    options,
    report::Report,
    wait::{Wait, briefly},
};

type Show<'a, 'py> = &'a Bound<'py, PyAny>;

#[pyfunction]
pub fn inspect(inputs: Vec<Given<'_>>, mut keywords: Keywords<'_>, show: Show<'_, '_>) -> Result<Report> {
    let inputs = Inputs::new(&inputs, &keywords.layout()?)?;
    let selection = keywords.selection()?;
    keywords.finish()?;
    let wait = Wait::showing(show).unless_brief(inputs.are_small);
    wait.run(move |_| Ok(Report::new(pufkit::inspect_with(inputs.single()?, &selection)?)))
}

#[pyfunction]
pub fn convert(py: Python<'_>, inputs: Vec<Given<'_>>, output: PathBuf, mut keywords: Keywords<'_>) -> Result<Report> {
    let inputs = Inputs::new(&inputs, &keywords.layout()?)?;
    let threshold = match keywords.object("threshold") {
        None => None,
        Some(word) if word.cast::<PyString>().is_ok_and(|word| word == "median") => Some(None),
        Some(level) => Some(Some(level.extract().map_err(|_| refused("threshold", "pass a level, or 'median'"))?)),
    };
    let options = ConvertOptions {
        bit: keywords.count("bit")?,
        merge_repeats: keywords.flag("merge_repeats")?,
        majority: keywords.flag("majority")?,
        threshold,
        selection: keywords.selection()?,
        guard: keywords.guard()?,
    };
    keywords.finish()?;
    // Ctrl-C waits for it, so that no file appears after the call has ended.
    briefly(py, || Ok(Report::new(pufkit::convert(inputs.single()?, output, &options)?)))
}

#[pyfunction]
pub fn measure(
    inputs: Vec<Given<'_>>,
    references: Vec<Given<'_>>,
    mut keywords: Keywords<'_>,
    show: Show<'_, '_>,
) -> Result<Report> {
    let (layout, devices) = (keywords.layout()?, inputs.len());
    let both: Vec<_> = inputs.into_iter().chain(references).collect();
    let mut inputs = Inputs::new(&both, &layout)?;
    let references = inputs.all.split_off(devices);
    let options = MeasureOptions { grouping: keywords.grouping()?, settings: keywords.measuring()?, references };
    keywords.finish()?;
    let wait = Wait::showing(show).unless_brief(inputs.are_small);
    wait.run(move |_| Ok(Report::new(pufkit::measure(inputs.all, &options)?)))
}

/// Gives one device's CRPs to `job`, and tells how they were written.
fn train<T: Send + 'static>(
    job: fn(Source, &AttackOptions, &Control) -> pufkit::Result<T>,
    inputs: &[Given<'_>],
    start: Option<&Model>,
    mut keywords: Keywords<'_>,
    show: Show<'_, '_>,
) -> Result<(T, Written)> {
    let (inputs, selection) = (Inputs::new(inputs, &keywords.layout()?)?, keywords.selection()?);
    let options = AttackOptions {
        design: keywords.design()?,
        method: keywords.method()?,
        bit: keywords.count("bit")?,
        start: start.map(|model| model.inner.clone()),
    };
    let control = keywords.control()?;
    keywords.finish()?;
    options.check()?;
    Wait::showing(show).run(move |caller| {
        let crps = inputs.read(&selection)?;
        Ok((job(crps.source, &options, &caller.control(control))?, crps.written))
    })
}

#[pyfunction]
pub fn attack(
    inputs: Vec<Given<'_>>,
    start: Option<&Model>,
    keywords: Keywords<'_>,
    show: Show<'_, '_>,
) -> Result<(Report, Model)> {
    let (report, written) = train(pufkit::attack, &inputs, start, keywords, show)?;
    let model = Model { inner: report.model.clone(), written: Some(written) };
    Ok((Report::new(report), model))
}

#[pyfunction]
pub fn fit(inputs: Vec<Given<'_>>, start: Option<&Model>, keywords: Keywords<'_>, show: Show<'_, '_>) -> Result<Model> {
    let (inner, written) = train(pufkit::fit, &inputs, start, keywords, show)?;
    Ok(Model { inner, written: Some(written) })
}

#[pyfunction]
pub fn attack_device(
    function: Function<'_>,
    mut keywords: Keywords<'_>,
    show: Show<'_, '_>,
) -> Result<(Report, Model)> {
    let options = QueryOptions {
        design: keywords.design()?,
        most_queries: keywords.count("most_queries")?.unwrap_or(QueryOptions::default().most_queries),
    };
    let (control, given) = (keywords.control()?, function.values()?);
    let (stages, mut answers_in) = (function.stages(), None);
    let mut answer = |challenges: &Challenges| function.ask(challenges, &mut answers_in);
    let report = Wait { device: Some(&mut answer), ..Wait::showing(show) }.run(move |caller| {
        let control = caller.control(control);
        Ok(pufkit::attack_device(&mut Remote { caller, stages }, &options, &control)?)
    })?;
    let written = Written { challenges: given, responses: answers_in.unwrap_or(given) };
    let model = Model { inner: report.model.clone(), written: Some(written) };
    Ok((Report::new(report), model))
}

#[pyfunction]
pub fn score(model: &Model, inputs: Vec<Given<'_>>, mut keywords: Keywords<'_>, show: Show<'_, '_>) -> Result<Report> {
    let (inputs, bit) = (Inputs::new(&inputs, &keywords.layout()?)?, keywords.count("bit")?);
    let selection = keywords.selection()?;
    keywords.finish()?;
    let (model, wait) = (model.inner.clone(), Wait::showing(show).unless_brief(inputs.are_small));
    wait.run(move |_| Ok(Report::new(pufkit::score_with(&model, inputs.all, bit, &selection)?)))
}

#[pyfunction]
pub fn audit(inputs: Vec<Given<'_>>, mut keywords: Keywords<'_>, show: Show<'_, '_>) -> Result<Report> {
    let inputs = Inputs::new(&inputs, &keywords.layout()?)?;
    let options = AuditOptions {
        design: keywords.design()?,
        method: keywords.method()?,
        bit: keywords.count("bit")?,
        grouping: keywords.grouping()?,
        measuring: keywords.measuring()?,
        curves: keywords.count("curves")?.unwrap_or(AuditOptions::default().curves),
    };
    let control = keywords.control()?;
    keywords.finish()?;
    Wait::showing(show)
        .run(move |caller| Ok(Report::new(pufkit::audit(inputs.all, &options, &caller.control(control))?)))
}

#[pyfunction]
pub fn demo(mut keywords: Keywords<'_>, show: Show<'_, '_>) -> Result<(Report, Report)> {
    let control = keywords.control()?;
    let report = Wait::showing(show).run(move |caller| Ok(pufkit::demo(&caller.control(control))?))?;
    let audit = Report::new(report.audit.clone());
    Ok((Report::new(report), audit))
}

#[pyfunction]
pub fn list_designs() -> Report {
    Report::new(pufkit::list_designs())
}

#[pyfunction]
pub fn show_design(design: &Bound<'_, PyAny>, mut keywords: Keywords<'_>) -> Result<Report> {
    Ok(Report::new(pufkit::show_design(&options::design(design)?, keywords.count("stages")?)?))
}
