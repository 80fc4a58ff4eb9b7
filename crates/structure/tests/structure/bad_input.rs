//! Bad files get an error that says where and why, and never a panic.

use embedsim_structure::{Cause, Models, OutputFormat, Structure, limits, read_chains};
use rand::prelude::*;

use crate::fixtures::*;
use crate::{binary_cif, mmcif};

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, line: Option<usize>, words: &str) {
    let error = try_read(content, Models::First).unwrap_err();
    assert!(error.file.ends_with("x.pdb"));
    assert_eq!(error.line, line, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn files_without_protein_say_what_they_are() {
    assert_refused("", None, "empty");
    assert_refused(gzip(" \n"), None, "empty");
    assert_refused("<html>404</html>", None, "not a structure");
    assert_refused("FCMP\0\0", None, "Foldcomp files are not supported");
    assert_refused("data_x\n_cell.length_a 1\n", None, "no atom coordinates");
    assert_refused(hetatm(" O   HOH A   1", 0.0), None, "no protein");
    assert_refused(trace('A', 1, "ALA GLY"), None, "no protein");
}

#[test]
fn truncation_is_noticed() {
    let pdb = trace('A', 1, "ALA GLY SER LYS");
    let last_line = pdb.len() - pdb.len() / 4;
    for end in last_line + 1..pdb.len() - 1 {
        assert_refused(&pdb[..end], Some(4), "truncated");
    }
    assert_refused(cif_peptide() + "ATOM CA LYS A 4", Some(14), "truncated");
    assert_refused(cif_peptide() + "_struct.title\n;cut", Some(15), "truncated");
    for bytes in [gzip(&pdb), zstd(&pdb), binary_cif::document(3)] {
        for end in 12..bytes.len() {
            assert_refused(&bytes[..end], None, "truncated");
        }
    }
}

#[test]
fn bad_values_are_named_with_their_line() {
    assert_refused(peptide('A').replace("7.600", "  nan"), Some(2), "not a finite number");
    assert_refused(peptide('A').replace("   7.600", "********"), Some(2), "'********'");
    assert_refused(peptide('A').replace("A   3", "A   ?"), Some(3), "residue number '?'");
    assert_refused(cif_peptide().replace("7.6", "-inf"), Some(12), "not a finite number");
    assert_refused(cif_peptide().replace("7.6", "?"), Some(12), "not a finite number");
    assert_refused(cif_peptide().replace("7.6", "1e30"), Some(12), "beyond the limit");
    assert_refused(cif_peptide().replace("Cartn_y", "other"), Some(11), "no Cartn_y");
    assert_refused(cif_peptide().replace("GLY", "'GLY"), Some(12), "quotation mark");
}

#[test]
fn shifted_columns_are_refused_rather_than_dropped() {
    for shifted in [" ATOM ", "ATOM\t", "ATOM\u{a0}", "ATOM  \u{a0}"] {
        let line = trace('A', 4, "LYS").replace("ATOM ", shifted);
        assert_refused(peptide('A') + &line, Some(4), "shifts the atom's columns");
    }
}

#[test]
fn chain_length_is_limited() {
    let chain = |length| -> String {
        let rows: String = (0..length).map(|i| format!("ATOM CA GLY A {i} 0 0 0\n")).collect();
        CIF_HEADING.to_owned() + &rows
    };
    assert_eq!(read(chain(limits::MAX_RESIDUES))[0].len(), limits::MAX_RESIDUES);
    assert_refused(chain(limits::MAX_RESIDUES + 1), Some(100_011), "chain A is longer");
}

#[test]
fn file_size_is_limited() {
    let folder = Folder::new();
    let sparse = std::fs::File::create(folder.path("huge.pdb")).unwrap();
    sparse.set_len(limits::MAX_FILE_BYTES as u64 + 1).unwrap();
    assert_eq!(folder.read(&["huge.pdb"]).failures[0].cause, Cause::FileTooLarge);
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut StdRng) {
    let start = rng.random_range(0..bytes.len());
    let end = bytes.len().min(start + rng.random_range(1..40));
    match rng.random_range(0..8) {
        0 => bytes.truncate(end),
        1 if end - start < bytes.len() => drop(bytes.drain(start..end)),
        2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        3..=5 => bytes[start] = *b" \n\r\t;'\"#_.?-09eA".choose(rng).unwrap(),
        _ => bytes[start] = rng.random(),
    }
}

#[test]
fn mutated_files_are_read_soundly_or_refused() {
    let pdb = "TITLE     T\nCOMPND    MOL_ID: 1; CHAIN: A;\nMODRES 1ABC CSZ A    2  CYS\nMODEL 1\n"
        .to_owned()
        + &trace('A', 1, "ALA CSZ SER HIS")
        + "TER\nENDMDL\n"
        + &peptide(' ');
    let archive = tar(&[("a.pdb", pdb.as_bytes()), ("b.gz", &gzip(&pdb))]);
    let seeds = [
        gzip(&pdb),
        zstd(&pdb),
        archive,
        pdb.into(),
        mmcif::AWKWARD.into(),
        binary_cif::document(3),
    ];
    let (folder, mut rng) = (Folder::new(), StdRng::seed_from_u64(7));
    let (mut accepted, mut refused) = (0, 0);
    for seed in seeds.iter().cycle().take(6_000) {
        let mut bytes = seed.clone();
        for _ in 0..rng.random_range(1..4) {
            mutate(&mut bytes, &mut rng);
        }
        let Ok(chains) = read_chains(folder.write("x.pdb", bytes), Models::All) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        for chain in &chains {
            assert!(chain.len() >= limits::MIN_RESIDUES);
            assert_eq!(chain.slice(0..chain.len()), *chain);
            assert!(chain.sequence.iter().all(u8::is_ascii_uppercase));
            assert!(chain.coordinates.as_flattened().iter().all(|value| value.is_finite()));
            for text in [&chain.name, &chain.id, &chain.title, &chain.organism] {
                assert!(!text.contains(char::is_control), "{text:?}");
            }
        }
        if let Ok(structure) = Structure::read(&chains[0]) {
            let mut written = Vec::new();
            structure.write(OutputFormat::Mmcif, &mut written).unwrap();
            let again = read_chains(folder.write("again.cif", written), Models::First);
            assert!(matches!(again.map_err(|error| error.cause), Ok(_) | Err(Cause::NoProtein)));
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} read, {refused} refused");
}
