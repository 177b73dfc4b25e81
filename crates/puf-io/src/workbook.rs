//! Excel workbooks. A sheet is read as the text table that its cells spell, a line for each row.

use std::io::{self, Read, Seek, Write};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use crate::{
    Format, Problem, Result,
    container::{contained, one_of},
    error::damaged,
    job::{Contents, Job},
    text,
};

/// Excel keeps 15 digits of a number.
const EXACT_BELOW: f64 = 1e15;
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

pub(crate) fn read(source: impl Read + Seek, job: Job) -> Result<Contents, Problem> {
    contained(|| {
        let mut book = Xlsx::new(source).map_err(damaged)?;
        let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let mut names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
        names.retain(|name| {
            !book.worksheet_cells_reader(name).is_ok_and(|mut cells| matches!(cells.next_cell(), Ok(None)))
        });
        one_of("sheet", &names, job, |name, job| {
            let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
            let (mut row, mut column) = (0, 0);
            let mut contents = text::read_spelled(job, &mut |text| {
                let Some(cell) = cells.next_cell().map_err(|error| io::Error::other(damaged(error)))? else {
                    text.push(b'\n');
                    return Ok(false);
                };
                let (next_row, next_column) = cell.get_position();
                column = if next_row == row { column } else { 0 };
                if !(row..MAX_ROWS).contains(&next_row) || !(column..MAX_COLUMNS).contains(&next_column) {
                    return Err(io::Error::other(damaged("its cells are out of order")));
                }
                // A workbook stores no empty cells, so the tabs keep the others in their columns.
                text.resize(text.len() + (next_row - row) as usize, b'\n');
                text.resize(text.len() + (next_column - column) as usize, b'\t');
                (row, column) = (next_row, next_column + 1);
                spell(cell.get_value(), text)?;
                text.push(b'\t');
                Ok(true)
            })?;
            contents.layout.format = Format::Xlsx;
            Ok(contents)
        })
    })
}

fn spell(value: &DataRef, text: &mut Vec<u8>) -> io::Result<()> {
    let mut string = |string: &str| text.write_all(string.replace(['\n', '\r', '\t'], " ").as_bytes());
    match value {
        DataRef::Empty => Ok(()),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => string(cell),
        DataRef::SharedString(cell) => string(cell),
        DataRef::Bool(cell) => write!(text, "{}", u8::from(*cell)),
        DataRef::Int(cell) => write!(text, "{cell}"),
        // So spelled, a number whose last digits are lost is refused and not taken for a challenge.
        DataRef::Float(cell) if cell.abs() >= EXACT_BELOW => write!(text, "{cell:.14e}"),
        DataRef::Float(cell) if cell.fract() == 0.0 => write!(text, "{}", *cell as i64),
        DataRef::Float(cell) => write!(text, "{cell}"),
        DataRef::DateTime(cell) => write!(text, "{}/day", cell.as_f64()),
        DataRef::Error(cell) => write!(text, "{cell}"),
    }
}
