//! One chain whose challenge wires are in an unknown order.
//!
//! Feature `i` of a chain is the parity of the bits that drive stage `i` and all later ones, and the response
//! correlates with each feature in proportion to its weight. So the features are a nest of sets of bits, and each is
//! found from the one before by trying every further bit. A small weight hides its feature, so pairs and triples are
//! tried too, and the nest is followed both from the last stage and from the first.

use puf_core::{Bits, Challenges, DelayPuf, Wiring, pack, with_simd};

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

/// This many correlations take about as long as one pass of LR over the same samples.
const CORRELATIONS_PER_PASS: usize = 2048;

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
    nest.unplaced.clone().into_iter().for_each(|bit| nest.toggle(bit));
    let mut order = nest.follow(run);
    order.extend(nest.unplaced);
    order.extend(last_stages.into_iter().rev());

    WiredLr { wiring: Wiring::permutations(&[order])? }.fit_once(data, None, run)
}

/// The search for the features, at one set of bits.
struct Nest {
    samples: usize,
    /// The value of each bit on each sample, packed.
    columns: Vec<Vec<u64>>,
    /// The responses times the parity of the set in hand, packed.
    signs: Vec<u64>,
    /// The bits whose stage is not known yet.
    unplaced: Vec<usize>,
}

/// Some bits that may come next, and by how much their correlation beats chance; see [`SIGNIFICANT`].
struct Step {
    bits: Vec<usize>,
    evidence: f64,
}

impl Nest {
    fn new(challenges: &Challenges, responses: Bits) -> Self {
        let column = |bit: usize| pack(challenges.rows().map(|row| row[bit / 64] >> (bit % 64) & 1 == 1)).into_vec();
        let unplaced: Vec<usize> = (0..challenges.bits()).collect();
        let columns = unplaced.iter().map(|&bit| column(bit)).collect();
        Self { samples: challenges.len(), columns, signs: responses.into_vec(), unplaced }
    }

    /// Takes `bit` into the set in hand, or out of it.
    fn toggle(&mut self, bit: usize) {
        self.signs.iter_mut().zip(&self.columns[bit]).for_each(|(signs, values)| *signs ^= values);
    }

    /// Goes from feature to feature for as long as the next can be found, and gives the bits that it toggled.
    fn follow(&mut self, run: &mut Run<'_>) -> Vec<usize> {
        let mut placed = Vec::new();
        loop {
            let unplaced = self.unplaced.clone();
            let mut step = better(self.best(1, &unplaced, run), self.best(2, &unplaced, run));
            // A device that has shown no feature at all is not worth the triples.
            if step.evidence < CONVINCING && !placed.is_empty() {
                step = better(step, self.best(3, &unplaced, run));
            }
            if step.evidence < SIGNIFICANT || run.is_over() {
                return placed;
            }
            // Even a small weight hints at the order within a step.
            while let [next] = self.best(1, &step.bits, run).bits[..] {
                self.toggle(next);
                step.bits.retain(|&bit| bit != next);
                self.unplaced.retain(|&bit| bit != next);
                placed.push(next);
            }
        }
    }

    /// The `count` bits `among` those given that make the best feature together with the set in hand.
    fn best(&mut self, count: usize, among: &[usize], run: &mut Run<'_>) -> Step {
        // Each further bit multiplies the number of sets, and so raises the best that chance reaches.
        let chance = 2.0 * (self.unplaced.len() as f64).ln();
        let mut best = Step { bits: Vec::new(), evidence: f64::NEG_INFINITY };
        for (place, &bit) in among.iter().enumerate() {
            let mut step = Step { bits: Vec::new(), evidence: 0.0 };
            if count == 1 {
                let words = self.signs.iter().zip(&self.columns[bit]);
                let differing: u32 = with_simd!(_ => words.map(|(signs, values)| (signs ^ values).count_ones()).sum());
                step.evidence = (self.samples as f64 - 2.0 * f64::from(differing)).powi(2) / self.samples as f64;
                run.spend(self.samples / CORRELATIONS_PER_PASS);
            } else if run.is_over() {
                break;
            } else {
                self.toggle(bit);
                step = self.best(count - 1, &among[..place], run);
                self.toggle(bit);
            }
            step.bits.push(bit);
            step.evidence -= chance;
            best = better(best, step);
        }
        best
    }
}

fn better(first: Step, second: Step) -> Step {
    if second.evidence > first.evidence { second } else { first }
}
