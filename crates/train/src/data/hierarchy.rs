//! The groups that labels put entries in, level by level: fold, superfamily and family in SCOPe.

use std::collections::HashMap;

use super::LabelTable;
use crate::{Error, Result};

/// Nested groups of entries.
pub struct Hierarchy {
    /// Broadest first.
    pub levels: Vec<Level>,
    /// Each entry's group at each level, if it has a label.
    pub groups_of: Vec<Option<Vec<usize>>>,
}

#[derive(Default)]
pub struct Level {
    /// How many fields of a label name one of its groups.
    pub depth: usize,
    pub names: Vec<String>,
    /// The entries of each group.
    pub members: Vec<Vec<usize>>,
}

impl Hierarchy {
    /// Groups entries by the first `depths` fields of their labels; by default at every depth that
    /// all the labels reach.
    pub fn new<'a>(
        names: impl Iterator<Item = &'a str>,
        table: &LabelTable,
        depths: &[usize],
    ) -> Result<Self> {
        let names: Vec<_> = names.collect();
        let least = depths.last().copied().unwrap_or(1);
        let labels =
            names.iter().map(|name| table.fields(name, least)).collect::<Result<Vec<_>>>()?;
        let Some(shortest) = labels.iter().flatten().map(Vec::len).min() else {
            let cause = format!(
                "no row starts with the name of an entry, such as `{}`, and then its label",
                names[0]
            );
            return Err(Error::file(&table.path, cause));
        };
        let depths = if depths.is_empty() { (1..=shortest).collect() } else { depths.to_vec() };

        let mut groups_of: Vec<_> =
            labels.iter().map(|label| label.as_ref().map(|_| Vec::new())).collect();
        let mut levels = Vec::new();
        for depth in depths {
            let (mut level, mut known) = (Level { depth, ..Level::default() }, HashMap::new());
            for (entry, (label, groups)) in labels.iter().zip(&mut groups_of).enumerate() {
                let (Some(label), Some(groups)) = (label, groups) else { continue };
                let group = *known.entry(&label[..depth]).or_insert_with(|| {
                    level.names.push(label[..depth].join("."));
                    level.members.push(Vec::new());
                    level.names.len() - 1
                });
                level.members[group].push(entry);
                groups.push(group);
            }
            levels.push(level);
        }
        Ok(Self { levels, groups_of })
    }

    /// The level whose members count as relatives: the second broadest, as the superfamily is.
    pub fn relatives_level(&self) -> usize {
        1.min(self.levels.len() - 1)
    }

    /// The narrowest level at which two labelled entries share a group.
    pub fn shared_level(&self, one: usize, other: usize) -> Option<usize> {
        let (one, other) = (self.groups_of[one].as_ref()?, self.groups_of[other].as_ref()?);
        one.iter().zip(other).rposition(|(one, other)| one == other)
    }
}
