//! Entries have Foldseek's names, and no two share one.

use std::collections::{BTreeMap, BTreeSet};

use rand::prelude::*;

use crate::fixtures::*;

/// The names from `files`, each with one chain, or two if it is called `two.*`.
fn names(files: &[&str]) -> Vec<String> {
    let folder = Folder::new();
    for file in files {
        let second = if file.starts_with("two.") { peptide('B') } else { String::new() };
        folder.write(file, peptide('A') + &second);
    }
    folder.read(files).chains.into_iter().map(|chain| chain.name).collect()
}

#[test]
fn names_lose_compression_and_one_extension() {
    assert_eq!(
        names(&["a.pdb.gz", "b.v1.cif.zst", "c_.gz", "d", "two.ent"]),
        ["a", "b.v1", "c_", "d", "two_A", "two_B"]
    );
}

#[test]
fn clashes_keep_the_extension_or_the_folders() {
    assert_eq!(names(&["a.pdb", "a.cif"]), ["a.pdb", "a.cif"]);
    assert_eq!(names(&["p/q/a.pdb", "r/q/a.pdb"]), ["p_q_a", "r_q_a"]);
    assert_eq!(names(&["p/a.pdb", "q/a.pdb", "p_a.pdb"]), ["p_a~2", "q_a", "p_a"]);
    assert_eq!(names(&["two.pdb", "two_A.pdb"]), ["two.pdb_A", "two_B", "two_A"]);
}

#[test]
fn one_path_twice_in_an_archive_is_two_entries() {
    let folder = Folder::new();
    folder.write("set.tar", tar(&[("a.pdb", peptide('A').as_bytes()); 2]));
    assert_eq!(folder.read(&["set.tar"]).names(), ["a", "a~2"]);
}

#[test]
fn one_input_twice_is_read_once() {
    let folder = Folder::new();
    folder.write("in/x.pdb", peptide('A') + &peptide('B'));
    let specs = ["in/x.pdb:B", "in", "in/../in/x.pdb", "in/x.pdb:A:1-3", "in/x.pdb:A:1-3"];
    assert_eq!(folder.read(&specs).names(), ["x_B", "x_A", "x_A_1-3"]);
}

#[cfg(unix)]
#[test]
fn control_characters_are_escaped() {
    assert_eq!(names(&["a\tb\n.pdb"]), [r"a\tb\n"]);
}

#[test]
fn names_are_unique_whatever_the_order() {
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..100 {
        let mut part = |parts: &[&'static str]| *parts.choose(&mut rng).unwrap();
        let file = |_| {
            [
                part(&["", "x/", "y/x/"]),
                "x",
                part(&["", "_A", "_x", ".pdb", "~2"]),
                part(&["", "_A"]),
                part(&[".pdb", ".cif", ".pdb.gz"]),
            ]
            .concat()
        };
        let files: BTreeSet<_> = (0..8).map(file).collect();
        let folder = Folder::new();
        for file in &files {
            let second = if rng.random() { peptide('B') } else { String::new() };
            folder.write(file, peptide('A') + &second);
        }
        let mut specs: Vec<_> = files.iter().map(String::as_str).collect();
        let mut by_name = || {
            specs.shuffle(&mut rng);
            let chains = folder.read(&specs).chains;
            let count = chains.len();
            let named: BTreeMap<_, _> =
                chains.into_iter().map(|c| (c.name, (c.file, c.id))).collect();
            assert_eq!(named.len(), count, "{files:?}");
            named
        };
        assert_eq!(by_name(), by_name());
    }
}
