//! The result in plain words.

use puf_attacks::{Budget, Control, MIN_CHALLENGES, Scope, Verdict as Scored, stronger_attacks};
use puf_core::Puf;
use puf_metrics::Suspect;
use puf_report::number::{grouped, percent};
use serde::Serialize;

use crate::{
    Attacked, Device, Group, Needed, Outcome, Reach, Target,
    audit::ranked,
    names::{self, Names},
};

/// A response bit this predictable without any model is the finding, and one past the lower bar is worth a line.
const STRONG_BIAS: f64 = 0.9;
const BIAS: f64 = 0.6;

/// Two devices that differ in a smaller share of their responses are named.
const ALIKE: f64 = 0.25;

/// Up to this many stages, an attacker can simply read every challenge.
const FEW_STAGES: usize = 24;

/// The gravest thing that an audit found. None of these says that a device is secure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Finding {
    /// A model predicts some response bit about as well as noise allows.
    Modelled,
    /// A model clearly beats always giving the commoner answer.
    PartlyModelled,
    /// Every response bit is constant or copies a challenge bit.
    Broken,
    /// No model helps, but the commoner answer alone is right nine times in ten for some response bit.
    Biased,
    /// No model beat the commoner answer.
    NoAdvantage,
    /// Nothing could be attacked.
    NotAttacked,
}

/// What an audit opens with.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// For programs.
    pub finding: Finding,
    /// The challenges for which the finding holds, if anything was attacked.
    pub scope: Option<Scope>,
    /// One sentence.
    pub headline: String,
    /// The evidence and its limits, a sentence or two each.
    pub reasons: Vec<String>,
}

struct Facts<'a> {
    devices: &'a [Device],
    targets: &'a [Target],
    names: Names<'a>,
}

impl Verdict {
    pub(crate) fn of(devices: &[Device], targets: &[Target], groups: &[Group], control: &Control) -> Self {
        let facts = Facts { devices, targets, names: Names::new(devices) };
        let scope = match ranked(targets).first() {
            Some(&best) => targets[best].attacked().map(|attacked| attacked.score.scope),
            None => targets.iter().filter_map(|target| Some(target.attacked()?.score.scope)).max(),
        };
        let (finding, (headline, limits)) = facts.finding(scope.unwrap_or(Scope::AllChallenges));
        let mut reasons = match ranked(targets).first() {
            Some(&best) => facts.success(&targets[best]),
            None => facts.failure(),
        };
        reasons.extend(facts.repairs());
        reasons.extend(facts.tally());
        reasons.extend(facts.not_attacked(control.budget));
        reasons.extend(limits.into_iter().map(String::from));
        reasons.extend(facts.weaknesses());
        reasons.extend(groups.iter().flat_map(|group| facts.likeness(group)));
        let interrupted = control.cancel.is_cancelled();
        reasons.extend(interrupted.then(|| "The audit was interrupted, so it tried less than it could.".into()));
        reasons.extend(match devices.iter().filter(|device| device.simulated).count() {
            0 => None,
            all if all == devices.len() => Some("Simulated data: these figures say nothing about silicon.".into()),
            some => Some(format!("Simulated data, which says nothing about silicon: {some} of the devices.")),
        });
        Self { finding, scope, headline: headline.into(), reasons }
    }
}

