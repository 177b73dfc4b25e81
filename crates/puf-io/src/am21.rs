//! The layout of the public AM21 set, which keeps each chain of a board in a file of its own.

use std::path::{Path, PathBuf};

use puf_core::{CrpSet, Responses};

use crate::{
    Result,
    error::{on_file, refuse},
    read_crps,
};

/// One board in several files: `AM21_ipuf` with its response, and `AM21_top` and `AM21_b0`, `AM21_b1` and so on with
/// its chains. Files with those endings are one board, whatever comes before.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainFiles {
    /// The files of the chains, the upper one first.
    pub chains: Vec<PathBuf>,
    /// The file of the board's response.
    pub response: PathBuf,
}

impl ChainFiles {
    /// Takes the files of each such board out of `files`.
    ///
    /// # Errors
    ///
    /// If a chain of the AM21 board is left over.
    pub fn take_from(files: &mut Vec<PathBuf>) -> Result<Vec<Self>> {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut boards = Vec::new();
        for response in files.clone() {
            let own_name = name(&response);
            let Some((stem, extension)) = own_name.rsplit_once("_ipuf.") else { continue };
            let mut take = |part: &str| {
                let path = response.with_file_name(format!("{stem}_{part}.{extension}"));
                files.iter().position(|file| *file == path).map(|at| files.remove(at))
            };
            let Some(top) = take("top") else { continue };
            let chains = [top].into_iter().chain((0..).map_while(|chain| take(&format!("b{chain}")))).collect();
            take("ipuf");
            boards.push(Self { chains, response });
        }
        let is_chain = |path: &&PathBuf| {
            ["top", "b0", "b1", "b2", "b3", "b4"].iter().any(|part| name(path).starts_with(&format!("AM21_{part}.")))
        };
        match files.iter().find(is_chain) {
            Some(stray) => on_file(stray, || {
                refuse!(Invalid, "this is one chain of the AM21 board; add the other files of that set")
            }),
            None => Ok(boards),
        }
    }

    /// The board's CRPs, with a response bit for each chain and then the final one.
    ///
    /// # Errors
    ///
    /// If a file is refused, or does not have one response bit for each CRP of the board.
    pub fn read(&self) -> Result<CrpSet> {
        let set = read_crps(&self.response)?;
        let only_bit = |path: &Path, part: &CrpSet| {
            on_file(path, || match part.responses().bits() {
                Ok([column]) if part.len() == set.len() => Ok(column.clone()),
                _ => refuse!(
                    Invalid,
                    "it must have one response bit for each of the {} CRPs of {}",
                    set.len(),
                    self.response.display()
                ),
            })
        };
        let mut columns: Vec<_> =
            self.chains.iter().map(|path| only_bit(path, &read_crps(path)?)).collect::<Result<_>>()?;
        columns.push(only_bit(&self.response, &set)?);
        on_file(&self.response, || {
            let responses = Responses::from_columns(columns)?.with_final_bit(Some(self.chains.len()))?;
            Ok(CrpSet::new(set.challenges().clone(), responses)?)
        })
    }
}
