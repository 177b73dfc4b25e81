//! Packing the fields of one row.

use puf_core::MAX_STAGES;

use super::{Encoding, Number, fields, notation::MAX_DIGITS};
use crate::{Base, values::Seen};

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
pub(super) struct Half {
    words: Vec<u64>,
    pub bits: usize,
    filled: usize,
    pub seen: Seen,
    scratch: Vec<u64>,
}

impl Half {
    pub fn new(bits: usize) -> Self {
        Self { words: vec![0; bits.div_ceil(64) + 1], bits, filled: 0, seen: Seen::default(), scratch: Vec::new() }
    }

    #[inline]
    pub fn clear(&mut self) {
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

    #[inline]
    fn put_bit(&mut self, field: &[u8]) -> bool {
        fields::bit(field).is_some_and(|value| {
            self.seen.zero |= value == 0;
            self.seen.minus |= value < 0;
            self.put(u64::from(value == 1), 1);
            true
        })
    }

    /// Adds a field, and tells whether it had the encoding.
    #[inline]
    pub fn put_field(&mut self, field: &[u8], encoding: Encoding) -> bool {
        let mut series = |count: usize, put: &dyn Fn(&mut Self, &[u8]) -> bool| {
            let mut groups = fields::groups(field);
            (0..count).all(|_| groups.next().is_some_and(|group| put(self, group))) && groups.next().is_none()
        };
        match encoding {
            Encoding::Bit => self.put_bit(field),
            Encoding::Flag => fields::flag(field).is_some_and(|one| self.put_bit(if one { b"1" } else { b"0" })),
            Encoding::BitList(bits) => series(bits, &Self::put_bit),
            Encoding::Number(number @ Number { groups: 1, .. }) => self.put_number(field, number),
            Encoding::Number(number) => series(number.groups, &|half, group| half.put_number(group, number)),
            Encoding::Counter => !field.is_empty() && field.iter().all(u8::is_ascii_digit),
            Encoding::Real { .. } => false,
            Encoding::Text => true,
            Encoding::Empty => !fields::is_single(field),
        }
    }

    #[inline]
    fn put_number(&mut self, field: &[u8], number: Number) -> bool {
        // Digits of the right length have no room for a prefix.
        let digits = if number.digits == Some(field.len()) && number.base == Base::Hex {
            field
        } else {
            fields::digits(field, number.base)
        };
        match number.base {
            _ if number.digits.is_some_and(|length| length != digits.len()) => false,
            Base::Binary if digits.len() == number.bits => self.put_bit_string(digits),
            Base::Hex if 4 * digits.len() == number.bits => {
                self.put_digits::<4>(digits, |byte| NIBBLES[usize::from(byte)])
            }
            _ => digits.len() <= MAX_DIGITS && fields::is_number(field, number.base) && self.put_value(field, number),
        }
    }

    pub fn put_bit_string(&mut self, digits: &[u8]) -> bool {
        const LOW: u64 = 0x0101_0101_0101_0101;
        let (eights, rest) = digits.as_chunks::<8>();
        let mut wrong = 0;
        for eights in eights.chunks(8) {
            let word = eights.iter().rfold(0, |word, eight| {
                let eight = u64::from_le_bytes(*eight) ^ (LOW * u64::from(b'0'));
                wrong |= eight & !LOW;
                // The product gathers the lowest bit of each byte into the top byte.
                word << 8 | eight.wrapping_mul(0x0102_0408_1020_4080) >> 56
            });
            self.put(word, 8 * eights.len());
        }
        self.put_digits::<1>(rest, |byte| byte ^ b'0') && wrong == 0
    }

    /// Adds a number whose digits do not map straight to its bits.
    fn put_value(&mut self, field: &[u8], number: Number) -> bool {
        let mut words = std::mem::take(&mut self.scratch);
        fields::magnitude(field, number.base, &mut words);
        let negative = field[0] == b'-';
        let fits = fields::bit_length(&words) <= number.bits && (number.signed || !negative);
        words.resize(number.bits.div_ceil(64), 0);
        let mut carry = true;
        words.iter_mut().filter(|_| negative).for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
        for (index, word) in words.iter().enumerate().rev() {
            let count = (number.bits - 64 * index).min(64);
            self.put(word.reverse_bits() >> (64 - count), count);
        }
        (self.scratch, self.seen.zero) = (words, true);
        fits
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
    pub fn put_plain(&mut self, text: &[u8], separator: u8) -> bool {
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
    pub fn note_zeros(&mut self) {
        if !self.seen.zero {
            self.seen.zero = self.row().iter().map(|word| word.count_ones() as usize).sum::<usize>() < self.bits;
        }
    }

    /// Adds the bits of text such as `-1.0, 1.0, `, from `at` on, where `gap` follows each digit. Gives the place after
    /// them, if the text was just that. It must end in eight spare bytes.
    pub fn put_signed(&mut self, text: &[u8], mut at: usize, gap: &[u8]) -> Option<usize> {
        let (near, far) = gap.split_at(gap.len().min(6));
        let zero = near.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)) << 8 | u64::from(b'0');
        let (mask, mut wrong) = (u64::MAX >> (56 - 8 * near.len()) & !1, 0);
        let mut seen = self.seen;
        for (index, word) in self.words[..self.bits.div_ceil(64)].iter_mut().enumerate() {
            let (count, mut digits, mut signs) = ((self.bits - 64 * index).min(64), 0, 0);
            for bit in 0..count {
                // No branch depends on the sign, which is as random as the bits.
                let eight = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
                let minus = u64::from(eight as u8 == b'-');
                let field = eight >> (8 * minus);
                wrong |= (field ^ zero) & mask;
                (digits, signs) = (digits | (field & 1) << bit, signs | minus << bit);
                at += minus as usize + 1 + gap.len();
                if !far.is_empty() && text.get(at - far.len()..at)? != far {
                    return None;
                }
            }
            seen.zero |= digits != u64::MAX >> (64 - count);
            seen.minus |= digits & signs != 0;
            *word = digits & !signs;
        }
        (wrong == 0).then(|| self.seen = seen).map(|()| at)
    }

    pub fn reorder(&mut self, order: &[usize]) {
        let mut written = [0; MAX_STAGES / 64 + 1];
        written[..self.row().len()].copy_from_slice(self.row());
        self.clear();
        order.iter().for_each(|&place| self.put(written[place / 64] >> (place % 64) & 1, 1));
    }

    pub fn row(&self) -> &[u64] {
        &self.words[..self.words.len() - 1]
    }
}
