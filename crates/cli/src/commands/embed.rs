//! `embedsim embed`

use std::path::PathBuf;

use anyhow::{Result, bail};
use embedsim_database::AtomicFile;
use embedsim_encoder::{POOLED_WIDTH, RESIDUE_WIDTH};
use embedsim_report::{VectorShape, VectorWriter};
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
    match extension(path).as_str() {
        "npy" => {
            let (mut array, mut names) =
                (AtomicFile::create(path)?, AtomicFile::create(names_path(path))?);
            write_all(args, context, VectorWriter::npy(&mut array, &mut names, shape)?)?;
            Ok(names.commit().and_then(|()| array.commit())?)
        }
        format @ ("parquet" | "tsv" | "") => {
            let mut output = Output::open(Some(path))?;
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
    let model = context.load_model()?;
    context.embedder(&model).embed_each(
        &context.inputs(&args.inputs)?,
        context.console,
        |Chain { name, residue_ids, .. }, vectors| {
            if args.per_residue {
                Ok(writer.write_residues(&name, &residue_ids, vectors.residues.as_flattened())?)
            } else {
                Ok(writer.write(&name, &vectors.pooled[0])?)
            }
        },
    )?;
    Ok(writer.finish()?)
}
