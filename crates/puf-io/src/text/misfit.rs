//! What is wrong with a line that does not fit its table, and what can be done about it.

use super::{Encoding, Role, fields, real, rows::Rows};
use crate::{Base, Problem, Remedy, Setting, error::excerpt, labels};

pub(super) struct Misfit {
    pub cause: String,
    /// Whether it may be the start of a sound row.
    pub is_short: bool,
    /// Whether its response is a sound number that the table has no place for. Leaving out such rows skews the rest.
    pub is_for_its_value: bool,
    pub remedies: Vec<Remedy>,
}

impl Misfit {
    pub fn damage(cause: String) -> Self {
        let remedies = vec![Remedy::give(Setting::Recover).when("such lines can be left out")];
        Self { cause, is_short: false, is_for_its_value: false, remedies }
    }

    pub fn of_value(cause: String, remedies: Vec<Remedy>) -> Self {
        Self { cause, is_short: false, is_for_its_value: true, remedies }
    }

    /// `row` is the cells of `line`, and `at` the first that does not fit, unless there are too many.
    #[cold]
    pub fn explain(rows: &Rows, line: &[u8], mut row: Vec<&[u8]>, at: Option<usize>) -> Self {
        let columns = &rows.table.columns;
        row.truncate(row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let needed = columns.iter().rposition(|column| column.encoding != Encoding::Empty).map_or(0, |last| last + 1);
        let is_blank = |at: usize| row.get(at).is_some_and(|cell| cell.is_empty());
        let Some(at) = at.filter(|&at| (needed..=columns.len()).contains(&row.len()) || is_blank(at)) else {
            let is_short = at.is_some_and(|at| at + 1 >= row.len()) && row.len() < needed;
            let cause =
                format!("expected {needed} values like the other rows, found {} in `{}`", row.len(), excerpt(line));
            return Self { is_short, ..Self::damage(cause) };
        };
        let (column, cell, number) = (columns[at], row.get(at).copied().unwrap_or_default(), at + 1);
        let value = excerpt(cell);
        if cell.is_empty() && column.role != Role::Constant {
            return Self::damage(format!("column {number} is empty, and should be {}", column.encoding));
        } else if column.encoding == Encoding::Empty {
            let mut misfit = Self::damage(format!("column {number} is `{value}`, but is empty in the other rows"));
            misfit.remedies.push(Remedy::name_columns().when("that column does not matter"));
            return misfit;
        } else if column.role == Role::Constant {
            let first = excerpt(&rows.constants[at]);
            let cause =
                format!("column {number} changes from `{first}` to `{value}`, so the rows may not belong together");
            return Self { remedies: labels::remedies(&number.to_string()), ..Self::damage(cause) };
        }
        let cause = format!("column {number} is `{value}`, which is not {}", column.encoding);
        let remedies = (column.role == Role::Response).then(|| other_readings(cell, column.encoding, rows.is_padded));
        let misfit = remedies.flatten().map_or(Self::damage(cause.clone()), |remedies| Self::of_value(cause, remedies));
        Self { is_short: number == row.len() && ends_early(cell, column.encoding), ..misfit }
    }

    /// The refusal of a file with this on line `number`.
    pub fn refusal(&self, number: u64) -> Problem {
        let cut = if self.is_short && !self.is_for_its_value { ", so it may be cut short" } else { "" };
        let mend = if self.remedies.iter().all(|remedy| remedy.gives(Setting::Recover)) { "; correct it" } else { "" };
        Problem::Invalid(format!("line {number}: {}{cut}{mend}", self.cause)).with(self.remedies.clone())
    }
}

/// How the file can be read if a response `cell` is sound after all; `None` if it is damaged.
fn other_readings(cell: &[u8], encoding: Encoding, is_padded: bool) -> Option<Vec<Remedy>> {
    let hex = || Remedy::give(Setting::ResponseBase).value("hex");
    let wider = || Remedy::give(Setting::ResponseBits).when("the responses have N bits");
    let wider_hex = || hex().and(Setting::ResponseBits).when("the responses are hex, and have N bits");
    let real = Remedy::give(Setting::Real).when("the responses are real values");
    let is_hex = fields::is_number(cell, Base::Hex);
    match (encoding, real::value(cell)) {
        (Encoding::Bit, Some(value)) if value.abs() < 1.0 => {
            Some(vec![Remedy::give(Setting::MeanOf).when("each response is the mean of N readings"), real])
        }
        (Encoding::Bit, Some(_)) => Some(vec![real]),
        (Encoding::Flag, _) if is_hex => Some(vec![wider_hex()]),
        (Encoding::Number(number), _) if number.groups == 1 && is_hex => {
            let length = fields::digits(cell, number.base).len();
            match number.digits {
                Some(digits) if length > digits || length < digits && (is_padded || number.base != Base::Hex) => None,
                Some(digits) if length < digits => Some(vec![hex().when("leading zeros are left out")]),
                _ if fields::is_number(cell, number.base) => Some(vec![wider()]),
                // One letter in a long string of bits is a bad character.
                _ if length > 16 => None,
                _ if number.bits == 1 => Some(vec![wider_hex()]),
                _ => Some(vec![hex().when("the responses are hex")]),
            }
        }
        (Encoding::Number(number), Some(_)) if number.base == Base::Decimal => Some(vec![real]),
        _ => None,
    }
}

/// Whether a last cell may be the start of a sound one.
fn ends_early(cell: &[u8], encoding: Encoding) -> bool {
    match encoding {
        Encoding::Bit => {
            fields::bit(&[cell, b"1"].concat()).is_some()
                || cell.len() > 1 && cell.iter().any(|byte| b"eE".contains(byte))
        }
        Encoding::Real { comma } => real::parse(&[cell, b"1"].concat(), comma).is_some(),
        Encoding::Number(number) => {
            number.groups > 1 || number.digits.is_some_and(|digits| fields::digits(cell, number.base).len() < digits)
        }
        _ => true,
    }
}
