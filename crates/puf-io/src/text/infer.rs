//! Making a [`Table`] from a file's first lines.

use super::{
    Column, Encoding, NO_ROWS, Number, Role, Table,
    cells::Cells,
    fields, header,
    lines::Line,
    notation::{self, Known, Notation},
    real,
    roles::{self, Sampled},
    shape::{self, Shape},
    watch::Watch,
};
use crate::{
    Base, Problem, Remedy, Result, Setting,
    error::{excerpt, refuse},
    job::{Job, Want},
    names::{Kind, Name},
};

/// More than a challenge and a response can have bits.
const MAX_COLUMNS: usize = 6000;

pub(super) struct Inferred {
    pub table: Table,
    /// The place in the sample of the first row.
    pub first_row: usize,
    /// The columns that give no bits, in words.
    pub skipped: Vec<String>,
    /// Whether the challenges are narrower than the table says, by the leading zeros that all of them have.
    pub narrows: bool,
    /// Whether a response has a leading zero, so that a shorter one is damaged.
    pub is_padded: bool,
    /// Whether the header marks the responses as real values.
    pub is_marked_real: bool,
    /// The columns that may group the rows.
    pub watches: Vec<Watch>,
}

/// `comment` is the comment just above the sample. Unless an option or the header says so, the responses are taken for
/// real values only if they cannot be bits.
pub(super) fn table(
    sample: &[Line],
    shapes: &[Option<Shape>],
    comment: Option<&Line>,
    job: Job,
) -> Result<Inferred, Problem> {
    let with_reals = |known| {
        let shapes: Vec<_> = sample.iter().map(|(_, line)| shape::of(line, job.options.separator, true)).collect();
        table_of(sample, &shapes, comment, Some(known), job)
    };
    let is_marked = |(_, line): &Line| memchr::memmem::find(line, real::STEM.as_bytes()).is_some();
    let has_responses = job.want != Want::ChallengesAlone;
    let is_marked_real = sample.iter().any(is_marked);
    if has_responses && job.options.real || is_marked_real {
        return with_reals(true).map(|inferred| Inferred { is_marked_real, ..inferred });
    }
    table_of(sample, shapes, comment, None, job).or_else(|not_bits| match has_responses.then(|| with_reals(false)) {
        Some(Ok(inferred)) => Ok(inferred),
        Some(Err(doubt)) if doubt.is_ambiguous() && !not_bits.is_ambiguous() => Err(doubt),
        _ => Err(not_bits),
    })
}

