use embedsim_encoder::Model;

use crate::support::*;

const RECIPE: &str = r#"
[data]
structures = "examples"
labels = "labels.tsv"
[model]
layers = 2
scalars = 32
messages = 16
hidden = 32
features = 32
[batch]
residues = 700
[optimiser]
warm_up_steps = 2
"#;

const EVERY_LOSS: &str = "
[losses.labels]
[losses.residues]
[losses.alignments]
[losses.mirror]
[losses.distillation]
[losses.contrast]
[views]
residues = 700
[augment]
dock = 0.3
";

/// A folder with the examples' labels, and `r.toml`: a tiny network and whatever `rest` adds.
fn with_recipe(rest: &str) -> Folder {
    let folder = Folder::new();
    folder.write_labels(FAMILIES);
    folder.write("r.toml", format!("{RECIPE}{rest}"));
    folder
}

fn identity(folder: &Folder, run: &str) -> [u8; 16] {
    Model::from_bytes(&folder.read(&format!("{run}/model.safetensors"))).unwrap().identity()
}

#[test]
fn training_separates_the_families() {
    let [untrained, trained] = [0, 80].map(|steps| {
        let validation = "[[validation.sets]]\nqueries = 'examples'\ntargets = 'examples'";
        let folder = with_recipe(&format!(
            "learning_rate = 0.03\n[losses.labels]\nscale = 4\n[schedule]\nsteps = {steps}\n{validation}"
        ));
        let (_, log) = folder.expect(0, "train r.toml");
        assert!(steps == 0 || log.contains("examples by embedding: 1.000"), "{log}");
        let pairs =
            folder.rows("search examples examples --mode global --model runs/r/model.safetensors");
        let unrelated =
            pairs.iter().filter(|pair| family(&pair["query"]) != family(&pair["target"]));
        unrelated.map(|pair| number(pair, "similarity")).fold(-1.0, f64::max)
    });
    assert!(untrained > 0.9 && trained < 0.5, "{untrained} to {trained}");
}

#[test]
fn a_run_that_is_paused_again_and_again_ends_with_the_same_weights() {
    let folder = with_recipe(&format!("{EVERY_LOSS}[schedule]\nsteps = 5\n"));
    folder.run("train r.toml -o whole --threads 3");
    let mut parts = 1;
    while folder.expect(0, "train r.toml -o parts --threads 1 --pause-after 0").1.contains("paused")
    {
        parts += 1;
    }
    assert_eq!(parts, 5);
    assert_eq!(identity(&folder, "parts"), identity(&folder, "whole"));

    folder.write("r.toml", format!("seed = 9\n{RECIPE}{EVERY_LOSS}[schedule]\nsteps = 5\n"));
    folder.assert_refuses("train r.toml -o parts", &["checkpoint", "`seed`"]);
    folder.run("train r.toml -o other");
    assert_ne!(identity(&folder, "other"), identity(&folder, "whole"));
}

#[test]
fn a_run_starts_from_the_checkpoint_of_one_with_other_labels_but_not_other_sizes() {
    let folder = with_recipe("[losses.labels]\n[schedule]\nsteps = 2\n");
    folder.run("train r.toml -o first");
    let next = format!("start_from = 'first/checkpoint.safetensors'\n{}", folder.text("r.toml"));
    folder.write("still.toml", next.replace("[optimiser]", "[optimiser]\nlearning_rate = 0"));
    folder.write_labels(["a", "a", "b"]);
    folder.run("train still.toml -o second");
    assert_eq!(identity(&folder, "second"), identity(&folder, "first"));

    folder.write("wider.toml", next.replace("scalars = 32", "scalars = 48"));
    folder.assert_refuses("train wider.toml", &["its sizes are not the recipe's"]);
}

