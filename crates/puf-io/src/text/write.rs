//! Writing text. Each reading of a challenge is a row.

use std::{
    io::{self, Write},
    iter::repeat_n,
};

use puf_core::{Challenges, CrpSet};

use super::{SAMPLE_LINES, real};
use crate::{Problem, Remedy, Result, Setting, error::refuse, job::is_doubtful, readings, write::refuse_reals};

/// Writes 0/1 columns, with a header only if the file could not be read back without one.
pub(crate) fn write_csv(out: &mut impl Write, set: &CrpSet) -> Result<(), Problem> {
    let (bits, responses) = (set.challenges().bits(), set.responses());
    let is_real = responses.reals().is_some();
    if is_real || responses.width() > 1 || responses.final_bit().is_some() || is_doubtful(bits + 1) {
        let response = |bit| match is_real {
            true => format!("{}{bit}", real::STEM),
            false if responses.final_bit() == Some(bit) => "final".into(),
            false => format!("r{bit}"),
        };
        let names: Vec<_> =
            (0..bits).map(|bit| format!("c{bit}")).chain((0..responses.width()).map(response)).collect();
        writeln!(out, "{}", names.join(","))?;
    }
    Ok(rows(out, set, Some(b','), bit_cells(bits))?)
}

/// Writes challenges alone, as 0/1 columns. The header tells a reader that the last is no response.
pub(crate) fn write_challenges_csv(out: &mut impl Write, challenges: &Challenges) -> Result<(), Problem> {
    let names: Vec<_> = (0..challenges.bits()).map(|bit| format!("c{bit}")).collect();
    writeln!(out, "{}", names.join(","))?;
    let cells = bit_cells(challenges.bits());
    Ok(challenge_rows(out, challenges, |line, challenge| {
        cells(line, challenge);
        line.pop();
    })?)
}

/// Writes challenges alone, in hex.
pub(crate) fn write_challenges_hex(out: &mut impl Write, challenges: &Challenges) -> Result<(), Problem> {
    Ok(challenge_rows(out, challenges, hex_digits(challenges, |_| 1)?)?)
}

/// Begins a line with the `bits` cells of a challenge, each with a comma after it.
fn bit_cells(bits: usize) -> impl Fn(&mut Vec<u8>, &[u8]) {
    let cells: [[u8; 16]; 256] = std::array::from_fn(|byte| {
        std::array::from_fn(|i| if i % 2 == 0 { b'0' + (byte >> (i / 2) & 1) as u8 } else { b',' })
    });
    move |line, challenge| {
        challenge.iter().for_each(|&byte| line.extend_from_slice(&cells[usize::from(byte)]));
        line.truncate(2 * bits);
    }
}

/// Begins a line with the hex digits of one of `challenges`. `lines` gives the number of lines that a row takes.
fn hex_digits(
    challenges: &Challenges,
    lines: impl Fn(usize) -> usize,
) -> Result<impl Fn(&mut Vec<u8>, &[u8]), Problem> {
    let bits = challenges.bits();
    if !bits.is_multiple_of(4) {
        refuse!(Unsuitable, "hex digits cannot hold {bits} stages, which is no multiple of 4; write .csv or .npz");
    }
    let pairs: [[u8; 2]; 256] = std::array::from_fn(|byte| {
        let mirrored = usize::from((byte as u8).reverse_bits());
        [mirrored >> 4, mirrored & 15].map(|digit| b"0123456789ABCDEF"[digit])
    });
    // Digits with few letters among them would be taken for bits or for decimal numbers.
    let has_letter = |row: &[u64]| {
        bytemuck::cast_slice(row).iter().any(|&byte: &u8| pairs[usize::from(byte)].iter().any(u8::is_ascii_alphabetic))
    };
    let lettered = challenges.rows().enumerate().flat_map(|(index, row)| repeat_n(has_letter(row), lines(index)));
    let lead: isize = lettered.take(SAMPLE_LINES).map(|lettered| if lettered { 1 } else { -1 }).sum();
    let prefix: &[u8] = if lead > 0 { b"" } else { b"0x" };
    Ok(move |line: &mut Vec<u8>, challenge: &[u8]| {
        line.extend_from_slice(prefix);
        challenge.iter().for_each(|&byte| line.extend_from_slice(&pairs[usize::from(byte)]));
        line.truncate(prefix.len() + bits / 4);
    })
}

fn challenge_rows(out: &mut impl Write, challenges: &Challenges, fill: impl Fn(&mut Vec<u8>, &[u8])) -> io::Result<()> {
    let mut line = Vec::new();
    challenges.rows().try_for_each(|challenge| {
        line.clear();
        fill(&mut line, bytemuck::cast_slice(challenge));
        line.push(b'\n');
        out.write_all(&line)
    })
}

/// Writes `HEX;bit`, or `HEX;bits` for several response bits.
pub(crate) fn write_hex(out: &mut impl Write, set: &CrpSet) -> Result<(), Problem> {
    refuse_reals(set)?;
    let trials = |row| set.responses().tally(0, row).map_or(1, |(_, trials)| trials as usize);
    let digits = hex_digits(set.challenges(), trials)?;
    if let Some(bit) = set.responses().final_bit().filter(|_| set.responses().width() > 1) {
        refuse!(
            Unsuitable[Remedy::give(Setting::Bit).value(bit).when("that bit is enough")],
            "HEX;bit cannot mark the final response bit; write .csv, .npz or .crp"
        );
    }
    // Rows of nothing but `00` and `01` would be taken for one response bit.
    let first_rows = set.responses().slice(0..SAMPLE_LINES / set.responses().repeats() as usize);
    let may_be_one_bit = matches!(&first_rows.ones()?[..], [leading @ .., _] if !leading.is_empty() && leading.iter().all(|&ones| ones == 0));
    Ok(rows(out, set, None, |line, challenge| {
        digits(line, challenge);
        line.extend_from_slice(if may_be_one_bit { b";0b" } else { b";" });
    })?)
}

/// `start` begins a line from the bytes of its challenge, and `separator` goes between response bits.
fn rows(
    out: &mut impl Write,
    set: &CrpSet,
    separator: Option<u8>,
    start: impl Fn(&mut Vec<u8>, &[u8]),
) -> io::Result<()> {
    let (words, width) = (set.challenges().words(), set.challenges().width());
    let mut line = Vec::new();
    if let Some(columns) = set.responses().reals() {
        return set.challenges().rows().enumerate().try_for_each(|(row, challenge)| {
            line.clear();
            start(&mut line, bytemuck::cast_slice(challenge));
            // This form has the fewest digits that read back as the same number.
            columns.iter().try_for_each(|column| write!(line, "{:?},", column[row]))?;
            line.pop();
            line.push(b'\n');
            out.write_all(&line)
        });
    }
    readings::for_each_row(set.responses(), |row, readings| {
        let trials = readings.len() / set.responses().width();
        (0..trials).try_for_each(|trial| {
            line.clear();
            start(&mut line, bytemuck::cast_slice(&words[row * width..][..width]));
            for (bit, reading) in readings[trial..].iter().step_by(trials).enumerate() {
                line.extend(separator.filter(|_| bit > 0));
                line.push(b'0' + reading);
            }
            line.push(b'\n');
            out.write_all(&line)
        })
    })
}
