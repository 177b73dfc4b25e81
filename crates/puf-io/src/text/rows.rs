//! Packing lines by a table.

use std::borrow::Cow;

use puf_core::{Error, MAX_RESPONSE_BITS, MAX_STAGES, Responses};

use super::{
    Encoding, Number, Role, Table, cells::Cells, fields, half::Half, misfit::Misfit, real, run::Run, watch::Watch,
};
use crate::{
    Base, Format, Layout, Problem, ReadOptions, Remedy, Setting, Values, derive, error::grow, job::Contents,
    values::Seen,
};

/// Readings side by side may have so many bits in all.
const MAX_REPEATED_BITS: usize = 1 << 20;

pub(super) struct Rows {
    pub table: Table,
    /// If the other columns are single bits, the challenge's first: the ignored columns that come before them.
    plain_after: Option<usize>,
    run: Option<Run>,
    /// The lines that runs have taken since one last ended early.
    run_lines: usize,
    /// What follows each bit's digit in the first row, and the part of it that the last bit lacks.
    gap: Option<(Vec<u8>, usize)>,
    padded: Vec<u8>,
    /// For each column that must be constant, its first value.
    pub constants: Vec<Vec<u8>>,
    /// Whether a response has a leading zero, so that a shorter one is damaged.
    pub is_padded: bool,
    /// Each with its cell in the last line.
    watches: Vec<(Watch, Vec<u8>)>,
    cutter: Option<Box<Cells>>,
    /// The bits in one reading, if each response column is one.
    reading_bits: Option<usize>,
    challenge: Half,
    response: Half,
    challenges: Vec<u64>,
    responses: Vec<Vec<u64>>,
    /// The columns of real-valued responses, which leave `response` and `responses` empty.
    reals: Vec<Vec<f64>>,
    pub len: usize,
}

impl Rows {
    pub fn new(table: Table, watches: Vec<Watch>, options: &ReadOptions) -> Result<Self, Problem> {
        let [bits, width] = table.bits();
        Error::check_range("the number of challenge bits", bits, 0..=MAX_STAGES + 1).map_err(super::too_wide)?;
        let reading_bits = wide_column_bits(&table).filter(|_| options.columns_as_repeats);
        let most = if reading_bits.is_some() { MAX_REPEATED_BITS } else { MAX_RESPONSE_BITS };
        Error::check_range("the number of response bits", width, 0..=most).map_err(|error| {
            match wide_column_bits(&table) {
                Some(_) => {
                    Problem::from(error)
                        .with([Remedy::give(Setting::ColumnsAsRepeats)
                            .when("each column is a reading of the row's response")])
                }
                None => super::too_wide(error),
            }
        })?;
        let reals = table.columns.iter().filter(|column| matches!(column.encoding, Encoding::Real { .. })).count();
        let width = width - reals;
        let ignored = table.columns.iter().take_while(|column| column.role == Role::Ignored).count();
        let filled =
            table.columns.iter().rposition(|column| column.encoding != Encoding::Empty).map_or(0, |last| last + 1);
        let data = &table.columns[ignored.min(filled)..filled];
        let is_plain = table.separator.is_some()
            && data.iter().all(|column| column.encoding == Encoding::Bit)
            && data.is_sorted_by_key(|column| column.role == Role::Response);
        Ok(Self {
            run: Run::of(&table),
            run_lines: 0,
            plain_after: is_plain.then_some(ignored),
            is_padded: true,
            watches: watches.into_iter().map(|watch| (watch, Vec::new())).collect(),
            cutter: None,
            reading_bits,
            gap: None,
            padded: Vec::new(),
            constants: vec![Vec::new(); table.columns.len()],
            challenge: Half::new(bits),
            response: Half::new(width),
            challenges: Vec::new(),
            responses: vec![Vec::new(); width],
            reals: vec![Vec::new(); reals],
            len: 0,
            table,
        })
    }

    /// Adds a line, or says what is wrong with it.
    #[inline]
    pub fn push(&mut self, line: &[u8]) -> Result<Result<(), Misfit>, Problem> {
        let before = [self.challenge.seen, self.response.seen];
        let is_plain = self.parse_plain(line).is_some();
        let mut parsed = if is_plain { Ok(()) } else { self.parse_fields(line) };
        if parsed.is_ok() && (self.challenge.seen.is_mixed() || self.response.seen.is_mixed()) {
            let means = Remedy::give(Setting::MeanOf).when("each response is the mean of N readings");
            parsed = Err(match self.response.seen.is_mixed() {
                true => Misfit::of_value(Seen::MIXED.into(), vec![means]),
                false => Misfit::damage(Seen::MIXED.into()),
            });
        }
        if parsed.is_err() {
            [self.challenge.seen, self.response.seen] = before;
            self.reals.iter_mut().for_each(|column| column.truncate(self.len));
            return Ok(parsed);
        }
        if let Some(order) = &self.table.challenge_order {
            self.challenge.reorder(order);
        }
        if self.len.is_multiple_of(64) {
            grow(&mut self.challenges, 64 * self.challenge.row().len())?;
            self.responses.iter_mut().try_for_each(|column| grow(column, 1).map(|()| column.push(0)))?;
            self.reals.iter_mut().try_for_each(|column| grow(column, 64))?;
        }
        self.challenges.extend(self.challenge.row().iter().copied());
        for (columns, word) in self.responses.chunks_mut(64).zip(self.response.row()) {
            for (bit, column) in columns.iter_mut().enumerate() {
                column[self.len / 64] |= (word >> bit & 1) << (self.len % 64);
            }
        }
        self.watches.retain_mut(|(watch, cell)| watch.note(cell));
        self.len += 1;
        Ok(Ok(()))
    }

