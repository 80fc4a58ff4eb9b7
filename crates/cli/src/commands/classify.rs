//! `embedsim classify`

use std::path::PathBuf;

use embedsim_core::classify::{Classifier, Domain, Lineage};
use embedsim_report::Cell;
use embedsim_structure::Chain;

use crate::context::Context;
use crate::present::{Named, author_ranges, choose_columns};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, archives, lists, databases or FASTA files
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The table's file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Columns, separated by commas; `first`, `last`, `score`, `plddt`, `file` and `chain` may be added
    #[arg(
        long,
        value_name = "NAMES",
        default_value = "name,domain,range,residues,fold,fold_confidence,superfamily,confidence,nearest"
    )]
    columns: String,
}

/// A domain, and its number in its chain.
struct Row<'a> {
    chain: &'a Chain,
    number: usize,
    domain: Domain<'a>,
}

type Value = for<'a> fn(&Row<'a>) -> Cell<'a>;

const COLUMNS: &[Named<Value>] = &[
    ("name", |row| (&row.chain.name).into()),
    ("domain", |row| row.number.into()),
    ("range", |row| author_ranges(row.domain.piece.segments.iter().cloned(), row.chain)),
    ("residues", |row| row.domain.piece.residues().into()),
    ("fold", |row| row.domain.lineage().map_or("no known fold", Lineage::fold).into()),
    ("fold_confidence", |row| if_named(row, Cell::float(row.domain.fold_confidence, 3))),
    ("superfamily", |row| row.domain.lineage().map(Lineage::superfamily).into()),
    ("confidence", |row| if_named(row, Cell::float(row.domain.confidence, 3))),
    ("nearest", |row| row.domain.piece.nearest.name.into()),
    ("first", |row| {
        row.domain.piece.segments.first().map(|span| row.chain.residue_ids[span.start]).into()
    }),
    ("last", |row| {
        row.domain.piece.segments.last().map(|span| row.chain.residue_ids[span.end - 1]).into()
    }),
    ("score", |row| Cell::float(row.domain.piece.nearest.score, 3)),
    ("plddt", |row| {
        let positions = row.domain.piece.segments.iter().cloned().flatten();
        row.chain.mean_plddt_of(positions).map(|mean| Cell::float(mean, 1)).into()
    }),
    ("file", |row| (&row.chain.file).into()),
    ("chain", |row| (&row.chain.id).into()),
];

fn if_named<'a>(row: &Row, cell: Cell<'a>) -> Cell<'a> {
    row.domain.lineage().map_or(Cell::Missing, |_| cell)
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let (names, values) = choose_columns(COLUMNS, &args.columns)?;
    let model = context.load_model()?;
    let inputs = context.inputs(&args.inputs)?;
    let classifier = Classifier::new(context.embedder(&model), &inputs, context.console)?;
    let mut table = context.output(args.output.as_deref())?.into_table(&names);
    let classify = |chain: Chain| {
        let mut rows = context.rows();
        for (number, domain) in (1..).zip(classifier.classify(&chain, context.console)?) {
            let row = Row { chain: &chain, number, domain };
            rows.push(values.iter().map(|value| value(&row)));
        }
        Ok(rows)
    };
    inputs.for_each_chain_or_sequence(context.console, classify, |rows| {
        Ok(table.write_rows(&rows)?)
    })?;
    Ok(table.finish()?.commit()?)
}
