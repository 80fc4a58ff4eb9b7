//! Adding to, merging, subsetting, describing and checking databases.

use crate::support::*;

impl Folder {
    pub fn names(&self, inputs: &str) -> Vec<String> {
        self.run(&format!("inspect {inputs} --columns name"))
            .lines()
            .skip(1)
            .map(Into::into)
            .collect()
    }

    /// What is in the folder, hidden or not, but for the examples.
    pub fn listing(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.path("")).unwrap();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name != "examples").collect();
        names.sort();
        names
    }
}

#[test]
fn adding_and_merging_give_what_one_index_gives() {
    let folder = Folder::new();
    folder.run("index examples -o all.db");
    for family in FAMILIES {
        folder.run(&format!("index examples/{family} -o {family}.db"));
    }
    folder
        .run("db merge cytochromes.db dehydrogenases.db proteases.db ./proteases.db -o merged.db");
    assert!(folder.read("merged.db") == folder.read("all.db"));

    let before = folder.read("cytochromes.db");
    folder.run("db add cytochromes.db examples/dehydrogenases proteases.db");
    assert!(folder.read("cytochromes.db")[256..].starts_with(&before[256..]));
    assert_eq!(folder.run("search examples cytochromes.db"), folder.run("search examples all.db"));

    folder.run("db merge cytochromes.db -o cytochromes.db");
    assert!(folder.read("cytochromes.db") == folder.read("all.db"));
    assert_eq!(folder.listing().len(), 5);
}

#[test]
fn a_name_that_is_taken_overwrites_nothing_and_adding_twice_adds_once() {
    let folder = Folder::new();
    let files =
        [("a/x", TRYPSIN), ("b/x", CYTOCHROME), ("b/x~2", ELASTASE), ("c/x", DEHYDROGENASE)];
    for (name, example) in files {
        folder.write_joined(&format!("{name}.pdb"), &[folder.chain(example)]);
    }
    folder.run("index a -o my.db");
    assert!(folder.expect(0, "db add my.db b").1.contains("the new one is named x~3"));
    folder.run("db add my.db c");
    let rows = folder.rows("inspect my.db");
    let found: Vec<_> = rows.iter().map(|row| [&*row["name"], &*row["file"]]).collect();
    assert_eq!(
        found,
        [["x", "a/x.pdb"], ["x~3", "b/x.pdb"], ["x~2", "b/x~2.pdb"], ["x~4", "c/x.pdb"]]
    );

    let before = folder.read("my.db");
    for inputs in ["a", "b", "c", "my.db"] {
        assert!(folder.expect(0, &format!("db add my.db {inputs}")).1.contains("0 chains added"));
    }
    assert!(folder.read("my.db") == before);

    // The second time, the names with a path before them are taken too.
    folder.run("index a -o a.db");
    folder.run("index c -o c.db");
    folder.run("db merge a.db c.db -o both.db");
    assert_eq!(folder.names("both.db"), ["a.db/x", "c.db/x"]);
    folder.run("db merge both.db a.db c.db -o again.db");
    assert_eq!(
        folder.names("again.db"),
        ["both.db/a.db/x", "both.db/c.db/x", "a.db/a.db/x", "c.db/c.db/x"]
    );
    assert_eq!(folder.run("search a both.db a.db c.db"), folder.run("search a again.db"));
}

#[test]
fn a_subset_has_the_named_entries_or_the_others() {
    let folder = Folder::new();
    folder.run("index examples -o all.db");
    folder.run(&format!("index {CYTOCHROME} {TRYPSIN} -o expected.db"));
    folder.write("names.tsv", "\u{feff}target\tscore\r\n\"1A0J_A\"\t7\r\n\r\nd1lfma_ \r\n1A0J_A");
    folder.run("db subset all.db --names names.tsv -o some.db");
    assert!(folder.read("some.db") == folder.read("expected.db"));

    folder.write("names.csv", "Name;Score\n1A0J_A;7,5\n\"d1lfma_\";3\n");
    folder.run("db subset all.db --names names.csv -o some.db");
    assert!(folder.read("some.db") == folder.read("expected.db"));

    folder.run("db subset all.db 1A0J_A d1lfma_ --exclude -o rest.db");
    assert_eq!(folder.names("rest.db").len(), 10);
    assert_eq!(folder.run("search examples some.db rest.db"), folder.run("search examples all.db"));

    folder.assert_refuses("db subset all.db 1A0J_A typo -o some.db", &["named typo", "1 chain"]);
    folder.assert_refuses("db subset all.db typo -o some.db", &["nothing was written"]);
    assert_eq!(folder.names("some.db"), ["1A0J_A"]);
}

