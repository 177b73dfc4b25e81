//! Inputs as a campaign of devices, conditions and readings.

use std::path::{Path, PathBuf};

use puf_campaign::{Campaign, Device, Grouping};

use crate::{Input, Result, Source};

/// The part of a campaign that a job takes. By default that is every device, at the reference condition.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// How files and rows make devices, conditions and readings. By default it is inferred.
    pub grouping: Grouping,
    /// The one device to take.
    pub device: Option<String>,
    /// The condition to take.
    pub condition: Option<String>,
}

impl Selection {
    /// The campaign in `inputs`, unless they are plain files or captures of which nothing is said.
    pub(crate) fn open(&self, inputs: &[Input]) -> Result<Option<Campaign>> {
        let is_folder = |input: &Input| matches!(input, Input::File(path, _) if path.is_dir());
        let is_campaign = *self != Self::default() || inputs.iter().any(is_folder);
        is_campaign.then(|| open(inputs.to_vec(), &self.grouping)).transpose()
    }

    pub(crate) fn devices<'a>(&self, campaign: &'a Campaign) -> Result<&'a [Device]> {
        let only = self.device.as_deref().map(|name| campaign.device(Some(name))).transpose()?;
        Ok(only.map_or(campaign.devices(), std::slice::from_ref))
    }
}

/// Finds the devices, conditions and readings in some files, folders or captures.
///
/// # Errors
/// If a file is refused, or the grouping is in doubt.
pub fn open(inputs: impl IntoIterator<Item = impl Into<Input>>, grouping: &Grouping) -> Result<Campaign> {
    let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
    if let Some(Input::File(_, options)) = inputs.first() {
        let path = |input: &Input| match input {
            Input::File(path, own) if own == options => Some(path.clone()),
            _ => None,
        };
        if let Some(paths) = inputs.iter().map(path).collect::<Option<Vec<_>>>() {
            return Ok(Campaign::open(&paths, options, grouping)?);
        }
    }
    Ok(Campaign::from_sources(inputs.into_iter().map(Input::load).collect::<Result<_>>()?, grouping)?)
}

/// One device's readings under one condition: by default the only device, at the reference condition. Its layout tells
/// how the campaign was grouped, and what was left out.
///
/// # Errors
/// If there is no such device or condition, or a file is refused.
pub fn read_device(campaign: &Campaign, device: Option<&str>, condition: Option<&str>) -> Result<Source> {
    let (device, condition) = (campaign.device(device)?, campaign.reference_condition(condition)?);
    let (mut source, outline) = (campaign.read(device, condition)?, campaign.outline());
    if let Some(layout) = &mut source.layout {
        layout.skipped.extend(outline.skipped.iter().cloned());
        if outline.devices > 1 || outline.conditions.len() > 1 {
            layout.skipped.push(format!("all but {} at {condition}, of {outline}", device.name));
        } else if outline.files > 1 {
            source.name = format!("{} ({} files as readings of one device)", source.name, outline.files);
        }
    }
    Ok(source)
}

/// The name of one of several files. Each value takes the place of its `{key}`, or else follows the stem after a dash
/// if it `varies`.
pub(crate) fn file_for(path: &Path, values: &[(&str, &str, bool)]) -> PathBuf {
    let mut path = path.to_path_buf();
    for &(key, value, varies) in values {
        // A name from a table must not lead out of the folder.
        let value = value.replace(|c: char| !c.is_alphanumeric() && !"+-._".contains(c), "_").replace("..", "__");
        if has_placeholder(&path, key) {
            path = path.to_string_lossy().replace(&format!("{{{key}}}"), &value).into();
        } else if varies {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{value}"));
            path = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
        }
    }
    path
}

/// Makes the folder of a file that [`file_for`] named after `template`, if that has placeholders which stand for folders.
pub(crate) fn make_folder(template: &Path, file: &Path) -> Result<()> {
    match file.parent().filter(|_| is_template(template)) {
        Some(folder) => Ok(std::fs::create_dir_all(folder).map_err(|error| puf_save::Error::new(folder, error))?),
        None => Ok(()),
    }
}

pub(crate) fn is_template(path: &Path) -> bool {
    [puf_campaign::DEVICE, puf_campaign::CONDITION, "reading"].iter().any(|key| has_placeholder(path, key))
}

pub(crate) fn has_placeholder(path: &Path, key: &str) -> bool {
    path.to_str().is_some_and(|path| path.contains(&format!("{{{key}}}")))
}
