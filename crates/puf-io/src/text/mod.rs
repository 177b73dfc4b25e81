//! Text tables. [`lines`] cuts a file up; [`shape`], [`notation`] and [`roles`] help [`infer`] make a [`Table`] from
//! the first lines; and [`rows`] packs every line by that table. A new way of writing values is an [`Encoding`]; a new
//! kind of column is a [`Role`].

mod advice;
mod cells;
mod dump;
mod fields;
mod half;
mod header;
mod infer;
mod json;
mod lines;
mod matched;
mod misfit;
mod notation;
mod real;
mod roles;
mod rows;
mod run;
mod shape;
mod skips;
mod table;
mod template;
mod watch;
mod write;

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
pub use table::{Column, Encoding, Number, Role, Table};
pub use template::Template;
pub(crate) use write::{write_challenges_csv, write_challenges_hex, write_csv, write_hex};

use crate::{
    Base, Flat, Format, Problem, ReadOptions, Remedy, Result, Setting,
    error::refuse,
    flat,
    job::{Contents, Job, Want},
};
use lines::{Line, Lines};
use puf_core::MAX_RESPONSE_BITS;
use rows::Rows;
use skips::Skips;

/// The table is inferred from this many lines with values, and every later line must fit it.
const SAMPLE_LINES: usize = 128;
const MAX_SAMPLE_LINES: usize = 4096;
const MAX_SAMPLE_BYTES: usize = 1 << 20;

pub(crate) const NO_ROWS: &str = "no line holds bits, hex or whole numbers";
const NOT_TEXT: &str = "this is neither text nor a known binary format; save it as .csv, .npz, .mat or .xlsx";

/// A JSON document is held in memory whole, at some tens of times its size.
const MAX_JSON_BYTES: u64 = 256 << 20;

pub(crate) fn read(source: &mut dyn Read, job: Job) -> Result<Contents, Problem> {
    let mut source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let (options, mut start) = (job.options, Vec::new());
    source.by_ref().take(4096).read_to_end(&mut start)?;
    // Random bytes have a control character in every tenth place. A serial log has a few, where the board starts up.
    if 16 * start.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=31)).count() > start.len()
        && !is_mostly_ascii(&start)
    {
        refuse!(Invalid[raw_bytes()], "{NOT_TEXT}");
    }
    if options.template.is_none() && json::is_likely(&start) {
        source.by_ref().take(MAX_JSON_BYTES).read_to_end(&mut start)?;
        match serde_json::from_slice(&start) {
            Ok(document) => return read_json(&document, job),
            Err(_) if start.len() as u64 > MAX_JSON_BYTES => {}
            // Python and NumPy print lists much like JSON.
            Err(_)
                if !start.trim_ascii_start()[1..].trim_ascii_start().starts_with(b"{") && !start.starts_with(b"{") => {}
            Err(error) => refuse!(Invalid, "this JSON is cut short or damaged: {error}"),
        }
    }
    read_lines(&mut start.chain(source), job)
}

fn is_mostly_ascii(bytes: &[u8]) -> bool {
    4 * bytes.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count() > 3 * bytes.len()
}

fn raw_bytes() -> Remedy {
    Remedy::give(Setting::Raw).when("it is a dump of raw bytes")
}

/// The refusal of rows that are too wide for CRPs.
pub(crate) fn too_wide(error: puf_core::Error) -> Problem {
    let dump = Remedy::give(Setting::Dump).when("all of it is one response");
    Problem::from(error).with(Remedy::for_whole_rows().into_iter().chain([dump]))
}

fn read_json(document: &serde_json::Value, job: Job) -> Result<Contents, Problem> {
    let table = json::table(document).map_err(Problem::Invalid)?;
    let options = ReadOptions { skip_lines: 0, separator: Some(b'\t'), ..job.options.clone() };
    let read = read_lines(&mut &table[..], Job { options: &options, ..job });
    let mut contents = read.map_err(|problem| problem.at("as a table with a line for each item"))?;
    contents.layout.format = Format::Json;
    Ok(contents)
}

