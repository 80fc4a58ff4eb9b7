//! Chooses the entries of each batch.

use std::ops::Range;

use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;

use super::augment::{augmented, dock, mirrored};
use super::pairs::PairAligner;
use super::views::views;
use super::{Batch, Pair, Random};
use crate::data::{Corpus, Hierarchy};
use crate::recipe::Recipe;

/// An entry of a narrowest group of `n` is drawn `n` to this power less often, so that a few large
/// families do not take over.
const FAMILY_DAMPING: f64 = 0.6;
/// Likewise for the number of entries among its relatives.
const RELATIVES_DAMPING: f64 = 0.1;
/// Draws made in search of a relative from another family.
const PARTNER_TRIES: usize = 8;
/// The share of batches that hold a mirror image.
const MIRRORED_SHARE: f64 = 0.25;

pub struct Sampler<'a> {
    recipe: &'a Recipe,
    corpus: &'a Corpus,
    hierarchy: Option<&'a Hierarchy>,
    entries: WeightedIndex<f64>,
    aligner: PairAligner,
}

impl<'a> Sampler<'a> {
    pub fn new(recipe: &'a Recipe, corpus: &'a Corpus, hierarchy: Option<&'a Hierarchy>) -> Self {
        let weight = |entry: usize| {
            let Some(hierarchy) = hierarchy else { return 1.0 };
            let Some(groups) = hierarchy.domains[entry].first() else { return 0.0 };
            let size = |level: usize| hierarchy.levels[level].members[groups[level]].len() as f64;
            size(groups.len() - 1).powf(-FAMILY_DAMPING)
                * size(hierarchy.relatives_level()).powf(-RELATIVES_DAMPING)
        };
        let entries =
            WeightedIndex::new((0..corpus.len()).map(weight)).expect("some entry has a label");
        Self { recipe, corpus, hierarchy, entries, aligner: PairAligner::default() }
    }

    pub fn draw(&self, random: &mut Random) -> Batch {
        let (mut batch, losses) = (Batch::default(), &self.recipe.losses);
        if losses.need_labels() {
            self.add_proteins(&mut batch, random);
        }
        if losses.need_views() {
            self.add_views(&mut batch, random);
        }
        if losses.mirror.is_some() && random.random_bool(MIRRORED_SHARE) {
            batch.mirror = Some([0, batch.add(mirrored(&batch.samples[0]))]);
        }
        batch
    }

    fn add_proteins(&self, batch: &mut Batch, random: &mut Random) {
        // Chains of one class, such as all-alpha, are each other's hardest negatives.
        let class = random
            .random_bool(self.recipe.batch.one_class)
            .then(|| self.class(random.sample(&self.entries)));
        while batch.residues() < self.recipe.batch.residues {
            let entry = random.sample(&self.entries);
            if class.is_some_and(|class| self.class(entry) != class) {
                continue;
            }
            match self.partner(entry, random) {
                Some(partner) => {
                    self.add_pair(batch, [entry.min(partner), entry.max(partner)], random)
                }
                None => _ = self.add(batch, entry, random),
            }
        }
        batch.proteins = batch.samples.len();
    }

    /// Entries are drawn evenly here, so that labels have no say in what views teach.
    fn add_views(&self, batch: &mut Batch, random: &mut Random) {
        let full = batch.residues() + self.recipe.views.residues;
        while batch.residues() < full {
            let (entry, first) = (random.random_range(0..self.corpus.len()), batch.samples.len());
            batch.samples.extend(views(
                entry,
                self.corpus.trace(entry),
                &self.recipe.views,
                &self.recipe.batch,
                random,
            ));
            batch.views.push(first..batch.samples.len());
        }
    }

    /// The first field of an entry's label.
    fn class(&self, entry: usize) -> Option<&str> {
        let hierarchy = self.hierarchy?;
        hierarchy.levels[0].names[hierarchy.domains[entry].first()?[0]].split('.').next()
    }

    /// Returns the sample, and the entry's residues that it keeps.
    fn add(&self, batch: &mut Batch, entry: usize, random: &mut Random) -> (usize, Range<usize>) {
        let Recipe { augment, batch: size, .. } = self.recipe;
        let (mut sample, kept) = augmented(entry, self.corpus.trace(entry), augment, size, random);
        if augment.dock > 0.0 && random.random_bool(augment.dock) {
            dock(&mut sample, self.corpus.trace(random.sample(&self.entries)), random);
        }
        (batch.add(sample), kept)
    }

    fn add_pair(&self, batch: &mut Batch, entries: [usize; 2], random: &mut Random) {
        let [first, second] = entries.map(|entry| self.add(batch, entry, random));
        let (samples, kept) = ([first.0, second.0], [first.1, second.1]);
        let within_samples = |residues: &[u16; 2]| {
            let [first, second] = [0, 1].map(|side| {
                let residue = usize::from(residues[side]);
                kept[side].contains(&residue).then(|| residue - kept[side].start)
            });
            Some([first?, second?])
        };
        let matches =
            self.aligner.matches(self.corpus, entries).iter().filter_map(within_samples).collect();
        batch.pairs.push(Pair { samples, matches });
    }

    /// A relative to align `entry` with: as distant a one as a few draws from its group find.
    fn partner(&self, entry: usize, random: &mut Random) -> Option<usize> {
        let (settings, hierarchy) = (self.recipe.losses.residues.as_ref()?, self.hierarchy?);
        if !random.random_bool(settings.paired) {
            return None;
        }
        let level =
            if random.random_bool(settings.distant) { 0 } else { hierarchy.relatives_level() };
        let group = &hierarchy.levels[level].members[hierarchy.domains[entry].first()?[level]];
        let drawn =
            group.choose_multiple(random, PARTNER_TRIES).copied().filter(|&other| other != entry);
        drawn.min_by_key(|&other| hierarchy.shared_level(entry, other))
    }
}
