//! Places a heatmap's panels, labels, colour bars and legend.

use embedsim_structure::printable;

use super::scene::{Anchor, Area, Colour, Scene, Shape, Text, WHITE, text_width};
use super::{BinnedPanel, Heatmap};
use crate::Cell;

const INK: Colour = [31, 41, 51];
const MISSING: Colour = [208, 212, 217];
const MARK: Colour = [240, 40, 50];

const MARGIN: f32 = 20.0;
const TITLE_SIZE: f32 = 16.0;
const LABEL_SIZE: f32 = 12.0;
const LABEL_GAP: f32 = 6.0;
const PANEL_GAP: f32 = 36.0;
const MIN_PANEL_WIDTH: f32 = 180.0;
const MAX_LABEL_CHARS: usize = 32;
/// The smallest cells that have room for a name beside them, a mark, and a number in them.
const LABELLED_CELL: f32 = 8.0;
const MARKED_CELL: f32 = 5.0;
const NUMBERED_CELL: f32 = 36.0;

pub struct Figure {
    pub scene: Scene,
    /// Where each panel's cells lie.
    pub panels: Vec<Area>,
}

pub fn draw(heatmap: &Heatmap) -> Figure {
    let cell = [cell_size(heatmap.columns.bins), cell_size(heatmap.rows.bins)];
    let column_labels = Labels::new(&heatmap.columns.names, cell[0]);
    let row_labels = Labels::new(&heatmap.rows.names, cell[1]);
    let (width, height) =
        (cell[0] * heatmap.columns.bins as f32, cell[1] * heatmap.rows.bins as f32);
    let title_widths = heatmap.panels.iter().map(|panel| text_width(&panel.title, TITLE_SIZE));
    let stride = title_widths.fold(width.max(MIN_PANEL_WIDTH), f32::max).ceil() + PANEL_GAP;
    let (left, top) = (MARGIN + row_labels.depth, MARGIN + 2.0 * TITLE_SIZE);
    let bar_top = top + height + column_labels.depth + 16.0;

    let mut pen = Pen::default();
    let mut panels = Vec::new();
    for (index, panel) in heatmap.panels.iter().enumerate() {
        let area = Area { x: left + index as f32 * stride, y: top, width, height };
        pen.text(plain(&panel.title, [area.x, top - TITLE_SIZE], TITLE_SIZE, Anchor::Start));
        pen.cells(heatmap, panel, area, cell);
        for (column, name) in column_labels.names.iter().enumerate() {
            let at = [area.x + (column as f32 + 0.5) * cell[0], top + height + LABEL_GAP];
            pen.text(Text { upright: true, ..plain(name, at, column_labels.size, Anchor::End) });
        }
        let bar_width = width.clamp(MIN_PANEL_WIDTH, 320.0);
        pen.colour_bar(Area { y: bar_top, width: bar_width, height: 12.0, ..area }, panel.range);
        panels.push(area);
    }
    for (row, name) in row_labels.names.iter().enumerate() {
        let at = [left - LABEL_GAP, top + (row as f32 + 0.5) * cell[1]];
        pen.text(plain(name, at, row_labels.size, Anchor::End));
    }

    let mut right = left + stride * panels.len() as f32 - PANEL_GAP;
    let mut bottom = bar_top + 36.0;
    let unlabelled = row_labels.names.is_empty() || column_labels.names.is_empty();
    for (swatch, note) in legend(heatmap, unlabelled) {
        let mut x = left;
        if let Some(colour) = swatch {
            pen.square([x + 5.0, bottom + 10.0], 10.0, colour);
            x += 16.0;
        }
        pen.text(plain(&note, [x, bottom + 10.0], LABEL_SIZE, Anchor::Start));
        right = right.max(x + text_width(&note, LABEL_SIZE));
        bottom += 20.0;
    }
    let (width, height) = ((right + MARGIN).ceil(), bottom + MARGIN);
    Figure { scene: Scene { width, height, shapes: pen.shapes }, panels }
}

/// Whole pixels, so that every cell is the same size; up to 120 entries keep room for names.
fn cell_size(bins: usize) -> f32 {
    let size = match bins {
        ..=120 => (560 / bins).clamp(LABELLED_CELL as usize, 64),
        _ => (800 / bins).max(1),
    };
    size as f32
}

fn legend(heatmap: &Heatmap, unlabelled: bool) -> Vec<(Option<Colour>, String)> {
    let Heatmap { rows, columns, .. } = heatmap;
    let mut entries = Vec::new();
    if heatmap.marked.contains(&true) {
        entries.push((Some(MARK), heatmap.mark_label.clone()));
    }
    if heatmap.panels.iter().any(|panel| panel.means.iter().any(|mean| mean.is_nan())) {
        entries.push((Some(MISSING), "No score".into()));
    }
    if unlabelled {
        let mut note = format!("{} × {} entries", rows.names.len(), columns.names.len());
        if rows.bins < rows.names.len() || columns.bins < columns.names.len() {
            note += &format!(", averaged to {} × {} cells", rows.bins, columns.bins);
        }
        entries.push((None, note));
    }
    entries
}

