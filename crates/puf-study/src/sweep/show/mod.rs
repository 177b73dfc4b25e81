//! Turns the rows of a sweep into its figures and tables.

mod figure;
mod table;

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Sweep,
    boards::{Board, Origin},
    columns::{self, Form, Role, Row},
    file::Kind,
    plot::{Plot, Statistic, Style},
};
use crate::Exhibit;

/// The CRPs needed by a device that no count solved.
pub const NEVER: &str = "never";

/// The most figures that one plot's `panels` give.
const MAX_PANELS: usize = 24;

impl Sweep {
    pub fn show(&self, kind: Kind, rows: &[Row]) -> Vec<Exhibit> {
        let mut exhibits = vec![Exhibit::Text(self.provenance(&rows[0]))];
        let usual = if self.plots.is_empty() { self.usual_plots(kind, rows) } else { Vec::new() };
        for plot in self.plots.iter().chain(&usual) {
            // Measured boards have none of a simulation's settings, and stand for all of its values.
            let filter = plot.filter.iter().filter(|(key, _)| self.measured.is_empty() || key.role != Role::Simulation);
            let is_wanted =
                |row: &&Row| filter.clone().all(|(key, values)| row.get(key.name).is_some_and(|v| values.contains(v)));
            let mut rows: Vec<&Row> = rows.iter().filter(is_wanted).collect();
            if let Some(measure) = &plot.best {
                let score = |row: &Row| Statistic::Mean.of(numbers(&[row], measure));
                let groups = group(&rows, &[&plot.by[..], &plot.panels, plot.x.as_slice()].concat());
                rows = groups
                    .iter()
                    .filter_map(|g| g.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b))))
                    .collect();
            }
            let panels = group(&rows, &plot.panels);
            for (number, rows) in panels.iter().take(MAX_PANELS).enumerate() {
                let name =
                    if plot.panels.is_empty() { plot.name.clone() } else { format!("{}-{}", plot.name, number + 1) };
                let parts = [plot.title.clone(), phrases(rows[0], &plot.panels)].into_iter();
                let title = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
                let (title, caption) = (format!("{title} ({})", self.origin()).trim().into(), plot.caption.clone());
                exhibits.push(match plot.style {
                    Style::Table => Exhibit::Table { name, title, table: table::summary(plot, rows), caption },
                    Style::Finalists => Exhibit::Table { name, title, table: table::finalists(plot, rows), caption },
                    _ => figure::draw(plot, rows, name, title),
                });
            }
            if panels.len() > MAX_PANELS {
                exhibits.push(Exhibit::Text(format!("Only {MAX_PANELS} of {} panels are drawn.", panels.len())));
            }
        }
        exhibits
    }

    /// Data is called measured only if all of it is known to be.
    fn origin(&self) -> &'static str {
        let count = |origin| self.measured.iter().filter(|board| board.origin == origin).count();
        match (count(Origin::Simulated), count(Origin::Unstated)) {
            (simulated, _) if simulated == self.measured.len() => "simulated",
            (0, 0) => "measured",
            (0, _) => "of unstated origin",
            _ => "partly simulated",
        }
    }

    /// Where the data is from, and the settings that no plot shows because they never change.
    fn provenance(&self, row: &Row) -> String {
        let fixed =
            columns::settings().filter(|key| !self.varying.contains(key) && !["boards", "repetitions"].contains(key));
        let at = self.measured.first().and_then(Board::condition).map_or(String::new(), |name| format!(", at {name}"));
        let (origin, count) = (self.origin(), self.measured.len());
        let source = match &self.measured[..] {
            [] => "All devices here are simulated.".into(),
            [only] => format!("The data is {origin}: {}{at}.", only.name),
            [first, .., last] => format!("The data is {origin}: {count} boards, {} to {}{at}.", first.name, last.name),
        };
        match phrases(row, &fixed.collect::<Vec<_>>()) {
            fixed if fixed.is_empty() => source,
            fixed => format!("{source} In every run: {fixed}."),
        }
    }

    /// For a sweep that has no plot of its own: figures along the setting with the most values, and a table.
    fn usual_plots(&self, kind: Kind, rows: &[Row]) -> Vec<Plot> {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
        let plot = |name: &str, title: &str, style, y: &[&str], by: &[&str]| Plot {
            name: name.into(),
            title: title.into(),
            style,
            y: names(y),
            by: names(by),
            ..Plot::default()
        };
        if kind == Kind::Metrics {
            let measures = ["measured_uniformity", "measured_reliability", "uniqueness"];
            let uniformity = plot("uniformity", "Uniformity", Style::Boxes, &measures[..1], &self.varying);
            let summary =
                plot("summary", "Summary", Style::Table, &measures, &[&self.varying[..], &["signal"]].concat());
            return vec![Plot { x: Some("signal".into()), ..uniformity }, summary];
        }
        let rows: Vec<&Row> = rows.iter().collect();
        let is_scale = |key: &str| rows.iter().all(|row| row.get(key).is_some_and(Value::is_number));
        let x = self.varying.iter().copied().max_by_key(|key| (is_scale(key), group(&rows, &[key]).len()));
        let mut others: Vec<&str> = self.varying.iter().copied().filter(|&key| Some(key) != x).collect();
        let mut series = Vec::new();
        // More series than this would share colours.
        while let Some(&key) = others.last()
            && (series.is_empty() || group(&rows, &[&series[..], &[key]].concat()).len() <= 7)
        {
            series.splice(0..0, others.pop());
        }
        let style = if x.is_some_and(is_scale) { Style::Lines } else { Style::Boxes };
        let score = if numbers(&rows, "accuracy").is_empty() { "correlation" } else { "accuracy" };
        let figure = plot(score, heading(score), style, &[score], &series);
        let measures = ["solved", "accuracy", "baseline", "agreement", "correlation", "seconds"];
        let by_board = if self.measured.is_empty() { &[][..] } else { &["board"] };
        let summary = plot("summary", "Summary", Style::Table, &measures, &[&self.varying[..], by_board].concat());
        vec![Plot { x: Some(x.unwrap_or("method").into()), panels: names(&others), ..figure }, summary]
    }
}

