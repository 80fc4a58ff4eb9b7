//! What a figure is made of, whatever format it is written in. Lengths are in SVG pixels.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScale, ScaleFont};

/// Red, green and blue.
pub type Colour = [u8; 3];

pub const WHITE: Colour = [255; 3];

/// The font that PNG text is drawn in and all text is measured in. It is wider than the usual
/// stand-ins, so SVG text fits where it is not installed.
pub static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("a valid font"));

/// Shapes on a white ground, the later over the earlier.
pub struct Scene {
    pub width: f32,
    pub height: f32,
    pub shapes: Vec<Shape>,
}

/// A rectangle, from its top left corner.
#[derive(Clone, Copy)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

pub enum Shape {
    Fill(Area, Colour),
    /// Equal cells that fill an area, row by row.
    Grid {
        area: Area,
        columns: usize,
        cells: Vec<Colour>,
    },
    Text(Text),
}

/// One line, centred across its direction on `at`.
pub struct Text {
    pub content: String,
    pub at: [f32; 2],
    pub size: f32,
    pub colour: Colour,
    pub anchor: Anchor,
    /// Whether it reads from the bottom up.
    pub upright: bool,
}

/// Which part of a line lies at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Text {
    /// How far the baseline lies below the line's centre.
    pub fn baseline(&self) -> f32 {
        0.35 * self.size
    }
}

/// The scale at which the font's em is `size`, which is what SVG's `font-size` means.
pub fn font_scale(size: f32) -> PxScale {
    (size * FONT.height_unscaled() / FONT.units_per_em().expect("a valid font")).into()
}

pub fn text_width(text: &str, size: f32) -> f32 {
    let font = FONT.as_scaled(font_scale(size));
    text.chars().map(|c| font.h_advance(font.glyph_id(c))).sum()
}

/// A colour as CSS writes it.
pub fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
