//! The options of every command that takes a campaign.

use std::path::PathBuf;

use puf_campaign::{Grouping, Pairs, Pattern, Rows, Settings};
use puf_io::Columns;
use pufkit::Selection;

use super::input::ReadArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Devices, conditions and readings (inferred unless given)")]
pub struct GroupArgs {
    /// How paths name the device, condition and reading, such as '{device}/T{condition}/rep{reading}.csv', relative to the folder
    #[arg(long)]
    pattern: Option<Pattern>,
    /// What each row of a file of responses is: readings or devices
    #[arg(long, value_name = "KIND")]
    rows: Option<Rows>,
    /// Each response column is a device
    #[arg(long)]
    columns_as_devices: bool,
    /// The column that names each row's device
    #[arg(long, value_name = "NAME")]
    device_column: Option<Columns>,
    /// The columns that name each row's condition
    #[arg(long, value_name = "LIST")]
    condition_column: Option<Columns>,
    /// Make bits by comparing counters or frequencies: neighbours, or disjoint pairs
    #[arg(long, value_name = "KIND")]
    pairs: Option<Pairs>,
    /// Make bits of voltages: 1 above this level
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    one_above: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Figures")]
pub struct FigureArgs {
    /// Save each plot here as SVG, PNG and PDF, and each table as CSV and LaTeX
    #[arg(long = "figures", value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// The condition that the others are compared with [default: the nominal one, or the nearest to 25 °C]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    reference_condition: Option<String>,
    /// The bits in an ID, for false accept and false reject rates [default: 128, or all if there are fewer]
    #[arg(long, value_name = "N")]
    id_bits: Option<usize>,
    /// The failure rate allowed for a key, which sets how many errors its code must correct
    #[arg(long, value_name = "RATE", default_value_t = Settings::default().failure_rate)]
    failure_rate: f64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "One part of a campaign")]
pub struct ChoiceArgs {
    /// The device to take
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The condition to take
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    condition: Option<String>,
    #[command(flatten)]
    group: GroupArgs,
    #[command(flatten)]
    pub read: ReadArgs,
}

impl ChoiceArgs {
    pub fn selection(&self) -> Selection {
        Selection { grouping: self.group.grouping(), device: self.device.clone(), condition: self.condition.clone() }
    }
}

impl GroupArgs {
    pub fn grouping(&self) -> Grouping {
        Grouping {
            pattern: self.pattern.clone(),
            rows: self.rows,
            columns_as_devices: self.columns_as_devices,
            device_column: self.device_column.clone(),
            condition_column: self.condition_column.clone(),
            pairs: self.pairs,
            one_above: self.one_above,
        }
    }
}

impl FigureArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            reference_condition: self.reference_condition.clone(),
            id_bits: self.id_bits,
            failure_rate: self.failure_rate,
            ..Settings::default()
        }
    }
}

/// Tells of a folder's new files on stderr, since stdout may be JSON.
pub fn say_saved(files: &[PathBuf]) {
    if let Some(folder) = files.first().and_then(|file| file.parent()) {
        eprintln!("Saved {} files in {}", files.len(), folder.display());
    }
}
