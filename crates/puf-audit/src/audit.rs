//! The steps of an audit, and its result.

use std::{cmp::Reverse, collections::HashMap, fmt, path::Path};

use puf_attacks::{BoxedAttack, Budget, Control, MethodSpec, Options, Score};
use puf_campaign::{Doubt, Metrics};
use puf_core::{Design, Mapping, Wiring};
use puf_io::{OtherHalf, ReadOptions};
use puf_report::Page;
use serde::Serialize;

use crate::{
    Device, Error, Group, Outcome, Result, Source, Target, Verdict, clock::Clock, cross, curve, error::on_device,
    intake::Intake, names::Names, page, schedule,
};

/// What to audit. The seed and the time limit are in a [`Control`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Settings {
    /// The devices' design. By default each attack finds the simplest that fits.
    pub design: Option<Design>,
    /// The wiring of a design of your own, in place of `design`.
    #[serde(skip)]
    pub wiring: Option<Wiring>,
    /// The length of a challenge, if the design was described for just one. Devices of another are refused.
    #[serde(skip)]
    pub challenge_bits: Option<usize>,
    /// The method and its settings.
    pub method: MethodSpec,
    /// The response bit to attack. By default it is the final response if a device names one, else each.
    pub bit: Option<usize>,
    /// Whether each response column is a device of its own.
    pub columns_as_devices: bool,
    /// The most models that get a curve of accuracy against CRPs; 3 by default.
    pub curves: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            design: None,
            wiring: None,
            challenge_bits: None,
            method: MethodSpec::default(),
            bit: None,
            columns_as_devices: false,
            curves: 3,
        }
    }
}

impl Settings {
    /// The attack, which is told what an earlier one found. Only a plain design can tell more than was given.
    pub(crate) fn attack(&self, found: Option<Design>, mapping: Option<Mapping>) -> puf_attacks::Result<BoxedAttack> {
        let design = found.filter(|found| found.is_plain() || self.design.is_none()).or(self.design);
        self.method.attack(design, Options { mapping, wiring: self.wiring.clone(), ..Options::default() })
    }
}

/// Everything that an audit found. It prints as its verdict.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The version of this layout as JSON.
    pub version: u32,
    /// The version of pufkit.
    pub pufkit: &'static str,
    /// The result in plain words.
    pub verdict: Verdict,
    /// The devices, in the order given.
    pub devices: Vec<Device>,
    /// The response bits that were judged, device by device.
    pub targets: Vec<Target>,
    /// The devices that could be compared with each other.
    pub groups: Vec<Group>,
    /// The figures of a PUF paper, if the audit is of a campaign.
    #[serde(flatten)]
    pub figures: Option<crate::Figures>,
    /// What was asked for.
    pub settings: Settings,
    /// The seed of everything random.
    pub seed: u64,
    #[serde(skip)]
    pub(crate) budget: Budget,
    /// The time limit in seconds, if the budget was one.
    pub time_limit: Option<f64>,
    /// Whether the audit was cancelled.
    pub interrupted: bool,
    /// Its wall time.
    pub seconds: f64,
}

/// Measures, attacks and compares devices. The budget of `control` is for all of it.
///
/// # Errors
/// If there is no device, one has real values, or the settings do not suit one.
pub fn audit(sources: impl IntoIterator<Item = Source>, settings: &Settings, control: &Control) -> Result<Audit> {
    audit_lazily(sources.into_iter().map(Ok), settings, control)
}

/// Like [`audit`], with one file for each device. Reading counts towards the time limit, but is never cut short.
///
/// # Errors
/// Those of [`audit`], and a file that cannot be read.
pub fn audit_files(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    settings: &Settings,
    control: &Control,
) -> Result<Audit> {
    if paths.len() > 1 && matches!(options.other_half, Some(OtherHalf::Responses(_))) {
        return Err(Error::SharedResponses);
    }
    audit_lazily(paths.iter().map(|path| Ok(Source::read(path, options)?)), settings, control)
}

