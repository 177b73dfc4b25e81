//! The kinds of CRP file.

use std::{fmt, path::Path};

use serde::Serialize;

use crate::{
    Result,
    error::{on_file, refuse},
};

/// A kind of CRP file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// `.crp`: pufkit's own packed format, which holds any set of bits.
    Packed,
    /// `.npz`: pypuf's NumPy archive.
    Npz,
    /// `.txt` or `.hex`: `HEX;bit` lines.
    Hex,
    /// `.csv`: a table of bits.
    Csv,
    /// `.npy`: one NumPy array. Read only.
    Npy,
    /// `.mat`: MATLAB variables. Read only.
    Mat,
    /// `.h5`: HDF5 datasets. Read only.
    Hdf5,
    /// `.xlsx`: an Excel workbook. Read only.
    Xlsx,
    /// `.json`: rows or columns in JSON. Read only.
    Json,
    /// Raw bytes. Read only.
    Raw,
}

impl Format {
    /// The format that a file of this name is written in.
    ///
    /// # Errors
    ///
    /// If the extension names no format that is written.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        on_file(path, || match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("crp") => Ok(Self::Packed),
            Some("npz") => Ok(Self::Npz),
            Some("txt" | "hex") => Ok(Self::Hex),
            Some("csv") => Ok(Self::Csv),
            _ => refuse!(
                Unsuitable,
                "the name gives no format; end it in .crp (packed), .npz (pypuf), .csv (0/1 table) or .txt (HEX;bit)"
            ),
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Packed => "packed CRP file",
            Self::Npz => "NumPy archive",
            Self::Hex => "text with hex",
            Self::Csv => "text table",
            Self::Npy => "NumPy array",
            Self::Mat => "MATLAB file",
            Self::Hdf5 => "HDF5 file",
            Self::Xlsx => "Excel workbook",
            Self::Json => "JSON document",
            Self::Raw => "file of raw bytes",
        })
    }
}
