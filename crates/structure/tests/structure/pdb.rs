//! The PDB format, and the rules for what a chain is.

use embedsim_structure::Models;

use crate::fixtures::*;

fn with_tail(lines: &str, tail: &str) -> String {
    lines.lines().map(|line| format!("{line:<72}{tail}\n")).collect()
}

#[test]
fn values_are_read_exactly() {
    let chain = &read(peptide('A'))[0];
    assert_eq!((chain.name.as_str(), chain.id.as_str(), chain.model), ("x", "A", 1));
    assert_eq!(chain.coordinates, [[3.8, 1.5, -2.25], [7.6, 1.5, -2.25], [11.4, 1.5, -2.25]]);
    assert_eq!(chain.b_factors, [20.5; 3]);
    assert_eq!(chain.functional_groups, [None; 3]);
}

#[test]
fn untidy_text_reads_the_same() {
    let tidy = peptide('A');
    for untidy in [
        format!("\u{feff}{tidy}"),
        tidy.replace('\n', "\r\n"),
        tidy.replace('\n', "\r"),
        tidy.trim_end().to_owned(),
        tidy.replace("  CA ", " CA  "),
        tidy.replace("ATOM      1", "ATOM 100000"),
        format!("PFRMAT TS\n{tidy}# score table\nALA_1 -3.2\n"),
        with_tail(&tidy, "1GDR 109"),
        with_tail(&tidy, "    CA"),
    ] {
        assert_eq!(read(&untidy), read(&tidy), "{untidy}");
    }
    assert_eq!(read(tidy.replace("  1.00 20.50", ""))[0].b_factors, [0.0; 3]);
}

#[test]
fn compression_is_told_by_content() {
    let text = peptide('A');
    let (start, end) = text.split_at(100);
    for packed in [
        gzip(&text),
        zstd(&text),
        [gzip(start), gzip(end)].concat(),
        [zstd(start), zstd(end)].concat(),
    ] {
        assert_eq!(read(packed), read(&text));
    }
}

#[test]
fn author_numbers_are_kept() {
    let sites = ["  -3 ", "   1A", "   1 ", "12345", "A000 ", "a001 "];
    let text: String = sites.map(|site| atom(&format!(" CA  ALA A{site}"), 0.0)).concat();
    let ids: Vec<_> = read(text)[0].residue_ids.iter().map(ToString::to_string).collect();
    assert_eq!(ids, ["-3", "1A", "1", "12345", "10000", "1223057"]);
}

#[test]
fn residues_that_all_have_one_number_stay_apart() {
    assert_chains([0.0, 3.8, 7.6].map(|x| atom(" CA  GLY A   0", x)).concat(), &["A 0-0 GGG"]);
}

#[test]
fn a_residue_without_its_c_alpha_is_given_no_position() {
    let c_alphas = [(" CA  ALA A   1", 0.0), (" CA  GLY A   3", 7.6), (" CA  LYS A   4", 11.4)];
    let [first, third, fourth] = c_alphas.map(|(site, x)| atom(site, x));
    let second = atom(" N   SER A   2", 2.4) + &atom(" C   SER A   2", 4.9);
    let text = [first, second, third, fourth].concat();
    assert_chains(&text, &["A 1-4 AGK"]);
    assert!(read(text)[0].coordinates.iter().map(|point| point[0]).eq([0.0, 7.6, 11.4]));
}

#[test]
fn only_the_first_conformer_counts() {
    let sites = [
        "BALA A   1",
        "AALA A   1",
        "1PRO A   2",
        "2SER A   2",
        "ALEU A   3",
        "AVAL A   4",
        "BLEU A   3",
        "BVAL A   4",
    ];
    let text: String =
        (0..).zip(sites).map(|(x, site)| atom(&format!(" CA {site}"), x as f32)).collect();
    let chains = read(text);
    assert_eq!(summary(&chains), ["A 1-4 APLV"]);
    assert_eq!(
        chains[0].coordinates.iter().map(|point| point[0]).collect::<Vec<_>>(),
        [0.0, 2.0, 4.0, 5.0]
    );
}

#[test]
fn modified_residues_have_their_parents_letter() {
    let text = [
        "MODRES 1ABC CSZ A    5  CYS  S-SELANYL CYSTEINE\n",
        &hetatm(" CA  MSE A   0", 0.0),
        &trace('A', 1, "HSD CYX UNK LYSH"),
        &hetatm(" CA  CSZ A   5", 19.0),
        &hetatm(" CA  DNE A   6", 22.8),
    ];
    assert_chains(text.concat(), &["A 0-6 MHCXKCX"]);
}

