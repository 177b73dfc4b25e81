//! Telling the challenge's columns from the response's.

use super::{Encoding, Role};
use crate::{
    Problem, ReadOptions, Result,
    error::{excerpt, refuse},
    layout::Want,
};

/// A column's name, in lower case and without its number.
pub(super) struct Name {
    stem: String,
    number: Option<usize>,
}

impl Name {
    pub fn new(name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name).to_lowercase();
        let stem = name.trim_matches(|c: char| !c.is_alphabetic()).into();
        Self { stem, number: name.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok() }
    }

    fn is_response(&self) -> bool {
        let names = ["r", "res", "y", "out", "output", "label", "target", "final"];
        names.contains(&self.stem.as_str()) || self.stem.contains("resp")
    }

    fn is_challenge(&self) -> bool {
        ["c", "ch"].contains(&self.stem.as_str()) || self.stem.starts_with("chal")
    }
}

/// Whether a table this wide, with no header, is as likely to lack a response or to have several as to end in one.
pub(super) fn is_doubtful(columns: usize) -> bool {
    columns.is_multiple_of(8)
}

/// The role of each column, and the final response bit. `names` is empty if there is no header.
pub(super) fn assign(
    encodings: &[Encoding],
    names: &[Name],
    options: &ReadOptions,
    want: Want,
) -> Result<(Vec<Role>, Option<usize>), Problem> {
    let role = |is_response| if is_response { Role::Response } else { Role::Challenge };
    let named = names.iter().any(Name::is_response) && !names.iter().all(Name::is_response);
    // --stages overrides the header of a table of bits, unless the header puts the response first.
    let overridden = options.stages.is_some() && encodings[0] == Encoding::Bit && named && !names[0].is_response();
    let roles: Vec<_> = if named && !overridden {
        check_challenge_names(names)?;
        names.iter().map(|name| role(name.is_response())).collect()
    } else {
        let challenges = challenge_columns(encodings, names, options, want)?;
        (0..encodings.len()).map(|index| role(index >= challenges)).collect()
    };
    let mut response_bits = 0;
    let mut final_bit = None;
    for (index, &encoding) in encodings.iter().enumerate().filter(|&(index, _)| roles[index] == Role::Response) {
        if let Encoding::Hex(_) = encoding {
            refuse!(Invalid, "the responses are in hex, which is not read; write them as 0 and 1 after the challenge");
        } else if encoding == Encoding::Bit && names.get(index).is_some_and(|name| name.stem == "final") {
            final_bit = Some(response_bits);
        }
        response_bits += encoding.bits();
    }
    Ok((roles, final_bit))
}

/// Where each challenge bit is, if columns named like `c0`, `c1`, `c10`, `c2` are out of order.
pub(super) fn challenge_order(encodings: &[Encoding], names: &[Name], roles: &[Role]) -> Option<Vec<usize>> {
    let columns: Vec<_> = (0..names.len()).filter(|&index| roles[index] == Role::Challenge).collect();
    let is_alike = |index: usize| encodings[index] == Encoding::Bit && names[index].stem == names[columns[0]].stem;
    let numbers: Vec<_> =
        columns.iter().map(|&index| names[index].number.filter(|_| is_alike(index))).collect::<Option<_>>()?;
    let mut order: Vec<_> = (0..numbers.len()).collect();
    order.sort_by_key(|&place| numbers[place]);
    (!order.is_sorted()).then_some(order)
}

/// A column such as `valid` among `c0`, `c1`, .. must not become a stage.
fn check_challenge_names(names: &[Name]) -> Result<(), Problem> {
    let others: Vec<_> = names.iter().filter(|name| !name.is_response()).collect();
    let usual = others[others.len() / 2];
    let stray = match others.iter().find(|name| name.is_challenge()) {
        Some(_) => others.iter().find(|name| !name.is_challenge()),
        None => others.iter().find(|name| usual.number.is_some() && name.stem != usual.stem),
    };
    if let Some(stray) = stray {
        let name = excerpt(stray.stem.as_bytes());
        refuse!(Ambiguous, "the column `{name}` is named like neither challenge nor response; remove or rename it");
    }
    Ok(())
}

/// How many columns, from the left, hold the challenge.
fn challenge_columns(
    encodings: &[Encoding],
    names: &[Name],
    options: &ReadOptions,
    want: Want,
) -> Result<usize, Problem> {
    let width = encodings.len();
    if encodings[0] != Encoding::Bit {
        return Ok(1);
    } else if let Some(stages) = options.stages {
        return Ok(stages.min(width));
    } else if let Some(string) = encodings.iter().position(|&encoding| encoding != Encoding::Bit) {
        if string == 1 {
            refuse!(
                Ambiguous,
                "a single bit comes before a longer value; put the challenge first, or add the header `response,challenge`"
            );
        }
        return Ok(string);
    }
    let alike = names.iter().take_while(|name| name.stem == names[0].stem).count();
    Ok(match want {
        _ if !names.is_empty() && names.iter().all(Name::is_challenge) => width,
        _ if alike > 1 && alike < width => alike,
        Want::Challenges { expected_bits: Some(bits) } if bits == width => width,
        Want::Challenges { expected_bits: Some(bits) } if bits + 1 == width => bits,
        _ if width == 1 => refuse!(Invalid, "each line holds one bit, so there are no challenges"),
        Want::Challenges { .. } if is_doubtful(width) => width,
        Want::Crps if is_doubtful(width) => refuse!(
            Ambiguous,
            "the {width} columns may be {} stages and a response, challenges alone, or have several response bits; give the challenge length with --stages",
            width - 1
        ),
        _ => width - 1,
    })
}
