//! Files whose responses do not stand beside their challenges. Read as they are, any device looks strong.

use std::{fmt, time::Instant};

use puf_core::{BitOrder, Challenges, CrpSet, Mapping, Puf, pack};
use puf_learn::{Dataset, FewChains, Search};
use serde::Serialize;

use crate::{Attack, Budget, Control, Error, Result, Scope, Score, Split, StopRule, Verdict, coverage};

/// The rows of a glance. They are enough for a noisy 3-XOR, and take a few milliseconds.
const GLANCE_ROWS: usize = 1 << 14;

/// The samples that a glance may process for each reading of the rows.
const GLANCE_SAMPLES: u64 = 5_000_000;

/// The rows of a whole attack on each other reading. They are enough for an 8-XOR.
const ATTACK_ROWS: usize = 1 << 21;

/// How a file's responses stand to its challenges, where they are not side by side.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Misalignment {
    /// Each response stands in the row after its challenge, as when a read-out lags.
    ResponsesLate,
    /// Each response stands in the row before its challenge.
    ResponsesEarly,
    /// The response is the first column, which was taken for a challenge bit, and the last column is a challenge bit.
    ResponseFirst,
}

impl Misalignment {
    /// The set with each response beside its challenge. The rows of `crps` must be in the order of the file.
    ///
    /// # Errors
    /// For [`Self::ResponseFirst`], if the responses are not one bit.
    pub fn undo(self, crps: &CrpSet) -> Result<CrpSet> {
        let (challenges, responses) = (crps.challenges(), crps.responses());
        let (all_but_last, all_but_first) = (0..crps.len().saturating_sub(1), 1..crps.len());
        Ok(match self {
            Self::ResponsesLate => CrpSet::new(challenges.slice(all_but_last), responses.slice(all_but_first))?,
            Self::ResponsesEarly => CrpSet::new(challenges.slice(all_but_first), responses.slice(all_but_last))?,
            Self::ResponseFirst => {
                puf_core::Error::check_equal("response bits", 1, responses.width())?;
                let first_column = pack(challenges.rows().map(|row| row[0] & 1 == 1));
                CrpSet::new(shifted_left(challenges, &responses.bits()?[0])?, first_column)?
            }
        })
    }

    /// Looks for one in a few milliseconds, by fitting up to three chains to response bit `bit` of the first rows.
    ///
    /// # Errors
    /// If there is no such bit.
    pub fn at_a_glance(crps: &CrpSet, bit: usize, seed: u64) -> Result<Option<Self>> {
        let head = crps.slice(0..GLANCE_ROWS);
        let control = Control::seeded(seed).with_budget(Budget::Samples(GLANCE_SAMPLES));
        for (misalignment, realigned) in Self::readings(&head, bit)? {
            let Some(found) = advantage(glance(realigned, &control))? else { continue };
            let as_stored = advantage(glance(head.bit(bit)?, &control))?;
            if misalignment.is_borne_out(&found, as_stored.as_ref()) {
                return Ok(Some(misalignment));
            }
        }
        Ok(None)
    }

    /// Looks for one with `attack`, unless its score `as_stored` on response bit `bit` leaves only noise. A quarter of
    /// the budget is left for an attack on what is found.
    ///
    /// # Errors
    /// If there is no such bit, or the attack fails.
    pub fn by_attack<A: Attack + ?Sized>(
        attack: &A,
        crps: &CrpSet,
        bit: usize,
        as_stored: &Score,
        control: &Control,
    ) -> Result<Option<Self>> {
        let started = Instant::now();
        if as_stored.leaves_only_noise {
            return Ok(None);
        }
        // A shifted row leaves nothing to learn. But the last challenge bit, taken for the response, follows in part from
        // the other bits and the true response.
        let learned = Some(as_stored).filter(|score| score.verdict != Verdict::NoAdvantage);
        let mut readings = Self::readings(&crps.slice(0..ATTACK_ROWS), bit)?;
        readings.retain(|&(kind, _)| learned.is_none() || kind == Self::ResponseFirst);
        for (misalignment, realigned) in readings {
            if control.cancel.is_cancelled() || control.budget.after(started.elapsed(), 0).is_spent() {
                break;
            }
            let result = crate::evaluate(attack, realigned, &control.clone().with_budget(control.budget.share(4)));
            let found = advantage(result.map(|result| result.score))?;
            if found.is_some_and(|found| misalignment.is_borne_out(&found, learned)) {
                return Ok(Some(misalignment));
            }
        }
        Ok(None)
    }

