//! `embedsim index`

use std::path::PathBuf;

use embedsim_core::{Observer, index};

use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, archives, lists or databases
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The database to write: one file
    #[arg(short, long, value_name = "DB")]
    output: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let entries = index(
        &context.inputs(&args.inputs),
        &context.load_model()?,
        &args.output,
        context.console,
    )?;
    let noun = if entries == 1 { "chain" } else { "chains" };
    context.console.notice(&format_args!("{}: {entries} {noun}", args.output.display()));
    Ok(())
}
