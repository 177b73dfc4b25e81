//! Gathers the results that a folder has into CSV, JSON, plots and one page, and names the runs that it lacks.

use std::{collections::BTreeMap, path::PathBuf};

use puf_report::{Cell, Page, Table, Tone};
use puf_save::Batch;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Error, Exhibit, Folder, Result, Study,
    error::refuse,
    files::{self, PUFKIT, VERSION},
    outputs::{Earlier, INDEX},
    study::{Record, Run},
};

/// The most missing runs of a study that its page lists. `results.json` has them all.
const LISTED: usize = 200;

/// What a folder holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The page with every plot and table.
    pub page: PathBuf,
    /// Whether every run has its result, but for tries that another has made needless.
    pub complete: bool,
    /// Each study of the request.
    pub studies: Vec<StudyReport>,
}

/// What a folder holds of one study.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudyReport {
    /// Its heading on the page.
    pub title: String,
    /// The folder of its files.
    pub folder: PathBuf,
    /// The runs that have a result.
    pub done: usize,
    /// The CPU time that those took.
    pub seconds: f64,
    /// The tries that need none, because another succeeded.
    pub spared: usize,
    /// The other runs that have none.
    pub missing: Vec<Missing>,
}

/// A run with no result.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// The run in a few words.
    pub run: String,
    /// Why it could not be done, if that is known.
    pub reason: Option<String>,
}

impl Folder {
    /// Writes the page, and each study's results, plots and tables, from the runs that are done.
    ///
    /// # Errors
    /// A file that is kept, such as an edited table of the last report. No file is replaced then.
    pub fn report(&self) -> Result<Report> {
        let mut page = Page::new(if let [only] = &self.studies[..] { &only.title } else { "Built-in studies" });
        let size = self.size().map(|size| format!(", size {size}")).unwrap_or_default();
        page.small(format!("pufkit {PUFKIT}{size}."));
        self.set_unsealed_report_aside()?;
        let earlier: Vec<_> = self.studies.iter().map(|study| Earlier::of(&self.path.join(&study.name))).collect();
        let target = self.page_target();
        let written = self.guard.save_with(|batch| -> Result<_> {
            let report_on = |(study, earlier)| self.report_on(study, earlier, &mut page, batch);
            let written = self.studies.iter().zip(&earlier).map(report_on).collect::<Result<Vec<_>>>()?;
            batch.add(&target, page.to_html()?)?;
            Ok(written)
        })?;
        let (studies, names): (Vec<StudyReport>, Vec<_>) = written.into_iter().unzip();
        for (earlier, names) in earlier.iter().zip(&names) {
            earlier.remove_stale(names);
        }
        let complete = studies.iter().all(|study| study.missing.is_empty());
        Ok(Report { page: target.path().into(), complete, studies })
    }

    /// Adds a study to the page and its files to the batch. It gives the names of those files too.
    fn report_on(
        &self,
        study: &Study,
        earlier: &Earlier,
        page: &mut Page,
        batch: &mut Batch,
    ) -> Result<(StudyReport, Vec<String>)> {
        let (mut done, mut missing) = (Vec::new(), Vec::new());
        let is_decided = self.decided();
        for run in &study.runs {
            match self.result(study, run) {
                Some(record) => done.push((run, record)),
                None if is_decided(run) => {}
                None => missing.push(Missing { run: run.description.clone(), reason: self.obstacle(run) }),
            }
        }
        let (folder, exhibits) = (self.path.join(&study.name), study.present(&done)?);
        let mut saved = exhibits.par_iter().map(render).collect::<Result<Vec<_>>>()?.concat();
        saved.push(("results.csv".into(), results_table(&done).to_csv()?.into()));
        saved.iter().try_for_each(|(name, content)| batch.add(&earlier.target(name), content))?;
        let digests: BTreeMap<_, _> = saved.iter().map(|(name, content)| (name, puf_save::digest(content))).collect();
        let names: Vec<_> = saved.iter().map(|(name, _)| name.clone()).collect();
        let result = |(run, record): &(&Run, Record)| {
            let Record { kind, spec, outcome, run_seconds, .. } = record;
            json!({"run": run.description, "key": run.key, "kind": kind, "spec": spec, "outcome": outcome,
                "run_seconds": run_seconds})
        };
        let results: Vec<_> = done.iter().map(result).collect();
        let all = json!({"version": VERSION, "pufkit": PUFKIT, "title": study.title, "size": self.size(),
            "files": names, "digests": digests, "results": results, "missing": missing});
        batch.add(&earlier.target(INDEX), files::to_json(&all)?)?;

        let seconds = done.iter().fold(0.0, |sum, (_, record)| sum + record.run_seconds);
        let spared = study.runs.len() - done.len() - missing.len();
        let report = StudyReport { title: study.title.clone(), folder, done: done.len(), seconds, spared, missing };
        if self.studies.len() > 1 {
            page.heading(&study.title);
        }
        show(page, study, &report, exhibits);
        Ok((report, names))
    }
}

