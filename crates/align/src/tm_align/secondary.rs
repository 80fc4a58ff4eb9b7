//! Secondary structure from C-alphas alone, by the distances in Zhang and Skolnick (2005).

use crate::Point;
use crate::lanes::squared_distance;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secondary {
    Coil,
    Helix,
    Strand,
}

/// Each kind's distances to the residues 2, 3 and 4 further on, and how far they may be off.
const PATTERNS: [(Secondary, [f64; 3], f64); 2] =
    [(Secondary::Helix, [5.45, 5.18, 6.37], 2.1), (Secondary::Strand, [6.1, 10.4, 13.0], 1.42)];

/// Judges each residue by the five around it; the two at either end are coil.
pub fn assign(chain: &[Point]) -> Vec<Secondary> {
    let mut kinds = vec![Secondary::Coil; chain.len()];
    for (start, window) in chain.windows(5).enumerate() {
        let distances = [(0, 2), (1, 3), (2, 4), (0, 3), (1, 4), (0, 4)]
            .map(|(i, j)| (j - i - 2, squared_distance(window[i], window[j]).sqrt()));
        let found = PATTERNS.iter().find(|(_, ideal, tolerance)| {
            distances.iter().all(|&(step, distance)| (distance - ideal[step]).abs() < *tolerance)
        });
        kinds[start + 2] = found.map_or(Secondary::Coil, |pattern| pattern.0);
    }
    kinds
}

#[cfg(test)]
mod tests {
    use super::Secondary::{Coil, Helix, Strand};
    use super::*;

    #[test]
    fn knows_an_ideal_helix_and_strand() {
        let spiral = |radius: f32, degrees: f32, rise: f32| -> Vec<Point> {
            let angles = (0..6).map(|step| (step as f32, (step as f32 * degrees).to_radians()));
            angles
                .map(|(step, angle)| [radius * angle.cos(), radius * angle.sin(), rise * step])
                .collect()
        };
        assert_eq!(assign(&spiral(2.3, 100.0, 1.5)), [Coil, Coil, Helix, Helix, Coil, Coil]);
        assert_eq!(assign(&spiral(0.95, 180.0, 3.3)), [Coil, Coil, Strand, Strand, Coil, Coil]);
        assert_eq!(assign(&spiral(0.0, 0.0, 3.8)), [Coil; 6]);
    }
}
