//! Sharing the budget among the response bits to attack.
//!
//! Equal shares would leave a hundred hard devices all unbroken, and taking them in turn would let one hard device hide
//! ninety-nine weak ones. So each first gets a short try, and then a few of those that ran out get a long one.

use puf_attacks::{Ending, Misalignment, Split};

use crate::{Attacked, Outcome, Result, Settings, Target, clock::Clock, error::on_device, intake::Intake};

/// The share of the budget that is kept for the curves.
const KEPT: f64 = 1.0 / 6.0;

/// A long try gets at least one part in this many of what is left.
const LONG_TRIES: usize = 3;

pub(crate) fn attack_all(intake: &mut Intake, settings: &Settings, clock: &mut Clock) -> Result<()> {
    let is_waiting = |&at: &usize| matches!(intake.targets[at].outcome, Outcome::OutOfTime);
    let waiting: Vec<usize> = (0..intake.targets.len()).filter(is_waiting).collect();
    let mut attacker = Attacker { intake, settings, attacks: waiting.len(), split: None };

    let spare = (clock.left() - KEPT).max(0.0);
    let kept_at_first = KEPT + if waiting.len() > LONG_TRIES { spare * 2.0 / 3.0 } else { 0.0 };
    let mut unfinished = Vec::new();
    for (done, &target) in waiting.iter().enumerate() {
        // Preparing a large set can outlast a short try. Later ones then draw on the time of the long tries.
        let (left, to_do) = (clock.left(), (waiting.len() - done) as f64);
        let share = ((left - kept_at_first) / to_do).max(left / 4.0 / to_do);
        if done > 0 && left <= 0.0 {
            break;
        }
        if attacker.attack(target, share, clock)? == Some(Ending::OutOfBudget) {
            unfinished.push((target, share));
        }
    }
    for (done, &(target, before)) in unfinished.iter().enumerate() {
        let share = (clock.left() - KEPT) / (unfinished.len() - done).min(LONG_TRIES) as f64;
        // A search starts afresh, so a little more time would only repeat it.
        if share > 1.5 * before {
            attacker.attack(target, share, clock)?;
        }
    }
    // With no model there are no curves, and their time is free. A model that fits gets no second look.
    let has_model = attacker.intake.targets.iter().any(|target| target.learned().is_some());
    let share = clock.left().min(if has_model { KEPT / 2.0 } else { KEPT }) / waiting.len().clamp(1, LONG_TRIES) as f64;
    for &target in waiting.iter().take(LONG_TRIES) {
        if attacker.realign(target, share, clock)? {
            attacker.attack(target, clock.left(), clock)?;
        }
    }
    Ok(())
}

struct Attacker<'a> {
    intake: &'a mut Intake,
    settings: &'a Settings,
    attacks: usize,
    /// That of the last device, which its other response bits reuse.
    split: Option<(usize, Split)>,
}

impl Attacker<'_> {
    /// Tries the other readings of a target's file, and tells whether one of them has taken the place of its CRPs.
    fn realign(&mut self, target: usize, share: f64, clock: &Clock) -> Result<bool> {
        let Target { device, bit, .. } = self.intake.targets[target];
        let name = self.intake.devices[device].name.clone();
        on_device(&name, || {
            let is_open = self.intake.devices[device].misalignment.is_none();
            let Some(crps) = self.intake.crps[device].as_ref().filter(|_| is_open) else { return Ok(false) };
            let Some(Attacked { score, .. }) = self.intake.targets[target].attacked() else { return Ok(false) };
            let attack = self.settings.attack(None, None)?;
            let Some(found) = Misalignment::by_attack(&attack, &crps.set, bit, score, &clock.control(share))? else {
                return Ok(false);
            };
            let realigned = found.undo(&crps.set)?;
            self.intake.crps[device] = Some(self.intake.keep(realigned)?);
            self.intake.devices[device].misalignment = Some(found);
            self.intake.targets[target].outcome = Outcome::OutOfTime;
            self.split = None;
            Ok(true)
        })
    }

    /// Attacks a target, keeps the better of its models, and tells how the search ended.
    fn attack(&mut self, target: usize, share: f64, clock: &mut Clock) -> Result<Option<Ending>> {
        let target = &mut self.intake.targets[target];
        let Some(crps) = &self.intake.crps[target.device] else { return Ok(None) };
        on_device(&self.intake.devices[target.device].name, || {
            let split = match self.split.take().filter(|(device, _)| *device == target.device) {
                Some((_, split)) => split,
                None => crps.split(clock.whole.seed)?,
            };
            let split = &self.split.insert((target.device, split)).1;
            let votes = &split.train.responses().bits()?[target.bit];
            if votes.all() || votes.not_any() {
                target.outcome = Outcome::Constant;
                return Ok(None);
            }
            let attack = self.settings.attack(None, None)?;
            let evaluation = split.evaluate(&attack, target.bit, &clock.control(share))?;
            let (ending, accuracy) = (evaluation.fitted.effort.ending, evaluation.fitted.validation_accuracy);
            clock.samples += evaluation.fitted.effort.samples;
            // The test set must not choose between models. A tie goes to the longer search, which tried more.
            if target.attacked().is_none_or(|old| old.evaluation.fitted.validation_accuracy <= accuracy + 0.005) {
                let out_of_reach = split.first_out_of_reach(&evaluation.fitted.effort.designs, target.bit);
                let attacked = Attacked::new(evaluation, self.attacks, self.settings, out_of_reach);
                target.outcome = Outcome::Attacked(Box::new(attacked));
            }
            Ok(Some(ending))
        })
    }
}
