//! Writes a scene as SVG.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::png;
use super::scene::{Anchor, Area, Colour, Scene, Shape, Text, WHITE, hex};

/// A grid of more cells than this is embedded as an image.
const MAX_VECTOR_CELLS: usize = 10_000;

pub fn render(scene: &Scene) -> io::Result<String> {
    let Scene { width, height, .. } = *scene;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans, Helvetica, Arial, sans-serif\" shape-rendering=\"crispEdges\">\n"
    );
    svg += &rect(Area { x: 0.0, y: 0.0, width, height }, WHITE);
    for shape in &scene.shapes {
        svg += &match shape {
            Shape::Fill(area, colour) => rect(*area, *colour),
            Shape::Grid { area, columns, cells } if cells.len() > MAX_VECTOR_CELLS => {
                image(*area, &png::encode(*columns, cells)?)
            }
            Shape::Grid { area, columns, cells } => grid(*area, *columns, cells),
            Shape::Text(line) => text(line),
        };
    }
    Ok(svg + "</svg>\n")
}

/// Makes text safe as the content of an XML or HTML element.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn data_address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

fn placement(Area { x, y, width, height }: Area) -> String {
    format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

fn rect(area: Area, colour: Colour) -> String {
    format!("<rect {} fill=\"{}\"/>\n", placement(area), hex(colour))
}

fn grid(area: Area, columns: usize, cells: &[Colour]) -> String {
    let (width, height) =
        (area.width / columns as f32, area.height / (cells.len() / columns) as f32);
    let cell = |(index, colour): (usize, &Colour)| {
        let x = area.x + (index % columns) as f32 * width;
        let y = area.y + (index / columns) as f32 * height;
        rect(Area { x, y, width, height }, *colour)
    };
    cells.iter().enumerate().map(cell).collect()
}

fn image(area: Area, png: &[u8]) -> String {
    format!(
        "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" \
         style=\"image-rendering:pixelated\" xlink:href=\"{}\"/>\n",
        placement(area),
        data_address("image/png", png)
    )
}

fn text(line: &Text) -> String {
    let Text { at: [x, y], size, .. } = line;
    let anchor = match line.anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    format!(
        "<text transform=\"translate({x} {y}){}\" y=\"{:.1}\" font-size=\"{size}\" \
         text-anchor=\"{anchor}\" fill=\"{}\">{}</text>\n",
        if line.upright { " rotate(-90)" } else { "" },
        line.baseline(),
        hex(line.colour),
        escape_markup(&line.content)
    )
}
