//! A folder of measured files: one for each board, or a campaign.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::Arc,
};

use puf_campaign::Campaign;
use puf_core::CrpSet;
use puf_io::ChainFiles;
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
    files: Vec<PathBuf>,
    stored: Stored,
}

/// How a board's CRPs lie in its files.
#[derive(Debug, Clone)]
enum Stored {
    Whole,
    ByChain(ChainFiles),
    /// As this device of a campaign, whose readings at the reference condition are used.
    InCampaign(Arc<Campaign>, usize),
}

/// The boards of a folder or of one file, in the order of their names. Hidden files, notes and pufkit's own reports and models are
/// passed over, and so are folders if there are files beside them.
pub fn find(folder: &Path, is_told_measured: bool) -> Result<Vec<Board>> {
    let is_output = outputs::is_output_in(folder);
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let entries = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    for path in if folder.is_file() { vec![folder.into()] } else { entries().map_err(Error::on(folder))? } {
        if !name(&path).starts_with('.') && !puf_campaign::is_note(&name(&path)) && !is_output(&path) {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    let by_chain = |board: ChainFiles| {
        let files = board.chains.iter().chain([&board.response]).cloned().collect();
        (name(&board.response), files, Stored::ByChain(board))
    };
    let mut boards: Vec<_> = ChainFiles::take_from(&mut files)?.into_iter().map(by_chain).collect();
    let is_tree = files.is_empty() && boards.is_empty();
    let tree = [folder.to_path_buf()];
    match campaign(if is_tree && !folders.is_empty() { &tree } else { &files }, is_tree)? {
        Some(campaign) => boards.extend(campaign.devices().iter().enumerate().map(|(index, device)| {
            (
                device.name.clone(),
                device.files().map(Path::to_path_buf).collect(),
                Stored::InCampaign(campaign.clone(), index),
            )
        })),
        None => boards.extend(files.into_iter().map(|path| (name(&path), vec![path], Stored::Whole))),
    }
    if boards.is_empty() {
        return Err(Error::file(folder, "there are no CRP files here; notes and pufkit's own results do not count"));
    }
    boards.sort_by(|a, b| a.0.cmp(&b.0));
    let board = |(name, files, stored): (String, Vec<PathBuf>, Stored)| {
        Ok(Board { name, digest: hash(&files)?, origin: Origin::of(&files, is_told_measured), files, stored })
    };
    boards.into_iter().map(board).collect()
}

/// The campaign in some paths, unless they are just a file for each board.
fn campaign(paths: &[PathBuf], is_tree: bool) -> Result<Option<Arc<Campaign>>> {
    match Campaign::open(paths, &Default::default(), &Default::default()) {
        _ if paths.is_empty() => Ok(None),
        // A board's own run reports what is wrong with its file.
        Err(puf_campaign::Error::File(_)) if !is_tree => Ok(None),
        campaign => Ok(Some(Arc::new(campaign?)).filter(|campaign| is_tree || !campaign.is_file_for_each_device())),
    }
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
    /// The condition whose readings are used, if it was measured under several.
    pub fn condition(&self) -> Option<&str> {
        let Stored::InCampaign(campaign, _) = &self.stored else { return None };
        campaign.reference_condition(None).ok().filter(|_| campaign.outline().conditions.len() > 1)
    }

    /// Its first `most` distinct challenges, with a response bit for each chain if `chains` is set and they are known.
    pub fn read(&self, most: Option<usize>, chains: bool) -> Result<CrpSet> {
        let last = &self.files[self.files.len() - 1];
        let mut set = match &self.stored {
            Stored::ByChain(files) if chains => files.read()?,
            Stored::Whole | Stored::ByChain(_) => puf_io::read_crps(last)?,
            Stored::InCampaign(campaign, index) => {
                let capture = campaign.read(&campaign.devices()[*index], campaign.reference_condition(None)?)?;
                let challenges = capture.challenges.ok_or_else(|| Error::file(last, "it holds responses alone"))?;
                CrpSet::new(challenges, capture.responses)?
            }
        };
        if !chains && set.responses().reals().is_none() {
            set = set.bit(set.responses().output_bit().map_err(|error| Error::file(last, error))?)?;
        }
        // The result is filed under the earlier hash.
        if hash(&self.files)? != self.digest {
            return Err(Error::file(last, "it changed while the study ran; run the study again"));
        }
        // Real values keep a row for each reading.
        let set = if set.responses().reals().is_some() { set } else { set.merge_repeats()? };
        Ok(match most {
            Some(most) if most < set.len() => set.select(0..most)?,
            _ => set,
        })
    }
}
