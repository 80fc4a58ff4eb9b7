//! Folders, archives, lists, selectors and databases.

use embedsim_structure::{Cause, Event, Inputs, Models, Notice, read_chains, read_pairs};

use crate::fixtures::*;

fn passed_over(outcome: &Outcome) -> usize {
    let [Notice::PassedOver { count, .. }] = outcome.notices[..] else { panic!("{outcome:?}") };
    count
}

#[test]
fn a_folder_is_read_in_order_and_companions_are_counted() {
    let folder = Folder::new();
    for name in ["z.pdb", "sub/d1asha_", "b.txt", ".hidden.pdb", ".git/c.pdb", "README"] {
        folder.write(&format!("in/{name}"), peptide('A'));
    }
    folder.write("in/a.cif.gz", gzip(cif_peptide()));
    folder.write("in/set.tgz", gzip(tar(&[("m.pdb", peptide('A').as_bytes())])));
    folder.write("in/z.json", "{}");
    folder.write("in/z.trb", [0x80, 4, 0x95]);
    folder.write("in/old.db", "EMBEDSDB\nREMARK ");
    folder.write("in/broken.pdb", "no structure");
    let outcome = folder.read(&["in"]);
    assert_eq!(outcome.names(), ["a", "b", "m", "d1asha_", "z"]);
    assert_eq!(passed_over(&outcome), 6);
    let broken = folder.path("in/broken.pdb");
    assert_eq!(outcome.failures, [Cause::NotAStructure.in_file(broken.to_string_lossy())]);
}

