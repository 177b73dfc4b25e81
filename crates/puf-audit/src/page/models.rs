//! The best models, their curves, and the CRPs that they need.

use puf_attacks::{Ending, Scope, Verdict};
use puf_report::{
    Axis, Cell, Series, Table,
    number::{grouped, percent},
};

use super::{Writer, interval, places, point};
use crate::{Attacked, LEVELS, Outcome, Reach, Target, audit::ranked, names};

impl Writer<'_> {
    pub(super) fn models(&mut self) {
        let targets = &self.audit.targets;
        if targets.iter().all(|target| target.attacked().is_none()) {
            return;
        }
        self.page.heading("The best model").paragraph(
            "Each model is scored on challenges that were kept from the attack. The baseline is the accuracy of always \
             giving the commoner answer. The noise ceiling, known only with repeated readings, is what a perfect model \
             would score.",
        );
        match &targets[..] {
            [target] => target.attacked().into_iter().for_each(|attacked| self.one_model(attacked)),
            _ => self.many_models(),
        }
        self.curves();
    }

    fn one_model(&mut self, attacked: &Attacked) {
        let Attacked { score, design, mapping, train_crps, ending, seconds, .. } = attacked;
        let effort = &attacked.evaluation.fitted.effort;
        let learners: Vec<_> = effort.contenders.iter().map(|contender| contender.name).collect();
        let winner = effort.contenders.iter().find(|contender| contender.won);
        let rows = [
            ("Result", Some(score.verdict.name().into())),
            ("Holds for", (score.scope == Scope::LikeThese).then(|| "challenges like these only".into())),
            ("Accuracy", Some(format!("{} on {} challenges", score.accuracy, grouped(score.accuracy.count)))),
            ("Baseline", Some(score.baseline.to_string())),
            ("Noise ceiling", score.noise_ceiling.map(|ceiling| ceiling.to_string())),
            ("Design", design.map(|design| design.to_string())),
            ("Bit order", mapping.map(|mapping| mapping.to_string())),
            ("Training CRPs", Some(grouped(*train_crps as u64))),
            ("Search", Some(format!("{seconds:.2} s; {}", ending.reason(self.audit.budget)))),
            ("Won by", winner.filter(|_| score.verdict != Verdict::NoAdvantage).map(|winner| winner.name.into())),
            ("Learners tried", joined(&learners)),
            ("Designs tried", joined(&effort.designs)),
            ("Bit orders tried", joined(&effort.mappings)),
        ];
        let mut table = Table::new(["Quantity", "Value"]);
        table.rows.extend(rows.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?.into()])));
        self.table(table);
    }

    fn many_models(&mut self) {
        let has_challenges = |target: &&Target| !matches!(target.outcome, Outcome::NoChallenges);
        let targets: Vec<_> = self.audit.targets.iter().filter(has_challenges).collect();
        let devices = targets.chunk_by(|a, b| a.device == b.device).count();
        let kind = if targets.len() == devices { "Device" } else { "Response bit" };
        let scores = || targets.iter().enumerate().filter_map(|(at, target)| Some((at, target.attacked()?.score)));
        let in_turn = targets.len() > devices && devices > 1;
        let x = places(
            if in_turn { "Response bits of each device in turn" } else { kind },
            targets.iter().map(|target| self.names.target(target)).collect(),
        );
        let ceilings: Vec<_> =
            scores().filter_map(|(at, score)| Some((at as f64, score.noise_ceiling?.estimate))).collect();
        let figure = (self.figure("Accuracy of each model", x, accuracy_axis()).size(720, 200))
            .with_all((!ceilings.is_empty()).then(|| Series::scatter("Noise ceiling", ceilings).style(2)))
            .with(
                Series::scatter("Baseline", scores().map(|(at, score)| (at as f64, score.baseline.estimate))).style(1),
            )
            .with(Series::scatter("Model", scores().map(|(at, score)| point(at, score.accuracy))).style(0));
        self.page.figure(figure, "");

        let header = [kind, "Result", "Accuracy", "Baseline", "Ceiling", "Design", "CRPs", "Seconds"];
        let (mut table, mut tried) = (Table::new(header), Vec::new());
        for target in targets {
            let mut row = vec![self.names.target(target).into(), target.outcome.name().into()];
            if let Some(Attacked { score, design, mapping, train_crps, ending, seconds, designs_tried, .. }) =
                target.attacked()
            {
                let mark = if matches!(ending, Ending::OutOfBudget | Ending::Cancelled) { "*" } else { "" };
                let order = mapping.filter(|mapping| !mapping.is_identity()).map(|mapping| mapping.to_string());
                let model: Vec<_> = design.map(|design| design.to_string()).into_iter().chain(order).collect();
                row.extend([
                    interval(score.accuracy),
                    Cell::percent(score.baseline.estimate),
                    score.noise_ceiling.map(|ceiling| Cell::percent(ceiling.estimate)).into(),
                    (!model.is_empty()).then(|| model.join(", ")).into(),
                    Cell::count(*train_crps as u64),
                    Cell::shown(*seconds, format!("{mark}{seconds:.2}")),
                ]);
                tried.extend(designs_tried.iter().filter(|design| !tried.contains(*design)).collect::<Vec<_>>());
            }
            table.row(row);
        }
        self.table(table);
        let tried = joined(&tried).map(|tried| format!(" Designs tried on at least one: {tried}.")).unwrap_or_default();
        self.page.small(format!("A star marks a search that was stopped; more time might find a better model.{tried}"));
    }

    fn curves(&mut self) {
        let targets = &self.audit.targets;
        self.page.heading("CRPs needed");
        let mut learned: Vec<(&Target, &Attacked)> =
            ranked(targets).into_iter().filter_map(|at| Some((&targets[at], targets[at].attacked()?))).collect();
        learned.sort_by_key(|(_, attacked)| attacked.curve.len() == 1);
        let Some((_, best)) = learned.first() else {
            self.page.paragraph(
                "No model beat the baseline with all the CRPs, so no number can be given for 90%, 95% or 99%. More \
                 CRPs, more time or another attack may reach them.",
            );
            return;
        };
        let traced = learned.iter().take_while(|(_, attacked)| attacked.curve.len() > 1).count();
        let shown = &learned[..traced.max(1)];
        let mut table = Table::new(
            ["Accuracy".into()].into_iter().chain(shown.iter().map(|(target, _)| self.names.target(target))),
        );
        for (at, level) in LEVELS.into_iter().enumerate() {
            let cells = shown.iter().map(|(_, attacked)| describe(attacked.needed[at].reach, attacked).into());
            table.row([names::level(level).into()].into_iter().chain(cells));
        }
        self.table(table);
        if traced == 0 {
            self.page.paragraph("Smaller training sets were not tried. A curve takes more time, or a higher limit on the number of curves.");
            return;
        }

        let line = |(target, attacked): &(&Target, &Attacked)| {
            Series::line(self.names.target(target), attacked.curve.iter().map(|at| point(at.crps, at.accuracy)))
        };
        let figure = self.figure("Accuracy against the number of CRPs", Axis::log("Training CRPs"), accuracy_axis());
        let of = if traced > 1 { format!(" of {}", self.names.target(shown[0].0)) } else { String::new() };
        let mut figure =
            figure.with_all(shown.iter().map(line)).horizontal(best.score.baseline.estimate, format!("Baseline{of}"));
        if let Some(ceiling) = best.score.noise_ceiling {
            figure = figure.horizontal(ceiling.estimate, format!("Noise ceiling{of}"));
        }
        let some = if traced < learned.len() {
            format!(" {traced} of the {} models have a curve.", learned.len())
        } else {
            String::new()
        };
        self.page.figure(
            figure,
            format!(
                "Each point is one short, fresh attack on a random part of the training set, with the design and bit \
                 order known. A CRP is a distinct challenge with all its readings. Nothing is extrapolated, and a \
                 longer or better attack may need fewer CRPs.{some}"
            ),
        );
    }
}

