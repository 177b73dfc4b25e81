//! The model of a whole device, and its file.

use std::path::Path;

use puf_attacks::Mapped;
use puf_core::{Challenges, Mapping, Margins, Puf, Responses, SideBySide};
use puf_io::{ModelEntry, ModelFile};
use puf_save::{Batch, Guard, Target};

use crate::{DesignSpec, Error, Result, error::within};

/// The model of one response bit, or of one real value.
type Part = Mapped<puf_attacks::Model>;

/// A model of each response bit or real value of a device. As a [`Puf`], it answers with all of them side by side.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    bits: Vec<usize>,
    parts: SideBySide<Part>,
}

impl Model {
    /// A model of your own, which can then be scored and asked like any other, but not saved.
    pub fn own(puf: impl Puf + 'static) -> Self {
        Self::of_columns(0, Mapping::default(), puf_attacks::Model::own(puf))
    }

    pub(crate) fn of_parts(mut parts: Vec<(usize, Part)>) -> Self {
        parts.sort_by_key(|&(bit, _)| bit);
        let (bits, parts) = parts.into_iter().unzip();
        Self { bits, parts: SideBySide(parts) }
    }

    /// A part for each column of `model`, numbered from `first`.
    pub(crate) fn of_columns(first: usize, mapping: Mapping, model: puf_attacks::Model) -> Self {
        Self::of_parts((first..).zip(model.into_columns().into_iter().map(|inner| Mapped { mapping, inner })).collect())
    }

    /// The standard device of `design` that `seed` names, for challenges of `stages` bits: by default the design's own
    /// number, or 64.
    ///
    /// # Errors
    /// If the design cannot have that many stages.
    pub fn simulated(design: &DesignSpec, stages: Option<usize>, seed: u64) -> Result<Self> {
        let device = design.blueprint(stages)?.device(seed)?;
        Ok(Self::of_columns(0, Mapping::default(), device.puf().clone().into()))
    }

    /// The response bits that it models, in rising order.
    pub fn bits(&self) -> &[usize] {
        &self.bits
    }

    /// The model of each of those.
    pub fn parts(&self) -> &[Part] {
        &self.parts.0
    }

    /// Its only part, or that of response bit `bit`.
    ///
    /// # Errors
    /// If it has several parts, and none for `bit`.
    pub fn part(&self, bit: Option<usize>) -> Result<&Part> {
        let chosen = self.bits.iter().position(|&own| self.bits.len() == 1 || Some(own) == bit);
        Ok(&self.parts.0[chosen.ok_or(Error::SeveralModels(self.bits.len()))?])
    }

    /// The model of response bit `bit` alone, or all of it.
    pub(crate) fn narrowed(&self, bit: Option<usize>) -> Result<Self> {
        let Some(bit) = bit else { return Ok(self.clone()) };
        Ok(Self::of_parts(vec![(bit, self.part(Some(bit))?.clone())]))
    }

    /// Reads a model file.
    ///
    /// # Errors
    /// If it cannot be read or is damaged, or holds a kind of model that this build does not have.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let file = puf_io::read_model(&path)?;
        let part = |entry: ModelEntry| {
            let inner = puf_attacks::Model::from_payload(&entry.kind, entry.payload)?;
            puf_core::Error::check_equal("challenge bits of the model", file.challenge_bits, inner.challenge_bits())?;
            Ok((entry.bit, Mapped { mapping: entry.mapping, inner }))
        };
        within(path.as_ref().display(), || file.models.into_iter().map(part).collect()).map(Self::of_parts)
    }

    /// Writes a model file. It replaces only a model file that has not been edited.
    ///
    /// # Errors
    /// If another file of that name is kept, the system refuses, or the model is [one of your own](Self::own).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_guarded(path, &Guard::default())
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    /// As for [`Self::save`].
    pub fn save_guarded(&self, path: impl AsRef<Path>, guard: &Guard) -> Result<()> {
        guard.save_with(|batch| self.add_to(batch, path.as_ref()))
    }

    /// The file that [`Self::save`] would write, for [`Guard::check`] before a long attack.
    pub fn target(path: impl AsRef<Path>) -> Target {
        puf_io::model_target(path)
    }

    pub(crate) fn add_to(&self, batch: &mut Batch, path: &Path) -> Result<()> {
        let entry = |(&bit, part): (&usize, &Part)| {
            let (kind, payload) = part.inner.to_payload()?;
            Ok(ModelEntry { bit, kind, mapping: part.mapping, payload })
        };
        let models = self.bits.iter().zip(self.parts()).map(entry).collect::<Result<_>>()?;
        Ok(puf_io::add_model(batch, path, &ModelFile { challenge_bits: self.challenge_bits(), models })?)
    }
}

impl Puf for Model {
    fn challenge_bits(&self) -> usize {
        self.parts.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.parts.eval(challenges)
    }

    fn margins(&self, challenges: &Challenges) -> puf_core::Result<Option<Margins>> {
        self.parts.margins(challenges)
    }
}
