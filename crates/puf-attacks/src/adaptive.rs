//! The attack on a device that can be queried: ask, fit, and let the answers decide what to ask next.

use std::time::Instant;

use puf_core::{Challenges, CrpSet, Design, Puf, Queryable, Wiring, seed};

use crate::{
    Budget, Control, Effort, Ending, Evaluation, Fitted, MIN_CHALLENGES, Mapped, Model, Options, Result, Score,
    StopRule, Verdict, chosen::crps_needed_by_choice, default_attack, interview::Interview,
};

/// The queries of the first round, for each stage. They are enough for an Arbiter PUF.
const FIRST_PER_STAGE: u64 = 32;

/// Each round adds one part in this many to the queries so far, so that no more than that is wasted at the end.
const GROWTH_PARTS: u64 = 2;

/// The runs of one round. In this many, LR and the attack on neighbours have each had both common bit orders.
const RUNS: usize = 8;

/// The same with no design, where the other learners of the portfolio take their turns too.
const RUNS_WITHOUT_DESIGN: usize = 32;

/// The random queries that show how a round's model does. The next round learns from them.
const CHECK_QUERIES: u64 = 1_000;

/// The random queries that the last model is scored on. They measure 98% to within 0.3 points.
const TEST_QUERIES: u64 = 10_000;

/// Neither of those takes more than one part in this many of the queries.
const SIDE_PARTS: u64 = 10;

/// More queries are not worth asking once two rounds' models agree on this share of the challenges.
const SETTLED: f64 = 0.992;

/// The challenges on which that is measured. They cost no queries.
const COMPARED: usize = 1 << 15;

/// One part in this many of a time limit is kept for the last fit, however slowly the device answers.
const LAST_FIT_PARTS: usize = 4;

/// An attacker who holds the device.
///
/// It asks in rounds of growing size. Until a model fits, it asks for clusters of neighbouring challenges, and gives a
/// cluster up as soon as its answers show that several chains are near a tie. Then it asks random challenges until the
/// model no longer changes.
///
/// ```
/// use puf_attacks::{Adaptive, Control};
/// use puf_core::Blueprint;
///
/// let design = "xor:8".parse()?;
/// let device = Blueprint::new(design, 32).device(1)?;
/// let attack = Adaptive { design: Some(design), ..Adaptive::default() };
/// let result = attack.run(&mut device.queryable(2), &Control::default())?;
/// assert!(result.evaluation.score.accuracy.estimate > 0.97 && result.queries < 200_000);
/// # Ok::<(), puf_attacks::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Adaptive {
    /// The design. By default the attack finds it.
    pub design: Option<Design>,
    /// The wiring or the circuit of a design of your own.
    pub wiring: Option<Wiring>,
    /// The most queries, with those of the test; 10 million by default.
    pub most_queries: u64,
}

impl Default for Adaptive {
    fn default() -> Self {
        Self { design: None, wiring: None, most_queries: 10_000_000 }
    }
}

/// What an [`Adaptive`] attack found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Queried {
    /// The model, and its score on random challenges that were asked for that alone.
    pub evaluation: Evaluation<Mapped<Model>>,
    /// Every query that the device answered, with those of the test.
    pub queries: u64,
    /// The CRPs that the model was fitted to.
    pub train: CrpSet,
}