fn accuracy_axis() -> Axis {
    Axis::linear("Accuracy on unseen challenges").percent().range(0.5, 1.0)
}

fn joined(items: &[impl ToString]) -> Option<String> {
    (!items.is_empty()).then(|| items.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
}

fn describe(reach: Reach, attacked: &Attacked) -> String {
    let (score, count) = (attacked.score, |crps: usize| grouped(crps as u64));
    match reach {
        Reach::ByBias => format!(
            "No model is needed: the commoner answer is right {} of the time.",
            percent(score.baseline.estimate)
        ),
        Reach::Reached { crps, missed_at, certain } => format!(
            "{} CRPs reached it{}; {}.",
            count(crps),
            if certain { "" } else { ", within the test's margin of error" },
            missed_at.map_or("no smaller set was tried in full".into(), |fewer| format!("{} did not", count(fewer))),
        ),
        Reach::BeyondNoise => {
            let ceiling = score.noise_ceiling.map(|ceiling| percent(ceiling.estimate)).unwrap_or_default();
            format!("Out of reach: noise limits any model to about {ceiling}.")
        }
        Reach::NotReached { levelled_off } => format!(
            "Not reached: {} CRPs gave {}.{}",
            count(attacked.train_crps),
            percent(score.accuracy.estimate),
            if levelled_off { " More CRPs no longer help: the model leaves only noise." } else { "" }
        ),
    }
}
