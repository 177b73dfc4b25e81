//! The most that several faults can do for one wrong class on one input.
//!
//! A rival's lead over the right class is `b2[rival] - b2[right] + Σ_j h[j]·(w2[j][rival] - w2[j][right])`. No two
//! terms share a word, and each term is monotone in each of its words while the others are fixed. So the worst faults
//! take extreme values, each term has a best gain for each number of faults spent on it, and the best way to share
//! faults among the terms is a knapsack, solved exactly.

use std::cmp::Reverse;

use super::Space;
use crate::{Error, Fault, Network, Parameter, Result, Tensor};

/// The words of one term: 8 input weights, a bias and 2 output weights.
const TERM_WORDS: usize = 11;

/// A stored word, and the extremes that a fault can move it to.
#[derive(Clone, Copy)]
struct Word {
    stored: i32,
    least: i32,
    most: i32,
}

/// An attacker who sets chosen words of one network to any values of a fault space.
pub struct Adversary<'a> {
    network: &'a Network,
    /// `w1` and then `b1`, row by row.
    first: Vec<Word>,
    /// For each class, its column of `w2` and then its bias.
    columns: Vec<Vec<Word>>,
    /// For each term, the lowest and the highest weight of any class, each able to rise as far as any.
    envelope: Vec<[Word; 2]>,
}

impl<'a> Adversary<'a> {
    /// An attacker of `network`.
    pub fn new(network: &'a Network, space: Space) -> Self {
        let words = |tensor| {
            let values = space.values(network, tensor);
            network.tensor(tensor).iter().map(move |&stored| {
                let (least, most) = values.extremes(stored.into());
                Word { stored: stored.into(), least, most }
            })
        };
        let classes = network.shape().classes;
        let second: Vec<_> = words(Tensor::W2).chain(words(Tensor::B2)).collect();
        let envelope = |row: &[Word]| {
            let (low, high, most) = row.iter().fold((i32::MAX, i32::MIN, i32::MIN), |(low, high, most), word| {
                (low.min(word.stored), high.max(word.stored), most.max(word.most))
            });
            [low, high].map(|stored| Word { stored, least: stored, most })
        };
        Self {
            network,
            first: words(Tensor::W1).chain(words(Tensor::B1)).collect(),
            columns: (0..classes).map(|class| second[class..].iter().step_by(classes).copied().collect()).collect(),
            envelope: second.chunks(classes).map(envelope).collect(),
        }
    }

    /// Prepares attacks on one input.
    pub fn target(&self, input: u8) -> Target<'_> {
        let (winner, slacks) = self.network.slacks(input);
        let mut target = Target { adversary: self, input, winner, slacks, reach: Vec::new() };
        let reach = self.network.hidden_sums(input).into_iter().enumerate().map(|(neuron, sum)| {
            [false, true].map(|up| {
                let mut sum = i64::from(sum);
                let mut reach = [sum.max(0); TERM_WORDS + 1];
                for (h, (shift, _)) in reach[1..].iter_mut().zip(target.shifts(neuron, up)) {
                    sum += i64::from(shift);
                    *h = sum.max(0);
                }
                reach
            })
        });
        // The output bias is the weight of a neuron that is always 1.
        target.reach = reach.chain([[[1; TERM_WORDS + 1]; 2]]).collect();
        target
    }
}

/// Attacks on one input.
pub struct Target<'a> {
    adversary: &'a Adversary<'a>,
    input: u8,
    winner: usize,
    slacks: Vec<i64>,
    /// For each term, its lowest and highest activation after each number of first-layer faults.
    reach: Vec<[[i64; TERM_WORDS + 1]; 2]>,
}

/// How faults are spent on a term: on the rival's weight, on the right class's, and the rest on the first layer.
const PLANS: [(bool, bool); 4] = [(false, false), (true, false), (false, true), (true, true)];

