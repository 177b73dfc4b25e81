//! The attacks that have a name.

use std::{fmt, str::FromStr};

use puf_core::{Design, Mapping, Wiring};
#[cfg(feature = "mlp")]
use puf_learn::Mlp;
use puf_learn::{Backend, Network, PaperLr, Reliability, WiredLr, WiredReliability};
use serde::{Deserialize, Serialize};

use crate::{
    BoxedAttack, Error, Evaluation, LeastSquares, Lmn, Mapped, Model, Modelling, Result, Splitting, StopRule, Terms,
    Verdict,
    no_design::{NetworksAlone, NoDesign},
    strongest::{ReliabilityAlone, Strongest},
};

/// An attack with its usual settings. For other settings, give a learner to [`Modelling`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Method {
    /// The strongest. With a design it is [`Self::Lr`]. With none, it is that search, rings, the built-in transforms and
    /// [`Self::Network`] in one [portfolio](puf_learn::Portfolio).
    #[default]
    Portfolio,
    /// Logistic regression on all weights at once, with [`Self::Reliability`] beside it where repeated readings disagree,
    /// and [`puf_learn::Neighbours`] where challenges have neighbours.
    /// With no design, it finds the simplest Arbiter, XOR or Interpose PUF that fits.
    Lr,
    /// Small [networks](Network) whose first layer is a set of chains. They need no design.
    Network,
    /// That logistic regression with nothing beside it.
    LrAlone,
    /// The [`Reliability`] attack alone. It needs repeated readings that disagree.
    Reliability,
    /// A multilayer perceptron: pypuf's for four or more XORed chains, and else the paper's naive ANN.
    Mlp,
    /// The splitting attack with the paper's perceptron for each layer.
    SplitMlp,
    /// The splitting attack with [`PaperLr`] for each layer.
    SplitLr {
        /// Whether chains have a bias weight.
        bias: bool,
    },
    /// [`PaperLr`] on an XOR PUF.
    PaperLr {
        /// Whether chains have a bias weight.
        bias: bool,
    },
    /// [`PaperLr`] on an `(x, y)` Interpose PUF taken for an `(x + y)`-XOR PUF, which reaches about 75% at best.
    Linearise {
        /// Whether chains have a bias weight.
        bias: bool,
    },
    /// L2-regularised logistic regression on an Arbiter PUF.
    Logistic,
    /// [`Lmn`], which needs no design.
    Lmn(Terms),
    /// [`LeastSquares`], for real-valued responses. It needs no design.
    LeastSquares(Terms),
}

impl Method {
    /// Every method, with its name and a line about it. [`Self::missing_feature`] tells which this build lacks.
    pub const ALL: &[(Self, &str, &str)] = &[
        (Self::Portfolio, "portfolio", "the strongest: lr if the design is given, else several learners side by side"),
        (Self::Lr, "lr", "logistic regression, helped by repeats that disagree and by neighbouring challenges"),
        (Self::Network, "network", "small networks whose first layer is a set of chains, for any design"),
        (Self::LrAlone, "lr-alone", "lr without the reliability attack"),
        (
            Self::Reliability,
            "reliability",
            "the reliability attack, which finds chains one by one from repeated readings",
        ),
        (Self::Mlp, "mlp", "a multilayer perceptron"),
        (
            Self::SplitLr { bias: true },
            "split-lr",
            "the splitting attack on an Interpose PUF, with paper-lr for each layer",
        ),
        (Self::SplitMlp, "split-mlp", "the splitting attack, with a perceptron for each layer"),
        (Self::PaperLr { bias: true }, "paper-lr", "the published LR on an XOR PUF: sigmoid of the product, RPROP"),
        (Self::Linearise { bias: true }, "linearise", "paper-lr on an Interpose PUF taken for an XOR PUF"),
        (Self::Logistic, "logistic", "L2-regularised logistic regression on an Arbiter PUF"),
        (Self::Lmn(Terms::OPEN), "lmn", "the sign of the low-degree Fourier expansion, for any design"),
        (
            Self::LeastSquares(Terms::OPEN),
            "least-squares",
            "a polynomial fitted to real-valued responses, and the default for them",
        ),
        (Self::SplitLr { bias: false }, "split-lr-unbiased", "split-lr as first published, with no bias weights"),
        (Self::PaperLr { bias: false }, "paper-lr-unbiased", "paper-lr with no bias weights"),
        (Self::Linearise { bias: false }, "linearise-unbiased", "linearise with no bias weights"),
    ];

