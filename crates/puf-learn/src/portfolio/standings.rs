//! Who leads, who gets the next runs, and when nobody is worth another.
//!
//! The work is shared by weighted fair queueing. Each learner has a *claim*, which follows its results, and the next run
//! goes to the learner that would have had the least work for its claim once that run is over. So a long run waits
//! until the others have had as much.

use super::{
    Learned,
    entrant::{Entrant, Schedule, Slot},
    job::{Job, Task, Work, work_per_sample},
    networks::Leads,
};
use crate::{
    Contender, Dataset, Result,
    search::{Judge, MAX_ROUND, Outcome},
};

/// The claim of the plain search until it is overtaken: about 85% of the work. An XOR of many chains shows nothing until
/// it falls, so a lack of gains must not count against that search.
const FAVOURED: f64 = 24.0;

/// Its claim while it has a model that is partly right and is still gaining: 75%.
const FAVOURED_IN_PART: f64 = 12.0;

/// The fresh runs for which it keeps those claims. By then it has tried every size that the data allows several times.
const FAVOURED_RUNS: usize = 32;

/// Its claim after those runs, or once it has stalled at a model that is partly right: 60%.
const STILL_FAVOURED: f64 = 6.0;

/// The plain search is overtaken by a model that is this much more accurate, or makes under this share of its errors. A
/// smaller lead proves little, since a network follows the bias of a large XOR PUF a little better than a few chains do.
const OVERTAKING_LEAD: f64 = 0.05;
const OVERTAKING_ERRORS: f64 = 0.7;

/// Gains count only for a learner that has come this share of the way from the baseline to the leader.
const IN_THE_RACE: f64 = 0.5;

/// What the claim of a learner is multiplied by while it is gaining, and again if it leads.
const GAINING: f64 = 2.5;
const LEADING: f64 = 4.0;

/// The most work in a round once the plain search is overtaken. A network builds only on those of earlier rounds.
const MOST_ROUND_WORK: Work = 12.0;

/// A portfolio is settled only once its accuracy has stood for this many times the work that it took to reach.
const SETTLING_WORK: f64 = 4.0;

/// The fresh runs that the plain search gets even if it is overtaken: two in each likely bit order.
const LEAST_PLAIN_RUNS: usize = 4;

pub(super) struct Standings<'a> {
    data: &'a Dataset,
    judge: Judge,
    /// The length of the plain search's list of mappings.
    mappings: usize,
    /// From the simplest kind of model to the most general.
    pub entrants: Vec<Entrant<'a>>,
    work: Work,
    /// The best accuracy when it last rose by more than its noise, and the work by then.
    last_gain: (f64, Work),
}

impl<'a> Standings<'a> {
    pub fn new(data: &'a Dataset, judge: Judge, mappings: usize, schedules: Vec<Schedule<'a>>) -> Self {
        let entrants = schedules.into_iter().map(|schedule| Entrant::new(schedule, judge)).collect();
        Self { data, judge, mappings, entrants, work: 0.0, last_gain: (0.0, 0.0) }
    }

    /// The entrant with the best model. A more general model must win by more than luck.
    pub fn leader(&self) -> usize {
        let mut leader = 0;
        for (index, entrant) in self.entrants.iter().enumerate() {
            let to_beat = self.entrants[leader].accuracy();
            let has_model = self.entrants[leader].tally.best.is_some();
            if !has_model || entrant.accuracy() > to_beat + self.judge.lead_across_kinds(to_beat) {
                leader = index;
            }
        }
        leader
    }

    /// The best Arbiter, XOR or Interpose model, if it is above chance.
    pub fn plain_model(&self) -> Option<&Outcome<Learned>> {
        self.entrants.iter().find(|entrant| entrant.is_plain())?.tally.promising()
    }

    fn is_plain_overtaken(&self) -> bool {
        let plain = self.plain_model().map_or(self.judge.baseline, |best| best.accuracy);
        let leader = self.entrants[self.leader()].tally.promising();
        let needed = OVERTAKING_LEAD.min((1.0 - OVERTAKING_ERRORS) * (1.0 - plain));
        leader.is_some_and(|best| best.accuracy > plain + needed)
    }

    /// Whether a model of this accuracy may end the search by saying that it leaves only noise. That is not so if another
    /// is clearly better, and it names nothing new if a plain model is as good.
    pub fn bears_out(&self, task: Task, accuracy: f64) -> bool {
        let plain = self.plain_model().map_or(0.0, |best| best.accuracy);
        let is_new = task == Task::Plain || accuracy > plain + self.judge.standard_error(plain);
        is_new && accuracy + self.judge.margin(accuracy) > self.entrants[self.leader()].accuracy()
    }

    fn claim(&self, index: usize) -> f64 {
        let entrant = &self.entrants[index];
        let usual = entrant.schedule.usual_claim();
        if entrant.is_plain() {
            return match entrant.tally.fresh.len() {
                _ if self.is_plain_overtaken() || entrant.tally.is_settled(self.mappings) => usual,
                ..FAVOURED_RUNS if entrant.tally.promising().is_none() => FAVOURED,
                ..FAVOURED_RUNS if entrant.is_gaining() => FAVOURED_IN_PART,
                _ => STILL_FAVOURED,
            };
        }
        let lead = |entrant: &Entrant<'_>| entrant.accuracy() - self.judge.baseline;
        let is_in_the_race = lead(entrant) > IN_THE_RACE * lead(&self.entrants[self.leader()]);
        let for_gains = if entrant.is_gaining() && is_in_the_race { GAINING } else { 1.0 };
        let is_leading = index == self.leader() && self.is_plain_overtaken();
        usual * for_gains * if is_leading { LEADING } else { 1.0 }
    }

