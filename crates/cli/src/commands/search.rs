//! `embedsim search`

mod complexes;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use embedsim_core::{Collection, Comparer, Comparison, Method, Mode, SearchOptions, search};
use embedsim_encoder::Model;

use crate::context::{AlignmentArg, Context};
use crate::filter::FilterArgs;
use crate::output::optional_file;
use crate::outputs::table_file;
use crate::present::{Columns, Page, PairTable, Row, Section, TableArgs, search_to_a3m};
use crate::sequences::refuse_geometry;

const ALIGNED_COLUMNS: &str =
    "query,target,score,evalue,prob,similarity,fident,alnlen,qstart,qend,qlen,tstart,tend,tlen";
const GLOBAL_COLUMNS: &str = "query,target,similarity,qlen,tlen";
const DEFAULT_EVALUE: f64 = 10.0;

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, folder, archive, list, database or FASTA file
    query: PathBuf,
    /// The targets, searched as one. To search them more than once, make a database with
    /// `embedsim index`
    #[arg(required = true, value_name = "TARGET")]
    target: Vec<PathBuf>,
    /// How hits are found and ranked
    #[arg(long, default_value = "aligned")]
    mode: ModeArg,
    /// Align every target, not only the candidates
    #[arg(long)]
    exhaustive: bool,
    /// The highest E-value to report [default: 10]
    #[arg(short, long, value_name = "E")]
    evalue: Option<f64>,
    /// The most hits for each query
    #[arg(long, value_name = "N", default_value = "1000")]
    max_hits: NonZeroUsize,
    /// The most hits within one target, for repeated domains
    #[arg(long, value_name = "N", default_value = "1")]
    max_copies: NonZeroUsize,
    /// How the reported hits are aligned
    #[arg(long, default_value = "embedding")]
    alignment: AlignmentArg,
    /// Where the targets are a shard: the whole collection's size, from `embedsim db info`
    #[arg(long, value_name = "N")]
    search_space: Option<u64>,
    /// The most memory to use, such as 500M or 8GiB, however large the databases are
    #[arg(long, value_name = "SIZE", value_parser = |size: &str| parse_size::parse_size(size))]
    memory: Option<u64>,
    /// Search with whole entries for whole entries, and rank them by TM-score with their chains paired
    #[arg(long, conflicts_with_all = ["max_copies", "alignment", "memory"])]
    complex: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    pub table: TableArgs,
    /// Write a page with the table, the alignments and the hits in 3D
    #[arg(long, value_name = "REPORT")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeArg {
    /// Find candidates by the vectors of chains and their parts, then align and rank them
    Aligned,
    /// By the cosine of the whole chains' vectors alone
    Global,
}

impl Args {
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        table_file(self.table.output()).into_iter().chain(&self.html)
    }

    fn options(&self) -> Result<SearchOptions> {
        let has_copies = self.max_copies.get() > 1;
        let mode = match self.mode {
            ModeArg::Aligned if self.exhaustive => Mode::Exhaustive,
            ModeArg::Aligned => Mode::Aligned,
            ModeArg::Global if self.exhaustive || self.evalue.is_some() || has_copies => {
                bail!(
                    "--mode global aligns nothing, so -e, --exhaustive and --max-copies do not apply"
                )
            }
            ModeArg::Global => Mode::Global,
        };
        ensure!(
            !has_copies || Method::from(self.alignment) == Method::Embedding,
            "--max-copies needs --alignment embedding"
        );
        let max_evalue = super::checked_evalue(self.evalue.unwrap_or(DEFAULT_EVALUE))?;
        Ok(SearchOptions {
            mode,
            max_hits: self.max_hits,
            max_evalue,
            max_copies: self.max_copies,
            memory: self.memory.map(|bytes| bytes as usize),
        })
    }
}

/// The model, the queries and the targets. Whatever is refused is refused before they are embedded.
fn load(
    args: &Args,
    mode: Mode,
    columns: Option<&Columns>,
    context: &Context,
) -> Result<(Arc<Model>, Collection, Collection)> {
    let (query, target) = (context.inputs(&[&args.query])?, context.inputs(&args.target)?);
    target.require_structures("a search's target")?;
    let method = args.alignment.into();
    refuse_geometry([&query, &target], columns, method, &[("--html", args.html.is_some())])?;
    let model = context.load_model()?;
    if mode != Mode::Global {
        Comparer::new(&model, method).ranking([!query.has_sequences(), true])?;
    }
    let [queries, mut targets] = context.embed_sides([&query, &target], &model)?;
    targets.filter = args.filter.filter();
    if let Some(whole) = args.search_space {
        targets.set_search_space(whole)?;
    }
    Ok((model, queries, targets))
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let options = args.options()?;
    if args.complex {
        return complexes::run(args, &options, context);
    }
    if let Some(output) = args.table.open_a3m(context)? {
        ensure!(args.html.is_none(), "--html shows a table, and --format a3m makes none");
        let (model, queries, targets) = load(args, options.mode, None, context)?;
        let comparer = Comparer::new(&model, args.alignment.into());
        let sides = [&queries, &targets];
        return Ok(search_to_a3m(sides, &comparer, &options, context.console, output)?);
    }
    let mut table = PairTable::open(
        &args.table,
        if options.mode == Mode::Global { GLOBAL_COLUMNS } else { ALIGNED_COLUMNS },
        context,
    )?;
    let page = optional_file(args.html.as_ref())?;
    let (model, queries, targets) = load(args, options.mode, Some(&table.columns), context)?;

    let comparer = Comparer::new(&model, args.alignment.into());
    let (columns, mut shown) = (table.columns.clone(), Section::new("Hits"));
    let shown_for_each =
        if page.is_some() { (Comparison::PAGE_ROOM / queries.len().max(1)).max(1) } else { 0 };
    search(
        [&queries, &targets],
        &comparer,
        &options,
        context.console,
        |mut hits: Vec<Comparison>| {
            let (rows, count) = (columns.format(&hits, context.rows())?, hits.len());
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
    if let Some(file) = page {
        Page {
            title: "embedsim search",
            model: &model,
            columns: &columns,
            heatmap: None,
            sections: vec![shown],
        }
        .write(file)?;
    }
    Ok(())
}
