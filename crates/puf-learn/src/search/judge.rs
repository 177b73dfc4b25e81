//! Whether one validation accuracy is really better than another.

use std::cmp::Ordering;

use crate::Samples;

/// The standard errors by which a model must beat the baseline. The best of thousands of runs on random data clears four.
const ABOVE_CHANCE: f64 = 5.0;

/// Accuracies within this of each other, and one standard error more, count as the same.
const SAME_ACCURACY: f64 = 0.005;

/// The standard errors by which a larger model must beat a smaller one.
const SIGNIFICANT: f64 = 2.0;

/// Tells real differences in validation accuracy from noise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Judge {
    pub baseline: f64,
    samples: usize,
}

impl Judge {
    pub fn new(validation: &Samples) -> Self {
        Self { baseline: validation.baseline(), samples: validation.len() }
    }

    pub fn standard_error(&self, accuracy: f64) -> f64 {
        (accuracy * (1.0 - accuracy) / self.samples as f64).sqrt()
    }

    /// How far another accuracy may be from this one and still count as the same.
    pub fn margin(&self, accuracy: f64) -> f64 {
        SAME_ACCURACY + self.standard_error(accuracy)
    }

    /// By how much a larger model must beat one of this accuracy.
    pub fn significant_lead(&self, accuracy: f64) -> f64 {
        SIGNIFICANT * self.standard_error(accuracy)
    }

    /// The same for a model of another kind. Where the validation set is large, a lead that matters to a user must not
    /// be lost to caution, and one standard error does.
    pub fn lead_across_kinds(&self, accuracy: f64) -> f64 {
        (self.significant_lead(accuracy) - SAME_ACCURACY).max(self.standard_error(accuracy))
    }

    pub fn is_above_chance(&self, accuracy: f64) -> bool {
        accuracy > self.baseline + ABOVE_CHANCE * self.standard_error(self.baseline)
    }
}

/// Chooses among models as they come: the smaller of two, unless the larger is significantly better.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice {
    judge: Judge,
    /// The accuracy and the size of the chosen model.
    chosen: Option<(f64, usize)>,
    /// The highest accuracy that was ever chosen. Smaller models are measured against it, so that losses do not add up.
    highest: f64,
}

impl Choice {
    pub fn new(judge: Judge) -> Self {
        Self { judge, chosen: None, highest: 0.0 }
    }

    /// Whether this model is now the chosen one.
    pub fn offer(&mut self, accuracy: f64, size: usize) -> bool {
        let judge = self.judge;
        let is_chosen = self.chosen.is_none_or(|(chosen, chosen_size)| match size.cmp(&chosen_size) {
            Ordering::Equal => accuracy > chosen,
            Ordering::Greater => accuracy > chosen + judge.significant_lead(chosen),
            Ordering::Less => {
                let loses_the_advantage = judge.is_above_chance(chosen) && !judge.is_above_chance(accuracy);
                accuracy + judge.significant_lead(accuracy) >= self.highest && !loses_the_advantage
            }
        });
        if is_chosen {
            self.chosen = Some((accuracy, size));
            self.highest = self.highest.max(accuracy);
        }
        is_chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_model_must_win_by_two_standard_errors_in_either_order() {
        // At 75%, two standard errors of 300 samples are five points.
        let last_chosen = |offers: &[(f64, usize)]| {
            let mut choice = Choice::new(Judge { baseline: 0.5, samples: 300 });
            offers.iter().copied().filter(|&(accuracy, size)| choice.offer(accuracy, size)).fold(0, |_, (_, size)| size)
        };
        assert_eq!([last_chosen(&[(0.75, 1), (0.79, 4)]), last_chosen(&[(0.79, 4), (0.75, 1)])], [1, 1]);
        assert_eq!([last_chosen(&[(0.75, 1), (0.81, 4)]), last_chosen(&[(0.81, 4), (0.75, 1)])], [4, 4]);
        assert_eq!(last_chosen(&[(0.83, 4), (0.79, 2), (0.75, 1)]), 2);
    }
}
