use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

fn random_vector(rng: &mut StdRng) -> ResidueVector {
    let raw: [f32; 32] = std::array::from_fn(|_| rng.random_range(-1.0..1.0f32).powi(5));
    let norm = raw.iter().map(|value| value * value).sum::<f32>().sqrt();
    raw.map(|value| (value / norm * 127.0).round() as i8)
}

/// Runs of the query with gaps of all sizes between them, so that gaps cross several lanes.
fn relative(rng: &mut StdRng, query: &[ResidueVector], length: usize) -> Vec<ResidueVector> {
    let mut position = 0;
    let next = |_| {
        position += if rng.random_bool(0.06) { rng.random_range(0..=query.len() / 2) } else { 0 };
        if query.is_empty() || rng.random_bool(0.2) {
            return random_vector(rng);
        }
        position += 1;
        query[position % query.len()]
    };
    (0..length).map(next).collect()
}

/// Gotoh's recurrence, cell by cell.
fn plain_table(query: &[ResidueVector], target: &[ResidueVector], costs: Costs) -> Vec<Vec<i32>> {
    let impossible = i32::MIN / 2;
    let mut scores = vec![vec![0; query.len() + 1]; target.len() + 1];
    let mut down = vec![impossible; query.len() + 1];
    for row in 1..=target.len() {
        let mut along = impossible;
        for column in 1..=query.len() {
            down[column] = (down[column] - costs.extend).max(scores[row - 1][column] - costs.open);
            along = (along - costs.extend).max(scores[row][column - 1] - costs.open);
            let paired = scores[row - 1][column - 1] + dot(&query[column - 1], &target[row - 1])
                - costs.shift;
            scores[row][column] = paired.max(down[column]).max(along).max(0);
        }
    }
    scores
}

/// What an alignment scores by definition.
fn rescore(
    alignment: &Alignment,
    query: &[ResidueVector],
    target: &[ResidueVector],
    costs: Costs,
) -> i32 {
    let gap = |length: usize| {
        if length == 0 { 0 } else { costs.open + (length as i32 - 1) * costs.extend }
    };
    let pairs = alignment.pairs();
    let matched: i32 = pairs.iter().map(|&(i, j)| dot(&query[i], &target[j]) - costs.shift).sum();
    let gaps: i32 =
        pairs.array_windows().map(|[a, b]| gap(b.0 - a.0 - 1) + gap(b.1 - a.1 - 1)).sum();
    matched - gaps
}

fn check_against_plain(query: &[ResidueVector], targets: &[Vec<ResidueVector>], costs: Costs) {
    let levels = embedsim_simd::all_levels();
    let mut aligners: Vec<_> =
        levels.into_iter().map(|level| Aligner::at(level, query, costs)).collect();
    for target in targets {
        let plain = plain_table(query, target, costs);
        let best = plain.iter().flatten().max();
        let expected = aligners[0].align(target).unwrap();
        assert_eq!(Some(&rescore(&expected.alignment, query, target, costs)), best);
        assert_eq!(expected.score, *best.unwrap() as f32 / UNIT);
        for aligner in &mut aligners {
            assert_eq!(aligner.align(target).unwrap(), expected);
            for (row, scores) in plain.iter().enumerate() {
                assert!(
                    (0..scores.len())
                        .all(|column| aligner.table.score(row, column) == scores[column])
                );
            }
        }
    }
}

#[test]
fn every_level_fills_the_plain_table_and_traces_an_optimal_alignment() {
    let mut rng = StdRng::seed_from_u64(1);
    let scorings =
        [(0.3, 0.6, 0.06), (0.0, 0.0, 0.0), (0.6, 0.1, 0.1), (0.9, 0.05, 0.0), (1.0, 8.0, 0.5)];
    for length in [0, 1, 2, 15, 16, 17, 31, 32, 33, 70, 150] {
        let query: Vec<_> = (0..length).map(|_| random_vector(&mut rng)).collect();
        let targets = [40, 0, 1, 17, 120].map(|length| relative(&mut rng, &query, length));
        for (shift, gap_open, gap_extend) in scorings {
            let costs = Costs::new(Scoring { shift, gap_open, gap_extend }).unwrap();
            check_against_plain(&query, &targets, costs);
        }
    }
}

/// Products of bytes are summed in 16 bits on some processors. A compact database's vectors can be
/// over-long, as the last of these are.
#[test]
fn vectors_that_crowd_into_two_components_give_the_plain_table() {
    let crowded = |[x, y]: [i8; 2]| -> ResidueVector {
        let rest = (127f32.powi(2) - f32::from(x).hypot(y.into()).powi(2)).max(0.0).sqrt();
        std::array::from_fn(|index| *[x, y, 0, 0, rest as i8].get(index).unwrap_or(&0))
    };
    let even = |sign: i8| [22 * sign; 32];
    let pairs = (60..=100).flat_map(|x| [[x, x], [-x, -x], [x, -x]]).chain([[127, 0], [0, -127]]);
    let all: Vec<_> = pairs.map(crowded).chain([even(1), even(-1)]).collect();
    for (shift, gap_extend) in [(0.0, 0.5), (0.3, 0.03), (1.0, 0.0)] {
        let costs = Costs::new(Scoring { shift, gap_open: 0.5, gap_extend }).unwrap();
        for vector in &all {
            check_against_plain(&[*vector; 2], std::slice::from_ref(&all), costs);
        }
    }
}

#[test]
fn the_first_residue_of_a_gap_costs_the_opening() {
    let axis = |index: usize| std::array::from_fn(|other| if other == index { 127 } else { 0 });
    let query: Vec<ResidueVector> = (0..12).map(axis).collect();
    let target = [&query[..4], &query[7..]].concat();
    let found = Aligner::new(&query, Scoring::default()).unwrap().align(&target).unwrap();
    assert_eq!(found.alignment.cigar(), "4M3I5M");
    assert!((found.score - (9.0 * 0.7 - 0.35 - 2.0 * 0.03)).abs() < 1e-3);
    let rated = Scoring::default().rate(&query, &target, found.alignment);
    assert!((rated.score - found.score).abs() < 1e-3);
}

#[test]
fn fifty_thousand_residues_align_with_a_short_chain_but_not_with_as_many() {
    let chain = vec![random_vector(&mut StdRng::seed_from_u64(2)); 50_000];
    let scoring = Scoring { shift: 0.0, gap_open: 8.0, gap_extend: 0.5 };
    let mut aligner = Aligner::new(&chain, scoring).unwrap();
    let expected = (20 * dot(&chain[0], &chain[0])) as f32 / UNIT;
    assert_eq!(aligner.align(&chain[..20]).unwrap().score, expected);
    assert_eq!(aligner.align(&chain), Err(AlignError::TooLong { query: 50_000, target: 50_000 }));
}

#[test]
fn costs_out_of_range_are_refused() {
    for (shift, gap_open, gap_extend) in
        [(f32::NAN, 0.6, 0.1), (0.3, -0.6, 0.0), (0.3, 0.1, 0.2), (0.3, 9.0, 0.1)]
    {
        let aligner = Aligner::new(&[], Scoring { shift, gap_open, gap_extend });
        assert_eq!(aligner.err(), Some(AlignError::BadScoring));
    }
}
