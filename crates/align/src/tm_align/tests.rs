use super::*;
use crate::climb::Scale;
use crate::d0;
use crate::fixtures::{
    assert_proper, jittered, mirrored, moved, plain_climb, random_chain, random_transform, relative,
};

/// Related and unrelated pairs of many sizes.
fn pairs() -> impl Iterator<Item = (Vec<Point>, Vec<Point>)> {
    (0..).zip([(4, 4), (5, 40), (17, 16), (33, 90), (70, 70)]).flat_map(
        |(seed, (first, second))| {
            let query = random_chain(seed, first);
            let related = moved(&relative(seed, &query).0, &random_transform(seed, 300.0));
            [(query.clone(), related), (query, random_chain(seed + 100, second))]
        },
    )
}

#[test]
fn scores_follow_from_the_alignment_and_transforms() {
    for (query, target) in pairs() {
        let found = tm_align(&query, &target, None).unwrap();
        for (TmScore { score, transform }, length) in
            [(found.by_query, query.len()), (found.by_target, target.len())]
        {
            let d0 = if length > 21 { 1.24 * (length as f64 - 15.0).cbrt() - 1.8 } else { 0.5 };
            let squares = found
                .alignment
                .pairs()
                .iter()
                .map(|&(i, j)| squared_distance(query[i], transform.apply(target[j])));
            let sum: f64 = squares.map(|square| 1.0 / (1.0 + square / (d0 * d0))).sum();
            assert!((sum / length as f64 - f64::from(score)).abs() < 1e-5);
            assert!(score > 0.0 && score <= 1.0);
            assert_proper(&transform);
        }
    }
}

#[test]
fn exchanging_the_chains_exchanges_the_result() {
    for (query, target) in pairs() {
        let (there, back) =
            (tm_align(&query, &target, None).unwrap(), tm_align(&target, &query, None).unwrap());
        assert_eq!(there.alignment, back.alignment.swapped());
        assert!((there.by_query.score - back.by_target.score).abs() < 1e-4);
    }
}

#[test]
fn finds_a_planted_alignment_wherever_the_target_lies() {
    let query = random_chain(20, 120);
    let (target, planted) = relative(21, &query);
    let expected = tm_score(&query, &target, &planted, query.len()).score;
    for seed in 0..4 {
        let found =
            tm_align(&query, &moved(&target, &random_transform(seed, 3000.0)), None).unwrap();
        assert_eq!(found.alignment, planted);
        assert!((found.by_query.score - expected).abs() < 1e-4);
    }
}

#[test]
fn every_level_finds_the_planted_alignment() {
    let query = random_chain(22, 90);
    let (target, planted) = relative(23, &query);
    let target = moved(&target, &random_transform(24, 5.0));
    for level in embedsim_simd::all_levels() {
        assert_eq!(
            dispatch!(level, simd => search(simd, &target, &query, None)),
            planted.swapped()
        );
    }
}

#[test]
fn a_chain_matches_itself_but_not_its_mirror_image() {
    let chain = random_chain(25, 120);
    let same = tm_align(&chain, &chain, None).unwrap();
    assert_eq!((same.alignment.cigar().as_str(), same.by_query.score), ("120M", 1.0));
    assert!(tm_align(&chain, &mirrored(&chain), None).unwrap().by_query.score < 0.5);
}

#[test]
fn an_extra_start_leads_to_a_likeness_that_no_fragment_shows() {
    // Only every third point of the target is in place, and all lie too far apart to guide a fit.
    let query = jittered(26, &random_chain(26, 150), 900.0);
    let decoys = jittered(27, &random_chain(28, 300), 900.0);
    let target: Vec<Point> = query
        .iter()
        .zip(decoys.chunks(2))
        .flat_map(|(&point, decoys)| [point, decoys[0], decoys[1]])
        .collect();
    let target = moved(&target, &random_transform(35, 50.0));
    let planted = Alignment::new((0..150).map(|index| (index, 3 * index)).collect());
    let hint = Alignment::new(planted.pairs()[5..12].to_vec());
    assert_ne!(tm_align(&query, &target, None).unwrap().alignment, planted);
    assert_eq!(tm_align(&query, &target, Some(&hint)).unwrap().alignment, planted);
    assert_eq!(
        tm_align(&target, &query, Some(&hint.swapped())).unwrap().alignment,
        planted.swapped()
    );
    assert_eq!(
        tm_align(&query, &target, Some(&Alignment::default())),
        tm_align(&query, &target, None)
    );
}

#[test]
fn the_score_of_a_hinged_chain_is_that_of_an_exhaustive_search() {
    let query = random_chain(29, 70);
    let mut target = jittered(30, &query, 1.0);
    for (seed, part) in [(31, 0..20), (32, 50..70)] {
        let turned = moved(&target[part.clone()], &random_transform(seed, 8.0));
        target[part].copy_from_slice(&turned);
    }
    let alignment = Alignment::new((0..70).map(|index| (index, index)).collect());
    let climbs = (0..66)
        .map(|start| plain_climb(&query, &target, start..start + 5, Scale::uncut(d0(70)), 30));
    let best = climbs.fold(0.0, f64::max) / 70.0;
    assert!((f64::from(tm_score(&query, &target, &alignment, 70).score) - best).abs() < 1e-4);
    assert_eq!(tm_score(&query, &query, &alignment, 10).score, 1.0);
    assert_eq!(tm_score(&query, &target, &Alignment::default(), 70).score, 0.0);
}

#[test]
fn collapsed_and_straight_chains_get_proper_transforms() {
    let line: Vec<Point> = (0..30).map(|step| [0.0, step as f32 * 3.8, 0.0]).collect();
    for chain in [line, vec![[1.0; 3]; 30]] {
        assert!(tm_align(&chain, &chain, None).unwrap().by_query.score > 0.999);
        assert_proper(&tm_align(&chain, &random_chain(33, 40), None).unwrap().by_query.transform);
    }
}

#[test]
fn unusable_chains_get_a_reason() {
    let mut chain = random_chain(34, 10);
    let reason =
        |query: &[Point], target: &[Point]| tm_align(query, target, None).unwrap_err().to_string();
    assert_eq!(
        reason(&chain, &chain[..3]),
        "the target is too short to score: it has 3 of the 4 residues needed"
    );
    assert!(TmAlignment::score(&[], &chain, Alignment::default()).is_err());
    let long = vec![[0.0; 3]; 30_000];
    assert!(reason(&long, &long).starts_with("chains of 30000 and 30000 residues"));
    chain[6][1] = f32::NAN;
    assert_eq!(reason(&chain, &long), "residue 7 of the query has an impossible coordinate");
}
