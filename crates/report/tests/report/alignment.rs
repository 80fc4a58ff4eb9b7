use embedsim_report::{Alignment, Cell, write_alignment};
use embedsim_structure::Chain;

use crate::{displace, helix, is_refused, unmoved};

fn text(query: &Chain, target: &Chain, alignment: &Alignment) -> std::io::Result<String> {
    let scores =
        [("qtmscore", Cell::float(0.5, 3)), ("rmsd", Cell::float(1.25, 2)), ("n", 9_usize.into())];
    let mut out = Vec::new();
    write_alignment(&mut out, query, target, alignment, &scores, 29)?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn blocks_show_gaps_author_numbers_and_closeness() {
    let query = Chain { title: "Adenylate kinase".into(), ..helix("q", "MACDXFGHIKLMN") };
    let mut target = helix("t\x1b", "MACEXFGHIKLMN");
    target.residue_ids.iter_mut().for_each(|id| id.number += 95);
    target.residue_ids[12].insertion = Some(b'B');
    target.coordinates[11][0] += 5.1;
    target.coordinates[12][0] += 4.9;
    let alignment = displace(&mut target, [1, 2, 3, 4, 7, 8, 9, 10, 11, 12].map(|at| (at, at)));
    let expected = r"Query  q (13 residues)  Aden…
Target t\u{1b} (13 residues)
qtmscore 0.500   rmsd 1.25
n 9

Query     2 ACDXFG--HI 9
            ||::    ||
Target   97 ACEX--FGHI 104

Query    10 KLMN 13
            ||.|
Target  105 KLMN 108B

| identical, within 5 Å    : different, within 5 Å    . farther apart
";
    assert_eq!(text(&query, &target, &alignment).unwrap(), expected);
}

#[test]
fn a_block_of_gaps_has_no_numbers() {
    let (query, target) = (helix("q", &"A".repeat(50)), helix("t", "AA"));
    let text = text(&query, &target, &unmoved([(0, 0), (49, 1)])).unwrap();
    assert!(text.contains("Query  11 AAAAAAAAAA 20\n\nTarget    ----------\n"), "{text}");
}

#[test]
fn empty_and_impossible_alignments_are_named() {
    let chain = helix("a", "ACD");
    assert!(text(&chain, &chain, &unmoved([])).unwrap().ends_with("No residues are aligned.\n"));
    assert!(is_refused(text(&chain, &chain, &unmoved([(0, 3)]))));
    assert!(is_refused(text(&chain, &chain, &unmoved([(1, 1), (2, 1)]))));
}