    /// Adds the lines that `text` starts with, if they form a [`Run`]. Gives their number and their bytes.
    #[inline]
    pub fn push_run(&mut self, text: &[u8]) -> Result<(usize, usize), Problem> {
        // A run does not note which values occur, so both halves must have shown that they are written as 0 and 1.
        let run = self.run.filter(|_| self.challenge.seen.zero && self.response.seen.zero);
        let Some(lines) = run.and_then(|run| run.in_text(text)) else { return Ok((0, 0)) };
        // Room is made for no more lines than have fitted so far, or it would take long where few form a run.
        let most = lines.most().min(self.run_lines + 1);
        let (width, responses) = (self.challenge.row().len(), &mut self.responses[0]);
        grow(&mut self.challenges, (most + 64) * width)?;
        grow(responses, most / 64 + 1)?;
        self.challenges.resize((self.len + most) * width, 0);
        responses.resize((self.len + most).div_ceil(64), 0);
        let taken = lines.pack(&mut self.challenges[self.len * width..], responses, self.len);
        self.run_lines = if taken == most { self.run_lines + taken } else { taken };
        self.len += taken;
        self.challenges.truncate(self.len * width);
        responses.truncate(self.len.div_ceil(64));
        Ok((taken, taken * lines.stride))
    }

    /// The quick ways, for a line of single bits that are all spelled alike.
    #[inline]
    fn parse_plain(&mut self, mut line: &[u8]) -> Option<()> {
        let (ignored, separator) = (self.plain_after?, self.table.separator_byte());
        for (at, column) in self.table.columns[..ignored].iter().enumerate() {
            let (field, rest) = line.split_at(line.iter().position(|&byte| byte == separator)?);
            (field.first()?.is_ascii_digit() && self.challenge.put_field(field, column.encoding)).then_some(())?;
            if let Some((_, cell)) = self.watches.iter_mut().find(|(watch, _)| watch.labels.column == at + 1) {
                field.clone_into(cell);
            }
            line = &rest[1 + rest[1..].iter().take_while(|&&byte| byte == b' ').count()..];
        }
        let line = line.strip_suffix(&[separator]).unwrap_or(line);
        if line.len() + 1 == 2 * (self.challenge.bits + self.response.bits) {
            let (challenge, response) = line.split_at(line.len().min(2 * self.challenge.bits));
            (self.challenge.put_plain(challenge, separator) && self.response.put_plain(response, separator))
                .then_some(())?;
            self.challenge.note_zeros();
            self.response.note_zeros();
            return Some(());
        }
        if self.len == 0 {
            self.gap = gap(line, separator);
        }
        let (gap, lacking) = self.gap.as_ref()?;
        self.padded.clear();
        [line, &gap[gap.len() - lacking..], &[0; 8]].iter().for_each(|part| self.padded.extend_from_slice(part));
        let middle = self.challenge.put_signed(&self.padded, 0, gap)?;
        (self.response.put_signed(&self.padded, middle, gap)? + 8 == self.padded.len()).then_some(())
    }

    fn parse_fields(&mut self, line: &[u8]) -> Result<(), Misfit> {
        // Most tables have neither empty cells nor quotes within quotes, and need no more than a search for separators.
        if self.parse_cells(fields::pieces(line, self.table.separator_byte())).is_ok() {
            return Ok(());
        }
        self.reals.iter_mut().for_each(|column| column.truncate(self.len));
        let mut cutter = self.cutter.take().unwrap_or_else(|| Box::new(Cells::new(self.table.separator_byte())));
        let cells = cutter.cut(line);
        let parsed = self.parse_cells(cells.iter().copied()).map_err(|at| Misfit::explain(self, line, cells, at));
        self.cutter = Some(cutter);
        parsed
    }