#[test]
fn our_own_table_names_a_subset_whatever_the_names() {
    let folder = Folder::new();
    for name in ["odd/=sum.pdb.gz", "odd/a,b.pdb.gz", "odd/query.pdb.gz"] {
        folder.write(name, folder.read(CYTOCHROME));
    }
    folder.run("index examples odd -o all.db");
    for columns in ["name", "name,residues"] {
        folder.run(&format!("inspect odd --columns {columns} -o names.tsv"));
        folder.run("db subset all.db --names names.tsv -o some.db");
        assert_eq!(folder.names("some.db"), ["'=sum", "a,b", "query"]);
    }
    for (table, expected) in [
        ("query\ttarget\na,b\tx\n", "a,b"),
        ("query\tx\t0.5\n", "query"),
        (",name\n0,query\n", "query"),
    ] {
        folder.write("names.tsv", table);
        folder.run("db subset all.db --names names.tsv -o some.db");
        assert_eq!(folder.names("some.db"), [expected], "{table}");
    }
    folder.write("names.csv", "query,target\n,1A0J_A\n");
    folder.assert_refuses("db subset all.db --names names.csv -o some.db", &["line 2", "empty"]);
    folder.assert_refuses("db subset all.db target --exclude -o some.db", &["named target"]);
}

#[test]
fn nothing_that_would_lose_entries_or_mix_models_is_done() {
    let folder = Folder::new();
    let old = std::fs::read(repository().join("crates/cli/tests/fixtures/format-1.db")).unwrap();
    folder.write("old.db", &old);
    folder.write("names.txt", "1A0J_A\n");
    folder.run("index examples/proteases -o my.db");
    let before = folder.read("my.db");
    for (line, words) in [
        ("db subset my.db 1A0J_A -o ./my.db", "would be lost"),
        ("db subset my.db --names names.txt -o names.txt", "would be lost"),
        ("db info my.db -o my.db", "would be lost"),
        ("db info -o old.db my.db", "would be lost"),
        ("index my.db:1A0J_A -o my.db", "would be lost"),
        ("index my.db --shard 1/2 -o my.db", "would be lost"),
        ("db merge my.db old.db -o my.db", "another model"),
        ("db merge my.db missing.db -o my.db", "missing.db"),
        ("search examples my.db old.db", "another model"),
        ("db add old.db examples", "another model"),
        ("db add names.txt examples", "not an embedsim database"),
        ("db add missing.db examples", "missing.db"),
        ("db add my.db missing.pdb", "missing.pdb"),
        ("index missing.pdb --shard 1/2 -o my.db", "missing.pdb"),
        ("index examples -o /dev/null", "ordinary file"),
    ] {
        folder.assert_refuses(line, &[words]);
    }
    assert!(folder.read("my.db") == before && folder.read("old.db") == old);
    assert_eq!(folder.listing(), ["my.db", "names.txt", "old.db"]);

    // Another model's entries are embedded again, wherever they go.
    folder.run("db add my.db old.db");
    folder.run("index old.db -o old.db");
    let expected = folder.run(&format!("search {CYTOCHROME} {CYTOCHROME} --columns score,cigar"));
    for database in ["my.db", "old.db"] {
        let line = format!("search {CYTOCHROME} {database} --columns score,cigar --max-hits 1");
        assert_eq!(folder.run(&line), expected);
    }
}

