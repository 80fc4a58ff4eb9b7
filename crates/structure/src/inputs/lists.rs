//! Text files that name inputs: lists of paths, and of names.

use std::path::Path;

use super::Selection;
use super::locate::{Location, locate};
use crate::compression;
use crate::error::{Cause, Error, Fault};
use crate::formats::lines::of_usual_length_and_number;

const SEPARATORS: [char; 3] = ['\t', ',', ';'];
/// What may stand above a column of inputs. A missing folder is hardly ever called so.
const INPUT_HEADINGS: [&str; 6] = ["path", "file", "filepath", "filename", "pdbpath", "pdbfile"];
/// What may stand above a column of names, as in our own tables.
const NAME_HEADINGS: [&str; 5] = ["name", "query", "target", "representative", "member"];

/// The lines that say something, trimmed, with their numbers.
pub(super) fn lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    // Spreadsheets pad rows with empty cells.
    let trimmed =
        lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || ",;".contains(c)));
    let telling = (1..).zip(trimmed).filter(|(_, line)| {
        let is_blank = line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        // Excel's note of its separator, which has been trimmed off.
        !is_blank && !line.starts_with('#') && *line != "sep="
    });
    telling.map(|(number, line)| (number, line.to_owned())).collect()
}

/// The lines of the file at `path`, as [`lines`] gives them. There is at least one.
pub(super) fn read_lines(path: &Path) -> Result<Vec<(usize, String)>, Error> {
    let content = compression::read_file(path).map_err(Fault::from);
    let read = content.and_then(|content| of_usual_length_and_number(&content).map(lines));
    let read =
        read.and_then(|lines| if lines.is_empty() { Err(Cause::Empty.into()) } else { Ok(lines) });
    read.map_err(|fault| fault.in_file(path.to_string_lossy()))
}

/// Whether `content` is text, and names something that exists early on.
pub(super) fn is_list(list: &Path, content: &[u8]) -> bool {
    const OPENING_BYTES: usize = 1 << 16;
    let opening = input_lines(list, &content[..content.len().min(OPENING_BYTES)]);
    opening.iter().all(|(_, line)| !line.contains('\0'))
        && opening.iter().any(|(_, line)| locate_line(list, line) != Err(Cause::NotFound))
}

/// The [`lines`] of a list, less any header. If that puts the inputs after the first column, a line
/// is cut down to its one path.
pub(super) fn input_lines(list: &Path, content: &[u8]) -> Vec<(usize, String)> {
    let mut lines = lines(content);
    let is_heading = |cell: &&str| {
        let word = cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        INPUT_HEADINGS.contains(&word.as_str()) && locate_entry(list, unquoted(cell)).is_err()
    };
    let header = lines.first().map_or(Vec::new(), |(_, line)| cells_between(line, &SEPARATORS));
    let is_data = header.iter().any(|cell| is_like_a_path(cell));
    let Some(column) = header.iter().position(is_heading).filter(|_| !is_data) else {
        return lines;
    };
    let columns = header.len();
    lines.remove(0);
    for (_, line) in &mut lines {
        let mut cells = cells_between(line, &SEPARATORS);
        // pandas gives its column of row numbers no heading.
        let is_numbered = cells.len() > columns && cells[0].parse::<u64>().is_ok();
        cells.retain(|cell| is_like_a_path(cell));
        if let ([path], true) = (&cells[..], column > 0 || is_numbered) {
            *line = (*path).to_owned();
        }
    }
    lines
}

/// Whether it has a folder or an extension; a date or a number has neither.
pub(super) fn is_like_a_path(cell: &str) -> bool {
    let mut after_marks = cell.split(['.', '/', '\\']).skip(1);
    after_marks.any(|part| part.starts_with(char::is_alphabetic))
}

/// The input on a line of `list`: all of the line, or else its first cell.
pub(super) fn locate_line(list: &Path, line: &str) -> Result<(Location, Option<Selection>), Cause> {
    let whole = locate_entry(list, unquoted(line));
    // A path may have a separator in it, but a selector that has one has taken in the next cell.
    let is_clean = |(_, selection): &(Location, Option<Selection>)| {
        selection.as_ref().is_none_or(|selection| !selection.chain.contains(SEPARATORS))
    };
    let cells = cells_between(line, &SEPARATORS);
    if cells.len() == 1 || whole.as_ref().is_ok_and(is_clean) {
        return whole;
    }
    let located = locate_entry(list, cells[0])?;
    // A label may well be the name of a folder.
    let is_file = |cell: &&str| match locate_entry(list, cell) {
        Ok((Location::Path(path), _)) => !path.is_dir(),
        other => other.is_ok(),
    };
    if cells[1..].iter().any(is_file) {
        return Err(Cause::Malformed("a list has one input a line, but this has more".into()));
    }
    Ok(located)
}

