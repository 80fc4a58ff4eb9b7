//! `embedsim search`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use embedsim_core::{Comparison, SearchOptions, search};

use crate::context::{AlignmentArg, Context};
use crate::output::optional_file;
use crate::present::{Page, PairTable, Section, TableArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, folder, archive, list or database
    query: PathBuf,
    /// The targets. To search them more than once, make a database with `embedsim index`
    target: PathBuf,
    /// How hits are found and ranked
    #[arg(long, default_value = "global")]
    mode: Mode,
    /// The most hits for each query
    #[arg(long, value_name = "N", default_value = "1000")]
    max_hits: NonZeroUsize,
    /// How the reported hits are aligned
    #[arg(long, default_value = "embedding")]
    alignment: AlignmentArg,
    #[command(flatten)]
    table: TableArgs,
    /// Write a page with the table, the alignments and the hits in 3D
    #[arg(long, value_name = "REPORT")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// By the cosine of the whole chains' vectors alone
    Global,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut table = PairTable::open(&args.table, "query,target,similarity,qlen,tlen")?;
    let page = optional_file(args.html.as_ref())?;
    let model = context.load_model()?;
    let (targets, queries) =
        (context.collection(&[&args.target], &model)?, context.collection(&[&args.query], &model)?);

    let options = SearchOptions { max_hits: args.max_hits, method: args.alignment.into() };
    let (columns, mut shown) = (table.columns.clone(), Section::new("Hits"));
    let shown_for_each =
        if page.is_some() { Section::ROOM.div_ceil(queries.len().max(1)) } else { 0 };
    search(
        &queries,
        &targets,
        &options,
        context.console,
        |mut hits: Vec<Comparison>| {
            let (rows, count) = (columns.format(&hits)?, hits.len());
            hits.truncate(shown_for_each);
            hits.shrink_to_fit();
            Ok((rows, hits, count))
        },
        |(rows, best, count)| {
            shown.offer_some(best, count);
            table.write(rows, context.console)
        },
    )?;
    table.finish()?;
    match page {
        Some(file) => Page {
            title: "embedsim search",
            model: &model,
            columns: &columns,
            heatmap: None,
            sections: vec![shown],
        }
        .write(file),
        None => Ok(()),
    }
}
