use std::io::Cursor;

use embedsim_report::{Heatmap, Marks, Panel};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

use crate::{MARKUP_NAME, is_refused};

const MARK: [u8; 3] = [240, 40, 50];
const MISSING: [u8; 3] = [208, 212, 217];
const TOP_OF_SCALE: [u8; 3] = [253, 231, 37];

fn panel(values: &[f32]) -> Panel<'_> {
    Panel { title: "TM-score", values, range: Some([0.0, 1.0]) }
}

/// Entries named after their number, in three families by its remainder.
fn families(entries: &[usize]) -> Heatmap {
    let names: Vec<_> = entries.iter().map(usize::to_string).collect();
    let score = |a: usize, b: usize| if a % 3 == b % 3 { 0.9 } else { 0.2 };
    let values: Vec<_> =
        entries.iter().flat_map(|&a| entries.iter().map(move |&b| score(a, b))).collect();
    Heatmap::new(&names, &names, &[panel(&values)], Marks::default()).unwrap()
}

fn svg(heatmap: &Heatmap) -> String {
    let mut svg = Vec::new();
    heatmap.write_svg(&mut svg).unwrap();
    String::from_utf8(svg).unwrap()
}

fn pixels(heatmap: &Heatmap) -> Vec<[u8; 3]> {
    let mut file = Vec::new();
    heatmap.write_png(&mut file).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

#[test]
fn families_lie_together_in_any_input_order() {
    let mut entries: Vec<_> = (0..150).collect();
    let heatmap = families(&entries);
    let mut runs: Vec<_> =
        heatmap.row_names().iter().map(|n| n.parse::<usize>().unwrap() % 3).collect();
    runs.dedup();
    assert_eq!(runs.len(), 3);
    entries.shuffle(&mut StdRng::seed_from_u64(1));
    let shuffled = families(&entries);
    assert_eq!(shuffled.row_names(), heatmap.row_names());
    assert!(svg(&shuffled) == svg(&heatmap));
}

#[test]
fn the_png_shows_values_gaps_and_marks() {
    let values = [1.0, f32::NAN, f32::NAN, 1.0, 0.3, f32::NAN];
    let marks = Marks { label: "Disagree", cells: &[(1, 1)] };
    let heatmap = Heatmap::new(&["b", "a"], &["x", "y", "z"], &[panel(&values)], marks).unwrap();
    assert_eq!(heatmap.row_names(), ["b", "a"]);
    let pixels = pixels(&heatmap);
    let count = |colour| pixels.iter().filter(|pixel| **pixel == colour).count();
    let cells = |colour| (count(colour) as f32 / (128.0 * 128.0)).round();
    assert_eq!((cells(TOP_OF_SCALE), cells(MISSING)), (2.0, 3.0));
    assert_eq!(count(MARK), 16 * 16 + 20 * 20, "one mark, and the legend's");
}

#[test]
fn a_large_heatmap_is_averaged_into_a_small_file() {
    let svg = svg(&families(&(0..900).collect::<Vec<_>>()));
    assert!(svg.contains("900 × 900 entries, averaged to 800 × 800 cells"));
    assert!(svg.contains("<image") && svg.len() < 100_000);
}

#[test]
fn names_stay_text() {
    let names = [MARKUP_NAME, "nul\0"];
    let svg = svg(&Heatmap::new(&names, &names, &[panel(&[1.0; 4])], Marks::default()).unwrap());
    assert!(svg.contains(">&lt;/script&gt;&lt;img") && svg.contains(r">nul\u{0}<"));
    assert!(!svg.contains("<img") && !svg.contains("<!--"));
}

#[test]
fn degenerate_matrices_are_drawn() {
    for values in [&[1.0][..], &[0.5; 4], &[f32::NAN; 4], &[f32::INFINITY, 0.1, -0.3, f32::NAN]] {
        let names = &["a", "b"][..values.len().isqrt()];
        let panels = [Panel { range: None, ..panel(values) }];
        let heatmap = Heatmap::new(names, names, &panels, Marks::default()).unwrap();
        assert!(!svg(&heatmap).contains(">NA<"));
        assert_eq!(pixels(&heatmap).contains(&MISSING), values.iter().any(|value| value.is_nan()));
    }
}

#[test]
fn data_of_the_wrong_shape_is_refused() {
    let new =
        |panels: &[Panel], cells| Heatmap::new(&["a"], &["a"], panels, Marks { label: "", cells });
    assert!(is_refused(new(&[], &[])));
    assert!(is_refused(new(&[panel(&[1.0, 1.0])], &[])));
    assert!(is_refused(new(&[panel(&[1.0])], &[(0, 1)])));
    assert!(is_refused(new(&[Panel { range: Some([1.0, 1.0]), ..panel(&[1.0]) }], &[])));
}