#[test]
fn info_counts_and_verify_names_each_damaged_entry() {
    let folder = Folder::new();
    folder.run("index examples -o my.db");
    let residues: f64 =
        folder.rows("inspect examples").iter().map(|row| number(row, "residues")).sum();
    let mut bytes = folder.read("my.db");
    let [info] = &folder.rows("db info my.db")[..] else { panic!("one row") };
    let figures = ["entries", "residues", "bytes"].map(|column| number(info, column));
    assert_eq!(figures, [12.0, residues, bytes.len() as f64]);
    assert!(folder.expect(0, "db verify my.db").1.contains("12 chains, no damage"));

    bytes[300] ^= 1;
    bytes[7000] ^= 1;
    folder.write("hurt.db", &bytes);
    let words = ["entry d1lfma_", "entry d1m60a_", "missing.db", "my.db: 12 chains"];
    folder.assert_refuses("db verify hurt.db missing.db my.db", &words);
    folder.assert_refuses("db merge my.db hurt.db -o both.db", &["hurt.db", "damaged"]);
    assert_eq!(folder.listing(), ["hurt.db", "my.db"]);
}

#[test]
fn a_chain_is_not_added_again_when_its_name_has_changed() {
    let folder = Folder::new();
    let finish = |run: &str, example| {
        folder.write_joined(&format!("runs/{run}/ranked_0.pdb"), &[folder.chain(example)]);
    };
    finish("run1", TRYPSIN);
    folder.run("index runs -o runs.db");
    folder.run("index runs -o first.db");
    folder.run("cluster runs -o first");
    finish("run2", ELASTASE);
    finish("run3", TRYPSIN);
    for inputs in ["runs", "./runs", folder.path("runs").to_str().unwrap()] {
        folder.run(&format!("db add runs.db {inputs}"));
        assert_eq!(folder.names("runs.db"), ["ranked_0", "run2_ranked_0", "run3_ranked_0"]);
    }
    folder.run("db merge runs.db first.db -o both.db");
    assert!(folder.expect(0, "db add both.db runs/run1").1.contains("0 chains added"));

    let extend = "--extend first_cluster.tsv -o second";
    folder.assert_refuses(&format!("cluster runs {extend}"), &["run1_ranked_0", "db add"]);
    folder.run(&format!("cluster runs.db {extend}"));
}

#[test]
fn merging_again_never_gives_two_entries_one_name() {
    let folder = Folder::new();
    for name in ["m", "n"] {
        folder.run(&format!("index {CYTOCHROME} -o {name}.db"));
    }
    folder.run("db merge m.db n.db -o m.db");
    folder.write_joined("d1lfma_.pdb", &[folder.chain(TRYPSIN)]);
    folder.run("db add m.db d1lfma_.pdb");
    folder.run("db merge m.db n.db -o m.db");
    let names = folder.names("m.db");
    assert_eq!(std::collections::HashSet::<_>::from_iter(&names).len(), 4, "{names:?}");
}

#[test]
fn a_file_that_differs_only_in_side_chains_is_added() {
    let folder = Folder::new();
    let without_ring =
        |number, line: &str| (number != 57 || line[12..16] == *" CA ").then(|| line.into());
    crate::site::write_changed(&folder, "r1/x.pdb", TRYPSIN, |_, line| Some(line.into()));
    crate::site::write_changed(&folder, "r2/x.pdb", TRYPSIN, without_ring);
    folder.run("index r1 -o my.db");
    assert!(folder.expect(0, "db add my.db r2").1.contains("1 chain added"));
}

#[test]
fn a_second_assembly_is_added_whole_though_it_shares_a_copy() {
    let folder = Folder::new();
    let model = |shift: f32| {
        let chain = folder.moved(CYTOCHROME, |[x, y, z]| [x + shift, y, z]);
        format!("MODEL\n{}ENDMDL\n", atom_lines('A', &[chain]))
    };
    folder.write("x.pdb1", model(0.0) + &model(40.0));
    folder.write("x.pdb2", model(0.0) + &model(-40.0));
    folder.run("index x.pdb1 --models assembly -o my.db");
    assert!(folder.expect(0, "db add my.db x.pdb2 --models assembly").1.contains("2 chains added"));
}
