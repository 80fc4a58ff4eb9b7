//! Every column of a table of pairs. Names and meanings are Foldseek's where it has them;
//! `docs/columns.md` describes each.

use std::ops::Range;

use embedsim_align::TmScore;
use embedsim_core::{Aligned, Comparison, Region, Relation, Result, Unaligned};
use embedsim_report::Cell;
use embedsim_structure::{Chain, selecting_ranges};

use super::row::{ColumnValue, Drawing, Row};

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
pub enum Value {
    Pair(for<'a> fn(&Comparison<'a>) -> Result<Cell<'a>>),
    /// Needs the model's ranking.
    Ranked(fn(&Comparison) -> Result<Option<Cell<'static>>>),
    Chains(fn(&[Chain; 2]) -> Cell),
    /// The C-alphas of the query (0) or of the target (1).
    Coordinates(usize),
    /// Missing if the pair has no alignment.
    Alignment(for<'a> fn(&'a Aligned) -> Cell<'a>),
    /// The same, and needs the coordinates of both sides.
    Geometry(for<'a> fn(&'a Aligned) -> Cell<'a>),
    /// The author's number of one aligned residue, given as a side and a position.
    Residue(fn(&Aligned) -> (usize, usize)),
    /// The aligned ranges of one side, in the author's numbers.
    Ranges(usize),
    /// Missing unless the row is a region.
    OfRegion(fn(Region) -> Cell<'static>),
}

use Value::{Alignment, Chains, Coordinates, Geometry, OfRegion, Pair, Ranges, Ranked, Residue};

const COLUMNS: &[Named<Value>] = &[
    ("query", Pair(|pair| Ok(pair.query.name()?.into()))),
    ("target", Pair(|pair| Ok(pair.target.name()?.into()))),
    ("similarity", Pair(|pair| Ok(Cell::float(pair.similarity()?, 4)))),
    (
        "score",
        Ranked(|pair| {
            Ok(pair.score()?.map(|score| Cell::float(score, if score > 1.0 { 2 } else { 6 })))
        }),
    ),
    ("bits", Ranked(|pair| Ok(pair.bits()?.map(|bits| Cell::float(bits, 0))))),
    ("evalue", Ranked(|pair| Ok(pair.evalue()?.map(|evalue| Cell::Scientific(evalue, 3))))),
    ("prob", Ranked(|pair| Ok(pair.probability()?.map(|chance| Cell::float(chance, 3))))),
    ("qlen", Pair(|pair| Ok(pair.query.residues()?.into()))),
    ("tlen", Pair(|pair| Ok(pair.target.residues()?.into()))),
    ("empty", Pair(|_| Ok("-".into()))),
    ("qtmscore", Geometry(|aligned| Cell::float(aligned.tm_by_query().score, 4))),
    ("ttmscore", Geometry(|aligned| Cell::float(aligned.tm_by_target().score, 4))),
    ("alntmscore", Geometry(|aligned| Cell::float(aligned.tm_by_span().score, 4))),
    ("rmsd", Geometry(|aligned| Cell::float(aligned.rmsd(), 3))),
    ("lddt", Geometry(|aligned| Cell::float(aligned.lddt().mean, 4))),
    (
        "lddtfull",
        Geometry(|aligned| {
            Cell::Floats(
                aligned.lddt().per_pair.iter().map(|value| value.unwrap_or(f32::NAN)).collect(),
                3,
            )
        }),
    ),
    ("u", Geometry(|aligned| rotation(aligned.tm_by_query()))),
    ("t", Geometry(|aligned| shift(aligned.tm_by_query()))),
    ("ttm_u", Geometry(|aligned| rotation(aligned.tm_by_target()))),
    ("ttm_t", Geometry(|aligned| shift(aligned.tm_by_target()))),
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
    ("qranges", Ranges(0)),
    ("tranges", Ranges(1)),
    ("region", OfRegion(|region| region.number.into())),
    ("relation", OfRegion(|region| relation(region.relation).into())),
    ("turn", OfRegion(|region| Cell::float(region.turn, 1))),
    ("displacement", OfRegion(|region| Cell::float(region.displacement, 1))),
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
    ("tplddt", Chains(|[_, target]| target.mean_plddt().map(|mean| Cell::float(mean, 1)).into())),
    ("qseq", Chains(|[query, _]| Cell::Text(String::from_utf8_lossy(&query.sequence)))),
    ("tseq", Chains(|[_, target]| Cell::Text(String::from_utf8_lossy(&target.sequence)))),
    ("qca", Coordinates(0)),
    ("tca", Coordinates(1)),
];

pub(super) fn rotation(fit: &TmScore) -> Cell<'_> {
    Cell::Floats(fit.transform.rotation.as_flattened().into(), 6)
}

pub(super) fn shift(fit: &TmScore) -> Cell<'_> {
    Cell::Floats(fit.transform.shift[..].into(), 4)
}

fn relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Largest => "largest",
        Relation::Hinged => "hinged",
        Relation::Permuted => "circular-permutation",
        Relation::Reordered => "reordered",
    }
}

fn ranges(aligned: &Aligned, side: usize, chain: &Chain) -> Cell<'static> {
    let position = |&(query, target): &(usize, usize)| [query, target][side];
    let spans = (aligned.alignment.segments(Region::LONGEST_GAP))
        .map(|pairs| position(&pairs[0])..position(&pairs[pairs.len() - 1]) + 1);
    author_ranges(spans, chain)
}

