//! The restart schedule: the bit order and the attempt number of each run, and which runs resume a model.

use puf_core::Mapping;

use super::rounds::{MAX_ROUND, Turn};

/// Once there is a model worth having, one run in this many tries to improve on it.
const RESUME_PERIOD: usize = 3;

/// The runs of one learner, in order.
///
/// Fresh runs take the mappings in turn, and each mapping counts its own attempts, so that a rare one too begins with
/// the learner's likeliest settings. Resumed runs count theirs apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Restarts<'a> {
    /// Never empty. A mapping that is listed twice gets twice the runs.
    mappings: &'a [Mapping],
    runs: usize,
    fresh_runs: usize,
}

impl<'a> Restarts<'a> {
    pub fn new(mappings: &'a [Mapping]) -> Self {
        Self { mappings, runs: 0, fresh_runs: 0 }
    }

    /// The runs of the next round: as many as there have been. So an easy device wastes little, and a hard one soon
    /// keeps every thread busy.
    pub fn round_size(&self) -> usize {
        self.runs.clamp(2, MAX_ROUND)
    }

    /// The next run. `resumable` is the mapping of a model that is worth improving, if there is one.
    pub fn next(&mut self, resumable: Option<Mapping>) -> Turn {
        let number = self.runs;
        self.runs += 1;
        if let Some(mapping) = resumable
            && number % RESUME_PERIOD == RESUME_PERIOD - 1
        {
            return Turn { attempt: number / RESUME_PERIOD, mapping, resumed: true };
        }
        let (cycles, place) = (self.fresh_runs / self.mappings.len(), self.fresh_runs % self.mappings.len());
        self.fresh_runs += 1;
        let mapping = self.mappings[place];
        let turns_in = |part: &[Mapping]| part.iter().filter(|&&other| other == mapping).count();
        Turn { attempt: cycles * turns_in(self.mappings) + turns_in(&self.mappings[..place]), mapping, resumed: false }
    }
}

#[cfg(test)]
mod tests {
    use puf_core::BitOrder;

    use super::*;

    #[test]
    fn each_mapping_and_the_resumed_runs_count_their_own_attempts() {
        let (stored, reversed) = (Mapping::default(), Mapping::from(BitOrder::Reversed));
        let mappings = [stored, reversed, stored];
        let mut restarts = Restarts::new(&mappings);
        let mut next = |resumable| {
            let Turn { attempt, mapping, resumed } = restarts.next(resumable);
            (mapping, attempt, resumed)
        };
        assert_eq!([None; 3].map(&mut next), [(stored, 0, false), (reversed, 0, false), (stored, 1, false)]);
        assert_eq!([Some(stored); 3].map(&mut next), [(stored, 2, false), (reversed, 1, false), (stored, 1, true)]);
    }
}
