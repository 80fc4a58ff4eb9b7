//! Text files that list inputs.

use std::path::Path;

use super::Selection;
use super::locate::{Location, locate};
use super::table::{Line, SEPARATORS, cells_between, column, trimmed, unquoted, whole_lines};
use crate::error::Cause;

/// What may stand above a column of inputs. A missing folder is hardly ever called so.
const INPUT_HEADINGS: [&str; 6] = ["path", "file", "filepath", "filename", "pdbpath", "pdbfile"];

/// Whether `content` is text, and names something that exists early on.
pub(super) fn is_list(list: &Path, content: &[u8]) -> bool {
    const OPENING_BYTES: usize = 1 << 16;
    let opening = input_lines(list, &content[..content.len().min(OPENING_BYTES)]);
    opening.iter().all(|(_, line)| !line.contains('\0'))
        && opening.iter().any(|(_, line)| locate_line(list, line) != Err(Cause::NotFound))
}

/// The lines of a list or, if it has a header, the cells of its column of inputs.
pub(super) fn input_lines(list: &Path, content: &[u8]) -> Vec<Line> {
    let is_heading = |cell: &&str| {
        let word = cell.to_lowercase().replace([' ', '_', '-'], "");
        INPUT_HEADINGS.contains(&word.as_str()) && locate_entry(list, cell).is_err()
    };
    let find = |header: &[&str]| {
        let is_data = header.iter().any(|cell| is_like_a_path(cell));
        header.iter().position(is_heading).filter(|_| !is_data)
    };
    let lines = whole_lines(content);
    column(&lines, find).unwrap_or_else(|| trimmed(lines))
}

/// Whether it has a folder or an extension; a date or a number has neither.
pub(super) fn is_like_a_path(cell: &str) -> bool {
    let mut after_marks = cell.split(['.', '/', '\\']).skip(1);
    after_marks.any(|part| part.starts_with(char::is_alphabetic))
}

/// The input on a line of `list`: all of the line, or else its first cell.
pub(super) fn locate_line(list: &Path, line: &str) -> Result<(Location, Option<Selection>), Cause> {
    if line.is_empty() {
        return Err(Cause::Malformed("the column of inputs is empty here".into()));
    }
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
