use crate::support::*;

/// The TM-score of a row's alignment under one of its transforms, from the definition.
fn recomputed_tm_score(row: &Row, [rotation, shift, length]: [&str; 3]) -> f64 {
    let [query, target, rotation, shift] =
        ["qca", "tca", rotation, shift].map(|column| numbers(row, column));
    let d0 = 1.24 * (number(row, length) - 15.0).cbrt() - 1.8;
    let (mut one, mut other, mut sum) =
        (number(row, "qstart") as usize - 1, number(row, "tstart") as usize - 1, 0.0);
    for run in row["cigar"].split_inclusive(char::is_alphabetic) {
        let (count, step) = run.split_at(run.len() - 1);
        for _ in 0..count.parse().unwrap() {
            if step == "M" {
                let moved = |axis: usize| {
                    shift[axis]
                        + (0..3)
                            .map(|term| rotation[3 * axis + term] * target[3 * other + term])
                            .sum::<f64>()
                };
                sum += 1.0
                    / (1.0
                        + (0..3)
                            .map(|axis| (moved(axis) - query[3 * one + axis]).powi(2))
                            .sum::<f64>()
                            / (d0 * d0));
            }
            one += usize::from(step != "D");
            other += usize::from(step != "I");
        }
    }
    sum / number(row, length)
}

#[test]
fn every_tm_score_follows_from_its_alignment_and_transform() {
    let columns = "qtmscore,ttmscore,qlen,tlen,qstart,tstart,cigar,u,t,ttm_u,ttm_t,qca,tca";
    for method in ["tm", "embedding"] {
        let rows = Folder::new().rows(&format!(
            "compare examples/proteases examples --alignment {method} --columns {columns}"
        ));
        assert_eq!(rows.len(), 48);
        for row in rows {
            assert!(
                (recomputed_tm_score(&row, ["u", "t", "qlen"]) - number(&row, "qtmscore")).abs()
                    < 2e-4
            );
            assert!(
                (recomputed_tm_score(&row, ["ttm_u", "ttm_t", "tlen"]) - number(&row, "ttmscore"))
                    .abs()
                    < 2e-4
            );
        }
    }
}

#[test]
fn a_mirror_image_is_less_alike_than_a_relative() {
    let folder = Folder::new();
    folder.write_joined("mirror.pdb", &[folder.moved(TRYPSIN, |[x, y, z]| [-x, y, z])]);
    let [mirror, relative] = ["mirror.pdb", ELASTASE]
        .map(|other| folder.rows(&format!("compare {TRYPSIN} {other}")).remove(0));
    assert!(number(&mirror, "similarity") < 0.3 && number(&relative, "similarity") > 0.6);
    assert!(number(&mirror, "qtmscore") < 0.5);
}

#[test]
fn the_embedding_alignment_follows_a_hinge() {
    let folder = Folder::new();
    let mut bent = folder.chain(DEHYDROGENASE);
    // The second domain swings a quarter turn, and clear of the first.
    bent.coordinates[146..]
        .iter_mut()
        .for_each(|point| *point = [150.0 - point[1], point[0], point[2]]);
    folder.write_joined("bent.pdb", &[bent]);
    let notices = |target: &str| folder.expect(0, &format!("compare {DEHYDROGENASE} {target}")).1;
    assert!(notices("bent.pdb").contains("--local") && notices(DEHYDROGENASE).is_empty());
    let row =
        folder.rows(&format!("compare {DEHYDROGENASE} bent.pdb --alignment embedding")).remove(0);
    assert!(
        number(&row, "qtmscore") < 0.7
            && number(&row, "fident") > 0.95
            && number(&row, "alnlen") > 300.0,
        "{row:?}"
    );
}

#[test]
fn superposing_moves_every_atom_onto_the_query() {
    let folder = Folder::new();
    folder.write_joined("turned.pdb", &[folder.moved(TRYPSIN, |[x, y, z]| [z + 50.0, x, y])]);
    for name in ["moved.pdb", "moved.cif"] {
        folder.run(&format!("compare turned.pdb {TRYPSIN} --superpose {name}"));
        let (found, expected) = (folder.chain(name), folder.chain("turned.pdb"));
        let errors =
            found.coordinates.as_flattened().iter().zip(expected.coordinates.as_flattened());
        assert!(
            errors.map(|(found, expected)| (found - expected).abs()).all(|error| error < 0.005)
        );
        assert!(found.functional_groups.iter().flatten().count() > 150);
    }
}

#[test]
fn ranges_are_reported_in_author_numbers_too() {
    let row = Folder::new().rows(&format!("compare {TRYPSIN}:A:102-195 {TRYPSIN} --columns query,qstart,qfirst,tfirst,tlast,qtmscore")).remove(0);
    assert_eq!(
        ["query", "qstart", "qfirst", "tfirst", "tlast", "qtmscore"].map(|column| &row[column]),
        ["1A0J_A_102-195", "1", "102", "102", "195", "1.0000"]
    );
}