#[test]
fn ligands_and_caps_are_not_residues() {
    for ligand in [
        atom("CA    CA A   4", 15.2),
        atom(" CA  NMA A   4", 15.2),
        hetatm(" CA  PLM A 200", 50.0),
        hetatm(" CA  GLY A 200", 50.0),
        "TER\n".to_owned() + &hetatm(" CA  SEC A 200", 15.2) + &hetatm(" CA  GLY A 201", 19.0),
        "TER\n".to_owned() + &atom(" CA  GLY A 200", 50.0),
    ] {
        assert_chains(peptide('A') + &ligand, &["A 1-3 AGS"]);
    }
}

#[test]
fn a_lone_modified_residue_counts_within_the_chain() {
    let lone = hetatm(" CA  MSE A  10", 38.0);
    assert_chains(peptide('A') + &lone + "TER\n", &["A 1-10 AGSM"]);
    assert_chains(peptide('A') + &lone + &trace('A', 20, "LYS"), &["A 1-20 AGSMK"]);
}

#[test]
fn a_chain_may_be_all_hetatm() {
    assert_chains(trace('A', 1, "DAL DLE DVA").replace("ATOM  ", "HETATM"), &["A 1-3 ALV"]);
}

#[test]
fn a_chain_is_everything_with_its_id() {
    let text = [peptide('B'), peptide('A'), trace('C', 1, "ALA ALA"), trace('B', 50, "TRP TYR")];
    assert_chains(text.join("TER\n"), &["B 1-51 AGSWY", "A 1-3 AGS"]);
}

#[test]
fn segids_tell_blank_chains_apart() {
    let [one, other] = ["PROA", "PROB"].map(|segid| with_tail(&peptide(' '), segid));
    assert_chains(&one, &["_ 1-3 AGS"]);
    assert_chains(one + &other, &["PROA 1-3 AGS", "PROB 1-3 AGS"]);
}

#[test]
fn chain_ids_may_have_two_letters() {
    assert_chains(trace('B', 1, "ALAA HISA SERA"), &["AB 1-3 AHS"]);
}

#[test]
fn functional_groups_are_side_chain_points() {
    let text = [
        (" CA  SER A   1", 0.0),
        (" CB  SER A   1", 1.0),
        (" OG ASER A   1", 2.0),
        (" OG BSER A   1", 3.0),
        (" CA  HIS A   2", 4.0),
        (" ND1 HIS A   2", 5.0),
        (" NE2 HIS A   2", 6.0),
        (" CG  ASP A   3", 7.0),
        (" CA  ASP A   3", 8.0),
        (" CA  HIS A   4", 9.0),
        (" ND1 HIS A   4", 10.0),
    ];
    let groups = &read(text.map(|(site, x)| atom(site, x)).concat())[0].functional_groups;
    let xs: Vec<_> = groups.iter().map(|group| group.map(|point| point[0])).collect();
    assert_eq!(xs, [Some(2.0), Some(5.5), Some(7.0), None]);
}

#[test]
fn title_and_organisms_are_read() {
    let header = "TITLE     A LONG-\nTITLE    2 WINDED   TITLE\nTITLE    3 GOES ON\n\
        COMPND    MOL_ID: 1;\nCOMPND   2 CHAIN: A, C;\nCOMPND   3 MOL_ID: 2;\nCOMPND   4 CHAIN: B\n\
        SOURCE    MOL_ID: 1;\nSOURCE   2 ORGANISM_SCIENTIFIC: HOMO\nSOURCE   3 SAPIENS;\n\
        SOURCE   4 MOL_ID: 2;\nSOURCE   5 ORGANISM_SCIENTIFIC: BOS TAURUS\n";
    let chains = read(header.to_owned() + &['A', 'B', 'C', 'D'].map(peptide).concat());
    assert_eq!(chains[0].title, "A LONG-WINDED TITLE GOES ON");
    let organisms: Vec<_> = chains.iter().map(|chain| &chain.organism).collect();
    assert_eq!(organisms, ["HOMO SAPIENS", "BOS TAURUS", "HOMO SAPIENS", ""]);
}

#[test]
fn models_are_entries_on_request() {
    let names = |text: &str, models| -> Vec<_> {
        try_read(text, models).unwrap().into_iter().map(|chain| (chain.name, chain.model)).collect()
    };
    let numbered =
        format!("MODEL        5\n{0}ENDMDL\nMODEL        7\n{0}ENDMDL\nEND\n", peptide('A'));
    assert_eq!(names(&numbered, Models::First), [("x".into(), 1)]);
    assert_eq!(
        names(&numbered, Models::All),
        [("x_MODEL_5_A".into(), 1), ("x_MODEL_7_A".into(), 2)]
    );
    let frames = (peptide('A') + "END\n").repeat(2);
    assert_eq!(names(&frames, Models::All), [("x_MODEL_1_A".into(), 1), ("x_MODEL_2_A".into(), 2)]);
    assert_eq!(names(&peptide('A'), Models::All), [("x".into(), 1)]);
}
