//! Other tools' databases as inputs, and hits chosen by organism and confidence.

use crate::support::*;

fn with_databases() -> Folder {
    let folder = Folder::new();
    let file =
        std::fs::File::open(repository().join("crates/structure/tests/fixtures/foldseek.tar.gz"));
    tar::Archive::new(flate2::read::GzDecoder::new(file.unwrap())).unpack(folder.path("")).unwrap();
    folder
}

#[test]
fn a_foldseek_database_is_searched_with_its_titles_and_organisms() {
    let folder = with_databases();
    folder.run("index steps -o steps.db");
    let search = |target: &str| {
        folder
            .rows(&format!("search {DEHYDROGENASE}:A:1-70 {target} --columns theader,taxname,rmsd"))
    };
    let hits = search("steps");
    assert_eq!(hits, search("steps.db"));
    assert_eq!(hits[0]["theader"], "mdh_A MALATE DEHYDROGENASE");
    assert!(hits[0]["taxname"] == "Escherichia coli" && number(&hits[0], "rmsd") < 0.01);
    folder.assert_refuses("index steps -o steps_ca", &["would be lost"]);
    folder.assert_refuses("inspect clustered_seq -o clustered_seq_h.1", &["is an input too"]);
}

#[test]
fn shards_of_a_foldseek_database_have_each_entry_once() {
    let folder = with_databases();
    let shard = |number| {
        folder.run(&format!("index steps --shard {number}/3 -o part.db"));
        let output = folder.command("inspect part.db --columns name").output().unwrap();
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .skip(1)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let mut names = [1, 2, 3].map(shard).concat();
    names.sort();
    assert_eq!(names, ["gap", "ldh", "mdh_A", "mdh_B"]);
}

/// Four proteases, from the most to the least like trypsin.
fn write_targets(folder: &Folder) {
    let prediction = "TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR X";
    for (name, example, heading, organism, value) in [
        ("unsure", "1A0J_A", prediction, "THERMUS THERMOPHILUS", " 40.00"),
        ("crystal", "1OS8_A", "EXPDTA    X-RAY DIFFRACTION", "HOMO SAPIENS", " 20.00"),
        ("sure", "1DSU_A", prediction, "MUS MUSCULUS", "  0.90"),
        ("bare", "1HNE_E", "", "", " 50.00"),
    ] {
        let file = format!("in/{name}.pdb");
        folder
            .write_joined(&file, &[folder.chain(&format!("examples/proteases/{example}.pdb.gz"))]);
        let atoms = folder.text(&file).replace("1.00  0.00", &format!("1.00{value}"));
        let source = format!("SOURCE    MOL_ID: 1; ORGANISM_SCIENTIFIC: {organism};");
        folder.write(&file, format!("{heading}\n{source}\n{atoms}"));
    }
}

#[test]
fn filters_apply_before_the_number_of_hits_is_cut() {
    let folder = Folder::new();
    write_targets(&folder);
    folder.run("index in -o in.db");
    assert_eq!(
        folder.run("inspect in.db --columns name,plddt"),
        "name\tplddt\nbare\tNA\ncrystal\tNA\nsure\t90.0\nunsure\t40.0\n"
    );
    for mode in ["aligned", "global", "aligned --complex", "global --complex"] {
        let search = |options: &str| {
            let line = format!("search {TRYPSIN} in.db --mode {mode} --columns target {options}");
            let (table, notices) = folder.expect(0, &line);
            let mut names: Vec<_> = table.lines().skip(1).collect();
            names.sort();
            (names.join(" "), notices)
        };
        assert_eq!(search("--max-hits 1"), ("unsure".into(), String::new()));
        let (hits, notices) = search("--max-hits 1 --organism mus");
        assert!(hits == "sure" && notices.contains("no organism, and were left out"), "{hits}");
        let (hits, notices) = search("--max-hits 3 --min-plddt 70");
        assert!(
            hits == "bare crystal sure" && notices.contains("no pLDDT, and were kept"),
            "{hits}"
        );
        assert_eq!(search("--organism Homo_sapiens --organism Mus --min-plddt 95").0, "crystal");
        assert!(!notices.contains("no target passed"), "{notices}");
        for (options, reason) in [
            ("--organism human", "scientific names"),
            ("--organism Mus --min-plddt 95", "pLDDT of 95 or more"),
        ] {
            let (_, notices) = search(options);
            assert!(notices.contains("no target passed") && notices.contains(reason), "{notices}");
        }
    }
    let evalue = |options| {
        let rows =
            folder.rows(&format!("search {TRYPSIN} in --columns target,evalue,tplddt {options}"));
        rows.into_iter().find(|row| row["tplddt"] == "90.0").unwrap()
    };
    assert_eq!(evalue(""), evalue("--organism mus"));
    for mistake in ["--min-plddt 0.7", "--organism 9606"] {
        folder.expect(2, &format!("search {TRYPSIN} in.db {mistake}"));
    }
}
