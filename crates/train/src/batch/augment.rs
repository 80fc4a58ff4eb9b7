//! Changes that leave a protein what it is, so that the network cannot learn entries by heart.

use std::f32::consts::TAU;
use std::ops::Range;

use embedsim_encoder::{Point, Trace, difference, dot};
use rand::Rng;
use rand_distr::{StandardNormal, UnitSphere};

use super::{Random, Sample, random_window};
use crate::recipe::{Augment, BatchSize};

/// The share of samples that are cropped.
const CROPPED_SHARE: f64 = 0.5;
/// The share that is neither bent nor shaken. Either spoils the bond lengths, and a network that has
/// never seen true ones can be thrown by them, which its losses do not show.
const INTACT_SHARE: f64 = 0.2;
/// Bending sums this many waves, each this long, in Å: about the size of a domain.
const WAVES: usize = 3;
const WAVELENGTHS: Range<f32> = 35.0..80.0;

/// A docked piece has this many residues, and comes within this many Å. A few may come closer,
/// which makes the interface about as broad as a real one.
const DOCKED_LENGTHS: Range<usize> = 40..100;
const CONTACT: f32 = 5.0;
const CLASHES: usize = 4;

/// A copy of an entry that is cropped, bent, shaken, and has part of its sequence hidden; and the residues
/// that it keeps.
pub fn augmented(
    entry: usize,
    trace: Trace,
    settings: &Augment,
    size: &BatchSize,
    random: &mut Random,
) -> (Sample, Range<usize>) {
    let residues = trace.sequence.len();
    let lost = if random.random_bool(CROPPED_SHARE) {
        random.random::<f64>() * settings.crop
    } else {
        0.0
    };
    let length = ((residues as f64 * (1.0 - lost)) as usize).clamp(size.shortest, size.longest);
    let kept = random_window(&(0..residues), length, random);

    let mut coordinates = trace.coordinates[kept.clone()].to_vec();
    if !random.random_bool(INTACT_SHARE) {
        bend(&mut coordinates, settings.bend * random.random::<f32>(), random);
        shake(&mut coordinates, settings.noise * random.random::<f32>(), random);
    }

    let hidden = if random.random_bool(settings.hide_sequence) {
        1.0
    } else {
        settings.hide_residues * random.random::<f64>()
    };
    let sequence = trace.sequence[kept.clone()]
        .iter()
        .map(|&letter| if random.random_bool(hidden) { b'X' } else { letter });
    (Sample::new(entry, coordinates, sequence.collect()), kept)
}

/// Shears the structure smoothly, as helices and sheets shift between relatives. Each wave moves
/// residues across its own direction, which keeps volumes as they were.
pub fn bend(coordinates: &mut [Point], amplitude: f32, random: &mut Random) {
    for _ in 0..WAVES {
        let [along, any]: [Point; 2] = [random.sample(UnitSphere), random.sample(UnitSphere)];
        let across = [0, 1, 2].map(|axis| any[axis] - along[axis] * dot(along, any));
        let (frequency, phase) =
            (TAU / random.random_range(WAVELENGTHS), random.random_range(0.0..TAU));
        for point in coordinates.iter_mut() {
            let shift = amplitude * (dot(*point, along) * frequency + phase).sin();
            *point = [0, 1, 2].map(|axis| point[axis] + shift * across[axis]);
        }
    }
}

/// Adds Gaussian noise of this standard deviation to each coordinate.
pub fn shake(coordinates: &mut [Point], deviation: f32, random: &mut Random) {
    for value in coordinates.as_flattened_mut() {
        *value += deviation * random.sample::<f32, _>(StandardNormal);
    }
}

/// A uniformly random rotation, which this network ignores, then a flip of each axis by chance.
pub fn turn_and_flip(points: &mut [Point], flip: f64, random: &mut Random) {
    let [w, x, y, z]: [f32; 4] = std::array::from_fn(|_| random.sample(StandardNormal));
    let twice = 2.0 / (w * w + x * x + y * y + z * z);
    let rotation = [
        [1.0 - twice * (y * y + z * z), twice * (x * y - z * w), twice * (x * z + y * w)],
        [twice * (x * y + z * w), 1.0 - twice * (x * x + z * z), twice * (y * z - x * w)],
        [twice * (x * z - y * w), twice * (y * z + x * w), 1.0 - twice * (x * x + y * y)],
    ];
    let rows =
        rotation.map(|row| if random.random_bool(flip) { row.map(|value| -value) } else { row });
    for point in points {
        *point = rows.map(|row| row[0] * point[0] + row[1] * point[1] + row[2] * point[2]);
    }
}

/// Packs a piece of another chain against the sample, as a neighbouring domain would be.
pub fn dock(sample: &mut Sample, other: Trace, random: &mut Random) {
    let piece =
        random_window(&(0..other.sequence.len()), random.random_range(DOCKED_LENGTHS), random);
    let mut points = other.coordinates[piece.clone()].to_vec();
    turn_and_flip(&mut points, 0.0, random);
    let (offset, away): (_, Point) =
        (difference(centre(&sample.coordinates), centre(&points)), random.sample(UnitSphere));

    // How far the piece must slide from the sample's centre for each of its residues to be clear.
    let clearing = |point: &Point| {
        let slides = sample.coordinates.iter().map(|&fixed| {
            let gap = difference(difference(fixed, offset), *point);
            let along = dot(gap, away);
            along + (CONTACT.powi(2) - (dot(gap, gap) - along * along)).sqrt()
        });
        slides.fold(0.0, f32::max) // Residues that never come close give NaN, which `max` ignores.
    };
    let mut slides: Vec<_> = points.iter().map(clearing).collect();
    slides.sort_unstable_by(f32::total_cmp);
    let slide = slides[slides.len().saturating_sub(1 + CLASHES)];
    sample.coordinates.extend(
        points
            .iter()
            .map(|point| [0, 1, 2].map(|axis| point[axis] + offset[axis] + slide * away[axis])),
    );
    let is_hidden = sample.sequence.iter().all(|&letter| letter == b'X');
    sample
        .sequence
        .extend(other.sequence[piece].iter().map(|&letter| if is_hidden { b'X' } else { letter }));
}

fn centre(points: &[Point]) -> Point {
    [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32)
}

/// The sample's mirror image.
pub fn mirrored(sample: &Sample) -> Sample {
    Sample {
        coordinates: sample.coordinates.iter().map(|&[x, y, z]| [-x, y, z]).collect(),
        ..sample.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::random_stream;

    #[test]
    fn a_fifth_of_samples_keep_their_true_coordinates() {
        let coordinates = Vec::from_iter((0..40).map(|step| [3.8 * step as f32, 0.0, 0.0]));
        let trace = Trace { coordinates: &coordinates, sequence: &[b'A'; 40] };
        let (settings, size, random) =
            (Augment::default(), BatchSize::default(), &mut random_stream(0, 0));
        let samples = (0..1000).map(|_| augmented(0, trace, &settings, &size, random));
        let intact =
            samples.filter(|(sample, kept)| sample.coordinates == coordinates[kept.clone()]);
        assert!((150..250).contains(&intact.count()));
    }
}