/// Spans of a chain in author numbers, such as `1-121,157-214`. A selector reads each range alike.
pub fn author_ranges(spans: impl Iterator<Item = Range<usize>>, chain: &Chain) -> Cell<'static> {
    let ranges = spans.flat_map(|span| selecting_ranges(span, &chain.residue_ids));
    ranges.map(|(low, high)| format!("{low}-{high}")).collect::<Vec<_>>().join(",").into()
}

fn identity(aligned: &Aligned) -> f64 {
    aligned.identical() as f64 / aligned.alignment.column_count() as f64
}

fn coverage(span: Range<usize>, sequence: &[u8]) -> Cell<'static> {
    Cell::float(span.len() as f64 / sequence.len() as f64, 3)
}

fn header(chain: &Chain) -> Cell<'static> {
    format!("{} {}", chain.name, chain.title).trim_end().to_owned().into()
}

impl ColumnValue for Value {
    const ALL: &[Named<Self>] = COLUMNS;
    const M8: &str =
        "query,target,fident,alnlen,mismatch,gapopen,qstart,qend,tstart,tend,evalue,bits";
}

impl Row for Comparison<'_> {
    type Value = Value;
    const BATCH: usize = 4096;
    const PAGE_ROOM: usize = 2000;

    fn names(&self) -> Result<[&str; 2]> {
        Ok([self.query.name()?, self.target.name()?])
    }

    fn cell(&self, value: Value) -> Result<Cell<'_>> {
        Ok(match value {
            Pair(make) => make(self)?,
            Ranked(make) => make(self)?.into(),
            Chains(make) => make(self.chains()?),
            Coordinates(side) => {
                Cell::Floats(self.chains()?[side].coordinates.as_flattened().into(), 3)
            }
            Alignment(make) | Geometry(make) => {
                self.aligned()?.as_ref().map_or(Cell::Missing, make)
            }
            Residue(locate) => match self.aligned()?.as_ref().map(locate) {
                Ok((side, position)) => self.chains()?[side].residue_ids[position].into(),
                Err(_) => Cell::Missing,
            },
            Ranges(side) => match self.aligned()? {
                Ok(aligned) => ranges(aligned, side, &self.chains()?[side]),
                Err(_) => Cell::Missing,
            },
            OfRegion(make) => self.region.map(make).into(),
        })
    }

    fn unaligned(&self) -> Option<&Unaligned> {
        self.unaligned()
    }

    fn tm_by_query(&self) -> Result<Option<TmScore>> {
        let aligned = self.aligned()?.as_ref().ok();
        let superposable =
            aligned.filter(|aligned| aligned.query.has_geometry_with(&aligned.target));
        Ok(superposable.map(|aligned| *aligned.tm_by_query()))
    }

    fn target_chains(&self) -> Result<Vec<Chain>> {
        Ok(vec![self.target.chain()?])
    }

    fn drawing(&self) -> Result<Option<Drawing<'_>>> {
        let Ok(aligned) = self.aligned()? else { return Ok(None) };
        Ok(Some(Drawing {
            chains: self.chains()?,
            keys: [self.query.key(), self.target.key()],
            alignment: &aligned.alignment,
            cosines: aligned.residue_cosines(),
        }))
    }
}

/// The chosen columns.
#[derive(Clone)]
pub struct Columns<V = Value> {
    pub names: Vec<&'static str>,
    values: Vec<V>,
}

impl<V: ColumnValue> Columns<V> {
    pub fn parse(list: &str) -> anyhow::Result<Self> {
        let (names, values) = choose_columns(V::ALL, list)?;
        Ok(Self { names, values })
    }

    pub fn cells<'a>(&self, pair: &'a impl Row<Value = V>) -> Result<Vec<Cell<'a>>> {
        let mut cells = Vec::with_capacity(self.values.len());
        for &value in &self.values {
            cells.push(pair.cell(value)?);
        }
        Ok(cells)
    }
}

impl Columns {
    /// Whether any comes from a ranking.
    pub fn are_ranked(&self) -> bool {
        self.values.iter().any(|value| matches!(value, Ranked(_)))
    }

    /// The first that needs the coordinates of the query (0) or of the target (1).
    pub fn needing_coordinates(&self, side: usize) -> Option<&'static str> {
        let needs = |value: &Value| {
            matches!(value, Geometry(_)) || matches!(value, Coordinates(own) if *own == side)
        };
        self.values.iter().position(needs).map(|place| self.names[place])
    }
}

#[cfg(test)]
mod tests {
    use super::super::complex_columns::ComplexValue;
    use super::*;

    fn undocumented<V: ColumnValue>(page: &str) -> Vec<&'static str> {
        let manual = std::fs::read_to_string(format!("../../docs/{page}")).unwrap();
        let is_missing =
            |name: &&str| !manual.contains(&format!("`{}`", name.replace("multimer", "complex")));
        V::ALL.iter().map(|(name, _)| *name).filter(is_missing).collect()
    }

    #[test]
    fn every_column_is_documented() {
        assert_eq!(undocumented::<Value>("columns.md"), [""; 0]);
        assert_eq!(undocumented::<ComplexValue>("complexes.md"), [""; 0]);
    }
}
