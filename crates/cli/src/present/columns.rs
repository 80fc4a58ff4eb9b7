//! Every column of a table of pairs. Names and meanings are Foldseek's where it has them;
//! `docs/columns.md` describes each.

use std::borrow::Cow;
use std::ops::Range;

use embedsim_core::{Aligned, Comparison, Result};
use embedsim_report::Cell;
use embedsim_structure::Chain;

/// A column's name, and how its cells are made.
pub type Named<V> = (&'static str, V);

/// The names and values of the columns in a comma-separated list.
pub fn choose_columns<V: Copy>(
    known: &[Named<V>],
    list: &str,
) -> anyhow::Result<(Vec<&'static str>, Vec<V>)> {
    let find = |wanted: &str| {
        known.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim())).copied().ok_or_else(
            || {
                let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
                anyhow::anyhow!(
                    "there is no column `{}`; the columns are {}",
                    wanted.trim(),
                    names.join(", ")
                )
            },
        )
    };
    list.split(',').map(find).collect()
}

/// How a cell is made. The variants say what it needs, so that nothing else is computed.
#[derive(Clone, Copy)]
enum Value {
    Pair(for<'a> fn(&Comparison<'a>) -> Result<Cell<'a>>),
    Chains(fn(&[Chain; 2]) -> Cell),
    /// Missing if the pair has no alignment.
    Alignment(for<'a> fn(&'a Aligned) -> Cell<'a>),
    /// The author's number of one aligned residue, given as a side and a position.
    Residue(fn(&Aligned) -> (usize, usize)),
}

use Value::{Alignment, Chains, Pair, Residue};

const COLUMNS: &[Named<Value>] = &[
    ("query", Pair(|pair| Ok(pair.query.name()?.into()))),
    ("target", Pair(|pair| Ok(pair.target.name()?.into()))),
    ("similarity", Pair(|pair| Ok(Cell::float(pair.similarity()?, 4)))),
    (
        "score",
        Pair(|pair| {
            Ok(pair
                .score()?
                .map(|score| Cell::float(score, if score > 1.0 { 2 } else { 6 }))
                .into())
        }),
    ),
    ("bits", Pair(|pair| Ok(pair.bits()?.map(|bits| Cell::float(bits, 0)).into()))),
    ("evalue", Pair(|pair| Ok(pair.evalue()?.map(|evalue| Cell::Scientific(evalue, 3)).into()))),
    (
        "prob",
        Pair(|pair| Ok(pair.probability()?.map(|probability| Cell::float(probability, 3)).into())),
    ),
    ("qlen", Pair(|pair| Ok(pair.query.residues()?.into()))),
    ("tlen", Pair(|pair| Ok(pair.target.residues()?.into()))),
    ("empty", Pair(|_| Ok("-".into()))),
    ("qtmscore", Alignment(|aligned| Cell::float(aligned.tm_by_query().score, 4))),
    ("ttmscore", Alignment(|aligned| Cell::float(aligned.tm_by_target().score, 4))),
    ("alntmscore", Alignment(|aligned| Cell::float(aligned.tm_by_span().score, 4))),
    ("rmsd", Alignment(|aligned| Cell::float(aligned.rmsd(), 3))),
    ("lddt", Alignment(|aligned| Cell::float(aligned.lddt().mean, 4))),
    (
        "lddtfull",
        Alignment(|aligned| {
            Cell::Floats(
                aligned.lddt().per_pair.iter().map(|value| value.unwrap_or(f32::NAN)).collect(),
                3,
            )
        }),
    ),
    (
        "u",
        Alignment(|aligned| {
            Cell::Floats(aligned.tm_by_query().transform.rotation.as_flattened().into(), 6)
        }),
    ),
    (
        "t",
        Alignment(|aligned| Cell::Floats(Cow::Borrowed(&aligned.tm_by_query().transform.shift), 4)),
    ),
    (
        "ttm_u",
        Alignment(|aligned| {
            Cell::Floats(aligned.tm_by_target().transform.rotation.as_flattened().into(), 6)
        }),
    ),
    (
        "ttm_t",
        Alignment(|aligned| {
            Cell::Floats(Cow::Borrowed(&aligned.tm_by_target().transform.shift), 4)
        }),
    ),
    ("fident", Alignment(|aligned| Cell::float(identity(aligned), 3))),
    ("pident", Alignment(|aligned| Cell::float(100.0 * identity(aligned), 1))),
    ("nident", Alignment(|aligned| aligned.identical().into())),
    (
        "mismatch",
        Alignment(|aligned| {
            aligned.alignment.mismatches(aligned.query.sequence, aligned.target.sequence).into()
        }),
    ),
    ("npairs", Alignment(|aligned| aligned.alignment.len().into())),
    ("alnlen", Alignment(|aligned| aligned.alignment.column_count().into())),
    ("gapopen", Alignment(|aligned| aligned.alignment.gap_opens().into())),
    ("qstart", Alignment(|aligned| (aligned.alignment.query_span().start + 1).into())),
    ("qend", Alignment(|aligned| aligned.alignment.query_span().end.into())),
    ("tstart", Alignment(|aligned| (aligned.alignment.target_span().start + 1).into())),
    ("tend", Alignment(|aligned| aligned.alignment.target_span().end.into())),
    ("qcov", Alignment(|aligned| coverage(aligned.alignment.query_span(), aligned.query.sequence))),
    (
        "tcov",
        Alignment(|aligned| coverage(aligned.alignment.target_span(), aligned.target.sequence)),
    ),
    ("cigar", Alignment(|aligned| aligned.alignment.cigar().into())),
    (
        "qaln",
        Alignment(|aligned| {
            aligned.alignment.gapped(aligned.query.sequence, aligned.target.sequence).0.into()
        }),
    ),
    (
        "taln",
        Alignment(|aligned| {
            aligned.alignment.gapped(aligned.query.sequence, aligned.target.sequence).1.into()
        }),
    ),
    ("cosines", Alignment(|aligned| Cell::Floats(aligned.residue_cosines().into(), 3))),
    ("qfirst", Residue(|aligned| (0, aligned.alignment.query_span().start))),
    ("qlast", Residue(|aligned| (0, aligned.alignment.query_span().end - 1))),
    ("tfirst", Residue(|aligned| (1, aligned.alignment.target_span().start))),
    ("tlast", Residue(|aligned| (1, aligned.alignment.target_span().end - 1))),
    ("qchain", Chains(|[query, _]| (&query.id).into())),
    ("tchain", Chains(|[_, target]| (&target.id).into())),
    ("qset", Chains(|[query, _]| (&query.file).into())),
    ("tset", Chains(|[_, target]| (&target.file).into())),
    ("qheader", Chains(|[query, _]| header(query))),
    ("theader", Chains(|[_, target]| header(target))),
    (
        "taxname",
        Chains(|[_, target]| Some(&target.organism).filter(|name| !name.is_empty()).into()),
    ),
    ("qseq", Chains(|[query, _]| Cell::Text(String::from_utf8_lossy(&query.sequence)))),
    ("tseq", Chains(|[_, target]| Cell::Text(String::from_utf8_lossy(&target.sequence)))),
    ("qca", Chains(|[query, _]| Cell::Floats(query.coordinates.as_flattened().into(), 3))),
    ("tca", Chains(|[_, target]| Cell::Floats(target.coordinates.as_flattened().into(), 3))),
];

