//! Changes that leave a protein what it is, so that the network cannot learn entries by heart.

use std::f32::consts::TAU;

use embedsim_encoder::{Point, Trace};
use rand::Rng;
use rand_distr::{StandardNormal, UnitSphere};

use super::{Random, Sample, random_window};
use crate::recipe::{Augment, BatchSize};

/// The share of samples that are cropped.
const CROPPED_SHARE: f64 = 0.5;
/// Bending sums this many waves, each this long, in Å: about the size of a domain.
const WAVES: usize = 3;
const WAVELENGTHS: std::ops::Range<f32> = 35.0..80.0;

/// A copy of an entry that is cropped, bent, shaken, and has part of its sequence hidden.
pub fn augmented(
    entry: usize,
    trace: Trace,
    settings: &Augment,
    size: &BatchSize,
    random: &mut Random,
) -> Sample {
    let residues = trace.sequence.len();
    let lost = if random.random_bool(CROPPED_SHARE) {
        random.random::<f64>() * settings.crop
    } else {
        0.0
    };
    let length = ((residues as f64 * (1.0 - lost)) as usize).clamp(size.shortest, size.longest);
    let kept = random_window(&(0..residues), length, random);

    let mut coordinates = trace.coordinates[kept.clone()].to_vec();
    bend(&mut coordinates, settings.bend * random.random::<f32>(), random);
    shake(&mut coordinates, settings.noise * random.random::<f32>(), random);

    let hidden = if random.random_bool(settings.hide_sequence) {
        1.0
    } else {
        settings.hide_residues * random.random::<f64>()
    };
    let sequence = trace.sequence[kept.clone()]
        .iter()
        .map(|&letter| if random.random_bool(hidden) { b'X' } else { letter });
    Sample { entry, sequence: sequence.collect(), kept, coordinates }
}

/// Shears the structure smoothly, as helices and sheets shift between relatives. Each wave moves
/// residues across its own direction, which keeps volumes as they were.
fn bend(coordinates: &mut [Point], amplitude: f32, random: &mut Random) {
    let dot = |left: Point, right: Point| (0..3).map(|axis| left[axis] * right[axis]).sum::<f32>();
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
fn shake(coordinates: &mut [Point], deviation: f32, random: &mut Random) {
    for value in coordinates.as_flattened_mut() {
        *value += deviation * random.sample::<f32, _>(StandardNormal);
    }
}

/// The sample's mirror image.
pub fn mirrored(sample: &Sample) -> Sample {
    Sample {
        coordinates: sample.coordinates.iter().map(|&[x, y, z]| [-x, y, z]).collect(),
        ..sample.clone()
    }
}
