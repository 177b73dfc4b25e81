//! Columns that say which device, condition or reading a row belongs to.

use puf_core::{Challenges, Responses};

use crate::{Problem, Remedy, Result, Setting, error::excerpt};

/// A column beside the CRPs, such as the board or the temperature.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// Its name in lower case, or else its number.
    pub name: String,
    /// Its place in the table, from 1.
    pub column: usize,
    /// Its different values, in order of first appearance.
    pub values: Vec<String>,
    /// For each row, the place of its value among those.
    pub rows: Vec<u32>,
}

/// What a column, a folder or a part of a file's name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    /// A board or a chip.
    Device,
    /// A temperature, a voltage or the like.
    Condition,
    /// One of several readings.
    Reading,
}

impl Factor {
    /// What a name such as `board3`, `T (C)`, `85C` or `rep` suggests.
    pub fn of(name: &str) -> Option<Self> {
        const DEVICE: &str = "device dev board chip fpga instance dut die unit mcu";
        const CONDITION: &str = "condition cond temp temperature t voltage volt v mv vdd vcc supply corner degc age";
        const READING: &str = "reading read rep repeat repetition boot run trial meas measurement powerup iteration";
        let name = name.to_lowercase();
        let words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let has = |list: &str| list.split(' ').any(|known| words.contains(&known));
        let is_celsius = words == ["c"] && name.ends_with('c') && name.contains(char::is_numeric);
        match () {
            () if has(CONDITION) || is_celsius => Some(Self::Condition),
            () if has(READING) => Some(Self::Reading),
            () if has(DEVICE) => Some(Self::Device),
            () => None,
        }
    }
}

impl Labels {
    /// Refuses rows that repeat a challenge with another answer and another value in this column, since they may be
    /// of different devices or conditions. Rows that differ in one of the `known` columns are not compared.
    ///
    /// # Errors
    ///
    /// If there are such rows. A column that numbers readings or rows is doubted only if the answers are far apart.
    pub fn check_skippable(
        &self,
        known: &[&Self],
        challenges: &Challenges,
        responses: &Responses,
    ) -> Result<(), Problem> {
        /// Readings of a device that is 85% reliable differ in a quarter of their bits.
        const MOST_NOISE: f64 = 0.3;
        /// With fewer pairs of rows, noise may well be more than that.
        const LEAST_PAIRS: usize = 32;
        let (Ok(columns), 2..) = (responses.bits(), self.values.len()) else { return Ok(()) };
        let mut pairs = challenges.repeated_rows();
        pairs
            .retain(|&(a, b)| self.rows[a] != self.rows[b] && known.iter().all(|other| other.rows[a] == other.rows[b]));
        let differing = |votes: &puf_core::Bits| pairs.iter().filter(|&&(a, b)| votes[a] != votes[b]).count();
        let conflicts: usize = columns.iter().map(differing).sum();
        let compared = pairs.len() * columns.len();
        let is_serial = crate::names::Name::new(&self.name).kind == crate::names::Kind::Serial
            || Factor::of(&self.name) == Some(Factor::Reading);
        let is_noise = is_serial && (compared < LEAST_PAIRS || (conflicts as f64) < MOST_NOISE * compared as f64);
        if conflicts == 0 || is_noise {
            return Ok(());
        }
        let cause = format!(
            "column {}, `{}`, differs between rows that repeat a challenge with other answers, so they may not belong together",
            self.column,
            excerpt(self.name.as_bytes())
        );
        Err(Problem::Ambiguous(cause).with(remedies(&self.name)))
    }
}

/// What can be said of a column that changes from row to row.
pub(crate) fn remedies(column: &str) -> Vec<Remedy> {
    let device = Remedy::give(Setting::DeviceColumn).value(column).when("it names the device");
    let condition = Remedy::give(Setting::ConditionColumn).value(column).when("it names the condition");
    let ignore = Remedy::name_columns().when("it does not matter");
    match Factor::of(column) {
        Some(Factor::Condition) => vec![condition, device, ignore],
        _ => vec![device, condition, ignore],
    }
}