    /// The Cargo feature that the method needs, if this build does not have it.
    pub fn missing_feature(self) -> Option<&'static str> {
        match self {
            Self::Mlp | Self::SplitMlp if cfg!(not(feature = "mlp")) => Some("mlp"),
            Self::Logistic if cfg!(not(feature = "linfa")) => Some("linfa"),
            _ => None,
        }
    }

    /// The same method with other terms. One that fits no polynomial takes only [`Terms::OPEN`].
    pub(crate) fn with_terms(self, terms: Terms) -> Result<Self> {
        match self {
            Self::Lmn(_) => Ok(Self::Lmn(terms)),
            Self::LeastSquares(_) => Ok(Self::LeastSquares(terms)),
            _ if terms == Terms::OPEN => Ok(self),
            _ => Err(Error::Setting {
                method: self.name(),
                settings: "degree or variables",
                owner: "lmn and least-squares",
            }),
        }
    }

    /// The method's name.
    pub fn name(self) -> &'static str {
        let plain = self.with_terms(Terms::OPEN).unwrap_or(self);
        Self::ALL.iter().find(|&&(method, ..)| method == plain).map_or("", |&(_, name, _)| name)
    }

    /// The method that made the model in `result`. That is this one, unless it is the portfolio and one of its methods
    /// won or ran alone.
    pub fn behind(self, result: &Evaluation<Mapped<Model>>) -> Self {
        let has_no_winner = result.score.verdict == Verdict::NoAdvantage && !result.fitted.effort.contenders.is_empty();
        match result.fitted.model.inner {
            _ if self != Self::Portfolio || has_no_winner => self,
            Model::Network(_) => Self::Network,
            _ => Self::Lr,
        }
    }

    /// The attack on `design`.
    ///
    /// # Errors
    /// As for [`Self::attack_on`].
    pub fn attack(self, design: Design) -> Result<BoxedAttack> {
        self.attack_on(Some(design), Options::default())
    }

    /// The attack on a design that may be unknown. [`Self::Portfolio`] and [`Self::Lr`] then look for it, and a method that needs it is refused.
    ///
    /// # Errors
    /// If the method is not in this build, or cannot take the design or the starting model.
    pub fn attack_on(self, design: Option<Design>, options: Options) -> Result<BoxedAttack> {
        if let Some(feature) = self.missing_feature() {
            return Err(Error::NotBuilt { method: self.name(), feature });
        }
        let wired = options.wiring.as_ref().map(|wiring| Design::Custom { chains: wiring.chains() });
        match (self, design.or(wired).or(options.start.as_ref().and_then(|start| start.inner.design()))) {
            (Self::Portfolio, Some(design)) => Self::Lr.attack_with(design, options),
            (_, Some(design)) => self.attack_with(design, options),
            // A starting model that shows no design can only be a network.
            (Self::Portfolio, None) if options.start.is_some() => Self::Network.attack_on(None, options),
            (Self::Portfolio | Self::Lr | Self::LrAlone | Self::Reliability, None) => self.on_chains(None, options),
            // None of these has a setting that must match the design.
            (Self::Lmn(_) | Self::LeastSquares(_) | Self::Network | Self::Mlp | Self::Logistic, None) => {
                self.attack_with(Design::ARBITER, options)
            }
            _ => Err(Error::NoDesign(self.name())),
        }
    }

    fn attack_with(self, design: Design, options: Options) -> Result<BoxedAttack> {
        if matches!(self, Self::Lr | Self::LrAlone | Self::Reliability) {
            return self.on_chains(Some(design), options);
        }
        #[cfg(feature = "mlp")]
        let on_backend = |network| options.backend.check().map(|()| Mlp { backend: options.backend, ..network });
        let Options { mapping, start, stop, .. } = options;
        let paper = |chains, bias| PaperLr { bias, ..PaperLr::new(chains) };
        let needs = |needs| Err(Error::Design { method: self.name(), needs, design });
        // Each learner has its own type of model, so this cannot be a closure.
        macro_rules! boxed {
            ($learner:expr, $start:expr) => {
                Ok(Modelling { learner: $learner, mapping, start: $start, stop }.boxed())
            };
        }
        match (self, design, start) {
            (Self::Lmn(terms), _, None) => Ok(Box::new(Lmn { terms, mapping })),
            (Self::LeastSquares(terms), _, None) => Ok(Box::new(LeastSquares { terms, mapping })),
            (Self::Network, _, None) => Ok(Box::new(NetworksAlone { mapping, stop })),
            (Self::Network, _, Some(Mapped { mapping, inner: Model::Network(inner) })) => {
                boxed!(Network { inputs: inner.inputs() }, Some(Mapped { mapping, inner }))
            }
            #[cfg(feature = "mlp")]
            (Self::Mlp, _, None) => boxed!(on_backend(network(design))?, None),
            #[cfg(feature = "mlp")]
            (Self::Mlp, _, Some(Mapped { mapping, inner: Model::Mlp(inner) })) => {
                boxed!(on_backend(network(design))?, Some(Mapped { mapping, inner }))
            }
            (_, _, Some(_)) => Err(Error::Start(self.name())),
            #[cfg(feature = "mlp")]
            (Self::SplitMlp, Design::Interpose { position, .. }, None) => {
                let at_rate = |learning_rate| on_backend(Mlp { learning_rate, ..Mlp::paper() });
                boxed!(Splitting { position, ..Splitting::new(at_rate(0.001)?, at_rate(0.003)?) }, None)
            }
            (Self::SplitLr { bias }, Design::Interpose { upper, lower, position }, None) => {
                boxed!(Splitting { position, ..Splitting::new(paper(upper, bias), paper(lower, bias)) }, None)
            }
            (Self::PaperLr { bias }, Design::Xor { .. }, None)
            | (Self::Linearise { bias }, Design::Interpose { .. }, None) => {
                boxed!(paper(design.chains(), bias), None)
            }
            #[cfg(feature = "linfa")]
            (Self::Logistic, Design::ARBITER, None) => boxed!(puf_learn::Logistic::default(), None),
            #[cfg(feature = "linfa")]
            (Self::Logistic, ..) => needs("an Arbiter PUF"),
            (Self::PaperLr { .. }, ..) => needs("an XOR PUF"),
            _ => needs("an Interpose PUF"),
        }
    }

    /// The methods whose model is the weights of the device's chains.
    fn on_chains(self, design: Option<Design>, options: Options) -> Result<BoxedAttack> {
        let Options { mapping, start, stop, wiring, .. } = options;
        let start = match start {
            None => None,
            Some(Mapped { mapping, inner: Model::Delay(inner) }) => Some(Mapped { mapping, inner }),
            Some(_) => return Err(Error::Start(self.name())),
        };
        let one_by_one = self != Self::LrAlone;
        let needs = |needs, design| Err(Error::Design { method: self.name(), needs, design });
        let inherited = start.as_ref().filter(|_| matches!(design, Some(Design::Custom { .. })));
        match (design, wiring.or_else(|| inherited?.inner.wiring().cloned())) {
            (Some(design @ Design::RandomTransform { .. }), _) if self == Self::Reliability => {
                needs("a design whose chains get the challenge through gates, not through a hash", design)
            }
            (Some(design @ Design::Custom { chains }), Some(wiring)) if chains == wiring.chains() => {
                if self != Self::Reliability {
                    return Ok(Box::new(Strongest { design, wiring: Some(wiring), mapping, start, stop, one_by_one }));
                }
                wiring.to_circuit()?;
                let learner = WiredReliability(WiredLr { wiring });
                Ok(Box::new(ReliabilityAlone(Modelling { learner, mapping, start, stop }.boxed())))
            }
            (Some(design @ Design::Custom { .. }), _) => needs("the wiring or the circuit of a custom design", design),
            (Some(design), Some(_)) => needs("no other design beside a wiring", design),
            _ if self == Self::Reliability => {
                let attack = Modelling { learner: Reliability { design }, mapping, start, stop };
                Ok(Box::new(ReliabilityAlone(attack.boxed())))
            }
            (Some(design), _) => Ok(Box::new(Strongest { design, wiring: None, mapping, start, stop, one_by_one })),
            (None, _) => Ok(Box::new(NoDesign { mapping, stop, one_by_one, portfolio: self == Self::Portfolio })),
        }
    }
}