fn identity(aligned: &Aligned) -> f64 {
    aligned.identical() as f64 / aligned.alignment.column_count() as f64
}

fn coverage(span: Range<usize>, sequence: &[u8]) -> Cell<'static> {
    Cell::float(span.len() as f64 / sequence.len() as f64, 3)
}

fn header(chain: &Chain) -> Cell<'static> {
    format!("{} {}", chain.name, chain.title).trim_end().to_owned().into()
}

/// The chosen columns.
#[derive(Clone)]
pub struct Columns {
    pub names: Vec<&'static str>,
    values: Vec<Value>,
}

impl Columns {
    pub fn parse(list: &str) -> anyhow::Result<Self> {
        let (names, values) = choose_columns(COLUMNS, list)?;
        Ok(Self { names, values })
    }

    pub fn cells<'a>(&self, pair: &'a Comparison) -> Result<Vec<Cell<'a>>> {
        let mut cells = Vec::with_capacity(self.values.len());
        for value in &self.values {
            cells.push(match value {
                Pair(make) => make(pair)?,
                Chains(make) => make(pair.chains()?),
                Alignment(make) => pair.aligned()?.as_ref().map_or(Cell::Missing, make),
                Residue(locate) => match pair.aligned()?.as_ref().map(locate) {
                    Ok((side, position)) => pair.chains()?[side].residue_ids[position].into(),
                    Err(_) => Cell::Missing,
                },
            });
        }
        Ok(cells)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_column_is_documented() {
        let manual = std::fs::read_to_string("../../docs/columns.md").unwrap();
        let missing: Vec<_> = super::COLUMNS
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| !manual.contains(&format!("`{name}`")))
            .collect();
        assert_eq!(missing, [""; 0]);
    }
}
