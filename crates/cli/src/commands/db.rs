//! `embedsim db`

use std::path::{Path, PathBuf};

use anyhow::Result;
use embedsim_core::maintenance::{self, Added, Form, Subset, Summary};
use embedsim_report::Cell;
use embedsim_structure::read_names;

use super::index::{chains, inputs_beside_databases};
use crate::context::Context;
use crate::outputs::table_file;
use crate::present::{Named, choose_columns};

#[derive(clap::Args)]
#[command(after_help = "To embed a database again for another model: embedsim index OLD -o NEW")]
pub struct Args {
    #[command(subcommand)]
    job: Job,
}

#[derive(clap::Subcommand)]
enum Job {
    /// Add chains to a database, in place
    Add {
        /// The database
        #[arg(value_name = "DB")]
        database: PathBuf,
        /// Files, folders, archives, lists or databases. Chains that it has already are not added
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
    },
    /// Write the entries of several databases as one
    Merge {
        /// The databases, all of one model
        #[arg(required = true, value_name = "DB")]
        databases: Vec<PathBuf>,
        /// The database to write, which may be one of them
        #[arg(short, long, value_name = "DB")]
        output: PathBuf,
    },
    /// Write some of a database's entries as another
    Subset(SubsetArgs),
    /// List the sizes and models of databases, and their total
    Info(InfoArgs),
    /// Check every entry of databases for damage
    Verify {
        /// The databases
        #[arg(required = true, value_name = "DB")]
        databases: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
struct SubsetArgs {
    /// The database
    #[arg(value_name = "DB")]
    database: PathBuf,
    /// The names of the entries
    #[arg(value_name = "NAME", required_unless_present = "names")]
    entries: Vec<String>,
    /// A file with a name on each line, or in its first column
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Take all entries but those named
    #[arg(long)]
    exclude: bool,
    /// The database to write
    #[arg(short, long, value_name = "DB")]
    output: PathBuf,
}

#[derive(clap::Args)]
struct InfoArgs {
    /// The databases
    #[arg(required = true, value_name = "DB")]
    databases: Vec<PathBuf>,
    /// The table's file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Columns, separated by commas
    #[arg(
        long,
        value_name = "NAMES",
        default_value = "database,entries,residues,search_space,bytes,form,model"
    )]
    columns: String,
}

type Value = fn(&Path, &Summary) -> Cell<'static>;

const COLUMNS: &[Named<Value>] = &[
    ("database", |path, _| path.display().to_string().into()),
    ("entries", |_, summary| summary.entries.into()),
    ("residues", |_, summary| summary.residues.cast_signed().into()),
    ("search_space", |_, summary| summary.search_space().cast_signed().into()),
    ("bytes", |_, summary| summary.bytes.into()),
    ("form", |_, summary| {
        summary.form.map(|form| if form == Form::Full { "full" } else { "compact" }).into()
    }),
    ("model", |_, summary| summary.model.as_ref().map(ToString::to_string).into()),
];

impl Args {
    pub fn output(&self) -> Option<&PathBuf> {
        match &self.job {
            Job::Add { database: output, .. }
            | Job::Merge { output, .. }
            | Job::Subset(SubsetArgs { output, .. }) => Some(output),
            Job::Info(args) => table_file(args.output.as_ref()),
            Job::Verify { .. } => None,
        }
    }

    pub fn writes_database(&self) -> bool {
        matches!(self.job, Job::Add { .. } | Job::Merge { .. } | Job::Subset(_))
    }
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let console = context.console;
    let tell =
        |path: &Path, what: &str| console.notice(&format_args!("{}: {what}", path.display()));
    match &args.job {
        Job::Add { database, inputs } => {
            let inputs = inputs_beside_databases(inputs, context)?;
            let Added { new, present, total } =
                maintenance::add(&inputs, &*context.load_model()?, database, console)?;
            if present > 0 {
                tell(database, &format!("it has {} of the inputs already", chains(present)));
            }
            tell(database, &format!("{} added, {total} in all", chains(new)));
        }
        Job::Merge { databases, output } => {
            tell(output, &chains(maintenance::merge(databases, output, console)?));
        }
        Job::Subset(args) => tell(&args.output, &chains(subset(args, context)?)),
        Job::Info(args) => info(args, context)?,
        Job::Verify { databases } => {
            for path in databases {
                match maintenance::verify(path, console) {
                    Ok(Some(entries)) => tell(path, &format!("{}, no damage", chains(entries))),
                    Ok(None) => tell(path, "`embedsim index OLD -o NEW` saves the sound entries"),
                    Err(error) => console.failure(&error),
                }
            }
        }
    }
    Ok(())
}

fn subset(args: &SubsetArgs, context: &Context) -> Result<usize> {
    context.outputs.refuse_replacing(args.names.as_deref().into_iter())?;
    let mut names = args.names.as_deref().map(read_names).transpose()?.unwrap_or_default();
    names.listed.extend_from_slice(&args.entries);
    let choice = if args.exclude { Subset::Without(&names) } else { Subset::Only(&names) };
    Ok(maintenance::subset(&args.database, choice, &args.output, context.console)?)
}

fn info(args: &InfoArgs, context: &Context) -> Result<()> {
    context.outputs.refuse_replacing(args.databases.iter().map(PathBuf::as_path))?;
    let (names, values) = choose_columns(COLUMNS, &args.columns)?;
    let mut rows = Summary::of_each(&args.databases)?;
    if rows.len() > 1 {
        let total = rows.iter().map(|(_, summary)| summary.clone()).reduce(Summary::plus);
        rows.extend(total.map(|total| ("total".into(), total)));
    }
    let mut table = context.output(args.output.as_deref())?.into_table(&names);
    for (path, summary) in &rows {
        table.write_row(values.iter().map(|value| value(path, summary)))?;
    }
    Ok(table.finish()?.commit()?)
}
