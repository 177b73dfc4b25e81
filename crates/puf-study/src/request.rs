//! What a user asks for: which studies, at which size, from which seed and on which data.

use std::{
    fmt,
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use crate::{BUILT_IN, Error, Result, Study, error::refuse, files::VERSION, sweep};

/// How much work a study does, where it gives a choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    /// Minutes for all the built-in studies.
    #[default]
    Quick,
    /// The size of the results in the manual.
    Medium,
    /// As the papers did it.
    Paper,
}

impl Size {
    /// Every size, smallest first.
    pub const ALL: [Self; 3] = [Self::Quick, Self::Medium, Self::Paper];

    /// The one of three values that is for this size.
    pub fn pick<T>(self, quick: T, medium: T, paper: T) -> T {
        match self {
            Self::Quick => quick,
            Self::Medium => medium,
            Self::Paper => paper,
        }
    }
}

impl FromStr for Size {
    type Err = puf_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let forms = "quick, medium or paper".into();
        let found = Self::ALL.into_iter().find(|size| size.to_string().eq_ignore_ascii_case(text));
        found.ok_or(puf_core::Error::Unknown { what: "a size", text: text.into(), forms })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pick("quick", "medium", "paper"))
    }
}

/// The choices that any study takes.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    /// How much work to do.
    pub size: Size,
    /// The seed from which those of the runs are derived. `None` leaves it to the sweep file, and else it is 0.
    pub seed: Option<u64>,
    /// A CRP file, or a folder with one for each board, in place of the simulated boards.
    pub data: Option<PathBuf>,
    /// Whether those files were measured on silicon. Without it, only files that say so are called measured.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub measured: bool,
}

/// One study, or all the built-in ones, with its options. It holds the text of a sweep file, so a later edit of that
/// file changes no job that is under way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    version: u32,
    name: String,
    sweep: Option<Source>,
    options: Options,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    /// What messages call the sweep, and what a relative `data` starts from.
    path: PathBuf,
    text: String,
}

/// The longest sweep file, in bytes.
const MAX_SWEEP_BYTES: u64 = 1 << 20;

impl Request {
    /// A built-in study by its name, every one by `all`, or else the sweep file of that path.
    ///
    /// # Errors
    /// If there is no such study, and no such file that can be read.
    pub fn new(name_or_path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let path = name_or_path.as_ref();
        let is_built_in = |name: &&str| *name == "all" || BUILT_IN.iter().any(|study| study.name == *name);
        if let Some(name) = path.to_str().filter(is_built_in) {
            return Ok(Self { version: VERSION, name: name.into(), sweep: None, options });
        }
        if !path.exists() {
            let problem = "there is no such file, and no built-in study of that name";
            return Err(Error::file(path, problem));
        }
        let mut text = String::new();
        let mut read = || {
            let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
            decoded.take(MAX_SWEEP_BYTES + 1).read_to_string(&mut text)
        };
        if read().map_err(Error::on(path))? as u64 > MAX_SWEEP_BYTES {
            return Err(Error::file(path, "a sweep file is TOML of 1 MiB at most, and this is longer"));
        }
        Ok(Self::sweep(path, &text, options))
    }

    /// The sweep that `text` describes, as if it were in the file at `path`.
    pub fn sweep(path: impl AsRef<Path>, text: &str, options: Options) -> Self {
        let path = path::absolute(&path).unwrap_or_else(|_| path.as_ref().into());
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { version: VERSION, name, sweep: Some(Source { path, text: text.into() }), options }
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The request as it must be stored, to mean the same from any working directory.
    pub(crate) fn anchored(mut self) -> Result<Self> {
        let absolute = |data: PathBuf| path::absolute(&data).map_err(Error::on(&data));
        self.options.data = self.options.data.map(absolute).transpose()?;
        Ok(self)
    }

    /// Lists the runs, which reads any measured files. With measured data, `all` is the studies that take it.
    ///
    /// # Errors
    /// If the sweep has a slip, or a measured file cannot be read.
    pub fn studies(&self) -> Result<Vec<Study>> {
        if let Some(Source { path, text }) = &self.sweep {
            let study = sweep::study(text, path, &self.options).map_err(|error| match error {
                Error::Invalid(_) | Error::Core(_) | Error::Attack(_) => Error::file(path, error),
                other => other,
            })?;
            return Ok(vec![study.named("results")]);
        }
        let chosen = BUILT_IN.iter().filter(|study| self.name == "all" || self.name == study.name);
        let suited = chosen.filter(|study| self.options.data.is_none() || study.takes_data());
        let studies = suited.map(|study| study.build(&self.options)).collect::<Result<Vec<_>>>()?;
        if studies.is_empty() {
            refuse!("{} is no built-in study of boards, so it takes no measured data", self.name);
        }
        Ok(studies)
    }
}