/// `reals` is `None` for responses that are bits, and else tells whether they are known to be real values.
fn table_of(
    sample: &[Line],
    shapes: &[Option<Shape>],
    comment: Option<&Line>,
    reals: Option<bool>,
    job: Job,
) -> Result<Inferred, Problem> {
    let Some(usual @ &(separator, ref mask)) = shape::usual(shapes.iter().flatten()) else {
        let (number, line) = &sample[sample.len() - 1];
        refuse!(
            Invalid,
            "{NO_ROWS} (line {number} is `{}`); write a CRP a line, as `0,1,..,1` or `HEX;bit`",
            excerpt(line)
        );
    };
    let width = puf_core::Error::check_range(
        "the number of columns (a CRP needs a line of its own)",
        mask.len(),
        1..=MAX_COLUMNS,
    )
    .map_err(super::too_wide)?;
    let fitting = sample.iter().zip(shapes).filter(|(_, shape)| shape.as_ref() == Some(usual));
    let mut fitting: Vec<_> = fitting.map(|((_, line), _)| &line[..]).collect();
    let mut cutter = Cells::new(separator);
    let has_empty = |line: &&[u8]| fields::pieces(line, separator).take(width).any(<[u8]>::is_empty);
    let mut places: Vec<_> = (0..width).collect();
    if fitting.iter().any(has_empty) {
        places = cutter.usual_places(fitting.iter().copied(), width);
        if fitting.iter().any(|line| cutter.filled(line) == places) {
            fitting.retain(|line| cutter.filled(line) == places);
        }
    }
    let rows: Vec<Vec<_>> = fitting.iter().map(|line| fields::split(line, separator).collect()).collect();
    let column = |index: usize| Sampled::new(places[index], rows.iter().map(|row| row[index]).collect());
    let mut columns: Vec<_> = (0..width).map(column).collect();
    let is_bytes = as_bytes(&mut columns);
    // After bytes, `01` is a byte too, and not two bits.
    let is_series =
        |column: &Sampled| matches!(column.encoding, Encoding::Number(Number { base: Base::Hex, groups: 2.., .. }));
    let follows_bytes = columns.iter().any(is_series);

    let mut encodings: Vec<_> = columns.iter().map(|column| column.encoding).collect();
    for (encoding, column) in encodings.iter_mut().zip(&columns).filter(|_| reals.is_some()) {
        if column.values.iter().any(|field| !fields::is_single(field) && real::value(field).is_some()) {
            *encoding = Encoding::Real { comma: false };
        }
    }
    let counts = width > 1 && fields::count_up(&columns[0].values);
    if counts {
        encodings[0] = Encoding::Counter;
    }
    let first_row = shape::first_row(sample, separator, &encodings);
    let below = header::Below { separator, places: &places, cells: cutter.cut(fitting[0]).len(), counts };
    let mut above = sample[..first_row].iter().rev().chain(comment);
    let header = above.find_map(|(number, line)| Some((*number, header::names(line, &below, &mut cutter)?)));
    match &header {
        Some((_, names)) => columns.iter_mut().for_each(|column| column.name = names[column.place].clone()),
        None => name_by_labels(&mut columns),
    }

    let roles = roles::assign(&columns, counts, reals.is_some(), job)?;
    let responses: Vec<_> = (0..width).filter(|&index| roles[index] == Role::Response).map(|i| &columns[i]).collect();
    let real = reals.map(|known| real::encoding(&responses, known)).transpose()?;
    let (options, mut narrows, mut skipped) = (job.options, false, Vec::new());
    let mut table = Table {
        separator: (separator != fields::MIXED).then_some(separator.into()),
        header_line: header.as_ref().map(|(number, _)| *number),
        columns: Vec::new(),
        challenge_order: roles::challenge_order(&columns, &roles),
        final_bit: None,
    };
    let has_challenge = roles.contains(&Role::Challenge) || matches!(job.want, Want::Responses { rows: Some(_) });
    let is_told = options.challenge_columns.is_some() && options.response_columns.is_some();
    let names = header.map(|(_, names)| names).unwrap_or_default();
    let mut watches = Vec::new();
    let count = |role: Role| roles.iter().filter(|&&other| other == role).count();
    let counts_by_half = [Role::Challenge, Role::Response].map(count);
    for (index, (column, &role)) in columns.iter().zip(&roles).enumerate() {
        while table.columns.len() < column.place {
            table.columns.push(empty(&names, table.columns.len(), job)?);
        }
        let number = column.place + 1;
        let known = match role {
            Role::Challenge => Known {
                base: options.challenge_base,
                bits: options.stages,
                expected: job.expected_bits(),
                ..Known::default()
            },
            Role::Response => Known {
                base: options.response_base,
                bits: options.response_bits,
                expected: None,
                is_response: true,
                follows_challenge: counts_by_half[1] == 1 && has_challenge,
            },
            _ => Known::default(),
        };
        let siblings = counts_by_half[usize::from(known.is_response)];
        let alone = siblings == 1;
        let share = known.bits.filter(|bits| bits.is_multiple_of(siblings)).and_then(|bits| bits.checked_div(siblings));
        let known = if alone { known } else { Known { bits: None, expected: None, ..known } };
        let Notation { encoding, doubt, rises } = match role {
            Role::Ignored if index == 0 && counts => Encoding::Counter.into(),
            Role::Ignored | Role::Constant | Role::Label => Encoding::Text.into(),
            Role::Response if let Some(real) = real => real.into(),
            Role::Both(_) => column.encoding.into(),
            _ if column.encoding == Encoding::Bit && !(alone && known.base.is_some()) => Encoding::Bit.into(),
            _ if is_bytes && known.base.is_none() && !(alone && known.is_response) => column.encoding.into(),
            _ if is_bytes || follows_bytes && column.encoding.bits() == 2 => {
                notation::of(&column.values, Known { base: known.base.or(Some(Base::Hex)), ..known })
            }
            _ => match notation::of(&column.values, known) {
                // Numbers that do not show their width share the given one equally.
                Notation { doubt: Some(_), .. } if !alone => {
                    notation::of(&column.values, Known { bits: share, ..known })
                }
                notation => notation,
            },
        };
        if let Some(doubt) = doubt {
            return Err(with_bit_alone(doubt.at(&format!("column {number}")), &columns));
        } else if encoding == Encoding::Text && matches!(role, Role::Challenge | Role::Response) {
            let value = excerpt(column.values[0]);
            refuse!(Invalid, "column {number} has `{value}`, which is not bits, hex or an exact whole number");
        } else if role == Role::Response
            && encoding == Encoding::Bit
            && column.name.as_ref().is_some_and(|name| name.stem == "final")
        {
            table.final_bit = Some(table.bits()[1]);
        } else if let (Role::Ignored | Role::Constant, Encoding::Text, Some(name)) = (role, encoding, &column.name) {
            skipped.push(format!("column {number}, `{}`", excerpt(name.text.as_bytes())));
        }
        let name = column.name.as_ref().map(|name| name.text.clone()).filter(|name| !name.is_empty());
        if role == Role::Label || role == Role::Ignored && encoding == Encoding::Text && name.is_some() && !is_told {
            watches.push(Watch::new(name.unwrap_or(number.to_string()), column.place, role == Role::Label));
        }
        narrows |= rises && alone;
        table.columns.push(Column { role, encoding });
    }
    while names.iter().skip(table.columns.len()).any(Option::is_some) {
        table.columns.push(empty(&names, table.columns.len(), job)?);
    }
    let is_padded =
        responses.iter().flat_map(|column| &column.values).any(|value| notation::has_leading_zero(value, Base::Hex));
    Ok(Inferred { table, first_row, skipped, narrows, is_padded, is_marked_real: false, watches })
}

