use crate::support::*;

#[test]
fn every_cell_is_what_compare_gives() {
    let folder = Folder::new();
    let pairs = folder.rows("compare examples examples");
    for (metric, column) in [("similarity", "similarity"), ("tmscore", "qtmscore")] {
        let rows = folder.rows(&format!("matrix examples --metric {metric}"));
        assert_eq!((rows.len(), pairs.len()), (12, 144));
        // Each pair is aligned once, with the earlier name as the query.
        for pair in
            pairs.iter().filter(|pair| metric == "similarity" || pair["query"] <= pair["target"])
        {
            let row = rows.iter().find(|row| row["name"] == pair["query"]).unwrap();
            assert_eq!(row[&pair["target"]], pair[column]);
        }
    }
}

#[test]
fn an_array_is_named_and_the_same_in_any_input_order() {
    let folder = Folder::new();
    folder.run(&format!("matrix {CYTOCHROME} {TRYPSIN} {ELASTASE} --metric tmscore -o one.npy"));
    folder.run(&format!(
        "matrix {ELASTASE} {TRYPSIN} {CYTOCHROME} --metric tmscore -o other.npy --threads 1"
    ));
    assert_eq!(folder.read("one.npy"), folder.read("other.npy"));
    assert_eq!(folder.text("one.names.txt"), "1A0J_A\n1HNE_E\nd1lfma_\n");
    let values = parse_npy(&folder.read("one.npy"));
    assert!(values[0] > 0.9999 && values[1] > 0.8 && values[2] < values[6], "{values:?}");
}

#[test]
fn a_hinge_is_a_disagreement_of_the_two_scores() {
    let folder = Folder::new();
    let mut bent = folder.chain(DEHYDROGENASE);
    bent.coordinates[105..210].iter_mut().for_each(|point| point[0] += 100.0);
    bent.coordinates[210..].iter_mut().for_each(|point| point[1] += 100.0);
    folder.write_joined("apart.pdb", &[bent]);
    folder.run(&format!("matrix apart.pdb {DEHYDROGENASE} {TRYPSIN} {ELASTASE} --disagreements d.tsv -o figure.svg --heatmap figure.png --html page.html"));
    let rows = parse_table(&folder.text("d.tsv"));
    assert_eq!(
        rows.iter().map(|row| [&row["query"], &row["target"]]).collect::<Vec<_>>(),
        [["1emd_A", "apart"]]
    );
    assert!(
        folder.text("figure.svg").contains("Embedding similarity")
            && folder.read("figure.png").starts_with(b"\x89PNG")
    );
    assert!(folder.text("page.html").contains("Alike by embedding alone"));
}
