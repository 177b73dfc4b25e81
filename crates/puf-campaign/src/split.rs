//! One file as the captures that it holds.

use std::{collections::HashMap, path::Path};

use puf_core::{Bits, Responses};
use puf_io::{Factor, Flat, Labels, Layout, Metadata, OtherHalf, ReadOptions, Remedy, ResponseFile, Setting};

use crate::{
    Capture, Error, Grouping, Pairs, Result, Rows, Source, cells, counters, doubts,
    names::{Label, joined},
};

/// A column that is named like a condition but has more values is a measurement, such as a thermometer's.
const MOST_CONDITIONS: usize = 32;

/// Some readings of one device under one condition.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    /// What the file's own rows or columns call them.
    pub label: Label,
    /// The response column, if each is a device.
    pub column: Option<usize>,
    pub capture: Capture,
}

#[derive(Debug, Clone)]
pub(crate) struct Loaded {
    pub pieces: Vec<Piece>,
    pub layout: Option<Layout>,
    pub metadata: Metadata,
    /// What told its pieces apart, in words.
    pub how: Vec<String>,
    /// The settings that name the columns which did.
    pub naming: Remedy,
}

/// The options for reading, with what `grouping` implies.
pub(crate) fn options(given: &ReadOptions, grouping: &Grouping) -> Result<ReadOptions> {
    let clash = |cause: &str, setting| Err(Error::grouping(cause, [Remedy::leave_out(setting)]));
    if grouping.rows.is_some() && grouping.columns_as_devices {
        return clash("each row is a whole response, so no column is a device", Setting::ColumnsAsDevices);
    } else if grouping.rows.is_some() && given.other_half.as_ref().is_some_and(|half| *half != OtherHalf::Unknown) {
        return clash("rows that are whole responses have no challenges", Setting::Rows);
    } else if grouping.pairs.is_some() && grouping.one_above.is_some() {
        return clash("bits are made by comparing pairs or by a level, not by both", Setting::Threshold);
    }
    let label_columns = match (grouping.device_column.clone(), &grouping.condition_column) {
        (Some(device), Some(condition)) => Some(device.and(condition)),
        (device, condition) => device.or(condition.clone()),
    };
    let has_challenges = given.stages.is_some() || given.challenge_columns.is_some() || given.challenge_array.is_some();
    Ok(ReadOptions {
        grouped: true,
        label_columns,
        real: given.real || grouping.pairs.is_some() || grouping.one_above.is_some(),
        flat: given.flat.or(grouping.rows.map(|_| Flat::Rows)),
        other_half: given
            .other_half
            .clone()
            .or((grouping.pairs.is_some() && !has_challenges).then_some(OtherHalf::Unknown)),
        ..given.clone()
    })
}

pub(crate) fn load(path: &Path, options: &ReadOptions, grouping: &Grouping) -> Result<Loaded> {
    let name = path.display().to_string();
    let mut file =
        puf_io::read_responses(path, options).map_err(|error| doubts::with_advice(error, options, grouping))?;
    let is_told = options.flat.is_some() || options.columns_as_repeats || grouping.columns_as_devices;
    if !is_told {
        doubts::check_file(path, &file, options)?;
    }
    if let Some(level) = grouping.one_above {
        file.responses = counters::above(&file.responses, level).map_err(Error::of(&name))?;
    }
    let used = grouping_columns(&file, grouping);
    let unnamed = cells::unnamed_rows(path, &file, &used, options, grouping)?;
    doubts::check_labels(path, &file, &used)?;
    let noun = |factor: &Factor| format!("{factor:?}").to_lowercase();
    let mut how: Vec<_> =
        used.iter().map(|(factor, labels)| format!("column `{}` names the {}", labels.name, noun(factor))).collect();

    let mut naming = Remedy::default();
    for (wanted, setting) in [(Factor::Device, Setting::DeviceColumn), (Factor::Condition, Setting::ConditionColumn)] {
        let names: Vec<_> =
            used.iter().filter(|(factor, _)| *factor == wanted).map(|(_, labels)| &*labels.name).collect();
        if !names.is_empty() {
            naming = naming.and(setting).value(names.join(","));
        }
    }

    let mut pieces = match grouping.rows {
        Some(rows) => by_rows(&file, &used, &unnamed, rows, options, &name)?,
        None if used.is_empty() => {
            let capture = Capture { challenges: file.challenges, responses: file.responses };
            vec![Piece { label: Label::default(), column: None, capture }]
        }
        None => by_labels(&file, &used, &unnamed).map_err(Error::of(&name))?,
    };
    how.extend(grouping.rows.map(|rows| format!("the rows are {rows:?}").to_lowercase()));
    if let Some(pairs) = grouping.pairs {
        pieces = pieces.into_iter().map(|piece| compared(piece, pairs, &name)).collect::<Result<Vec<_>>>()?.concat();
        how.push("each bit compares two counters".into());
    } else if !is_told {
        pieces.iter().try_for_each(|piece| doubts::check_rows(path, &piece.capture, options))?;
    }
    if grouping.columns_as_devices {
        pieces = pieces.iter().map(|piece| by_columns(piece, &name)).collect::<Result<Vec<_>>>()?.concat();
        how.push("each response column is a device".into());
    }
    if unnamed.any() {
        file.layout.skipped.push(format!("rows that name no device or condition: {}", unnamed.count_ones()));
    }
    Ok(Loaded { pieces, layout: Some(file.layout), metadata: file.metadata, how, naming })
}

