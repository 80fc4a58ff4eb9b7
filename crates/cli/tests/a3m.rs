//! `embedsim search --format a3m`

use std::path::Path;
use std::process::Command;

/// Runs in the examples' folder, and returns the output or else the errors.
fn embedsim(arguments: &str) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_embedsim"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn each_query_heads_the_alignments_of_its_table() {
    let search = "search proteases . --max-hits 4 --format";
    let table = embedsim(&format!("{search} m8 --columns query,target,qseq,qstart,qaln,taln"));
    let table = table.unwrap();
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
    assert_eq!(embedsim(&format!("{search} a3m")).unwrap(), expected.join("\0"));
}

#[test]
fn a_query_without_hits_stands_alone() {
    let text = embedsim("search cytochromes/d1lfma_.pdb.gz proteases -e 0 --format a3m").unwrap();
    assert!(text.starts_with(">d1lfma_\nGDVAKGKK") && text.lines().count() == 2, "{text}");
}

#[test]
fn what_needs_a_table_is_refused() {
    for (arguments, message) in [
        ("search . . --format a3m --columns query", "has no --columns"),
        ("compare . . --format a3m", "is for `embedsim search`"),
    ] {
        assert!(embedsim(arguments).unwrap_err().contains(message));
    }
}
