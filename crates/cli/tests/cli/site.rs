use embedsim_structure::{Chain, OutputFormat, Point, Structure};

use crate::support::{
    CYTOCHROME, DEHYDROGENASE, ELASTASE, Folder, Row, TRYPSIN, family, number, numbers, parse_table,
};

const TRIAD: &str = "--residues A57,A102,A195";
const LACTATE_DEHYDROGENASE: &str = "examples/dehydrogenases/1a5z_A.pdb.gz";

/// Writes the atoms of an example, after `change` has had each line and its residue's number.
pub fn write_changed(
    folder: &Folder,
    name: &str,
    example: &str,
    change: impl Fn(i32, &str) -> Option<String>,
) {
    let mut text = Vec::new();
    Structure::read(&folder.chain(example)).unwrap().write(OutputFormat::Pdb, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let atoms = text.lines().filter(|line| line.starts_with("ATOM"));
    let lines = atoms.filter_map(|line| change(line[22..26].trim().parse().unwrap(), line));
    folder.write(name, lines.collect::<Vec<_>>().join("\n"));
}

fn cells(row: &Row, columns: &str) -> String {
    columns.split(' ').map(|column| row[column].as_str()).collect::<Vec<_>>().join(" ")
}

fn best(folder: &Folder, line: &str, columns: &str) -> String {
    cells(&folder.rows(line)[0], columns)
}

#[test]
fn a_triad_is_found_in_every_protease_and_in_nothing_else() {
    let folder = Folder::new();
    let table = folder.run(&format!("site {TRYPSIN} examples {TRIAD} -e 0.05"));
    let mut found: Vec<_> = (parse_table(&table).iter())
        .map(|row| cells(row, "target tresidues matched geometry"))
        .collect();
    found[1..].sort();
    let expected = [
        "1A0J_A A57,A102,A195 3 side-chains",
        "1DSU_A A57,A102,A195 3 side-chains",
        "1HNE_E E57,E102,E195 3 side-chains",
        "1OS8_A A57,A102,A195 3 side-chains",
    ];
    assert_eq!(found, expected);

    folder.run("index examples/proteases examples/cytochromes -o some.db");
    let targets = "some.db examples/dehydrogenases --threads 3";
    assert_eq!(folder.run(&format!("site {TRYPSIN} {targets} {TRIAD} -e 0.05")), table);
    assert_eq!(folder.rows(&format!("site {TRYPSIN} some.db {TRIAD} --max-hits 2")).len(), 2);
}

#[test]
fn a_site_spans_chains_and_matches_in_any_order() {
    let folder = Folder::new();
    let in_chain = |line: &str, chain| format!("{}{chain}{}", &line[..21], &line[22..]);
    write_changed(&folder, "cut.pdb", ELASTASE, |number, line| {
        Some(in_chain(line, if number < 150 { 'E' } else { '2' }))
    });
    let line = format!("site {TRYPSIN} cut.pdb --residues 195,57,102");
    assert_eq!(best(&folder, &line, "target tresidues"), "cut_E 2:195,E57,E102");
    let line = format!("site cut.pdb {TRYPSIN} --residues E57,E102,2:195");
    assert_eq!(best(&folder, &line, "qresidues tresidues"), "E57,E102,2:195 A57,A102,A195");

    // Threads take 64 entries at a time, and this file's chains are the 64th and the 65th.
    let peptide = [folder.chain(CYTOCHROME).slice(0..9)];
    (0..63).for_each(|count| folder.write_joined(&format!("many/{count}.pdb"), &peptide));
    let hits = folder.rows(&format!("site {TRYPSIN} many cut.pdb {TRIAD}"));
    let whole = hits.iter().filter(|row| row["tresidues"] == "E57,E102,2:195");
    assert_eq!(whole.map(|row| &row["target"]).collect::<Vec<_>>(), ["cut_E"]);

    // With its residues in the opposite order, a chain's vectors say nothing of the original.
    let text = folder.text("cut.pdb");
    let reversed: Vec<_> = text.lines().rev().map(|line| in_chain(line, 'R')).collect();
    folder.write("reversed.pdb", reversed.join("\n"));
    let line = format!("site {TRYPSIN} reversed.pdb {TRIAD}");
    assert_eq!(best(&folder, &line, "tresidues"), "R57,R102,R195");
}

#[test]
fn a_mutant_matches_in_part_unless_the_substitution_is_allowed() {
    let folder = Folder::new();
    write_changed(&folder, "mutant.pdb", ELASTASE, |number, line| match number {
        195 => (!line.contains(" OG ")).then(|| line.replace("SER", "ALA")),
        _ => Some(line.into()),
    });
    for (options, expected) in [
        ("57,102,195", "E57,E102,_ HD_ 2 2"),
        ("57,102,195:CT", "E57,E102,_ HD_ 2 2"),
        ("57,102,195:A", "E57,E102,E195 HDA 3 2"),
        ("57,102,195:b", "E57,E102,E195 HDA 3 2"),
        ("57,102,195:X", "E57,E102,E195 HDA 3 2"),
        ("57,102,195 --substitutions any", "E57,E102,E195 HDA 3 2"),
        ("191,193-198", "E191,E193,E194,E195,E196,E197,E198 CGDAGSP 7 5"),
        ("191,193-198 --substitutions listed", "E191,E193,E194,_,E196,_,E198 CGD_G_P 5 5"),
    ] {
        let columns = "--columns tresidues,taln,matched,nident";
        let line = format!("site {TRYPSIN} mutant.pdb {columns} --residues {options}");
        assert_eq!(best(&folder, &line, "tresidues taln matched nident"), expected, "{options}");
    }
}

#[test]
fn c_alphas_alone_are_flagged_and_the_transform_gives_the_rmsd() {
    let folder = Folder::new();
    write_changed(&folder, "trace.pdb", ELASTASE, |_, line| {
        line.contains(" CA ").then(|| line.into())
    });
    let chains = [folder.chain(TRYPSIN), folder.chain(ELASTASE)];
    for (target, geometry) in [("trace.pdb", "C-alpha"), (ELASTASE, "side-chains")] {
        let line = format!("site {TRYPSIN} {target} {TRIAD} --columns geometry,tresidues,rmsd,u,t");
        let row = &folder.rows(&line)[0];
        assert_eq!(cells(row, "geometry tresidues"), format!("{geometry} E57,E102,E195"));
        let point = |chain: &Chain, number| -> Point {
            let at = chain.residue_ids.iter().position(|id| id.number == number).unwrap();
            chain.functional_groups[at]
                .filter(|_| target == ELASTASE)
                .unwrap_or(chain.coordinates[at])
        };
        let (rotation, shift) = (numbers(row, "u"), numbers(row, "t"));
        let squares = [57, 102, 195].into_iter().flat_map(|number| {
            let [own, found] = chains.each_ref().map(|chain| point(chain, number).map(f64::from));
            let moved =
                |axis: usize| (0..3).map(|k| rotation[3 * axis + k] * found[k]).sum::<f64>();
            [0, 1, 2].map(|axis| (moved(axis) + shift[axis] - own[axis]).powi(2))
        });
        let rmsd = (squares.sum::<f64>() / 3.0).sqrt();
        assert!(rmsd < 0.5 && (rmsd - number(row, "rmsd")).abs() < 0.04, "{rmsd} {row:?}");
    }
}

#[test]
fn each_copy_in_a_chain_is_found_but_not_a_mirror_image() {
    let folder = Folder::new();
    let copies = [
        folder.moved(CYTOCHROME, |[x, y, z]| [-x, y, z]),
        folder.moved(CYTOCHROME, |[x, y, z]| [y + 100.0, z, x]),
        folder.moved(CYTOCHROME, |[x, y, z]| [-x, 200.0 - y, z]),
    ];
    folder.write_joined("three.pdb", &copies);
    folder.write_joined("one.pdb", &[folder.chain(CYTOCHROME)]);
    let line = "site one.pdb three.pdb --residues 14,17,18,30,32,48,59,67,80,82";
    assert_eq!(folder.rows(line).len(), 1);
    let hits = folder.rows(&format!("{line} --max-copies 3"));
    let exact = hits.iter().filter(|row| row["matched"] == "10" && number(row, "rmsd") < 0.01);
    let mut firsts: Vec<_> = exact.map(|row| row["tresidues"].split(',').next().unwrap()).collect();
    firsts.sort_unstable();
    assert_eq!(firsts, [1, 2].map(|copy| format!("A{}", copy * copies[0].len() + 14)));
}

#[test]
fn a_ligand_gives_its_pocket_and_each_copy_is_named() {
    let folder = Folder::new();
    folder.run("index examples -o examples.db");
    let line = format!("site {LACTATE_DEHYDROGENASE} examples.db --ligand");
    let hits = folder.rows(&format!("{line} nad -e 0.01"));
    assert!(hits.len() == 4 && hits.iter().all(|row| family(&row["target"]) == "dehydrogenases"));
    assert_eq!(cells(&hits[0], "query target"), "1a5z_A:NAD:A352 1a5z_A");
    // As gemmi finds them.
    let lining =
        "A27,A28,A30,A31,A32,A52,A53,A54,A85,A97,A98,A99,A100,A116,A119,A139,A140,A240,A245,A246";
    assert_eq!(hits[0]["qresidues"], lining);
    assert_eq!(hits[0]["tresidues"], hits[0]["qresidues"]);
    assert!(hits[1..].iter().all(|row| number(row, "nident") < number(row, "matched")));
    let wider = &folder.rows(&format!("{line} NAD --radius 5"))[0];
    assert!(number(wider, "qlen") > number(&hits[0], "qlen"));

    let queries = |ligand| -> Vec<_> {
        let hits = folder.rows(&format!("{line} {ligand} --max-hits 1"));
        hits.iter().map(|row| row["query"].clone()).collect()
    };
    assert_eq!(queries("FBP"), ["1a5z_A:FBP:A353", "1a5z_A:FBP:A354"]);
    assert_eq!(queries("FBP:A354"), ["1a5z_A:FBP:A354"]);
}

#[test]
fn a_compact_database_finds_its_atoms_in_the_files() {
    let folder = Folder::new();
    folder.run("index examples/dehydrogenases --compact -o small.db");
    let lining = |query| best(&folder, &format!("site {query} small.db --ligand NAD"), "qresidues");
    assert_eq!(lining("small.db:1a5z_A"), lining(LACTATE_DEHYDROGENASE));

    folder.run("site small.db:1a5z_A small.db --ligand NAD --html a.html");
    let page = folder.text("a.html");
    assert!(page.contains(r#""atoms":[["#) && !page.contains(r#""atoms":[]"#));

    // The first C-alpha of this chain is near enough to the origin to be rounded.
    let line = format!("compare {LACTATE_DEHYDROGENASE} small.db:1emd_A --superpose moved.pdb");
    assert!(!folder.expect(0, &line).1.contains("no longer holds"));
    assert!(folder.text("moved.pdb").contains(" CB "));
}

#[test]
fn an_empty_table_is_explained() {
    let folder = Folder::new();
    let notices =
        |options| folder.expect(0, &format!("site {TRYPSIN} {ELASTASE} {TRIAD} {options}")).1;
    assert!(notices("-e 0").contains("1A0J_A: no hit with an E-value of 0 or less\n"));
    assert!(notices("--organism human").contains("no target passed the filter"));
    assert!(!notices("").contains("no hit"));
}

#[test]
fn random_sites_have_about_as_many_false_hits_as_their_evalues_say() {
    let folder = Folder::new();
    folder.run("index examples/proteases examples/cytochromes -o others.db");
    let chain = folder.chain(DEHYDROGENASE);
    let mut false_hits = 0;
    for centre in (0..chain.len()).step_by(13) {
        let away = |at: &usize| {
            let [one, other] = [*at, centre].map(|at| chain.coordinates[at]);
            (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum::<f32>().to_bits()
        };
        let mut near: Vec<_> = (0..chain.len()).collect();
        near.sort_by_key(away);
        let site = near.iter().step_by(2).take(3 + centre % 12);
        let list: Vec<_> = site.map(|&at| chain.residue_ids[at].to_string()).collect();
        let line = format!("site {DEHYDROGENASE} others.db -e 1 --residues {}", list.join(","));
        false_hits += folder.rows(&line).len();
    }
    let expected = chain.len().div_ceil(13);
    assert!((expected / 3..expected * 2).contains(&false_hits), "{false_hits} of {expected}");
}

#[test]
fn targets_that_are_all_related_still_have_significant_hits() {
    let (table, notice) =
        Folder::new().expect(0, &format!("site {TRYPSIN} examples/proteases {TRIAD} -e 0.1"));
    assert_eq!(parse_table(&table).len(), 4);
    assert!(notice.contains("E-values are rough"), "{notice}");
}

#[test]
fn mistakes_are_refused_with_what_the_file_holds() {
    let folder = Folder::new();
    folder.write("a.fasta", ">a\nACDEFGHIKLMNPQRSTVWY\n");
    let site = |rest: &str| format!("site {LACTATE_DEHYDROGENASE} {ELASTASE} {rest}");
    for (line, words) in [
        (site("--ligand ATP"), &["no ligand ATP", "FBP (A353, A354), NAD (A352)"][..]),
        (site("--ligand NAD:B1"), &["no ligand NAD:B1", "NAD (A352)"]),
        (site("--ligand NAD --radius 1"), &["NAD:A352 has 0 residue"]),
        (site("--ligand NAD --radius 30"), &["3 to 128"]),
        (site("--ligand NAD --radius nan"), &["--radius must"]),
        (site("--residues A30,A31,B32"), &["no residue B32", "chain A: 22-"]),
        (site("--residues A30,A31"), &["has 2 residue"]),
        (site("--residues A30,A31,A30"), &["A30 is listed twice"]),
        (site("--residues 30-40 --columns tm"), &["tresidues"]),
        (format!("site {TRYPSIN} {ELASTASE} --ligand ATP"), &["it has none"]),
        (format!("site examples/proteases {ELASTASE} {TRIAD}"), &["one structure"]),
        (format!("site {TRYPSIN} a.fasta {TRIAD}"), &["no coordinates"]),
        (format!("site a.fasta {TRYPSIN} {TRIAD}"), &["no coordinates"]),
    ] {
        folder.assert_refuses(&line, words);
    }
    folder.expect(2, &site(""));
    folder.expect(2, &site("--ligand NAD --residues 30-40"));
    folder.write_joined("own.pdb", &[folder.chain(TRYPSIN)]);
    folder.assert_refuses(
        &format!("site own.pdb {TRYPSIN} {TRIAD} --html own.pdb"),
        &["would be lost"],
    );
}

#[test]
fn the_page_has_the_ligand_and_the_moved_atoms_even_if_a_file_is_gone() {
    let folder = Folder::new();
    write_changed(&folder, "gone.pdb", DEHYDROGENASE, |_, line| Some(line.into()));
    folder.run(&format!("index gone.pdb {DEHYDROGENASE} -o two.db"));
    std::fs::remove_file(folder.path("gone.pdb")).unwrap();
    folder.run(&format!("site {LACTATE_DEHYDROGENASE} two.db --ligand NAD --html a.html -o a.tsv"));
    let (page, hits) = (folder.text("a.html"), parse_table(&folder.text("a.tsv")));
    let (_, data) = page.split_once(r#"id="data">"#).unwrap();
    let data: serde_json::Value = serde_json::from_str(data.split_once('<').unwrap().0).unwrap();
    let site = &data["sites"][0];
    assert_eq!(site["ligand"]["atoms"].as_array().unwrap().len(), 44);
    assert_eq!(hits.len(), 2);
    for (hit, shown) in hits.iter().zip(data["matches"].as_array().unwrap()) {
        let slots = shown["residues"].as_array().unwrap().iter().enumerate();
        let matched: Vec<_> = slots.filter(|(_, part)| !part.is_null()).collect();
        assert_eq!(matched.len().to_string(), hit["matched"]);
        for (slot, part) in matched {
            let value =
                |part: &serde_json::Value, axis: usize| part["alpha"][axis].as_f64().unwrap();
            let own = &site["residues"][slot];
            assert!((0..3).all(|axis| (value(part, axis) - value(own, axis)).abs() < 4.0));
            assert_eq!(part["atoms"].as_array().unwrap().is_empty(), hit["target"] == "gone");
        }
    }
}
