//! Tells files apart when their paths cannot: a path is relative, and has many spellings.

use std::num::NonZeroU64;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::file_names::{assembly_number, stem};
use super::naming::file_name;
use crate::chain::Chain;

/// The key of the file that has these chains. Databases keep it, so its definition must not change.
///
/// Only the first model counts, so that it does not depend on which models were asked for.
/// Two assemblies of one entry can share it, and are told apart by their numbers.
pub fn file_key(path: &Path, chains: &[Chain]) -> NonZeroU64 {
    let name = file_name(path);
    let mut bytes = [stem(&name), assembly_number(&name)].concat().into_bytes();
    for chain in chains.iter().take_while(|chain| chain.model == chains[0].model) {
        bytes.push(0);
        bytes.extend_from_slice(&chain.sequence);
        for id in &chain.residue_ids {
            bytes.extend(id.number.to_le_bytes().into_iter().chain(id.insertion));
        }
        let points = chain.coordinates.iter().chain(chain.functional_groups.iter().flatten());
        bytes.extend(points.flatten().flat_map(|value| value.to_le_bytes()));
    }
    NonZeroU64::new(xxh3_64(&bytes)).unwrap_or(NonZeroU64::MIN)
}
