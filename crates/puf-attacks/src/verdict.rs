//! What a score shows, and how sure that must be.

use serde::Serialize;

use crate::Scope;

/// The standard errors by which a single model must beat the baseline. Chance does that once in 30,000 tries.
const STANDARD_ERRORS: f64 = 4.0;

/// Whether a lead of this many standard errors is real, although it is the best of `tries`. The bar rises with their
/// number, so that the chance of any false alarm stays about the same.
pub(crate) fn is_significant(standard_errors: f64, tries: usize) -> bool {
    standard_errors > (STANDARD_ERRORS.powi(2) + 2.0 * (tries.max(1) as f64).ln()).sqrt()
}

/// What a score shows. None of these says that a device is secure: another attack, or more CRPs, may do better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The model is not significantly better than always giving the commoner answer.
    NoAdvantage,
    /// The model is significantly better than that.
    PartlyModelled,
    /// The model also leaves only noise, or covers 80% of the way from that baseline to the noise ceiling. Where the
    /// ceiling is unknown, 100% stands for it.
    Modelled,
}

impl Verdict {
    /// The verdict in a word or two, for a table.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoAdvantage => "no advantage",
            Self::PartlyModelled => "partly modelled",
            Self::Modelled => "modelled",
        }
    }

    /// The verdict in a sentence.
    pub fn headline(self, scope: Scope) -> &'static str {
        match (self, scope) {
            (Self::NoAdvantage, Scope::AllChallenges) => "No advantage over the baseline was found.",
            (Self::NoAdvantage, Scope::LikeThese) => {
                "No advantage over the baseline was found on challenges like these."
            }
            (Self::PartlyModelled, Scope::AllChallenges) => "Partly modelled: the model clearly beats the baseline.",
            (Self::PartlyModelled, Scope::LikeThese) => {
                "Partly modelled, but only for challenges like these: on them, the model clearly beats the baseline."
            }
            (Self::Modelled, Scope::AllChallenges) => "Modelled: the responses can be predicted from CRPs.",
            (Self::Modelled, Scope::LikeThese) => {
                "Modelled, but only for challenges like these: their responses can be predicted from CRPs."
            }
        }
    }

    /// What must be said with the verdict.
    pub fn limits(self, scope: Scope) -> Vec<&'static str> {
        let of_verdict = match self {
            Self::NoAdvantage => Some(
                "That does not show that the device resists modelling: check the design, and try more CRPs or more time.",
            ),
            Self::PartlyModelled => {
                Some("Its errors may be noise, or may shrink with more CRPs, more time or another design.")
            }
            Self::Modelled => None,
        };
        let of_scope = (scope == Scope::LikeThese).then_some(
            "The challenges cover only a part of the space, so on others the model may do no better than a guess. \
             Measure random challenges to judge the device.",
        );
        of_scope.into_iter().chain(of_verdict).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advantage_that_convinces_once_does_not_among_thousands() {
        assert!(is_significant(4.5, 1));
        assert!(!is_significant(4.5, 6_400));
        assert!(is_significant(6.0, 6_400));
    }
}
