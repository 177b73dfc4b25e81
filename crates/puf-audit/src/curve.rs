//! Accuracy against the number of CRPs, and the CRPs that reach given levels.

use std::collections::BTreeMap;

use puf_attacks::{BoxedAttack, Ending, Score, Split, Verdict};
use puf_core::{CrpSet, pack, seed};
use puf_metrics::Share;
use serde::Serialize;

use crate::{Attacked, Settings, clock::Clock};

/// The accuracies for which an audit looks for the fewest CRPs.
pub const LEVELS: [f64; 3] = [0.90, 0.95, 0.99];

/// The sizes of training sets in each decade, which are about a quarter apart.
const RUNGS: [usize; 10] = [4, 5, 6, 8, 10, 12, 15, 20, 25, 30];

/// The rungs between the first sizes tried: a factor of four.
const STRIDE: usize = 6;

/// A fit on fewer CRPs gives up after twice the work of the fit on all, but within this range of samples.
const PATIENCE: (u64, u64) = (30_000_000, 1_000_000_000);

/// A fresh model from a random part of the training set, scored on the whole test set.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The distinct challenges that the attack was given, each with all its readings.
    pub crps: usize,
    /// The share of test readings that the model predicts.
    pub accuracy: Share,
    /// Whether that clearly beats the baseline.
    pub learned: bool,
    /// Why the search ended. The time limit shows as cancelled, and giving up as out of budget.
    pub ending: Ending,
}

/// What it took to reach one accuracy.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Needed {
    /// The accuracy.
    pub level: f64,
    /// Whether and how it was reached.
    #[serde(flatten)]
    pub reach: Reach,
}

/// Whether an accuracy was reached. Every number of CRPs here was tried; none is extrapolated.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "reach", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reach {
    /// Always giving the commoner answer reaches it.
    ByBias,
    /// A model reached it.
    Reached {
        /// The fewest CRPs with which one did. A better attack may need fewer.
        crps: usize,
        /// The next smaller number that was tried in full, if any.
        missed_at: Option<usize>,
        /// Whether the lower end of that model's interval reaches it too.
        certain: bool,
    },
    /// The noise ceiling is below it, so no model can reach it.
    BeyondNoise,
    /// No model reached it with the CRPs at hand.
    NotReached {
        /// Whether the model leaves only noise, and a third of the CRPs, or fewer, did about as well as all of them.
        levelled_off: bool,
    },
}

impl CurvePoint {
    fn reaches(&self, level: f64) -> bool {
        self.learned && self.accuracy.estimate >= level
    }
}

/// Reads each level off a curve in rising order, whose last point has this score.
pub(crate) fn needed(score: &Score, curve: &[CurvePoint]) -> Vec<Needed> {
    let all = curve.last().map_or(0, |point| point.crps);
    let is_as_good = |point: &CurvePoint| 3 * point.crps <= all && point.reaches(score.accuracy.estimate - 0.003);
    let reach = |level: f64| match curve.iter().position(|point| point.reaches(level)) {
        _ if score.baseline.estimate >= level => Reach::ByBias,
        Some(first) => Reach::Reached {
            crps: curve[first].crps,
            missed_at: curve[..first].iter().rfind(|point| point.ending != Ending::Cancelled).map(|point| point.crps),
            certain: curve[first].accuracy.low >= level,
        },
        None if score.noise_ceiling.is_some_and(|ceiling| ceiling.high < level) => Reach::BeyondNoise,
        None => Reach::NotReached { levelled_off: score.leaves_only_noise && curve.iter().any(is_as_good) },
    };
    LEVELS.map(|level| Needed { level, reach: reach(level) }).into()
}

