//! One file for each command: its flags, and how it calls the libraries.

mod classify;
mod cluster;
mod compare;
mod db;
mod embed;
mod index;
mod inspect;
mod manual;
mod matrix;
mod search;
mod site;
mod train;

use std::path::PathBuf;

use crate::context::Context;
use crate::output::names_path;
use crate::outputs::{Outputs, table_file};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the targets that resemble each query
    Search(search::Args),
    /// Align and score every chain of one input against every chain of another
    Compare(compare::Args),
    /// Score all against all, as a table, an array or a heatmap
    Matrix(matrix::Args),
    /// Group relatives, or chains within a TM-score, around representatives
    Cluster(cluster::Args),
    /// Name the likely SCOPe fold and superfamily of each domain
    Classify(classify::Args),
    /// Search for a pocket or a motif, given by its residues or its ligand
    Site(site::Args),
    /// Build a database, to search many times
    Index(index::Args),
    /// Add to, merge, subset, describe or check databases
    Db(db::Args),
    /// Write the embeddings as .npy, .parquet or .tsv
    Embed(embed::Args),
    /// List the protein chains as they are read
    Inspect(inspect::Args),
    /// Train a model from a recipe, or resume its training
    Train(train::Args),
    /// Print the script that completes commands and options in a shell
    Completions(manual::CompletionsArgs),
    /// Write the man pages
    Man(manual::ManArgs),
}

/// The value of `-e`, if it can be one.
fn checked_evalue(evalue: f64) -> anyhow::Result<f64> {
    anyhow::ensure!(evalue >= 0.0, "-e must be a number, 0 or more");
    Ok(evalue)
}

impl Command {
    pub fn outputs(&self) -> Outputs {
        let structure = match self {
            Self::Compare(args) => args.superpose.clone(),
            _ => None,
        };
        let are_databases = match self {
            Self::Db(args) => args.writes_database(),
            other => matches!(other, Self::Index(_)),
        };
        let have_sequences = match self {
            Self::Search(args) => args.table.is_a3m(),
            other => matches!(other, Self::Cluster(_)),
        };
        let mut paths = self.output_paths();
        if matches!(self, Self::Embed(_) | Self::Matrix(_)) {
            paths.extend(paths.first().and_then(|array| names_path(array)));
        }
        Outputs { paths, structure, are_databases, have_sequences }
    }

    fn output_paths(&self) -> Vec<PathBuf> {
        let paths: Vec<_> = match self {
            Self::Search(args) => args.outputs().collect(),
            Self::Compare(args) => args.outputs().collect(),
            Self::Matrix(args) => args.outputs().collect(),
            Self::Cluster(args) => return args.outputs(),
            Self::Site(args) => args.outputs().collect(),
            Self::Classify(classify::Args { output, .. })
            | Self::Inspect(inspect::Args { output, .. }) => {
                Vec::from_iter(table_file(output.as_ref()))
            }
            Self::Embed(args) => Vec::from_iter(table_file(Some(&args.output))),
            Self::Index(args) => vec![&args.output],
            Self::Db(args) => Vec::from_iter(args.output()),
            Self::Train(_) | Self::Completions(_) | Self::Man(_) => Vec::new(),
        };
        paths.into_iter().cloned().collect()
    }

    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Search(args) => search::run(&args, context),
            Self::Compare(args) => compare::run(&args, context),
            Self::Matrix(args) => matrix::run(&args, context),
            Self::Cluster(args) => cluster::run(&args, context),
            Self::Classify(args) => classify::run(&args, context),
            Self::Site(args) => site::run(&args, context),
            Self::Index(args) => index::run(&args, context),
            Self::Db(args) => db::run(&args, context),
            Self::Embed(args) => embed::run(&args, context),
            Self::Inspect(args) => inspect::run(&args, context),
            Self::Train(args) => train::run(&args, context),
            Self::Completions(args) => manual::completions(&args, context),
            Self::Man(args) => manual::man(&args),
        }
    }
}