#[test]
fn a_small_validation_set_is_enough_for_an_aligned_search() {
    let folder = Folder::new();
    let mut labels = String::new();
    for (fold, example) in [TRYPSIN, CYTOCHROME, DEHYDROGENASE].into_iter().enumerate() {
        let chain = folder.chain(example);
        for start in 0..25 {
            folder.write_joined(
                &format!("set/{fold}-{start}.pdb"),
                &[chain.slice(start..start + 70)],
            );
            labels += &format!("{fold}-{start}.pdb,{fold}\n");
        }
    }
    folder.write("labels.csv", labels);
    folder.write(
        "r.toml",
        "start_from = 'default'
        data = { structures = 'set', labels = 'labels.csv' }
        schedule.steps = 0
        losses.labels = {}
        validation.sets = [{ queries = 'set', targets = 'set' }]",
    );
    folder.run("train r.toml -o run");
    let hits = folder.rows("search set/0-0.pdb set --model run -e 0.01");
    assert!(hits.len() == 25 && hits.iter().all(|hit| hit["target"].starts_with("0-")), "{hits:?}");
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run() {
    let folder = with_recipe("learning_rate = 1e6\n[losses.labels]\n[schedule]\nsteps = 20\n");
    folder.assert_refuses("train r.toml", &["not finite at step"]);
    assert!(!folder.path("runs/r/model.safetensors").exists());
}

#[test]
fn collapse_is_reported() {
    let folder = with_recipe(
        "[losses.distillation]\nteacher_temperature = 1.0\n[views]\nresidues = 900\n[schedule]\nsteps = 2\n",
    );
    assert!(folder.expect(0, "train r.toml").1.contains("collapse"));
}

#[test]
fn another_models_database_and_missing_statistics_are_refused() {
    let folder = with_recipe("[losses.labels]\n[schedule]\nsteps = 0\n");
    folder.run("train r.toml");
    folder.write("v.toml", format!("{RECIPE}[losses.labels]\n[schedule]\nsteps = 0\n[[validation.sets]]\nqueries = 'v.db'\ntargets = 'v.db'"));
    folder.run("index examples -o v.db");
    folder.run("train v.toml");
    let other = "--model runs/r/model.safetensors";
    folder.run(&format!("index examples -o other.db {other}"));
    folder.assert_refuses(
        &format!("search {TRYPSIN} other.db"),
        &["other.db", "another model", "embedsim index"],
    );
    folder.assert_refuses(&format!("search {TRYPSIN} other.db {other}"), &["no search statistics"]);
    folder.assert_refuses(
        &format!("matrix other.db --disagreements d.tsv {other}"),
        &["no similarity cut-off"],
    );

    folder.run("index other.db -o other.db");
    assert_eq!(folder.run("search examples other.db"), folder.run("search examples examples"));
}

#[test]
fn a_bad_recipe_or_table_is_refused_with_its_key_or_line() {
    let faults = [
        ("[losses.lables]\n[schedule]\nsteps = 1\n", "line 15"),
        ("[losses.labels]\nweight = -1\n[schedule]\nsteps = 1\n", "losses.labels.weight"),
        ("[losses.labels]\n[schedule]\n", "`steps`"),
        ("[losses.mirror]\n[schedule]\nsteps = 1\n", "[losses] needs"),
    ];
    for (rest, message) in faults {
        with_recipe(rest).assert_refuses("train r.toml", &["r.toml", message]);
    }
    let folder = with_recipe("[losses.labels]\n[schedule]\nsteps = 1\n");
    folder.write("labels.tsv", "1A0J_A\ta\n1A0J_A\tb\n");
    folder.assert_refuses("train r.toml", &["labels.tsv", "line 1", "line 2"]);
    folder.write_labels(["a.1", "other", "b.1"]);
    folder.assert_refuses("train r.toml", &["labels.tsv", "line 5", "`other`"]);
}

#[test]
fn the_shipped_recipes_are_valid() {
    for recipe in repository().join("recipes").read_dir().unwrap() {
        embedsim_train::Recipe::read(&recipe.unwrap().path(), None).unwrap();
    }
}