fn locate_entry(list: &Path, entry: &str) -> Result<(Location, Option<Selection>), Cause> {
    // Other formats close their records with `//` or `.`, which must not stand for whole folders.
    let path = entry.split(':').next().unwrap_or(entry);
    if path.chars().all(|c| c == '.' || std::path::is_separator(c)) {
        return Err(Cause::NotFound);
    }
    locate(Path::new(&beside(list, entry)))
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    ['"', '\''].into_iter().find_map(inside).unwrap_or(text)
}

/// `entry` as it stands, or joined to the folder of `list` if it only exists there.
pub(super) fn beside(list: &Path, entry: &str) -> String {
    let exists = |spec: &Path| locate(spec) != Err(Cause::NotFound);
    if !exists(Path::new(entry))
        && let Some(joined) = list.parent().map(|folder| folder.join(entry))
        && exists(&joined)
    {
        return joined.to_string_lossy().into_owned();
    }
    entry.to_owned()
}

/// The cells of a line, split at the first kind of separator that it has outside quotes.
pub(super) fn cells(line: &str) -> Vec<&str> {
    cells_between(line, &['\t', ',', ';', ' '])
}

fn cells_between<'a>(line: &'a str, separators: &[char]) -> Vec<&'a str> {
    let split = |separator: char| {
        let (mut quote, mut at_start) = (None, true);
        let cells = line.split(move |c: char| {
            match quote {
                Some(open) if c == open => quote = None,
                None if at_start && (c == '"' || c == '\'') => quote = Some(c),
                _ => {}
            }
            at_start = c.is_whitespace() || c == ',' || c == ';';
            quote.is_none() && c == separator
        });
        cells.map(|cell| unquoted(cell.trim())).filter(|cell| !cell.is_empty()).collect::<Vec<_>>()
    };
    let mut splits = separators.iter().copied().map(split);
    splits.find(|cells| cells.len() > 1).unwrap_or_else(|| vec![line])
}

/// Whether a word may stand above a column of names.
pub fn is_name_heading(word: &str) -> bool {
    NAME_HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(word))
}

/// Reads a file with a name on each line, or in its first column. Names may hold commas and
/// semicolons, so those separate columns only under a header.
///
/// Blank lines and `#` comments are ignored, and an empty file is an error.
pub fn read_names(path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    let lines = read_lines(path.as_ref())?;
    let first = |line: &str, separator: char| {
        // Between tabs a lone quote is text, as in the tables that we write.
        let cell = match separator {
            '\t' => line.split('\t').next().unwrap_or(line),
            _ => cells_between(line, &[separator])[0],
        };
        unquoted(cell.trim()).to_owned()
    };
    let ends_heading = |&separator: &char| is_name_heading(&first(&lines[0].1, separator));
    let separator = SEPARATORS.into_iter().find(ends_heading).unwrap_or('\t');
    Ok(lines.iter().map(|(_, line)| first(line, separator)).collect())
}

/// Reads the cells of each line of a table, with the line's number. Blank lines and `#` comments
/// are ignored, and an empty table is an error.
pub fn read_rows(path: &Path) -> Result<Vec<(usize, Vec<String>)>, Error> {
    let lines = read_lines(path)?;
    // Between tabs a lone quote is text, as in the tables that we write.
    let row = |line: &str| -> Vec<String> {
        if line.contains('\t') {
            line.split('\t').map(|cell| unquoted(cell.trim()).into()).collect()
        } else {
            cells(line).into_iter().map(String::from).collect()
        }
    };
    Ok(lines.iter().map(|(number, line)| (*number, row(line))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_slashes_names_no_folder() {
        for line in ["/", "//", "'//'", "/:A", "../.."] {
            assert_eq!(locate_line(Path::new("list"), line), Err(Cause::NotFound), "{line}");
        }
    }
}
