use std::process::Stdio;

use crate::support::*;

#[test]
fn each_bad_file_is_named_and_the_rest_are_processed() {
    let folder = Folder::new();
    folder.write_joined("in/good.pdb", &[folder.chain(CYTOCHROME)]);
    folder.write("in/empty.pdb", "");
    folder.write("in/cut.pdb.gz", &folder.read(TRYPSIN)[..3000]);
    folder.write("in/prose.pdb", "Dear colleague,\nhere is the structure.\n");
    folder.write(
        "in/water.pdb",
        "HETATM    1  O   HOH A   1       0.000   0.000   0.000  1.00  0.00           O\n",
    );
    folder.write_joined("in/nan.pdb", &[folder.moved(CYTOCHROME, |[x, y, _]| [x, y, f32::NAN])]);
    let causes = [
        ("empty.pdb", "empty"),
        ("cut.pdb.gz", "truncated"),
        ("prose.pdb", "not a structure"),
        ("water.pdb", "no protein"),
        ("nan.pdb", "finite"),
    ];
    for line in [
        "inspect in",
        "embed in -o -",
        "matrix in",
        "compare in in/good.pdb",
        "search in/good.pdb in",
        "index in -o in.db",
    ] {
        let (table, errors) = folder.expect(1, line);
        for (file, cause) in causes {
            assert!(
                errors.lines().any(|error| error.contains(file) && error.contains(cause)),
                "{line}\n{errors}"
            );
        }
        assert!(table.contains("good") || folder.run("inspect in.db").contains("good"));
    }
}

#[test]
fn a_failed_run_leaves_an_existing_output_as_it_was() {
    let folder = Folder::new();
    for line in [
        "inspect x -o",
        "index x -o",
        "embed x -o",
        "matrix x -o",
        "search examples x -o",
        "compare examples x -o",
    ] {
        folder.write("out/old.npy", "precious");
        folder.assert_refuses(&format!("{line} out/old.npy"), &["x: no such file"]);
        assert_eq!(folder.text("out/old.npy"), "precious");
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_damaged_database_is_refused() {
    let folder = Folder::new();
    folder.run(&format!("index {TRYPSIN} -o good.db"));
    let mut bytes = folder.read("good.db");
    folder.write("cut.db", &bytes[..bytes.len() / 2]);
    bytes[2000] ^= 1;
    folder.write("flipped.db", bytes);
    folder.assert_refuses(&format!("search {TRYPSIN} cut.db"), &["cut.db", "truncated"]);
    folder.assert_refuses(&format!("search {TRYPSIN} flipped.db"), &["flipped.db", "damaged"]);
}

#[test]
fn mistaken_options_say_what_would_work() {
    let folder = Folder::new();
    folder.assert_refuses(
        "compare examples examples --columns query,tmscore",
        &["no column `tmscore`", "qtmscore"],
    );
    folder.assert_refuses("embed examples -o x.csv", &["x.csv", ".parquet"]);
    folder.assert_refuses("matrix examples --heatmap x.jpg", &["x.jpg", ".svg"]);
    folder.assert_refuses(&format!("inspect {TRYPSIN}:Z"), &["no protein chain Z", "are A"]);
    folder.assert_refuses(
        &format!("search examples examples --model {TRYPSIN}"),
        &["1A0J_A", "not an embedsim model"],
    );
    folder.assert_refuses("search examples examples --mode global -e 1", &["-e"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("embed examples/proteases --per-residue -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder = Folder::new();
    folder.write_joined("in/a.pdb", &[folder.chain(CYTOCHROME)]);
    folder.write("list.txt", "in/a.pdb\n");
    folder.write("pairs.txt", "in/a.pdb in/a.pdb\n");
    folder.write("m.names.txt", "in/a.pdb\n");
    folder.write("d1abca_", folder.read("in/a.pdb"));
    for name in ["m.safetensors", "r.toml", "q.fasta", "fs", "fs.dbtype"] {
        folder.write(name, ">a\nMKV\n");
    }
    folder.write("hits.m8", "data_1\tb\t0.5\n");
    folder.run("inspect in -o hits.m8");
    folder.run("index in -o in.db");
    let before = ["in/a.pdb", "in.db", "list.txt", "pairs.txt"].map(|name| folder.read(name));
    for line in [
        "inspect in/a.pdb:A -o ./in/a.pdb",
        "index in -o in/a.pdb",
        "index list.txt -o list.txt",
        "matrix list.txt --html in/a.pdb",
        "search in in.db -o in.db",
        "compare in examples --superpose in/a.pdb",
        "embed m.names.txt -o m.npy",
        "matrix m.names.txt -o m.npy",
        "compare --pairs pairs.txt -o pairs.txt",
        "compare --pairs pairs.txt -o in/a.pdb",
        "compare examples/cytochromes in.db --superpose in/a.pdb",
        // An output whose name was forgotten takes that of the first input.
        "index -o in/a.pdb examples",
        "inspect -o d1abca_ examples",
        "index -o m.safetensors examples",
        "index -o fs examples",
        "search -o q.fasta in in",
        "search --html r.toml in in",
        "matrix -o in/a.pdb examples",
        "search examples examples -o in.db",
    ] {
        folder.assert_refuses(line, &["would be lost"]);
    }
    assert_eq!(
        before,
        ["in/a.pdb", "in.db", "list.txt", "pairs.txt"].map(|name| folder.read(name))
    );
    folder.assert_refuses("compare in in -o x --html ./x", &["two outputs"]);
}

#[test]
fn a_damaged_entry_is_named_and_the_others_are_salvaged_but_not_in_place() {
    let folder = Folder::new();
    folder.run("index examples -o hurt.db");
    let mut bytes = folder.read("hurt.db");
    bytes[2000] ^= 1;
    folder.write("hurt.db", &bytes);
    folder.assert_refuses("index hurt.db -o hurt.db", &["damaged"]);
    assert_eq!(folder.read("hurt.db"), bytes);
    folder.assert_refuses("index hurt.db -o saved.db", &["damaged", "11 chains"]);
}

#[test]
fn a_closed_pipe_that_costs_a_file_is_a_failure() {
    let folder = Folder::new();
    let mut command = folder.command("compare examples examples --columns qca --html page.html");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8(output.stderr).unwrap().contains("page.html was not written")
    );
}
