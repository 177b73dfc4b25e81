//! One device's model on the CRPs of other devices.

use std::fmt;

use puf_attacks::{RealScore, Score};
use serde::Serialize;

use crate::{CrpSet, Input, Model, Result, Scope, Selection, error::within, input::Crps, text::percent};

/// A model's result on each device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ScoreReport {
    /// The accuracy on each. Real values have none.
    pub accuracy: Vec<Option<f64>>,
    /// The whole result on each.
    pub devices: Vec<DeviceScore>,
    /// How a campaign was grouped and which condition was taken, in words.
    pub grouping: Option<String>,
}

/// A model's result on one device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DeviceScore {
    /// Its file, or the name that it was given.
    pub file: String,
    /// The score.
    #[serde(flatten)]
    pub result: Scored,
    /// The parts of the file that were passed over.
    pub skipped: Vec<String>,
}

/// A score on bits, or on real values.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Scored {
    /// The responses are bits.
    Bit {
        /// The one that was scored.
        bit: usize,
        /// Its score.
        #[serde(flatten)]
        score: Score,
    },
    /// The responses are real values.
    Real(RealScore),
}

/// Scores `model` on response bit `bit` of each input: by default the final or only one, or all real values. The score
/// on the CRPs that the model was trained on is not a fair one. A folder gives a score for each of its devices.
///
/// # Errors
/// If an input cannot be read or does not match the model, or it is unclear which response bit is meant.
pub fn score(
    model: &Model,
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    bit: Option<usize>,
) -> Result<ScoreReport> {
    score_with(model, inputs, bit, &Selection::default())
}

/// Like [`score`], on each device of `selection`.
///
/// # Errors
/// As for [`score`], and if there is no such device or condition.
pub fn score_with(
    model: &Model,
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    bit: Option<usize>,
    selection: &Selection,
) -> Result<ScoreReport> {
    let model = model.narrowed(bit)?;
    let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
    let mut report = ScoreReport { accuracy: Vec::new(), devices: Vec::new(), grouping: None };
    let mut add = |input: Input| -> Result<()> {
        let Crps { name, set, skipped, .. } = input.load_crps()?;
        let result = within(&name, || scored(&model, &set, bit))?;
        report.accuracy.push(if let Scored::Bit { score, .. } = result { Some(score.accuracy.estimate) } else { None });
        report.devices.push(DeviceScore { file: name, result, skipped });
        Ok(())
    };
    let Some(campaign) = selection.open(&inputs)? else {
        inputs.into_iter().try_for_each(add)?;
        return Ok(report);
    };
    let condition = campaign.reference_condition(selection.condition.as_deref())?;
    for device in selection.devices(&campaign)? {
        add(campaign.read(device, condition)?.into())?;
    }
    let outline = campaign.outline();
    let mut words = vec![outline.to_string()];
    words.extend((outline.conditions.len() > 1).then(|| format!("scored at {condition}")));
    words.extend(outline.skipped.iter().map(|part| format!("skipped {part}")));
    Ok(ScoreReport { grouping: Some(words.join("; ")), ..report })
}

fn scored(model: &Model, set: &CrpSet, bit: Option<usize>) -> Result<Scored> {
    if set.responses().reals().is_none() {
        let bit = bit.map_or(set.responses().output_bit(), Ok)?;
        return Ok(Scored::Bit { bit, score: Score::of_bit(model.part(Some(bit))?, set, bit)? });
    }
    // A model of one column knows which.
    Ok(Scored::Real(match model.bits() {
        &[column] if set.responses().width() > 1 => RealScore::of(model, &set.bit(column)?)?,
        _ => RealScore::of(model, set)?,
    }))
}

impl fmt::Display for ScoreReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grouping.iter().try_for_each(|outline| writeln!(f, "Grouped as {outline}"))?;
        let limit = |scope| if scope == Scope::LikeThese { ", for challenges like these only" } else { "" };
        for DeviceScore { file, result, skipped } in &self.devices {
            match result {
                Scored::Bit { bit, score } => {
                    let (accuracy, baseline) = (score.accuracy, percent(score.baseline.estimate));
                    writeln!(
                        f,
                        "{file}, response bit {bit}: accuracy {accuracy}, baseline {baseline}{}",
                        limit(score.scope)
                    )?;
                }
                Scored::Real(score) => writeln!(f, "{file}: correlation {}{}", score.correlation, limit(score.scope))?,
            }
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped {part}"))?;
        }
        Ok(())
    }
}
