//! What a file's name says about it.

use std::path::{Path, PathBuf};

/// `path` with more at the end of its file's name.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The part of `name` before its last extension, and that extension. A leading dot starts none.
fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

fn without_compression(name: &str) -> &str {
    let (stem, extension) = split_extension(name);
    if ["gz", "zst", "zstd"].iter().any(|e| extension.eq_ignore_ascii_case(e)) {
        stem
    } else {
        name
    }
}

/// Foldseek's name for a file: without `.gz`, `.zst` or `.zstd`, and one more extension.
pub fn stem(name: &str) -> &str {
    split_extension(without_compression(name)).0
}

/// `name` without the extensions of a structure file, if it has them. Other dots stay.
pub fn without_format(name: &str) -> &str {
    if expectation(name) == Expectation::Structure { stem(name) } else { name }
}

/// AlphaFold DB ships each model in several formats. These are the names of the copies of file
/// `name` that are read in its place: mmCIF spells titles and organisms properly.
pub fn preferred_copies(name: &str) -> Vec<String> {
    let (stem, extension) = split_extension(without_compression(name));
    let better: &[&str] = match extension {
        _ if !(stem.starts_with("AF-") && stem.contains("-model_v")) => &[],
        "bcif" => &["cif", "cif.gz"],
        "pdb" => &["cif", "cif.gz", "bcif", "bcif.gz"],
        _ => &[],
    };
    better.iter().map(|extension| format!("{stem}.{extension}")).collect()
}

/// What a file in a folder or an archive is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// It is read, and failing to is an error.
    Structure,
    Archive,
    /// It is read as FASTA if the user names it, and otherwise passed over.
    Sequences,
    /// It is passed over unread.
    Companion,
    /// Its first bytes decide.
    Unknown,
}

pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && name != "." && name != ".." || name == "__MACOSX"
}

/// The `2` of `1abc.pdb2.gz`, or nothing.
pub fn assembly_number(name: &str) -> &str {
    let extension = split_extension(without_compression(name)).1;
    extension.trim_start_matches(|c: char| !c.is_ascii_digit())
}

pub fn expectation(name: &str) -> Expectation {
    let (stem, extension) = split_extension(without_compression(name));
    if is_hidden(name) {
        return Expectation::Companion;
    }
    match extension.to_ascii_lowercase().as_str() {
        "ent" | "cif" | "mmcif" | "bcif" | "fcz" => Expectation::Structure,
        // Assemblies are numbered: `.pdb1`, `.pdb2`.
        other if other.trim_end_matches(|c: char| c.is_ascii_digit()) == "pdb" => {
            Expectation::Structure
        }
        "fasta" | "fa" | "faa" => Expectation::Sequences,
        "tar" | "tgz" | "tzst" => Expectation::Archive,
        // Text that may quote atom records without being a structure.
        "md" | "rst" | "log" | "json" | "html" | "ipynb" | "py" | "sh" => Expectation::Companion,
        _ if stem.eq_ignore_ascii_case("README") => Expectation::Companion,
        _ => Expectation::Unknown,
    }
}
