//! The groups that labels put entries in, level by level: fold, superfamily and family in SCOPe.

use std::collections::HashMap;

use super::LabelTable;
use crate::{Error, Result};

/// A domain's group at each level.
pub type Lineage = Vec<usize>;

/// Nested groups of entries.
pub struct Hierarchy {
    /// Broadest first.
    pub levels: Vec<Level>,
    /// The domains of each entry: none if it has no label.
    pub domains: Vec<Vec<Lineage>>,
}

#[derive(Default)]
pub struct Level {
    /// How many fields of a label name one of its groups.
    pub depth: usize,
    pub names: Vec<String>,
    /// The entries of each group.
    pub members: Vec<Vec<usize>>,
}

/// Each entry's domains, as the fields of their labels.
pub type Labels<'a> = Vec<Vec<Vec<&'a str>>>;

impl Hierarchy {
    /// Groups entries by the first `depths` fields of their labels; by default at every depth that
    /// all the labels reach. `None` if no entry has a label.
    pub fn new(labels: &Labels, depths: &[usize]) -> Option<Self> {
        let shortest = labels.iter().flatten().map(Vec::len).min()?;
        let depths = if depths.is_empty() { (1..=shortest).collect() } else { depths.to_vec() };
        let mut domains: Vec<_> =
            labels.iter().map(|labels| vec![Lineage::new(); labels.len()]).collect();
        let mut levels = Vec::new();
        for depth in depths {
            let (mut level, mut known) = (Level { depth, ..Level::default() }, HashMap::new());
            for (entry, (labels, lineages)) in labels.iter().zip(&mut domains).enumerate() {
                for (label, lineage) in labels.iter().zip(lineages) {
                    let group = *known.entry(&label[..depth]).or_insert_with(|| {
                        level.names.push(label[..depth].join("."));
                        level.members.push(Vec::new());
                        level.names.len() - 1
                    });
                    level.members[group].push(entry);
                    lineage.push(group);
                }
            }
            levels.push(level);
        }
        Some(Self { levels, domains })
    }

    /// The groups to train on. An entry of several domains belongs to no one group, so it has none.
    pub fn for_training(names: &[&str], table: &LabelTable, depths: &[usize]) -> Result<Self> {
        let mut labels = table.labels(names, depths)?;
        labels.iter_mut().filter(|domains| domains.len() > 1).for_each(Vec::clear);
        Self::new(&labels, depths)
            .ok_or_else(|| Error::file(&table.path, "every entry has several labels"))
    }

    /// The level whose members count as relatives: the second broadest, as the superfamily is.
    pub fn relatives_level(&self) -> usize {
        1.min(self.levels.len() - 1)
    }

    /// The narrowest level at which two entries share a group.
    pub fn shared_level(&self, one: usize, other: usize) -> Option<usize> {
        let pairs = self.domains[one]
            .iter()
            .flat_map(|one| self.domains[other].iter().map(move |other| (one, other)));
        pairs
            .filter_map(|(one, other)| one.iter().zip(other).rposition(|(one, other)| one == other))
            .max()
    }
}
