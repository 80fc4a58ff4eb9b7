//! What is known of one alignment when it is ranked.

use embedsim_align::{Alignment, Scored, agreement};
use embedsim_encoder::Trace;
use embedsim_structure::substitution::{blosum62, kind};

use crate::Side;

/// With fewer conserved contacts a pair than this, what matches is a lone helix or a loose ribbon
/// rather than a fold, and its strength falls in proportion.
const FOLDED_CONTACTS: f32 = 2.0;
/// How much the pooled vectors' cosine multiplies the strength.
const COSINE_WEIGHT: f32 = 1.5;
/// The same for a sequence, whose pooled vector says less.
const SEQUENCE_COSINE_WEIGHT: f32 = 0.75;

/// The measures of an alignment that a [`Ranker`](crate::calibration::Ranker) weighs.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// A score by a fixed formula, which the ranker corrects.
    pub strength: f32,
    /// The most that the corrected score may be.
    pub ceiling: f32,
    /// What the correction depends on, each of about unit size.
    pub features: [f32; Self::FEATURES],
}

impl Evidence {
    /// The number of features.
    pub const FEATURES: usize = 17;

    /// What the strength would be with perfect geometry. No score passes it, so a search need not
    /// measure the geometry of an alignment that could not be reported anyway.
    pub(crate) fn ceiling(score: f32, cosine: f32, has_geometry: bool) -> f32 {
        if has_geometry { score * (COSINE_WEIGHT * cosine).exp() } else { f32::MAX }
    }

    /// `cosine` is the best between the pooled vectors of the two chains and their parts.
    pub(crate) fn new(query: &Side, target: &Side, scored: &Scored, cosine: f32) -> Self {
        if !query.has_geometry_with(target) {
            return Self::without_geometry(query, target, scored, cosine);
        }
        let Scored { score, alignment } = scored;
        let geometry = agreement(&query.coordinates, &target.coordinates, alignment);
        let pairs = alignment.len() as f32 + 1.0;
        let (query_length, target_length) =
            (query.sequence.len() as f32, target.sequence.len() as f32);
        let (shorter, longer) = (query_length.min(target_length), query_length.max(target_length));
        let (tm_per_pair, contacts_per_pair) =
            (geometry.tm_sum / pairs, geometry.far_contacts / pairs);

        let folded = ((contacts_per_pair + 0.1) / FOLDED_CONTACTS).min(1.0);
        let ceiling = Self::ceiling(*score, cosine, true);
        let strength = ceiling * (geometry.smooth_lddt * tm_per_pair).sqrt() * folded;
        let features = [
            (score + 1.0).ln() - 2.5,
            (strength + 1.0).ln() - 2.5,
            (geometry.tm_sum + 1.0).ln() - 3.5,
            (geometry.far_contacts + 1.0).ln() - 5.5,
            size(pairs),
            size(shorter),
            size(longer),
            8.0 * score / pairs - 1.5,
            6.0 * geometry.smooth_lddt - 3.5,
            6.0 * tm_per_pair - 3.0,
            contacts_per_pair.sqrt() - 2.0,
            6.0 * cosine - 2.5,
            6.0 * pairs / (alignment.column_count() as f32 + 1.0) - 4.5,
            4.0 * pairs / shorter - 2.5,
            4.0 * geometry.tm_sum / longer - 1.0,
            15.0 * alignment.gap_opens() as f32 / pairs - 1.0,
            sequence_likeness([query, target], alignment),
        ];
        Self { strength, ceiling, features }
    }

    /// Of a sequence and a structure. Its features mean other things, so it has its own ranker.
    fn without_geometry(query: &Side, target: &Side, scored: &Scored, cosine: f32) -> Self {
        let Scored { score, alignment } = scored;
        let pairs = alignment.len() as f32 + 1.0;
        let (query_length, target_length) =
            (query.sequence.len() as f32, target.sequence.len() as f32);
        let (shorter, longer) = (query_length.min(target_length), query_length.max(target_length));
        let strength = score * (SEQUENCE_COSINE_WEIGHT * cosine).exp();
        let measures = [
            (score + 1.0).ln() - 2.5,
            (strength + 1.0).ln() - 2.5,
            size(pairs),
            size(shorter),
            size(longer),
            8.0 * score / pairs - 1.5,
            6.0 * cosine - 2.5,
            6.0 * pairs / (alignment.column_count() as f32 + 1.0) - 4.5,
            4.0 * pairs / shorter - 2.5,
            4.0 * pairs / longer - 2.0,
            15.0 * alignment.gap_opens() as f32 / pairs - 1.0,
            15.0 * (alignment.identical(query.sequence, target.sequence) as f32 / pairs).min(0.3)
                - 1.5,
            sequence_likeness([query, target], alignment),
        ];
        let mut features = [0.0; Self::FEATURES];
        features[..measures.len()].copy_from_slice(&measures);
        Self { strength, ceiling: Self::ceiling(*score, cosine, false), features }
    }
}

/// How far the matched amino acids' BLOSUM62 scores are above those of unrelated chains that align
/// well, in about standard deviations. It is 0, which says nothing, if either has no sequence.
fn sequence_likeness(sides: [&Side; 2], alignment: &Alignment) -> f32 {
    const UNRELATED_MEAN: f32 = -0.5;
    const UNRELATED_DEVIATION: f32 = 2.7;
    let has_sequence = |side: &&Side| {
        Trace { coordinates: &side.coordinates, sequence: side.sequence }.has_sequence()
    };
    if !sides.iter().all(has_sequence) {
        return 0.0;
    }
    let [query, target] = sides.map(|side| side.sequence);
    let scores =
        alignment.pairs().iter().filter_map(|&(i, j)| blosum62(kind(query[i]), kind(target[j])));
    let (sum, count) =
        scores.fold((0, 0), |(sum, count), score| (sum + i32::from(score), count + 1));
    let excess = sum as f32 - UNRELATED_MEAN * count as f32;
    (excess / (UNRELATED_DEVIATION * (count.max(1) as f32).sqrt())).clamp(-3.0, 5.0)
}

/// Lengths are held to the range that validation covers, where the ranker can be trusted.
fn size(residues: f32) -> f32 {
    (residues.clamp(30.0, 800.0) / 150.0).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_residues_and_placeholder_sequences_say_nothing() {
        let likeness = |sequences: [&'static str; 2]| {
            let [query, target] = sequences.map(|sequence| Side {
                sequence: sequence.as_bytes(),
                coordinates: Vec::new(),
                vectors: Vec::new().into(),
            });
            let alignment = Alignment::new((0..query.sequence.len()).map(|i| (i, i)).collect());
            sequence_likeness([&query, &target], &alignment)
        };
        // W:F is 1, K:R 2, D:L -4 and C:C 9.
        assert_eq!(likeness(["WKDC", "FRLC"]), (8.0 + 2.0) / (2.7 * 2.0));
        assert_eq!(likeness(["WKXDCA", "FRALCX"]), likeness(["WKDC", "FRLC"]));
        for pair in [["GGGG", "GGGG"], ["AAAA", "AWAA"], ["WKDC", "XXXX"]] {
            assert_eq!(likeness(pair), 0.0);
        }
    }
}
