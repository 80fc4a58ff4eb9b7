//! A protein chain, reduced to what comparison needs.

/// A position in ångströms.
pub type Point = [f32; 3];

/// A residue's number and insertion code, as the file's author gave them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResidueId {
    /// The author's residue number.
    pub number: i32,
    /// The insertion code, an ASCII character.
    pub insertion: Option<u8>,
}

/// One protein chain of one model. The per-residue vectors all have the same length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chain {
    /// The entry's name, unique among the inputs of one run.
    pub name: String,
    /// The file it came from, as the user named it.
    pub file: String,
    /// The author's chain id; a blank one is `_`.
    pub id: String,
    /// Which of the file's models it belongs to, counted from 1.
    pub model: u32,
    /// The file's title, or empty.
    pub title: String,
    /// The source organism, or empty.
    pub organism: String,
    /// One upper-case letter a residue; `X` is unknown.
    pub sequence: Vec<u8>,
    /// C-alpha positions: finite, and rounded to 0.001 Å.
    pub coordinates: Vec<Point>,
    /// Author numbering.
    pub residue_ids: Vec<ResidueId>,
    /// The B-factor or pLDDT of each C-alpha.
    pub b_factors: Vec<f32>,
    /// The centre of each side chain's functional group, where the file has its atoms.
    pub functional_groups: Vec<Option<Point>>,
}

impl Chain {
    /// The number of residues.
    pub fn len(&self) -> usize {
        self.sequence.len()
    }

    /// Whether the chain has no residues.
    pub fn is_empty(&self) -> bool {
        self.sequence.is_empty()
    }
}
