//! The flags that every command takes, and what they resolve to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use embedsim_core::sequences::Embedder;
use embedsim_core::{Collection, Inputs, Method, Models, choose_model};
use embedsim_encoder::Model;

use crate::console::Console;
use crate::outputs::Outputs;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalArgs {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The network: `default`, or a file written by `embedsim train`
    #[arg(long, global = true, default_value = "default")]
    model: PathBuf,
    /// For FASTA inputs, a folder with the model's ESM-2 [default: downloaded on first use]
    #[arg(long, global = true, value_name = "FOLDER")]
    language_model: Option<PathBuf>,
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
    pub outputs: &'a Outputs,
    model: PathBuf,
    language_model: Option<PathBuf>,
}

impl<'a> Context<'a> {
    pub fn new(args: GlobalArgs, outputs: &'a Outputs, console: &'a Console) -> Result<Self> {
        outputs.check(&args.model)?;
        rayon::ThreadPoolBuilder::new()
            .num_threads(args.threads.map_or(0, NonZeroUsize::get))
            .build_global()?;
        let models = match args.models {
            ModelsArg::First => Models::First,
            ModelsArg::All => Models::All,
        };
        Ok(Self {
            console,
            models,
            outputs,
            model: args.model,
            language_model: args.language_model,
        })
    }

    /// Whether `--model` and `--models` are as they are when not given.
    pub fn uses_defaults(&self) -> bool {
        self.model == Path::new("default") && self.models == Models::First
    }

    pub fn load_model(&self) -> Result<Model> {
        Ok(choose_model(&self.model)?)
    }

    pub fn embedder<'m>(&self, model: &'m Model) -> Embedder<'m> {
        Embedder::new(model, self.language_model.clone())
    }

    /// Embeds inputs that may include FASTA, all of which is checked first.
    pub fn embed_sides(&self, sides: [&Inputs; 2], model: &Model) -> Result<[Collection; 2]> {
        let embedder = self.embedder(model);
        sides.iter().try_for_each(|inputs| embedder.prepare(inputs, self.console))?;
        let embed = |inputs| Collection::with_sequences(inputs, &embedder, self.console);
        Ok([embed(sides[0])?, embed(sides[1])?])
    }

    /// Finds the inputs, unless an output would replace one of them.
    pub fn inputs(&self, specs: &[impl AsRef<Path>]) -> Result<Inputs> {
        let inputs = Inputs::new(specs, self.models);
        self.outputs.refuse_replacing(
            specs.iter().map(AsRef::as_ref).chain(inputs.files()).chain(inputs.database_paths()),
        )?;
        Ok(inputs)
    }
}
