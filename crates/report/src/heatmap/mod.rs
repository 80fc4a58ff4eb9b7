//! Heatmaps of score matrices: ordered and reduced here, laid out once, written as SVG or PNG.

use std::io::{self, Write};

mod layout;
mod order;
mod png;
mod scene;
mod svg;

use crate::require;
use scene::Scene;
pub(crate) use scene::{Area, hex};
pub(crate) use svg::escape_markup;

/// A side of more entries than this is averaged down to this many bins.
const MAX_BINS: usize = 800;

/// One matrix of a heatmap.
#[derive(Clone, Copy, Debug)]
pub struct Panel<'a> {
    /// What the values are, such as "TM-score".
    pub title: &'a str,
    /// Row by row; higher is more alike, and NaN is missing.
    pub values: &'a [f32],
    /// The ends of the colour scale, or `None` to span the values.
    pub range: Option<[f32; 2]>,
}

/// Cells to point out in every panel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks<'a> {
    /// What a mark means, for the legend.
    pub label: &'a str,
    /// Row and column indices. A clustered heatmap marks each pair above its diagonal.
    pub cells: &'a [(usize, usize)],
}

/// A figure of one or more panels side by side, in one order.
#[derive(Clone, Debug)]
pub struct Heatmap {
    pub(crate) rows: Axis,
    pub(crate) columns: Axis,
    pub(crate) panels: Vec<BinnedPanel>,
    /// For each pair of bins, row by row, whether it holds a marked cell.
    marked: Vec<bool>,
    mark_label: String,
}

/// One side of the figure.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// In the order drawn.
    pub names: Vec<String>,
    /// Where each entry, by its index in the input, is drawn.
    bin_of_entry: Vec<usize>,
    bins: usize,
}

/// A panel as drawn.
#[derive(Clone, Debug)]
pub(crate) struct BinnedPanel {
    pub title: String,
    /// For each pair of bins, row by row, the mean of the values that are not missing.
    pub means: Vec<f32>,
    range: [f32; 2],
}

impl Heatmap {
    /// A heatmap of `rows` against `columns`. When those are the same names, entries are put in
    /// the average-linkage order of the first panel; otherwise they stay as given.
    pub fn new(
        rows: &[impl AsRef<str>],
        columns: &[impl AsRef<str>],
        panels: &[Panel<'_>],
        marks: Marks<'_>,
    ) -> io::Result<Self> {
        let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
        let columns: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
        check_shape(rows.len(), columns.len(), panels, marks)?;
        let clustered = rows == columns;
        let (rows, columns) = if clustered {
            let axis = Axis::new(&rows, order::clustered_order(&rows, panels[0].values));
            (axis.clone(), axis)
        } else {
            let as_given = |names: &[&str]| Axis::new(names, (0..names.len()).collect());
            (as_given(&rows), as_given(&columns))
        };
        let mut marked = vec![false; rows.bins * columns.bins];
        for &(row, column) in marks.cells {
            let (y, x) = (rows.bin_of_entry[row], columns.bin_of_entry[column]);
            let (y, x) = if clustered { (y.min(x), y.max(x)) } else { (y, x) };
            marked[y * columns.bins + x] = true;
        }
        let panels = panels.iter().map(|panel| BinnedPanel::new(panel, &rows, &columns)).collect();
        Ok(Self { rows, columns, panels, marked, mark_label: marks.label.to_owned() })
    }

    /// The names of the rows, from the top down.
    pub fn row_names(&self) -> &[String] {
        &self.rows.names
    }

    /// Writes the figure as SVG, with text as text.
    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(svg::render(&layout::draw(self).scene)?.as_bytes())
    }

    /// Writes the figure as PNG, at twice the SVG's size.
    pub fn write_png(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&png::render(&layout::draw(self).scene)?)
    }

    /// The SVG as a `data:` address, and where each panel lies as fractions of the figure.
    pub(crate) fn for_page(&self) -> io::Result<(String, Vec<[f32; 4]>)> {
        let layout::Figure { scene, panels } = layout::draw(self);
        let Scene { width, height, .. } = scene;
        let relative = |a: &Area| [a.x / width, a.y / height, a.width / width, a.height / height];
        let address = svg::data_address("image/svg+xml", svg::render(&scene)?.as_bytes());
        Ok((address, panels.iter().map(relative).collect()))
    }
}

fn check_shape(rows: usize, columns: usize, panels: &[Panel], marks: Marks) -> io::Result<()> {
    require(rows * columns * panels.len() > 0, || "a heatmap needs at least one value".into())?;
    for Panel { title, values, range } in panels {
        require(values.len() == rows * columns, || {
            format!("{title}: {} values are not {rows} x {columns}", values.len())
        })?;
        require(range.is_none_or(|[low, high]| low < high && (high - low).is_finite()), || {
            format!("{title}: the colour scale must run from a lower number to a higher")
        })?;
    }
    require(marks.cells.iter().all(|&(row, column)| row < rows && column < columns), || {
        format!("a marked cell is outside the {rows} x {columns} heatmap")
    })
}

impl Axis {
    fn new(names: &[&str], order: Vec<usize>) -> Self {
        let bins = names.len().min(MAX_BINS);
        let mut bin_of_entry = vec![0; names.len()];
        for (place, &entry) in order.iter().enumerate() {
            bin_of_entry[entry] = place * bins / names.len();
        }
        Self { names: order.iter().map(|&entry| names[entry].into()).collect(), bin_of_entry, bins }
    }
}

impl BinnedPanel {
    fn new(panel: &Panel<'_>, rows: &Axis, columns: &Axis) -> Self {
        let mut totals = vec![(0.0_f64, 0.0_f64); rows.bins * columns.bins];
        for (row, y) in panel.values.chunks(columns.names.len()).zip(&rows.bin_of_entry) {
            let totals = &mut totals[y * columns.bins..][..columns.bins];
            for (&value, &x) in row.iter().zip(&columns.bin_of_entry) {
                if value.is_finite() {
                    totals[x].0 += f64::from(value);
                    totals[x].1 += 1.0;
                }
            }
        }
        let means: Vec<_> = totals.iter().map(|(sum, count)| (sum / count) as f32).collect();
        let range = panel.range.unwrap_or_else(|| {
            // Out to the next tenths, which makes round ticks and never an empty range.
            let [lowest, highest] = finite_range(&means).map(|end| end * 10.0);
            let high = (highest - 0.001).ceil();
            [(lowest + 0.001).floor().min(high - 1.0) / 10.0, high / 10.0]
        });
        Self { title: panel.title.to_owned(), means, range }
    }
}

/// The lowest and highest finite value, or 0 and 1 if there is none.
fn finite_range(values: &[f32]) -> [f32; 2] {
    let finite = values.iter().filter(|value| value.is_finite()).map(|&value| [value; 2]);
    finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0])
}
