//! Files that can be read as CRPs or as one response, but are more likely something else.

use std::path::Path;

use puf_core::{Challenges, Responses, pack};
use puf_io::{Base, Encoding, Factor, OtherHalf, ReadOptions, Remedy, ResponseFile, Setting};
use puf_metrics::are_near_copies;

use crate::{Capture, Error, Grouping, Result, counters};

/// The rows that are looked at.
const SAMPLE_ROWS: usize = 4096;

pub(crate) fn by_pairs() -> Remedy {
    Remedy::give(Setting::Pairs).value("neighbours").when("they are counters or frequencies")
}

fn doubt(path: &Path, cause: &str, remedies: impl IntoIterator<Item = Remedy>) -> Result<()> {
    Err(Error::grouping(format!("{}: {cause}", path.display()), remedies))
}

/// Whether a file's numbers, read as they are, look like counters.
fn has_counters(path: &Path, options: &ReadOptions) -> bool {
    let options = ReadOptions { real: true, other_half: Some(OtherHalf::Unknown), ..options.clone() };
    let is_decimal = options.response_base.is_none() && options.flat.is_none();
    is_decimal
        && path.is_file()
        && puf_io::read_responses(path, &options).is_ok_and(|file| counters::look_like_counters(&file.responses))
}

/// A refusal, with the remedy for counters in place of its own if the file holds such, or for a grouping that needs them.
pub(crate) fn with_advice(error: puf_io::Error, options: &ReadOptions, grouping: &Grouping) -> Error {
    let needs_reals = grouping.pairs.map(|_| Setting::Pairs).or(grouping.one_above.map(|_| Setting::Threshold));
    if let Some(setting) = needs_reals
        && error.problem.remedies() == [Remedy::leave_out(Setting::Real)]
    {
        return Error::grouping(error.to_string(), [Remedy::leave_out(setting)]);
    } else if !options.real && has_counters(&error.path, options) {
        let real = Remedy::give(Setting::Real).and(Setting::ResponsesOnly).when("they are to be measured as they are");
        let cause = format!("{}: the values are numbers that lie close together, not bits", error.path.display());
        return Error::grouping(cause, [by_pairs(), real]);
    }
    error.into()
}

/// Refuses a file that was read without being told what its rows are, if they look like something else.
pub(crate) fn check_file(path: &Path, file: &ResponseFile, options: &ReadOptions) -> Result<()> {
    let layout = &file.layout;
    if options.stages.is_some() || options.challenge_columns.is_some() || options.real {
        return Ok(());
    }
    let [as_readings, as_devices] = Remedy::for_whole_rows();
    let columns = || layout.table.iter().flat_map(|table| &table.columns);
    let is_decimal =
        columns().any(|column| matches!(column.encoding, Encoding::Number(number) if number.base == Base::Decimal));
    if is_decimal && has_counters(path, options) {
        let spelled = Remedy::give(Setting::ResponseBase).value("decimal").when("they spell the response bits");
        return doubt(path, "the numbers lie too close together to be random bits", [by_pairs(), spelled]);
    }
    let Some(challenges) = &file.challenges else {
        let Some(level) = counters::logic_level(&file.responses).filter(|_| file.responses.width() > 1) else {
            return Ok(());
        };
        let bits = |rows: Remedy| rows.and(Setting::Threshold).value(level);
        let real = Remedy::give(Setting::Real).when("they are to be measured as they are");
        return doubt(
            path,
            "the values lie at two levels, like the voltages of bits",
            [bits(as_devices), bits(as_readings), real],
        );
    };
    let has_header = layout.table.as_ref().is_some_and(|table| table.header_line.is_some());
    if !layout.is_split_by_place() || options.other_half.is_some() || options.transpose {
        return Ok(());
    }
    let as_crps = Remedy::give(Setting::Stages).value(challenges.bits()).when("they are CRPs");
    let are_readings = columns_are_near_copies(challenges, &file.responses);
    if layout.is_transposed() && (are_readings || !challenges.bits().is_multiple_of(8)) {
        let kinds = if are_readings { [as_readings, as_devices] } else { [as_devices, as_readings] };
        let cause =
            format!("the array's {} long rows may be responses, or the bits of its CRPs", challenges.bits() + 1);
        doubt(path, &cause, kinds.into_iter().chain([as_crps]))
    } else if are_readings {
        let repeats =
            Remedy::give(Setting::ColumnsAsRepeats).and(Setting::ResponsesOnly).when("each column is a reading");
        doubt(path, "the columns are near copies of one another", [repeats, as_crps])
    } else if !has_header && rows_are_one_response(challenges, &file.responses) {
        doubt(path, "the rows are near copies of one another", [as_readings, as_crps])
    } else {
        Ok(())
    }
}

/// Refuses rows without challenges that are near copies of one another.
pub(crate) fn check_rows(path: &Path, capture: &Capture, options: &ReadOptions) -> Result<()> {
    if capture.challenges.is_none()
        && options.other_half.is_none()
        && puf_metrics::rows_are_near_copies(&capture.responses)
    {
        let [as_readings, _] = Remedy::for_whole_rows();
        let as_they_are = Remedy::give(Setting::ResponsesOnly).when("each row answers another challenge");
        return doubt(path, "the rows are near copies of one another", [as_readings, as_they_are]);
    }
    Ok(())
}

/// Refuses a column that would be skipped, if it may explain why rows disagree.
pub(crate) fn check_labels(path: &Path, file: &ResponseFile, used: &[(Factor, &puf_io::Labels)]) -> Result<()> {
    let (Some(challenges), known) = (&file.challenges, used.iter().map(|(_, labels)| *labels).collect::<Vec<_>>())
    else {
        return Ok(());
    };
    let mut skipped = file.labels.iter().filter(|labels| known.iter().all(|other| other.column != labels.column));
    let checked = skipped.try_for_each(|labels| labels.check_skippable(&known, challenges, &file.responses));
    Ok(checked.map_err(|problem| puf_io::Error { path: path.into(), problem })?)
}

/// Whether the first, the middle and the last challenge bit are all near copies of the response.
fn columns_are_near_copies(challenges: &Challenges, responses: &Responses) -> bool {
    let Some(votes) = responses.bits().ok().map(|columns| pack(columns[0].iter().by_vals().take(SAMPLE_ROWS))) else {
        return false;
    };
    let column = |bit: usize| pack(challenges.iter().take(SAMPLE_ROWS).map(|challenge| challenge[bit]));
    [0, challenges.bits() / 2, challenges.bits() - 1].into_iter().all(|bit| are_near_copies(&column(bit), &votes))
}

/// Whether the last rows are near copies of the first, down to a response that hardly changes.
fn rows_are_one_response(challenges: &Challenges, responses: &Responses) -> bool {
    let row = |row: usize| challenges.iter().nth(row).map(|bits| pack(bits.iter().by_vals())).unwrap_or_default();
    let rows = challenges.len();
    let ones = responses.bits().map_or(rows / 2, |columns| columns[0].count_ones());
    (2..=SAMPLE_ROWS).contains(&rows)
        && 4 * ones.min(rows - ones) < rows
        && [rows / 2, rows - 1].into_iter().all(|later| are_near_copies(&row(0), &row(later)))
}
