//! Classifies each chain, at each level, by its cosine to a learned proxy of every group.

use candle_core::{Result, Tensor};
use embedsim_encoder::{POOLED_WIDTH, WeightSource, WeightSpec};
use embedsim_tensor::{Choice, average_rows, choice_loss, unit_rows};
use rand::Rng;

use super::{Encoded, Term};
use crate::batch::{Random, random_window};
use crate::data::Hierarchy;
use crate::recipe::LabelLoss;

/// A window has at least this many residues, and at least this share of its chain.
const SHORTEST_WINDOW: usize = 48;
const SMALLEST_WINDOW_SHARE: f64 = 0.35;

pub struct Labels<'a> {
    settings: &'a LabelLoss,
    hierarchy: &'a Hierarchy,
    /// A row for each group, level after level. A group's proxy is the sum of its own row and
    /// those of the groups that hold it, so relatives start close and stay so.
    offsets: Tensor,
}

impl<'a> Labels<'a> {
    pub fn new(
        settings: &'a LabelLoss,
        hierarchy: &'a Hierarchy,
        weights: &mut WeightSource,
    ) -> Result<Self> {
        let groups = hierarchy.levels.iter().map(|level| level.names.len()).sum();
        Ok(Self {
            settings,
            hierarchy,
            offsets: weights(WeightSpec::linear("labels.table", groups, POOLED_WIDTH))?,
        })
    }

    fn groups_of(&self, entry: usize) -> &[usize] {
        self.hierarchy.domains[entry].first().expect("only labelled entries are drawn")
    }

    fn proxies(&self, level: usize) -> Result<Tensor> {
        let levels = &self.hierarchy.levels;
        let first_rows: Vec<usize> = (0..=level)
            .map(|above| levels[..above].iter().map(|level| level.names.len()).sum())
            .collect();
        let lineage = |members: &Vec<usize>| {
            first_rows.iter().zip(self.groups_of(members[0])).map(|(first, group)| first + group)
        };
        unit_rows(&average_rows(&self.offsets, levels[level].members.iter().map(lineage))?)
    }
}

impl Term for Labels<'_> {
    fn loss(&self, encoded: &Encoded, random: &mut Random) -> Result<Option<Tensor>> {
        let (mut spans, mut entries) = (Vec::new(), Vec::new());
        for (sample, span) in
            encoded.batch.samples[..encoded.batch.proteins].iter().zip(&encoded.spans)
        {
            spans.push(span.clone());
            for _ in 0..self.settings.windows {
                let length =
                    (span.len() as f64 * random.random_range(SMALLEST_WINDOW_SHARE..1.0)) as usize;
                spans.push(random_window(span, length.max(SHORTEST_WINDOW), random));
            }
            entries.resize(spans.len(), sample.entry);
        }
        let pooled = encoded.network.pooled_vectors(&encoded.features, &spans)?;
        let losses = (0..self.hierarchy.levels.len()).map(|level| {
            let choices = entries
                .iter()
                .map(|&entry| Choice { answer: self.groups_of(entry)[level], excluded: 0..0 });
            choice_loss(&pooled, &self.proxies(level)?, choices.collect(), self.settings.scale)
        });
        Tensor::stack(&losses.collect::<Result<Vec<_>>>()?, 0)?.mean_all().map(Some)
    }
}
