//! The FASTA files among the inputs.

use std::path::PathBuf;

use super::Selection;
use crate::chain::Chain;
use crate::compression;
use crate::error::{Cause, Error};
use crate::formats::fasta;

/// A FASTA file among the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SequenceInput {
    /// Where it is.
    pub path: PathBuf,
    /// What followed its path. In `FILE:NAME`, what would be a chain is a record's name.
    pub selection: Option<Selection>,
}

impl SequenceInput {
    /// The wanted records, as chains without coordinates, whose names may repeat. One bad record
    /// fails the whole file.
    pub fn read(&self) -> Result<Vec<Chain>, Error> {
        let file = self.path.to_string_lossy();
        let in_file = |cause: Cause| cause.in_file(&*file);
        let chains = fasta::parse(&compression::read_file(&self.path).map_err(in_file)?, &file)?;
        let Some(selection) = &self.selection else { return Ok(chains) };
        let wanted = chains.iter().filter(|chain| chain.name == selection.chain);
        let wanted: Vec<_> =
            wanted.map(|chain| selection.cut(chain).map_err(in_file)).collect::<Result<_, _>>()?;
        if wanted.is_empty() {
            return Err(in_file(Cause::UnknownSequence(selection.chain.clone())));
        }
        Ok(wanted)
    }
}
