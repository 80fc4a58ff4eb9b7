//! The databases of Foldseek and of Foldcomp, which both use the tables of MMseqs2.
//!
//! Entries are read one after another, so that memory does not depend on their number.

mod foldseek;
mod rows;
mod table;
mod taxonomy;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use self::foldseek::Companions;
use self::rows::{Rows, cells};
use self::table::{GENERIC, SEQUENCES, Table};
use crate::chain::Chain;
use crate::error::{Cause, printable_bytes};
use crate::formats::{foldcomp, shortened, single_spaced};
use crate::inputs::file_names::{self, suffixed};

fn damaged(path: &Path, reason: impl Display) -> Cause {
    Cause::Malformed(format!("{} cannot be used: {reason}", path.display()))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Cause {
    move |error| match error.kind() {
        io::ErrorKind::NotFound => damaged(path, "it is missing"),
        io::ErrorKind::UnexpectedEof => damaged(path, "it is truncated"),
        _ => damaged(path, error),
    }
}

/// An entry of text, without the line end and the zero that close it.
fn text(entry: &[u8]) -> &[u8] {
    entry[..memchr::memchr(0, entry).unwrap_or(entry.len())].trim_ascii_end()
}

/// Whether `path` names a table. If that is in several parts, no file has the name itself.
pub fn is_database(path: &Path) -> bool {
    suffixed(path, ".dbtype").is_file()
}

/// A database of Foldseek or of Foldcomp.
#[derive(Debug)]
pub struct Store {
    pub path: PathBuf,
    /// The number of its entries.
    pub len: usize,
    /// Every file that may belong to it.
    pub files: Vec<PathBuf>,
    is_foldseek: bool,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let mut table = Table::open(path)?;
        let first = table.index.advance()?.ok_or(Cause::NoStructures)?;
        let is_foldseek = table.kind == SEQUENCES;
        if is_foldseek && !is_database(&suffixed(path, "_ca")) {
            return Err(Cause::NoAlphas);
        }
        if !(is_foldseek
            || table.kind == GENERIC && table.entry(first)?.starts_with(foldcomp::MAGIC))
        {
            return Err(Cause::OtherTable);
        }
        let tables = ["", "_h", "_ca", "_ss", "_id"].map(|suffix| suffixed(path, suffix));
        let files = tables.iter().flat_map(|table| {
            let beside = [".index", ".dbtype"].map(|suffix| suffixed(table, suffix));
            table::data_files(table).into_iter().chain(beside)
        });
        let lists = [".lookup", ".source"].into_iter().chain(taxonomy::SUFFIXES);
        let files = files.chain(lists.map(|suffix| suffixed(path, suffix))).collect();
        Ok(Self { path: path.to_owned(), len: table.index.len, files, is_foldseek })
    }

    /// The database that holds all members, if this one has only a representative of each cluster.
    pub fn with_members(&self) -> Option<PathBuf> {
        Some(suffixed(&self.path, "_seq")).filter(|members| is_database(members))
    }

    /// The names of the entries, in the order in which they were made.
    pub fn headings(&self) -> Result<Headings, Cause> {
        let rows = |suffix| Rows::open(&suffixed(&self.path, suffix), |_| Ok(()));
        let names = if self.is_foldseek {
            Names::Headers(Table::open(&suffixed(&self.path, "_h"))?)
        } else if suffixed(&self.path, ".lookup").is_file() {
            Names::Lookup(rows(".lookup")?)
        } else {
            Names::Keys
        };
        let mut index = rows(".index")?;
        if !table::is_padded(&suffixed(&self.path, "_ss")) {
            let keys = (0..index.len).map_while(move |_| index.advance().transpose());
            return Ok(Headings { keys: Box::new(keys), names });
        }
        // Padding sorts the keys by length, but the data still has each file's chains together.
        let mut by_offset = Vec::with_capacity(index.len);
        while let Some(key) = index.advance()? {
            by_offset.push((table::span(index.rest()).map_or(0, |(offset, _)| offset), key));
        }
        by_offset.sort_unstable();
        Ok(Headings { keys: Box::new(by_offset.into_iter().map(|(_, key)| Ok(key))), names })
    }

    pub fn contents(&self) -> Result<Contents, Cause> {
        let companions = self.is_foldseek.then(|| Companions::open(&self.path)).transpose()?;
        Ok(Contents { table: Table::open(&self.path)?, companions })
    }

    /// The Foldcomp files whose chains were reported as being from `file`.
    pub fn files_at(&self, file: &Path) -> Result<Vec<Vec<u8>>, Cause> {
        if self.is_foldseek {
            return Err(Cause::OnlyAlphas);
        }
        let mut table = Table::open(&self.path)?;
        let headings = self.headings()?.flatten();
        let wanted = headings.filter(|heading| self.file_of(&heading.name) == file);
        wanted.map(|heading| table.entry(heading.key)).collect()
    }

    /// How an entry is reported: as a file inside the database, whatever its name is.
    pub fn file_of(&self, name: &str) -> PathBuf {
        suffixed(&self.path, &format!("/{name}"))
    }
}

/// What is known of an entry without reading it.
pub struct Heading {
    pub key: u64,
    pub name: String,
    title: String,
}

enum Names {
    /// A name and a title for each entry.
    Headers(Table),
    /// The name of each entry's file.
    Lookup(Rows),
    Keys,
}

/// Gives one heading or failure for each row of the index.
pub struct Headings {
    keys: Box<dyn Iterator<Item = Result<u64, Cause>>>,
    names: Names,
}

impl Headings {
    fn heading(&mut self, key: u64) -> Result<Heading, Cause> {
        let (name, title) = match &mut self.names {
            Names::Headers(table) => {
                let header = single_spaced(text(&table.entry(key)?));
                let (name, title) = header.split_once(' ').unwrap_or((&header, ""));
                (name.to_owned(), shortened(title))
            }
            Names::Lookup(rows) => {
                let file = rows.find(key)?.and_then(|row| cells(row).next()).unwrap_or_default();
                (file_names::without_format(&printable_bytes(file)).to_owned(), String::new())
            }
            Names::Keys => Default::default(),
        };
        Ok(Heading { key, name: if name.is_empty() { key.to_string() } else { name }, title })
    }
}

impl Iterator for Headings {
    type Item = Result<Heading, Cause>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.keys.next()?.and_then(|key| self.heading(key)))
    }
}

/// An entry as it is stored.
pub enum Stored {
    /// Foldseek's: see [`Companions::chain`].
    Chain(Box<Chain>),
    /// Foldcomp's, yet to be decoded.
    File(Vec<u8>),
}

pub struct Contents {
    table: Table,
    companions: Option<Companions>,
}

impl Contents {
    /// The stem of the file that an entry came from, if other entries may have come from it too.
    pub fn file(&mut self, heading: &Heading) -> Result<Option<String>, Cause> {
        self.companions.as_mut().map_or(Ok(None), |companions| companions.source(heading.key))
    }

    pub fn read(&mut self, heading: &Heading) -> Result<Stored, Cause> {
        let entry = self.table.entry(heading.key)?;
        Ok(match &mut self.companions {
            Some(companions) => Stored::Chain(companions.chain(heading, &entry)?.into()),
            None => Stored::File(entry),
        })
    }
}