/// The rows that agree in `keys`, in the order of their first.
fn group<'a>(rows: &[&'a Row], keys: &[impl AsRef<str>]) -> Vec<Vec<&'a Row>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &row in rows {
        let values: Vec<_> = keys.iter().map(|key| row.get(key.as_ref())).collect();
        let place = *places.entry(values).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(row);
    }
    groups
}

fn phrases(row: &Row, keys: &[impl AsRef<str>]) -> String {
    let phrases = keys.iter().filter_map(|key| columns::phrase(key.as_ref(), row.get(key.as_ref())?));
    phrases.collect::<Vec<_>>().join(", ")
}

/// A setting of a row for readers; `None` if the row lacks it.
fn text(row: &Row, key: &str) -> Option<String> {
    Some(columns::find(key)?.text(row.get(key)?))
}

fn form(key: &str) -> Form {
    columns::find(key).map_or(Form::Text, |column| column.form)
}

fn heading(key: &str) -> &str {
    columns::find(key).map_or(key, |column| column.heading)
}

/// Every value of a measure in the rows.
fn numbers(rows: &[&Row], measure: &str) -> Vec<f64> {
    let number = |value: &Value| match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        _ if value == NEVER => Some(f64::INFINITY),
        _ => value.as_f64(),
    };
    let values = rows.iter().filter_map(|row| row.get(measure));
    values
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(number)
        .collect()
}

impl Statistic {
    /// The plot's own statistic, else the median for the measures with a long tail and the mean for the others.
    fn for_measure(plot: &Plot, measure: &str) -> Self {
        let is_skewed = matches!(measure, "crps_needed" | "samples" | "seconds");
        plot.statistic.unwrap_or(if is_skewed { Self::Median } else { Self::Mean })
    }

    /// NaN if there are no values. The median is the lower middle value, so it is finite if half of them are.
    fn of(self, mut values: Vec<f64>) -> f64 {
        values.sort_by(f64::total_cmp);
        let found = match self {
            Self::Mean => return values.iter().sum::<f64>() / values.len() as f64,
            Self::Median => values.get(values.len().saturating_sub(1) / 2),
            Self::Min => values.first(),
            Self::Max => values.last(),
        };
        found.copied().unwrap_or(f64::NAN)
    }

    fn word(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Min => "least",
            Self::Max => "most",
        }
    }
}
