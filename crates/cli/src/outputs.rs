//! Checks, before any work, that a command's output files will do no harm.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use embedsim_core::{built_in, is_same_file};
use embedsim_structure::Content;

use crate::output::extension;

/// Endings that promise a format which no command writes.
const UNWRITTEN: [&str; 7] = ["gz", "zst", "bz2", "xz", "zip", "pdf", "xlsx"];

/// The files that a command will write, apart from standard output.
pub struct Outputs {
    pub paths: Vec<PathBuf>,
    /// The one of them that is to hold a structure.
    pub structure: Option<PathBuf>,
    /// Whether they are databases.
    pub are_databases: bool,
    /// Whether any may hold sequences.
    pub have_sequences: bool,
}

impl Outputs {
    /// `model` is the one file that every command may read.
    pub fn check(&self, model: &Path) -> Result<()> {
        for (index, path) in self.paths.iter().enumerate() {
            let shown = path.display();
            ensure!(path != "-", "only a table can go to standard output; name a file");
            ensure!(
                !UNWRITTEN.contains(&extension(path).as_str()),
                "{shown}: embedsim does not write that format"
            );
            let is_same = |other: &PathBuf| {
                std::path::absolute(other).ok() == std::path::absolute(path).ok()
                    || is_same_file(other, path)
            };
            ensure!(
                path.starts_with("/dev") || !self.paths[..index].iter().any(is_same),
                "{shown} is named for two outputs"
            );
            if let Some(kind) = self.other_kind(path) {
                bail!("{shown} holds {kind}, which would be lost; choose another output");
            }
        }
        self.refuse_replacing([model].into_iter().filter(|model| built_in(model).is_none()))
    }

    /// What an existing file holds, if that is precious and not what would be written there. With
    /// its name forgotten, as in `-o *.pdb`, an output takes that of an input.
    fn other_kind(&self, path: &Path) -> Option<&'static str> {
        match (Content::of(path), extension(path).as_str()) {
            (Some(Content::Database), _) => (!self.are_databases).then_some("a database"),
            (Some(Content::Structures), _) => {
                (self.structure.as_deref() != Some(path)).then_some("structures")
            }
            (Some(Content::Sequences), _) => (!self.have_sequences).then_some("sequences"),
            (None, "safetensors") => path.exists().then_some("a model"),
            (None, "toml") => path.exists().then_some("a recipe"),
            (None, _) => None,
        }
    }

    pub fn refuse_replacing<'a>(&self, inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
        let existing: Vec<_> = self.paths.iter().filter(|path| path.is_file()).collect();
        for input in inputs {
            if let Some(output) = existing.iter().find(|output| is_same_file(input, output)) {
                bail!(
                    "{} is an input too, and would be lost; choose another output",
                    output.display()
                );
            }
        }
        Ok(())
    }
}

/// A table's path, unless it stands for standard output.
pub fn table_file(path: Option<&PathBuf>) -> Option<&PathBuf> {
    path.filter(|path| *path != "-")
}
