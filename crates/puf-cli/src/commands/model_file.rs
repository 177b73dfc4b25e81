//! Joins the envelope of a model file, which `puf-io` knows, to the kinds of model, which `puf-attacks` knows.

use std::path::Path;

use anyhow::{Context, Result};
use puf_attacks::{Mapped, Model};
use puf_core::{Puf, SideBySide};
use puf_io::{ModelEntry, ModelFile};
use puf_save::Batch;

/// The model of each response bit.
pub type Models = Vec<(usize, Mapped<Model>)>;

pub fn add(batch: &mut Batch, path: &Path, mut models: Models) -> Result<()> {
    models.sort_by_key(|&(bit, _)| bit);
    let entry = |(bit, model): &(usize, Mapped<Model>)| -> Result<ModelEntry> {
        let (kind, payload) = model.inner.to_payload()?;
        Ok(ModelEntry { bit: *bit, kind, mapping: model.mapping, payload })
    };
    let challenge_bits = models.first().map_or(0, |(_, model)| model.challenge_bits());
    Ok(puf_io::add_model(
        batch,
        path,
        &ModelFile { challenge_bits, models: models.iter().map(entry).collect::<Result<_>>()? },
    )?)
}

/// The challenge length and the models.
pub fn load(path: &Path) -> Result<(usize, Models)> {
    let file = puf_io::read_model(path)?;
    let model = |entry: ModelEntry| -> Result<_> {
        let inner = Model::from_payload(&entry.kind, entry.payload)?;
        puf_core::Error::check_equal("challenge bits of the model", file.challenge_bits, inner.challenge_bits())?;
        Ok((entry.bit, Mapped { mapping: entry.mapping, inner }))
    };
    let models = file.models.into_iter().map(model).collect::<Result<_>>();
    Ok((file.challenge_bits, models.with_context(|| path.display().to_string())?))
}

/// A file's models as one, with their response bits: all of them, or that of `bit`.
pub fn load_together(path: &Path, bit: Option<usize>) -> Result<(Vec<usize>, SideBySide<Mapped<Model>>)> {
    let (bits, models) = match bit {
        Some(bit) => (vec![bit], vec![load_one(path, Some(bit))?]),
        None => load(path)?.1.into_iter().unzip(),
    };
    Ok((bits, SideBySide(models)))
}

/// The only model of a file, or its model of response bit `bit`.
pub fn load_one(path: &Path, bit: Option<usize>) -> Result<Mapped<Model>> {
    let (_, models) = load(path)?;
    let count = models.len();
    let chosen = models.into_iter().find(|&(modelled, _)| count == 1 || Some(modelled) == bit);
    Ok(chosen.with_context(|| several(path, count))?.1)
}

/// Why a file with `count` models will not do where one is needed.
pub fn several(path: &Path, count: usize) -> String {
    format!("{}: this has models of {count} response bits; name one of them with --bit", path.display())
}
