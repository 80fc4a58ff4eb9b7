//! `embedsim compare`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use embedsim_core::{
    Collection, Comparer, Comparison, Complex, ComplexComparison, Inputs, Method, PairList,
};
use embedsim_database::AtomicFile;
use embedsim_encoder::Model;

use crate::context::{AlignmentArg, Context};
use crate::output::optional_file;
use crate::outputs::table_file;
use crate::present::{
    COMPLEX_COLUMNS, Columns, Moved, Page, PairTable, Row, Section, TableArgs, print_alignments,
};
use crate::sequences::refuse_geometry;

const DEFAULT_COLUMNS: &str = "query,target,similarity,qtmscore,ttmscore,rmsd,fident,alnlen,qlen,tlen,qstart,qend,tstart,tend,cigar";
const SEQUENCE_COLUMNS: &str =
    "query,target,similarity,fident,alnlen,qlen,tlen,qstart,qend,tstart,tend,cigar";
const REGION_COLUMNS: &str =
    "query,target,region,relation,score,evalue,npairs,rmsd,turn,displacement,qranges,tranges";

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, folder, archive, list, database or FASTA file
    #[arg(required_unless_present = "pairs")]
    a: Option<PathBuf>,
    /// The targets
    #[arg(required_unless_present = "pairs")]
    b: Option<PathBuf>,
    /// Instead of A and B, a file with two inputs on each line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["a", "b"])]
    pairs: Option<PathBuf>,
    /// How residues are matched [default: tm, or embedding if a side is FASTA]
    #[arg(long)]
    alignment: Option<AlignmentArg>,
    /// A row for each separate region that a pair shares: the parts either side of a hinge, a
    /// common domain, the halves of a circular permutation
    #[arg(long, conflicts_with = "alignment")]
    local: bool,
    /// With --local, the highest E-value of a stretch whose regions are reported
    #[arg(short, long, value_name = "E", default_value = "0.001", requires = "local")]
    evalue: f64,
    /// Compare whole entries, with their chains paired whatever their names and order
    #[arg(long, conflicts_with_all = ["alignment", "local"])]
    complex: bool,
    #[command(flatten)]
    table: TableArgs,
    /// Write B moved onto A, with all its atoms, as .pdb or .cif. Of several pairs of chains, the
    /// one with the highest qtmscore decides the move
    #[arg(long, value_name = "FILE")]
    pub superpose: Option<PathBuf>,
    /// With --local, the region by which --superpose moves B
    #[arg(long, value_name = "N", default_value = "1", requires_all = ["local", "superpose"])]
    region: NonZeroUsize,
    /// Write a page with the table, the alignments and the pairs in 3D
    #[arg(long, value_name = "REPORT")]
    html: Option<PathBuf>,
}

impl Args {
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        table_file(self.table.output()).into_iter().chain(&self.superpose).chain(&self.html)
    }
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let context = &if args.complex { context.for_complexes() } else { context.clone() };
    let [a, b] = [&args.a, &args.b].map(|spec| context.inputs(spec.as_slice()));
    let inputs = [&a?, &b?];
    if args.complex {
        compare_complexes(args, inputs, context)
    } else {
        compare_chains(args, inputs, context)
    }
}

fn compare_chains(args: &Args, inputs: [&Inputs; 2], context: &Context) -> Result<()> {
    super::checked_evalue(args.evalue)?;
    let has_sequences = inputs.map(Inputs::has_sequences);
    let (default_method, default_columns) = if args.local {
        (Method::Embedding, REGION_COLUMNS)
    } else if has_sequences.contains(&true) {
        (Method::Embedding, SEQUENCE_COLUMNS)
    } else {
        (Method::Tm, DEFAULT_COLUMNS)
    };
    let method = args.alignment.map_or(default_method, Method::from);
    let mut table = PairTable::open(&args.table, default_columns, context)?;
    let mut extras = Extras::open(args)?;
    let needs = [
        ("--local", args.local),
        ("--superpose", args.superpose.is_some()),
        ("--html", args.html.is_some()),
    ];
    refuse_geometry(inputs, Some(&table.columns), method, &needs)?;
    let model = context.load_model()?;

    let comparer = Comparer::new(&model, method);
    if args.local || table.columns.are_ranked() {
        comparer.ranking(has_sequences.map(|has_sequences| !has_sequences))?;
    }
    let embedded = Embedded::new(args, inputs, &model, context)?;
    let lines = embedded.lines(Collection::sorted)?;
    let (count, pairs) = all_pairs(&lines, context);
    let (mut shown, mut unrelated, mut most_regions) =
        (Section::new(if args.local { "Regions" } else { "Pairs" }), 0, 0);
    let mut has_two_states = false;
    table.write_all(
        pairs.map(|(&query, &target)| comparer.pair(query, target)),
        |pair| if args.local { pair.regions(args.evalue) } else { Ok(vec![pair]) },
        context.console,
        |rows: Vec<Comparison>| {
            unrelated += usize::from(rows.is_empty());
            most_regions = most_regions.max(rows.len());
            if let (false, None, Method::Tm, [pair]) =
                (has_two_states, args.alignment, method, &rows[..])
            {
                has_two_states = is_out_of_register(pair)?;
            }
            extras.offer(rows.get(args.region.get() - 1))?;
            shown.offer(rows);
            Ok(())
        },
    )?;
    if unrelated > 0 {
        context.console.notice(&format_args!(
            "no shared region with an E-value of {} or less in {unrelated} of {count} pairs; -e raises that limit",
            args.evalue
        ));
    }
    if has_two_states {
        context.console.notice(&"two chains have one sequence but do not fit as rigid bodies, so not all residues meet themselves; --local finds the parts that move");
    }
    let (columns, is_terminal) = (table.columns.clone(), table.is_terminal);
    table.finish()?;
    if count == 1 && is_terminal {
        print_alignments(&shown.pairs, context.output(None)?)?;
    }
    ensure!(
        !(1..args.region.get()).contains(&most_regions),
        "--region {}, but no pair has more than {most_regions}",
        args.region
    );
    extras.write(shown, &columns, &model, context)
}

