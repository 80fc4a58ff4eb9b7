//! Real files, with gemmi as the reference.

use std::path::Path;
use std::process::Command;

use embedsim_structure::{Chain, Models, OutputFormat, Structure};

use crate::fixtures::{Folder, Outcome};

const EXAMPLES: &str = "/usr/share/doc/theseus/examples";

/// Runs a task of `gemmi_reference.py`, and returns its lines.
fn gemmi(task: &str, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Vec<String> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/structure/gemmi_reference.py");
    let output = Command::new("python3").arg(script).arg(task).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

fn residues(chain: &Chain) -> impl Iterator<Item = String> {
    (0..chain.len()).map(|i| {
        let (letter, [x, y, z]) = (char::from(chain.sequence[i]), chain.coordinates[i]);
        let (id, b_factor) = (chain.residue_ids[i], chain.b_factors[i]);
        format!("{} {} {id} {letter} {x:.3} {y:.3} {z:.3} {b_factor:.2}", chain.file, chain.id)
    })
}

fn examples() -> (Vec<Chain>, Vec<String>) {
    let outcome = Outcome::of(&[EXAMPLES], Models::First);
    assert_eq!(outcome.failures, []);
    let mut files: Vec<_> = outcome.chains.iter().map(|chain| chain.file.clone()).collect();
    files.dedup();
    assert!(files.len() > 400);
    (outcome.chains, files)
}

#[track_caller]
fn assert_same(ours: &[String], theirs: &[String]) {
    assert_eq!(ours.iter().zip(theirs).find(|(ours, theirs)| ours != theirs), None);
    assert_eq!(ours.len(), theirs.len());
}

#[test]
#[ignore = "needs theseus-examples and Python's gemmi"]
fn residues_are_those_that_gemmi_reads() {
    let (chains, files) = examples();
    assert_same(&chains.iter().flat_map(residues).collect::<Vec<_>>(), &gemmi("residues", &files));
}

#[test]
#[ignore = "needs theseus-examples and Python's gemmi"]
fn gemmi_reads_back_every_written_atom() {
    let folder = Folder::new();
    let chains: Vec<_> = examples().0.into_iter().step_by(20).collect();
    let expected = gemmi("atoms", &chains.iter().map(|chain| &chain.file).collect::<Vec<_>>());
    for (format, extension) in [(OutputFormat::Pdb, "pdb"), (OutputFormat::Mmcif, "cif")] {
        let write = |chain: &Chain| {
            let mut bytes = Vec::new();
            Structure::read(chain).unwrap().write(format, &mut bytes).unwrap();
            folder.write(&format!("{}.{extension}", chain.name), bytes)
        };
        assert_same(&gemmi("atoms", &chains.iter().map(write).collect::<Vec<_>>()), &expected);
    }
}
