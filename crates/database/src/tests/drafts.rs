use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::{Sample, model, write};
use crate::{Addition, Cause, Database, Draft, Drafted, Form, Model, WriteLock};

fn lock(path: &Path) -> WriteLock {
    WriteLock::take(path, || panic!("nobody else writes it")).unwrap()
}

fn draft_path(path: &Path) -> PathBuf {
    path.with_extension("db.embedsim-partial")
}

/// A draft of the samples, and how many of them it had saved.
fn draft(lock: WriteLock, samples: &[Sample]) -> (Draft, usize) {
    let ((mut draft, saved), mut found) = (Draft::resume(lock, &model(), Form::Full).unwrap(), 0);
    for sample in samples {
        let entry = saved.find(&sample.chain).inspect(|_| found += 1);
        draft.push(entry.unwrap_or_else(|| Drafted::New(sample.pack().into()))).unwrap();
    }
    (draft, found)
}

fn samples(seeds: impl IntoIterator<Item = u64>) -> Vec<Sample> {
    seeds.into_iter().map(|seed| Sample::new(seed, 30)).collect()
}

#[test]
fn an_interrupted_draft_resumes_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.db");
    let large: Vec<_> = (0..16).map(|seed| Sample::new(seed, 50_000)).collect();
    drop(draft(lock(&path), &large[..15]));
    assert!(!path.exists());
    assert!(matches!(Database::open(draft_path(&path)).unwrap_err().cause, Cause::Incomplete));

    let (resumed, saved) = draft(lock(&path), &large);
    assert_eq!((saved, resumed.replace_destination().unwrap()), (14, 16));
    assert!(fs::read(&path).unwrap() == write(&large, 16));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn what_has_changed_or_is_damaged_since_is_not_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.db");
    let mut edited = samples(0..4);
    edited[1].chain.coordinates[5][0] += 1.0;
    let cases = [
        (edited, None, 3),
        (samples([3, 9, 0]), None, 2),
        (samples(0..3), None, 3),
        (samples(1..4), None, 3),
        (samples(0..4), Some(300), 3),
        (samples(0..4), Some(20), 0),
    ];
    for (wanted, damaged_byte, expected) in cases {
        draft(lock(&path), &samples(0..4)).0.save().unwrap();
        let mut bytes = fs::read(draft_path(&path)).unwrap();
        damaged_byte.into_iter().for_each(|at: usize| bytes[at] ^= 1);
        fs::write(draft_path(&path), bytes).unwrap();

        let (resumed, saved) = draft(lock(&path), &wanted);
        assert_eq!((saved, resumed.replace_destination().unwrap()), (expected, wanted.len()));
        assert!(fs::read(&path).unwrap() == write(&wanted, 9));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
    for (model, form) in [(Model { id: [1; 16], ..model() }, Form::Full), (model(), Form::Compact)]
    {
        draft(lock(&path), &samples(0..4)).0.save().unwrap();
        let (_, saved) = Draft::resume(lock(&path), &model, form).unwrap();
        assert_eq!((saved.count(), saved.dropped), (0, 4));
    }
}

#[test]
fn a_reader_keeps_what_it_opened_and_an_unfinished_addition_is_discarded() {
    let folder = tempfile::tempdir().unwrap();
    let (path, all) = (folder.path().join("my.db"), samples(0..4));
    fs::write(&path, [write(&all[..2], 2), vec![7; 9000]].concat()).unwrap();
    let reader = Database::open(&path).unwrap();

    let held = lock(&path);
    let addition = Addition::open(&held).unwrap();
    addition.commit(draft(held, &all[2..]).0, |name, _| panic!("{name} is new")).unwrap();
    assert!(fs::read(&path).unwrap() == write(&all, 2));
    draft(lock(&path), &all[3..]).0.replace_destination().unwrap();

    reader.verify().unwrap();
    assert_eq!((reader.len(), reader.name(1).unwrap()), (2, &*all[1].chain.name));
}

#[test]
fn a_second_writer_waits_even_through_a_link_and_permissions_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let [path, link] = ["my.db", "link.db"].map(|name| folder.path().join(name));
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
    symlink("my.db", &link).unwrap();

    let mut first = Some(draft(lock(&path), &samples(0..2)).0);
    let finish_first = || _ = first.take().map(|first| first.replace_destination().unwrap());
    let second = WriteLock::take(&link, finish_first).unwrap();
    assert_eq!(Database::open(&path).unwrap().len(), 2);
    draft(second, &samples(0..3)).0.replace_destination().unwrap();
    assert_eq!(Database::open(&path).unwrap().len(), 3);
    assert!(link.is_symlink() && path.metadata().unwrap().permissions().mode() & 0o777 == 0o440);
}