#[test]
fn missing_and_empty_inputs_are_failures() {
    let folder = Folder::new();
    folder.write("in/notes.json", "{}");
    folder.write("notes.txt", "nothing here\n");
    folder.write("a.pdb", peptide('A'));
    let outcome = folder.read(&["in", "gone.pdb", "notes.txt", "a.pdb"]);
    let causes: Vec<_> = outcome.failures.iter().map(|error| error.cause.clone()).collect();
    assert_eq!(causes, [Cause::NoStructures, Cause::NotFound, Cause::NotAStructureOrList]);
    assert_eq!(outcome.names(), ["a"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let folder = Folder::new();
    folder.write("in/sub/a.pdb", peptide('A'));
    folder.write("out/b.pdb", peptide('A'));
    for (link, target) in
        [("in/sub/loop", "in"), ("in/twin", "in/sub"), ("in/up", "out"), ("in/gone.pdb", "no")]
    {
        std::os::unix::fs::symlink(folder.path(target), folder.path(link)).unwrap();
    }
    let outcome = folder.read(&["in"]);
    assert_eq!(outcome.names(), ["a", "b"]);
    assert!(matches!(&outcome.failures[..], [error] if error.file.ends_with("gone.pdb")));
}

#[test]
fn archives_may_be_compressed_inside_and_out() {
    let pdb = peptide('A');
    let archive = tar(&[
        ("d/z.pdb", pdb.as_bytes()),
        ("d/._z.pdb", b"resource fork"),
        ("d/z.json.gz", &gzip("{}")),
        ("d/a.cif.zst", &zstd(cif_peptide())),
        ("d1asha_.gz", &gzip(&pdb)),
    ]);
    for bytes in [gzip(&archive), zstd(&archive), archive] {
        let folder = Folder::new();
        let path = folder.write("set", bytes);
        let outcome = folder.read(&["set"]);
        assert_eq!(outcome.names(), ["z", "a", "d1asha_"]);
        assert_eq!(outcome.chains[0].file, path.join("d/z.pdb").to_string_lossy());
        assert_eq!((passed_over(&outcome), outcome.failures.len()), (2, 0));
    }
}

#[test]
fn a_truncated_archive_gives_its_whole_members_and_a_failure() {
    let pdb = peptide('A');
    let archive = tar(&[("a.pdb", pdb.as_bytes()), ("b.pdb", pdb.as_bytes())]);
    for end in [1024, 1100, 1536 + 67] {
        let folder = Folder::new();
        folder.write("set.tar", &archive[..end]);
        let outcome = folder.read(&["set.tar"]);
        assert_eq!(outcome.names(), ["a"]);
        assert!(outcome.failures[0].to_string().contains("truncated"), "{outcome:?}");
    }
}

#[test]
fn lists_are_read_as_people_save_them() {
    let folder = Folder::new();
    folder.write("data_1.pdb", peptide('A') + &peptide('B'));
    let absolute = folder.write("sub/with space.pdb", peptide('A'));
    let text =
        format!("\u{feff}data_1.pdb:B \r\n\r\n# note\r\n\"{}\"\r\ngone.pdb", absolute.display());
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        folder.write("list.txt", bytes);
        let outcome = folder.read(&["list.txt"]);
        assert_eq!(outcome.names(), ["data_1_B", "with space"]);
        let [failure] = &outcome.failures[..] else { panic!("{outcome:?}") };
        assert!(
            failure.to_string().ends_with("list.txt, line 5: no such file or folder: gone.pdb")
        );
    }
}

#[test]
fn a_list_may_have_more_columns_but_not_more_inputs() {
    let folder = Folder::new();
    for name in ["a.pdb", "b.pdb", "c.pdb", "kinases/d.pdb"] {
        folder.write(name, peptide('A'));
    }
    folder.write("list.csv", "sep=,\n\"a.pdb\",kinases\n\"\",\"\"\nb.pdb:A\t0.9\nc.pdb,a.pdb\n");
    let outcome = folder.read(&["list.csv"]);
    assert_eq!(outcome.names(), ["a", "b"]);
    let [failure] = &outcome.failures[..] else { panic!("{outcome:?}") };
    assert!(failure.to_string().contains("line 5: a list has one input a line"), "{failure}");
}

#[test]
fn under_a_header_the_inputs_may_be_in_any_column() {
    let folder = Folder::new();
    for name in ["a.pdb", "b,c.pdb", "kinases/d.pdb"] {
        folder.write(name, peptide('A'));
    }
    for text in [
        "Path\na.pdb\nb,c.pdb\n",
        ",label,file_name\n0,kinases,a.pdb\n1,c.37.1,\"b,c.pdb\"\n",
        "\"file\"\t\"score\"\na.pdb\t0.5\nb,c.pdb\t1\n",
    ] {
        folder.write("list.csv", text);
        let outcome = folder.read(&["list.csv"]);
        assert!(outcome.names() == ["a", "b,c"] && outcome.failures.is_empty(), "{outcome:?}");
    }
    folder.write(
        "list.csv",
        "label,path,template\nx,kinases,a.pdb\nkinases,,a.pdb\nkinases,gone,E.coli\n",
    );
    let outcome = folder.read(&["list.csv"]);
    assert!(outcome.names() == ["d"] && outcome.failures.len() == 2, "{outcome:?}");

    folder.write("list.txt", "structures\na.pdb\n");
    assert_eq!(folder.read(&["list.txt"]).failures.len(), 1, "a missing folder is no header");
}

#[test]
fn other_files_are_not_taken_for_lists() {
    let folder = Folder::new();
    folder.write("a.pdb", peptide('A'));
    for content in ["ID   LYSC_CHICK\n.\n./\n.:A\n", "\0\x01\na.pdb\n"] {
        folder.write("other", content);
        assert_eq!(folder.read(&["other"]).failures[0].cause, Cause::NotAStructureOrList);
    }
}

#[test]
fn a_list_that_names_itself_is_refused() {
    let folder = Folder::new();
    folder.write("list.txt", "list.txt\n");
    assert_eq!(folder.read(&["list.txt"]).failures[0].cause, Cause::NotAStructure);
}

#[test]
fn selectors_pick_chains_and_ranges() {
    let folder = Folder::new();
    let insertion = atom(" CA  TRP B   1A", 5.0);
    let b = trace('B', -3, "ALA CYS ASP GLU PHE") + &insertion + &trace('B', 2, "GLY HIS");
    folder.write("x.pdb", peptide(' ') + &b);
    let selected = |selector: &str| {
        let chains = read_chains(folder.path(&format!("x.pdb:{selector}")), Models::First);
        chains.map_or_else(
            |error| error.cause.to_string(),
            |c| format!("{} {}", c[0].name, summary(&c).concat()),
        )
    };
    assert_eq!(selected("_"), "x_ _ 1-3 AGS");
    assert_eq!(selected("B"), "x_B B -3-3 ACDEFWGH");
    assert_eq!(selected("B:-3--1"), "x_B_-3--1 B -3--1 ACD");
    assert_eq!(selected("B:0-1"), "x_B_0-1 B 0-1A EFW");
    assert_eq!(selected("B:1A-99"), "x_B_1A-99 B 1A-3 WGH");
    assert_eq!(selected("C"), "no protein chain C; the protein chains are _, B");
    assert_eq!(
        selected("B:3-9"),
        "B:3-9 holds fewer than 3 residues; the chain is numbered -3 to 3"
    );
    for bad in ["", "B:", "B:5", "B:9-1", "B:a-b", "B:é-1"] {
        assert!(selected(bad).starts_with("cannot read the selector"), "{bad}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_with_a_colon_wins_over_a_selector() {
    let folder = Folder::new();
    folder.write("x", peptide('A'));
    folder.write("x:A", trace('A', 1, "TRP TRP TRP"));
    assert_eq!(summary(&folder.read(&["x:A"]).chains), ["A 1-3 WWW"]);
    assert_eq!(folder.read(&["x:A:A:1-3"]).names(), ["x:A_1-3"]);
}

#[test]
fn more_models_are_noted() {
    let folder = Folder::new();
    let path = folder.write("x.pdb", (peptide('A') + "ENDMDL\n").repeat(3));
    assert!(matches!(folder.read(&["x.pdb"]).notices[..], [Notice::MoreModels { models: 3, .. }]));
    assert_eq!(Outcome::of(&[path], Models::All).notices, []);
}

#[test]
fn databases_are_handed_back() {
    let folder = Folder::new();
    let path = folder.write("db.pdb", "EMBEDSDB and the rest");
    let inputs = Inputs::resolve(
        &["db.pdb:A:1-9", "db.pdb", "./db.pdb"].map(|s| folder.path(s)),
        Models::First,
    );
    let [selected, whole] = inputs.databases() else { panic!("{inputs:?}") };
    assert_eq!((&selected.path, &whole.path, inputs.file_count()), (&path, &path, 0));
    assert_eq!(selected.selection.as_ref().unwrap().to_string(), "A:1-9");
    assert_eq!(read_chains(path, Models::First).unwrap_err().cause, Cause::Database);
}

#[test]
fn events_do_not_depend_on_the_number_of_threads() {
    let folder = Folder::new();
    for i in 0..300 {
        folder.write(
            &format!("in/{i:03}.pdb"),
            if i % 7 == 0 { String::new() } else { peptide('A') + &peptide('B') },
        );
    }
    let read = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| folder.read(&["in"]))
    };
    let outcome = read(1);
    assert!(outcome.names().is_sorted());
    assert_eq!((outcome.chains.len(), outcome.failures.len()), (514, 43));
    assert_eq!(read(3), outcome);

    let mut seen = 0;
    let stop = |_: Event<()>| {
        seen += 1;
        Err("stop")
    };
    assert_eq!(Inputs::resolve(&[folder.path("in")], Models::First).read(drop, stop), Err("stop"));
    assert_eq!(seen, 1);
}

#[test]
fn pairs_are_split_at_tabs_commas_or_spaces() {
    let folder = Folder::new();
    let beside = folder.write("beside.pdb", "").display().to_string();
    let text = "\u{feff}a b\tc,d\r\n\n# note\ne, f,\ng   h:A\n\"i, j\" 'k l'\nit's;beside.pdb";
    let pairs = read_pairs(folder.write("pairs", text)).unwrap();
    let pairs: Vec<_> = pairs.lines.iter().map(|[a, b]| (a.as_str(), b.as_str())).collect();
    assert_eq!(
        pairs,
        [("a b", "c,d"), ("e", "f"), ("g", "h:A"), ("i, j", "k l"), ("it's", &beside)]
    );
    for bad in ["a b\nc\n", "a b\nc d e\n"] {
        assert_eq!(read_pairs(folder.write("pairs", bad)).unwrap_err().line, Some(2));
    }
}

#[test]
fn an_empty_cell_shifts_no_column_of_pairs() {
    let folder = Folder::new();
    let [a, b, _] =
        ["a.pdb", "b.pdb", "c.pdb"].map(|name| folder.write(name, "").display().to_string());
    for separator in [",", ";", "\t"] {
        let read = |row: &str| {
            let text = format!("id,note,query,target,other\n1,k,a.pdb,b.pdb,\n{row}\n");
            read_pairs(folder.write("pairs", text.replace(',', separator)))
        };
        for row in
            ["2,,b.pdb,a.pdb,c.pdb", ",,b.pdb,a.pdb,c.pdb", ",,b.pdb,a.pdb,", "2,,b.pdb,a.pdb"]
        {
            assert_eq!(read(row).unwrap().lines[1], [&*b, &*a], "{row}");
        }
        for row in [",,b.pdb,,c.pdb", "2,k,,a.pdb,c.pdb"] {
            assert_eq!(read(row).unwrap_err().line, Some(3), "{row}");
        }
    }
}

#[test]
fn a_header_decides_the_columns_of_pairs_whatever_is_missing() {
    let folder = Folder::new();
    let [a, _] = ["a.pdb", "b.pdb"].map(|name| folder.write(name, "").display().to_string());
    let read = |text: &str| read_pairs(folder.write("pairs", text));
    for text in [
        "query,target,other\na.pdb,no.pdb,b.pdb",
        "Target Query\nno.pdb,a.pdb;",
        "other,target,query\nb.pdb,no.pdb,a.pdb",
    ] {
        assert_eq!(read(text).unwrap().lines, [[&*a, "no.pdb"]], "{text}");
    }
    assert_eq!(read("id,query,target\n2,a.pdb,").unwrap_err().line, Some(2));
    assert_eq!(read("query,target").unwrap_err().cause, Cause::Empty);
    folder.write("target/c.pdb", "");
    assert_eq!(read("target,query\nno.pdb,a.pdb").unwrap().lines, [[&*a, "no.pdb"]]);
}
