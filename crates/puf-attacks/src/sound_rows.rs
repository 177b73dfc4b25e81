//! The rows of a damaged capture that can still be trusted.

use puf_core::{Bits, CrpSet};
use puf_metrics::Suspect;

use crate::{MIN_CHALLENGES, Result};

/// `crps` without its dead stretches, and with only the commoner polarity where that flips. Either fault would make a
/// weak device look strong. It is `None` if there is no such suspect, or if too few rows would be left.
///
/// # Errors
/// None for suspects that were found in these rows.
pub fn sound_rows(crps: &CrpSet, suspects: &[Suspect]) -> Result<Option<CrpSet>> {
    let is_about_rows =
        |suspect: &Suspect| matches!(suspect, Suspect::DeadStretch { .. } | Suspect::PolarityFlip { .. });
    if !suspects.iter().any(is_about_rows) {
        return Ok(None);
    }
    let mut alive = Bits::repeat(true, crps.len());
    let mut inverted = Bits::repeat(false, crps.len());
    for suspect in suspects {
        match suspect {
            Suspect::DeadStretch { rows } => alive.get_mut(rows.clone()).into_iter().for_each(|dead| dead.fill(false)),
            Suspect::PolarityFlip { row } => inverted.get_mut(*row..).into_iter().for_each(|later| _ = !later),
            _ => {}
        }
    }
    let (upright, inverted) = (!inverted.clone() & &alive, inverted & &alive);
    let kept = if inverted.count_ones() > upright.count_ones() { inverted } else { upright };
    Ok((kept.count_ones() >= 2 * MIN_CHALLENGES).then(|| crps.filter(&kept)).transpose()?)
}
