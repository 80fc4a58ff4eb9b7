//! An alignment of two chains, laid out in columns and written as text.

use std::io::{self, Write};
use std::iter::repeat_n;

use embedsim_structure::{Chain, Point, printable};

use crate::{Cell, require};

/// Matched residues count as close within this many ångströms, as in TM-align's output.
const CLOSE_DISTANCE: f32 = 5.0;
const MIN_BLOCK_COLUMNS: usize = 10;
pub(crate) const MATCH_LINE_KEY: &str =
    "| identical, within 5 Å    : different, within 5 Å    . farther apart";
/// Where a chain has no coordinates, every match counts as close.
const SEQUENCE_KEY: &str = "| identical    : different";

/// Which residues of two chains match, and how the chains are superposed.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// Positions in the query and the target, from 0, both increasing.
    pub matches: Vec<(usize, usize)>,
    /// By rows: `rotation * point + shift` moves the target onto the query.
    pub rotation: [[f32; 3]; 3],
    /// Added after the rotation.
    pub shift: Point,
}

/// One column of a laid-out alignment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Column {
    Identical,
    Close,
    Far,
    QueryOnly,
    TargetOnly,
}

impl Column {
    /// The match line's symbol, or for a gap its CIGAR letter.
    pub fn symbol(self) -> char {
        match self {
            Self::Identical => '|',
            Self::Close => ':',
            Self::Far => '.',
            Self::QueryOnly => 'I',
            Self::TargetOnly => 'D',
        }
    }
}

impl Alignment {
    /// The positions of the first match.
    pub(crate) fn start(&self) -> (usize, usize) {
        self.matches.first().copied().unwrap_or_default()
    }

    /// The columns from the first match to the last.
    pub(crate) fn columns(&self, query: &Chain, target: &Chain) -> io::Result<Vec<Column>> {
        let mut columns = Vec::new();
        let (mut next_q, mut next_t) = self.start();
        for &(q, t) in &self.matches {
            require(
                (next_q..query.len()).contains(&q) && (next_t..target.len()).contains(&t),
                || {
                    let names = format!("{} with {}", query.name, target.name);
                    format!("{names}: the match ({q}, {t}) is out of order or outside the chains")
                },
            )?;
            columns.extend(repeat_n(Column::QueryOnly, q - next_q));
            columns.extend(repeat_n(Column::TargetOnly, t - next_t));
            let points = query.coordinates.get(q).zip(target.coordinates.get(t));
            let close =
                points.is_none_or(|(&one, &other)| self.distance(one, other) < CLOSE_DISTANCE);
            let identical = query.sequence[q] == target.sequence[t] && query.sequence[q] != b'X';
            columns.push(match (close, identical) {
                (true, true) => Column::Identical,
                (true, false) => Column::Close,
                (false, _) => Column::Far,
            });
            (next_q, next_t) = (q + 1, t + 1);
        }
        Ok(columns)
    }

    fn distance(&self, query: Point, target: Point) -> f32 {
        let offset = |axis: usize| {
            let rotated: f32 = self.rotation[axis].iter().zip(target).map(|(r, x)| r * x).sum();
            rotated + self.shift[axis] - query[axis]
        };
        (0..3).map(|axis| offset(axis).powi(2)).sum::<f32>().sqrt()
    }
}

/// Writes the two names, the `scores`, and the alignment from its first match to its last, in
/// blocks that fit `width` characters, with author residue numbers at both ends of each line.
pub fn write_alignment(
    mut out: impl Write,
    query: &Chain,
    target: &Chain,
    alignment: &Alignment,
    scores: &[(&str, Cell<'_>)],
    width: usize,
) -> io::Result<()> {
    let columns = alignment.columns(query, target)?;
    let mut lines = vec![heading("Query ", query, width), heading("Target", target, width)];
    lines.extend(score_lines(scores, width));
    lines.push(String::new());

    let ids = query.residue_ids.iter().chain(&target.residue_ids);
    let number_width = ids.map(|id| Cell::from(*id).to_string().len()).max().unwrap_or(0);
    let indent = "Target ".len() + number_width + 1;
    let room = width.saturating_sub(indent + 1 + number_width);
    let (q, t) = alignment.start();
    let mut upper = Track { label: "Query ", chain: query, next: q, gap: Column::TargetOnly };
    let mut lower = Track { label: "Target", chain: target, next: t, gap: Column::QueryOnly };
    for block in columns.chunks((room / 10 * 10).max(MIN_BLOCK_COLUMNS)) {
        let is_gap = |column| matches!(column, Column::QueryOnly | Column::TargetOnly);
        let symbols =
            block.iter().map(|&column| if is_gap(column) { ' ' } else { column.symbol() });
        let match_line: String = repeat_n(' ', indent).chain(symbols).collect();
        lines.push(upper.line(block, number_width));
        lines.push(match_line.trim_end().to_owned());
        lines.push(lower.line(block, number_width));
        lines.push(String::new());
    }
    let key = if query.has_coordinates() && target.has_coordinates() {
        MATCH_LINE_KEY
    } else {
        SEQUENCE_KEY
    };
    lines.push(if columns.is_empty() { "No residues are aligned." } else { key }.into());
    out.write_all((lines.join("\n") + "\n").as_bytes())
}

/// The chain's name and length, and as much of its title as fits.
fn heading(role: &str, chain: &Chain, width: usize) -> String {
    let lead = format!("{role} {} ({} residues)  ", printable(&chain.name), chain.len());
    let room = width.saturating_sub(lead.chars().count());
    let title = printable(&chain.title);
    let line = match title.chars().count() {
        length if length <= room => format!("{lead}{title}"),
        _ => format!("{lead}{title:.0$}…", room.saturating_sub(1)),
    };
    line.trim_end().to_owned()
}

fn score_lines(scores: &[(&str, Cell<'_>)], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (name, value) in scores {
        let score = format!("{name} {value}");
        match lines.last_mut() {
            Some(line) if line.chars().count() + 3 + score.chars().count() <= width => {
                line.push_str("   ");
                line.push_str(&score);
            }
            _ => lines.push(score),
        }
    }
    lines
}

/// One chain's side of the blocks.
struct Track<'a> {
    label: &'static str,
    chain: &'a Chain,
    /// The position of the first residue not yet written.
    next: usize,
    /// The kind of column in which this chain has no residue.
    gap: Column,
}

impl Track<'_> {
    fn line(&mut self, block: &[Column], number_width: usize) -> String {
        let start = self.next;
        let mut letters = String::new();
        for &column in block {
            if column == self.gap {
                letters.push('-');
            } else {
                letters.push(self.chain.sequence[self.next].into());
                self.next += 1;
            }
        }
        let ids = &self.chain.residue_ids[start..self.next];
        let [first, last] =
            [ids.first(), ids.last()].map(|id| id.map_or("".into(), |id| Cell::from(*id)));
        format!("{} {first:>number_width$} {letters} {last}", self.label).trim_end().to_owned()
    }
}
