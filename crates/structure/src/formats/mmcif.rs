//! mmCIF as text: finds the rows of the tables that are read, and skips the rest.

use super::cif_tokens::{Token, Tokens};
use super::dictionary::{EMPTY_ROW, Interpreter, Table, Value};
use super::{AtomSink, Header};
use crate::error::{Cause, Fault};

/// Whether `text` opens as CIF does, and not as a list of files with names like `data_1.pdb`.
pub fn is_cif(text: &[u8]) -> bool {
    let mut tokens = Tokens::new(text);
    let mut token = tokens.next();
    if matches!(token, Ok(Token::Block)) {
        token = tokens.next();
    }
    match token {
        Ok(Token::Loop) => true,
        Ok(Token::Tag(tag)) => !tag.contains(&b'/'),
        _ => false,
    }
}

pub fn parse(text: &[u8], sink: &mut impl AtomSink) -> Result<Header, Fault> {
    let mut tokens = Tokens::new(text);
    let mut interpreter = Interpreter::new(sink);
    loop {
        match tokens.next()? {
            Token::End => return Ok(interpreter.finish()),
            Token::Block => interpreter.begin_block(),
            Token::Loop => read_loop(&mut tokens, &mut interpreter)?,
            Token::Tag(tag) => read_pairs(tag, &mut tokens, &mut interpreter)?,
            // The value of an item that is not read.
            Token::Value(_) => {}
        }
    }
}

/// The category and the item of a tag.
fn split_tag(tag: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'.', tag).map_or((tag, b""), |dot| (&tag[..dot], &tag[dot + 1..]))
}

/// A table of one row, written as tags and values in turn.
fn read_pairs<'a>(
    first_tag: &'a [u8],
    tokens: &mut Tokens<'a>,
    interpreter: &mut Interpreter<impl AtomSink>,
) -> Result<(), Fault> {
    let (category, mut item) = split_tag(first_tag);
    let Some(mut table) = Table::named(category) else { return Ok(()) };
    let mut row = EMPTY_ROW;
    loop {
        match tokens.next()? {
            Token::Value(value) => {
                if let Some(slot) = table.add_item(item) {
                    row[slot] = Value::Text(value);
                }
            }
            Token::Tag(tag) if split_tag(tag).0 == category => item = split_tag(tag).1,
            Token::End => break,
            _ => {
                tokens.put_back();
                break;
            }
        }
    }
    interpreter.row(&table, &row).map_err(|cause| tokens.fault(cause))
}

fn read_loop(
    tokens: &mut Tokens,
    interpreter: &mut Interpreter<impl AtomSink>,
) -> Result<(), Fault> {
    let mut table = None;
    let mut slots = Vec::new();
    loop {
        match tokens.next()? {
            Token::Tag(tag) => {
                let (category, item) = split_tag(tag);
                if slots.is_empty() {
                    table = Table::named(category);
                }
                slots.push(table.as_mut().and_then(|table| table.add_item(item)));
            }
            Token::End => return Err(tokens.fault(Cause::Truncated("a table's heading"))),
            _ => break,
        }
    }
    tokens.put_back();
    match table {
        Some(table) => read_rows(&table, &slots, tokens, interpreter),
        None => tokens.skip_values(),
    }
}

fn read_rows(
    table: &Table,
    slots: &[Option<usize>],
    tokens: &mut Tokens,
    interpreter: &mut Interpreter<impl AtomSink>,
) -> Result<(), Fault> {
    let mut row = EMPTY_ROW;
    loop {
        for (column, slot) in slots.iter().enumerate() {
            match tokens.next()? {
                Token::Value(value) => {
                    if let Some(slot) = *slot {
                        row[slot] = Value::Text(value);
                    }
                }
                Token::End if column == 0 => return Ok(()),
                Token::End => return Err(tokens.fault(Cause::Truncated("a table's row"))),
                _ if column == 0 => {
                    tokens.put_back();
                    return Ok(());
                }
                _ => {
                    return Err(tokens.fault(Cause::Malformed(format!(
                        "the table before this line ends in a row of {column} values, not {}",
                        slots.len()
                    ))));
                }
            }
        }
        interpreter.row(table, &row).map_err(|cause| tokens.fault(cause))?;
    }
}
