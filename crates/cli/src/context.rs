//! The flags that every command takes, and what they resolve to.

use std::collections::HashMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, ensure};
use clap::{Args, ValueEnum};
use embedsim_core::sequences::Embedder;
use embedsim_core::{
    BUILT_IN, Collection, Device, Inputs, Method, Models, Observer, built_in, choose_model,
};
use embedsim_database::AtomicFile;
use embedsim_encoder::Model;
use embedsim_report::Rows;

use crate::commands::Command;
use crate::output::{Memory, Output};
use crate::outputs::Outputs;

/// A command runs on one of its pool's threads, so they get the stack that a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalArgs {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The network: `default`, `paper`, or a file written by `embedsim train`
    #[arg(long, global = true, default_value = "default")]
    model: PathBuf,
    /// Where the networks run: embedding, ESM-2 and training
    #[arg(long, global = true, default_value = "cpu")]
    device: DeviceArg,
    /// For FASTA inputs, a folder with the model's ESM-2 [default: downloaded on first use]
    #[arg(long, global = true, value_name = "FOLDER")]
    language_model: Option<PathBuf>,
    /// Which models of an NMR or MD ensemble to read
    #[arg(long, global = true, default_value = "first")]
    models: ModelsArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceArg {
    Cpu,
    /// The first NVIDIA GPU, in a build with the `cuda` feature
    Cuda,
}

impl DeviceArg {
    fn open(self) -> Result<Device> {
        match self {
            Self::Cpu => Ok(Device::Cpu),
            Self::Cuda => {
                ensure!(
                    cfg!(feature = "cuda"),
                    "--device cuda needs a build with `--features cuda`"
                );
                Device::new_cuda(0).context("--device cuda found no GPU that it can use")
            }
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum ModelsArg {
    First,
    All,
    /// All if they are the copies of a biological assembly, and otherwise the first
    Assembly,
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

/// All that a command knows of its caller. Commands print only through it, so that they serve
/// the terminal and Python alike.
#[derive(Clone)]
pub struct Context<'a> {
    pub console: &'a dyn Observer,
    pub device: Device,
    pub models: Models,
    pub outputs: &'a Outputs,
    model: PathBuf,
    language_model: Option<PathBuf>,
    threads: usize,
    memory: Option<&'a Memory>,
    groups: Option<&'a HashMap<PathBuf, Vec<PathBuf>>>,
}

impl<'a> Context<'a> {
    pub fn new(args: GlobalArgs, outputs: &'a Outputs, console: &'a dyn Observer) -> Result<Self> {
        outputs.check(&args.model)?;
        let models = match args.models {
            ModelsArg::First => Models::First,
            ModelsArg::All => Models::All,
            ModelsArg::Assembly => Models::Assembly,
        };
        Ok(Self {
            console,
            device: args.device.open()?,
            models,
            outputs,
            model: args.model,
            language_model: args.language_model,
            threads: args.threads.map_or(0, NonZeroUsize::get),
            memory: None,
            groups: None,
        })
    }

    /// Puts `memory` in the place of standard output, and lets one input stand for a group.
    pub fn of_call(self, memory: &'a Memory, groups: &'a HashMap<PathBuf, Vec<PathBuf>>) -> Self {
        Self { memory: Some(memory), groups: Some(groups), ..self }
    }

    /// A complex includes the copies that an assembly file holds as further models.
    pub fn for_complexes(&self) -> Self {
        let models = if self.models == Models::First { Models::Assembly } else { self.models };
        Self { models, ..self.clone() }
    }

    /// Runs the command on a pool of its own.
    pub fn run(&self, command: Command) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads);
        pool.stack_size(STACK_BYTES).build()?.install(|| command.run(self))
    }

    /// No path, or `-`, is standard output. Open it before long work, so that a bad path fails early.
    pub fn output(&self, path: Option<&Path>) -> io::Result<Output> {
        match (path.filter(|path| *path != "-"), self.memory) {
            (Some(path), _) => AtomicFile::create(path).map(Output::File),
            (None, Some(memory)) => Ok(Output::Memory(memory.clone())),
            (None, None) => Ok(Output::Standard(io::stdout())),
        }
    }

    /// Starts some rows, which any thread may fill for a table.
    pub fn rows(&self) -> Rows {
        if self.memory.is_some() { Rows::typed() } else { Rows::text() }
    }

    /// Whether `--model` and `--models` are as they are when not given.
    pub fn uses_defaults(&self) -> bool {
        self.model == Path::new("default") && self.models == Models::First
    }

    /// A built-in model is parsed once in a process. A file is read each time, as it may change.
    pub fn load_model(&self) -> Result<Arc<Model>> {
        static PARSED: [OnceLock<Arc<Model>>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
        if !self.device.is_cpu() {
            return Ok(Arc::new(choose_model(&self.model)?.on(&self.device)?));
        }
        let slot = built_in(&self.model).map(|at| &PARSED[at]);
        if let Some(model) = slot.and_then(OnceLock::get) {
            return Ok(model.clone());
        }
        let model = Arc::new(choose_model(&self.model)?);
        Ok(slot.map_or(&model, |slot| slot.get_or_init(|| model.clone())).clone())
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
        let specs = &self.ungrouped(specs);
        let inputs = Inputs::new(specs, self.models);
        self.outputs.refuse_replacing(
            specs.iter().map(AsRef::as_ref).chain(inputs.files()).chain(inputs.database_paths()),
        )?;
        Ok(inputs)
    }

    fn ungrouped(&self, specs: &[impl AsRef<Path>]) -> Vec<PathBuf> {
        let members = |spec: &Path| {
            let group = self.groups.and_then(|groups| groups.get(spec));
            group.cloned().unwrap_or_else(|| vec![spec.to_owned()])
        };
        specs.iter().flat_map(|spec| members(spec.as_ref())).collect()
    }
}
