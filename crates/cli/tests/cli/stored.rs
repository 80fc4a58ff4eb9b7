//! Files of each format that has been written must open in every later version. Never remake them.

use crate::support::*;

#[test]
fn a_database_and_a_model_of_format_1_still_work() {
    let folder = Folder::new();
    for name in ["format-1.db", "format-1.safetensors"] {
        folder.write(
            name,
            std::fs::read(repository().join("crates/cli/tests/fixtures").join(name)).unwrap(),
        );
    }
    assert_eq!(folder.run("inspect format-1.db"), folder.run(&format!("inspect {CYTOCHROME}")));

    // The model gives the chain the vectors that it gave it then.
    let options = "--model format-1.safetensors --columns similarity,cosines";
    let row = folder.rows(&format!("compare {CYTOCHROME} format-1.db {options}")).remove(0);
    assert_eq!(row["similarity"], "1.0000");
    assert!(numbers(&row, "cosines").iter().all(|&cosine| cosine > 0.98));

    folder.run("index format-1.db -o new.db");
    assert_eq!(
        folder.run("search examples new.db"),
        folder.run(&format!("search examples {CYTOCHROME}"))
    );
}