fn show(page: &mut Page, study: &Study, report: &StudyReport, exhibits: Vec<Exhibit>) {
    for paragraph in study.about.split("\n\n").filter(|text| !text.trim().is_empty()) {
        page.paragraph(paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    if !report.missing.is_empty() {
        let title = format!("{} of {} runs are missing", report.missing.len(), study.runs.len());
        page.callout(Tone::Warning, title, ["The plots and tables below leave them out."]);
        let named = |Missing { run, reason }: &Missing| reason.iter().fold(run.clone(), |run, why| run + ": " + why);
        page.details("Missing runs", |page| {
            page.list(report.missing.iter().take(LISTED).map(named));
            if report.missing.len() > LISTED {
                page.paragraph("results.json lists the rest.");
            }
        });
    }
    for exhibit in exhibits {
        match exhibit {
            Exhibit::Text(text) => page.paragraph(text),
            Exhibit::Figure { figure, caption, .. } => page.figure(*figure, caption),
            Exhibit::Table { title, table, caption, .. } => page.subheading(title).table(table).small(caption),
            Exhibit::Model { name, caption, .. } => {
                page.paragraph(format!("{caption} Its model is {}/{name}.json.", study.name))
            }
        };
    }
    let StudyReport { done, seconds, .. } = report;
    page.small(format!(
        "Runs: {done}, in {seconds:.1} CPU-seconds. {}/results.csv has each, with its seed.",
        study.name
    ));
}

/// Whether a name is safe for a file on any system, and is not that of the results.
pub(crate) fn is_file_name(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    is_plain && (1..=100).contains(&name.len()) && name != "results"
}

/// The name and content of each of an exhibit's files.
fn render(exhibit: &Exhibit) -> Result<Vec<(String, Vec<u8>)>> {
    let (name, forms) = match exhibit {
        Exhibit::Text(_) => return Ok(Vec::new()),
        Exhibit::Figure { name, figure, .. } => {
            (name, vec![("svg", figure.to_svg()?.into()), ("png", figure.to_png()?)])
        }
        Exhibit::Table { name, table, .. } => {
            (name, vec![("csv", table.to_csv()?.into()), ("md", table.to_markdown().into())])
        }
        Exhibit::Model { name, file, .. } => {
            (name, vec![("json", file.to_json().map_err(|problem| Error::file(name.as_ref(), problem))?.into())])
        }
    };
    if !is_file_name(name) {
        refuse!("`{name}` cannot name a plot's files; write lower-case letters, digits and hyphens");
    }
    Ok(forms.into_iter().map(|(extension, content)| (format!("{name}.{extension}"), content)).collect())
}

/// A row for each run, and a column for each plain value of its specification and outcome.
fn results_table(done: &[(&Run, Record)]) -> Table {
    let flat = |(_, record): &(&Run, Record)| {
        let mut cells = BTreeMap::new();
        flatten(0, String::new(), &record.spec, &mut cells);
        flatten(1, String::new(), &record.outcome, &mut cells);
        cells
    };
    let rows: Vec<_> = done.iter().map(flat).collect();
    let columns: std::collections::BTreeSet<_> = rows.iter().flat_map(BTreeMap::keys).collect();
    let names = columns.iter().map(|(_, name)| name.as_str());
    let mut table = Table::new(["run"].into_iter().chain(names).chain(["run_seconds", "pufkit", "kind", "key"]));
    for ((run, record), cells) in done.iter().zip(&rows) {
        let own = columns.iter().map(|column| cells.get(column).cloned().unwrap_or(Cell::Empty));
        let last = [record.run_seconds.into(), (&record.pufkit).into(), (&record.kind).into(), (&run.key).into()];
        table.row([Cell::from(&run.description)].into_iter().chain(own).chain(last));
    }
    table
}

/// The longest list that a cell holds, in characters. Spreadsheets cut cells at 32,767.
const LONGEST_LIST: usize = 32_000;

fn flatten(side: u8, name: String, value: &Value, cells: &mut BTreeMap<(u8, String), Cell>) {
    let cell = match value {
        Value::Null => return,
        Value::Object(fields) => {
            let path = |field: &str| if name.is_empty() { field.into() } else { format!("{name}.{field}") };
            return fields.iter().for_each(|(field, value)| flatten(side, path(field), value, cells));
        }
        Value::Number(number) => number.as_u64().map_or(number.as_f64().into(), Cell::from),
        Value::String(text) => text.into(),
        other => Some(other.to_string()).filter(|text| text.len() <= LONGEST_LIST).unwrap_or("see JSON".into()).into(),
    };
    cells.insert((side, if name.is_empty() { "value".into() } else { name }), cell);
}
