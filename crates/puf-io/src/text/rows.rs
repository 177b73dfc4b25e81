//! Packing lines by a table.

use puf_core::{Challenges, Error, MAX_RESPONSE_BITS, MAX_STAGES, Responses};

use super::{Encoding, Role, Table, fields};
use crate::{Format, Layout, Values, error::excerpt, values::Seen};

/// The value of each hex digit with its bits mirrored, since the leftmost is the first; 16 for any other byte.
const NIBBLES: [u8; 256] = {
    let mut table = [16; 256];
    let mut byte = 0;
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = (digit as u8).reverse_bits() >> 4;
        }
        byte += 1;
    }
    table
};

/// One row's challenge, or its response, as it is put together.
struct Half {
    words: Vec<u64>,
    bits: usize,
    filled: usize,
    seen: Seen,
}

impl Half {
    fn new(bits: usize) -> Self {
        Self { words: vec![0; bits.div_ceil(64) + 1], bits, filled: 0, seen: Seen::default() }
    }

    fn clear(&mut self) {
        self.words[0] = 0;
        self.filled = 0;
    }

    /// Adds from 1 to 64 bits.
    #[inline]
    fn put(&mut self, bits: u64, count: usize) {
        let (word, shift) = (self.filled / 64, self.filled % 64);
        self.words[word] |= bits << shift;
        self.words[word + 1] = bits >> 1 >> (63 - shift);
        self.filled += count;
    }

    /// Adds a field, and tells whether it had the encoding.
    #[inline]
    fn put_field(&mut self, field: &[u8], encoding: Encoding) -> bool {
        match encoding {
            Encoding::Bit => fields::bit(field).is_some_and(|value| {
                self.seen.zero |= value == 0;
                self.seen.minus |= value < 0;
                self.put(u64::from(value == 1), 1);
                true
            }),
            Encoding::BitString(bits) => field.len() == bits && self.put_digits::<1>(field, |byte| byte ^ b'0'),
            Encoding::Hex(digits) => {
                let field = fields::hex_digits(field);
                field.len() == digits && self.put_digits::<4>(field, |byte| NIBBLES[usize::from(byte)])
            }
            Encoding::Counter => field.iter().all(u8::is_ascii_digit),
        }
    }

    fn put_digits<const BITS: usize>(&mut self, digits: &[u8], value: impl Fn(u8) -> u8) -> bool {
        self.seen.zero = true;
        let mut all = 0;
        for digits in digits.chunks(64 / BITS) {
            let values = digits.iter().map(|&byte| value(byte)).inspect(|value| all |= value);
            let word = values.rfold(0, |word, value| word << BITS | u64::from(value));
            self.put(word, BITS * digits.len());
        }
        all >> BITS == 0
    }

    /// Adds the bits of text such as `0,1,1`, four at a time, and tells whether it was just that.
    #[inline]
    fn put_plain(&mut self, text: &[u8], separator: u8) -> bool {
        const LOW: u64 = 0x0001_0001_0001_0001;
        let zeros = u16::from_le_bytes([b'0', separator]);
        let mut wrong = 0;
        for (word, text) in self.words.iter_mut().zip(text.chunks(128)) {
            let (fours, rest) = text.as_chunks::<8>();
            let last = rest
                .iter()
                .enumerate()
                .fold(0, |last, (i, byte)| last | u64::from(byte ^ zeros.to_le_bytes()[i % 2]) << (8 * i));
            // The product gathers the four low bits into the top four.
            let mut gather = |four: u64| {
                wrong |= four & !LOW;
                four.wrapping_mul(0x1000_2000_4000_8000) >> 60
            };
            let top = gather(last);
            *word = fours
                .iter()
                .rfold(top, |word, four| word << 4 | gather(u64::from_le_bytes(*four) ^ (LOW * u64::from(zeros))));
        }
        wrong == 0
    }

    /// Notes the zeros of a row that [`Self::put_plain`] accepted.
    fn note_zeros(&mut self) {
        if !self.seen.zero {
            self.seen.zero = self.row().iter().map(|word| word.count_ones() as usize).sum::<usize>() < self.bits;
        }
    }

    fn reorder(&mut self, order: &[usize]) {
        let mut written = [0; MAX_STAGES / 64 + 1];
        written[..self.row().len()].copy_from_slice(self.row());
        self.clear();
        order.iter().for_each(|&place| self.put(written[place / 64] >> (place % 64) & 1, 1));
    }

    fn row(&self) -> &[u64] {
        &self.words[..self.words.len() - 1]
    }
}

