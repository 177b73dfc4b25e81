//! Reading the same challenges more than once: for votes, and to recognise a device.

use std::path::Path;

use puf_core::{Bits, Counts, CrpSet, Responses};
use puf_metrics::percentage;

use crate::{Batch, Board, Error, Result};

/// The stored CRPs that are read again before a file is resumed.
const SAMPLE_ROWS: usize = 1024;
/// The share of responses that temperature and supply may have changed since then.
const DRIFT: f64 = 0.02;

/// Reads the whole batch `repeats` times, and reports the passes done after each.
pub(super) fn repeated(
    board: &mut dyn Board,
    batch: &Batch,
    repeats: u32,
    mut report: impl FnMut(u32),
) -> Result<Responses> {
    let first = board.read(batch)?;
    report(1);
    if repeats == 1 {
        return Ok(first);
    }
    let mut ones = vec![vec![0; first.len()]; first.width()];
    let mut count = |reading: &[Bits]| {
        for (ones, bits) in ones.iter_mut().zip(reading) {
            for (ones, word) in ones.chunks_mut(64).zip(bits.as_raw_slice()) {
                ones.iter_mut().enumerate().for_each(|(i, count)| *count += (word >> i & 1) as u32);
            }
        }
    };
    count(first.bits()?);
    for pass in 2..=repeats {
        count(board.read(batch)?.bits()?);
        report(pass);
    }
    let counts = Counts { trials: vec![repeats; first.len()], ones };
    Ok(Responses::from_counts(counts, first.bits()?.to_vec())?.with_final_bit(first.final_bit())?)
}

/// Refuses a board that is not the one whose CRPs are stored at `path`.
///
/// Some boards have no name, up to 32 chips share a device DNA, and a design that is routed anew keeps its name. So the
/// PUF is its own proof.
pub(super) fn check_same_device(board: &mut dyn Board, stored: &CrpSet, path: &Path) -> Result<()> {
    let sample = stored.select(0..stored.len().min(SAMPLE_ROWS))?;
    let batch = Batch::listed(sample.challenges().clone());
    let Some(change) = change(sample.responses(), &board.read(&batch)?, &board.read(&batch)?)? else { return Ok(()) };
    let cause = format!("the file holds another device: {change}; connect the first board, or choose another name");
    Err(Error::Unsuitable { path: path.into(), cause })
}

/// Says how two new readings differ from `earlier` ones, if that is by more than they differ from each other.
pub(crate) fn change(earlier: &Responses, first: &Responses, second: &Responses) -> Result<Option<String>> {
    let rows = earlier.len() as f64;
    let distance = |a: &Bits, b: &Bits| (a.clone() ^ b).count_ones() as f64;
    for ((earlier, first), second) in earlier.bits()?.iter().zip(first.bits()?).zip(second.bits()?) {
        let (noise, change) = (distance(first, second), (distance(earlier, first) + distance(earlier, second)) / 2.0);
        // On one device the two have the same mean, and their difference has a variance of 0.75 times that mean.
        if change - noise > 4.0 * (2.0 * noise + 1.0).sqrt() + DRIFT * rows {
            return Ok(Some(format!(
                "the board now gives {}% of its responses otherwise, where noise explains {}%",
                percentage(change / rows, 1),
                percentage(noise / rows, 1)
            )));
        }
    }
    Ok(None)
}
