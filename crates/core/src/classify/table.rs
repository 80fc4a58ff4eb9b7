//! The pooled vectors of labelled domains, and which of them a stretch of residues is most like.
//!
//! In the model file the table is two attachments. One has a record for each reference: its vector,
//! then a byte for its length. The other has the text: for each superfamily its label and the names
//! of its references, each ended by a NUL, and then one more NUL.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use embedsim_database::PartVector;
use embedsim_encoder::{Model, POOLED_WIDTH};
use embedsim_tensor::LANES;

use crate::cosines::{Direction, Probes, ROWS};
use crate::embedding::{part_direction, round_part};
use crate::{Error, Result};

const RECORDS: &str = "classify.records";
const TEXT: &str = "classify.text";
const RECORD_BYTES: usize = POOLED_WIDTH + 1;
/// A length is kept as its logarithm in these steps: to 2%, and up to 4,900 residues.
const STEPS_PER_LOG: f32 = 30.0;
/// A score is a cosine less this for each factor of `e` between the two lengths.
const LENGTH_COST: f32 = 0.2;
/// The rank, from 0, of the superfamily whose score stands for the crowd.
const CROWD: usize = 5;
/// One window in so many is a scout.
const SCOUT_SPACING: usize = 5;

/// A labelled domain, on its way into a table.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Its superfamily: dot-separated fields, of which all but the last name the fold.
    pub superfamily: String,
    /// Its name.
    pub name: String,
    /// Its length.
    pub residues: usize,
    /// Its pooled unit vector.
    pub vector: [f32; POOLED_WIDTH],
}

/// A superfamily, and so a fold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineage(pub String);

impl Lineage {
    /// Such as `c.37.1`.
    pub fn superfamily(&self) -> &str {
        &self.0
    }

    /// Such as `c.37`.
    pub fn fold(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(fold, _)| fold)
    }
}

/// The reference with the highest score.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its label.
    pub lineage: &'a Lineage,
    /// The cosine, less a cost for a difference in length.
    pub score: f32,
    /// What the confidence in its label depends on.
    pub features: [f32; Nearest::FEATURES],
}

impl Nearest<'_> {
    /// The number of features. The last is always 1.
    pub const FEATURES: usize = 7;
}

/// References, ready to be searched.
pub struct Table {
    contents: Arc<Contents>,
    /// The logarithm of each reference's length. A hidden one's is infinite, so it never scores.
    sizes: Vec<f32>,
}

struct Contents {
    superfamilies: Vec<(Lineage, Range<usize>)>,
    names: Vec<String>,
    vectors: Vec<PartVector>,
    probes: Probes,
}

impl Table {
    /// Gives a model a table of these references.
    pub fn store(mut references: Vec<Reference>, model: &mut Model) {
        references.sort_by(|a, b| (&a.superfamily, &a.name).cmp(&(&b.superfamily, &b.name)));
        let (mut records, mut text) = (Vec::new(), String::new());
        for members in references.chunk_by(|one, next| one.superfamily == next.superfamily) {
            text.extend([&members[0].superfamily, "\0"]);
            for member in members {
                records.extend(round_part(&member.vector).map(i8::cast_unsigned));
                records.push((size(member.residues) * STEPS_PER_LOG).round() as u8);
                text.extend([&member.name, "\0"]);
            }
            text.push('\0');
        }
        model.attachments.extend([(RECORDS.into(), records), (TEXT.into(), text.into_bytes())]);
    }

    /// The model's own. A model without one refuses.
    pub fn of(model: &Model) -> Result<Self> {
        let unpack = || Self::unpack(model.attachments.get(RECORDS)?, model.attachments.get(TEXT)?);
        unpack().ok_or_else(|| Error::NoTable { model: model.info.name.clone() })
    }