    /// Fails with the first column whose cell does not fit, or with none if there are too many cells.
    #[inline]
    fn parse_cells<'a>(&mut self, mut row: impl Iterator<Item = &'a [u8]>) -> Result<(), Option<usize>> {
        self.challenge.clear();
        self.response.clear();
        let (mut reals, mut watched) = (self.reals.iter_mut(), self.watches.iter_mut().peekable());
        for (at, (column, constant)) in self.table.columns.iter().zip(&mut self.constants).enumerate() {
            let field = row.next().unwrap_or_default();
            if let Some((_, cell)) = watched.next_if(|(watch, _)| watch.labels.column == at + 1) {
                field.clone_into(cell);
            }
            let fits = match column.role {
                Role::Challenge | Role::Ignored => self.challenge.put_field(field, column.encoding),
                Role::Response if let Encoding::Real { comma } = column.encoding => {
                    reals.next().zip(real::parse(field, comma)).map(|(column, value)| column.push(value)).is_some()
                }
                Role::Response => self.response.put_field(field, column.encoding),
                Role::Both(first) => bit_string(field, column.encoding).is_some_and(|digits| {
                    self.challenge.put_bit_string(&digits[..first]) && self.response.put_bit_string(&digits[first..])
                }),
                Role::Label => !field.is_empty(),
                Role::Constant if column.encoding == Encoding::Empty => field.is_empty(),
                Role::Constant => {
                    if self.len == 0 {
                        *constant = field.to_vec();
                    }
                    constant.eq_ignore_ascii_case(field)
                }
            };
            if !fits {
                return Err(Some(at));
            }
        }
        if row.all(<[u8]>::is_empty) { Ok(()) } else { Err(None) }
    }

    /// With `narrows`, the leading zeros that all challenges have are no stages.
    pub fn finish(mut self, narrows: bool, options: &ReadOptions) -> puf_core::Result<Contents> {
        let is_hex = |encoding| matches!(encoding, Encoding::Number(number) if number.base == Base::Hex);
        let has_hex = self.table.columns.iter().any(|column| is_hex(column.encoding));
        let mut layout = Layout::new(if has_hex { Format::Hex } else { Format::Csv });
        // A half of nothing but 1 is taken to be written like the other half.
        let response_values = self.response.seen.values(options);
        layout.challenge_values = self.challenge.seen.values(options).or(response_values).unwrap_or(Values::ZeroOne);
        layout.response_values = response_values.unwrap_or(layout.challenge_values);
        let bits = self.challenge.bits;
        let mut challenges =
            (bits > 0).then(|| layout.challenge_values.challenges(bits, self.challenges)).transpose()?;
        if let Some(wide) = challenges.as_mut().filter(|_| narrows) {
            let zeros = wide.rows().map(|row| row[0]).fold(0, |any, word| any | word).trailing_zeros().min(63) as usize;
            *wide = derive::window(wide, zeros, bits - zeros)?;
            let column = self.table.columns.iter_mut().find(|column| column.role == Role::Challenge);
            if let Some(Encoding::Number(number)) = column.map(|column| &mut column.encoding) {
                number.bits -= zeros;
            }
        }
        let columns: Vec<_> =
            self.responses.into_iter().map(|words| layout.response_values.column(words, self.len)).collect();
        layout.facts.has_folded_repeats = self.reading_bits.is_some();
        let responses = match self.reading_bits {
            Some(width) => Some(derive::fold(&columns, width)?),
            None if !columns.is_empty() => {
                Some(Responses::from_columns(columns)?.with_final_bit(self.table.final_bit)?)
            }
            None if !self.reals.is_empty() => Some(Responses::from_reals(self.reals)?),
            None => None,
        };
        layout.table = Some(self.table);
        let labels = self.watches.into_iter().map(|(watch, _)| watch.labels).collect();
        Ok(Contents { labels, ..Contents::new(challenges, responses, layout) })
    }
}

/// The bits of a field of bits or of hex, as digits, if there are as many as `encoding` says.
fn bit_string(field: &[u8], encoding: Encoding) -> Option<Cow<'_, [u8]>> {
    let digits = match encoding {
        Encoding::Number(Number { base: Base::Hex, .. }) => {
            let mut bits = Vec::with_capacity(encoding.bits());
            for &digit in fields::groups(field).flat_map(|group| fields::digits(group, Base::Hex)) {
                let value = char::from(digit).to_digit(16)? as u8;
                bits.extend([3, 2, 1, 0].map(|bit| b'0' + (value >> bit & 1)));
            }
            Cow::Owned(bits)
        }
        _ => Cow::Borrowed(fields::digits(field, Base::Binary)),
    };
    (digits.len() == encoding.bits()).then_some(digits)
}

/// The bits in each response column, if there are several columns, all alike and wider than a byte.
fn wide_column_bits(table: &Table) -> Option<usize> {
    let responses = table.columns.iter().filter(|column| column.role == Role::Response);
    let bits: Vec<_> = responses.map(|column| column.encoding.bits()).collect();
    (bits.len() > 1 && bits[0] > 8 && bits.iter().all(|&other| other == bits[0])).then(|| bits[0])
}

/// What stands between the first two digits that are bits, and how much of it is separator and padding.
fn gap(line: &[u8], separator: u8) -> Option<(Vec<u8>, usize)> {
    let rest = line.strip_prefix(b"-").unwrap_or(line).get(1..)?;
    let tail = rest.iter().position(|&byte| byte == separator)?;
    let lacking = 1 + rest[tail + 1..].iter().take_while(|&&byte| byte == b' ').count();
    let is_bit = |digit: u8| fields::bit(&[&[b'0' + digit], &rest[..tail]].concat()) == Some(digit as i8);
    (is_bit(0) && is_bit(1)).then(|| (rest[..tail + lacking].to_vec(), lacking))
}
