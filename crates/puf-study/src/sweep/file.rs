//! Reads a sweep file, and lists the combinations of its values.

use std::{collections::BTreeMap, ops::Range, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::{
    columns::{self, Cell, Column, Form, RIVALS, Role},
    plot::Plot,
};
use crate::{Error, MAX_RUNS, Result, Size, error::refuse};

/// What the runs of a sweep do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Each attacks one device.
    #[default]
    Attacks,
    /// Each measures one population.
    Metrics,
}

type Table = BTreeMap<Spanned<String>, toml::Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    title: Option<String>,
    #[serde(default)]
    about: String,
    #[serde(default)]
    kind: Kind,
    #[serde(default)]
    seed: u64,
    data: Option<PathBuf>,
    #[serde(default)]
    measured: bool,
    #[serde(default)]
    sweep: Table,
    #[serde(default)]
    device: Vec<Table>,
    #[serde(default)]
    part: Vec<Table>,
    #[serde(default)]
    plot: Vec<Spanned<Plot>>,
}

/// The values of each key that a block sets. With none for a key, the block has no runs at this size.
type Block = BTreeMap<&'static str, Vec<Value>>;

/// A sweep file at one size.
pub struct SweepFile {
    pub title: Option<String>,
    pub about: String,
    pub kind: Kind,
    pub seed: u64,
    pub data: Option<PathBuf>,
    /// Whether the files of `data` were measured on silicon.
    pub measured: bool,
    pub plots: Vec<Plot>,
    sweep: Block,
    devices: Vec<Block>,
    parts: Vec<Block>,
}

impl SweepFile {
    pub fn parse(text: &str, size: Size) -> Result<Self> {
        let invalid = |error: toml::de::Error| Error::Invalid(error.to_string().trim_end().into());
        let loose: Table = toml::from_str(text).map_err(invalid)?;
        let at = |span: Range<usize>, error: Error| {
            Error::Invalid(format!("line {}: {error}", text[..span.start].matches('\n').count() + 1))
        };
        if let Some(version) = loose.get("version").filter(|version| version.as_integer() != Some(1)) {
            refuse!("its version is {version}, and this pufkit reads `version = 1`");
        }
        let is_setting = |key: &str| key != "device" && columns::settings().any(|setting| setting == key);
        if let Some(key) = loose.keys().find(|key| is_setting(key.get_ref())) {
            return Err(at(key.span(), Error::Invalid(format!("`{key}` belongs under a line `[sweep]`"))));
        }
        let written: Written = toml::from_str(text).map_err(invalid)?;

        let block = |table: &Table, is_device: bool| -> Result<Block> {
            let mut block = Block::new();
            for (key, value) in table {
                let mut add = || {
                    let column = setting(key.get_ref(), written.kind)?;
                    if let Some(rival) = rivals(column.name).find(|rival| block.contains_key(rival)) {
                        refuse!("`{key}` and `{rival}` set the same thing; keep one, or give each its own [[part]]");
                    }
                    let values = values(column, value, size).map_err(|e| Error::Invalid(format!("`{key}`: {e}")))?;
                    block.insert(if is_device && column.name == "label" { "device" } else { column.name }, values);
                    Ok(())
                };
                add().map_err(|error| at(key.span(), error))?;
            }
            Ok(block)
        };
        let blocks = |tables: &[Table], is_device| match tables {
            [] => Ok(vec![Block::new()]),
            _ => tables.iter().map(|table| block(table, is_device)).collect::<Result<Vec<_>>>(),
        };
        let (sweep, devices) = (block(&written.sweep, false)?, blocks(&written.device, true)?);
        let (parts, mut plots) = (blocks(&written.part, false)?, Vec::new());
        for plot in written.plot {
            let span = plot.span();
            plots.push(plot.into_inner().checked(written.kind, &plots).map_err(|error| at(span, error))?);
        }
        let Written { title, about, kind, seed, data, measured, .. } = written;
        Ok(Self { title, about, kind, seed, data, measured, plots, sweep, devices, parts })
    }