/// A capture that is in memory, as if it were a file.
pub(crate) fn in_memory(source: Source, grouping: &Grouping) -> Result<Loaded> {
    if *grouping != (Grouping { columns_as_devices: grouping.columns_as_devices, ..Grouping::default() }) {
        return Err(Error::grouping("only files are grouped by paths, rows and labels, or made into bits", []));
    }
    let Source { name, challenges, responses, layout, metadata } = source;
    let whole = Piece { label: Label::default(), column: None, capture: Capture { challenges, responses } };
    let pieces = if grouping.columns_as_devices { by_columns(&whole, &name)? } else { vec![whole] };
    Ok(Loaded { pieces, layout, metadata, how: Vec::new(), naming: Remedy::default() })
}

/// The columns that group the rows: those that are given, and those that vary and whose names leave no doubt.
fn grouping_columns<'a>(file: &'a ResponseFile, grouping: &Grouping) -> Vec<(Factor, &'a Labels)> {
    let factor = |labels: &'a Labels| {
        let is_in = |given: &Option<puf_io::Columns>| {
            given.as_ref().is_some_and(|given| given.contains(labels.column, &labels.name))
        };
        let factor = match Factor::of(&labels.name).filter(|_| labels.values.len() > 1) {
            _ if is_in(&grouping.device_column) => Factor::Device,
            _ if is_in(&grouping.condition_column) => Factor::Condition,
            Some(Factor::Device) if grouping.device_column.is_none() => Factor::Device,
            Some(Factor::Condition) if grouping.condition_column.is_none() && is_condition(labels, file) => {
                Factor::Condition
            }
            // With challenges, repeated ones tell the readings apart.
            Some(Factor::Reading)
                if file.challenges.is_none() && grouping.rows.is_none() && file.responses.bits().is_ok() =>
            {
                Factor::Reading
            }
            _ => return None,
        };
        Some((factor, labels))
    };
    file.labels.iter().filter_map(factor).collect()
}

/// Whether a column has few values, and the same challenges are asked under more than one of them.
fn is_condition(labels: &Labels, file: &ResponseFile) -> bool {
    let is_asked_again = |challenges: &puf_core::Challenges| {
        let again =
            challenges.repeated_rows().into_iter().filter(|&(row, first)| labels.rows[row] != labels.rows[first]);
        4 * again.count() >= challenges.len()
    };
    labels.values.len() <= MOST_CONDITIONS && file.challenges.as_ref().is_none_or(is_asked_again)
}

fn label_of(used: &[(Factor, &Labels)], row: usize) -> Label {
    let value = |(factor, labels): &(Factor, &Labels)| {
        let value = &labels.values[labels.rows[row] as usize];
        // `dut 7` says more than `7`.
        let is_bare = *factor == Factor::Device && value.parse::<u64>().is_ok() && labels.name.parse::<u64>().is_err();
        (*factor, if is_bare { joined(&labels.name, value) } else { value.clone() })
    };
    let values: Vec<_> = used.iter().map(value).collect();
    Label::of(values.iter().map(|(factor, value)| (*factor, value.as_str())))
}

