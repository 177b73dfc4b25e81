//! The quickest way through a table: many lines at a time, where each is spelled exactly like the last.
//!
//! Such a line is a challenge of a fixed length, the separator, one bit and the line's end, so nothing has to be
//! searched for. The first line that is anything else ends the run, and is left to [`Rows`](super::rows::Rows).

use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u16x8, u16x32, u64x2};

use super::{Column, Encoding, Number, Role, Table};
use crate::Base;

/// The text of 64 challenge bits is loaded whole, even if fewer are left. This is the longest.
const WINDOW_BYTES: usize = 128;
type Window = [u8; WINDOW_BYTES];

const HEX_PREFIX: &[u8; 2] = b"0x";

#[derive(Clone, Copy)]
enum Spelling {
    /// `0,1,1`
    Cells,
    /// `011`
    Binary,
    /// `C7BE` or `0xC7BE`
    Hex,
}

/// What every line of a run looks like.
#[derive(Clone, Copy)]
pub(super) struct Run {
    spelling: Spelling,
    stages: usize,
    separator: u8,
    /// The bytes of the challenge.
    length: usize,
}

impl Run {
    /// The run that lines of this table may form.
    pub fn of(table: &Table) -> Option<Self> {
        let [challenge @ .., Column { role: Role::Response, encoding: Encoding::Bit }] = &table.columns[..] else {
            return None;
        };
        let is_cell = |column: &Column| column.role == Role::Challenge && column.encoding == Encoding::Bit;
        let (spelling, length) = match *challenge {
            [Column { role: Role::Challenge, encoding: Encoding::Number(number) }] => match number {
                Number { base: Base::Binary, groups: 1, bits, digits: Some(digits), .. } if bits == digits => {
                    (Spelling::Binary, digits)
                }
                Number { base: Base::Hex, groups: 1, bits, digits: Some(digits), .. } if bits == 4 * digits => {
                    (Spelling::Hex, digits)
                }
                _ => return None,
            },
            [_, ..] if challenge.iter().all(is_cell) => (Spelling::Cells, 2 * challenge.len() - 1),
            _ => return None,
        };
        let is_plain = table.separator.is_some() && table.challenge_order.is_none();
        is_plain.then(|| Self { spelling, stages: table.bits()[0], separator: table.separator_byte(), length })
    }

    /// The lines of `text`, if the first is as long as those of a run.
    pub fn in_text(self, text: &[u8]) -> Option<RunLines<'_>> {
        let has_prefix = matches!(self.spelling, Spelling::Hex) && text.starts_with(HEX_PREFIX);
        let prefix = if has_prefix { HEX_PREFIX.len() } else { 0 };
        let end = prefix + self.length + 2;
        let ending: &[u8] = [&b"\n"[..], b"\r\n"]
            .into_iter()
            .find(|ending| text.get(end..).is_some_and(|rest| rest.starts_with(ending)))?;
        Some(RunLines { run: self, text, prefix, ending, stride: end + ending.len() })
    }
}

/// Text that may start with a run.
pub(super) struct RunLines<'a> {
    run: Run,
    text: &'a [u8],
    /// The bytes before each challenge.
    prefix: usize,
    ending: &'static [u8],
    /// The bytes of a line.
    pub stride: usize,
}

impl RunLines<'_> {
    /// The most lines that can be packed.
    pub fn most(&self) -> usize {
        self.text.len().saturating_sub(WINDOW_BYTES) / self.stride
    }

    /// Fills `challenges` while the lines fit, and gives their number. Their responses are added to `responses`, from
    /// bit `first` on.
    pub fn pack(&self, challenges: &mut [u64], responses: &mut [u64], first: usize) -> usize {
        let output = (challenges, responses, first);
        puf_core::with_simd!(simd => match self.run.spelling {
            Spelling::Cells => self.pack_by(output, 128, #[inline(always)] |text| cells(simd, text, self.run.separator)),
            Spelling::Binary => self.pack_by(output, 64, #[inline(always)] |text| binary(simd, text)),
            Spelling::Hex => self.pack_by(output, 16, #[inline(always)] |text| hex(simd, text)),
        })
    }

    /// `read` gives the 64 bits that `word_bytes` of text spell, and the number of sound ones at their start.
    #[inline(always)]
    fn pack_by(
        &self,
        (challenges, responses, first): (&mut [u64], &mut [u64], usize),
        word_bytes: usize,
        read: impl Fn(&Window) -> (u64, u32),
    ) -> usize {
        let Run { stages, separator, length, .. } = self.run;
        let width = stages.div_ceil(64);
        // What follows the challenge, as the bytes of a number. The mask leaves out the response and the next line.
        let tail = u32::from_le_bytes([separator, b'0', self.ending[0], b'\n']);
        let tail_mask = u32::MAX >> (8 * (2 - self.ending.len())) & !(1 << 8);
        for (row, challenge) in challenges.chunks_exact_mut(width).enumerate() {
            let (prefix, line) = self.text[row * self.stride..].split_at(self.prefix);
            let Some(found) = line[length..].first_chunk().copied().map(u32::from_le_bytes) else { return row };
            let mut is_sound = (found ^ tail) & tail_mask == 0 && (prefix.is_empty() || prefix == HEX_PREFIX);
            for (index, word) in challenge.iter_mut().enumerate() {
                let Some(window) = line[index * word_bytes..].first_chunk() else { return row };
                // Through `map`, this call would not be inlined, and would lose the SIMD level.
                let (bits, sound) = read(window);
                let used = (stages - 64 * index).min(64) as u32;
                is_sound &= sound >= used;
                *word = bits & u64::MAX >> (64 - used);
            }
            if !is_sound {
                return row;
            }
            responses[(first + row) / 64] |= u64::from(found >> 8 & 1) << ((first + row) % 64);
        }
        challenges.len() / width
    }
}

#[inline(always)]
fn cells<S: Simd>(simd: S, window: &Window, separator: u8) -> (u64, u32) {
    let one = u16::from_le_bytes([b'1', separator]);
    let (mut ones, mut sound) = (0, 0);
    for half in [1, 0] {
        let cells: u16x32<S> = u8x64::from_slice(simd, &window[64 * half..][..64]).bitcast();
        ones = ones << 32 | cells.simd_eq(one).to_bitmask();
        sound = sound << 32 | (cells | 1).simd_eq(one).to_bitmask();
    }
    (ones, sound.trailing_ones())
}

#[inline(always)]
fn binary<S: Simd>(simd: S, window: &Window) -> (u64, u32) {
    let digits = u8x64::from_slice(simd, &window[..64]);
    (digits.simd_eq(b'1').to_bitmask(), (digits | 1).simd_eq(b'1').to_bitmask().trailing_ones())
}

#[inline(always)]
fn hex<S: Simd>(simd: S, window: &Window) -> (u64, u32) {
    /// Each digit's value with its bits mirrored, since the leftmost is the first.
    const MIRRORED: [u8; 16] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
    let text = u8x16::from_slice(simd, &window[..16]);
    let (digits, letters) = (text - b'0', (text | b' ') - b'a');
    let is_digit = digits.simd_lt(10);
    let sound = (is_digit | letters.simd_lt(6)).to_bitmask();
    let values = is_digit.select(digits, letters + 10) & 15;
    let pairs: u16x8<S> = u8x16::from_slice(simd, &MIRRORED).swizzle_dyn_within_blocks(values).bitcast();
    let bytes: u8x16<S> = (pairs | pairs >> 4).bitcast();
    let words: u64x2<S> = bytes.unzip_low(bytes).bitcast();
    (words[0], 4 * sound.trailing_ones())
}
