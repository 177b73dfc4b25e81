//! One response bit of one device, and what became of the attack on it.

use puf_attacks::{Ending, Evaluation, MIN_CHALLENGES, Mapped, Model, Score, Verdict};
use puf_core::{Design, Mapping};
use puf_metrics::{Inspection, Share, Suspect};
use serde::Serialize;

use crate::{CurvePoint, Needed, Settings, curve};

/// A response bit that the audit judges: the one asked for, else a device's final response, else each.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// The device's place in [`Audit::devices`](crate::Audit::devices).
    pub device: usize,
    /// The response bit.
    pub bit: usize,
    /// The share of its readings that are 1.
    pub ones: Share,
    /// The attack's result, or why there was none.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// An attack's result, or why there was none.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// It was attacked.
    Attacked(Box<Attacked>),
    /// It has one value for every challenge that an attack could learn from.
    Constant,
    /// It is a copy of a challenge bit, which is a fault of the capture.
    Copied,
    /// The challenges are unknown.
    NoChallenges,
    /// There are too few distinct challenges to judge a model.
    TooFew,
    /// The budget ran out, or the audit was cancelled, before its turn.
    OutOfTime,
}

/// The best model of a response bit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Attacked {
    /// Its result on challenges that it never saw. The more bits an audit attacks, the more an advantage takes.
    #[serde(flatten)]
    pub score: Score,
    /// The design of the model, if it fits the device.
    pub design: Option<Design>,
    /// How the stored challenges were read, if it beats the baseline.
    pub mapping: Option<Mapping>,
    /// The distinct challenges that the attack was given.
    pub train_crps: usize,
    /// Why the search ended.
    pub ending: Ending,
    /// The wall time of the search.
    pub seconds: f64,
    /// The designs that were tried.
    pub designs_tried: Vec<Design>,
    /// Accuracy against the number of CRPs, in rising order. The last point is this model, and may be the only one.
    pub curve: Vec<CurvePoint>,
    /// The CRPs that reached each of the [`LEVELS`](crate::LEVELS).
    pub needed: Vec<Needed>,
    /// The model itself, and the whole story of its fit.
    #[serde(skip)]
    pub evaluation: Evaluation<Mapped<Model>>,
    /// The simplest design tried that is known to take more CRPs than there were, and that number.
    #[serde(skip)]
    pub(crate) out_of_reach: Option<(Design, u64)>,
}

impl Target {
    /// The attack's result, if there was one.
    pub fn attacked(&self) -> Option<&Attacked> {
        match &self.outcome {
            Outcome::Attacked(attacked) => Some(attacked),
            _ => None,
        }
    }

    /// The attack's result, if it beats the baseline.
    pub fn learned(&self) -> Option<&Attacked> {
        self.attacked().filter(|attacked| attacked.score.verdict != Verdict::NoAdvantage)
    }

    /// The accuracy of always giving the commoner answer, and the least that it may truly be.
    pub(crate) fn bias(&self) -> (f64, f64) {
        (self.ones.estimate.max(1.0 - self.ones.estimate), self.ones.low.max(1.0 - self.ones.high))
    }
}

impl Outcome {
    /// Why a bit cannot be attacked. One that can is out of time until its turn comes.
    pub(crate) fn before_attack(set: &Inspection, bit: usize) -> Self {
        let fault = set.suspects.iter().find_map(|suspect| match suspect {
            Suspect::ConstantResponse { bits, .. } if bits.contains(&bit) => Some(Self::Constant),
            Suspect::CopiedBit { response_bit, .. } if *response_bit == bit => Some(Self::Copied),
            _ => None,
        });
        fault.unwrap_or(match set.distinct {
            None => Self::NoChallenges,
            Some(..MIN_CHALLENGES) => Self::TooFew,
            Some(_) => Self::OutOfTime,
        })
    }

    /// In a few words, for a table.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Attacked(attacked) => attacked.score.verdict.name(),
            Self::Constant => "constant",
            Self::Copied => "copies a challenge bit",
            Self::NoChallenges => "not attacked: no challenges",
            Self::TooFew => "not attacked: too few CRPs",
            Self::OutOfTime => "not attacked: no budget left",
        }
    }
}

impl Attacked {
    /// The result of one attack among `attacks`.
    pub(crate) fn new(
        mut evaluation: Evaluation<Mapped<Model>>,
        attacks: usize,
        settings: &Settings,
        out_of_reach: Option<(Design, u64)>,
    ) -> Self {
        evaluation.score = evaluation.score.among(attacks);
        let (score, fitted, train_crps) = (evaluation.score, &evaluation.fitted, evaluation.train_crps);
        let (is_learned, ending) = (score.verdict != Verdict::NoAdvantage, fitted.effort.ending);
        let curve = vec![CurvePoint { crps: train_crps, accuracy: score.accuracy, learned: is_learned, ending }];
        Self {
            score,
            design: evaluation.design(settings.design),
            mapping: is_learned.then_some(fitted.mapping),
            train_crps,
            ending,
            seconds: fitted.effort.elapsed.as_secs_f64(),
            designs_tried: fitted.effort.designs.clone(),
            needed: curve::needed(&score, &curve),
            curve,
            evaluation,
            out_of_reach,
        }
    }
}