fn read_lines(source: &mut dyn Read, job: Job) -> Result<Contents, Problem> {
    let options = job.options;
    let mut lines = Lines::new(source, options.skip_lines);
    if options.flat.is_some() || options.template.as_ref().is_some_and(|template| template.has_lists) {
        lines.max_bytes = flat::MAX_BYTES;
    }
    if let Some(template) = &options.template {
        lines.keeps_comments = true;
        return matched::read(template, &mut lines, job);
    }
    let mut sample: Vec<Line> = Vec::new();
    let mut shapes: Vec<Option<shape::Shape>> = Vec::new();
    let (mut shaped, mut bytes) = (0, 0);
    let mut separator = options.separator;
    while shaped < SAMPLE_LINES
        && sample.len() < MAX_SAMPLE_LINES
        && bytes < MAX_SAMPLE_BYTES
        && let Some((number, line)) = lines.next()?
    {
        let is_dump = options.flat == Some(Flat::Dump);
        let shape = match sample.last().zip(shapes.last()) {
            _ if is_dump => None,
            Some(((_, header), None)) if shaped == 0 => {
                separator = separator.or_else(|| shape::separator_under(header, line));
                shape::of(line, separator, false)
            }
            Some(((_, last), shape)) if shape::differ_in_bits_alone(last, line) => shape.clone(),
            _ => shape::of(line, separator, false),
        };
        (shaped, bytes) = (shaped + usize::from(is_dump || shape.is_some()), bytes + line.len());
        sample.push((number, line.to_vec()));
        shapes.push(shape);
    }
    let is_listing =
        || 2 * sample.iter().filter(|(_, line)| dump::has_address_and_characters(line)).count() > sample.len();
    if options.flat == Some(Flat::Dump) || options.flat.is_none() && job.want == Want::Both && is_listing() {
        return dump::read(&sample, &mut lines, options);
    }
    if let ([(_, line)], Want::Responses { rows: Some(rows @ 2..) }) = (&sample[..], job.want)
        && let Some(column) = as_column(line.trim_ascii(), rows)
    {
        if lines.next()?.is_none() {
            let options = ReadOptions { skip_lines: 0, ..options.clone() };
            return read_lines(&mut &column[..], Job { options: &options, ..job });
        }
        refuse!(Invalid, "a line holds a response to every challenge, and more follow; write a line for each CRP");
    }
    advice::refuse_lists(&sample, &mut lines)?;
    let inferred = match sample.is_empty() {
        true => Err(Problem::Invalid("the file holds no CRPs".into())),
        false => {
            let options = ReadOptions { separator, ..options.clone() };
            infer::table(&sample, &shapes, lines.opening_comment.as_ref(), Job { options: &options, ..job })
        }
    };
    let is_too_wide = match &inferred {
        Ok(inferred) => inferred.table.bits()[1] > MAX_RESPONSE_BITS,
        Err(problem) => problem.remedies().iter().any(|remedy| remedy.gives(Setting::Rows)),
    };
    if options.flat.is_some() && is_too_wide && !options.real {
        return dump::read(&sample, &mut lines, options);
    }
    match inferred.and_then(|inferred| read_rows(inferred, &sample, &mut lines, options)) {
        Err(problem) if 50 * sample.iter().flat_map(|(_, line)| line).filter(|&&byte| byte < b'\t').count() > bytes => {
            Err(if problem.is_ambiguous() { problem } else { Problem::Invalid(NOT_TEXT.into()).with([raw_bytes()]) })
        }
        read => read.map_err(|problem| advice::for_other_text(problem, &sample, &lines)),
    }
}

fn read_rows(
    inferred: infer::Inferred,
    sample: &[Line],
    lines: &mut Lines<impl Read>,
    options: &ReadOptions,
) -> Result<Contents, Problem> {
    let (titles, first_rows) = sample.split_at(inferred.first_row);
    let mut rows = Rows::new(inferred.table, inferred.watches, options)?;
    rows.is_padded = inferred.is_padded;
    let mut skips = Skips::new(titles, &rows.table, options);
    for (number, line) in first_rows {
        skips.take(&mut rows, *number, line)?;
    }
    while let Some((number, line)) = lines.next()? {
        skips.take(&mut rows, number, line)?;
        if !skips.is_pending() {
            lines.pass(|text| rows.push_run(text))?;
        }
    }
    let skewing_rows = skips.skewing;
    let (mut skipped, cut_line) = skips.finish(lines.unended, rows.len)?;
    skipped.extend(inferred.skipped);
    skipped.extend((lines.comments > 0).then(|| format!("comment lines: {}", lines.comments)));
    if skewing_rows > 0 {
        skipped.push(format!("{skewing_rows} rows because of their responses, which skews every figure"));
    }
    let mut contents = rows.finish(inferred.narrows, options)?;
    let layout = &mut contents.layout;
    (layout.skipped, layout.cut_line, layout.skewing_rows) = (skipped, cut_line, skewing_rows);
    layout.facts.is_marked_real = inferred.is_marked_real;
    Ok(contents)
}

/// A line of `rows` single bits, as a line for each.
fn as_column(line: &[u8], rows: usize) -> Option<Vec<u8>> {
    let bits: Vec<_> = match fields::is_number(line, Base::Binary) {
        true => line.chunks(1).collect(),
        false => fields::split(line, fields::MIXED).collect(),
    };
    (bits.len() == rows && bits.iter().all(|bit| fields::bit(bit).is_some())).then(|| bits.join(&b'\n'))
}

/// Adds some text, and tells whether there is more.
pub(crate) type Spell<'a> = dyn FnMut(&mut Vec<u8>) -> io::Result<bool> + 'a;

/// Reads a table that is not text, such as a sheet, as `spell` writes it with tabs between its cells.
pub(crate) fn read_spelled(job: Job, spell: &mut Spell) -> Result<Contents, Problem> {
    struct Spelled<'a, 'b> {
        spell: &'a mut Spell<'b>,
        text: io::Cursor<Vec<u8>>,
        more: bool,
    }
    impl Read for Spelled<'_, '_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.text.position() == self.text.get_ref().len() as u64 {
                self.text.set_position(0);
                let text = self.text.get_mut();
                text.clear();
                while self.more && text.len() < buffer.len() {
                    self.more = (self.spell)(text)?;
                }
            }
            self.text.read(buffer)
        }
    }
    read_lines(&mut Spelled { spell, text: io::Cursor::default(), more: true }, job)
}