impl Facts<'_> {
    fn having(&self, test: impl Fn(&Target) -> bool) -> Vec<&Target> {
        self.targets.iter().filter(|target| test(target)).collect()
    }

    /// Such as " (a.csv; b.csv)", unless every target is meant.
    fn which(&self, some: &[&Target]) -> String {
        if some.len() == self.targets.len() { String::new() } else { format!(" ({})", self.names.list(some)) }
    }

    fn finding(&self, scope: Scope) -> (Finding, (&'static str, Vec<&'static str>)) {
        let words = |verdict: Scored| (verdict.headline(scope), verdict.limits(scope));
        let is_broken = |target: &Target| matches!(target.outcome, Outcome::Constant | Outcome::Copied);
        let is_lopsided = |target: &Target| target.bias().0 >= STRONG_BIAS && target.bias().1 >= 0.8;
        match self.targets.iter().filter_map(Target::attacked).map(|attacked| attacked.score.verdict).max() {
            Some(best @ Scored::Modelled) => (Finding::Modelled, words(best)),
            Some(best @ Scored::PartlyModelled) => (Finding::PartlyModelled, words(best)),
            _ if self.targets.iter().all(is_broken) => {
                (Finding::Broken, ("Nothing to model: the device is stuck or the capture is broken.", vec![]))
            }
            _ if self.targets.iter().any(is_lopsided) => {
                (Finding::Biased, ("Biased: some responses can be guessed without any model.", vec![]))
            }
            Some(best) => (Finding::NoAdvantage, words(best)),
            None => (
                Finding::NotAttacked,
                ("Measured, but not attacked.", vec!["Good metrics do not show that a device resists modelling."]),
            ),
        }
    }

    fn success(&self, target: &Target) -> Vec<String> {
        let Some(Attacked { score, design, train_crps, needed, curve, .. }) = target.attacked() else { return vec![] };
        let of = if self.targets.len() > 1 { format!(" of {}", self.names.target(target)) } else { String::new() };
        let design =
            design.map_or(" No design that was tried fits it.".into(), |design| format!(" Its design is {design}."));
        let ceiling =
            score.noise_ceiling.map(|ceiling| format!(", and noise allows about {}", percent(ceiling.estimate)));
        let mut reasons = vec![format!(
            "The best model{of} learned from {} CRPs, and predicts {} of the responses to challenges that it never \
             saw.{design} Always giving the commoner answer gets {}{}.",
            grouped(*train_crps as u64),
            percent(score.accuracy.estimate),
            percent(score.baseline.estimate),
            ceiling.unwrap_or_default(),
        )];
        let enough = |needed: &Needed| if let Reach::Reached { crps, .. } = needed.reach { Some(crps) } else { None };
        // Where one size reached several levels, the highest says it all.
        let highest = needed.chunk_by(|a, b| enough(a) == enough(b)).filter_map(<[_]>::last);
        let words =
            |needed: &Needed| Some(format!("{} with {}", names::level(needed.level), grouped(enough(needed)? as u64)));
        let reached: Vec<_> = highest.filter_map(words).collect();
        if curve.len() > 1 && !reached.is_empty() {
            reasons.push(format!("It reached {} CRPs. A better attack may need fewer.", reached.join(" CRPs, ")));
        }
        reasons
    }

    fn failure(&self) -> Vec<String> {
        let attacks = self.targets.iter().filter_map(Target::attacked);
        let Some(most) = attacks.max_by_key(|attacked| attacked.train_crps) else { return vec![] };
        let mut reasons = vec![format!(
            "With {}{} CRPs, no model did clearly better than always giving the commoner answer.",
            if self.targets.len() > 1 { "up to " } else { "" },
            grouped(most.train_crps as u64),
        )];
        reasons.extend(most.out_of_reach.map(|(design, needed)| {
            format!("These are too few CRPs to judge {design}, which takes {} or more.", grouped(needed))
        }));
        let given = if let [design] = most.designs_tried[..] { Some(design) } else { None };
        reasons.extend(stronger_attacks(given, most.evaluation.fitted.model.challenge_bits()));
        reasons
    }

    fn repairs(&self) -> Vec<String> {
        let line = |(at, device): (usize, &Device)| {
            Some(format!("In {}, {}. The attack allowed for that.", self.names.device(at), device.misalignment?))
        };
        let left_out = |(at, device): (usize, &Device)| {
            let rows = grouped(device.rows_left_out as u64);
            (device.rows_left_out > 0)
                .then(|| format!("The attack left out {rows} suspect rows of {}.", self.names.device(at)))
        };
        let devices = || self.devices.iter().enumerate();
        devices().filter_map(line).chain(devices().filter_map(left_out)).collect()
    }

    /// How many of several targets fell.
    fn tally(&self) -> Option<String> {
        let with =
            |verdict| self.having(|target| target.attacked().is_some_and(|found| found.score.verdict == verdict));
        let [whole, partly, unbroken] = [Scored::Modelled, Scored::PartlyModelled, Scored::NoAdvantage].map(with);
        if self.targets.len() == 1 || whole.len() + partly.len() == 0 {
            return None;
        }
        let kind = if self.targets.len() == self.devices.len() { "devices" } else { "response bits" };
        let mut line = format!("Modelled: {} of {} {kind}.", whole.len(), self.targets.len());
        if !partly.is_empty() {
            line += &format!(" Partly modelled: {}.", partly.len());
        }
        if !unbroken.is_empty() {
            let (count, which) = (unbroken.len(), self.which(&unbroken));
            line += &format!(" No advantage on {count}{which}, which does not show resistance to modelling.");
        }
        Some(line)
    }

    fn weaknesses(&self) -> Vec<String> {
        let constant = self.having(|target| matches!(target.outcome, Outcome::Constant));
        let copied = self.having(|target| matches!(target.outcome, Outcome::Copied));
        let biased = self.having(|target| !matches!(target.outcome, Outcome::Constant) && target.bias().1 >= BIAS);
        let worst = biased.iter().map(|target| target.bias().0).max_by(f64::total_cmp);
        let stages = self.devices.iter().filter_map(|device| device.inspection.stages).min();
        let is_odd = |suspect: &Suspect| {
            !matches!(
                suspect,
                Suspect::ConstantResponse { .. } | Suspect::CopiedBit { .. } | Suspect::Duplicates { .. }
            )
        };
        let has_doubts = |device: &Device| device.inspection.suspects.iter().any(is_odd);
        [
            (!constant.is_empty()).then(|| format!("The response all but never changes{}.", self.which(&constant))),
            (!copied.is_empty()).then(|| {
                format!("The response is a copy of one challenge bit{}: check the capture.", self.which(&copied))
            }),
            worst.map(|worst| {
                let (which, up_to) = (self.which(&biased), if biased.len() > 1 { "up to " } else { "" });
                format!(
                    "The responses are biased{which}: one fixed guess is right {up_to}{} of the time.",
                    percent(worst)
                )
            }),
            stages.filter(|&stages| stages <= FEW_STAGES).map(|stages| {
                format!("There are only {} possible challenges, few enough to read them all.", grouped(1 << stages))
            }),
            self.devices.iter().any(has_doubts).then(|| "Something in the data is suspect; the page lists it.".into()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn likeness(&self, group: &Group) -> Vec<String> {
        let uniqueness = group.comparison.iter().map(|comparison| {
            let (count, share) = (group.devices.len(), percent(comparison.uniqueness.overall.estimate));
            let closest =
                group.closest().filter(|&(.., distance)| count > 2 && distance < ALIKE).map(|(a, b, distance)| {
                    format!(
                        " {} and {} differ in only {}.",
                        self.names.device(a),
                        self.names.device(b),
                        percent(distance)
                    )
                });
            format!("The uniqueness of {count} devices is {share}, where 50% is ideal.{}", closest.unwrap_or_default())
        });
        let pairs = group.cross_device.iter().flat_map(|cross| cross.pairs(&group.devices));
        let gain = |accuracy: f64| (accuracy - 0.5).abs();
        let clear = pairs.filter(|pair| pair.2.advantage && gain(pair.2.accuracy.estimate) >= BIAS - 0.5);
        let best = clear.max_by(|a, b| gain(a.2.accuracy.estimate).total_cmp(&gain(b.2.accuracy.estimate)));
        let transfer = best.map(|(from, to, transfer)| {
            format!(
                "One device gives another away: the {}model of {} predicts {} of the responses of {}.",
                if transfer.accuracy.estimate < 0.5 { "inverted " } else { "" },
                self.names.device(from),
                percent(0.5 + gain(transfer.accuracy.estimate)),
                self.names.device(to),
            )
        });
        uniqueness.chain(transfer).collect()
    }

    fn not_attacked(&self, budget: Budget) -> Vec<String> {
        let spent = if matches!(budget, Budget::Time(_)) { "the time ran out." } else { "the samples were spent." };
        let line = |kind: Outcome, why: &str| {
            let left = self.having(|target| target.outcome.name() == kind.name());
            (!left.is_empty()).then(|| format!("Not attacked{}: {why}", self.which(&left)))
        };
        let lines = [
            line(Outcome::NoChallenges, "the challenges are unknown."),
            line(Outcome::TooFew, &format!("judging a model takes at least {MIN_CHALLENGES} distinct challenges.")),
            line(Outcome::OutOfTime, spent),
        ];
        lines.into_iter().flatten().collect()
    }
}
