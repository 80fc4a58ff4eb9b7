use crate::support::*;

#[test]
fn each_query_heads_the_alignments_of_its_table() {
    let folder = Folder::new();
    let search = "search examples/proteases examples --max-hits 4 --format";
    let table = folder.run(&format!("{search} m8 --columns query,target,qseq,qstart,qaln,taln"));

    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split('\t').collect()).collect();
    let stack = |hits: &[Vec<&str>]| {
        let (query, sequence) = (hits[0][0], hits[0][2]);
        let mut text = format!(">{query}\n{sequence}\n");
        for hit in hits {
            let before = hit[3].parse::<usize>().unwrap() - 1;
            let after = sequence.len() - before - hit[4].replace('-', "").len();
            let letter = |(upper, lower): (char, char)| {
                if upper == '-' { lower.to_ascii_lowercase() } else { lower }
            };
            let letters: String = hit[4].chars().zip(hit[5].chars()).map(letter).collect();
            text += &format!(">{}\n{}{letters}{}\n", hit[1], "-".repeat(before), "-".repeat(after));
        }
        text
    };
    let expected: Vec<_> = rows.chunk_by(|one, next| one[0] == next[0]).map(stack).collect();
    assert!(expected.len() == 4 && expected.concat().contains(|c: char| c.is_ascii_lowercase()));
    assert_eq!(folder.run(&format!("{search} a3m")), expected.join("\0"));
}

#[test]
fn a_query_without_hits_stands_alone() {
    let text =
        Folder::new().run(&format!("search {CYTOCHROME} examples/proteases -e 0 --format a3m"));
    assert!(text.starts_with(">d1lfma_\nGDVAKGKK") && text.lines().count() == 2, "{text}");
}

#[test]
fn what_needs_a_table_is_refused() {
    for (arguments, message) in [
        ("search examples examples --format a3m --columns query", "has no --columns"),
        ("compare examples examples --format a3m", "is for `embedsim search`"),
    ] {
        Folder::new().assert_refuses(arguments, &[message]);
    }
}
