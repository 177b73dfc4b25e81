//! Devices by conditions by readings, and where each reading is.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use puf_io::{ReadOptions, Remedy, Setting};
use serde::Serialize;

use crate::{
    Capture, Error, Grouping, Result, Source,
    names::{self, Label, joined},
    pool::Pool,
    split::{self, Loaded},
};

/// Devices, each measured under some conditions, each of those some times. Files are read when they are needed.
#[derive(Debug, Clone)]
pub struct Campaign {
    pub(crate) devices: Vec<Device>,
    pub(crate) outline: Outline,
    pub(crate) options: ReadOptions,
    pub(crate) grouping: Grouping,
    /// Whether each file was taken for a device only because nothing said otherwise.
    pub(crate) is_assumed: bool,
}

/// How a campaign was grouped.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// What told the devices, conditions and readings apart, in words.
    pub how: Vec<String>,
    /// The number of devices.
    pub devices: usize,
    /// The conditions, in the order of their numbers. A campaign with none has one, named `nominal`.
    pub conditions: Vec<String>,
    /// The number of files.
    pub files: usize,
    /// The files that were passed over, in words.
    pub skipped: Vec<String>,
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        f.write_str(&count(self.devices, "device"))?;
        if self.conditions.len() > 1 {
            write!(f, " under {} conditions ({})", self.conditions.len(), names::listing(self.conditions.iter()))?;
        }
        if self.files > 0 {
            write!(f, ", in {}", count(self.files, "file"))?;
        }
        self.how.iter().try_for_each(|how| write!(f, "; {how}"))
    }
}

/// One device of a campaign.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Device {
    /// A short name.
    pub name: String,
    /// The response column that it is, if each is a device.
    pub column: Option<usize>,
    pub(crate) sources: Vec<Store>,
}

/// A file, or a part of one, with readings of one device under one condition.
#[derive(Debug, Clone)]
pub(crate) struct Store {
    pub condition: String,
    pub path: PathBuf,
    /// The file and its pieces, if it is in memory.
    pub held: Option<(Arc<Loaded>, Vec<usize>)>,
}

impl Device {
    /// Its files.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.chunk_by(|a, b| a.path == b.path).map(|sources| sources[0].path.as_path())
    }

    /// Its file if it is one, and else its name.
    pub fn origin(&self) -> String {
        let is_whole =
            |source: &Store| source.held.as_ref().is_none_or(|(file, pieces)| pieces.len() == file.pieces.len());
        match &self.sources[..] {
            [only] if only.path.as_os_str().is_empty() => self.name.clone(),
            [only] if is_whole(only) || self.column.is_some() => only.path.display().to_string(),
            _ => self.name.clone(),
        }
    }

    /// Whether it was measured under this condition.
    pub fn has(&self, condition: &str) -> bool {
        self.sources.iter().any(|source| source.condition == condition)
    }
}

impl Campaign {
    /// The devices, in the order of their files.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// How it was grouped.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Whether each device is one whole file, under one condition.
    pub fn is_file_for_each_device(&self) -> bool {
        self.devices.len() == self.outline.files && self.devices.iter().all(|device| device.sources.len() == 1)
    }

    /// The device of this name, or the only one.
    ///
    /// # Errors
    ///
    /// If there is no such device, or several and no name.
    pub fn device(&self, name: Option<&str>) -> Result<&Device> {
        let all: Vec<_> = self.devices.iter().map(|device| device.name.clone()).collect();
        let found = name.map_or((all.len() == 1).then_some(0), |name| names::find(&all, name));
        found.map(|at| &self.devices[at]).ok_or_else(|| {
            let cause = format!("the devices are {}; choose one", names::listing(all.iter()));
            Error::grouping(cause, [Remedy::give(Setting::Device).value(&all[0]).when("you mean the first")])
        })
    }

