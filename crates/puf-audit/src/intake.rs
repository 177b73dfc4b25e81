//! Measuring each device as it comes, and sorting the devices into groups that can be compared.

use puf_attacks::{Misalignment, Split};
use puf_core::{Challenges, CrpSet, Wiring};
use puf_io::{Layout, Metadata};
use puf_metrics::{Capture, Comparison, Inspection, Measured, Survey};
use serde::Serialize;

use crate::{CrossDevice, Error, Outcome, Result, Settings, Source, Target, error::on_device};

/// What one capture holds, and its metrics.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Device {
    /// Its file, or the name that it was given.
    pub name: String,
    /// Whether its metadata says that it is simulated. A file without metadata may be so too.
    pub simulated: bool,
    /// Its sizes, and what looks wrong with it.
    #[serde(flatten)]
    pub inspection: Inspection,
    /// The share of ones.
    pub uniformity: Measured,
    /// The agreement among repeated readings, if there are any.
    pub reliability: Option<Measured>,
    /// The rows that are not attacked, because they lie in a dead stretch or have the other polarity.
    pub rows_left_out: usize,
    /// What was wrong with its rows. It is attacked with that undone.
    pub misalignment: Option<Misalignment>,
    /// How its file was read.
    pub layout: Option<Layout>,
    /// The facts stored with it.
    pub metadata: Metadata,
}

/// Two or more devices with one challenge length and the same response bits.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Their places in [`Audit::devices`](crate::Audit::devices).
    pub devices: Vec<usize>,
    /// Uniqueness and aliasing, if some challenge was put to all of them.
    pub comparison: Option<Comparison>,
    /// Why there is no comparison.
    pub not_compared: Option<String>,
    /// Each one's model on the others, if any was modelled.
    pub cross_device: Option<CrossDevice>,
}

impl Group {
    /// The two devices that differ the least, and the share of responses in which they do.
    pub(crate) fn closest(&self) -> Option<(usize, usize, f64)> {
        let rows = self.comparison.as_ref()?.distances.as_ref()?.iter().enumerate();
        let pairs = rows.flat_map(|(b, row)| (0..b).map(move |a| (self.devices[a], self.devices[b], row[a])));
        pairs.min_by(|a, b| a.2.total_cmp(&b.2))
    }
}

/// A device's CRPs, with one row for each challenge.
pub(crate) struct Crps {
    pub set: CrpSet,
    /// Devices with the same number have the same challenges, and so the same split.
    pub list: usize,
}

impl Crps {
    pub fn split(&self, seed: u64) -> puf_attacks::Result<Split> {
        Split::new(self.set.clone(), seed)
    }
}

/// The challenge length (or else the rows), the response bits and the final one.
type Shape = (Result<usize, usize>, usize, Option<usize>);

#[derive(Default)]
pub(crate) struct Intake {
    pub devices: Vec<Device>,
    pub targets: Vec<Target>,
    /// For each device, if it has something to attack.
    pub crps: Vec<Option<Crps>>,
    seed: u64,
    lists: Vec<Challenges>,
    surveys: Vec<(Shape, Vec<usize>, Survey)>,
}

impl Intake {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn add(&mut self, source: Source, settings: &Settings) -> Result<()> {
        let name = source.name.clone();
        if source.responses.reals().is_some() {
            return Err(Error::RealValues(name));
        }
        on_device(&name, || match source.responses.width() {
            _ if !settings.columns_as_devices => self.add_one(source, settings),
            1 => Err(puf_metrics::Error::OneColumn.into()),
            width => (0..width).try_for_each(|bit| {
                let mut column = source.clone();
                column.name = format!("{name}, column {bit}");
                column.responses = source.responses.bit(bit)?;
                self.add_one(column, settings)
            }),
        })
    }