/// Adds points to the curve of a model that beat the baseline, the most telling first, for as long as the budget
/// lasts. Each fit knows that model's design and mapping, and nothing of its weights.
pub(crate) fn trace(
    attacked: &mut Attacked,
    (split, bit): (Split, usize),
    settings: &Settings,
    clock: &mut Clock,
) -> puf_attacks::Result<()> {
    let decades = (1..12).flat_map(|power| RUNGS.map(|rung| rung * 10usize.pow(power)));
    let sizes: Vec<usize> = decades.take_while(|&size| size < attacked.train_crps * 9 / 10).collect();
    // Files are often in the order of their challenges, so the first rows would be no fair sample.
    let key = seed::derive(clock.whole.seed, &[seed::label("curve")]);
    let mut tracer = Tracer {
        attack: settings.attack(attacked.evaluation.fitted.model.inner.design(), attacked.mapping)?,
        patience: (2 * attacked.evaluation.fitted.effort.samples).clamp(PATIENCE.0, PATIENCE.1),
        points: attacked.curve.iter().map(|&point| (sizes.len(), point)).collect(),
        parts: [(sizes.len(), split.train.bit(bit)?)].into(),
        split: split.bit(bit)?,
        key,
    };
    while clock.left() > 0.0
        && let Some(rung) = tracer.next_rung(attacked.score.baseline.estimate)
    {
        let point = tracer.fit(rung, sizes[rung], clock)?;
        tracer.points.insert(rung, point);
    }
    attacked.curve = tracer.points.into_values().collect();
    attacked.needed = needed(&attacked.score, &attacked.curve);
    // A fit that the time limit stopped says nothing about its number of CRPs, unless it succeeded.
    let enough = attacked.score.accuracy.low.min(LEVELS[0]);
    let all = attacked.train_crps;
    attacked.curve.retain(|point| point.ending != Ending::Cancelled || point.reaches(enough) || point.crps == all);
    Ok(())
}

struct Tracer {
    attack: BoxedAttack,
    split: Split,
    key: u64,
    patience: u64,
    /// By rung, with all the CRPs at the top.
    points: BTreeMap<usize, CurvePoint>,
    /// The training set of each point. They are nested, so a new one is cut from the next larger.
    parts: BTreeMap<usize, CrpSet>,
}

impl Tracer {
    /// Goes down in strides until a fit fails, then halves the gap below each level, then fills in the plot.
    fn next_rung(&self, baseline: f64) -> Option<usize> {
        let (&lowest, point) = self.points.first_key_value()?;
        if lowest > 0 && point.learned {
            return Some(lowest.saturating_sub(STRIDE));
        }
        let gaps = || self.points.iter().zip(self.points.iter().skip(1));
        let below = |level: f64| gaps().find(|(_, upper)| upper.1.reaches(level)).map(|(a, b)| (*a.0, *b.0));
        let at_levels = LEVELS.into_iter().filter(|&level| level > baseline && !point.reaches(level)).filter_map(below);
        let widest = at_levels.filter(|(lower, upper)| upper - lower > 1).max_by_key(|(lower, upper)| upper - lower);
        let rising = gaps().filter(|(a, b)| b.1.accuracy.estimate - a.1.accuracy.estimate > 0.02 && b.0 - a.0 > 3);
        widest.or(rising.map(|(a, b)| (*a.0, *b.0)).next_back()).map(|(lower, upper)| lower.midpoint(upper))
    }

    fn fit(&mut self, rung: usize, crps: usize, clock: &mut Clock) -> puf_attacks::Result<CurvePoint> {
        let (_, larger) = self.parts.range(rung..).next().expect("every rung is below the whole set");
        let ranks = || larger.challenges().rows().map(|row| seed::hash(self.key, row));
        let limit = *ranks().collect::<Vec<_>>().select_nth_unstable(crps).1;
        let part = self.split.with_train(larger.filter(&pack(ranks().map(|rank| rank < limit)))?);
        self.parts.insert(rung, part.train.clone());
        let result = match part.evaluate(&self.attack, 0, &clock.capped(clock.left() / 2.0, self.patience)) {
            // The learner took the whole set, so this part is too small or all alike. That leaves the commoner answer.
            Err(puf_attacks::Error::Learn(_)) => {
                let accuracy = puf_metrics::baseline(part.test.responses())?;
                return Ok(CurvePoint { crps, accuracy, learned: false, ending: Ending::Complete });
            }
            result => result?,
        };
        clock.samples += result.fitted.effort.samples;
        let (learned, ending) = (result.score.verdict != Verdict::NoAdvantage, result.fitted.effort.ending);
        Ok(CurvePoint { crps: result.train_crps, accuracy: result.score.accuracy, learned, ending })
    }
}
