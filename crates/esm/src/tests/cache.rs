use std::fs;
use std::io::Write;
use std::sync::Mutex;

use super::*;
use crate::mean_features_cached;

const RECORD_BYTES: usize = 28 + 4 * WIDTH;

/// Checks the features and the progress reports, and returns how many sequences were computed.
#[track_caller]
fn computed(model: &Esm, cache: &Path, sequences: &[impl AsRef<[u8]>]) -> usize {
    let reports = Mutex::new(Vec::new());
    let report = |done, total| reports.lock().unwrap().push((done, total));
    let features = mean_features_cached(model, cache, sequences, report).unwrap();
    let expected = sequences.iter().map(|sequence| model.mean_features(sequence.as_ref()).unwrap());
    assert_eq!(features, expected.collect::<Vec<_>>());
    let reports = reports.into_inner().unwrap();
    let total = reports[0].1;
    assert_eq!(reports, (0..=total).map(|done| (done, total)).collect::<Vec<_>>());
    total
}

#[test]
fn computes_each_distinct_sequence_once_for_each_model() {
    let (model, folder) = (tiny_model(1), tempfile::tempdir().unwrap());
    let cache = folder.path().join("new/features");
    assert_eq!(computed(&model, &cache, &["MKV", "ACD", "mkv", "MKV"]), 2);
    assert_eq!(computed(&model, &cache, &["WW", "ACD", "MKV"]), 1);
    assert_eq!(computed(&tiny_model(2), &cache, &["MKV"]), 1);
    assert_eq!(computed(&model, &cache, &["MKV", "WW"]), 0);
}

#[test]
fn resumes_from_a_file_cut_or_damaged_anywhere() {
    let (model, folder) = (tiny_model(1), tempfile::tempdir().unwrap());
    let (cache, sequences) = (folder.path().join("features"), ["MKV", "ACD"]);
    computed(&model, &cache, &sequences);
    let whole = fs::read(&cache).unwrap();
    for place in 0..whole.len() {
        let lost = (whole.len() - place).div_ceil(RECORD_BYTES);
        fs::write(&cache, &whole[..place]).unwrap();
        assert_eq!(computed(&model, &cache, &sequences), lost.min(2));
        assert_eq!(fs::read(&cache).unwrap().len(), whole.len());
        if lost <= 2 {
            let mut damaged = whole.clone();
            damaged[place] ^= 0x41;
            fs::write(&cache, damaged).unwrap();
            assert_eq!(computed(&model, &cache, &sequences), lost);
        }
    }
}

#[test]
fn outlasts_another_writer_that_dies_in_a_record() {
    let (model, folder) = (tiny_model(1), tempfile::tempdir().unwrap());
    let (cache, sequences) = (folder.path().join("features"), ["MKV", "ACD", "WW"]);
    let tear = |_, _| fs::File::options().append(true).open(&cache).unwrap().write_all(&[9; 40]);
    mean_features_cached(&model, &cache, &sequences, |done, total| tear(done, total).unwrap())
        .unwrap();
    assert_eq!(computed(&model, &cache, &sequences), 0);
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let (model, folder) = (tiny_model(1), tempfile::tempdir().unwrap());
    let cache = folder.path().join("features");
    let sequences: Vec<_> = (1..=120).map(sequence).collect();
    // The lock belongs to an open file, so these threads contend as processes would.
    std::thread::scope(|scope| {
        for part in sequences.chunks(30) {
            scope.spawn(|| assert_eq!(computed(&model, &cache, part), 30));
        }
    });
    assert_eq!(computed(&model, &cache, &sequences), 0);
}

#[test]
fn refuses_an_empty_sequence_and_leaves_other_files_alone() {
    let (model, folder) = (tiny_model(1), tempfile::tempdir().unwrap());
    let path = folder.path().join("notes.txt");
    assert_fails_with(mean_features_cached(&model, &path, &["M", ""], |_, _| ()), "empty");
    assert!(!path.exists());
    fs::write(&path, "notes").unwrap();
    assert_fails_with(
        mean_features_cached(&model, &path, &["M"], |_, _| ()),
        "not a feature cache",
    );
    assert_eq!(fs::read(&path).unwrap(), b"notes");
}
