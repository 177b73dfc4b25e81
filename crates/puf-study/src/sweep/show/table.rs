//! The tables of a sweep.

use puf_core::Preset;
use puf_report::{Cell, Table};

use super::{Form, NEVER, Plot, Row, Statistic, form, group, heading, numbers, text};
use crate::sweep::metrics::FINAL;

/// A row for each group of `by`, and a column for each measure.
pub fn summary(plot: &Plot, rows: &[&Row]) -> Table {
    let (groups, mut columns) = (group(rows, &plot.by), Vec::new());
    for measure in &plot.y {
        columns.push((measure.as_str(), Statistic::for_measure(plot, measure)));
        if plot.statistic.is_none()
            && matches!(measure.as_str(), "accuracy" | "sibling_accuracy" | "measured_uniformity")
            && groups.iter().any(|rows| numbers(rows, measure).len() > 1)
        {
            columns.extend([(measure.as_str(), Statistic::Min), (measure, Statistic::Max)]);
        }
    }
    let title = |&(measure, statistic): &(&str, Statistic)| match statistic {
        Statistic::Mean => heading(measure).into(),
        Statistic::Min | Statistic::Max if plot.statistic.is_none() => statistic.word().into(),
        _ => format!("{}, {}", heading(measure), statistic.word()),
    };
    let counted = if rows[0].contains_key("signal") { "Boards" } else { "Runs" };
    let keys = plot.by.iter().map(|key| heading(key).into()).chain([counted.into()]);
    let mut table = Table::new(keys.chain(columns.iter().map(title)).chain(["The paper".into()]));
    for rows in groups {
        let labels: Vec<Option<String>> = plot.by.iter().map(|key| text(rows[0], key)).collect();
        let paper = plot.paper.get(&labels.iter().flatten().cloned().collect::<Vec<_>>().join(", "));
        let cell = |&(measure, statistic): &(&str, Statistic)| match statistic.of(numbers(&rows, measure)) {
            f64::INFINITY => NEVER.into(),
            value if form(measure) == Form::Share => Cell::percent(value),
            value => value.into(),
        };
        let labels = labels.into_iter().map(Cell::from).chain([rows.len().into()]);
        table.row(labels.chain(columns.iter().map(cell)).chain([paper.into()]));
    }
    table.without_empty_columns()
}

/// How far the chains are from 50% on average.
fn mean_lean(chains: &[f64]) -> f64 {
    Statistic::Mean.of(chains.iter().map(|share| (share - 0.5).abs()).collect())
}

/// For each group of `by`, the two boards that Aghaie and Moradi would choose: the one with the most uniform chains
/// among those whose response has 40 to 60% ones, and the one with the most uniform response.
pub fn finalists(plot: &Plot, rows: &[&Row]) -> Table {
    let signals: Vec<String> = group(rows, &["signal"]).iter().filter_map(|rows| text(rows[0], "signal")).collect();
    let header = ["Among", "Chosen for", "Board"].map(String::from).into_iter().chain(signals.iter().cloned());
    let mut table = Table::new(header.chain(["Chains from 50%, mean".into()]));
    let mut add = |labels: [String; 3], shares: &[f64], chains: &[f64]| {
        let shares = shares.iter().copied().chain([mean_lean(chains)]).map(Cell::percent);
        table.row(labels.map(Cell::from).into_iter().chain(shares));
    };
    for rows in group(rows, &plot.by) {
        let boards = group(&rows, &["repetition", "board"]);
        let of = |board: &[&Row], is_final: bool| {
            let rows: Vec<&Row> = board.iter().copied().filter(|row| (row["signal"] == FINAL) == is_final).collect();
            numbers(&rows, "measured_uniformity")
        };
        let lean = |board: &[&Row], is_final| mean_lean(&of(board, is_final));
        for (reason, is_final, widest) in [("chains", false, 0.1), ("response", true, 0.5)] {
            let eligible = boards.iter().filter(|board| lean(board, true) <= widest && !lean(board, is_final).is_nan());
            let Some(best) = eligible.min_by(|a, b| lean(a, is_final).total_cmp(&lean(b, is_final))) else { continue };
            let labels = [super::phrases(best[0], &plot.by), reason.into(), text(best[0], "board").unwrap_or_default()];
            add(labels, &numbers(best, "measured_uniformity"), &of(best, false));
        }
    }
    let is_like_the_papers = signals.len() == 7 && signals[1] == "lower 1";
    for (preset, reason) in Preset::ALL.iter().zip(["chains", "response"].repeat(2)).filter(|_| is_like_the_papers) {
        let shares = [&preset.chain_uniformity[..], &[preset.final_uniformity]].concat();
        add(["the paper's, on silicon", reason, preset.name].map(String::from), &shares, &preset.chain_uniformity);
    }
    table
}
