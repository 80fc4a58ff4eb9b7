//! Writing a chain's whole model, moved.

use embedsim_structure::{Cause, Chain, Models, OutputFormat, Structure, WriteError, read_chains};

use crate::fixtures::*;

const FORMATS: [OutputFormat; 2] = [OutputFormat::Pdb, OutputFormat::Mmcif];

fn written(structure: &Structure, format: OutputFormat) -> String {
    let mut bytes = Vec::new();
    structure.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Two chains, a modified residue, a ligand and a water: nine atoms.
fn complex() -> String {
    [
        "TITLE     IT'S \"QUOTED\" HERE\nMODRES 1ABC CSZ A    2  CYS\n",
        &trace('A', 1, "ALA CSZ SER"),
        "TER\n",
        &peptide('B'),
        "TER\n",
        &hetatm(" O5' ATP A 100", 30.0),
        &hetatm("ZN    ZN A 101", 35.0),
        &hetatm(" O   HOH A 200", 40.0),
    ]
    .concat()
}

#[test]
fn the_whole_model_is_moved_and_reads_back() {
    let folder = Folder::new();
    let models = trace('A', 5, "LYS LYS LYS") + "ENDMDL\n" + &complex();
    let path = folder.write("set.tar.gz", gzip(tar(&[("d/x.pdb.gz", &gzip(models))])));
    let chains = read_chains(path, Models::All).unwrap();
    let mut structure = Structure::read(&chains[2]).unwrap();
    structure.transform(|[x, y, z]| [y, z + 1.0, x]);
    for format in FORMATS {
        let path = folder.write("out", written(&structure, format));
        let again = read_chains(path, Models::First).unwrap();
        assert_eq!(summary(&again), ["A 1-3 ACS", "B 1-3 AGS"]);
        assert_eq!(again[1].coordinates[2], [1.5, -1.25, 11.4]);
        assert_eq!(again[0].title, "IT'S \"QUOTED\" HERE");
        assert_eq!(Structure::read(&again[0]).unwrap().atom_count(), 9);
    }
    let zinc = "HETATM   10 ZN    ZN A 101       1.500  -1.250  35.000  1.00 20.50          ZN  \n";
    assert!(written(&structure, OutputFormat::Pdb).contains(zinc));
}

#[test]
fn a_bare_trace_reads_back() {
    let mut chain =
        Chain::from_trace("x", *b"AXW", vec![[0.0, 1.0, 2.0], [3.8, 1.0, 2.0], [7.6, 1.0, -2.5]]);
    chain.id = "_".into();
    chain.b_factors = vec![0.5, 99.25, 1200.0];
    for format in FORMATS {
        assert_eq!(read(written(&Structure::from_trace(&chain), format)), [chain.clone()]);
    }
}

#[test]
fn what_pdb_cannot_hold_is_refused_but_fits_mmcif() {
    let trace = |length, x| Chain::from_trace("x", vec![b'G'; length], vec![[x, 0.0, 0.0]; length]);
    for (chain, words) in [
        (Chain { id: "AAA".into(), ..trace(3, 0.0) }, "chain id AAA"),
        (trace(3, -1000.0), "coordinate -1000.000"),
        (trace(10_000, 0.0), "residue number 10000"),
        (trace(100_000, 0.0), "a model of 100000 atoms"),
    ] {
        let (structure, mut bytes) = (Structure::from_trace(&chain), Vec::new());
        let error = structure.write(OutputFormat::Pdb, &mut bytes).unwrap_err();
        assert!(matches!(error, WriteError::DoesNotFitPdb(what) if what == words));
        assert!(bytes.is_empty());
        assert_eq!(read(written(&structure, OutputFormat::Mmcif)), [chain]);
    }
}

#[test]
fn a_file_that_has_changed_is_refused() {
    let folder = Folder::new();
    let chains = read_chains(folder.write("x.pdb", peptide('A')), Models::First).unwrap();
    folder.write("x.pdb", trace('A', 10, "ALA GLY SER"));
    assert_eq!(Structure::read(&chains[0]).unwrap_err().cause, Cause::Changed);
}

#[test]
fn a_change_to_any_residue_of_any_chain_is_noticed() {
    let folder = Folder::new();
    let text = peptide('A') + &trace('B', 10, "ALA GLY SER");
    let chains = read_chains(folder.write("x.pdb", &text), Models::First).unwrap();
    assert!(Structure::read_for(&chains).is_ok());
    folder.write("x.pdb", peptide('A') + &trace('B', 10, "ALA GLY"));
    assert!(Structure::read(&chains[0]).is_ok());
    assert_eq!(Structure::read_for(&chains).unwrap_err().cause, Cause::Changed);
}

#[test]
fn a_device_or_a_pipe_is_not_read_again() {
    let folder = Folder::new();
    let mut chains = read_chains(folder.write("x.pdb", peptide('A')), Models::First).unwrap();
    chains[0].file = "/dev/null".into();
    assert_eq!(Structure::read(&chains[0]).unwrap_err().cause, Cause::ReadOnce);
}

#[test]
fn formats_are_told_by_extension() {
    let formats = ["a.PDB", "a.cif", "a.pdb.gz"].map(|name| OutputFormat::from_path(name.as_ref()));
    assert_eq!(formats, [Some(OutputFormat::Pdb), Some(OutputFormat::Mmcif), None]);
}
