//! `embedsim cluster`

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, ensure};
use embedsim_cluster::{Covered, Criteria, Earlier, cluster};
use embedsim_core::{Collection, Comparer, Method};
use embedsim_structure::suffixed;

use crate::context::{AlignmentArg, Context};
use crate::output::optional_file;
use crate::outputs::table_file;
use crate::present::{ClusterFiles, Columns, PairTable, write_map};

const COLUMNS: &str =
    "query,target,score,prob,similarity,qtmscore,ttmscore,rmsd,fident,qcov,tcov,qlen,tlen";
const MEMBERS_ENDING: &str = "_members.tsv";

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, archives, lists or databases
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Write PREFIX_cluster.tsv, PREFIX_rep_seq.fasta and PREFIX_all_seqs.fasta, as Foldseek does,
    /// and the members' scores as PREFIX_members.tsv [default: the scores to standard output]
    #[arg(short, long, value_name = "PREFIX")]
    output: Option<PathBuf>,
    /// The least TM-score of a member with its representative
    #[arg(long, value_name = "TM")]
    min_tmscore: Option<f64>,
    /// The least probability that a member shares its representative's superfamily [default: 0.2,
    /// unless --min-tmscore or -e is given]
    #[arg(long, value_name = "P")]
    min_prob: Option<f32>,
    /// The highest E-value of a member with its representative. It grows with the number of entries
    #[arg(short, long, value_name = "E")]
    evalue: Option<f64>,
    /// The least share of a chain that the alignment must span
    #[arg(short, long, value_name = "SHARE", default_value = "0.8")]
    coverage: f64,
    /// The chains that -c and --min-tmscore apply to
    #[arg(long, value_name = "MODE", default_value = "both")]
    cov_mode: CoveredArg,
    /// How members are aligned [default: tm with --min-tmscore, otherwise embedding]
    #[arg(long)]
    alignment: Option<AlignmentArg>,
    /// Keep the clusters of this PREFIX_cluster.tsv, and add the other inputs to them
    #[arg(long, value_name = "FILE")]
    extend: Option<PathBuf>,
    /// Columns of the members' scores, separated by commas. The query is the representative
    #[arg(long, value_name = "NAMES")]
    columns: Option<String>,
    /// Write a page with a map of the embeddings, the clusters, and members in 3D
    #[arg(long, value_name = "REPORT")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CoveredArg {
    /// The member and the representative; or 0, as in Foldseek
    #[value(alias = "0")]
    Both,
    /// The member, so that fragments and domains join whole chains; or 1
    #[value(alias = "1")]
    Member,
    /// The representative, so that chains gather around a shared domain; or 2
    #[value(alias = "2")]
    Representative,
}

impl Args {
    pub fn outputs(&self) -> Vec<PathBuf> {
        let endings = ClusterFiles::ENDINGS.into_iter().chain([MEMBERS_ENDING]);
        let files = endings.filter_map(|ending| Some(suffixed(self.prefix()?, ending)));
        files.chain(self.html.clone()).collect()
    }

    fn prefix(&self) -> Option<&Path> {
        table_file(self.output.as_ref()).map(PathBuf::as_path)
    }

    fn criteria(&self) -> Result<Criteria> {
        let shares = [
            ("--min-tmscore", self.min_tmscore),
            ("--min-prob", self.min_prob.map(f64::from)),
            ("-c", Some(self.coverage)),
        ];
        for (flag, share) in shares {
            ensure!(
                share.is_none_or(|share| (0.0..=1.0).contains(&share)),
                "{flag} must be from 0 to 1"
            );
        }

        let usual_method = if self.min_tmscore.is_some() { Method::Tm } else { Method::Embedding };
        Ok(Criteria {
            min_probability: self.min_prob,
            max_evalue: self.evalue.map(super::checked_evalue).transpose()?,
            min_tm_score: self.min_tmscore,
            min_coverage: self.coverage,
            covered: match self.cov_mode {
                CoveredArg::Both => Covered::Both,
                CoveredArg::Member => Covered::Member,
                CoveredArg::Representative => Covered::Representative,
            },
            method: self.alignment.map_or(usual_method, Method::from),
        })
    }
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let (criteria, observer, prefix) = (args.criteria()?, context.console, args.prefix());
    if let Some(folder) = prefix.and_then(Path::to_str) {
        ensure!(
            !folder.ends_with(is_separator),
            "-o takes the start of the files' names, such as {folder}clusters"
        );
    }
    let columns = Columns::parse(args.columns.as_deref().unwrap_or(COLUMNS))?;
    let inputs = context.inputs(&args.inputs)?;
    context.outputs.refuse_replacing(args.extend.as_deref().into_iter())?;
    let earlier = args.extend.as_deref().map(Earlier::read).transpose()?;

    let paths = prefix.map(|prefix| ClusterFiles::ENDINGS.map(|end| suffixed(prefix, end)));
    let files = paths.map(ClusterFiles::create).transpose()?;
    let scores = prefix.map(|prefix| suffixed(prefix, MEMBERS_ENDING));
    let mut table = PairTable::new(context.output(scores.as_deref())?, columns.clone(), None);
    let page = optional_file(args.html.as_ref())?;

    let model = context.load_model()?;
    let comparer = Comparer::new(&model, criteria.method);
    comparer.ranking([true, true])?;
    let collection = Collection::new(&inputs, &model, observer)?;
    let clusters = cluster(&collection, &model, &criteria, earlier.as_ref(), observer)?;

    observer.begin("writing", collection.len());
    let members = clusters
        .iter()
        .flat_map(|cluster| cluster.members.iter().map(move |member| (cluster, member)));
    table.write_all(
        members,
        |(cluster, member)| Ok(vec![cluster.comparison(member, &comparer)?]),
        observer,
        |_| Ok(()),
    )?;
    files.map(|files| files.write(&clusters)).transpose()?;
    table.finish()?;
    if let Some(file) = page {
        write_map(&clusters, (&model, &comparer), &columns, observer, file)?;
    }
    observer.notice(&format_args!(
        "entries: {}; clusters: {}; with one member: {}; members of the largest: {}",
        collection.len(),
        clusters.len(),
        clusters.iter().filter(|cluster| cluster.members.len() == 1).count(),
        clusters.first().map_or(0, |cluster| cluster.members.len())
    ));
    Ok(())
}
