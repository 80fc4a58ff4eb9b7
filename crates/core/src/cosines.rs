//! Cosines of pooled vectors, many against many. Each has the same bits however it is asked for.

use embedsim_encoder::POOLED_WIDTH;
use embedsim_tensor::lanes::load;
use embedsim_tensor::{Columns, LANES, Matrix, Rows};
use fearless_simd::{dispatch, prelude::*};

/// A unit vector of a chain or of a part.
pub type Direction = [f32; POOLED_WIDTH];

/// Probes in one panel, which fits the nearest cache.
const PANEL: usize = 64;
/// How many rows to give [`Probes::scan`] at a time, for the same reason.
pub(crate) const ROWS: usize = 192;

/// Vectors laid out to be compared with many others.
pub struct Probes {
    /// A column for each probe, padded with zeros to whole groups of lanes.
    panels: Vec<Columns>,
    count: usize,
}

impl Probes {
    /// The probes are numbered in this order.
    pub fn new(vectors: &[Direction]) -> Self {
        let panel = |vectors: &[Direction]| {
            let mut padded = vectors.to_vec();
            padded.resize(vectors.len().next_multiple_of(LANES), [0.0; POOLED_WIDTH]);
            Columns::new(quantised(&padded))
        };
        Self { panels: vectors.chunks(PANEL).map(panel).collect(), count: vectors.len() }
    }

    /// Calls `visit(row, first_probe, cosines)` until every row has met every probe.
    pub fn scan(&self, rows: &[Direction], mut visit: impl FnMut(usize, usize, &[f32])) {
        self.for_each_panel(rows, |first, cosines| {
            for row in 0..rows.len() {
                visit(row, first, &cosines.row(row)[..PANEL.min(self.count - first)]);
            }
        });
    }

    /// Calls `visit(row, probe, cosine)` wherever a cosine reaches the sum of its row's bar and its
    /// probe's.
    pub fn scan_above(
        &self,
        rows: &[Direction],
        row_bars: &[f32],
        probe_bars: &[f32],
        mut visit: impl FnMut(usize, usize, f32),
    ) {
        self.for_each_panel(rows, |first, cosines| {
            let (mut bars, count) = ([f32::NAN; PANEL], PANEL.min(self.count - first));
            bars[..count].copy_from_slice(&probe_bars[first..first + count]);
            dispatch!(embedsim_simd::level(), simd => for (row, &row_bar) in row_bars.iter().enumerate() {
                let (cosines, mut reached) = (cosines.row(row), 0);
                for group in 0..cosines.len() / LANES {
                    reached |= load(simd, cosines, group).simd_ge(load(simd, &bars, group) + row_bar).to_bitmask() << (group * LANES);
                }
                while reached != 0 {
                    let lane = reached.trailing_zeros() as usize;
                    reached &= reached - 1;
                    visit(row, first + lane, cosines[lane]);
                }
            });
        });
    }

    fn for_each_panel(&self, rows: &[Direction], mut visit: impl FnMut(usize, Matrix)) {
        let (mut room, quantised) = (Vec::new(), quantised(rows));
        for (first, panel) in (0..).step_by(PANEL).zip(&self.panels) {
            room.resize(rows.len() * panel.width(), 0.0);
            panel.multiply(&quantised, 0..rows.len(), &mut room);
            visit(first, Matrix { values: &room, width: panel.width() });
        }
    }
}

/// Rounding can take the cosine of equal vectors a hair past 1.
pub(crate) fn clamped(cosine: f32) -> f32 {
    cosine.clamp(-1.0, 1.0)
}

/// A whole chain's vector is stored in these very steps, and loses nothing.
fn quantised(vectors: &[Direction]) -> Rows {
    let matrix = Matrix { values: vectors.as_flattened(), width: POOLED_WIDTH };
    Rows::of_unit_length(embedsim_simd::level(), matrix)
}

pub(crate) fn cosine(one: Direction, other: Direction) -> f32 {
    let mut result = 0.0;
    Probes::new(&[one]).scan(&[other], |_, _, cosines| result = clamped(cosines[0]));
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_vectors_lose_nothing_to_the_integers() {
        let values = embedsim_tensor::check::random_matrix(20, POOLED_WIDTH, 1).values;
        let stored = |vector: &Direction| vector.map(|value| (value * 4096.0) as i16);
        let vectors = Vec::from_iter(
            values
                .as_chunks()
                .0
                .iter()
                .map(|vector| crate::embedding::whole_direction(&stored(vector))),
        );
        for &[one, other] in vectors.array_windows() {
            let plain: f32 = one.iter().zip(other).map(|(a, b)| a * b).sum();
            assert!((cosine(one, other) - plain).abs() < 1e-6);
        }
    }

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
                            < 6e-5
                    );
                    seen += 1;
                }
            });
            assert_eq!(seen, 7 * count);

            let mut above = Vec::new();
            Probes::new(&vectors[..count]).scan_above(
                &vectors[..7],
                &[-0.02; 7],
                &[0.01; 81],
                |row, probe, _| above.push((row, probe)),
            );
            above.sort_unstable();
            let cells = (0..7).flat_map(|row| (0..count).map(move |probe| (row, probe)));
            assert_eq!(
                above,
                cells
                    .filter(|&(row, probe)| cosine(vectors[row], vectors[probe]) >= -0.01)
                    .collect::<Vec<_>>()
            );
        }
    }
}
