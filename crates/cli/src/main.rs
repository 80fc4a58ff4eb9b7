//! The `embedsim` command: parses flags, calls the libraries, and presents what they return.

mod allocator;
mod commands;
mod console;
mod context;
mod output;
mod outputs;
mod present;
mod sequences;

use std::io::ErrorKind::BrokenPipe;
use std::process::ExitCode;

use clap::Parser;
use embedsim_core::Observer;

use crate::commands::Command;
use crate::console::Console;
use crate::context::{Context, GlobalArgs};

/// Finds which protein structures are alike, where, and how surely.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = INPUT_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

const INPUT_HELP: &str = "An input is a PDB, mmCIF or BinaryCIF file (plain, .gz or .zst), a folder, a tar archive, \
    a list of paths or a database. FILE:A is one chain, and FILE:A:10-120 a range of it. \
    Queries may also be FASTA files of protein sequences.";

fn main() -> ExitCode {
    // Our threads already fill the cores. Candle's own pool would spin beside them, and the
    // environment is its only setting.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };

    let Cli { command, global } = Cli::parse();
    if !matches!(command, Command::Train(_)) {
        allocator::release_sooner();
    }
    let console = Console::new();
    let outputs = command.outputs();
    let outcome =
        Context::new(global, &outputs, &console).and_then(|context| command.run(&context));
    console.hide_bar();
    match outcome {
        // Whoever reads our output, such as `head`, has seen enough.
        Err(error) if io_error(&error).is_some_and(|error| error.kind() == BrokenPipe) => {
            for path in &outputs.0 {
                console.failure(&format_args!(
                    "{} was not written, because the pipe closed first",
                    path.display()
                ));
            }
        }
        Err(error) => console.failure(&format_args!("{error:#}")),
        Ok(()) => {}
    }
    if console.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn io_error(error: &anyhow::Error) -> Option<&std::io::Error> {
    match error.downcast_ref() {
        Some(embedsim_core::Error::Io(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}