/// A column that is empty in the usual row. What turns up in it later may show that a row is shifted or not valid.
fn empty(names: &[Option<Name>], place: usize, job: Job) -> Result<Column, Problem> {
    let name = names.get(place).and_then(Option::as_ref);
    let is_told = job.options.challenge_columns.is_some() && job.options.response_columns.is_some();
    let (role, encoding) = match name.map(|name| name.kind) {
        _ if is_told => (Role::Ignored, Encoding::Text),
        Some(Kind::Response) if job.wants_challenges() => (Role::Ignored, Encoding::Text),
        Some(Kind::Challenge | Kind::Response) => {
            let name = excerpt(name.map_or("", |name| &name.text).as_bytes());
            refuse!(
                Invalid[Remedy::name_columns().when("it does not matter")],
                "column {}, `{name}`, is empty",
                place + 1
            )
        }
        Some(Kind::Serial) => (Role::Ignored, Encoding::Text),
        Some(Kind::Other) => (Role::Ignored, Encoding::Empty),
        Some(Kind::Condition) | None => (Role::Constant, Encoding::Empty),
    };
    Ok(Column { role, encoding })
}

/// Beside a column of single bits, numbers of no clear width are more likely the counts behind those bits.
fn with_bit_alone(doubt: Problem, columns: &[Sampled]) -> Problem {
    let mut remedies = doubt.remedies();
    let bits: Vec<_> = columns.iter().filter(|column| column.encoding == Encoding::Bit).collect();
    if let ([bit], 3..) = (&bits[..], columns.len()) {
        let alone = Remedy::give(Setting::ResponseColumns).value(bit.place + 1).and(Setting::ResponsesOnly);
        remedies
            .insert(0, alone.when(format!("column {} is the response, and there are no challenges", bit.place + 1)));
    }
    doubt.with(remedies)
}

/// Among columns of hex bytes, one whose sample has only `00` and `01`, or `12`, is a hex byte too.
fn as_bytes(columns: &mut [Sampled]) -> bool {
    let is_byte = |column: &Sampled| {
        matches!(column.encoding, Encoding::Number(Number { base: Base::Hex, groups: 1, bits: 8, .. }))
    };
    let values = || columns.iter().flat_map(|column| &column.values);
    // Sparse bytes such as `01 40 08` have few letters, but no one pads decimal numbers so.
    let is_grid = values().all(|value| value.len() == 2 && fields::is_number(value, Base::Hex))
        && values().any(|value| value[0] == b'0')
        && !values().all(|value| fields::is_number(value, Base::Binary));
    if columns.len() < 3 || !is_grid && 2 * columns.iter().filter(|column| is_byte(column)).count() <= columns.len() {
        return false;
    }
    let bytes = || columns.iter().filter(|column| is_byte(column)).flat_map(|column| &column.values);
    let padded = is_grid || bytes().any(|value| matches!(fields::digits(value, Base::Hex), [b'0', _]));
    let byte = Number { base: Base::Hex, groups: 1, bits: 8, digits: padded.then_some(2), signed: false };
    for column in columns.iter_mut().filter(|column| matches!(column.encoding, Encoding::Number(_))) {
        if !fields::count_up(&column.values)
            && column.values.iter().all(|value| fields::digits(value, Base::Hex).len() <= 2)
        {
            column.encoding = Encoding::Number(byte);
        }
    }
    true
}

/// In a log such as `Challenge: AB CD Response: 1`, a word names the values up to the next.
fn name_by_labels(columns: &mut [Sampled]) {
    let mut label = None;
    for column in columns {
        // `C` is also a hex digit.
        let is_word =
            column.encoding == Encoding::Text || column.values[0].eq_ignore_ascii_case(b"c") && column.values.len() > 2;
        if is_word && column.is_constant() {
            column.encoding = Encoding::Text;
            label = Some(Name::new(&String::from_utf8_lossy(column.values[0]))).filter(|name| name.kind != Kind::Other);
        } else {
            column.name = label.clone();
        }
    }
}
