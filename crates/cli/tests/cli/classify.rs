use embedsim_core::default_model;
use embedsim_structure::Chain;

use crate::support::*;

const CLASSIFY: &str = "classify --model run";

/// A recipe that gives the built-in weights a table of the examples; `more` ends its last section.
fn with_recipe(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write_labels(["a.3.1.1", "c.2.1.5", "b.47.1.2"]);
    let recipe = "start_from = 'default'
        data = { structures = 'examples', labels = 'labels.tsv' }
        schedule.steps = 0
        [losses.labels]
        [classify]
        structures = 'examples'
        queries = 'examples'
        labels = 'labels.tsv'";
    folder.write("recipe.toml", format!("{recipe}\n{more}"));
    folder
}

fn with_table(more: &str) -> Folder {
    let folder = with_recipe(more);
    folder.run("train recipe.toml -o run");
    folder
}

#[test]
fn the_built_in_table_names_the_examples() {
    let rows = Folder::new().rows(&format!("classify {CYTOCHROME} {TRYPSIN} {DEHYDROGENASE}"));
    assert_eq!(
        rows.iter().map(|row| &row["superfamily"]).collect::<Vec<_>>(),
        ["a.3.1", "b.47.1", "c.2.1", "d.162.1"]
    );
}

#[test]
fn each_domain_of_a_prediction_has_its_own_plddt() {
    let folder = Folder::new();
    let atoms = atom_lines('A', &[folder.chain(DEHYDROGENASE)]);
    let rated = atoms.lines().enumerate().map(|(at, line)| {
        line.replace("1.00  0.00", if at < 146 { "1.00 90.00" } else { "1.00 40.00" }) + "\n"
    });
    folder.write(
        "model.pdb",
        format!("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR X\n{}", rated.collect::<String>()),
    );
    let rows = folder.rows(&format!("classify model.pdb {TRYPSIN} --columns name,plddt"));
    let plddts: Vec<_> =
        rows.iter().filter(|row| row["name"] == "model").map(|row| number(row, "plddt")).collect();
    assert!(matches!(plddts[..], [85.0..=90.0, 40.0..=45.0]), "{rows:?}");
    assert!(rows.iter().any(|row| row["plddt"] == "NA"));
}

#[test]
fn a_chain_that_is_left_out_is_named_by_its_relatives() {
    let folder = with_table(&format!("leave_out = ['{TRYPSIN}']"));
    let rows = folder.rows(&format!("{CLASSIFY} {TRYPSIN}"));
    let [row] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!([&row["fold"], &row["superfamily"]], ["b.47", "b.47.1"]);
    assert!(number(row, "confidence") > 0.9 && row["name"] != row["nearest"], "{row:?}");

    let all = [1, 3].map(|threads| folder.run(&format!("{CLASSIFY} examples --threads {threads}")));
    assert_eq!(all[0], all[1]);
}

#[test]
fn a_missing_superfamily_and_a_peptide_have_no_known_fold() {
    let folder = with_table("leave_out = ['examples/cytochromes']");
    let table = folder
        .run(&format!("{CLASSIFY} examples/cytochromes --columns fold,superfamily,confidence"));
    assert_eq!(table.lines().skip(1).collect::<Vec<_>>(), ["no known fold\tNA\tNA"; 4]);

    folder.write_joined("peptide.pdb", &[folder.chain(TRYPSIN).slice(0..9)]);
    let table = folder.run(&format!("{CLASSIFY} peptide.pdb:A:3-9 --columns range,fold"));
    assert_eq!(table, "range\tfold\n3-9\tno known fold\n");
}

#[test]
fn fused_and_inserted_domains_are_found_without_their_sequences() {
    let folder = with_table("");
    let unknown = |chain: Chain| Chain { sequence: vec![b'X'; chain.len()], ..chain };
    let host = unknown(folder.chain(TRYPSIN));
    let guest = unknown(folder.moved(CYTOCHROME, |[x, y, z]| [x + 200.0, y, z]));
    for at in [host.len(), 110] {
        folder.write_joined(
            "both.pdb",
            &[host.slice(0..at), guest.clone(), host.slice(at..host.len())],
        );
        let mut host_ends = vec![1, at];
        if at < host.len() {
            host_ends.extend([at + guest.len() + 1, host.len() + guest.len()]);
        }
        let rows = folder.rows(&format!("{CLASSIFY} both.pdb"));
        assert_eq!(rows.len(), 2, "{rows:?}");
        for (row, (superfamily, ends)) in
            rows.iter().zip([("b.47.1", host_ends), ("a.3.1", vec![at + 1, at + guest.len()])])
        {
            let found: Vec<usize> =
                row["range"].split(['-', ',']).map(|end| end.parse().unwrap()).collect();
            let is_near =
                found.iter().zip(&ends).all(|(found, wanted)| found.abs_diff(*wanted) <= 12);
            assert!(
                row["superfamily"] == superfamily && found.len() == ends.len() && is_near,
                "{row:?} for {ends:?}"
            );
        }
    }
}

#[test]
fn a_model_without_a_table_refuses() {
    let (folder, mut model) = (Folder::new(), default_model());
    model.attachments.clear();
    folder.write("bare.safetensors", model.to_bytes());
    folder.assert_refuses(
        "classify examples --model bare.safetensors",
        &["train it with a [classify] section"],
    );
}

#[test]
fn a_faulty_section_stops_training_before_it_starts() {
    let faults = [
        ("depth = 5", "has 4 dot-separated fields"),
        ("depth = 1", "`classify.depth` must be 2 or more"),
        ("leave_out = ['examples']", "two superfamilies"),
    ];
    for (more, message) in faults {
        let folder = with_recipe(more);
        folder.assert_refuses("train recipe.toml -o run", &[message]);
        assert!(!folder.path("run").exists());
    }
}