/// Like [`audit`], for captures that are made one at a time and may fail.
pub(crate) fn audit_lazily(
    sources: impl Iterator<Item = Result<Source>>,
    settings: &Settings,
    control: &Control,
) -> Result<Audit> {
    let (mut clock, mut intake) = (Clock::start(control), Intake::new(control.seed));
    for source in sources {
        intake.add(source?, settings)?;
    }
    if intake.devices.is_empty() {
        return Err(Error::NoDevices);
    }
    let mut groups = intake.groups();
    schedule::attack_all(&mut intake, settings, &mut clock)?;
    for group in &mut groups {
        group.cross_device = cross::score(&intake, &group.devices, control.seed)?;
    }
    trace_curves(&mut intake, settings, &mut clock)?;

    let Intake { devices, targets, .. } = intake;
    let interrupted = control.cancel.is_cancelled();
    Ok(Audit {
        version: 1,
        pufkit: env!("CARGO_PKG_VERSION"),
        verdict: Verdict::of(&devices, &targets, &groups, control),
        devices,
        targets,
        groups,
        figures: None,
        settings: settings.clone(),
        seed: control.seed,
        budget: control.budget,
        time_limit: if let Budget::Time(limit) = control.budget { Some(limit.as_secs_f64()) } else { None },
        interrupted,
        seconds: clock.started.elapsed().as_secs_f64(),
    })
}

/// The targets that a model beats the baseline on: the modelled ones first, and then by their lead over it. Like
/// results keep the order of the files.
pub(crate) fn ranked(targets: &[Target]) -> Vec<usize> {
    let mut learned: Vec<_> = (0..targets.len()).filter(|&at| targets[at].learned().is_some()).collect();
    let merit = |score: Score| (score.verdict, (20.0 * (score.accuracy.estimate - score.baseline.estimate)) as u8);
    learned.sort_by_key(|&at| Reverse(targets[at].attacked().map(|attacked| merit(attacked.score))));
    learned
}

fn trace_curves(intake: &mut Intake, settings: &Settings, clock: &mut Clock) -> Result<()> {
    for at in ranked(&intake.targets).into_iter().take(settings.curves) {
        let Target { device, bit, outcome, .. } = &mut intake.targets[at];
        // One whole curve is worth more than pieces of several, so each may take all that is left.
        if clock.left() > 0.0
            && let (Outcome::Attacked(attacked), Some(crps)) = (outcome, &intake.crps[*device])
        {
            on_device(&intake.devices[*device].name, || {
                curve::trace(attacked, (crps.split(clock.whole.seed)?, *bit), settings, clock)
            })?;
        }
    }
    Ok(())
}

impl Audit {
    /// The campaign's figures, with each device under the name that the verdict gives it.
    pub(crate) fn named_metrics(&self) -> Option<Metrics> {
        let (given, names) = (&self.figures.as_ref()?.metrics, Names::new(&self.devices));
        let mut metrics = given.clone();
        // The two lists of devices differ if the audit itself made a device of each column.
        if given.devices.len() != self.devices.len() {
            return Some(metrics);
        }
        let places: HashMap<_, _> = given.devices.iter().map(|device| &device.name).zip(0..).collect();
        let devices = metrics.devices.iter_mut().map(|device| &mut device.name);
        let closest = metrics.hamming.closest_devices.iter_mut().flatten();
        let farthest = metrics.hamming.farthest_reading.iter_mut().map(|[device, ..]| device);
        let copies = metrics.doubts.iter_mut().flat_map(|doubt| match doubt {
            Doubt::NearCopies { devices } => &mut devices[..],
            _ => &mut [],
        });
        for name in devices.chain(closest).chain(farthest).chain(copies) {
            if let Some(&place) = places.get(name) {
                *name = names.device(place).into();
            }
        }
        Some(metrics)
    }

    /// The audit as a page.
    pub fn page(&self) -> Page {
        page::build(self)
    }

    /// Saves the page. It replaces only another page that has not been edited.
    ///
    /// # Errors
    /// If another file of that name is kept, or the system refuses.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(self.page().save(path, &Default::default())?)
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(metrics) = self.named_metrics() {
            if !metrics.grouping.how.is_empty() {
                writeln!(f, "Grouped as {}", metrics.grouping)?;
            }
            metrics.doubts.iter().try_for_each(|doubt| writeln!(f, "Doubt: {doubt}"))?;
        }
        writeln!(f, "{}", self.verdict.headline)?;
        self.verdict.reasons.iter().try_for_each(|reason| writeln!(f, "- {reason}"))
    }
}
