//! The audit as a page: the verdict first, then the evidence, then how the files were read.

mod avalanche;
mod devices;
mod files;
mod metrics;
mod models;
mod paper;

pub use paper::metrics_page;
use puf_metrics::Share;
use puf_report::{Axis, Cell, Figure, Page, Point, Table, Tone, number::percent};

use crate::{Attacked, Audit, Finding, LEVELS, Target, names::Names};

/// A longer table is folded away, and the rows past the second number are left to the JSON.
const OPEN_ROWS: usize = 12;
const MOST_ROWS: usize = 2_000;

/// With more places than this on an axis, they go by number.
const NAMED: usize = 24;

struct Writer<'a> {
    audit: &'a Audit,
    names: Names<'a>,
    page: Page,
}

pub(crate) fn build(audit: &Audit) -> Page {
    let names = Names::new(&audit.devices);
    let subject = match audit.devices.len() {
        1 => names.device(0).into(),
        count => format!("{count} devices"),
    };
    let mut writer = Writer { audit, names, page: Page::new("") };
    writer.page = Page::new(writer.title(&format!("PUF audit of {subject}")));
    // Noise and bias can keep even such a model from the verdict `Modelled`.
    let is_accurate = |attacked: &Attacked| attacked.score.accuracy.estimate >= LEVELS[0];
    let tone = match audit.verdict.finding {
        _ if audit.targets.iter().filter_map(Target::learned).any(is_accurate) => Tone::Alert,
        Finding::Modelled | Finding::Broken | Finding::Biased => Tone::Alert,
        Finding::PartlyModelled => Tone::Warning,
        Finding::NoAdvantage | Finding::NotAttacked => Tone::Note,
    };
    writer.page.callout(tone, &audit.verdict.headline, &audit.verdict.reasons);
    let metrics = audit.named_metrics();
    metrics.iter().for_each(|metrics| writer.grouping(metrics));
    writer.suspects();
    writer.models();
    writer.avalanche();
    writer.metrics();
    writer.comparisons();
    if let Some(metrics) = &metrics {
        paper::Paper { metrics, page: &mut writer.page }.sections();
    }
    writer.files();
    let limit = audit.time_limit.map_or(String::new(), |limit| format!(" of {limit} s allowed"));
    writer.page.small(format!(
        "Made by pufkit {} with seed {} in {:.1} s{limit}. Ranges and error bars are 95% confidence intervals. An \
         audit can show that a device is weak, but not that it is strong.",
        audit.pufkit, audit.seed, audit.seconds
    ));
    writer.page
}

impl Writer<'_> {
    fn title(&self, text: &str) -> String {
        title(text, self.audit.devices.iter().map(|device| device.simulated))
    }

    fn figure(&self, title: &str, x: Axis, y: Axis) -> Figure {
        Figure::new(self.title(title), x, y)
    }

    fn table(&mut self, rows: Table) {
        table(&mut self.page, rows);
    }
}

/// A title that stays true when a figure is copied out of the page, given whether each device is `simulated`.
fn title(text: &str, simulated: impl ExactSizeIterator<Item = bool>) -> String {
    match (simulated.len(), simulated.filter(|&is_simulated| is_simulated).count()) {
        (_, 0) => text.into(),
        (devices, all) if all == devices => format!("{text} (simulated)"),
        _ => format!("{text} (partly simulated)"),
    }
}

fn table(page: &mut Page, table: Table) {
    let mut table = table.without_empty_columns();
    let rows = table.rows.len();
    if rows <= OPEN_ROWS {
        page.table(table);
        return;
    }
    table.rows.truncate(MOST_ROWS);
    let summary = match rows {
        ..=MOST_ROWS => format!("A table of all {rows}"),
        _ => format!("A table of the first {MOST_ROWS} of {rows}; the JSON has all"),
    };
    page.details(summary, |page| {
        page.table(table);
    });
}

/// An axis with a place for each name, or for their numbers if they are many.
fn places(label: &str, names: Vec<String>) -> Axis {
    match names.len() {
        ..=NAMED => Axis::categories(label, names),
        _ => Axis::whole(format!("{label} (numbered from 0)")),
    }
}

fn point(x: usize, share: Share) -> Point {
    (x as f64, share.estimate, share.low, share.high).into()
}

fn interval(share: Share) -> Cell {
    range(share.estimate, share.low, share.high)
}

fn range(estimate: f64, low: f64, high: f64) -> Cell {
    let [low, high] = [low, high].map(|end| puf_metrics::percentage(end, 1));
    Cell::shown(estimate, format!("{} ({low} to {high})", percent(estimate)))
}