    fn unpack(records: &[u8], text: &[u8]) -> Option<Self> {
        let (mut superfamilies, mut names) = (Vec::new(), Vec::new());
        for group in str::from_utf8(text).ok()?.split_terminator("\0\0") {
            let (mut words, first) = (group.split('\0').map(str::to_owned), names.len());
            let lineage = Lineage(words.next()?);
            names.extend(words);
            superfamilies.push((lineage, first..names.len()));
        }
        let unpack_record = |[vector @ .., size]: &[u8; RECORD_BYTES]| {
            (vector.map(u8::cast_signed), f32::from(*size) / STEPS_PER_LOG)
        };
        let (vectors, sizes): (Vec<_>, Vec<_>) =
            records.as_chunks().0.iter().map(unpack_record).unzip();
        (!names.is_empty() && names.len() == sizes.len()).then(|| {
            let probes = Probes::new(&Vec::from_iter(vectors.iter().map(part_direction)));
            let contents = Contents { superfamilies, names, vectors, probes };
            Self { contents: Arc::new(contents), sizes }
        })
    }

    /// The table without the references whose name and label `is_hidden` picks, or `None` if that
    /// leaves nothing.
    pub fn without(&self, is_hidden: impl Fn(&str, &Lineage) -> bool) -> Option<Self> {
        let mut sizes = self.sizes.clone();
        for (lineage, members) in &self.contents.superfamilies {
            for member in members.clone() {
                if is_hidden(&self.contents.names[member], lineage) {
                    sizes[member] = f32::INFINITY;
                }
            }
        }
        let has_any = sizes.iter().any(|size| size.is_finite());
        has_any.then(|| Self { contents: Arc::clone(&self.contents), sizes })
    }

    /// The best reference for a domain with this pooled vector and length.
    pub fn nearest(&self, vector: &[f32; POOLED_WIDTH], residues: usize) -> Nearest<'_> {
        let mut all = Vec::with_capacity(self.sizes.len());
        self.contents.probes.scan(&[*vector], |_, first, cosines| {
            all.extend(scores(size(residues), &self.sizes[first..], cosines));
        });
        let best_members = self.contents.superfamilies.iter().filter_map(|(lineage, members)| {
            let best = members.clone().max_by(|&a, &b| all[a].total_cmp(&all[b]))?;
            Some((all[best], best, lineage, members))
        });
        let mut ranked: Vec<_> = best_members.collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));

        let (score, best, lineage, members) = ranked[0];
        let lead_over = |rank: Option<usize>| {
            score - rank.and_then(|rank| ranked.get(rank)).map_or(0.0, |rival| rival.0.max(0.0))
        };
        let other_fold = ranked.iter().position(|rival| rival.2.fold() != lineage.fold());
        let members = self.sizes[members.clone()].iter().filter(|size| size.is_finite()).count();
        let features = [
            10.0 * (score - 0.7),
            10.0 * lead_over(Some(1)),
            10.0 * lead_over(Some(CROWD)),
            10.0 * lead_over(other_fold),
            size(members),
            size(residues.clamp(30, 800)) - 5.0,
            1.0,
        ];
        Nearest { name: &self.contents.names[best], lineage, score, features }
    }

    /// Nearly the [`Nearest::score`] of each of many windows of one chain, in order, of these lengths.
    ///
    /// Neighbours mostly overlap, and are like the same references. So a few scouts meet the whole
    /// table, and the other windows only what the scouts found.
    pub(super) fn best_scores(&self, vectors: &[Direction], residues: &[usize]) -> Vec<f32> {
        let mut all = Vec::with_capacity(vectors.len());
        for (vectors, residues) in vectors.chunks(ROWS).zip(residues.chunks(ROWS)) {
            let windows = || vectors.iter().copied().zip(residues.iter().copied().map(size));
            let found =
                leaders(&self.contents.probes, &self.sizes, windows().step_by(SCOUT_SPACING));
            let shortlist: BTreeSet<_> = found.iter().flat_map(|found| found.places).collect();
            let reference = |place: u32| {
                (part_direction(&self.contents.vectors[place as usize]), self.sizes[place as usize])
            };
            let (directions, sizes): (Vec<_>, Vec<_>) =
                shortlist.into_iter().map(reference).unzip();
            let found = leaders(&Probes::new(&directions), &sizes, windows());
            all.extend(found.iter().map(|found| found.scores.into_iter().fold(f32::MIN, f32::max)));
        }
        all
    }
}

