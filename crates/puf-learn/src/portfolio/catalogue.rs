//! Runs that go through a list of named designs, from the cheapest up.

use puf_core::{DelayPuf, Design, Mapping};

use super::{
    Learned,
    job::{Job, Task, work_per_sample},
    shuffled,
};
use crate::{
    Dataset, Learner, Lr, Result, Run, Samples, Trial,
    search::{Outcome, Turn},
};

/// The most chains behind a transform that are tried. Six take tens of millions of CRPs.
const MOST_TRANSFORMED_CHAINS: usize = 6;

/// The most XORed rings that are tried, as for XORed arbiter chains.
const MOST_RINGS: usize = 12;

/// The first pass through a list stops at designs of this size, and each later one goes one further.
const FIRST_SIZE: usize = 4;

/// Once there is a model worth having, one run in this many tries to improve on it.
const RESUME_PERIOD: usize = 4;

/// A run that finds nothing passes over about this many times the samples that a success would have needed.
const PASSES: f64 = 80.0;

/// Two chains that agree on this share of the challenges are the same, and so is a chain with a constant. Independent
/// chains of 32 stages and more stay under 80%.
const SAME_ANSWERS: f64 = 0.97;

/// The challenges on which that is measured.
const CHECK_SAMPLES: usize = 2048;

/// One chain whose wiring is to be found.
const SHUFFLED: Design = Design::Custom { chains: 1 };

/// A design to try in one bit order.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    design: Design,
    mapping: Mapping,
    /// The design is about as hard as an XOR of this many chains.
    size: usize,
}

/// One chain with shuffled wires, and XORs of rings and of chains behind each built-in transform, as far as `samples`
/// give them a chance.
pub(super) fn transforms(samples: &Samples, orders: &[Mapping]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for chains in 1..=MOST_RINGS {
        // A ring's bits may come in any order.
        entries.push(Entry { design: Design::BistableRing { chains }, mapping: orders[0], size: chains });
        if chains <= MOST_TRANSFORMED_CHAINS {
            let designs = [
                Design::Permutation { chains },
                Design::Lightweight { chains, outputs: None },
                Design::RandomTransform { chains },
            ];
            // Chains with separate inputs cannot stand in for each other, which from four up costs as much as one more.
            entries.extend(in_orders(designs.map(|design| (design, chains + usize::from(chains > 3))), orders));
        }
    }
    if samples.bits() <= shuffled::MOST_BITS {
        entries.push(Entry { design: SHUFFLED, mapping: orders[0], size: 1 });
    }
    in_reach(entries, samples)
}

fn in_orders(designs: impl IntoIterator<Item = (Design, usize)>, orders: &[Mapping]) -> impl Iterator<Item = Entry> {
    designs
        .into_iter()
        .flat_map(move |(design, size)| orders.iter().map(move |&mapping| Entry { design, mapping, size }))
}

fn in_reach(mut entries: Vec<Entry>, samples: &Samples) -> Vec<Entry> {
    let has_samples = |size| size == 1 || samples_needed(size, samples.bits()) <= 2.0 * samples.len() as f64;
    entries.retain(|entry| entry.design.check(samples.bits()).is_ok() && has_samples(entry.size));
    entries.sort_by_key(|entry| entry.size);
    entries
}

fn samples_needed(size: usize, bits: usize) -> f64 {
    Lr::new(Design::Xor { chains: size }).samples_needed(bits).unwrap_or(0) as f64
}

/// One run on a design of a list. A model that does not bear that design out ends no search, and so is not named.
pub(super) fn fit(
    design: Design,
    data: &Dataset,
    start: Option<&DelayPuf>,
    run: &mut Run<'_>,
) -> Result<Trial<DelayPuf>> {
    if design == SHUFFLED {
        return shuffled::fit(data, start, run);
    }
    let trial = Lr::new(design).fit_once(data, start, run)?;
    Ok(Trial { complete: trial.complete && !has_spare_chain(&trial.model, data.all())?, ..trial })
}

/// Whether a chain of `model` is constant or repeats another. A smaller design then fits as well, and is the one to name.
fn has_spare_chain(model: &DelayPuf, samples: &Samples) -> Result<bool> {
    let challenges = samples.slice(0..CHECK_SAMPLES).challenges()?;
    let answers = model.chain_responses(&challenges)?;
    let answers = &answers.bits()?[..model.design().chains()];
    let is_constant = |ones: usize| ones.max(challenges.len() - ones) as f64 >= SAME_ANSWERS * challenges.len() as f64;
    let repeats = |i: usize| answers[..i].iter().any(|other| is_constant((other.clone() ^ &answers[i]).count_ones()));
    Ok((0..answers.len()).any(|i| is_constant(answers[i].count_ones()) || repeats(i)))
}

/// Where a list of designs has got to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Catalogue<'a> {
    /// In the order of their sizes, and never empty.
    entries: &'a [Entry],
    bits: usize,
    place: usize,
    passes: usize,
    runs: usize,
}

impl<'a> Catalogue<'a> {
    pub fn new(entries: &'a [Entry], bits: usize) -> Option<Self> {
        (!entries.is_empty()).then_some(Self { entries, bits, place: 0, passes: 0, runs: 0 })
    }

    /// Whether each design of the first pass has been tried.
    pub fn has_had_its_turn(&self) -> bool {
        self.passes > 0
    }

    /// The next run. `resumable` is an earlier outcome that is worth improving.
    pub fn next(&mut self, resumable: Option<&Outcome<Learned>>) -> Job {
        self.runs += 1;
        if let Some(best) = resumable.filter(|_| self.runs.is_multiple_of(RESUME_PERIOD))
            && let Some(design) = best.model.chains().map(|chains| chains.design())
            && let Some(entry) = self.entries.iter().find(|entry| entry.design == design)
        {
            return self.job(entry, Turn { attempt: self.runs / RESUME_PERIOD, resumed: true, ..best.turn });
        }
        let entry = &self.entries[self.place];
        // Each design begins with its likeliest settings, however late it joins.
        let attempt = self.passes.saturating_sub(entry.size.saturating_sub(FIRST_SIZE));
        self.place += 1;
        if self.entries.get(self.place).is_none_or(|next| next.size > FIRST_SIZE + self.passes) {
            self.place = 0;
            self.passes += 1;
        }
        self.job(entry, Turn { attempt, mapping: entry.mapping, resumed: false })
    }

    fn job(&self, entry: &Entry, turn: Turn) -> Job {
        let samples = PASSES * samples_needed(entry.size, self.bits);
        Job { task: Task::Named(entry.design), turn, work: samples * work_per_sample(Some(entry.design), self.bits) }
    }
}
