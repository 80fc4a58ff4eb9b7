//! Tells the residues of a chain from ligands that share its id.
//!
//! Files disagree on how they mark the polymer, and many do not, so the decision rests on what
//! all have: the record type, where molecules end, and the distances between C-alphas.

use super::residues::{Residue, within};
use crate::limits::MIN_RESIDUES;

/// C-alphas joined by a peptide bond are 3.8 Å apart.
const BOND_REACH: i64 = 4_300;

fn bonded(one: &Residue, next: &Residue) -> bool {
    let close =
        one.alpha.zip(next.alpha).is_some_and(|(a, b)| within(a.position, b.position, BOND_REACH));
    one.segment == next.segment && close
}

fn same_segment(one: &Residue, next: &Residue) -> bool {
    one.segment == next.segment
}

/// Whether the file calls it a standard part of a polymer, and it is an amino acid.
fn is_declared(residue: &Residue) -> bool {
    residue.alpha.is_some_and(|alpha| !alpha.is_hetero)
        && (residue.letter.is_some() || residue.backbone == [true; 2])
}

/// The members of the polymer among `residues`, which all have a C-alpha.
pub fn members(residues: &[Residue], ended_segments: u32) -> Vec<&Residue> {
    let mut segments: Vec<_> = residues.chunk_by(same_segment).collect();
    // Lone residues after the chain's end are free amino acids, even as ATOM records.
    if let Some(last) = segments.iter().rposition(|segment| segment.len() > 1) {
        segments.truncate(last + 1);
    }
    // Chains of D-amino acids, or of unknown names, have only their bonds to show.
    let any_declared = residues.iter().any(is_declared);
    let is_anchor = |run: &&[Residue]| {
        if any_declared { run.iter().any(is_declared) } else { run.len() >= MIN_RESIDUES }
    };
    let mut members = Vec::with_capacity(residues.len());
    for segment in segments {
        if segment.iter().all(is_declared) {
            members.extend(segment);
            continue;
        }
        let runs: Vec<_> = segment.chunk_by(bonded).collect();
        let (Some(first), Some(last)) =
            (runs.iter().position(is_anchor), runs.iter().rposition(is_anchor))
        else {
            continue;
        };
        // Where the file says that the molecule ends, it vouches for the amino acids before that.
        let is_ended = segment[0].segment < ended_segments;
        for (index, run) in runs.into_iter().enumerate() {
            let is_inside = (first..=last).contains(&index);
            members.extend(run.iter().filter(|r| is_inside || is_ended && r.letter.is_some()));
        }
    }
    members
}
