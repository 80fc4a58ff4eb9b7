//! Files with two inputs on each line.

use std::path::Path;

use super::lists::{beside, is_like_a_path, locate_line};
use super::table::{Line, has_only_pairs, placed_cells, read_whole_lines};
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
/// Blank lines and `#` comments are ignored. A table may have other columns, and a title or header
/// that names no file. The inputs are under `query` and `target`, or else where the first pair has them.
pub fn read_pairs(path: impl AsRef<Path>) -> Result<Pairs, Error> {
    let path = path.as_ref();
    let file = path.to_string_lossy();
    let lines = read_whole_lines(path)?;
    let (headings, columns) = layout(path, &lines);

    let is_plain = has_only_pairs(&lines[headings.saturating_sub(1)..]);
    let pair = |(number, line): &Line| {
        let cells = placed_cells(line);
        let in_column = |wanted| Some(cells.iter().find(|(column, _)| *column == wanted)?.1);
        let malformed = |problem| Error {
            file: file.to_string(),
            line: Some(*number),
            cause: Cause::Malformed(problem),
        };
        let inputs = match (&cells[..], &columns[..]) {
            (&[(_, first), (_, second)], _) if is_plain || columns.len() != 2 => {
                if columns.is_sorted() { [first, second] } else { [second, first] }
            }
            ([_, _, ..], &[first, second]) => {
                let inputs = in_column(first).zip(in_column(second));
                inputs.ok_or_else(|| malformed("a column of inputs is empty here".into()))?.into()
            }
            _ => {
                return Err(malformed(format!(
                    "expected two inputs separated by a tab, a comma or spaces, but found {}",
                    cells.len()
                )));
            }
        };
        Ok(inputs.map(|cell| beside(path, cell)))
    };
    let heading = lines[..headings].last().map(|(number, _)| *number);
    if headings == lines.len() {
        return Err(Cause::Empty.in_file(file));
    }
    Ok(Pairs { lines: lines[headings..].iter().map(pair).collect::<Result<_, _>>()?, heading })
}

/// The number of lines above the pairs, and the columns that seem to hold inputs, the query's first.
fn layout(path: &Path, lines: &[Line]) -> (usize, Vec<usize>) {
    let input_columns = |(_, line): &Line| -> Vec<usize> {
        let cells = placed_cells(line).into_iter();
        let inputs = cells.filter(|(_, cell)| locate_line(path, cell) != Err(Cause::NotFound));
        inputs.map(|(column, _)| column).collect()
    };
    // A line of misspelt paths is no heading, and must be reported.
    let is_heading = |line: &Line| {
        input_columns(line).is_empty()
            && !placed_cells(&line.1).iter().any(|cell| is_like_a_path(cell.1))
    };
    // Folders are often called `query` and `target`, so above other lines those words are a header.
    let top = lines.iter().position(|line| !is_heading(line) || named_columns(&line.1).is_some());
    let top = top.filter(|&top| top + 1 < lines.len() || is_heading(&lines[top]));
    let named = top.and_then(|top| Some((top + 1, named_columns(&lines[top].1)?)));
    named.unwrap_or_else(|| {
        let first = lines.iter().position(|line| input_columns(line).len() > 1);
        let headings =
            lines[..first.unwrap_or(0)].iter().take_while(|line| is_heading(line)).count();
        (headings, first.map(|first| input_columns(&lines[first])).unwrap_or_default())
    })
}

/// The columns of the query and of the target, if a header has both.
fn named_columns(header: &str) -> Option<Vec<usize>> {
    let cells = placed_cells(header);
    let column = |name| Some(cells.iter().find(|(_, cell)| cell.eq_ignore_ascii_case(name))?.0);
    Some(vec![column("query")?, column("target")?])
}
