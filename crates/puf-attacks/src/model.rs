//! Learned models, and the kinds that a model file may hold.

use std::{fmt, sync::Arc};

use puf_core::{Bits, Challenges, DelayPuf, Design, Interpose, Mapping, Margins, OpticalPuf, Puf, Responses};
#[cfg(feature = "mlp")]
use puf_learn::MlpModel;
use puf_learn::{Features, Learned, NetworkModel, Polynomial, ProductModel, Sign};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, SplitModel};

/// A model together with the way that stored challenges must be read for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Mapped<M> {
    /// Turns stored challenges into the model's own.
    pub mapping: Mapping,
    /// The model.
    pub inner: M,
}

impl<M: Puf> Puf for Mapped<M> {
    fn challenge_bits(&self) -> usize {
        self.inner.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.check(challenges)?;
        self.inner.eval(&self.mapping.apply(challenges)?)
    }

    fn margins(&self, challenges: &Challenges) -> puf_core::Result<Option<Margins>> {
        self.inner.margins(&self.mapping.apply(challenges)?)
    }
}

/// Any model. A model file names each variant as its kind, in lower case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "payload", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Model {
    /// The weights of arbiter chains.
    Delay(DelayPuf),
    /// A response bit that never changes.
    Constant(Constant),
    /// Chains whose product has an offset.
    Product(ProductModel),
    /// A model of each layer of an Interpose PUF.
    Split(Box<SplitModel<Model, Model>>),
    /// The sign of a polynomial.
    Sign(Sign),
    /// A polynomial for each real value of a response.
    Polynomial(Polynomial),
    /// A simulated optical PUF.
    Optical(OpticalPuf),
    /// A network whose first layer is a set of chains.
    Network(NetworkModel),
    /// A multilayer perceptron.
    #[cfg(feature = "mlp")]
    Mlp(MlpModel),
    /// A model of your own, from [`Model::own`]. It cannot be saved.
    #[serde(skip)]
    Own(OwnModel),
}

/// Any [`Puf`], as a [`Model`] holds it. Clones share it, and are equal.
#[derive(Clone)]
pub struct OwnModel(Arc<dyn Puf>);

impl PartialEq for OwnModel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for OwnModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OwnModel({} challenge bits)", self.0.challenge_bits())
    }
}

/// The same answer to every challenge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    /// The length of a challenge.
    pub challenge_bits: usize,
    /// The answer.
    pub response: bool,
}

impl Model {
    /// Boxes a model of your own. With `From<YourModel> for Model` calling this,
    /// [`Modelling::boxed`](crate::Modelling::boxed) takes your learner too.
    pub fn own(puf: impl Puf + 'static) -> Self {
        Self::Own(OwnModel(Arc::new(puf)))
    }

    /// The design that the model's structure shows, if it has one.
    pub fn design(&self) -> Option<Design> {
        match self {
            Self::Delay(puf) => Some(puf.design()),
            _ => None,
        }
    }

    /// The model's terms, if it is a polynomial or the sign of one.
    pub fn features(&self) -> Option<Features> {
        match self {
            Self::Sign(Sign(polynomial)) | Self::Polynomial(polynomial) => Some(polynomial.features()),
            _ => None,
        }
    }

    /// A model for each bit or real value of a response, as a model file lists them.
    pub fn into_columns(self) -> Vec<Self> {
        match self {
            Self::Polynomial(polynomial) => polynomial.outputs().map(Self::Polynomial).collect(),
            Self::Optical(optical) => optical.pixels().map(Self::Optical).collect(),
            Self::Delay(puf) => puf.each_output().into_iter().map(Self::Delay).collect(),
            model => vec![model],
        }
    }

    /// The kind and the payload that a model file stores.
    ///
    /// # Errors
    /// If it is a model of your own.
    pub fn to_payload(&self) -> Result<(String, Value)> {
        if let Self::Own(_) = self {
            return Err(crate::Error::OwnModel);
        }
        let mut stored = serde_json::to_value(self)?;
        Ok((serde_json::from_value(stored["kind"].take())?, stored["payload"].take()))
    }

