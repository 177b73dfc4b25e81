//! Responses without challenges, as one long string of bits.

use std::io::Read;

use puf_core::{Bits, Responses};

use crate::{Format, Layout, Problem, ReadOptions, Result, Values, error::refuse, job::Contents, values::Seen};

/// Raw bytes and dumps are held in memory whole.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// Reads raw bytes: eight bits each, the highest first, unless every byte is 0 or 1, or every byte is +1 or -1.
pub(crate) fn read_bytes(source: &mut dyn Read, expected: u64, options: &ReadOptions) -> Result<Contents, Problem> {
    let mut bytes = Vec::new();
    if expected <= MAX_BYTES as u64 {
        // One call reads it all, where `read_to_end` would feel its way with several.
        bytes.resize(expected as usize + 1, 0);
        let first = source.read(&mut bytes)?;
        bytes.truncate(first);
        source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > MAX_BYTES as u64 {
        refuse!(Invalid, "it is larger than {} MiB, the limit for raw bytes; split it", MAX_BYTES >> 20);
    }
    let mut layout = Layout::new(Format::Raw);
    let is_all = |pair: [u8; 2]| bytes.iter().all(|byte| pair.contains(byte)) && bytes.contains(&1);
    let seen = Seen { zero: is_all([0, 1]), minus: is_all([0xff, 1]) };
    let bits = match seen.values(options).filter(|_| !seen.is_mixed()) {
        Some(values) => {
            layout.parts.push("a byte for each bit".into());
            (layout.challenge_values, layout.response_values) = (values, values);
            values.column(puf_core::pack(bytes.iter().map(|&byte| byte == 1)).into_vec(), bytes.len())
        }
        None => {
            layout.parts.push("8 bits in a byte, the highest first".into());
            unpack(&bytes)
        }
    };
    Ok(Contents::of_responses(bits.into(), layout))
}

/// The bits of some bytes, the highest of each first.
pub(crate) fn unpack(bytes: &[u8]) -> Bits {
    let (eights, rest) = bytes.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    let mut words = vec![0; eights.len() + 1];
    puf_core::with_simd!(_ => for (word, eight) in words.iter_mut().zip(eights) {
        *word = u64::from_be_bytes(*eight).reverse_bits();
    });
    words[eights.len()] = u64::from_be_bytes(last).reverse_bits();
    Values::ZeroOne.column(words, 8 * bytes.len())
}

/// The bits of the columns of some [`Responses`] as one string, row after row.
pub fn row_after_row(columns: &[Bits]) -> Bits {
    if let [only] = columns {
        // This is several times quicker than cloning the bits.
        return Values::ZeroOne.column(only.as_raw_slice().to_vec(), only.len());
    }
    let (rows, width) = (columns.first().map_or(0, Bits::len), columns.len());
    let mut words = vec![0; rows.div_ceil(64) * width + 1];
    for (block, (group, columns)) in
        (0..rows.div_ceil(64)).flat_map(|block| columns.chunks(64).enumerate().map(move |group| (block, group)))
    {
        let mut tile = [0; 64];
        tile.iter_mut()
            .zip(columns)
            .for_each(|(word, column)| *word = column.as_raw_slice().get(block).copied().unwrap_or(0));
        puf_core::transpose(&mut tile);
        for (row, bits) in (64 * block..rows).zip(tile) {
            let at = row * width + 64 * group;
            words[at / 64] |= bits << (at % 64);
            words[at / 64 + 1] |= bits >> 1 >> (63 - at % 64);
        }
    }
    Values::ZeroOne.column(words, rows * width)
}

/// The values of all rows in one column, row after row.
pub(crate) fn flatten(responses: &Responses) -> Result<Responses, Problem> {
    let cells = || (0..responses.len()).flat_map(|row| (0..responses.width()).map(move |column| (row, column)));
    if responses.counts().is_some() {
        refuse!(Invalid, "its rows have repeats of their own, so they are not single readings");
    }
    Ok(match responses.reals() {
        Some(columns) => Responses::from_reals(vec![cells().map(|(row, column)| columns[column][row]).collect()])?,
        None => row_after_row(responses.bits()?).into(),
    })
}
