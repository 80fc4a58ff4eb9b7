//! A protein chain, reduced to what comparison needs.

use std::fmt;
use std::num::{NonZeroU64, ParseIntError};
use std::ops::Range;
use std::str::FromStr;

/// A position in ångströms.
pub type Point = [f32; 3];

/// In square ångströms.
#[inline(always)]
pub fn squared_distance(one: Point, other: Point) -> f32 {
    let [x, y, z] = [one[0] - other[0], one[1] - other[1], one[2] - other[2]];
    x * x + y * y + z * z
}

/// A residue's number and insertion code, as the file's author gave them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResidueId {
    /// The author's residue number.
    pub number: i32,
    /// The insertion code, an ASCII character.
    pub insertion: Option<u8>,
}

impl fmt::Display for ResidueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.insertion.map_or(Ok(()), |code| write!(f, "{}", char::from(code)))
    }
}

impl FromStr for ResidueId {
    type Err = ParseIntError;

    /// Reads `57`, `-3` or `100A`.
    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let insertion = text.bytes().last().filter(u8::is_ascii_alphabetic);
        let number = text[..text.len() - usize::from(insertion.is_some())].parse()?;
        Ok(Self { number, insertion })
    }
}

/// One protein chain of one model. The per-residue vectors all have the same length, except
/// that a FASTA record has no coordinates, B-factors or functional groups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chain {
    /// The entry's name, unique among the inputs of one run.
    pub name: String,
    /// The file it came from, as the user named it.
    pub file: String,
    /// A hash of that file's stem and of its first model's chains, which all its chains share.
    /// Those of other tools' databases have none, nor have those that were indexed without one.
    pub file_key: Option<NonZeroU64>,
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
    /// Whether `b_factors` are a predictor's pLDDT, on a scale of 1 or of 100.
    pub has_plddt: bool,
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

    /// Whether it is a structure, rather than a sequence alone.
    pub fn has_coordinates(&self) -> bool {
        !self.coordinates.is_empty()
    }

    /// The mean pLDDT from 0 to 100, if it is a prediction that states its confidence.
    pub fn mean_plddt(&self) -> Option<f32> {
        self.mean_plddt_of(0..self.len())
    }

    /// The same of the residues at these positions.
    pub fn mean_plddt_of(&self, positions: impl Iterator<Item = usize> + Clone) -> Option<f32> {
        self.has_plddt.then(|| {
            let scale = if self.b_factors.iter().all(|&value| value <= 1.0) { 100.0 } else { 1.0 };
            let sum: f64 = positions.clone().map(|at| f64::from(self.b_factors[at])).sum();
            (scale * sum / positions.count() as f64) as f32
        })
    }

    /// A bare C-alpha trace as chain `A` of model 1, numbered from 1.
    ///
    /// # Panics
    /// If `sequence` and `coordinates` differ in length.
    pub fn from_trace(
        name: impl Into<String>,
        sequence: impl Into<Vec<u8>>,
        coordinates: Vec<Point>,
    ) -> Self {
        let sequence = sequence.into();
        let len = sequence.len();
        assert_eq!(len, coordinates.len(), "one position for each residue");
        let numbered = |number| ResidueId { number, insertion: None };
        Self {
            name: name.into(),
            id: "A".into(),
            model: 1,
            sequence,
            coordinates,
            residue_ids: (1..).take(len).map(numbered).collect(),
            b_factors: vec![0.0; len],
            functional_groups: vec![None; len],
            ..Self::default()
        }
    }

    /// The residues at positions `range`, under the same name.
    ///
    /// # Panics
    /// If `range` reaches past the chain's end.
    pub fn slice(&self, range: Range<usize>) -> Self {
        self.pick(&range.collect::<Vec<_>>())
    }

    /// The residues at `positions`, under the same name.
    pub(crate) fn pick(&self, positions: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
            if values.is_empty() {
                return Vec::new();
            }
            positions.iter().map(|&position| values[position]).collect()
        }
        Self {
            name: self.name.clone(),
            file: self.file.clone(),
            file_key: self.file_key,
            id: self.id.clone(),
            model: self.model,
            title: self.title.clone(),
            organism: self.organism.clone(),
            sequence: pick(&self.sequence, positions),
            coordinates: pick(&self.coordinates, positions),
            residue_ids: pick(&self.residue_ids, positions),
            b_factors: pick(&self.b_factors, positions),
            has_plddt: self.has_plddt,
            functional_groups: pick(&self.functional_groups, positions),
        }
    }
}