/// The best of every sixteenth reference, for each of the sixteen starts. Unlike the sixteen best of
/// all, these can be kept in vector registers.
#[derive(Clone)]
struct Leaders {
    scores: [f32; LANES],
    places: [u32; LANES],
}

/// Those of each window, given by its vector and size, among references of these sizes.
fn leaders(
    references: &Probes,
    sizes: &[f32],
    windows: impl Iterator<Item = (Direction, f32)>,
) -> Vec<Leaders> {
    let (vectors, own_sizes): (Vec<_>, Vec<_>) = windows.unzip();
    let none = Leaders { scores: [f32::NEG_INFINITY; LANES], places: [0; LANES] };
    let mut all = vec![none; vectors.len()];
    references.scan(&vectors, |row, first, cosines| {
        let Leaders { scores: bests, places } = &mut all[row];
        for (first, cosines) in (first..).step_by(LANES).zip(cosines.chunks(LANES)) {
            let found = scores(own_sizes[row], &sizes[first..], cosines).zip(first as u32..);
            for ((best, leader), (score, place)) in bests.iter_mut().zip(&mut *places).zip(found) {
                (*best, *leader) = if score > *best { (score, place) } else { (*best, *leader) };
            }
        }
    });
    all
}

/// The scores of a domain of this size with references of those sizes.
fn scores(size: f32, sizes: &[f32], cosines: &[f32]) -> impl Iterator<Item = f32> {
    let pairs = cosines.iter().zip(sizes);
    pairs.map(move |(cosine, other)| cosine - LENGTH_COST * (size - other).abs())
}

fn size(count: usize) -> f32 {
    (count as f32).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(index: usize) -> Direction {
        std::array::from_fn(|axis| f32::from(axis == index))
    }

    /// Reference `i` lies along axis `i / 2`, and has 100 residues or, if `i` is odd, 200.
    fn table() -> Table {
        let reference = |index: usize| Reference {
            superfamily: format!("a.{}.{}", index / 20, index / 4),
            name: format!("d{index}"),
            residues: 100 << (index % 2),
            vector: axis(index / 2),
        };
        let mut model = crate::default_model();
        Table::store((0..150).map(reference).collect(), &mut model);
        Table::of(&model).unwrap()
    }

    #[test]
    fn length_decides_between_equal_vectors() {
        let table = table();
        let found = table.nearest(&axis(21), 190);
        assert_eq!((found.name, found.lineage.superfamily()), ("d43", "a.2.10"));
        assert_eq!(found.lineage.fold(), "a.2");
        assert_eq!(table.nearest(&axis(21), 110).name, "d42");
    }

    #[test]
    fn hidden_references_never_match() {
        let table = table();
        let rest = table.without(|name, _| name == "d43").unwrap();
        let found = rest.nearest(&axis(21), 200);
        assert!(found.name == "d42" && found.features.iter().all(|value| value.is_finite()));
        assert!(table.without(|_, _| true).is_none());
    }

    #[test]
    fn windows_that_resemble_a_scout_score_as_each_alone() {
        let table = table();
        let (vectors, residues): (Vec<_>, Vec<_>) =
            (0..ROWS + 9).map(|index| (axis(index % ROWS / SCOUT_SPACING * 2), 30 + index)).unzip();
        let alone = vectors.iter().zip(&residues).map(|(v, &count)| table.nearest(v, count).score);
        assert_eq!(table.best_scores(&vectors, &residues), alone.collect::<Vec<_>>());
    }
}
