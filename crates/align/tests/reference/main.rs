//! Compares `tm_align` with Debian's `TMalign` on the structures of `theseus-examples`.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::process::Command;

use embedsim_align::{Point, tm_align};
use flate2::read::GzDecoder;

const EXAMPLES: &str = "/usr/share/doc/theseus/examples";

/// Copies the C-alphas of six members of a family to `folder`, so that both programs read the same.
fn traces(family: &str, folder: &Path) -> Vec<(PathBuf, Vec<Point>)> {
    let entries = fs::read_dir(Path::new(EXAMPLES).join(family)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(".pdb.gz"));
    paths.sort();
    let copy = |path: &PathBuf| {
        let text = read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap();
        let is_alpha = |line: &&str| line.starts_with("ATOM") && &line[12..17] == " CA  ";
        let lines: Vec<_> = text.lines().filter(is_alpha).collect();
        let copy = folder.join(path.file_stem().unwrap());
        fs::write(&copy, lines.join("\n") + "\n").unwrap();
        let point =
            |line: &&str| [30, 38, 46].map(|start| line[start..][..8].trim().parse().unwrap());
        (copy, lines.iter().map(point).collect())
    };
    paths.iter().step_by(paths.len() / 6).take(6).map(copy).collect()
}

fn reference_scores(query: &Path, target: &Path) -> Vec<f32> {
    let output = Command::new("TMalign").args([query, target]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let scores = text.lines().filter_map(|line| line.strip_prefix("TM-score= "));
    scores.map(|rest| rest.split(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
#[ignore = "needs tm-align and theseus-examples"]
fn scores_match_tmalign() {
    let folder = tempfile::tempdir().unwrap();
    let chains =
        ["cytochromes", "ldh", "trypsins"].map(|family| traces(family, folder.path())).concat();
    let mut differences = Vec::new();
    for (index, (query_path, query)) in chains.iter().enumerate() {
        for (target_path, target) in &chains[..index] {
            let found = tm_align(query, target, None).unwrap();
            let scores = [found.by_query.score, found.by_target.score];
            for (ours, theirs) in scores.into_iter().zip(reference_scores(query_path, target_path))
            {
                assert!(
                    theirs < 0.5 || (ours - theirs).abs() < 0.005,
                    "{query_path:?} {target_path:?}: {ours} {theirs}"
                );
                differences.push((ours - theirs).abs());
            }
        }
    }
    assert_eq!(differences.len(), 18 * 17);
    let mean = differences.iter().sum::<f32>() / differences.len() as f32;
    // Two pairs in three are unrelated, and there two searches end furthest apart.
    assert!(mean < 0.015, "{mean}");
}