    /// The condition that the others are compared with: the one that is `given`, or else the nominal one.
    ///
    /// # Errors
    ///
    /// If there is no such condition, or some device was not measured under it.
    pub fn reference_condition(&self, given: Option<&str>) -> Result<&str> {
        let all = &self.outline.conditions;
        let mut common: Vec<_> = all.iter().map(String::as_str).collect();
        common.retain(|condition| self.devices.iter().all(|device| device.has(condition)));
        let found = match given {
            Some(given) => names::find(all, given).map(|at| all[at].as_str()).filter(|name| common.contains(name)),
            None => names::likeliest_reference(&common),
        };
        found.ok_or_else(|| match names::likeliest_reference(&common) {
            Some(likeliest) => Error::grouping(
                format!("the conditions that every device has are {}", names::listing(common.iter())),
                [Remedy::give(Setting::ReferenceCondition).value(likeliest)],
            ),
            None => Error::grouping(
                "there is no condition that every device has",
                [Remedy::give(Setting::Pattern).when("the paths name no conditions, as in {device}/{reading}.csv")],
            ),
        })
    }

    /// A device's readings under one condition as one source. Several
    /// captures become counts; a single one stays as it is.
    ///
    /// # Errors
    ///
    /// If a file is refused, or the readings do not fit one another.
    pub fn read(&self, device: &Device, condition: &str) -> Result<Source> {
        let (mut pool, mut only, mut facts, mut captures) = (Pool::default(), None::<Capture>, None, 0);
        self.for_each_capture(device, condition, |path, file, capture| {
            let (layout, _) = facts.get_or_insert_with(|| (file.layout.clone(), file.metadata.clone()));
            if let Some((layout, later)) = layout.as_mut().zip(file.layout.as_ref()).filter(|_| captures > 0) {
                layout.skipped.extend(later.skipped.iter().map(|part| format!("in {}, {part}", path.display())));
                layout.skewing_rows += later.skewing_rows;
            }
            captures += 1;
            if captures == 1 {
                only = Some(capture);
                return Ok(());
            }
            for capture in only.take().into_iter().chain([capture]) {
                capture.without_repeated_rows()?.iter().try_for_each(|reading| pool.add(reading))?;
            }
            Ok(())
        })?;
        let capture = only.map_or_else(|| pool.finish(), Ok).map_err(Error::of(&device.name))?;
        let (layout, metadata) = facts.unwrap_or_default();
        let name = device.origin() + &device.column.map_or(String::new(), |column| format!(", column {column}"));
        Ok(Source { layout, metadata, ..Source::new(name, capture) })
    }

    /// Calls `visit` with each capture of a device under a condition, and with its path and its file.
    pub(crate) fn for_each_capture(
        &self,
        device: &Device,
        condition: &str,
        mut visit: impl FnMut(&Path, &Loaded, Capture) -> Result<(), puf_metrics::Error>,
    ) -> Result<()> {
        for Store { path, held, .. } in device.sources.iter().filter(|source| source.condition == condition) {
            let named = |problem| Error::Device {
                name: joined(
                    &path.display().to_string(),
                    if held.is_some() && device.sources.len() > 1 { &device.name } else { "" },
                ),
                problem,
            };
            if let Some((file, pieces)) = held {
                pieces
                    .iter()
                    .try_for_each(|&piece| visit(path, file, file.pieces[piece].capture.clone()))
                    .map_err(named)?;
                continue;
            }
            let mut file = self.load(path)?;
            if let Some(how) =
                file.how.first().filter(|_| file.pieces.iter().any(|piece| piece.label != Label::default()))
            {
                let cause = format!("{}: here {how}, unlike in the first file", path.display());
                return Err(Error::grouping(cause, [file.naming.when("it does so in every file")]));
            }
            std::mem::take(&mut file.pieces)
                .into_iter()
                .try_for_each(|piece| visit(path, &file, piece.capture))
                .map_err(named)?;
        }
        Ok(())
    }

    pub(crate) fn load(&self, path: &Path) -> Result<Loaded> {
        split::load(path, &self.options, &self.grouping)
    }

    /// Whether the responses are real values.
    pub fn is_real(&self) -> bool {
        let held = self.devices.iter().flat_map(|device| &device.sources).find_map(|source| source.held.as_ref());
        held.is_some_and(|(file, _)| file.pieces[0].capture.responses.reals().is_some())
    }
}
