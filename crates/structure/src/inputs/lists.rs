//! Text files that name inputs: lists of paths, and pairs.

use std::path::Path;

use super::selection::locate;
use crate::compression;
use crate::error::{Cause, Error};

/// The lines that say something, trimmed, with their numbers.
pub(super) fn lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    // Spreadsheets pad rows with empty cells.
    let trimmed =
        lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || ",;".contains(c)));
    let telling = (1..).zip(trimmed).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    telling.map(|(number, line)| (number, line.to_owned())).collect()
}

pub(super) fn unquoted(text: &str) -> &str {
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
fn cells(line: &str) -> Vec<&str> {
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
    let mut splits = ['\t', ',', ';', ' '].into_iter().map(split);
    splits.find(|cells| cells.len() > 1).unwrap_or_else(|| vec![line])
}

/// Reads a file with two inputs on each line, separated by a tab, a comma, a semicolon or spaces.
///
/// Blank lines and `#` comments are ignored. A relative path that exists only beside the file is
/// returned joined to its folder; anything else is returned as written.
pub fn read_pairs(path: impl AsRef<Path>) -> Result<Vec<(String, String)>, Error> {
    let path = path.as_ref();
    let file = path.to_string_lossy();
    let lines = lines(&compression::read_file(path).map_err(|cause| cause.in_file(&*file))?);
    if lines.is_empty() {
        return Err(Cause::Empty.in_file(file));
    }
    let pair = |(number, line): &(usize, String)| match cells(line)[..] {
        [first, second] => Ok((beside(path, first), beside(path, second))),
        ref cells => Err(Error {
            file: file.to_string(),
            line: Some(*number),
            cause: Cause::Malformed(format!(
                "expected two inputs separated by a tab, a comma or spaces, but found {}",
                cells.len()
            )),
        }),
    };
    lines.iter().map(pair).collect()
}