    fn add_one(&mut self, source: Source, settings: &Settings) -> puf_attacks::Result<()> {
        let (simulated, of_file) = (puf_io::is_simulated(&source.metadata), source.file_suspects());
        let Source { name, mut challenges, mut responses, layout, metadata, .. } = source;
        let width = responses.width();
        let bits = puf_attacks::bits_to_attack(&responses, settings.bit)?;
        let mut misalignment = None;
        if let Some(stored) = &mut challenges {
            let crps = CrpSet::new(stored.clone(), responses.clone())?;
            misalignment = Misalignment::at_a_glance(&crps, bits.start, self.seed)?;
            if let Some(found) = misalignment {
                (*stored, responses) = found.undo(&crps)?.into_parts();
            }
        }
        let stages = challenges.as_ref().map(Challenges::bits);
        let described = settings.challenge_bits.or(settings.wiring.as_ref().map(Wiring::challenge_bits));
        if let Some((expected, found)) = described.zip(stages)
            && expected != found
        {
            return Err(puf_core::Error::DesignBits { expected, found }.into());
        }
        settings.design.zip(stages).map(|(design, stages)| design.check(stages)).transpose()?;

        let shape = (stages.ok_or(responses.len()), width, responses.final_bit().filter(|_| width > 1));
        let survey = self.survey_for(shape);
        let metrics = survey.add(Capture { challenges: challenges.as_ref(), responses: &responses }, None)?;
        let mut inspection = puf_metrics::inspect_responses(&responses);
        inspection.stages = stages;
        let (mut crps, mut rows_left_out) = (None, 0);
        if let Some(challenges) = challenges {
            let all = CrpSet::new(challenges, responses)?;
            let sound = puf_attacks::sound_rows(&all, &metrics.suspects)?;
            let kept = self.keep(sound.clone().unwrap_or_else(|| all.clone()))?;
            inspection.distinct = Some(if sound.is_some() { all.challenges().distinct() } else { kept.set.len() });
            rows_left_out = sound.map_or(0, |sound| all.len() - sound.len());
            crps = Some(kept);
        }
        inspection.suspects = metrics.suspects;
        inspection.suspects.extend(of_file);

        let (device, uniformity, reliability) = (self.devices.len(), metrics.uniformity, metrics.reliability);
        let outcomes = bits.map(|bit| (bit, Outcome::before_attack(&inspection, bit)));
        self.targets.extend(outcomes.map(|(bit, outcome)| Target {
            device,
            bit,
            ones: uniformity.by_bit[bit],
            outcome,
        }));
        self.crps.push(crps.filter(|crps| crps.set.len() >= puf_attacks::MIN_CHALLENGES));
        self.devices.push(Device {
            name,
            simulated,
            inspection,
            uniformity,
            reliability,
            rows_left_out,
            misalignment,
            layout,
            metadata,
        });
        Ok(())
    }

    /// Enrols the next device in the group of its shape.
    fn survey_for(&mut self, shape: Shape) -> &mut Survey {
        let place = self.surveys.iter().position(|group| group.0 == shape).unwrap_or_else(|| {
            self.surveys.push((shape, Vec::new(), Survey::default()));
            self.surveys.len() - 1
        });
        let (_, members, survey) = &mut self.surveys[place];
        members.push(self.devices.len());
        survey
    }

    /// Merges repeats. Siblings mostly answer one list of challenges, which is then held once.
    pub fn keep(&mut self, set: CrpSet) -> puf_core::Result<Crps> {
        let find = |lists: &[Challenges], set: &CrpSet| lists.iter().position(|list| list == set.challenges());
        let set = if find(&self.lists, &set).is_some() { set } else { set.merge_repeats()? };
        let list = find(&self.lists, &set).unwrap_or_else(|| {
            self.lists.push(set.challenges().clone());
            self.lists.len() - 1
        });
        Ok(Crps { set: CrpSet::new(self.lists[list].clone(), set.into_parts().1)?, list })
    }

    /// Compares the devices within each group.
    pub fn groups(&mut self) -> Vec<Group> {
        let group = |(_, devices, survey): (Shape, Vec<usize>, Survey)| {
            let compared = survey.compare();
            let not_compared = compared.as_ref().err().map(ToString::to_string);
            Group { devices, comparison: compared.ok(), not_compared, cross_device: None }
        };
        self.surveys.drain(..).filter(|group| group.1.len() > 1).map(group).collect()
    }
}
