//! Cells that should name a row's device or condition, and do not.

use std::path::Path;

use puf_core::Bits;
use puf_io::{Factor, Labels, ReadOptions, Remedy, ResponseFile, Setting};

use crate::{Error, Grouping, Result, names};

/// How spreadsheets, Python, R and people write that a value is unknown, without their punctuation.
const UNKNOWN: [&str; 9] = ["", "na", "nan", "nat", "null", "nil", "unknown", "missing", "undefined"];

/// For each row, whether it is left out because a cell of the `used` columns names nothing. Only recovery leaves any
/// out; else they refuse the file.
pub(crate) fn unnamed_rows(
    path: &Path,
    file: &ResponseFile,
    used: &[(Factor, &Labels)],
    options: &ReadOptions,
    grouping: &Grouping,
) -> Result<Bits> {
    let mut unnamed = Bits::repeat(false, if used.is_empty() { 0 } else { used[0].1.rows.len() });
    for &(factor, labels) in used.iter().filter(|(_, labels)| labels.values.len() > 1) {
        let mut rows = vec![0usize; labels.values.len()];
        labels.rows.iter().for_each(|&value| rows[value as usize] += 1);
        let most_rows = rows.iter().copied().max().unwrap_or(0);
        let numbered = labels.values.iter().filter(|value| has_digit(value)).count();
        let is_inferred = factor == Factor::Condition && grouping.condition_column.is_none();

        // Among temperatures, a word is more likely a sensor's message than a further condition.
        let is_stray_word = |value: &str| is_inferred && numbered > 0 && !has_digit(value) && !names::is_nominal(value);
        // A name that has a row or two, beside names with many, is more likely a damaged cell.
        let may_be_rare = file.challenges.is_some() && (factor == Factor::Device || is_inferred);
        let is_rare = |rows: usize| may_be_rare && rows <= 2 && 10 * rows < most_rows;
        let names_nothing: Vec<_> = (labels.values.iter().zip(rows))
            .map(|(value, rows)| is_unknown(value) || is_stray_word(value) || is_rare(rows))
            .collect();
        for (row, &value) in labels.rows.iter().enumerate().filter(|&(_, &value)| names_nothing[value as usize]) {
            if !options.recover {
                return Err(refusal(path, factor, labels, row, &labels.values[value as usize]));
            }
            unnamed.set(row, true);
        }
    }
    if !used.is_empty() && unnamed.all() {
        return Err(Error::grouping(format!("{}: no row names its device and its condition", path.display()), []));
    }
    Ok(unnamed)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

fn is_unknown(cell: &str) -> bool {
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    let letters: String = cell.chars().filter(|c| c.is_alphanumeric()).collect();
    is_spreadsheet_error || UNKNOWN.contains(&letters.to_lowercase().as_str())
}

fn refusal(path: &Path, factor: Factor, labels: &Labels, row: usize, cell: &str) -> Error {
    let mut remedies = vec![Remedy::give(Setting::Recover).when("such rows can be left out")];
    let fault = match factor {
        _ if is_unknown(cell) => "names nothing",
        Factor::Condition => {
            remedies.push(Remedy::give(Setting::ConditionColumn).value(&labels.name).when("it is a condition too"));
            "is unlike the other conditions"
        }
        _ => "names a device that has hardly any other rows",
    };
    let place = format!("{}: in row {} of the data, column `{}`", path.display(), row + 1, labels.name);
    Error::grouping(format!("{place} is `{cell}`, which {fault}; correct it"), remedies)
}
