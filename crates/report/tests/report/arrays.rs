use std::fs::File;
use std::io::{Cursor, ErrorKind};
use std::process::Command;

use embedsim_report::{MatrixWriter, TableFormat, VectorShape, VectorWriter};
use embedsim_structure::ResidueId;

use crate::is_refused;

const ENTRIES: VectorShape = VectorShape { dimensions: 2, per_residue: false };
const RESIDUES: VectorShape = VectorShape { dimensions: 2, per_residue: true };
const IDS: [ResidueId; 2] =
    [ResidueId { number: -1, insertion: None }, ResidueId { number: 7, insertion: Some(b'A') }];

#[test]
fn tsv_vectors_keep_every_digit() {
    let mut text = Vec::new();
    let mut writer = VectorWriter::tsv(&mut text, RESIDUES);
    writer.write_residues("a", &IDS, &[0.1, -2.0, 1.0 / 3.0, 1e-10]).unwrap();
    writer.finish().unwrap();
    let expected = "name\tresidue\te0\te1\na\t-1\t0.1\t-2.0\na\t7A\t0.33333334\t1e-10\n";
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn npy_vectors_get_their_row_count_and_names() {
    let (mut array, mut names) = (Cursor::new(Vec::new()), Vec::new());
    let mut writer = VectorWriter::npy(&mut array, &mut names, ENTRIES).unwrap();
    writer.write("a", &[1.0, 2.0]).unwrap();
    writer.write("b\nc", &[3.0, 4.0]).unwrap();
    writer.finish().unwrap();
    let mut matrix = MatrixWriter::npy(Vec::new(), 2, 2).unwrap();
    matrix.write_rows(&[1.0, 2.0, 3.0, 4.0]).unwrap();
    assert_eq!(array.into_inner(), matrix.finish().unwrap());
    assert_eq!(names, b"a\nb\\nc\n");
}

#[test]
fn a_matrix_table_names_its_rows_and_columns() {
    let mut matrix =
        MatrixWriter::table(Vec::new(), TableFormat::Tsv, &["a", "=b", "c"], &["x", "y"], 2);
    matrix.write_rows(&[1.0, 0.256]).unwrap();
    matrix.write_rows(&[f32::NAN, -0.5, 0.0, 0.1]).unwrap();
    let expected = "name\tx\ty\na\t1.00\t0.26\n'=b\tNA\t-0.50\nc\t0.00\t0.10\n";
    assert_eq!(String::from_utf8(matrix.finish().unwrap()).unwrap(), expected);
}

#[test]
fn data_of_the_wrong_shape_is_refused() {
    let mut vectors = VectorWriter::tsv(Vec::new(), ENTRIES);
    assert!(is_refused(vectors.write("a", &[1.0])));
    assert!(is_refused(vectors.write_residues("a", &IDS, &[0.0; 4])));
    let mut matrix = MatrixWriter::npy(Vec::new(), 2, 2).unwrap();
    assert!(is_refused(matrix.write_rows(&[0.0; 3])));
    assert!(is_refused(matrix.write_rows(&[0.0; 6])));
    assert!(is_refused(matrix.finish()));
}

#[test]
fn a_full_output_keeps_its_error_through_parquet() {
    let mut room = [0; 16];
    let mut writer = VectorWriter::parquet(&mut room[..], ENTRIES).unwrap();
    writer.write("a", &[1.0, 2.0]).unwrap();
    assert_eq!(writer.finish().unwrap_err().kind(), ErrorKind::WriteZero);
}

#[test]
#[ignore = "needs python3 with numpy and pyarrow"]
fn numpy_and_pyarrow_read_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let create = |name| File::create(folder.path().join(name)).unwrap();
    // Enough for two Parquet row groups.
    let shape = VectorShape { dimensions: 600, per_residue: true };
    let writers = [
        VectorWriter::parquet(create("residues.parquet"), shape).unwrap(),
        VectorWriter::npy(create("residues.npy"), create("names.txt"), shape).unwrap(),
    ];
    for mut writer in writers {
        for entry in 0..2_000 {
            let vectors: Vec<_> = (0..1_200).map(|index| (entry * 1_200 + index) as f32).collect();
            writer.write_residues(&format!("é{entry}"), &IDS, &vectors).unwrap();
        }
        writer.finish().unwrap();
    }
    VectorWriter::parquet(create("empty.parquet"), ENTRIES).unwrap().finish().unwrap();

    let script = r#"
import numpy, pyarrow.parquet as pq
expected = numpy.arange(2_400_000, dtype="float32").reshape(4000, 600)
array = numpy.load("residues.npy")
assert array.dtype == "float32" and numpy.array_equal(array, expected)
file = pq.ParquetFile("residues.parquet")
table = file.read()
assert file.num_row_groups == 2
assert numpy.array_equal(numpy.stack(table["embedding"].to_numpy()), expected)
labels = [[f"\xe9{entry}", residue] for entry in range(2000) for residue in ("-1", "7A")]
assert [list(row) for row in zip(table["name"].to_pylist(), table["residue"].to_pylist())] == labels
assert [line.split() for line in open("names.txt", encoding="utf-8")] == labels
assert pq.ParquetFile("empty.parquet").read().to_pydict() == {"name": [], "embedding": []}
"#;
    let run = Command::new("python3").args(["-c", script]).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
