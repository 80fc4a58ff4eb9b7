//! The path of a chain: where it is broken, and each residue's own axes.

use super::Point;

/// C-alphas farther apart than this, in Å, share no peptide bond. A bond spans 3.8 Å at most, and
/// a gap of one residue 5 Å at least.
const LONGEST_BOND: f32 = 4.7;

/// How many steps along the chain a break counts for: more than any feature of nearby residues sees.
const BREAK_STEPS: i32 = 5;

/// Three orthonormal axes, or zeros where the chain is too short or too straight to define them.
/// They are always right-handed, which is how the network tells a structure from its mirror image.
pub type Frame = [Point; 3];

pub struct Backbone<'a> {
    pub points: &'a [Point],
    /// Each residue's place along the chain. Bonded residues differ by one.
    pub places: Vec<i32>,
    pub frames: Vec<Frame>,
}

impl<'a> Backbone<'a> {
    pub fn new(points: &'a [Point]) -> Self {
        let (mut places, mut frames) =
            (Vec::with_capacity(points.len()), Vec::with_capacity(points.len()));
        for piece in points.chunk_by(|&one, &next| length(difference(next, one)) <= LONGEST_BOND) {
            let start = places.last().map_or(0, |last| last + BREAK_STEPS);
            places.extend((start..).take(piece.len()));
            frames.extend((0..piece.len()).map(|index| frame(piece, index)));
        }
        Self { points, places, frames }
    }

    /// The residue `offset` bonds from `residue`, unless the chain ends or breaks first.
    pub fn along(&self, residue: usize, offset: i32) -> Option<usize> {
        let other = residue.checked_add_signed(offset as isize)?;
        (self.places.get(other)? - self.places[residue] == offset).then_some(other)
    }
}

/// The ends of a piece borrow the frame of the residue next to them.
fn frame(piece: &[Point], index: usize) -> Frame {
    if piece.len() < 3 {
        return Frame::default();
    }
    let index = index.clamp(1, piece.len() - 2);
    let [back, ahead] =
        [index - 1, index + 1].map(|other| unit(difference(piece[index], piece[other])));
    let outward = unit([0, 1, 2].map(|axis| back[axis] + ahead[axis]));
    let normal = unit(cross(back, ahead));
    [outward, cross(normal, outward), normal]
}

/// The step from one point to another.
pub fn difference(to: Point, from: Point) -> Point {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// The dot product.
pub fn dot(left: Point, right: Point) -> f32 {
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2]
}

pub fn length(vector: Point) -> f32 {
    dot(vector, vector).sqrt()
}

/// Fades to zero with the vector, where rounding would otherwise pick the direction.
pub fn unit(vector: Point) -> Point {
    let scale = (dot(vector, vector) + 1e-4).sqrt().recip();
    [vector[0] * scale, vector[1] * scale, vector[2] * scale]
}

/// The components of `vector` along a frame's axes.
pub fn in_frame(frame: &Frame, vector: Point) -> Point {
    [dot(frame[0], vector), dot(frame[1], vector), dot(frame[2], vector)]
}

fn cross([a, b, c]: Point, [x, y, z]: Point) -> Point {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_walk;

    #[test]
    fn a_break_is_not_a_bond() {
        let mut points = random_walk(12);
        points[6..].iter_mut().for_each(|point| point[0] += 20.0);
        let backbone = Backbone::new(&points);
        assert_eq!(
            [backbone.along(4, 1), backbone.along(5, 1), backbone.along(8, -3)],
            [Some(5), None, None]
        );
        assert_eq!(backbone.frames[..6], Backbone::new(&points[..6]).frames);
    }
}