impl Adaptive {
    /// Attacks `device`. A time limit includes the time that the device takes.
    ///
    /// # Errors
    /// If the device fails, always gives the same answer or does not suit the design, or the queries are too few.
    pub fn run(&self, device: &mut dyn Queryable, control: &Control) -> Result<Queried> {
        let started = Instant::now();
        let stages = device.challenge_bits();
        puf_core::Error::check_range("the most queries", self.most_queries, 10 * MIN_CHALLENGES as u64..=1 << 31)?;
        self.design.map(|design| design.check(stages)).transpose()?;
        let wants_clusters = self.design.is_none_or(|design| crps_needed_by_choice(design, stages).is_some());
        let must_stop_asking = || {
            let for_asking = control.budget.less(control.budget.share(LAST_FIT_PARTS));
            control.cancel.is_cancelled() || for_asking.after(started.elapsed(), 0).is_spent()
        };
        let mut interview = Interview::new(device, control.seed, self.most_queries, &must_stop_asking);
        let compared = Challenges::random(stages, COMPARED, seed::derive(control.seed, &[seed::label("compared")]))?;
        // The test comes first, so that no time limit or failure to learn can leave a model without one.
        let test = interview.test(TEST_QUERIES.min(self.most_queries / SIDE_PARTS))?;
        interview.random(FIRST_PER_STAGE * stages as u64)?;

        let mut effort: Option<Effort> = None;
        let mut good_model: Option<Mapped<Model>> = None;
        let mut earlier: Option<Fitted<Mapped<Model>>> = None;
        let runs = if self.design.is_some() { RUNS } else { RUNS_WITHOUT_DESIGN };
        loop {
            let left = control.after(started.elapsed(), effort.as_ref().map_or(0, |effort| effort.samples));
            let is_last = interview.is_over() || left.budget == Budget::Samples(0);
            let train = interview.crps()?;
            let stop = StopRule { runs: (!is_last).then_some(runs), accuracy: None };
            let mut fitted = self.fit(&train, good_model.clone(), stop, &left)?;
            fitted.effort = effort.map_or(fitted.effort.clone(), |so_far| so_far.then(fitted.effort.clone()));
            effort = Some(fitted.effort.clone());
            // A round that is cut short may not have come as far as the one before.
            let is_cut_short = matches!(fitted.effort.ending, Ending::OutOfBudget | Ending::Cancelled);
            let is_better = |earlier: &Fitted<_>| earlier.validation_accuracy > fitted.validation_accuracy;
            if let Some(earlier) = earlier.take().filter(|earlier| is_cut_short && is_better(earlier)) {
                fitted = Fitted { effort: fitted.effort, ..earlier };
            }

            let agreement = |earlier: &Mapped<Model>| -> Result<f64> {
                Ok(puf_metrics::accuracy(&earlier.eval(&compared)?, &fitted.model.eval(&compared)?)?.estimate)
            };
            let is_settled = good_model.as_ref().map(agreement).transpose()?.is_some_and(|share| share >= SETTLED);
            if is_last || is_cut_short || is_settled {
                if fitted.effort.ending == Ending::StopRule {
                    fitted.effort.ending = Ending::Settled;
                }
                fitted.effort.elapsed = started.elapsed();
                let score = Score::of(&fitted.model, &test)?;
                let evaluation = Evaluation { fitted, score, train_crps: train.len(), crps_needed: None };
                return Ok(Queried { evaluation, queries: interview.queries(), train });
            }

            let more = (interview.queries() - test.len() as u64) / GROWTH_PARTS;
            let check = interview.random(CHECK_QUERIES.min(self.most_queries / SIDE_PARTS))?;
            let verdict =
                if check.is_empty() { Verdict::NoAdvantage } else { Score::of(&fitted.model, &check)?.verdict };
            let for_clusters = match verdict {
                Verdict::NoAdvantage if wants_clusters => more,
                // It may lack an upper layer, which clusters show, or have gates, which they do not.
                Verdict::PartlyModelled if wants_clusters => more / 2,
                _ => 0,
            };
            interview.clusters(for_clusters)?;
            interview.random(more - for_clusters)?;
            good_model = (verdict == Verdict::Modelled).then(|| fitted.model.clone());
            earlier = Some(fitted);
        }
    }

    fn fit(
        &self,
        train: &CrpSet,
        start: Option<Mapped<Model>>,
        stop: StopRule,
        control: &Control,
    ) -> Result<Fitted<Mapped<Model>>> {
        let options = Options { start, stop, wiring: self.wiring.clone(), ..Options::default() };
        let control = Control { seed: seed::derive(control.seed, &[train.len() as u64]), ..control.clone() };
        default_attack(self.design, options)?.run(train, &control)
    }
}
