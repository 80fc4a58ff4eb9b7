//! Finds the name and the label among the cells of a label table's rows.

/// A header is among the first so many rows.
const HEADER_WITHIN: usize = 20;

/// A row's label, if it has one; or why it cannot be told.
pub type Label = Result<Option<String>, String>;

pub enum Columns {
    /// A name and a label, and nothing else but empty cells.
    Two,
    /// As a header says.
    Named { name: usize, label: usize, count: usize },
}

impl Columns {
    /// A header is a row with a cell `label`: the last, since a title above it may have the word too.
    pub fn of<'a>(rows: impl Iterator<Item = &'a [String]>) -> Self {
        rows.take(HEADER_WITHIN).filter_map(Self::from_header).last().unwrap_or(Self::Two)
    }

    fn from_header(cells: &[String]) -> Option<Self> {
        let called = |names: [&str; 2]| {
            let headings = || cells.iter().map(|cell| cell.trim_start_matches(['#', ' ']));
            names.iter().find_map(|name| headings().position(|h| h.eq_ignore_ascii_case(name)))
        };
        let label = called(["label", "labels"])?;
        let first_other = (0..cells.len()).find(|&at| at != label && !cells[at].is_empty());
        let name = called(["name", "entry"]).or(first_other)?;
        Some(Self::Named { name, label, count: cells.len() })
    }

    /// Whether a column is neither the names' nor the labels'.
    pub fn ignores(&self, column: usize) -> bool {
        matches!(*self, Self::Named { name, label, .. } if column != name && column != label)
    }

    /// Where spaces separate the cells, an empty one leaves no trace, and shifts those after it.
    pub fn read(&self, cells: &[String], is_spaced: bool) -> Option<(String, Label)> {
        let cell = |at: usize| cells.get(at).filter(|cell| !cell.is_empty()).cloned();
        let filled: Vec<_> = (0..cells.len()).filter(|&at| !cells[at].is_empty()).collect();
        match *self {
            Self::Two if filled.len() > 2 => {
                let fault = format!(
                    "expected a name and a label, but found {} columns; call one `label` in a header",
                    filled.len()
                );
                Some((cell(filled[0])?, Err(fault)))
            }
            Self::Two => {
                Some((cell(*filled.first()?)?, Ok(filled.get(1).and_then(|&at| cell(at)))))
            }
            Self::Named { name, label, count } => {
                let width = filled.last()? + 1;
                let fault = (width > count || is_spaced && (2..count).contains(&width))
                    .then(|| format!("found {width} columns, but the header has {count}"));
                Some((cell(name)?, fault.map_or(Ok(cell(label)), Err)))
            }
        }
    }
}
