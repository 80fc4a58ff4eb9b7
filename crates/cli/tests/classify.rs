//! `embedsim classify`, with a table of the example structures.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use embedsim_core::default_model;
use embedsim_structure::{Chain, Models, read_chains};
use tempfile::TempDir;

const FAMILIES: [(&str, &str); 3] =
    [("cytochromes", "a.3.1.1"), ("dehydrogenases", "c.2.1.5"), ("proteases", "b.47.1.2")];

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

fn read(example: &str) -> Vec<Chain> {
    read_chains(examples().join(example), Models::First).unwrap()
}

/// A folder to run in, with a model `run/model.safetensors`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let mut model = default_model();
        model.attachments.clear();
        folder.write("bare.safetensors", model.to_bytes());
        folder
    }

    /// Makes a table of the examples; `more` ends the `[classify]` section.
    fn train(&self, more: &str) -> Output {
        let rows = FAMILIES.iter().flat_map(|(family, label)| {
            read(family).into_iter().map(move |chain| format!("{}\t{label}\n", chain.name))
        });
        self.write("labels.tsv", rows.collect::<String>());
        let (sizes, examples) = (default_model().info.architecture, examples());
        let recipe = format!(
            "start_from = 'bare.safetensors'
            data = {{ structures = {examples:?}, labels = 'labels.tsv' }}
            model = {{ layers = {}, scalars = {}, messages = {}, hidden = {}, features = {} }}
            schedule.steps = 0
            [losses.labels]
            [classify]
            structures = {examples:?}
            queries = {examples:?}
            labels = 'labels.tsv'
            {more}",
            sizes.layers, sizes.scalars, sizes.messages, sizes.hidden, sizes.features
        );
        self.write("recipe.toml", recipe);
        self.run(&["train", "recipe.toml", "-o", "run"])
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    /// Writes the C-alphas of these residues as one chain, numbered from 101.
    fn write_pdb(&self, name: &str, points: impl IntoIterator<Item = [f32; 3]>) {
        let mut text = String::new();
        for (number, [x, y, z]) in (101..).zip(points) {
            let residue = format!("ATOM  {number:5}  CA  UNK A{number:4}");
            writeln!(text, "{residue}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00           C").unwrap();
        }
        self.write(name, text);
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_embedsim"));
        command.current_dir(self.0.path()).args(arguments).output().unwrap()
    }

    /// The rows under the header.
    fn classify(&self, input: &str, columns: &str, threads: &str) -> Vec<Vec<String>> {
        let options = ["--model", "run/model.safetensors", "--threads", threads];
        let output = self.run(&[&["classify", input, "--columns", columns], &options[..]].concat());
        let cells = |line: &str| line.split('\t').map(str::to_owned).collect();
        succeeded(output).lines().skip(1).map(cells).collect()
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_refused(output: Output, message: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && errors.contains(message), "{errors}");
}

#[test]
fn a_chain_that_is_left_out_is_named_by_its_relatives() {
    let (folder, query) = (Folder::new(), examples().join("proteases/1A0J_A.pdb.gz"));
    succeeded(folder.train(&format!("leave_out = [{query:?}]")));
    let columns = "fold,superfamily,confidence,name,nearest";
    let rows = folder.classify(query.to_str().unwrap(), columns, "1");
    let [row] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!(row[..2], ["b.47", "b.47.1"]);
    assert!(row[2].parse::<f32>().unwrap() > 0.9 && row[3] != row[4], "{row:?}");

    let all =
        ["1", "3"].map(|threads| folder.classify(examples().to_str().unwrap(), columns, threads));
    assert_eq!(all[0], all[1]);
}

#[test]
fn a_missing_superfamily_and_a_peptide_have_no_known_fold() {
    let (folder, missing) = (Folder::new(), examples().join("cytochromes"));
    succeeded(folder.train(&format!("leave_out = [{missing:?}]")));
    let rows = folder.classify(missing.to_str().unwrap(), "fold,superfamily,confidence", "1");
    assert_eq!(rows, [["no known fold", "NA", "NA"]; 4]);

    folder.write_pdb("peptide.pdb", read("proteases")[0].coordinates[..9].to_vec());
    assert_eq!(folder.classify("peptide.pdb", "range,fold", "1"), [["101-109", "no known fold"]]);
}

#[test]
fn fused_and_inserted_domains_are_found_in_author_numbers() {
    let folder = Folder::new();
    succeeded(folder.train(""));
    let host = read("proteases").remove(0).coordinates;
    let guest = read("cytochromes").remove(0).coordinates;
    let guest: Vec<_> = guest.iter().map(|&[x, y, z]| [x + 200.0, y, z]).collect();
    let (end, inserted) = (100 + host.len() + guest.len(), guest.len());
    for at in [host.len(), 110] {
        folder.write_pdb("both.pdb", [&host[..at], &guest, &host[at..]].concat());
        let mut host_range = format!("101-{}", 100 + at);
        if at < host.len() {
            write!(host_range, ",{}-{end}", 101 + at + inserted).unwrap();
        }
        let guest_range = format!("{}-{}", 101 + at, 100 + at + inserted);
        let rows = folder.classify("both.pdb", "domain,superfamily,range", "1");
        assert_eq!(rows.len(), 2, "{rows:?}");
        for (row, expected) in
            rows.iter().zip([["1", "b.47.1", &host_range], ["2", "a.3.1", &guest_range]])
        {
            assert_eq!(row[..2], expected[..2]);
            let ends = |range: &str| -> Vec<i32> {
                range.split(['-', ',']).map(|end| end.parse().unwrap()).collect()
            };
            let (found, wanted) = (ends(&row[2]), ends(expected[2]));
            let is_near = found.iter().zip(&wanted).all(|(one, other)| (one - other).abs() <= 12);
            assert!(found.len() == wanted.len() && is_near, "{row:?} for {expected:?}");
        }
    }
}

#[test]
fn a_model_without_a_table_refuses() {
    let examples = examples();
    let arguments = ["classify", examples.to_str().unwrap(), "--model", "bare.safetensors"];
    assert_refused(Folder::new().run(&arguments), "train it with a [classify] section");
}

#[test]
fn a_faulty_section_stops_training_before_it_starts() {
    let folder = Folder::new();
    assert_refused(folder.train("depth = 5"), "has 4 dot-separated fields");
    assert_refused(folder.train("depth = 1"), "`classify.depth` must be 2 or more");
    assert_refused(folder.train(&format!("leave_out = [{:?}]", examples())), "two superfamilies");
    assert!(!folder.0.path().join("run").exists());
}
