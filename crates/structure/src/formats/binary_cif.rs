//! BinaryCIF: the mmCIF tables as encoded columns in a MessagePack document.

use std::io::ErrorKind;

use rmpv::ValueRef;

use super::binary_column::{Column, Node, damaged};
use super::dictionary::{EMPTY_ROW, Interpreter, Table};
use super::{AtomSink, Header};
use crate::error::Cause;
use crate::limits::MAX_BINARY_ROWS;

/// The decoder's bound on nesting; real files stay under half of it.
const MAX_DEPTH: usize = 64;

/// Whether `bytes` open with a small map whose first key is one of the format's three.
pub fn is_binary_cif(bytes: &[u8]) -> bool {
    let ([0x81..=0x8f, rest @ ..] | [0xde, 0, _, rest @ ..]) = bytes else { return false };
    [&b"\xa7version"[..], b"\xa7encoder", b"\xaadataBlocks"].iter().any(|key| rest.starts_with(key))
}

pub fn parse(mut bytes: &[u8], sink: &mut impl AtomSink) -> Result<Header, Cause> {
    let document: ValueRef = rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_DEPTH)
        .map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Cause::Truncated("its BinaryCIF data"),
            _ => damaged(error),
        })?;
    let mut interpreter = Interpreter::new(sink);
    for block in Node(&document).list("dataBlocks")? {
        interpreter.begin_block();
        for category in block.list("categories")? {
            if let Some(table) = Table::named(category.bytes("name")?) {
                read_table(table, category, &mut interpreter)?;
            }
        }
    }
    Ok(interpreter.finish())
}

fn read_table(
    mut table: Table,
    category: Node,
    interpreter: &mut Interpreter<impl AtomSink>,
) -> Result<(), Cause> {
    let rows = category.number("rowCount")? as usize;
    if rows > MAX_BINARY_ROWS {
        return Err(Cause::Malformed(format!(
            "a table of {rows} rows is beyond the limit of {MAX_BINARY_ROWS}"
        )));
    }
    let mut columns: Vec<(usize, Column)> = Vec::new();
    for column in category.list("columns")? {
        let Some(slot) = table.add_item(column.bytes("name")?) else { continue };
        if columns.iter().any(|(taken, _)| *taken == slot) {
            return Err(damaged("a column appears twice"));
        }
        columns.push((slot, Column::decode(column, rows, table.is_numeric(slot))?));
    }
    let mut row = EMPTY_ROW;
    for index in 0..rows {
        for (slot, column) in &columns {
            row[*slot] = column.value(index);
        }
        interpreter.row(&table, &row)?;
    }
    Ok(())
}
