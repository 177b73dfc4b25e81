//! A folder of measured files, one for each board.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use puf_core::{CrpSet, Responses};
use sha2::{Digest, Sha256};

use crate::{Error, Result, files::hex, outputs};

/// Where a board's CRPs are from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Simulated,
    Measured,
    Unstated,
}

impl Origin {
    /// A file's own label of simulated outweighs what the user says of the folder.
    fn of(files: &[PathBuf], is_told_measured: bool) -> Self {
        let labels: Vec<_> = files.iter().map(puf_io::read_metadata).collect();
        let is_sealed_simulation = |path: &PathBuf| puf_save::sealed_kind(path).is_some();
        if labels.iter().any(puf_io::is_simulated) || files.iter().any(is_sealed_simulation) {
            Self::Simulated
        } else if is_told_measured || labels.iter().all(puf_io::is_measured) {
            Self::Measured
        } else {
            Self::Unstated
        }
    }
}

/// One board of the folder.
#[derive(Debug, Clone)]
pub struct Board {
    pub name: String,
    /// A hash of its files' content.
    pub digest: String,
    pub origin: Origin,
    /// The files of its chains, upper first, if it has such; and last that of its response.
    files: Vec<PathBuf>,
}

/// The boards of a folder, in the order of their names. Hidden files, folders, notes and pufkit's own reports and
/// models are passed over.
///
/// The public AM21 set keeps one board in seven files: `AM21_ipuf`, `AM21_top` and `AM21_b0` to `AM21_b4`. Files with
/// those endings are one board, whatever comes before.
pub fn find(folder: &Path, is_told_measured: bool) -> Result<Vec<Board>> {
    let is_output = outputs::is_output_in(folder);
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(Error::on(folder))? {
        let path = entry.map_err(Error::on(folder))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let lower = name.to_lowercase();
        let is_note =
            [".", "readme", "license", "licence", "thumbs.db", "desktop.ini"].iter().any(|s| lower.starts_with(s))
                || [".md", ".toml", ".pdf"].iter().any(|ending| lower.ends_with(ending));
        if !is_note && !path.is_dir() && !is_output(&path) {
            files.insert(name, path);
        }
    }
    let mut boards = BTreeMap::new();
    for name in files.keys().cloned().collect::<Vec<_>>() {
        let Some((stem, extension)) = name.rsplit_once("_ipuf.") else { continue };
        let mut take = |part: String| files.remove(&format!("{stem}_{part}.{extension}"));
        let Some(top) = take("top".into()) else { continue };
        let mut parts: Vec<_> = [top].into_iter().chain((0..).map_while(|chain| take(format!("b{chain}")))).collect();
        parts.extend(take("ipuf".into()));
        boards.insert(name, parts);
    }
    if let Some((_, stray)) = files.iter().find(|(name, _)| is_am21_chain(name)) {
        return Err(Error::file(stray, "this is one chain of the AM21 board; add the other files of that set"));
    }
    boards.extend(files.into_iter().map(|(name, path)| (name, vec![path])));
    if boards.is_empty() {
        return Err(Error::file(folder, "there are no CRP files here; notes and pufkit's own results do not count"));
    }
    let board = |(name, files): (String, Vec<PathBuf>)| {
        Ok(Board { name, digest: hash(&files)?, origin: Origin::of(&files, is_told_measured), files })
    };
    boards.into_iter().map(board).collect()
}

fn is_am21_chain(name: &str) -> bool {
    ["top", "b0", "b1", "b2", "b3", "b4"].iter().any(|part| name.starts_with(&format!("AM21_{part}.")))
}

fn hash(files: &[PathBuf]) -> Result<String> {
    let mut hasher = Sha256::new();
    for path in files {
        let mut reader = BufReader::with_capacity(1 << 20, File::open(path).map_err(Error::on(path))?);
        while let piece @ [_, ..] = reader.fill_buf().map_err(Error::on(path))? {
            hasher.update(piece);
            let taken = piece.len();
            reader.consume(taken);
        }
    }
    Ok(hex(&hasher.finalize()))
}

/// A hash of all the boards, with their names.
pub fn digest(boards: &[Board]) -> String {
    let add = |hasher: Sha256, board: &Board| hasher.chain_update(format!("{}/{}", board.name, board.digest));
    hex(&boards.iter().fold(Sha256::new(), add).finalize())
}

impl Board {
    /// Its first `most` distinct challenges, with a response bit for each chain if `chains` is set and they are known.
    pub fn read(&self, most: Option<usize>, chains: bool) -> Result<CrpSet> {
        let (last, parts) = (&self.files[self.files.len() - 1], &self.files[..self.files.len() - 1]);
        let mut set = puf_io::read_crps(last)?;
        if chains && !parts.is_empty() {
            let only_bit = |path: &Path, part: &CrpSet| match part.responses().bits() {
                Ok([column]) if part.len() == set.len() => Ok(column.clone()),
                _ => {
                    let problem = format!("it must have one response bit for each of the {} CRPs", set.len());
                    Err(Error::file(path, format!("{problem} of {}", self.name)))
                }
            };
            let mut columns = Vec::new();
            for path in parts {
                columns.push(only_bit(path, &puf_io::read_crps(path)?)?);
            }
            columns.push(only_bit(last, &set)?);
            let responses = Responses::from_columns(columns)?.with_final_bit(Some(parts.len()))?;
            set = CrpSet::new(set.challenges().clone(), responses)?;
        } else if !chains {
            set = set.bit(set.responses().output_bit().map_err(|error| Error::file(last, error))?)?;
        }
        // The result is filed under the earlier hash.
        if hash(&self.files)? != self.digest {
            return Err(Error::file(last, "it changed while the study ran; run the study again"));
        }
        let set = set.merge_repeats()?;
        Ok(match most {
            Some(most) if most < set.len() => set.select(0..most)?,
            _ => set,
        })
    }
}
