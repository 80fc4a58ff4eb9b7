use std::collections::{BTreeMap, BTreeSet};

use embedsim_structure::Chain;

use crate::support::*;

const FILES: [&str; 4] = ["_cluster.tsv", "_rep_seq.fasta", "_all_seqs.fasta", "_members.tsv"];

/// Each member's representative. No member may be listed twice.
fn homes(table: &str) -> BTreeMap<String, String> {
    let pairs = table.lines().map(|line| line.split_once('\t').unwrap());
    let homes: BTreeMap<_, _> = pairs.map(|(home, member)| (member.into(), home.into())).collect();
    assert_eq!(homes.len(), table.lines().count());
    homes
}

fn count(rows: &[Row]) -> usize {
    BTreeSet::from_iter(rows.iter().map(|row| &row["query"])).len()
}

/// Writes poly-glycine backbones of 60 residues, bent by more and more in each of a few ways.
fn write_designs(folder: &Folder, count: usize) {
    let chain = folder.chain(CYTOCHROME);
    for design in 0..count {
        let (axis, bend) = (design % 3, 0.04 * (design as f32 / count as f32 - 0.5));
        let coordinates = chain.coordinates[..60].iter().map(|&point| {
            let mut moved = point;
            moved[axis] +=
                bend * (point[(axis + 1) % 3] - chain.coordinates[30][(axis + 1) % 3]).powi(2);
            moved
        });
        let backbone =
            Chain { coordinates: coordinates.collect(), sequence: vec![b'G'; 60], ..chain.clone() };
        folder.write_joined(&format!("designs/{design}.pdb"), &[backbone]);
    }
}

#[test]
fn the_examples_fall_into_their_families_in_foldseeks_files() {
    let folder = Folder::new();
    folder.run("cluster examples -o out.v1");
    let table = folder.text("out.v1_cluster.tsv");
    let homes = homes(&table);
    assert_eq!((homes.len(), BTreeSet::from_iter(homes.values()).len()), (12, 3));
    assert!(
        homes.iter().all(|(member, home)| family(member) == family(home) && homes[home] == *home)
    );

    let sequences = folder.rows("inspect examples");
    let sequence =
        |name: &str| &sequences.iter().find(|row| row["name"] == name).unwrap()["sequence"];
    let (mut representatives, mut all) = (Vec::new(), Vec::new());
    for (home, member) in table.lines().map(|line| line.split_once('\t').unwrap()) {
        let record = [format!(">{member}"), sequence(member).clone()];
        if home == member {
            all.push(format!(">{home}"));
            representatives.extend(record.clone());
        }
        all.extend(record);
    }
    for (ending, expected) in [("_rep_seq.fasta", representatives), ("_all_seqs.fasta", all)] {
        let text = folder.text(&format!("out.v1{ending}"));
        assert!(text.lines().map(|line| line.split(' ').next().unwrap()).eq(&expected), "{text}");
    }
    assert_eq!(folder.run("cluster examples"), folder.text("out.v1_members.tsv"));
}

#[test]
fn thresholds_hold_for_every_member_by_the_scores_that_compare_gives() {
    let folder = Folder::new();
    folder.run("index examples -o x.db");
    let columns =
        "--columns query,target,score,prob,evalue,qtmscore,ttmscore,qcov,tcov,qlen,tlen,cigar";
    type Holds = fn(&Row) -> bool;
    let cases: [(&str, &str, Holds); 4] = [
        ("--min-tmscore 0.88", "tm", |row| {
            number(row, "qtmscore").min(number(row, "ttmscore")) >= 0.88
        }),
        ("-c 0.985", "embedding", |row| {
            let ratio = number(row, "qlen") / number(row, "tlen");
            number(row, "qcov").min(number(row, "tcov")).min(ratio).min(ratio.recip()) >= 0.985
        }),
        ("-e 1e-11", "embedding", |row| number(row, "evalue") <= 1e-11),
        ("--min-prob 0.995", "embedding", |row| number(row, "prob") >= 0.995),
    ];
    for (flags, method, holds) in cases {
        let all = folder.rows(&format!("compare x.db x.db --alignment {method} {columns}"));
        let rows = folder.rows(&format!("cluster x.db {flags} {columns}"));
        assert!(rows.len() == 12 && count(&rows) > 3, "{flags}");
        let (representatives, members): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row["query"] == row["target"]);
        assert!(members.iter().all(|row| holds(row) && all.contains(row)), "{flags}");
        // Nor could one representative have joined another, whichever of them came first.
        let is_representative = |name| representatives.iter().any(|row| row["query"] == name);
        let mut between = all.iter().filter(|row| row["query"] != row["target"] && holds(row));
        assert!(
            !between
                .any(|row| is_representative(&*row["query"]) && is_representative(&*row["target"])),
            "{flags}"
        );
    }
}

