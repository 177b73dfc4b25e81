//! Single readings from counts, for formats that store each reading.

use std::io;

use puf_core::{Responses, seed};
use rand::Rng;

/// Calls `emit(row, readings)` for each row, where `readings[bit * trials + trial]` is 0 or 1.
///
/// The order in which the readings were taken is unknown. They are shuffled with a fixed seed, because any sorted order
/// would make the first repeat look more reliable than the device is. A tie starts with its vote, which keeps the vote.
pub(crate) fn for_each_row(
    responses: &Responses,
    mut emit: impl FnMut(usize, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut rng = seed::rng(0, &[seed::label("readings")]);
    let votes: Vec<&[u64]> =
        responses.bits().map_err(io::Error::other)?.iter().map(|votes| votes.as_raw_slice()).collect();
    let mut readings = Vec::new();
    for row in 0..responses.len() {
        readings.clear();
        for (bit, votes) in votes.iter().enumerate() {
            let vote = votes[row / 64] >> (row % 64) & 1 == 1;
            let Some(counts) = responses.counts() else {
                readings.push(u8::from(vote));
                continue;
            };
            let (mut ones, trials) = (counts.ones[bit][row], counts.trials[row]);
            for left in (1..=trials).rev() {
                let one = match ones {
                    0 => false,
                    _ if ones == left => true,
                    _ if left == trials && ones == trials - ones => vote,
                    _ => rng.random_range(0..left) < ones,
                };
                ones -= u32::from(one);
                readings.push(u8::from(one));
            }
        }
        emit(row, &readings)?;
    }
    Ok(())
}
