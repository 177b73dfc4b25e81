//! Text files: [`lines`] cuts them up, [`infer`] and [`roles`] make a [`Table`] from the first lines, and [`rows`] packs
//! every line by that table. A new way of writing values is an [`Encoding`]; a new kind of column is a [`Role`].

mod fields;
mod infer;
mod lines;
mod roles;
mod rows;
mod table;
mod write;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
pub use table::{Column, Encoding, Role, Table};
pub(crate) use write::{write_csv, write_hex};

use crate::{
    Metadata, Problem, ReadOptions, Result,
    error::{excerpt, refuse},
    layout::Want,
    read::Contents,
};
use lines::Lines;
use rows::Rows;

/// The table is inferred from this many lines, and every later line must fit it.
const SAMPLE_LINES: usize = 128;

pub(crate) fn read(source: impl Read, options: &ReadOptions, want: Want) -> Result<Contents, Problem> {
    let mut lines = Lines::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_LINES
        && let Some((number, line)) = lines.next()?
    {
        sample.push((number, line.to_vec()));
    }
    if sample.is_empty() {
        refuse!(Invalid, "the file holds no CRPs");
    }
    let (table, first_row) = infer::table(&sample, lines.opening_comment.as_ref(), options, want)?;
    let titles = sample[..first_row].iter().filter(|(number, _)| Some(*number) != table.header_line);
    let mut skipped: Vec<_> =
        titles.map(|(number, line)| format!("line {number}, a title: `{}`", excerpt(line))).collect();

    let mut rows = Rows::new(table)?;
    let mut fault = sample[first_row..].iter().enumerate().find_map(|(index, (number, line))| {
        rows.push(line).err().map(|cause| (*number, cause, first_row + index + 1 == sample.len()))
    });
    while fault.is_none()
        && let Some((number, line)) = lines.next()?
    {
        fault = rows.push(line).err().map(|cause| (number, cause, true));
    }
    if let Some((number, cause, last_read)) = fault {
        let is_last = last_read && matches!(lines.next(), Ok(None));
        let remedy = if is_last {
            "it is the last line, so the file may be cut short"
        } else {
            "mend it, or skip it with a leading #"
        };
        refuse!(Invalid, "line {number}: {cause}; {remedy}");
    }
    let (challenges, responses, mut layout) = rows.finish()?;
    skipped.extend((lines.comments > 0).then(|| format!("comment lines: {}", lines.comments)));
    layout.skipped = skipped;
    Ok(Contents { challenges, responses, layout, metadata: Metadata::new() })
}