/// The attack on response bits to run when in doubt: [`Method::Portfolio`], which needs no design.
///
/// # Errors
/// As for [`Method::attack_on`].
pub fn default_attack(design: Option<Design>, options: Options) -> Result<BoxedAttack> {
    Method::default().attack_on(design, options)
}

/// The settings of [`Modelling`] that do not depend on its learner.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The one mapping to use, where it is known.
    pub mapping: Option<Mapping>,
    /// A model to start from. `lr`, `network` and `mlp` can each start from their own kind.
    pub start: Option<Mapped<Model>>,
    /// When to stop early.
    pub stop: StopRule,
    /// The wiring or the circuit of a design of your own.
    pub wiring: Option<Wiring>,
    /// Where a perceptron trains.
    pub backend: Backend,
}

/// pypuf's network doubles with each chain. For a few chains it is too narrow, and the paper's serves.
#[cfg(feature = "mlp")]
fn network(design: Design) -> Mlp {
    match design {
        Design::Xor { chains: chains @ 4.. } => Mlp::pypuf(chains),
        _ => Mlp::paper(),
    }
}

impl FromStr for Method {
    type Err = puf_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let forms = Self::ALL.iter().map(|&(_, name, _)| name).collect::<Vec<_>>().join(", ");
        let found = Self::ALL.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(method, ..)| method).ok_or(puf_core::Error::Unknown { what: "a method", text: text.into(), forms })
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.name().into()
    }
}

impl TryFrom<String> for Method {
    type Error = puf_core::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
