//! Splits CIF 1.1 text into tokens.

use memchr::{memchr, memchr2, memrchr2};

use crate::error::{Cause, Fault};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A value without its quotes. `.` and `?` are empty.
    Value(&'a [u8]),
    /// A name such as `_atom_site.id`.
    Tag(&'a [u8]),
    Loop,
    Block,
    End,
}

pub struct Tokens<'a> {
    text: &'a [u8],
    /// Where the last token began.
    start: usize,
    position: usize,
}

#[inline]
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, start: 0, position: 0 }
    }

    /// A fault on the line of the last token.
    pub fn fault(&self, cause: Cause) -> Fault {
        Fault::at(self.text, self.start, cause)
    }

    /// Makes the last token the next one too.
    pub fn put_back(&mut self) {
        self.position = self.start;
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Token<'a>, Fault> {
        loop {
            let rest = &self.text[self.position..];
            let Some(spaces) = rest.iter().position(|&byte| !is_space(byte)) else {
                self.position = self.text.len();
                return Ok(Token::End);
            };
            self.start = self.position + spaces;
            let rest = &rest[spaces..];
            match rest[0] {
                b'#' => {
                    self.position = self.start + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
                }
                b'\'' | b'"' => return self.quoted(rest),
                b';' if self.starts_line(self.start) => return self.text_field(rest),
                _ => {
                    let word =
                        &rest[..rest.iter().position(|&b| is_space(b)).unwrap_or(rest.len())];
                    self.position = self.start + word.len();
                    return Ok(classify(word));
                }
            }
        }
    }

    fn starts_line(&self, offset: usize) -> bool {
        offset == 0 || matches!(self.text[offset - 1], b'\n' | b'\r')
    }

    /// A quote closes a value only before white space, and on the same line.
    fn quoted(&mut self, rest: &'a [u8]) -> Result<Token<'a>, Fault> {
        for (end, &byte) in rest.iter().enumerate().skip(1) {
            if byte == rest[0] && rest.get(end + 1).is_none_or(|&next| is_space(next)) {
                self.position = self.start + end + 1;
                return Ok(Token::Value(&rest[1..end]));
            }
            if byte == b'\n' {
                return Err(self.fault(Cause::Malformed("a quotation mark is not closed".into())));
            }
        }
        Err(self.fault(Cause::Truncated("a quoted value")))
    }

    fn text_field(&mut self, rest: &'a [u8]) -> Result<Token<'a>, Fault> {
        let mut end = 0;
        while let Some(distance) = memchr(b';', &rest[end + 1..]) {
            end += distance + 1;
            if self.starts_line(self.start + end) {
                self.position = self.start + end + 1;
                return Ok(Token::Value(rest[1..end].trim_ascii()));
            }
        }
        Err(self.fault(Cause::Truncated("a text field")))
    }

    /// Passes over values, up to the next token that is none.
    ///
    /// Tags and keywords all hold a `_`, and text fields a `;`, so other lines need no splitting.
    pub fn skip_values(&mut self) -> Result<(), Fault> {
        while let Some(distance) = memchr2(b'_', b';', &self.text[self.position..]) {
            let found = self.position + distance;
            if let Some(line_end) = memrchr2(b'\n', b'\r', &self.text[self.position..found]) {
                self.position += line_end;
            }
            while self.position <= found {
                match self.next()? {
                    Token::Value(_) => {}
                    Token::End => return Ok(()),
                    _ => {
                        self.put_back();
                        return Ok(());
                    }
                }
            }
        }
        self.position = self.text.len();
        Ok(())
    }
}

#[inline(always)]
fn classify(word: &[u8]) -> Token<'_> {
    match word {
        [b'.' | b'?'] => Token::Value(b""),
        [b'_', ..] => Token::Tag(word),
        [_, _, _, _, b'_'] if word.eq_ignore_ascii_case(b"loop_") => Token::Loop,
        [_, _, _, _, b'_', ..] if word[..4].eq_ignore_ascii_case(b"data") => Token::Block,
        _ => Token::Value(word),
    }
}
