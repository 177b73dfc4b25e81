//! One chain whose challenge wires are in an unknown order.
//!
//! Feature `i` of a chain is the parity of the bits that drive stage `i` and all later ones, and the response
//! correlates with each feature in proportion to its weight. So the features are a nest of sets of bits, and each is
//! found from the one before by trying every further bit. A small weight hides its feature, so pairs and triples are
//! tried too, and the nest is followed both from the last stage and from the first.

use puf_core::{BitColumns, Bits, Challenges, DelayPuf, Wiring, pack};

use crate::{Dataset, Learner, Result, Run, Trial, WiredLr};

/// The longest challenge that is tried. The work grows with the fourth power of the length.
pub(super) const MOST_BITS: usize = 128;

/// The samples that are searched. They show all but the smallest tenth of the weights of 64 stages.
const SAMPLES: usize = 1 << 17;

/// A set of bits is a feature if the square of its correlation, in standard errors, beats what the best of so many
/// sets reaches by chance by this much. Chance does that in under one search in 200.
const SIGNIFICANT: f64 = 8.0;

/// Below this, triples are tried too. A product of three large features can reach it, and would lead the search astray.
const CONVINCING: f64 = 40.0;

/// Finds the order, and fits the chain. With `start`, it keeps that model's wiring.
pub(super) fn fit(data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
    if let Some(wiring) = start.and_then(DelayPuf::wiring) {
        return WiredLr { wiring: wiring.clone() }.fit_once(data, start, run);
    }
    let samples = data.train().slice(0..SAMPLES);
    let challenges = samples.challenges()?;
    let mut nest = Nest::new(&challenges, samples.responses());
    let last_stages = nest.follow(run);
    // The first feature is the parity of all the bits, and the later ones leave them out in turn.
    nest.toggle(&nest.unplaced.clone());
    let mut order = nest.follow(run);
    order.extend(nest.unplaced);
    order.extend(last_stages.into_iter().rev());

    WiredLr { wiring: Wiring::permutations(&[order])? }.fit_once(data, None, run)
}

struct Nest {
    columns: BitColumns,
    /// The value of each bit on each sample.
    values: Vec<Bits>,
    /// The responses times the parity of the set in hand.
    signs: Bits,
    /// The bits whose stage is not known yet, from the lowest up.
    unplaced: Vec<usize>,
}

/// Some bits that may come next, and by how much their correlation beats chance; see [`SIGNIFICANT`].
struct Step {
    bits: Vec<usize>,
    evidence: f64,
}

impl Nest {
    fn new(challenges: &Challenges, responses: Bits) -> Self {
        let column = |bit: usize| pack(challenges.rows().map(|row| row[bit / 64] >> (bit % 64) & 1 == 1));
        let unplaced: Vec<usize> = (0..challenges.bits()).collect();
        let values = unplaced.iter().map(|&bit| column(bit)).collect();
        Self { columns: BitColumns::of(challenges), values, signs: responses, unplaced }
    }

    /// Takes each of `bits` into the set in hand, or out of it.
    fn toggle(&mut self, bits: &[usize]) {
        for &bit in bits {
            let words = self.signs.as_raw_mut_slice().iter_mut().zip(self.values[bit].as_raw_slice());
            words.for_each(|(signs, values)| *signs ^= values);
        }
    }

    /// Goes from feature to feature for as long as the next can be found, and gives the bits that it toggled.
    fn follow(&mut self, run: &mut Run<'_>) -> Vec<usize> {
        let mut placed = Vec::new();
        while !self.unplaced.is_empty() && !run.is_over() {
            let mut step = [self.best_single(&self.unplaced), self.best_pair(run)].into_iter().fold(Step::NONE, better);
            // A device that has shown no feature at all is not worth the triples.
            if step.evidence < CONVINCING && !placed.is_empty() {
                step = better(step, self.best_triple(run));
            }
            if step.evidence < SIGNIFICANT {
                break;
            }
            // Even a small weight hints at the order within a step.
            while let [next] = self.best_single(&step.bits).bits[..] {
                self.toggle(&[next]);
                step.bits.retain(|&bit| bit != next);
                self.unplaced.retain(|&bit| bit != next);
                placed.push(next);
            }
        }
        placed
    }

    fn step(&self, bits: Vec<usize>, sum: f64) -> Step {
        let log_candidates = bits.len() as f64 * (self.unplaced.len() as f64).ln();
        Step { bits, evidence: sum * sum / self.signs.len() as f64 - 2.0 * log_candidates }
    }

    fn best_single(&self, among: &[usize]) -> Step {
        let sums = self.columns.sums(self.signs.as_raw_slice());
        among.iter().map(|&bit| self.step(vec![bit], sums[bit])).fold(Step::NONE, better)
    }

    fn best_pair(&self, run: &mut Run<'_>) -> Step {
        // That takes about as long as a pass of LR at 64 stages.
        run.spend(self.signs.len() * self.values.len().div_ceil(64));
        let sums = self.columns.pair_sums(self.signs.as_raw_slice());
        let with_earlier =
            |(place, &bit): (usize, &usize)| self.unplaced[..place].iter().map(move |&other| (bit, other));
        let pairs = self.unplaced.iter().enumerate().flat_map(with_earlier);
        pairs
            .map(|(bit, other)| self.step(vec![bit, other], sums[bit * (bit - 1) / 2 + other]))
            .fold(Step::NONE, better)
    }

    fn best_triple(&mut self, run: &mut Run<'_>) -> Step {
        let mut best = Step::NONE;
        let log_thirds = (self.unplaced.len() as f64).ln();
        for third in self.unplaced.clone() {
            if run.is_over() {
                break;
            }
            self.toggle(&[third]);
            let Step { mut bits, evidence } = self.best_pair(run);
            self.toggle(&[third]);
            if !bits.contains(&third) {
                bits.push(third);
                best = better(best, Step { bits, evidence: evidence - 2.0 * log_thirds });
            }
        }
        best
    }
}

impl Step {
    const NONE: Self = Self { bits: Vec::new(), evidence: f64::NEG_INFINITY };
}

fn better(first: Step, second: Step) -> Step {
    if second.evidence > first.evidence { second } else { first }
}
