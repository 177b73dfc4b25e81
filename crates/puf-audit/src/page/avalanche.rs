//! The avalanche profile of the best model.

use puf_attacks::{Model, Verdict};
use puf_core::Challenges;
use puf_metrics::Share;
use puf_report::{Axis, Series};

use super::Writer;

/// This gives each share to about two percentage points.
const CHALLENGES: usize = 2_000;

impl Writer<'_> {
    pub(super) fn avalanche(&mut self) {
        // Only a model that leaves nothing but noise speaks for its device, and only one of chains is quick enough.
        let profile = self.audit.targets.iter().find_map(|target| {
            let attacked = target.attacked().filter(|attacked| attacked.score.verdict == Verdict::Modelled)?;
            let model = Some(&attacked.evaluation.fitted.model)
                .filter(|model| matches!(model.inner, Model::Delay(_) | Model::Product(_)))?;
            let challenges =
                Challenges::random(self.audit.devices[target.device].inspection.stages?, CHALLENGES, self.audit.seed)
                    .ok()?;
            Some((target, puf_metrics::avalanche(model, &challenges, self.audit.seed).ok()?))
        });
        let Some((target, profile)) = profile else { return };
        self.page.heading("Avalanche").paragraph(format!(
            "How often the model of {} changes its response when challenge bits are flipped; ideally half the time. Flipping \
             two neighbours changes a single parity feature, which exposes a design of arbiter chains.",
            self.names.target(target)
        ));
        let series = |name: &str, shares: &[Share]| {
            Series::band(name, shares.iter().enumerate().map(|(bit, &share)| super::point(bit, share)))
        };
        let changed = Axis::linear("Responses that change").percent().range(0.0, 1.0);
        let figure = self.figure("Avalanche profile", Axis::whole("Challenge bit"), changed).size(720, 180);
        let figure =
            figure.with(series("That bit", &profile.by_bit)).with(series("That bit and the next", &profile.by_pair));
        self.page.figure(figure.horizontal(0.5, "Ideal"), "");
    }
}
