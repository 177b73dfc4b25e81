//! What a caller may say about how files and rows belong together.

use std::str::FromStr;

use puf_io::Columns;

use crate::Pattern;

/// How files and rows make devices, conditions and readings. The default infers it, and refuses where there is doubt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Grouping {
    /// Where a path names the device, the condition and the reading.
    pub pattern: Option<Pattern>,
    /// What each row of a file of responses alone is.
    pub rows: Option<Rows>,
    /// Whether each response column is a device.
    pub columns_as_devices: bool,
    /// The columns that name each row's device.
    pub device_column: Option<Columns>,
    /// The columns that name each row's condition.
    pub condition_column: Option<Columns>,
    /// Which counters or frequencies are compared to make bits.
    pub pairs: Option<Pairs>,
    /// The level above which a real value, such as a voltage, is bit 1.
    pub one_above: Option<f64>,
}

/// What each row of a file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// A whole reading of one device.
    Readings,
    /// The whole response of a device of its own.
    Devices,
}

/// Which counters are compared. The bit is 1 where the first of a pair is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pairs {
    /// Each with the next: n counters give n - 1 bits, of which neighbours are correlated.
    Neighbours,
    /// The first with the second, the third with the fourth, and so on: n / 2 independent bits.
    Disjoint,
}

impl FromStr for Rows {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "readings" => Ok(Self::Readings),
            "devices" => Ok(Self::Devices),
            _ => Err("write readings or devices".into()),
        }
    }
}

impl FromStr for Pairs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "neighbours" | "neighbors" => Ok(Self::Neighbours),
            "disjoint" => Ok(Self::Disjoint),
            _ => Err("write neighbours or disjoint".into()),
        }
    }
}
