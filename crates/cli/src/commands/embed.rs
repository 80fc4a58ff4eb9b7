//! `embedsim embed`

use std::path::PathBuf;

use anyhow::{Result, bail};
use embedsim_database::AtomicFile;
use embedsim_encoder::{POOLED_WIDTH, RESIDUE_WIDTH, Vectors};
use embedsim_report::{Cell, VectorShape, VectorWriter};
use embedsim_structure::Chain;

use crate::context::Context;
use crate::output::{Output, extension, names_path};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, archives, lists, databases or FASTA
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A .npy, .parquet or .tsv file. The rows of X.npy are named in X.names.txt
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// A vector of 32 for each residue, instead of one of 128 for each chain
    #[arg(long)]
    per_residue: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let dimensions = if args.per_residue { RESIDUE_WIDTH } else { POOLED_WIDTH };
    let (path, shape) = (&args.output, VectorShape { dimensions, per_residue: args.per_residue });
    match (extension(path).as_str(), names_path(path)) {
        (_, Some(names)) => {
            let (mut array, mut names) = (AtomicFile::create(path)?, AtomicFile::create(names)?);
            write_all(args, context, VectorWriter::npy(&mut array, &mut names, shape)?)?;
            Ok(names.commit().and_then(|()| array.commit())?)
        }
        (format @ ("parquet" | "tsv" | ""), _) => {
            let mut output = context.output(Some(path))?;
            if output.is_memory() {
                return keep_all(args, context, output);
            }
            let writer = if format == "parquet" {
                VectorWriter::parquet(&mut output, shape)?
            } else {
                VectorWriter::tsv(&mut output, shape)
            };
            write_all(args, context, writer)?;
            Ok(output.commit()?)
        }
        _ => bail!("{}: the name must end in .npy, .parquet or .tsv", path.display()),
    }
}

fn write_all(args: &Args, context: &Context, mut writer: VectorWriter) -> Result<()> {
    embed_each(args, context, |Chain { name, residue_ids, .. }, vectors| {
        if args.per_residue {
            writer.write_residues(&name, &residue_ids, vectors.residues.as_flattened())
        } else {
            writer.write(&name, &vectors.pooled[0])
        }
    })?;
    Ok(writer.finish()?)
}

/// For a calling program: the columns of the Parquet file.
fn keep_all(args: &Args, context: &Context, output: Output) -> Result<()> {
    let mut table = output.into_table(if args.per_residue {
        &["name", "residue", "embedding"]
    } else {
        &["name", "embedding"]
    });
    embed_each(args, context, |Chain { name, residue_ids, .. }, vectors| {
        if args.per_residue {
            residue_ids.into_iter().zip(&vectors.residues).try_for_each(|(id, vector)| {
                table.write_row([(&name).into(), id.into(), Cell::Floats(vector.into(), 6)])
            })
        } else {
            table.write_row([name.into(), Cell::Floats((&vectors.pooled[0]).into(), 6)])
        }
    })?;
    Ok(table.finish()?.commit()?)
}

fn embed_each(
    args: &Args,
    context: &Context,
    mut sink: impl FnMut(Chain, Vectors) -> std::io::Result<()>,
) -> Result<()> {
    let (model, inputs) = (context.load_model()?, context.inputs(&args.inputs)?);
    let sink = |chain, vectors| Ok(sink(chain, vectors)?);
    Ok(context.embedder(&model).embed_each(&inputs, context.console, sink)?)
}