    pub fn has_boards(&self) -> bool {
        [&self.sweep].into_iter().chain(&self.devices).chain(&self.parts).any(|block| block.contains_key("boards"))
    }

    /// Every combination of values, for each device and part. Measured boards take the place of the first device.
    pub fn cells(&self, is_measured: bool) -> Result<Vec<Cell>> {
        let devices = if is_measured { &self.devices[..1] } else { &self.devices };
        if devices.len() * self.parts.len() > MAX_RUNS {
            refuse!("the sweep has more than {MAX_RUNS} runs; divide it");
        }
        let mut cells = Vec::new();
        for (device, part) in devices.iter().flat_map(|device| self.parts.iter().map(move |part| (device, part))) {
            let mut merged: BTreeMap<&str, &[Value]> = BTreeMap::new();
            for (key, values) in self.sweep.iter().chain(device).chain(part) {
                merged.retain(|kept, _| rivals(key).all(|rival| rival != *kept));
                merged.insert(key, values);
            }
            let count = merged.values().fold(1usize, |count, values| count.saturating_mul(values.len()));
            if cells.len().saturating_add(count) > MAX_RUNS {
                refuse!("the sweep has more than {MAX_RUNS} runs; divide it");
            }
            let keys: Vec<_> = columns::settings().filter_map(|key| merged.get_key_value(key)).collect();
            cells.extend((0..count).map(|mut rest| {
                let pick = |&(key, values): &(&&str, &&[Value])| {
                    let value = values[rest % values.len()].clone();
                    rest /= values.len();
                    (key.to_string(), value)
                };
                keys.iter().rev().map(pick).collect::<Cell>()
            }));
        }
        if cells.is_empty() {
            refuse!("the sweep has no runs, because a list is empty");
        }
        if is_measured {
            cells.iter_mut().try_for_each(forget_simulation)?;
        }
        Ok(cells)
    }
}

/// Keeps of a simulated device only its design.
fn forget_simulation(cell: &mut Cell) -> Result<()> {
    if let Some(preset) = cell.get("preset").and_then(Value::as_str) {
        let design = preset.parse::<puf_core::Preset>()?.blueprint().design;
        cell.insert("design".into(), design.to_string().into());
    }
    cell.retain(|key, _| key != "boards" && columns::find(key).is_some_and(|column| column.role != Role::Simulation));
    Ok(())
}

fn rivals(key: &str) -> impl Iterator<Item = &'static str> {
    let groups = RIVALS.iter().filter(move |group| group.contains(&key));
    groups.flat_map(|group| group.iter().copied()).filter(move |rival| *rival != key)
}

fn setting(key: &str, kind: Kind) -> Result<&'static Column> {
    let known = columns::all().filter(|column| column.is_setting() && column.name != "device");
    let known = known.filter(|column| kind == Kind::Attacks || column.role != Role::Attack);
    known.clone().find(|column| column.name == key).ok_or_else(|| {
        let names = known.map(|column| column.name).collect::<Vec<_>>().join(", ");
        Error::Invalid(format!("unknown key `{key}`; the keys here are {names}"))
    })
}

/// The values of a key at `size`. Those of the other sizes are checked too, so that a slip shows on the quick run.
pub fn values(column: &Column, value: &toml::Value, size: Size) -> Result<Vec<Value>> {
    let listed = |value: &toml::Value| match value.as_array() {
        Some(items)
            if !matches!(column.form, Form::Shares | Form::Weights) || items.iter().all(toml::Value::is_array) =>
        {
            items.iter().map(|item| column.read(item)).collect()
        }
        _ => Ok(vec![column.read(value)?]),
    };
    let Some(sizes) = value.as_table() else { return listed(value) };
    let sizes = sizes.iter().map(|(name, value)| Ok((name.parse::<Size>()?, listed(value)?)));
    match sizes.collect::<Result<BTreeMap<_, _>>>()?.into_iter().rfind(|(listed, _)| *listed <= size) {
        Some((_, values)) => Ok(values),
        None => refuse!("there is no value for the size {size}"),
    }
}