#[test]
fn a_pairs_file_gives_its_lines_in_order_and_survives_a_bad_one() {
    let folder = Folder::new();
    folder.write(
        "pairs.txt",
        format!("{TRYPSIN}\t{ELASTASE}\r\nmissing.pdb {TRYPSIN}\r\n\r\n{CYTOCHROME},{TRYPSIN}"),
    );
    let (table, errors) = folder.expect(1, "compare --pairs pairs.txt --columns query,target");
    assert_eq!(table, "query\ttarget\n1A0J_A\t1HNE_E\nd1lfma_\t1A0J_A\n");
    assert!(errors.contains("missing.pdb"));
}

#[test]
fn a_pairs_file_may_be_a_spreadsheet_with_a_header_and_more_columns() {
    let folder = Folder::new();
    let expected = "query\ttarget\n1A0J_A\t1HNE_E\nd1lfma_\t1A0J_A\n";
    for text in [
        format!("query,reference\r\n{TRYPSIN},{ELASTASE}\r\n{CYTOCHROME},{TRYPSIN}\r\n"),
        format!("Target\tQuery\n{ELASTASE}\t{TRYPSIN}\n{TRYPSIN}\t{CYTOCHROME}\n"),
        format!(
            "\u{feff}My pairs, 1.2.2024;;;\n;;;\nid;A;B;note\n1;\"{TRYPSIN}\";{ELASTASE};alike\n2;{CYTOCHROME};{TRYPSIN};\n"
        ),
    ] {
        folder.write("pairs.csv", text);
        let (table, notices) = folder.expect(0, "compare --pairs pairs.csv --columns query,target");
        assert!(table == expected && notices.contains("heading"), "{table}{notices}");
    }
    folder.write("pairs.csv", format!("lost.pdb,gone.pdb\n{TRYPSIN},{ELASTASE}\n"));
    folder.assert_refuses("compare --pairs pairs.csv", &["lost.pdb", "gone.pdb"]);
}

#[test]
fn a_chain_too_short_to_score_gets_a_reason() {
    let folder = Folder::new();
    folder.write_joined("tiny.pdb", &[folder.chain(TRYPSIN).slice(0..3)]);
    for line in [
        format!("compare tiny.pdb {TRYPSIN}"),
        format!("matrix tiny.pdb {TRYPSIN} --metric tmscore"),
    ] {
        let (table, notices) = folder.expect(0, &line);
        assert!(
            table.contains("\tNA") && notices.contains("tiny") && notices.contains("too short"),
            "{table}{notices}"
        );
    }
    assert!(folder.expect(0, "search tiny.pdb examples").1.contains("tiny: too short"));
    folder.write_joined("peptide.pdb", &[folder.chain(TRYPSIN).slice(0..10)]);
    assert!(folder.expect(0, "search peptide.pdb examples").1.contains("too short to have a fold"));
}

#[test]
fn names_stay_text_in_tables_and_pages() {
    let folder = Folder::new();
    folder.write_joined("odd/=1+<script>.pdb", &[folder.chain(CYTOCHROME)]);
    assert_eq!(
        folder.run("compare odd odd --columns query --html page.html"),
        "query\n'=1+<script>\n"
    );
    assert!(!folder.text("page.html").contains("+<script>"));
}

#[test]
fn chance_is_not_significant_however_few_the_targets() {
    let folder = Folder::new();
    folder.write_joined("peptide.pdb", &[folder.chain(TRYPSIN).slice(0..10)]);
    folder.write_joined("tiny.pdb", &[folder.chain(TRYPSIN).slice(0..3)]);
    let evalue = |target: &str| {
        folder.rows(&format!("compare {CYTOCHROME} {target} --columns evalue")).remove(0)
    };
    assert!(
        number(&evalue("peptide.pdb"), "evalue") > 0.1 && number(&evalue(TRYPSIN), "evalue") > 0.1
    );
    assert_eq!(evalue("tiny.pdb")["evalue"], "NA");
}

#[test]
fn files_of_one_name_are_told_apart_in_a_pairs_file() {
    let folder = Folder::new();
    ["a/model.pdb", "b/model.pdb"]
        .iter()
        .for_each(|name| folder.write_joined(name, &[folder.chain(CYTOCHROME)]));
    folder.write("pairs.txt", format!("b/model.pdb {TRYPSIN}\na/model.pdb {TRYPSIN}\n"));
    assert_eq!(
        folder.run("compare --pairs pairs.txt --columns query"),
        "query\nb_model\na_model\n"
    );
}