/// Whether two chains have one sequence, and yet many residues are not matched with themselves.
fn is_out_of_register(pair: &Comparison) -> embedsim_core::Result<bool> {
    if pair.query.residues()? != pair.target.residues()?
        || pair.query.chain()?.sequence != pair.target.chain()?.sequence
    {
        return Ok(false);
    }
    Ok(pair.aligned()?.as_ref().is_ok_and(|aligned| {
        // An unknown residue is identical to nothing.
        let known = aligned.query.sequence.iter().filter(|&&letter| letter != b'X').count();
        10 * aligned.identical() < 9 * known
    }))
}

fn compare_complexes(args: &Args, inputs: [&Inputs; 2], context: &Context) -> Result<()> {
    let mut table = PairTable::open(&args.table, COMPLEX_COLUMNS, context)?;
    let mut extras = Extras::open(args)?;
    inputs.iter().try_for_each(|inputs| inputs.require_structures("--complex"))?;
    let model = context.load_model()?;
    let embedded = Embedded::new(args, inputs, &model, context)?;
    let (lines, mut shown) = (embedded.lines(Complex::all)?, Section::new("Pairs"));
    table.write_all(
        all_pairs(&lines, context).1,
        |(query, target)| Ok(vec![ComplexComparison::new(query, target)]),
        context.console,
        |rows| {
            extras.offer(rows.first())?;
            shown.offer(rows);
            Ok(())
        },
    )?;
    let columns = table.columns.clone();
    table.finish()?;
    extras.write(shown, &columns, &model, context)
}

/// A and B, or the inputs of `--pairs`.
enum Embedded {
    Sides(Box<[Collection; 2]>),
    List(PairList),
}

impl Embedded {
    fn new(args: &Args, inputs: [&Inputs; 2], model: &Model, context: &Context) -> Result<Self> {
        let Some(path) = &args.pairs else {
            return Ok(Self::Sides(context.embed_sides(inputs, model)?.into()));
        };
        let mut list = PairList::read(path, context.models, context.console)?;
        let files = list.inputs().flat_map(|inputs| inputs.files().chain(inputs.database_paths()));
        context.outputs.refuse_replacing(files.chain([path.as_path()]))?;
        list.embed(model, context.console)?;
        Ok(Self::List(list))
    }

    /// The queries and the targets of each line.
    fn lines<'a, T>(
        &'a self,
        members: impl Fn(&'a Collection) -> embedsim_core::Result<Vec<T>>,
    ) -> Result<Vec<[Vec<T>; 2]>> {
        let lines = match self {
            Self::Sides(sides) => vec![sides.each_ref()],
            Self::List(list) => list.lines().collect(),
        };
        lines
            .into_iter()
            .map(|[queries, targets]| Ok([members(queries)?, members(targets)?]))
            .collect()
    }
}

/// How many pairs the lines make, and those pairs. Their comparison is announced.
fn all_pairs<'a, T>(
    lines: &'a [[Vec<T>; 2]],
    context: &Context,
) -> (usize, impl Iterator<Item = (&'a T, &'a T)> + use<'a, T>) {
    let count = lines.iter().map(|[queries, targets]| queries.len() * targets.len()).sum();
    context.console.begin("comparing", count);
    let pairs = lines.iter().flat_map(|[queries, targets]| {
        queries.iter().flat_map(move |query| targets.iter().map(move |target| (query, target)))
    });
    (count, pairs)
}

/// The files of `--html` and `--superpose`.
struct Extras {
    page: Option<AtomicFile>,
    moved: Option<Moved>,
}

impl Extras {
    fn open(args: &Args) -> Result<Self> {
        let page = optional_file(args.html.as_ref())?;
        Ok(Self { page, moved: args.superpose.as_deref().map(Moved::open).transpose()? })
    }

    fn offer(&mut self, pair: Option<&impl Row>) -> embedsim_core::Result<()> {
        self.moved.as_mut().zip(pair).map_or(Ok(()), |(moved, pair)| moved.offer(pair))
    }

    fn write<R: Row>(
        self,
        shown: Section<R>,
        columns: &Columns<R::Value>,
        model: &Model,
        context: &Context,
    ) -> Result<()> {
        if let Some(file) = self.page {
            let (title, sections) = ("embedsim compare", vec![shown]);
            Page { title, model, columns, heatmap: None, sections }.write(file)?;
        }
        self.moved.map_or(Ok(()), |moved| moved.write(context))
    }
}
