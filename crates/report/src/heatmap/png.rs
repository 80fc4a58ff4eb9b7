//! Paints a scene and writes it as PNG.

use std::io;

use ab_glyph::{Font, ScaleFont, point};

use super::scene::{Anchor, Area, Colour, FONT, Scene, Shape, Text, WHITE, font_scale, text_width};

/// PNG pixels to an SVG pixel.
const SCALE: f32 = 2.0;

pub fn render(scene: &Scene) -> io::Result<Vec<u8>> {
    let width = to_pixels(scene.width);
    let mut canvas = Canvas { width, pixels: vec![WHITE; width * to_pixels(scene.height)] };
    for shape in &scene.shapes {
        match shape {
            Shape::Fill(area, colour) => canvas.grid(*area, 1, &[*colour]),
            Shape::Grid { area, columns, cells } => canvas.grid(*area, *columns, cells),
            Shape::Text(text) => canvas.text(text),
        }
    }
    encode(width, &canvas.pixels)
}

/// The PNG file of `pixels`, in rows of `width`.
pub fn encode(width: usize, pixels: &[Colour]) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    // Flat cells repeat exactly, which filtering would hide from the compressor.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(file)
}

fn to_pixels(length: f32) -> usize {
    (length * SCALE).round() as usize
}

struct Canvas {
    width: usize,
    pixels: Vec<Colour>,
}

impl Canvas {
    fn grid(&mut self, area: Area, columns: usize, cells: &[Colour]) {
        let [left, top, width, height] = [area.x, area.y, area.width, area.height].map(to_pixels);
        let rows = cells.len() / columns;
        for y in 0..height {
            let row = &cells[y * rows / height * columns..][..columns];
            let line = &mut self.pixels[(top + y) * self.width + left..][..width];
            for (x, pixel) in line.iter_mut().enumerate() {
                *pixel = row[x * columns / width];
            }
        }
    }

    fn text(&mut self, text: &Text) {
        let font = FONT.as_scaled(font_scale(text.size * SCALE));
        let [x, y] = text.at.map(|length| to_pixels(length) as isize);
        let mut caret = text_width(&text.content, text.size * SCALE)
            * match text.anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => -0.5,
                Anchor::End => -1.0,
            };
        for c in text.content.chars() {
            let mut glyph = font.scaled_glyph(c);
            glyph.position = point(caret, (text.baseline() * SCALE).round());
            caret += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|along, down, coverage| {
                let along = corner.x as isize + along as isize;
                let down = corner.y as isize + down as isize;
                let (dx, dy) = if text.upright { (down, -1 - along) } else { (along, down) };
                self.blend(x + dx, y + dy, text.colour, coverage.min(1.0));
            });
        }
    }

    /// A glyph may reach outside its line, and so outside the picture.
    fn blend(&mut self, x: isize, y: isize, colour: Colour, coverage: f32) {
        if let (Ok(x), Ok(y)) = (usize::try_from(x), usize::try_from(y))
            && x < self.width
            && let Some(pixel) = self.pixels.get_mut(y * self.width + x)
        {
            for (under, over) in pixel.iter_mut().zip(colour) {
                let mixed = f32::from(*under) * (1.0 - coverage) + f32::from(over) * coverage;
                *under = mixed.round() as u8;
            }
        }
    }
}
