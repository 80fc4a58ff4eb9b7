//! Makes the table of `embedsim classify`, and fits its confidence.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use embedsim_core::Observer;
use embedsim_core::calibration::Fitted;
use embedsim_core::classify::{
    Confidence, Lineage, Nearest, Piece, Reference, Scale, SequenceConfidence, Splitter, Subject,
    Table,
};
use embedsim_encoder::Model;
use rayon::prelude::*;
use serde::Deserialize;

use crate::data::{Corpus, LabelTable};
use crate::regression::{Case, regress};
use crate::sequences::SequenceFitter;
use crate::{Error, Recipe, Result};

/// How hard the weights of the confidence are pulled towards zero.
const PULL: f64 = 0.1;
/// An untrained network scores relatives like strangers. This keeps its scale from being empty.
const NARROWEST_SCALE: f32 = 0.01;

/// A recipe's `[classify]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classify {
    /// Single domains, which become the table.
    structures: PathBuf,
    labels: PathBuf,
    /// Single domains on which the confidence is fitted. They may be among `structures`.
    queries: PathBuf,
    /// How many fields of a label name the superfamily. One fewer name the fold.
    #[serde(default = "scope_depth")]
    depth: usize,
    /// Inputs whose entries are kept out of the table, by name.
    #[serde(default)]
    leave_out: Vec<PathBuf>,
}

fn scope_depth() -> usize {
    3
}

/// The structures that a table is made from and calibrated on.
pub struct TableMaker {
    references: Labelled,
    queries: Labelled,
}

/// A query's label, and two tables for it: without itself, and without its whole superfamily.
struct Trial<'a> {
    subject: &'a Subject<'a>,
    truth: &'a Lineage,
    tables: [Table; 2],
}

impl TableMaker {
    /// Reads everything, so that a fault shows before training starts.
    pub fn new(recipe: &Recipe, settings: &Classify, observer: &dyn Observer) -> Result<Self> {
        let labels = LabelTable::read(&recipe.locate(&settings.labels))?;
        if settings.depth < 2 {
            return Err(Error::file(&labels.path, "`classify.depth` must be 2 or more"));
        }
        let read = |path| Labelled::read(&recipe.locate(path), &labels, settings.depth, observer);
        let (mut references, queries) = (read(&settings.structures)?, read(&settings.queries)?);
        for path in &settings.leave_out {
            let corpus = Corpus::read(&recipe.locate(path), 1, observer)?;
            let names: HashSet<_> = corpus.names().collect();
            references.entries.retain(|entry| !names.contains(entry.name.as_str()));
        }
        if references.superfamilies() < 2 {
            let cause = "a table needs domains of two superfamilies or more";
            return Err(Error::file(&recipe.locate(&settings.structures), cause));
        }
        Ok(Self { references, queries })
    }

    /// Gives the model its table and confidence, and returns lines for the log.
    pub fn attach(
        &self,
        model: &mut Model,
        fitter: Option<&SequenceFitter>,
        observer: &dyn Observer,
    ) -> Result<Vec<String>> {
        observer.begin("tabulating", self.references.entries.len());
        let references = self.references.entries.par_iter().map(|entry| {
            let trace = self.references.corpus.trace(entry.index);
            let whole = 0..trace.sequence.len();
            observer.advance(1);
            Ok(Reference {
                superfamily: entry.lineage.superfamily().to_owned(),
                name: entry.name.clone(),
                residues: whole.len(),
                vector: model.pool(trace, &[whole])?[0],
            })
        });
        Table::store(references.collect::<Result<_>>()?, model);

        let (table, queries) = (Table::of(model)?, &self.queries);
        let traces = queries.entries.iter().map(|query| (query, queries.corpus.trace(query.index)));
        let structures =
            traces.clone().map(|(query, trace)| (query, Subject::Structure(model, trace)));
        let (confidence, accuracy) = calibrate(&table, &structures.collect::<Vec<_>>())?;
        confidence.store(model);
        let (domains, superfamilies) =
            (self.references.entries.len(), self.references.superfamilies());
        let mut lines = vec![format!(
            "classify: {domains} domains of {superfamilies} superfamilies; {accuracy}"
        )];

        let known = traces.filter(|(_, trace)| trace.has_sequence());
        let (known, sequences): (Vec<_>, Vec<_>) =
            known.map(|(query, trace)| (query, trace.sequence)).unzip();
        if let Some(fitter) = fitter.filter(|_| !known.is_empty()) {
            let projection = fitter.projection(model)?;
            let subjects = known.into_par_iter().zip(fitter.features(&sequences, observer)?);
            let subjects = subjects.map(|(query, features)| {
                Ok((query, Subject::Sequence(&projection, projection.read(features.to_matrix())?)))
            });
            let (confidence, accuracy) = calibrate(&table, &subjects.collect::<Result<Vec<_>>>()?)?;
            SequenceConfidence(confidence).store(model);
            lines.push(format!("classify by sequence: {accuracy}"));
        }
        Ok(lines)
    }
}