    /// A copy of the rows that [`Self::by_attack`] needs, so that the rest of a large set can be freed.
    pub(crate) fn rows_to_keep(crps: &CrpSet) -> Result<CrpSet> {
        Ok(if crps.len() > ATTACK_ROWS { crps.select(0..ATTACK_ROWS)? } else { crps.clone() })
    }

    fn readings(crps: &CrpSet, bit: usize) -> Result<Vec<(Self, CrpSet)>> {
        let mut kinds = vec![Self::ResponsesLate, Self::ResponsesEarly];
        // A first column that is an XOR of others can be learned, but is no response.
        if crps.responses().width() == 1 && coverage::spans_space(&crps.challenges().slice(0..GLANCE_ROWS)) {
            kinds.push(Self::ResponseFirst);
        }
        let crps = crps.bit(bit)?;
        kinds.into_iter().map(|kind| Ok((kind, kind.undo(&crps)?))).collect()
    }

    /// Whether the score with this undone, which shows an advantage, settles the matter.
    fn is_borne_out(self, found: &Score, as_stored: Option<&Score>) -> bool {
        // Neighbouring rows may have like responses, so that both readings can be learned.
        let least_lead = found.accuracy.low - found.baseline.estimate;
        let is_better = as_stored.is_none_or(|score| least_lead > score.accuracy.high - score.baseline.estimate);
        // Among challenges with a pattern, one challenge bit may follow from the others. So may the next challenge, as on
        // a counter, and its response is then just another function that may be easier to learn.
        let is_only_reading = as_stored.is_none() && self != Self::ResponseFirst;
        is_better && (found.scope == Scope::AllChallenges || is_only_reading)
    }
}

/// Each challenge without its first bit, and with its bit of `last` at the end.
fn shifted_left(challenges: &Challenges, last: &puf_core::Bits) -> puf_core::Result<Challenges> {
    let (width, last_bit) = (challenges.width(), (challenges.bits() - 1) % 64);
    let mut words = challenges.words().to_vec();
    for (row, bit) in words.chunks_exact_mut(width).zip(last.iter().by_vals()) {
        for word in 0..width {
            row[word] = row[word] >> 1 | row.get(word + 1).map_or(u64::from(bit) << last_bit, |next| next << 63);
        }
    }
    Challenges::from_words(challenges.bits(), words)
}

/// The score of the best small model.
fn glance(crps: CrpSet, control: &Control) -> Result<Score> {
    let split = Split::new(crps.merge_repeats()?, control.seed)?;
    let data = Dataset::new(&split.train, control.seed)?;
    let mappings = [Mapping::default(), BitOrder::Reversed.into()];
    let stop = StopRule { runs: Some(FewChains::SIZES * mappings.len()), accuracy: None };
    let fitted = Search { mappings: &mappings, stop, ..Search::new(&FewChains, &data) }.run(control)?;
    let predicted = fitted.model.eval_bits(&fitted.mapping.apply(split.test.challenges())?)?;
    Score::of_predictions(&predicted, split.test.responses(), split.scope)
}

/// The score, if it shows an advantage. Rows that are too few or all alike show none.
fn advantage(score: Result<Score>) -> Result<Option<Score>> {
    /// The readings that are tried, and a wide allowance for the files that a user has.
    const TRIES: usize = 1000;
    match score {
        Err(Error::Learn(puf_learn::Error::TooFew { .. } | puf_learn::Error::Constant(_))) => Ok(None),
        score => Ok(Some(score?).filter(|score| score.among(TRIES).verdict != Verdict::NoAdvantage)),
    }
}

impl fmt::Display for Misalignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ResponsesLate => "the responses are one row off: each stands in the row after its challenge",
            Self::ResponsesEarly => "the responses are one row off: each stands in the row before its challenge",
            Self::ResponseFirst => "the response is in the first column, not the last",
        })
    }
}
