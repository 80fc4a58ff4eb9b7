//! Files with two inputs on each line.

use std::path::Path;

use super::lists::{beside, is_like_a_path, locate_line};
use super::table::{Line, placed_cells, read_whole_lines};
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
    let lines = read_whole_lines(path)?;

    let input_columns = |(_, line): &Line| -> Vec<usize> {
        let cells = placed_cells(line).into_iter();
        let inputs = cells.filter(|(_, cell)| locate_line(path, cell) != Err(Cause::NotFound));
        inputs.map(|(column, _)| column).collect()
    };
    let first = lines.iter().position(|line| input_columns(line).len() > 1);
    let columns = first.map(|first| input_columns(&lines[first])).unwrap_or_default();
    // A line of misspelt paths is no heading, and must be reported.
    let is_heading = |line: &&Line| {
        input_columns(line).is_empty()
            && !placed_cells(&line.1).iter().any(|cell| is_like_a_path(cell.1))
    };
    let headings = lines[..first.unwrap_or(0)].iter().take_while(is_heading).count();

    // Where nothing else is ever filled in, any two cells are the pair, however they are padded.
    let has_more = |(_, line): &Line| placed_cells(line).len() > 2;
    let is_plain = !lines[headings.saturating_sub(1)..].iter().any(has_more);
    let pair = |(number, line): &Line| {
        let cells = placed_cells(line);
        let in_column = |wanted| Some(cells.iter().find(|(column, _)| *column == wanted)?.1);
        let malformed = |problem| Error {
            file: file.to_string(),
            line: Some(*number),
            cause: Cause::Malformed(problem),
        };
        let inputs = match (&cells[..], &columns[..]) {
            (&[(0, first), (1, second)], _) => [first, second],
            (&[(_, first), (_, second)], _) if is_plain || columns.len() != 2 => [first, second],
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
    let mut pairs = lines[headings..].iter().map(pair).collect::<Result<Vec<_>, _>>()?;
    let heading = lines[..headings].last();
    if heading.is_some_and(|(_, header)| puts_target_first(header)) {
        pairs.iter_mut().for_each(|pair| pair.reverse());
    }
    Ok(Pairs { lines: pairs, heading: heading.map(|(number, _)| *number) })
}

fn puts_target_first(header: &str) -> bool {
    let column =
        |name| placed_cells(header).iter().position(|cell| cell.1.eq_ignore_ascii_case(name));
    column("target").zip(column("query")).is_some_and(|(target, query)| target < query)
}
