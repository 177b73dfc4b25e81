//! The runs that differ only in their key, and the parts that every S-box study shows.

use puf_report::{Axis, Cell, Figure, Point, Table};

use super::{
    Networks, SCALE,
    run::{Measured, Method, Outcome},
};
use crate::{Done, Exhibit};

/// Where a log axis of %Faults shows none. One faulty output of the largest network is well above it.
const NONE: f64 = 1e-9;

pub(super) struct Group<'a> {
    pub method: Method,
    pub hidden: usize,
    /// Each key that gave a network.
    pub networks: Vec<(u8, &'a Measured)>,
    /// Each key that gave none, and why.
    failures: Vec<(u8, &'a str)>,
}

pub(super) fn name(method: Method) -> String {
    match method {
        Method::Paper { l2, scale, .. } => {
            let scale = if scale == SCALE { String::new() } else { format!(", scale {scale}") };
            format!("rerun {} L2{scale}", if l2 > 0.0 { "with" } else { "without" })
        }
        Method::WorstFault => "ours, trained".into(),
        Method::Built => "ours, built".into(),
    }
}

impl<'a> Group<'a> {
    pub fn all(done: &'a [Done<'_, Networks>]) -> Vec<Self> {
        let groups = done.chunk_by(|a, b| (a.spec.method, a.spec.hidden) == (b.spec.method, b.spec.hidden));
        let group = |runs: &'a [Done<'_, Networks>]| {
            let (method, hidden) = (runs[0].spec.method, runs[0].spec.hidden);
            let mut group = Self { method, hidden, networks: Vec::new(), failures: Vec::new() };
            for run in runs {
                match &run.outcome {
                    Outcome::Network(network) => group.networks.push((run.spec.key, network)),
                    Outcome::NoNetwork(why) => group.failures.push((run.spec.key, why)),
                }
            }
            group
        };
        groups.map(group).collect()
    }

    pub fn shape(&self) -> String {
        format!("8-{}-256", self.hidden)
    }

    /// The least, the median and the greatest over the keys; NaN if none gave a network.
    pub fn spread(&self, figure: impl Fn(&Measured) -> f64) -> [f64; 3] {
        let mut values: Vec<_> = self.networks.iter().map(|(_, network)| figure(network)).collect();
        values.sort_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return [f64::NAN; 3] };
        [values[0], values[last / 2].midpoint(values[last.div_ceil(2)]), values[last]]
    }

    pub fn median(&self, figure: impl Fn(&Measured) -> f64) -> f64 {
        self.spread(figure)[1]
    }

    /// The median of a percentage, with a bar from the least to the greatest, for a figure from [`faults_figure`].
    pub fn point(&self, x: f64, percent: impl Fn(&Measured) -> f64) -> Point {
        let [least, median, greatest] = self.spread(percent).map(on_log_axis);
        (x, median, least, greatest).into()
    }
}

pub(super) fn on_log_axis(percent: f64) -> f64 {
    if percent == 0.0 { NONE } else { percent }
}

pub(super) fn faults_figure(title: &str, x: Axis, y: &str) -> Figure {
    Figure::new(title, x, Axis::log(y)).horizontal(NONE, "Zero, drawn at 1e-9")
}

/// A percentage in the form that the paper writes it.
pub(super) fn percent_cell(percent: f64) -> Cell {
    match percent {
        99.9..100.0 => Cell::shown(percent, puf_metrics::percentage(percent / 100.0, 1)),
        0.0 | 0.01.. => percent.into(),
        _ => Cell::shown(percent, format!("{percent:.2e}")),
    }
}

pub(super) fn figure(name: &str, figure: Figure, caption: &str) -> Exhibit {
    Exhibit::Figure { name: name.into(), figure: Box::new(figure), caption: caption.into() }
}

pub(super) fn table(name: &str, title: &str, table: Table, caption: &str) -> Exhibit {
    Exhibit::Table { name: name.into(), title: title.into(), table, caption: caption.into() }
}

/// A row for each group, and a line for each run that gave no network.
pub(super) fn summary(name: &str, groups: &[Group<'_>]) -> Vec<Exhibit> {
    let header =
        ["Network", "Method", "Keys with a network", "Word bits", "Range: least", "median", "most", "Word: median"];
    let mut rows = Table::new(header);
    for group in groups {
        let keys = format!("{} of {}", group.networks.len(), group.networks.len() + group.failures.len());
        let bits = group.spread(|network| network.word_bits.into())[2];
        let percents = group.spread(|network| network.range.percent());
        let percents = percents.into_iter().chain([group.median(|network| network.word.percent())]);
        let named = [group.shape().into(), self::name(group.method).into(), keys.into(), bits.into()];
        rows.row(named.into_iter().chain(percents.map(percent_cell)));
    }
    let table = table(name, "%Faults over the keys", rows, "Word bits are the most that any key needed.");
    [table].into_iter().chain(failures(groups)).collect()
}

pub(super) fn failures(groups: &[Group<'_>]) -> Vec<Exhibit> {
    let line = |group: &Group<'_>| {
        let (key, why) = group.failures.first()?;
        let (count, shape, method) = (group.failures.len(), group.shape(), name(group.method));
        Some(Exhibit::Text(format!("No network for {count} of the keys at {shape}, {method}. For {key:#04x}: {why}.")))
    };
    groups.iter().filter_map(line).collect()
}
