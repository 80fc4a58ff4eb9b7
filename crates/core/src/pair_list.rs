//! The pairs of a file with two inputs on each line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use embedsim_encoder::Model;
use embedsim_structure::{Models, read_pairs};
use rayon::prelude::*;

use crate::{Collection, Error, Inputs, Observer, Protein, Result};

/// The lines of a pairs file, with each input embedded once however often it is named.
pub struct PairList {
    lines: Vec<(String, String)>,
    collections: BTreeMap<String, Collection>,
}

impl PairList {
    /// An input that cannot be read is reported, and its lines give no pairs.
    pub fn read(
        path: &Path,
        models: Models,
        model: &Model,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let lines = read_pairs(path)?;
        let specs: BTreeSet<_> = lines.iter().flat_map(|(query, target)| [query, target]).collect();
        observer.begin("reading", specs.len());
        let read = |spec: &String| {
            let collection =
                Collection::new(&Inputs::new(&[spec], models), model, &WithoutProgress(observer));
            observer.advance(1);
            match collection {
                Ok(collection) => return Some((spec.clone(), collection)),
                Err(Error::NoChains) => {} // The cause has been reported.
                Err(error) => observer.failure(&error),
            }
            None
        };
        let collections = specs.into_par_iter().filter_map(read).collect();
        Ok(Self { lines, collections })
    }

    /// For each line, the chains of its first input and those of its second.
    pub fn sides(&self) -> Vec<[Vec<Protein<'_>>; 2]> {
        let proteins =
            |spec| self.collections.get(spec).into_iter().flat_map(Collection::proteins).collect();
        self.lines.iter().map(|(query, target)| [proteins(query), proteins(target)]).collect()
    }
}

/// Lets many small readings count as one stage.
struct WithoutProgress<'a>(&'a dyn Observer);

impl Observer for WithoutProgress<'_> {
    fn begin(&self, _: &'static str, _: usize) {}

    fn advance(&self, _: usize) {}

    fn notice(&self, message: &dyn Display) {
        self.0.notice(message);
    }

    fn failure(&self, error: &dyn Display) {
        self.0.failure(error);
    }
}