#[test]
fn a_domain_joins_its_chain_only_if_one_of_them_need_not_be_covered() {
    let folder = Folder::new();
    let far = folder.moved(DEHYDROGENASE, |[x, y, z]| [x + 150.0, y, z]);
    folder.write_joined("fusion.pdb", &[folder.chain(CYTOCHROME), far]);
    for (mode, expected) in [
        ("0", vec!["d1lfma_", "fusion"]),
        ("1", vec!["fusion"; 2]),
        ("representative", vec!["d1lfma_"; 2]),
    ] {
        for flags in ["", "--min-tmscore 0.9"] {
            let rows =
                folder.rows(&format!("cluster fusion.pdb {CYTOCHROME} --cov-mode {mode} {flags}"));
            assert_eq!(
                Vec::from_iter(rows.iter().map(|row| &row["query"])),
                expected,
                "{mode} {flags}"
            );
        }
    }
}

#[test]
fn copies_share_a_cluster_however_simple_and_no_peptide_is_lost() {
    let folder = Folder::new();
    let chain = folder.chain(CYTOCHROME);
    let helix = (0..18).map(|at| at as f32).map(|at| {
        let (sine, cosine) = (at * 100f32.to_radians()).sin_cos();
        [2.3 * cosine, 2.3 * sine, 1.5 * at]
    });
    let shapes = [
        ("helix", helix.collect()),
        ("five", chain.coordinates[..5].to_vec()),
        ("three", chain.coordinates[..3].to_vec()),
    ];
    for (name, coordinates) in shapes {
        let peptide = [Chain { coordinates, ..chain.clone() }];
        (1..=2).for_each(|copy| folder.write_joined(&format!("in/{name}{copy}.pdb"), &peptide));
    }
    for flags in ["", "--min-tmscore 0.8", "--min-tmscore 1"] {
        let (_, notices) = folder.expect(0, &format!("cluster in -o out --html map.html {flags}"));
        let homes = homes(&folder.text("out_cluster.tsv"));
        assert!(
            homes.values().eq(["five1", "five1", "helix1", "helix1", "three1", "three2"]),
            "{flags} {homes:?}"
        );
        assert!(notices.contains("three2") && notices.contains("too short"), "{notices}");
    }
}

#[test]
fn a_campaign_of_backbones_gives_one_result_in_any_order_and_on_any_threads() {
    let folder = Folder::new();
    // More than one wave of them.
    let designs = 1100;
    write_designs(&folder, designs);
    folder.write(
        "back.txt",
        String::from_iter((0..designs).rev().map(|at| format!("designs/{at}.pdb\n"))),
    );
    folder.run("index designs -o x.db");
    assert_eq!(count(&folder.rows("cluster x.db")), 1);
    folder.run("cluster x.db -o one --min-tmscore 0.95 --threads 1 --html one.html");
    folder.run("cluster back.txt -o two --min-tmscore 0.95 --threads 3 --html two.html");
    for ending in FILES.into_iter().chain([".html"]) {
        assert!(
            folder.read(&format!("one{ending}")) == folder.read(&format!("two{ending}")),
            "{ending}"
        );
    }
    let rows = parse_table(&folder.text("one_members.tsv"));
    assert!(rows.len() == designs && (4..100).contains(&count(&rows)), "{}", count(&rows));
    assert!(rows.iter().all(|row| number(row, "qtmscore").min(number(row, "ttmscore")) >= 0.95));
}

