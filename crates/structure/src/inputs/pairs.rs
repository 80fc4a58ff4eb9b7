//! Files with two inputs on each line.

use std::path::Path;

use super::lists::{beside, is_like_a_path, locate_line};
use super::table::{cells, read_whole_lines, trimmed};
use crate::error::{Cause, Error};

/// What a file of pairs holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Pairs {
    /// A relative path that exists only beside the file is joined to its folder; anything else is
    /// as it was written.
    pub lines: Vec<[String; 2]>,
    /// The number of the last line of a title or header above them.
    pub heading: Option<usize>,
}

/// Reads a file with two inputs on each line, separated by a tab, a comma, a semicolon or spaces.
///
/// Blank lines and `#` comments are ignored. The first pair shows which columns hold the inputs, so
/// a table may have others, and a title or header that names no file. The query is first,
/// unless a header has `target` before `query`.
pub fn read_pairs(path: impl AsRef<Path>) -> Result<Pairs, Error> {
    let path = path.as_ref();
    let file = path.to_string_lossy();
    let lines = trimmed(read_whole_lines(path)?);

    let input_columns = |(_, line): &(usize, String)| -> Vec<usize> {
        let cells = cells(line).into_iter().enumerate();
        let inputs = cells.filter(|(_, cell)| locate_line(path, cell) != Err(Cause::NotFound));
        inputs.map(|(column, _)| column).collect()
    };
    let first = lines.iter().position(|line| input_columns(line).len() > 1);
    let columns = first.map(|first| input_columns(&lines[first])).unwrap_or_default();
    // A line of misspelt paths is no heading, and must be reported.
    let is_heading = |line: &&(usize, String)| {
        input_columns(line).is_empty() && !cells(&line.1).into_iter().any(is_like_a_path)
    };
    let headings = lines[..first.unwrap_or(0)].iter().take_while(is_heading).count();

    let pair = |(number, line): &(usize, String)| match (&cells(line)[..], &columns[..]) {
        (&[first, second], _) => Ok([first, second].map(|cell| beside(path, cell))),
        (cells, &[first, second]) if second < cells.len() => {
            Ok([first, second].map(|column| beside(path, cells[column])))
        }
        (cells, _) => Err(Error {
            file: file.to_string(),
            line: Some(*number),
            cause: Cause::Malformed(format!(
                "expected two inputs separated by a tab, a comma or spaces, but found {}",
                cells.len()
            )),
        }),
    };
    let mut pairs = lines[headings..].iter().map(pair).collect::<Result<Vec<_>, _>>()?;
    let heading = lines[..headings].last();
    if heading.is_some_and(|(_, header)| puts_target_first(header)) {
        pairs.iter_mut().for_each(|pair| pair.reverse());
    }
    Ok(Pairs { lines: pairs, heading: heading.map(|(number, _)| *number) })
}

fn puts_target_first(header: &str) -> bool {
    let column = |name| cells(header).iter().position(|cell| cell.eq_ignore_ascii_case(name));
    column("target").zip(column("query")).is_some_and(|(target, query)| target < query)
}