fn by_labels(file: &ResponseFile, used: &[(Factor, &Labels)], unnamed: &Bits) -> puf_core::Result<Vec<Piece>> {
    let whole = Capture { challenges: file.challenges.clone(), responses: file.responses.clone() };
    let (mut places, mut groups, mut key) = (HashMap::<Vec<u32>, usize>::new(), Vec::<Vec<usize>>::new(), Vec::new());
    for row in unnamed.iter_zeros() {
        key.clear();
        key.extend(used.iter().map(|(_, labels)| labels.rows[row]));
        if let Some(&place) = places.get(&key) {
            groups[place].push(row);
        } else {
            places.insert(key.clone(), groups.len());
            groups.push(vec![row]);
        }
    }
    groups
        .iter()
        .map(|rows| Ok(Piece { label: label_of(used, rows[0]), column: None, capture: whole.select(rows)? }))
        .collect()
}

fn by_rows(
    file: &ResponseFile,
    used: &[(Factor, &Labels)],
    unnamed: &Bits,
    rows: Rows,
    options: &ReadOptions,
    name: &str,
) -> Result<Vec<Piece>> {
    let length =
        file.layout.row_length.or(options.response_bits).filter(|&length| file.responses.len().is_multiple_of(length));
    let Some(length) = length else {
        return Err(Error::grouping(
            format!("{name}: it has no rows of one length"),
            [Remedy::leave_out(Setting::Rows)],
        ));
    };
    let is_named = used.iter().any(|(factor, _)| *factor == Factor::Device);
    let piece = |row: usize| {
        let mut label = label_of(used, row);
        if rows == Rows::Devices && !is_named {
            label.device = format!("row {}", row + 1);
        }
        Piece { label, column: None, capture: file.responses.slice(row * length..(row + 1) * length).into() }
    };
    Ok((0..file.responses.len() / length)
        .filter(|&row| unnamed.get(row).is_none_or(|is_unnamed| !*is_unnamed))
        .map(piece)
        .collect())
}

fn by_columns(piece: &Piece, name: &str) -> Result<Vec<Piece>> {
    let Capture { challenges, responses } = &piece.capture;
    if responses.reals().is_some() {
        let remedy = Remedy::give(Setting::Threshold);
        return Err(Error::grouping(format!("{name}: only columns of bits can be devices"), [remedy]));
    } else if responses.width() == 1 {
        let remedies = [
            Remedy::give(Setting::ResponsesOnly).when("every column is a device"),
            Remedy::give(Setting::Stages).when("each row starts with a challenge of N bits"),
        ];
        return Err(Error::grouping(format!("{name}: {}", puf_metrics::Error::OneColumn), remedies));
    }
    let column = |bit: usize| {
        let label = Label { device: joined(&piece.label.device, &format!("column {bit}")), ..piece.label.clone() };
        let capture =
            Capture { challenges: challenges.clone(), responses: responses.bit(bit).map_err(Error::of(name))? };
        Ok(Piece { label, column: Some(bit), capture })
    };
    (0..responses.width()).map(column).collect()
}

/// The readings that a piece's counters give. Without challenges, a row is a counter and a column a reading; but the
/// columns are the counters if there is one row, or if there are two columns that are unlike.
fn compared(piece: Piece, pairs: Pairs, name: &str) -> Result<Vec<Piece>> {
    let columns = counters::columns(&piece.capture.responses);
    let with = |responses: Responses| Piece {
        capture: Capture { responses, challenges: piece.capture.challenges.clone() },
        ..piece.clone()
    };
    let readings: Vec<_> = columns.iter().map(|column| pairs.along(column)).collect();
    let are_readings = readings.len() == 1 || puf_metrics::are_near_copies(&readings[0], &readings[1]);
    if piece.capture.challenges.is_some() || piece.capture.responses.len() == 1 || columns.len() == 2 && !are_readings {
        Ok(vec![with(pairs.across(&columns).map_err(Error::of(name))?)])
    } else if are_readings {
        Ok(readings.into_iter().map(|bits| with(bits.into())).collect())
    } else {
        Err(Error::grouping(
            format!("{name}: its columns are not readings of the same counters"),
            Remedy::for_whole_rows(),
        ))
    }
}