    /// The next job of an entrant, and its schedule once that job is taken.
    fn next_job(&self, index: usize) -> (Job, Schedule<'a>) {
        let entrant = &self.entrants[index];
        let own = entrant.tally.promising();
        let mut schedule = entrant.schedule;
        let job = match &mut schedule {
            Schedule::Plain(restarts) => {
                let turn = restarts.next(own.map(|best| best.turn.mapping));
                Job { task: Task::Plain, turn, work: entrant.latest_work }
            }
            Schedule::Transforms(catalogue) => catalogue.next(own.filter(|_| index == self.leader())),
            Schedule::Networks(networks) => {
                let leads = Leads { own, plain: self.plain_model(), is_plain_overtaken: self.is_plain_overtaken() };
                networks.next(leads, self.data)
            }
        };
        (job, schedule)
    }

    /// Plans about as much work as has been done so far. The first round is the plain search's alone.
    pub fn next_round(&mut self) -> Vec<Slot> {
        let is_overtaken = self.is_plain_overtaken();
        let claims: Vec<f64> = (0..self.entrants.len()).map(|index| self.claim(index)).collect();
        let mut work_left = if is_overtaken { self.work.min(MOST_ROUND_WORK) } else { self.work };
        // The plain search's runs grow from round to round, so its work is known only roughly, and their number is bounded.
        let mut plain_runs_left = match self.entrants[0].schedule {
            Schedule::Plain(restarts) => restarts.round_size(),
            _ => usize::MAX,
        };
        let mut round = Vec::new();
        while round.len() < 2 || work_left > 0.0 && plain_runs_left > 0 && round.len() < MAX_ROUND {
            let offer = |index: usize| {
                let (job, schedule) = self.next_job(index);
                (self.entrants[index].served + job.work / claims[index], index, job, schedule)
            };
            let offers = (0..self.entrants.len()).map(offer);
            let Some((served, entrant, job, schedule)) = offers.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            self.entrants[entrant].served = served;
            self.entrants[entrant].schedule = schedule;
            work_left -= job.work;
            plain_runs_left -= usize::from(job.task == Task::Plain);
            round.push(Slot { entrant, job, claim: claims[entrant] });
        }
        if is_overtaken {
            // The long networks go first, so that the threads end together. Named designs stay in order, the simplest first.
            let length =
                |slot: &Slot| if matches!(slot.job.task, Task::Plain | Task::Named(_)) { 0.0 } else { slot.job.work };
            round.sort_by(|a, b| length(b).total_cmp(&length(a)));
        } else if self.plain_model().is_none() {
            // A large XOR PUF may fall at any time, and should wait for nobody.
            round.sort_by_key(|slot| slot.job.task != Task::Plain);
        }
        round
    }

    pub fn add(&mut self, slot: &Slot, outcome: Outcome<Learned>) -> Result<()> {
        let bits = self.data.all().bits();
        let work = match slot.job.task {
            Task::Plain => outcome.samples as f64 * work_per_sample(None, bits),
            Task::Named(design) => outcome.samples as f64 * work_per_sample(Some(design), bits),
            Task::Network(_) | Task::NetworkOnChains(_) => slot.job.work,
        };
        self.work += work;
        if outcome.accuracy > self.last_gain.0 + self.judge.margin(outcome.accuracy) {
            self.last_gain = (outcome.accuracy, self.work);
        }
        let entrant = &mut self.entrants[slot.entrant];
        entrant.served += (work - slot.job.work) / slot.claim;
        if !outcome.turn.resumed {
            entrant.latest_work = work;
        }
        if let Schedule::Networks(networks) = &mut entrant.schedule
            && let Some(best) = entrant.tally.promising()
            && outcome.accuracy + self.judge.margin(best.accuracy) < best.accuracy
        {
            networks.note_setback(&outcome, best, self.data)?;
        }
        // A network's size says little of how much it can learn by heart.
        let size = outcome.model.chains().map_or(0, |chains| chains.design().chains());
        entrant.tally.add(size, outcome);
        Ok(())
    }

    /// Whether going on is pointless although no model is complete: every learner has had its turn, and the best
    /// accuracy is above chance and has long stood.
    pub fn is_settled(&self) -> bool {
        let leader = self.leader();
        let has_had_its_turn = |(index, entrant): (usize, &Entrant<'_>)| match &entrant.schedule {
            Schedule::Plain(_) if self.is_plain_overtaken() => entrant.tally.fresh.len() >= LEAST_PLAIN_RUNS,
            Schedule::Plain(_) => entrant.tally.is_settled(self.mappings),
            Schedule::Transforms(_) if index == leader => entrant.tally.is_settled(1),
            Schedule::Transforms(catalogue) => catalogue.has_had_its_turn(),
            Schedule::Networks(networks) => networks.has_had_its_turn(index == leader),
        };
        let best = self.entrants[leader].accuracy();
        (self.judge.is_above_chance(best) || best == 1.0)
            && self.work >= SETTLING_WORK * self.last_gain.1
            && self.entrants.iter().enumerate().all(has_had_its_turn)
    }

    /// How each learner that had a run did.
    pub fn contenders(&self, winner: usize) -> Vec<Contender> {
        let contender = |(index, entrant): (usize, &Entrant<'_>)| Contender {
            name: entrant.schedule.name(),
            runs: entrant.tally.runs,
            samples: entrant.tally.samples,
            validation_accuracy: entrant.accuracy(),
            won: index == winner,
        };
        self.entrants.iter().enumerate().map(contender).filter(|contender| contender.runs > 0).collect()
    }
}