    /// The model that a kind and a payload describe.
    ///
    /// # Errors
    /// If the payload is damaged, or this build does not have the kind.
    pub fn from_payload(kind: &str, payload: Value) -> Result<Self> {
        let stored = [("kind".to_owned(), kind.into()), ("payload".to_owned(), payload)];
        Ok(serde_json::from_value(Value::Object(stored.into_iter().collect()))?)
    }

    fn as_puf(&self) -> &dyn Puf {
        match self {
            Self::Delay(puf) => puf,
            Self::Constant(constant) => constant,
            Self::Product(product) => product,
            Self::Split(layers) => layers,
            Self::Sign(sign) => sign,
            Self::Polynomial(polynomial) => polynomial,
            Self::Optical(optical) => optical,
            Self::Network(network) => network,
            Self::Own(OwnModel(own)) => &**own,
            #[cfg(feature = "mlp")]
            Self::Mlp(network) => network,
        }
    }
}

impl From<DelayPuf> for Model {
    fn from(puf: DelayPuf) -> Self {
        Self::Delay(puf)
    }
}

impl From<NetworkModel> for Model {
    fn from(network: NetworkModel) -> Self {
        Self::Network(network)
    }
}

impl From<Learned> for Model {
    fn from(learned: Learned) -> Self {
        match learned {
            Learned::Chains(chains) => chains.into(),
            Learned::Network(network) => network.into(),
        }
    }
}

impl From<ProductModel> for Model {
    fn from(product: ProductModel) -> Self {
        if product.offset == 0.0 { Self::Delay(product.chains) } else { Self::Product(product) }
    }
}

#[cfg(feature = "mlp")]
impl From<MlpModel> for Model {
    fn from(network: MlpModel) -> Self {
        Self::Mlp(network)
    }
}

/// Two layers of plain chains become one Interpose PUF, whose weights can be compared with a device's.
impl<U: Into<Model>, L: Into<Model>> From<SplitModel<U, L>> for Model {
    fn from(SplitModel { upper, lower, position }: SplitModel<U, L>) -> Self {
        let (upper, lower) = (upper.into(), lower.into());
        if let (Self::Delay(upper), Self::Delay(lower)) = (&upper, &lower)
            && matches!((upper.design(), lower.design()), (Design::Xor { .. }, Design::Xor { .. }))
            && let Ok(whole) = DelayPuf::interpose(Interpose {
                upper: upper.lower().to_owned(),
                lower: lower.lower().to_owned(),
                position,
            })
        {
            return Self::Delay(whole);
        }
        Self::Split(Box::new(SplitModel { upper, lower, position }))
    }
}

impl Puf for Model {
    fn challenge_bits(&self) -> usize {
        self.as_puf().challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.as_puf().eval(challenges)
    }

    fn margins(&self, challenges: &Challenges) -> puf_core::Result<Option<Margins>> {
        self.as_puf().margins(challenges)
    }
}

impl Puf for Constant {
    fn challenge_bits(&self) -> usize {
        self.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.check(challenges)?;
        Ok(Bits::repeat(self.response, challenges.len()).into())
    }
}

#[cfg(all(test, feature = "mlp"))]
mod tests {
    use super::*;

    /// The two ReLU units add up to `|x0 + x1|` of the parity features, so the response is challenge bit 0.
    const STORED_MLP: &str = r#"{
        "shape": {"challenge_bits": 2, "hidden": [2], "activation": "relu"},
        "weights": [1.0, 1.0, 0.0, -1.0, -1.0, 0.0, 0.5, 0.5, -0.25]
    }"#;

    #[test]
    fn a_stored_mlp_predicts_and_is_saved_unchanged() {
        let payload: Value = serde_json::from_str(STORED_MLP).unwrap();
        let model = Model::from_payload("mlp", payload.clone()).unwrap();
        let responses = model.eval_bits(&Challenges::from_words(2, [0, 1, 2, 3]).unwrap()).unwrap();
        assert_eq!(responses, puf_core::pack([false, true, false, true]));
        assert_eq!(model.to_payload().unwrap(), ("mlp".to_owned(), payload));
    }
}