#[test]
fn new_entries_join_an_earlier_clustering_that_stays_as_it_was() {
    let folder = Folder::new();
    // As a spreadsheet saves it, and with representatives that we would not have chosen.
    folder.write("old.csv", "\u{feff}rep,member\r\nd1m60a_,d1m60a_\r\nd1m60a_,d1lfma_\r\n\"1A0J_A\",1A0J_A\r\n1HNE_E,1HNE_E\r\n1HNE_E,1emd_A\r\n");
    let (_, notices) = folder.expect(0, "cluster examples --extend old.csv -o new");
    assert!(notices.contains("1 of 2 members miss the thresholds"), "{notices}");
    let homes = homes(&folder.text("new_cluster.tsv"));
    assert!(homes.len() == 12 && homes.iter().all(|(member, home)| family(member) == family(home)));
    let kept = ["d1lfma_", "d1yeb__", "1A0J_A", "1HNE_E"].map(|name| &homes[name]);
    assert_eq!(kept, ["d1m60a_", "d1m60a_", "1A0J_A", "1HNE_E"]);

    for earlier in ["new_cluster.tsv", "new_members.tsv"] {
        folder.run(&format!("cluster examples --extend {earlier} -o again"));
        assert_eq!(folder.text("again_members.tsv"), folder.text("new_members.tsv"));
    }
}

#[test]
fn names_that_tables_guard_are_found_again() {
    let folder = Folder::new();
    for name in ["=1+1", "#1", "a, b", "c\td"] {
        folder.write(&format!("in/{name}.pdb.gz"), folder.read(CYTOCHROME));
    }
    folder.run("cluster in -o old");
    assert!(folder.text("old_cluster.tsv").starts_with("'#1\t'#1\n'#1\t'=1+1\n"));
    folder.run("cluster in --extend old_cluster.tsv -o new");
    assert_eq!(folder.text("new_cluster.tsv"), folder.text("old_cluster.tsv"));
}

#[test]
fn bad_options_and_earlier_clusterings_are_refused() {
    let folder = Folder::new();
    folder.write("twice.tsv", "a\ta\nb\tb\na\tb\n");
    folder.write("lone.tsv", "a\ta\nb\n");
    folder.write("old_cluster.tsv", "1A0J_A\t1A0J_A\n1A0J_A\tgone\n");
    for (flags, words) in [
        ("--min-tmscore 70", &["--min-tmscore", "0 to 1"][..]),
        ("-c nan", &["-c", "0 to 1"]),
        ("-o results/", &["results/clusters"]),
        ("--extend twice.tsv", &["twice.tsv", "3", "b is in another cluster on line 2"]),
        ("--extend lone.tsv", &["lone.tsv", "2", "a representative and a member"]),
        ("--extend old_cluster.tsv -o old", &["is an input too"]),
        ("--extend old_cluster.tsv -o new", &["1A0J_A is not among the inputs"]),
    ] {
        folder.assert_refuses(&format!("cluster {CYTOCHROME} {flags}"), words);
    }
    assert!(!folder.path("new_cluster.tsv").exists());
    folder.assert_refuses(
        &format!("cluster {TRYPSIN} {ELASTASE} --extend old_cluster.tsv -o new"),
        &["gone"],
    );
    assert_eq!(folder.text("new_cluster.tsv"), "1A0J_A\t1A0J_A\n1A0J_A\t1HNE_E\n");
}

#[test]
fn an_earlier_table_is_read_by_its_columns() {
    let folder = Folder::new();
    folder.write("turned.csv", "member,representative\nd1lfma_,d1m60a_\n");
    folder.run("cluster examples/cytochromes --extend turned.csv -o new");
    assert_eq!(homes(&folder.text("new_cluster.tsv"))["d1lfma_"], "d1m60a_");
    folder.write("gap.csv", "representative,member,note\n,d1lfma_,d1m60a_\n");
    folder.assert_refuses(
        "cluster examples --extend gap.csv",
        &["gap.csv", "expected a representative"],
    );
}