/// A labelled domain, ready to be classified.
type Query<'a> = (&'a Entry, Subject<'a>);

/// The confidence that suits these queries, and how often they were right, for the log.
fn calibrate(table: &Table, queries: &[Query]) -> Result<(Confidence, String)> {
    let scale = scale(table, queries)?;
    let outcomes = for_each_trial(table, queries, |Trial { subject, truth, tables }| {
        let split = |table| Splitter { table, scale }.split(subject);
        let judge = |piece: Piece| Outcome::new(&piece, truth, subject.residues());
        let judged = |table| Ok::<Vec<_>, Error>(split(table)?.into_iter().map(judge).collect());
        Ok([judged(&tables[0])?, judged(&tables[1])?])
    })?;
    let fit = |is_right: fn(&Outcome) -> bool| {
        let cases = outcomes.iter().flatten().flatten().map(|outcome| Case {
            features: outcome.features.map(f64::from),
            offset: 0.0,
            outcome: is_right(outcome),
            weight: outcome.share,
        });
        regress(&cases.collect::<Vec<_>>(), PULL).map(|weight| weight as f32)
    };
    let (fold, superfamily) = (fit(|one| one.has_fold), fit(|one| one.has_superfamily));
    let right = outcomes.iter().flat_map(|[present, _]| present).filter(|one| one.has_superfamily);
    let share = right.map(|one| one.share).sum::<f64>() / queries.len() as f64;
    let accuracy = format!("the nearest is right for {share:.3} of {} queries", queries.len());
    Ok((Confidence { scale, fold, superfamily }, accuracy))
}

/// The median scores of whole queries: of those that find their superfamily, and of all when it is
/// hidden.
fn scale(table: &Table, queries: &[Query]) -> Result<Scale> {
    let scores = for_each_trial(table, queries, |Trial { subject, truth, tables }| {
        let whole = 0..subject.residues();
        let vector = subject.piece(&[whole])?;
        let [found, stranger] =
            tables.each_ref().map(|table| table.nearest(&vector, subject.residues()));
        Ok(((found.lineage == truth).then_some(found.score), stranger.score))
    })?;
    let stranger = median(scores.iter().map(|pair| pair.1)).expect("there is a query");
    let relative = median(scores.iter().filter_map(|pair| pair.0)).unwrap_or(1.0);
    Ok(Scale { stranger, relative: relative.max(stranger + NARROWEST_SCALE) })
}

fn for_each_trial<T: Send>(
    table: &Table,
    queries: &[Query],
    map: impl Fn(Trial) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let results = queries.par_iter().map(|(query, subject)| {
        let tables = [
            table.without(|name, _| name == query.name),
            table.without(|_, lineage| *lineage == query.lineage),
        ];
        let tables = tables.map(|table| table.expect("there are two superfamilies"));
        map(Trial { subject, truth: &query.lineage, tables })
    });
    results.collect()
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// How one piece of a query was labelled.
struct Outcome {
    features: [f32; Nearest::FEATURES],
    /// Of the query's residues.
    share: f64,
    has_fold: bool,
    has_superfamily: bool,
}

impl Outcome {
    fn new(piece: &Piece, truth: &Lineage, query_residues: usize) -> Self {
        Self {
            features: piece.nearest.features,
            share: piece.residues() as f64 / query_residues as f64,
            has_fold: piece.nearest.lineage.fold() == truth.fold(),
            has_superfamily: piece.nearest.lineage == truth,
        }
    }
}

/// The chains of an input that have one label each. There is at least one.
struct Labelled {
    corpus: Corpus,
    entries: Vec<Entry>,
}

struct Entry {
    /// Its place in the corpus.
    index: usize,
    name: String,
    lineage: Lineage,
}

impl Labelled {
    fn read(
        path: &Path,
        table: &LabelTable,
        depth: usize,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let corpus = Corpus::read(path, 1, observer)?;
        let names: Vec<_> = corpus.names().collect();
        let mut entries = Vec::new();
        for (index, domains) in table.labels(&names, &[depth])?.iter().enumerate() {
            if let [fields] = &domains[..] {
                let lineage = Lineage(fields[..depth].join("."));
                entries.push(Entry { index, name: names[index].to_owned(), lineage });
            }
        }
        if entries.is_empty() {
            return Err(Error::file(path, "[classify] needs entries with one label each"));
        }
        if entries.len() < names.len() {
            observer.notice(&format_args!(
                "{}: {} entries have no label, or several, and are left out of [classify]",
                path.display(),
                names.len() - entries.len()
            ));
        }
        Ok(Self { corpus, entries })
    }

    fn superfamilies(&self) -> usize {
        self.entries.iter().map(|entry| entry.lineage.superfamily()).collect::<HashSet<_>>().len()
    }
}
