//! The paper's views: large and small subgraphs of one chain, each turned, flipped and shaken.

use embedsim_encoder::{Point, Trace};
use embedsim_structure::squared_distance;
use rand::Rng;

use super::augment::{bend, shake, turn_and_flip};
use super::{Random, Sample, random_window};
use crate::recipe::{BatchSize, Views};

/// Global views of each chain.
pub const GLOBAL_VIEWS: usize = 2;

/// The global views, then the local ones, of which the first two are of one subgraph.
pub fn views(
    entry: usize,
    trace: Trace,
    settings: &Views,
    size: &BatchSize,
    random: &mut Random,
) -> Vec<Sample> {
    // A very long chain's views all come from one stretch of it, so that they still overlap.
    let stretch = random_window(&(0..trace.sequence.len()), size.longest, random);
    let trace = Trace {
        coordinates: &trace.coordinates[stretch.clone()],
        sequence: &trace.sequence[stretch],
    };
    let mut kept = Vec::new();
    let mut view = |index: usize| {
        if index != GLOBAL_VIEWS + 1 {
            let [least, most] = if index < GLOBAL_VIEWS { settings.global } else { settings.local };
            let count = (trace.sequence.len() as f64 * random.random_range(least..=most)) as usize;
            kept = subgraph(
                trace.coordinates,
                count.max(size.shortest),
                random.random_bool(settings.spatial),
                random,
            );
        }
        augmented(entry, trace, &kept, settings, random)
    };
    (0..GLOBAL_VIEWS + settings.locals).map(&mut view).collect()
}

/// Two augmentations of one stretch of a chain, neither of them flipped.
pub fn twins(
    entry: usize,
    trace: Trace,
    settings: &Views,
    size: &BatchSize,
    random: &mut Random,
) -> [Sample; 2] {
    let kept: Vec<_> = random_window(&(0..trace.sequence.len()), size.longest, random).collect();
    let settings = Views { flip: 0.0, ..settings.clone() };
    [(); 2].map(|()| augmented(entry, trace, &kept, &settings, random))
}

fn augmented(
    entry: usize,
    trace: Trace,
    kept: &[usize],
    settings: &Views,
    random: &mut Random,
) -> Sample {
    let mut coordinates: Vec<_> = kept.iter().map(|&residue| trace.coordinates[residue]).collect();
    turn_and_flip(&mut coordinates, settings.flip, random);
    bend(&mut coordinates, settings.bend, random);
    shake(&mut coordinates, settings.noise * random.random::<f32>(), random);
    let letter =
        |&residue: &usize| if settings.hide_sequence { b'X' } else { trace.sequence[residue] };
    Sample::new(entry, coordinates, kept.iter().map(letter).collect())
}

/// `count` residues in chain order: those nearest to a random one, or a random run.
fn subgraph(points: &[Point], count: usize, is_spatial: bool, random: &mut Random) -> Vec<usize> {
    if !is_spatial {
        return random_window(&(0..points.len()), count, random).collect();
    }
    let centre = points[random.random_range(0..points.len())];
    let mut residues: Vec<_> = (0..points.len()).collect();
    residues.sort_by_cached_key(|&residue| squared_distance(points[residue], centre).to_bits());
    residues.truncate(count);
    residues.sort_unstable();
    residues
}

#[cfg(test)]
mod tests {
    use embedsim_align::superpose;

    use super::*;
    use crate::batch::random_stream;

    fn helix() -> Vec<Point> {
        (0..200)
            .map(|step| step as f32)
            .map(|step| [2.3 * (step * 1.75).cos(), 2.3 * (step * 1.75).sin(), 1.5 * step])
            .collect()
    }

    #[test]
    fn turning_keeps_the_shape_and_three_flips_mirror_it() {
        for (flip, is_mirrored) in [(0.0, false), (1.0, true)] {
            let mut moved = helix();
            turn_and_flip(&mut moved, flip, &mut random_stream(1, 1));
            assert_ne!(moved, helix());
            let expected: Vec<_> =
                helix().iter().map(|&[x, y, z]| [if is_mirrored { -x } else { x }, y, z]).collect();
            assert!(superpose(&expected[..20], &moved[..20]).rmsd < 1e-2);
        }
    }

    #[test]
    fn a_neighbourhood_takes_both_strands_of_a_hairpin() {
        let hairpin: Vec<_> = (0..200)
            .map(|step: i32| [(2 * step - 199).abs() as f32 * 1.7, (step / 100) as f32 * 4.8, 0.0])
            .collect();
        let kept = subgraph(&hairpin, 30, true, &mut random_stream(2, 1));
        assert!(kept.len() == 30 && kept.is_sorted() && kept[0] < 100 && kept[29] >= 100);
    }

    #[test]
    fn the_first_two_local_views_are_one_subgraph() {
        let settings = Views { locals: 3, noise: 0.1, ..Views::default() };
        let trace = Trace { coordinates: &helix(), sequence: &[b'L'; 200] };
        let views = views(0, trace, &settings, &BatchSize::default(), &mut random_stream(3, 1));
        let lengths: Vec<_> = views.iter().map(|view| view.sequence.len()).collect();
        assert!(
            lengths.len() == 5
                && lengths[..2].iter().all(|&length| length >= 120)
                && lengths[2..].iter().all(|&length| length <= 100)
        );
        assert!(
            (1e-4..0.3).contains(&superpose(&views[2].coordinates, &views[3].coordinates).rmsd)
        );
        assert!(views.iter().flat_map(|view| &view.sequence).all(|&letter| letter == b'X'));
    }
}
