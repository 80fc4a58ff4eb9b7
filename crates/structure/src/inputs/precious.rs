//! Tells whether a file that is about to be overwritten holds structures.

use std::fs::File;
use std::path::Path;

use super::file_names::{Expectation, expectation};
use super::naming::file_name;
use crate::{Models, compression, formats, protein};

/// Whether it is named as a structure or an archive or, like ASTRAL's files, only reads as one.
pub fn holds_structures(path: &Path) -> bool {
    match expectation(&file_name(path)) {
        Expectation::Structure | Expectation::Archive => true,
        Expectation::Sequences | Expectation::Companion => false,
        Expectation::Unknown => {
            // A table can start as a structure does, with an entry that is called `data_1`.
            let head = File::open(path).and_then(compression::head);
            head.is_ok_and(|head| formats::is_structure(&head))
                && compression::read_file(path)
                    .is_ok_and(|bytes| protein::parse(&bytes, Models::First).is_ok())
        }
    }
}
