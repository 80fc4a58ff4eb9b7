use embedsim_report::{Cell, Rows, TableFormat, TableWriter};
use embedsim_structure::ResidueId;

fn table(format: TableFormat, columns: &[&str], rows: &[&[Cell]]) -> String {
    let mut writer = TableWriter::new(Vec::new(), format, columns);
    for row in rows {
        writer.write_row(row.iter().cloned()).unwrap();
    }
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn field(cell: Cell) -> String {
    table(TableFormat::TsvWithoutHeader, &["x"], &[&[cell]]).strip_suffix('\n').unwrap().into()
}

#[test]
fn each_kind_of_cell_has_its_text() {
    assert_eq!(field(Cell::Integer(-3)), "-3");
    assert_eq!(field(Cell::float(-0.25_f32, 3)), "-0.250");
    assert_eq!(field(Cell::Scientific(3.2e-17, 3)), "3.200E-17");
    assert_eq!(field(Cell::Floats([-1.0, 0.5][..].into(), 2)), "-1.00,0.50");
    assert_eq!(field(ResidueId { number: -5, insertion: Some(b'A') }.into()), "-5A");
    assert_eq!(field(Cell::float(f32::NAN, 3)), "NA");
    assert_eq!(field(None::<usize>.into()), "NA");
}

#[test]
fn text_breaks_no_table_and_is_no_formula() {
    for name in ["1ake_A", "AF-P12345-F1", "a=b", "-", "-5", "+1.5", "5'-end", "é \"x\"", ""] {
        assert_eq!(field(name.into()), name);
    }
    for formula in ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\"=1\"", "-inf", "#1", ",#1"] {
        assert_eq!(field(formula.into()), format!("'{formula}"));
    }
    assert_eq!(field("a\tb\r\nc\x1b[2J".into()), r"a\tb\r\nc\u{1b}[2J");
}

#[test]
fn an_empty_table_keeps_its_header() {
    assert_eq!(table(TableFormat::Tsv, &["a", "b"], &[]), "a\tb\n");
    assert_eq!(table(TableFormat::TsvWithoutHeader, &["a", "b"], &[]), "");
}

#[test]
fn aligned_text_goes_left_and_numbers_right() {
    let rows: [&[Cell]; 2] = [
        &["1aké_A".into(), Cell::float(12.5, 1), "kinase".into()],
        &["x".into(), Cell::Missing, "y".into()],
    ];
    let expected = "name    score  title\n1aké_A   12.5  kinase\nx          NA  y\n";
    assert_eq!(table(TableFormat::Aligned, &["name", "score", "title"], &rows), expected);
}

#[test]
fn a_long_table_is_whole_however_its_rows_arrive() {
    let row = |index: usize| [Cell::from("entry"), index.into()];
    for format in [TableFormat::Tsv, TableFormat::Aligned] {
        let mut writer = TableWriter::new(Vec::new(), format, &["name", "index"]);
        for start in (0..60_000).step_by(100) {
            writer.write_row(row(start)).unwrap();
            let mut batch = if start % 200 == 0 { Rows::text() } else { Rows::typed() };
            (start + 1..start + 100).for_each(|index| batch.push(row(index)));
            writer.write_rows(&batch).unwrap();
        }
        let text = String::from_utf8(writer.finish().unwrap()).unwrap();
        let indices =
            text.lines().skip(1).map(|line| line["entry".len()..].trim().parse::<usize>());
        assert!(indices.map(Result::unwrap).eq(0..60_000));
    }
}