impl Target<'_> {
    /// The output without a fault.
    pub fn output(&self) -> u8 {
        self.winner as u8
    }

    /// The most that each class can gain on the output without taking its place.
    pub fn slacks(&self) -> &[i64] {
        &self.slacks
    }

    /// The most that `rival` gains on the output through at most `faults` faults, and faults that achieve it.
    ///
    /// # Errors
    ///
    /// If there is no such class, or `faults` is more than one beyond [`MAX_FAULTS`](super::MAX_FAULTS).
    pub fn worst(&self, rival: u8, faults: usize) -> Result<(i64, Vec<Fault>)> {
        let rival = Error::check("the rival class", usize::from(rival), 0..=self.slacks.len() - 1)?;
        let mut left = Error::check("the number of faults", faults, 0..=super::MAX_FAULTS + 1)?;
        let mut attack = Vec::new();
        if rival == self.winner {
            return Ok((0, attack));
        }
        let column = &self.adversary.columns[rival];
        let table = self.knapsack(faults, |term, spent| self.gain(term, column[term], spent));
        let best = |terms: usize, spent: usize| table[terms * (faults + 1) + spent];
        for term in (0..column.len()).rev() {
            let spent = (0..=left.min(TERM_WORDS))
                .find(|&spent| best(term, left - spent) + self.gain(term, column[term], spent) == best(term + 1, left))
                .expect("each entry of the table is one of these sums");
            if spent > 0 {
                self.spend(term, rival, spent, &mut attack);
            }
            left -= spent;
        }
        Ok((best(column.len(), faults), attack))
    }

    /// The most that `rival` gains through 0, 1, .. `faults` faults.
    pub(super) fn gains(&self, rival: usize, faults: usize) -> Vec<i64> {
        let column = &self.adversary.columns[rival];
        self.knapsack(faults, |term, spent| self.gain(term, column[term], spent)).split_off(column.len() * (faults + 1))
    }

    /// No rival gains more than this through `faults` faults: a gain is convex in the rival's stored weight.
    pub(super) fn bound(&self, faults: usize) -> i64 {
        let table = self.knapsack(faults, |term, spent| {
            let [low, high] = self.adversary.envelope[term];
            self.gain(term, low, spent).max(self.gain(term, high, spent))
        });
        table[table.len() - 1]
    }

    /// Row `n` holds the best gain from the first `n` terms through 0, 1, .. `faults` faults.
    fn knapsack(&self, faults: usize, gain: impl Fn(usize, usize) -> i64) -> Vec<i64> {
        let width = faults + 1;
        let mut table = vec![0i64; (self.reach.len() + 1) * width];
        for term in 0..self.reach.len() {
            let (before, after) = table[term * width..][..2 * width].split_at_mut(width);
            after.copy_from_slice(before);
            for spent in 1..=faults.min(TERM_WORDS) {
                let gain = gain(term, spent);
                after[spent..]
                    .iter_mut()
                    .zip(&*before)
                    .for_each(|(best, rest)| *best = (*best).max(rest.wrapping_add(gain)));
            }
        }
        table
    }

    #[inline(always)]
    fn gain(&self, term: usize, rival: Word, spent: usize) -> i64 {
        PLANS.iter().fold(0, |best, &plan| best.max(self.follow(term, rival, spent, plan).0))
    }

    /// The gain of a plan, the faults that it leaves for the first layer, and whether they should raise the neuron.
    #[inline(always)]
    fn follow(&self, term: usize, rival: Word, spent: usize, (on_rival, on_right): (bool, bool)) -> (i64, usize, bool) {
        let Some(rest) = spent.checked_sub(usize::from(on_rival) + usize::from(on_right)) else { return (0, 0, false) };
        let right = self.adversary.columns[self.winner][term];
        let lead = if on_rival { rival.most } else { rival.stored } - if on_right { right.least } else { right.stored };
        let reach = &self.reach[term];
        let before = reach[0][0].wrapping_mul((rival.stored - right.stored).into());
        (reach[usize::from(lead > 0)][rest].wrapping_mul(lead.into()).wrapping_sub(before), rest, lead > 0)
    }

    /// Adds the faults of a term's best plan to `attack`.
    fn spend(&self, term: usize, rival: usize, spent: usize, attack: &mut Vec<Fault>) {
        let Adversary { network, first, columns, .. } = self.adversary;
        let (inputs, hidden) = (network.shape().inputs, network.shape().hidden);
        let outcomes = PLANS.map(|plan| (self.follow(term, columns[rival][term], spent, plan), plan));
        let ((_, rest, up), (on_rival, on_right)) =
            outcomes.into_iter().fold(outcomes[0], |best, next| if next.0.0 > best.0.0 { next } else { best });
        let mut push = |parameter, value: i32| attack.push(Fault { parameter, value: value as i16 });
        let weight = |class| if term < hidden { Parameter::W2(term, class) } else { Parameter::B2(class) };
        if on_rival {
            push(weight(rival), columns[rival][term].most);
        }
        if on_right {
            push(weight(self.winner), columns[self.winner][term].least);
        }
        if term < hidden {
            for (shift, row) in self.shifts(term, up).into_iter().take(rest).filter(|&(shift, _)| shift != 0) {
                let parameter = if row < inputs { Parameter::W1(row, term) } else { Parameter::B1(term) };
                push(parameter, first[row * hidden + term].stored + shift);
            }
        }
    }

    /// How far a fault in each first-layer row moves a neuron's sum up or down, furthest first, with that row.
    fn shifts(&self, neuron: usize, up: bool) -> [(i32, usize); TERM_WORDS] {
        let shape = self.adversary.network.shape();
        let mut shifts = [(0, 0); TERM_WORDS];
        let rows = (0..=shape.inputs).filter(|&row| row == shape.inputs || self.input >> row & 1 == 1);
        let mut used = 0;
        for (shift, row) in shifts.iter_mut().zip(rows) {
            let word = self.adversary.first[row * shape.hidden + neuron];
            *shift = (if up { word.most } else { word.least } - word.stored, row);
            used += 1;
        }
        shifts[..used].sort_unstable_by_key(|&(shift, _)| Reverse(shift.abs()));
        shifts
    }
}
