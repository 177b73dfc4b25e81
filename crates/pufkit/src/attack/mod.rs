//! Learning a model of a device, and scoring it.

mod bits;
mod device;
mod fit;
mod real;

use std::fmt;

use puf_attacks::{BoxedAttack, Evaluations, Mapped, Options};
use puf_core::Puf;
use serde::Serialize;

pub use self::{
    bits::{BitReport, BitsReport},
    device::{QueryOptions, attack_device},
    fit::fit,
    real::RealReport,
};
use crate::{
    Control, Design, DesignSpec, Input, Method, MethodSpec, Model, Result, Scope, Verdict, error::within, input::Crps,
};

/// What is known of a device, and how to attack it. The seed and the time limit are in a [`Control`].
#[derive(Debug, Clone, Default)]
pub struct AttackOptions {
    /// The design. By default the attack finds it.
    pub design: Option<DesignSpec>,
    /// The method and its settings.
    pub method: MethodSpec,
    /// The response bit to attack. By default it is the final response if the capture names one, else each.
    pub bit: Option<usize>,
    /// A model to start from, such as that of a sibling device, which takes far fewer CRPs.
    pub start: Option<Model>,
}

impl AttackOptions {
    /// Refuses a method that cannot take these options, before a long read.
    ///
    /// # Errors
    /// As for [`MethodSpec::attack`].
    pub fn check(&self) -> Result<()> {
        self.method.method.map_or(Ok(()), |_| self.attack(self.method).map(drop))
    }

    fn attack(&self, method: MethodSpec) -> Result<BoxedAttack> {
        let (design, wiring) = self.design.as_ref().map(DesignSpec::parts).unzip();
        let start = self.start.as_ref().map(|model| model.part(self.bit).cloned()).transpose()?;
        Ok(method.attack(design, Options { start, wiring: wiring.flatten(), ..Options::default() })?)
    }
}

/// What an attack found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AttackReport {
    /// That of the response bit or real value which was modelled best.
    pub verdict: Verdict,
    /// The challenges for which the verdict and the figures hold.
    pub scope: Scope,
    /// The device's design, if one fits.
    pub design: Option<Design>,
    /// The share of readings of unseen challenges that the model predicts, as a mean over the response bits. Real
    /// values have none.
    pub accuracy: Option<f64>,
    /// That of always giving the commoner answer.
    pub baseline: Option<f64>,
    /// The name of the method. For the portfolio it is that of the method which won, if any did.
    pub method: &'static str,
    /// The wall time of the search.
    pub seconds: f64,
    /// The challenges that a device was asked, if the attack asked them itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<u64>,
    /// The figures that depend on the kind of response.
    #[serde(flatten)]
    pub found: Found,
    /// Signs of a bad capture.
    pub suspects: Vec<puf_metrics::Suspect>,
    /// The parts of the file that were passed over.
    pub skipped: Vec<String>,
    /// The best model.
    #[serde(skip)]
    pub model: Model,
    #[serde(skip)]
    budget: crate::Budget,
}

/// The figures of an attack on bits, or on real values.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Found {
    /// The responses are bits.
    Bits(BitsReport),
    /// The responses are real values.
    Real(RealReport),
}

/// Learns a model of a device from its CRPs, and scores it on challenges that it has not seen.
///
/// # Errors
/// If the input cannot be read, has too few challenges or a constant response, or the method cannot take it.
pub fn attack(input: impl Into<Input>, options: &AttackOptions, control: &Control) -> Result<AttackReport> {
    let Crps { name, set, skipped, suspects, .. } = input.into().load_crps()?;
    within(name, || {
        let resolved = options.design.as_ref().map(|design| design.resolve(set.challenges().bits())).transpose()?;
        let design = resolved.map(|(design, _)| design);
        let spec = options.method.for_responses(set.responses());
        let attack = options.attack(spec)?;
        let method = spec.method.unwrap_or_default();
        let mut report = if set.responses().reals().is_some() {
            let set = options.bit.map(|bit| set.bit(bit)).transpose()?.unwrap_or(set);
            let result = puf_attacks::evaluate_real(&attack, set, control)?;
            real::report(result, options.bit.unwrap_or(0), method.name(), control)
        } else {
            AttackReport::of_bits(
                puf_attacks::evaluate_bits(&attack, set, options.bit, control)?,
                design,
                method,
                control,
            )
        };
        report.suspects.extend(suspects);
        Ok(AttackReport { skipped, ..report })
    })
}

impl AttackReport {
    pub(crate) fn of_bits(
        results: Evaluations<Mapped<puf_attacks::Model>>,
        given: Option<Design>,
        method: Method,
        control: &Control,
    ) -> Self {
        let found = BitsReport::new(&results, given);
        let sum = |figure: fn(&BitReport) -> f64| found.bits.iter().map(figure).sum::<f64>();
        let gravest = results.gravest();
        let challenge_bits = gravest.map_or(0, |result| result.fitted.model.challenge_bits());
        let constant = |&(bit, response)| {
            let inner = puf_attacks::Model::Constant(puf_attacks::Constant { challenge_bits, response });
            (bit, Mapped { mapping: Default::default(), inner })
        };
        let learned = results.attacked.iter().map(|(bit, result)| (*bit, result.fitted.model.clone()));
        Self {
            verdict: gravest.map_or(Verdict::NoAdvantage, |result| result.score.verdict),
            scope: gravest.map_or(Scope::LikeThese, |result| result.score.scope),
            design: gravest.and_then(|result| result.design(given)),
            accuracy: Some(sum(|bit| bit.score.accuracy.estimate) / found.bits.len() as f64),
            baseline: Some(sum(|bit| bit.score.baseline.estimate) / found.bits.len() as f64),
            method: gravest.map_or(method, |result| method.behind(result)).name(),
            seconds: sum(|bit| bit.seconds),
            queries: None,
            found: Found::Bits(found),
            model: Model::of_parts(learned.chain(results.constant.iter().map(constant)).collect()),
            suspects: results.suspects,
            skipped: Vec::new(),
            budget: control.budget,
        }
    }
}

impl fmt::Display for AttackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remarks = match &self.found {
            Found::Bits(bits) => bits.write_figures(f, self).map(|()| bits.remarks(self))?,
            Found::Real(real) => real.write_figures(f, self).map(|()| real.remarks())?,
        };
        self.queries.iter().try_for_each(|queries| writeln!(f, "Queries        {queries}, with those of the test"))?;
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped        {part}"))?;
        self.suspects.iter().try_for_each(|suspect| writeln!(f, "Suspect        {suspect}"))?;
        writeln!(f, "Verdict        {}", self.verdict.headline(self.scope))?;
        let limits = self.verdict.limits(self.scope).into_iter().map(String::from);
        limits.chain(remarks).try_for_each(|line| writeln!(f, "{:15}{line}", ""))
    }
}
