//! Tells which chain each atom belongs to.

use std::collections::HashMap;

use super::{AtomRecord, Place};
use crate::error::printable_bytes;

/// The id of a chain that has none.
pub const BLANK_ID: &str = "_";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChainKey {
    pub model: usize,
    pub chain: Vec<u8>,
    /// Empty unless `chain` is.
    pub segid: Vec<u8>,
}

/// The chains of a file, protein or not, in order of appearance.
#[derive(Default)]
pub struct ChainKeys {
    pub keys: Vec<ChainKey>,
    indices: HashMap<ChainKey, usize>,
    last: usize,
}

impl ChainKeys {
    /// The index in `keys` of the atom's chain, which is added if it is new.
    #[inline]
    pub fn find_or_add(&mut self, place: Place, atom: &impl AtomRecord) -> usize {
        let chain = atom.chain();
        let segid = if chain.is_empty() { atom.segid() } else { b"" };
        // Ids are a letter or two, for which a loop beats a call to memcmp.
        let goes_on = self.keys.get(self.last).is_some_and(|key| {
            key.model == place.model && key.chain.iter().eq(chain) && key.segid.iter().eq(segid)
        });
        if !goes_on {
            let key = ChainKey { model: place.model, chain: chain.into(), segid: segid.into() };
            self.last = *self.indices.entry(key).or_insert_with_key(|key| {
                self.keys.push(key.clone());
                self.keys.len() - 1
            });
        }
        self.last
    }

    /// The id of each chain: the author's, or else the segid where a model has several.
    pub fn ids(&self) -> Vec<String> {
        let mut blanks = HashMap::<usize, usize>::new();
        for key in self.keys.iter().filter(|key| key.chain.is_empty()) {
            *blanks.entry(key.model).or_default() += 1;
        }
        let id = |key: &ChainKey| {
            if !key.chain.is_empty() {
                printable_bytes(&key.chain)
            } else if blanks[&key.model] > 1 && !key.segid.is_empty() {
                printable_bytes(&key.segid)
            } else {
                BLANK_ID.to_owned()
            }
        };
        self.keys.iter().map(id).collect()
    }
}