pub(super) struct Rows {
    table: Table,
    /// Whether the columns are single bits, the challenge's first.
    is_plain: bool,
    challenge: Half,
    response: Half,
    challenges: Vec<u64>,
    responses: Vec<Vec<u64>>,
    len: usize,
}

impl Rows {
    pub fn new(table: Table) -> puf_core::Result<Self> {
        let bits = Error::check_range("the number of challenge bits", table.bits(Role::Challenge), 1..=MAX_STAGES + 1)?;
        let width =
            Error::check_range("the number of response bits", table.bits(Role::Response), 0..=MAX_RESPONSE_BITS)?;
        let is_plain = table.columns.iter().all(|column| column.encoding == Encoding::Bit)
            && table.columns.is_sorted_by_key(|column| column.role == Role::Response);
        let (challenge, response, responses) = (Half::new(bits), Half::new(width), vec![Vec::new(); width]);
        Ok(Self { table, is_plain, challenge, response, challenges: Vec::new(), responses, len: 0 })
    }

    /// Adds a line, or says what is wrong with it.
    pub fn push(&mut self, line: &[u8]) -> Result<(), String> {
        if !self.parse_plain(line) {
            self.parse_fields(line)?;
        }
        if let Some(order) = &self.table.challenge_order {
            self.challenge.reorder(order);
        }
        if self.challenge.seen.is_mixed() || self.response.seen.is_mixed() {
            return Err(Seen::MIXED.into());
        }
        self.challenges.extend(self.challenge.row().iter().copied());
        for (bit, column) in self.responses.iter_mut().enumerate() {
            if self.len.is_multiple_of(64) {
                column.push(0);
            }
            column[self.len / 64] |= (self.response.words[bit / 64] >> (bit % 64) & 1) << (self.len % 64);
        }
        self.len += 1;
        Ok(())
    }

    /// The quick way, for a line of nothing but 0, 1 and single separators.
    fn parse_plain(&mut self, line: &[u8]) -> bool {
        let separator = self.table.separator as u8;
        let line = line.strip_suffix(&[separator]).unwrap_or(line);
        if !self.is_plain || line.len() + 1 != 2 * self.table.columns.len() {
            return false;
        }
        let (challenge, response) = line.split_at(line.len().min(2 * self.challenge.bits));
        let fits = self.challenge.put_plain(challenge, separator) && self.response.put_plain(response, separator);
        if fits {
            self.challenge.note_zeros();
            self.response.note_zeros();
        }
        fits
    }

    fn parse_fields(&mut self, line: &[u8]) -> Result<(), String> {
        self.challenge.clear();
        self.response.clear();
        let (columns, separator) = (&self.table.columns, self.table.separator as u8);
        let mut row = fields::split(line, separator);
        let misfit = columns.iter().position(|column| {
            let half = if column.role == Role::Response { &mut self.response } else { &mut self.challenge };
            !row.next().is_some_and(|field| half.put_field(field, column.encoding))
        });
        if misfit.is_none() && row.next().is_none() {
            return Ok(());
        }
        let row: Vec<_> = fields::split(line, separator).collect();
        Err(match misfit.filter(|_| row.len() == columns.len()) {
            Some(at) => format!("column {} is `{}`, which is not {}", at + 1, excerpt(row[at]), columns[at].encoding),
            None => format!(
                "expected {} values like the other rows, found {} in `{}`",
                columns.len(),
                row.len(),
                excerpt(line)
            ),
        })
    }

    pub fn finish(self) -> puf_core::Result<(Challenges, Option<Responses>, Layout)> {
        let is_hex = self.table.columns.iter().any(|column| matches!(column.encoding, Encoding::Hex(_)));
        let mut layout = Layout::new(if is_hex { Format::Hex } else { Format::Csv });
        // A half of nothing but 1 is taken to be written like the other half.
        let response_values = self.response.seen.values();
        layout.challenge_values = self.challenge.seen.values().or(response_values).unwrap_or(Values::ZeroOne);
        layout.response_values = response_values.unwrap_or(layout.challenge_values);
        let challenges = layout.challenge_values.challenges(self.challenge.bits, self.challenges)?;
        let columns: Vec<_> =
            self.responses.into_iter().map(|words| layout.response_values.column(words, self.len)).collect();
        let responses =
            (!columns.is_empty()).then(|| Responses::from_columns(columns)?.with_final_bit(self.table.final_bit));
        layout.table = Some(self.table);
        Ok((challenges, responses.transpose()?, layout))
    }
}
