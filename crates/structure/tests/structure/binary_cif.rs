//! BinaryCIF, built here column by column so that every encoding is used.

use embedsim_structure::Models;
use rmpv::Value;

use crate::fixtures::*;

fn map(fields: &[(&str, Value)]) -> Value {
    Value::Map(fields.iter().map(|(key, value)| ((*key).into(), value.clone())).collect())
}

fn step(kind: &str, fields: &[(&str, Value)]) -> Value {
    map(&[&[("kind", kind.into())], fields].concat())
}

/// `steps`, then bytes of the given number type.
fn encoding(steps: &[Value], number_type: i32) -> Value {
    [steps, &[step("ByteArray", &[("type", number_type.into())])]].concat().into()
}

fn encoded(data: &[u8], steps: &[Value], number_type: i32) -> Value {
    map(&[("data", data.into()), ("encoding", encoding(steps, number_type))])
}

fn strings(text: &str, offsets: &[u8], indices: &[u8]) -> Value {
    let fields = [
        ("stringData", text.into()),
        ("offsets", offsets.into()),
        ("offsetEncoding", encoding(&[], 4)),
        ("dataEncoding", encoding(&[], 1)),
    ];
    map(&[("data", indices.into()), ("encoding", vec![step("StringArray", &fields)].into())])
}

pub fn document(rows: i64) -> Vec<u8> {
    let runs = step("RunLength", &[]);
    let delta = |origin: i32| step("Delta", &[("origin", origin.into())]);
    let packing = |unsigned: bool| step("IntegerPacking", &[("isUnsigned", unsigned.into())]);
    let tenths = step("FixedPoint", &[("factor", 10.into())]);
    let interval = [("min", 1.into()), ("max", 2.0.into()), ("numSteps", 3.into())];
    let floats = [-2.25_f32; 3].map(f32::to_le_bytes).concat();
    let columns = [
        ("label_atom_id", strings("CA", &[0, 2], &[0, 0, 0]), Value::Nil),
        ("label_comp_id", strings("éGLYALASER", &[0, 1, 4, 7, 10], &[2, 1, 3]), Value::Nil),
        ("auth_asym_id", encoded(&[7, 3], std::slice::from_ref(&runs), 4), Value::Nil),
        ("auth_seq_id", encoded(&[1, 3], &[delta(9), runs], 1), Value::Nil),
        ("pdbx_PDB_ins_code", strings("B", &[0, 1], &[0, 255, 0]), encoded(&[2, 0, 0], &[], 4)),
        // 127 + 3, then -128 - 2, then 38.
        (
            "Cartn_x",
            encoded(&[127, 3, 128, 254, 38], &[tenths, delta(0), packing(false)], 1),
            Value::Nil,
        ),
        (
            "Cartn_y",
            encoded(&[0, 0, 1, 0, 2, 0], &[step("IntervalQuantization", &interval)], 2),
            Value::Nil,
        ),
        ("Cartn_z", encoded(&floats, &[], 32), Value::Nil),
        ("B_iso_or_equiv", encoded(&[255, 1, 0, 127], &[packing(true)], 4), Value::Nil),
    ];
    let columns = columns
        .map(|(name, data, mask)| map(&[("name", name.into()), ("data", data), ("mask", mask)]));
    let category = map(&[
        ("name", "_atom_site".into()),
        ("rowCount", rows.into()),
        ("columns", columns.to_vec().into()),
    ]);
    let block = map(&[("categories", vec![category].into())]);
    let mut bytes = Vec::new();
    let file = map(&[("version", "0.3.0".into()), ("dataBlocks", vec![block].into())]);
    rmpv::encode::write_value(&mut bytes, &file).unwrap();
    bytes
}

#[test]
fn every_encoding_is_undone() {
    let chains = read(document(3));
    assert_eq!(summary(&chains), ["7 10-12B AGS"]);
    assert_eq!(chains[0].coordinates, [[13.0, 1.0, -2.25], [0.0, 1.5, -2.25], [3.8, 2.0, -2.25]]);
    assert_eq!(chains[0].b_factors, [256.0, 0.0, 127.0]);
}

#[test]
fn wrong_row_counts_are_refused() {
    let message = |rows| try_read(document(rows), Models::First).unwrap_err().cause.to_string();
    assert_eq!(message(4), "damaged BinaryCIF: a column has 3 of 4 rows");
    assert!(message(1 << 40).contains("beyond the limit"));
}