fn scale_colour(fraction: f32) -> Colour {
    colorous::VIRIDIS.eval_continuous(fraction.clamp(0.0, 1.0).into()).into_array()
}

/// The names along one side; none if the cells are too small for them.
struct Labels {
    names: Vec<String>,
    size: f32,
    /// The room they take beside the panel.
    depth: f32,
}

impl Labels {
    fn new(names: &[String], cell: f32) -> Self {
        let shown = if cell >= LABELLED_CELL { names } else { &[] };
        let names: Vec<_> = shown.iter().map(|name| shorten(&printable(name))).collect();
        let size = (cell - 1.0).min(LABEL_SIZE);
        let depth = names.iter().map(|name| text_width(name, size) + LABEL_GAP).fold(0.0, f32::max);
        Self { names, size, depth: depth.ceil() }
    }
}

/// Cuts out the middle of a long name, since names tend to differ at their ends.
fn shorten(name: &str) -> String {
    let mut chars: Vec<char> = name.chars().collect();
    if chars.len() > MAX_LABEL_CHARS {
        chars.splice(MAX_LABEL_CHARS / 2 - 1..chars.len() - MAX_LABEL_CHARS / 2, ['…']);
    }
    chars.into_iter().collect()
}

fn plain(content: &str, at: [f32; 2], size: f32, anchor: Anchor) -> Text {
    Text { content: printable(content).into_owned(), at, size, colour: INK, anchor, upright: false }
}

#[derive(Default)]
struct Pen {
    shapes: Vec<Shape>,
}

impl Pen {
    fn text(&mut self, text: Text) {
        self.shapes.push(Shape::Text(text));
    }

    fn square(&mut self, [x, y]: [f32; 2], side: f32, colour: Colour) {
        let area = Area { x: x - side / 2.0, y: y - side / 2.0, width: side, height: side };
        self.shapes.push(Shape::Fill(area, colour));
    }

    fn cells(&mut self, heatmap: &Heatmap, panel: &BinnedPanel, area: Area, cell: [f32; 2]) {
        let [low, high] = panel.range;
        let fraction = |mean: f32| (mean - low) / (high - low);
        let (columns, side) = (heatmap.columns.bins, cell[0].min(cell[1]));
        let cells = || panel.means.iter().copied().zip(heatmap.marked.iter().copied());
        let colours = cells().map(|(mean, marked)| match marked && side < MARKED_CELL {
            true => MARK,
            false if mean.is_nan() => MISSING,
            false => scale_colour(fraction(mean)),
        });
        self.shapes.push(Shape::Grid { area, columns, cells: colours.collect() });

        for (index, (mean, marked)) in cells().enumerate() {
            let x = area.x + ((index % columns) as f32 + 0.5) * cell[0];
            let y = area.y + ((index / columns) as f32 + 0.5) * cell[1];
            let numbered = side >= NUMBERED_CELL;
            if numbered && !mean.is_nan() {
                let number = Cell::float(mean, 2).to_string();
                let colour = if fraction(mean) < 0.55 { WHITE } else { INK };
                self.text(Text { colour, ..plain(&number, [x, y], LABEL_SIZE, Anchor::Middle) });
            }
            if marked && side >= MARKED_CELL {
                let corner = [x + cell[0] / 2.0 - 7.0, y - cell[1] / 2.0 + 7.0];
                let centre = if numbered { corner } else { [x, y] };
                let inner = (side / 2.0).floor().clamp(3.0, 8.0);
                self.square(centre, inner + 2.0, WHITE);
                self.square(centre, inner, MARK);
            }
        }
    }

    fn colour_bar(&mut self, area: Area, [low, high]: [f32; 2]) {
        const STEPS: usize = 128;
        let cells = (0..STEPS).map(|step| scale_colour(step as f32 / (STEPS - 1) as f32)).collect();
        self.shapes.push(Shape::Grid { area, columns: STEPS, cells });
        for (fraction, anchor) in [(0.0, Anchor::Start), (0.5, Anchor::Middle), (1.0, Anchor::End)]
        {
            let (x, y) = (area.x + fraction * area.width, area.y + area.height);
            self.shapes
                .push(Shape::Fill(Area { x: x - fraction, y, width: 1.0, height: 4.0 }, INK));
            let number = Cell::float(low + fraction * (high - low), 2).to_string();
            self.text(plain(&number, [x, y + 13.0], LABEL_SIZE, anchor));
        }
    }
}
