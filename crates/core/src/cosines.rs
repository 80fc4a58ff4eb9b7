//! Cosines of pooled vectors, many against many. Each has the same bits however it is asked for.

use embedsim_encoder::POOLED_WIDTH;
use embedsim_tensor::{LANES, Matrix, MatrixBuf, Precision};

/// A unit vector of a chain or of a part.
pub(crate) type Direction = [f32; POOLED_WIDTH];

/// Probes in one panel, which fits the nearest cache.
const PANEL: usize = 64;
/// How many rows to give [`Probes::scan`] at a time, for the same reason.
pub(crate) const ROWS: usize = 192;

/// Vectors laid out to be compared with many others.
pub(crate) struct Probes {
    /// A column for each probe, padded with zeros to whole groups of lanes.
    panels: Vec<MatrixBuf>,
    count: usize,
}

impl Probes {
    pub fn new(vectors: &[Direction]) -> Self {
        let panel = |vectors: &[Direction]| {
            let mut padded = vectors.to_vec();
            padded.resize(vectors.len().next_multiple_of(LANES), [0.0; POOLED_WIDTH]);
            as_matrix(&padded).transposed()
        };
        Self { panels: vectors.chunks(PANEL).map(panel).collect(), count: vectors.len() }
    }

    /// Calls `visit(row, first_probe, cosines)` until every row has met every probe.
    pub fn scan(&self, rows: &[Direction], mut visit: impl FnMut(usize, usize, &[f32])) {
        let mut room = Vec::new();
        for (first, panel) in (0..).step_by(PANEL).zip(&self.panels) {
            room.clear();
            room.resize(rows.len() * panel.width, 0.0);
            Precision::Exact.add_product(
                embedsim_simd::level(),
                &mut room,
                as_matrix(rows),
                panel.view(),
            );
            for (row, cosines) in room.chunks_exact_mut(panel.width).enumerate() {
                cosines.iter_mut().for_each(|cosine| *cosine = cosine.clamp(-1.0, 1.0));
                visit(row, first, &cosines[..PANEL.min(self.count - first)]);
            }
        }
    }
}

fn as_matrix(vectors: &[Direction]) -> Matrix<'_> {
    Matrix { values: vectors.as_flattened(), width: POOLED_WIDTH }
}

pub(crate) fn cosine(one: Direction, other: Direction) -> f32 {
    let mut result = 0.0;
    Probes::new(&[one]).scan(&[other], |_, _, cosines| result = cosines[0]);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_matches_single_cosines_and_plain_sums() {
        let values = embedsim_tensor::check::random_matrix(81, POOLED_WIDTH, 1).values;
        let vectors: Vec<Direction> = values
            .as_chunks()
            .0
            .iter()
            .map(|vector: &Direction| vector.map(|value| value / 8.0))
            .collect();
        for count in [0, 1, 15, 17, 64, 81] {
            let mut seen = 0;
            Probes::new(&vectors[..count]).scan(&vectors[..7], |row, first, cosines| {
                for (probe, &found) in vectors[first..].iter().zip(cosines) {
                    assert_eq!(found, cosine(vectors[row], *probe));
                    assert!(
                        (found - probe.iter().zip(vectors[row]).map(|(a, b)| a * b).sum::<f32>())
                            .abs()
                            < 1e-6
                    );
                    seen += 1;
                }
            });
            assert_eq!(seen, 7 * count);
        }
    }
}
