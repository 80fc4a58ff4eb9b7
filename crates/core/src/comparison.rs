//! A pair of proteins, and whatever is asked about it.

use std::sync::OnceLock;

use embedsim_structure::Chain;

use crate::aligned::Side;
use crate::cosines::cosine;
use crate::{Aligned, Method, Protein, Result, Unaligned};

/// A query and a target. Nothing is computed until it is asked for, and nothing twice.
pub struct Comparison<'a> {
    /// The chain that stays still.
    pub query: Protein<'a>,
    /// The chain that moves.
    pub target: Protein<'a>,
    method: Method,
    pub(crate) similarity: OnceLock<f32>,
    pub(crate) aligned: OnceLock<Box<std::result::Result<Aligned<'a>, Unaligned>>>,
    chains: OnceLock<Box<[Chain; 2]>>,
}

impl<'a> Comparison<'a> {
    /// A pair that will be aligned by `method` if an alignment is needed.
    pub fn new(query: Protein<'a>, target: Protein<'a>, method: Method) -> Self {
        Self {
            query,
            target,
            method,
            similarity: OnceLock::new(),
            aligned: OnceLock::new(),
            chains: OnceLock::new(),
        }
    }

    /// The cosine of the two whole chains' vectors: the paper's score.
    pub fn similarity(&self) -> Result<f32> {
        once(&self.similarity, || Ok(cosine(self.query.direction()?, self.target.direction()?)))
            .copied()
    }

    /// The alignment, or the reason that there is none.
    pub fn aligned(&self) -> Result<&std::result::Result<Aligned<'a>, Unaligned>> {
        let align = || {
            Ok(Box::new(Aligned::new(Side::of(self.query)?, Side::of(self.target)?, self.method)))
        };
        Ok(once(&self.aligned, align)?)
    }

    /// The reason, if an alignment has been asked for and there is none.
    pub fn unaligned(&self) -> Option<&Unaligned> {
        self.aligned.get()?.as_ref().as_ref().err()
    }

    /// All that was read of the query and of the target.
    pub fn chains(&self) -> Result<&[Chain; 2]> {
        Ok(once(&self.chains, || Ok(Box::new([self.query.chain()?, self.target.chain()?])))?)
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
