//! The lines and cells of a text table, as people save it.

use std::path::Path;

use crate::compression;
use crate::error::{Cause, Error, Fault};
use crate::formats::lines::of_usual_length_and_number;

pub(super) const SEPARATORS: [char; 3] = ['\t', ',', ';'];
/// What may stand above a column of names, as in our own tables.
const NAME_HEADINGS: [&str; 5] = ["name", "query", "target", "representative", "member"];

/// Some text, and the number of its line.
pub(super) type Line = (usize, String);

/// The lines that say something, as they stand.
pub(super) fn whole_lines(bytes: &[u8]) -> Vec<Line> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let telling = (1..).zip(lines).filter(|(_, line)| {
        let line = unpadded(line);
        let is_blank = line.chars().all(|c| c == '"' || is_padding(c));
        // Excel's note of its separator, which has been trimmed off.
        !is_blank && !line.starts_with('#') && line != "sep="
    });
    telling.map(|(number, line)| (number, line.to_owned())).collect()
}

/// Spreadsheets pad rows with empty cells.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}

fn unpadded(line: &str) -> &str {
    line.trim_matches(is_padding)
}

pub(super) fn trimmed(lines: Vec<Line>) -> Vec<Line> {
    lines.into_iter().map(|(number, line)| (number, unpadded(&line).to_owned())).collect()
}

/// The [`whole_lines`] of the file at `path`. There is at least one.
pub(super) fn read_whole_lines(path: &Path) -> Result<Vec<Line>, Error> {
    let read = || {
        let lines = whole_lines(of_usual_length_and_number(&compression::read_file(path)?)?);
        if lines.is_empty() { Err(Fault::from(Cause::Empty)) } else { Ok(lines) }
    };
    read().map_err(|fault| fault.in_file(path.to_string_lossy()))
}

pub(super) fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    ['"', '\''].into_iter().find_map(inside).unwrap_or(text)
}

/// The cells between one kind of separator, the empty ones too.
fn fields(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut quote, mut at_start) = (None, true);
    let cells = line.split(move |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            // Between tabs a lone quote is text, as in the tables that we write.
            None if at_start && separator != '\t' && (c == '"' || c == '\'') => quote = Some(c),
            _ => {}
        }
        at_start = is_padding(c);
        quote.is_none() && c == separator
    });
    cells.map(|cell| unquoted(cell.trim()))
}

/// The filled cells of a line, each with the number of its column. Empty cells count as columns,
/// except between spaces, which separate only where nothing else does.
pub(super) fn placed_cells(line: &str) -> Vec<(usize, &str)> {
    let line = line.trim_end_matches(is_padding);
    let split = |separator| {
        Vec::from_iter(fields(line, separator).enumerate().filter(|(_, cell)| !cell.is_empty()))
    };
    let placed = SEPARATORS.into_iter().map(split).find(|cells| cells.len() > 1);
    placed
        .unwrap_or_else(|| cells_between(unpadded(line), &[' ']).into_iter().enumerate().collect())
}

/// Whether no line fills more than two cells, which then cannot be mistaken however they are padded.
pub(super) fn has_only_pairs(lines: &[Line]) -> bool {
    lines.iter().all(|(_, line)| placed_cells(line).len() <= 2)
}

/// The filled cells of a line, split at the first of these separators that it has outside quotes.
pub(super) fn cells_between<'a>(line: &'a str, separators: &[char]) -> Vec<&'a str> {
    let split =
        |&separator: &char| Vec::from_iter(fields(line, separator).filter(|cell| !cell.is_empty()));
    separators.iter().map(split).find(|cells| cells.len() > 1).unwrap_or_else(|| vec![line])
}

/// The cells of one column, if `find` takes the first of these whole lines for a header and picks
/// one of its cells. A row that is too short gives an empty cell.
pub(super) fn column(lines: &[Line], find: impl Fn(&[&str]) -> Option<usize>) -> Option<Vec<Line>> {
    let ((_, header), rows) = lines.split_first()?;
    let found = |separator| Some((separator, find(&Vec::from_iter(fields(header, separator)))?));
    let (separator, column) = SEPARATORS.into_iter().find_map(found)?;
    let cell = |line| fields(line, separator).nth(column).unwrap_or_default().to_owned();
    Some(rows.iter().map(|(number, line)| (*number, cell(line))).collect())
}

/// The names that a file lists.
#[derive(Debug, Default)]
pub struct NameList {
    /// Those that are certainly meant.
    pub listed: Vec<String>,
    /// A lone first word, such as `query`, that is either a heading or a name.
    pub doubtful: Option<String>,
}

/// Reads a file with a name on each line, or in the first column of a table. Names may hold commas
/// and semicolons, so those separate columns only under a header.
///
/// Blank lines and `#` comments are ignored, and an empty file is an error.
pub fn read_names(path: &Path) -> Result<NameList, Error> {
    let lines = read_whole_lines(path)?;
    let is_heading = |word: &str| NAME_HEADINGS.iter().any(|name| name.eq_ignore_ascii_case(word));
    let find = |header: &[&str]| {
        let (column, first) = header.iter().enumerate().find(|(_, cell)| !cell.is_empty())?;
        let others = &header[column + 1..];
        // The rows of an entry that is called `query` have numbers, or that name again.
        let is_data = others.iter().any(|other| other == first || other.parse::<f64>().is_ok());
        (is_heading(first) && header.len() > 1 && !is_data).then_some(column)
    };
    let Some(cells) = column(&lines, find) else {
        let first = |(_, line): &Line| fields(unpadded(line), '\t').take(1).collect();
        let mut listed: Vec<String> = lines.iter().map(first).collect();
        let doubtful = is_heading(&listed[0]).then(|| listed.remove(0));
        return Ok(NameList { listed, doubtful });
    };
    match cells.iter().find(|(_, name)| name.is_empty()) {
        Some(&(line, _)) => Err(Error {
            file: path.to_string_lossy().into(),
            line: Some(line),
            cause: Cause::Malformed("the column of names is empty here".into()),
        }),
        None => Ok(NameList {
            listed: cells.into_iter().map(|(_, name)| name).collect(),
            doubtful: None,
        }),
    }
}

/// Reads the cells of each line of a table, from its first column up to an empty one, with the line's
/// number. Blank lines and `#` comments are ignored, and an empty table is an error.
pub fn read_rows(path: &Path) -> Result<Vec<(usize, Vec<String>)>, Error> {
    let lines = read_whole_lines(path)?;
    let (is_plain, start) = (has_only_pairs(&lines), placed_cells(&lines[0].1)[0].0);
    let row = |(number, line): &Line| {
        let cells = placed_cells(line).into_iter().zip(start..);
        let unbroken = cells.take_while(|((column, _), expected)| is_plain || column == expected);
        (*number, unbroken.map(|((_, cell), _)| cell.to_owned()).collect())
    };
    Ok(lines.iter().map(row).collect())
}
