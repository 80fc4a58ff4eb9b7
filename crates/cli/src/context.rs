//! The flags that every command takes, and what they resolve to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use embedsim_core::{Collection, Inputs, Method, Models, choose_model};
use embedsim_encoder::Model;

use crate::console::Console;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalArgs {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The network: `default`, or a file written by `embedsim train`
    #[arg(long, global = true, default_value = "default")]
    model: PathBuf,
    /// Which models of an NMR or MD ensemble to read
    #[arg(long, global = true, default_value = "first")]
    models: ModelsArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModelsArg {
    First,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum AlignmentArg {
    /// By the residues' vectors: local, and follows hinges
    Embedding,
    /// For the highest TM-score, as TM-align does
    Tm,
}

impl From<AlignmentArg> for Method {
    fn from(choice: AlignmentArg) -> Self {
        match choice {
            AlignmentArg::Embedding => Self::Embedding,
            AlignmentArg::Tm => Self::Tm,
        }
    }
}

pub struct Context<'a> {
    pub console: &'a Console,
    pub models: Models,
    model: PathBuf,
}

impl<'a> Context<'a> {
    pub fn new(args: GlobalArgs, console: &'a Console) -> Result<Self> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(args.threads.map_or(0, NonZeroUsize::get))
            .build_global()?;
        let models = match args.models {
            ModelsArg::First => Models::First,
            ModelsArg::All => Models::All,
        };
        Ok(Self { console, models, model: args.model })
    }

    pub fn load_model(&self) -> Result<Model> {
        Ok(choose_model(&self.model)?)
    }

    pub fn inputs(&self, specs: &[impl AsRef<Path>]) -> Inputs {
        Inputs::new(specs, self.models)
    }

    pub fn collection(&self, specs: &[impl AsRef<Path>], model: &Model) -> Result<Collection> {
        Ok(Collection::new(&self.inputs(specs), model, self.console)?)
    }
}
