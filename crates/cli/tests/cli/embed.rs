use crate::support::*;

fn largest_difference(one: &[f32], other: &[f32]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn dot_products_of_embeddings_are_the_similarities() {
    let folder = Folder::new();
    folder.run(&format!("embed {TRYPSIN} {ELASTASE} -o both.npy"));
    assert_eq!(folder.text("both.names.txt"), "1A0J_A\n1HNE_E\n");
    let values = parse_npy(&folder.read("both.npy"));
    let dot: f32 = values[..128].iter().zip(&values[128..]).map(|(one, other)| one * other).sum();
    let row = folder.rows(&format!("compare {TRYPSIN} {ELASTASE}")).remove(0);
    assert!((f64::from(dot) - number(&row, "similarity")).abs() < 2e-4);
}

#[test]
fn rigid_motion_and_the_instruction_set_change_only_rounding() {
    let folder = Folder::new();
    let (sine, cosine) = 0.7f32.sin_cos();
    folder.write_joined(
        "turned.pdb",
        &[folder
            .moved(TRYPSIN, |[x, y, z]| [z - 300.0, cosine * x - sine * y, sine * x + cosine * y])],
    );
    let embed = |input: &str, instructions: &str| {
        let status = folder
            .command(&format!("embed {input} --per-residue -o x.npy"))
            .env("EMBEDSIM_SIMD", instructions)
            .status();
        assert!(status.unwrap().success());
        parse_npy(&folder.read("x.npy"))
    };
    let expected = embed(TRYPSIN, "");
    assert_eq!(expected.len(), 223 * 32);
    assert!(largest_difference(&expected, &embed("turned.pdb", "")) < 3e-3); // The file keeps 0.001 Å.
    // The portable products are in floats, and the others in 16-bit integers.
    for (instructions, tolerance) in [("avx2", 1e-4), ("portable", 1e-3)] {
        assert!(largest_difference(&expected, &embed(TRYPSIN, instructions)) < tolerance);
    }
}

#[test]
fn a_database_gives_back_the_chains_and_embeddings_of_its_files() {
    let folder = Folder::new();
    folder.run("index examples -o all.db");
    for command in ["inspect {}", "embed {} -o -"] {
        assert_eq!(
            folder.run(&command.replace("{}", "all.db")),
            folder.run(&command.replace("{}", "examples"))
        );
    }
    assert_eq!(
        folder.run("inspect all.db:1A0J_A:57-102 --columns name,first,last"),
        "name\tfirst\tlast\n1A0J_A_57-102\t57\t102\n"
    );
}

#[test]
fn entries_with_one_name_are_all_kept() {
    let folder = Folder::new();
    folder.write_joined("a/model.pdb", &[folder.chain(TRYPSIN)]);
    folder.write_joined("b/model.pdb", &[folder.chain(CYTOCHROME)]);
    folder.run("index a -o a.db");
    folder.run("index b -o b.db");
    assert_eq!(folder.rows("inspect a.db:model a.db").len(), 1);
    for inputs in ["a b", "a.db b.db", "a.db b"] {
        let rows = folder.rows(&format!("inspect {inputs}"));
        assert!(rows.len() == 2 && rows[0]["name"] != rows[1]["name"], "{rows:?}");
    }
}
