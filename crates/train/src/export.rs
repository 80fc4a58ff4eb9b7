//! Turns a run's weights into a model, with all that the recipe fits to them.

use std::path::Path;

use embedsim_core::Observer;
use embedsim_encoder::{Model, ModelInfo};

use crate::classify::TableMaker;
use crate::data::{Corpus, Hierarchy};
use crate::learning::State;
use crate::sequences::SequenceFitter;
use crate::validation::{Validator, fold_centres};
use crate::whitening::{by_relatives, by_views};
use crate::{Recipe, Result};

pub struct Exporter<'a> {
    recipe: &'a Recipe,
    corpus: &'a Corpus,
    hierarchy: Option<&'a Hierarchy>,
    validator: Option<Validator<'a>>,
    table_maker: Option<TableMaker>,
    fitter: Option<SequenceFitter<'a>>,
}

impl<'a> Exporter<'a> {
    /// Reads all that it will need, so that a fault shows before training starts.
    pub fn new(
        recipe: &'a Recipe,
        corpus: &'a Corpus,
        hierarchy: Option<&'a Hierarchy>,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let validator = |settings| Validator::new(recipe, settings, hierarchy, observer);
        let table_maker = |settings| TableMaker::new(recipe, settings, observer);
        let fitter =
            |settings| SequenceFitter::new(recipe, settings, (corpus, hierarchy), folder, observer);
        Ok(Self {
            recipe,
            corpus,
            hierarchy,
            validator: recipe.validation.as_ref().map(validator).transpose()?,
            table_maker: recipe.classify.as_ref().map(table_maker).transpose()?,
            fitter: recipe.sequences.as_ref().map(fitter).transpose()?,
        })
    }

    /// The model, and lines for the log. Whitening comes first, since the rest is fitted to its result.
    pub fn export(&self, state: &State, observer: &dyn Observer) -> Result<(Model, Vec<String>)> {
        let Recipe { name, model: architecture, text, whiten, device, .. } = self.recipe;
        let info = ModelInfo {
            name: name.clone(),
            architecture: *architecture,
            recipe: text.clone(),
            steps: state.progress.steps,
            ..ModelInfo::default()
        };
        let (mut model, mut lines) =
            (Model::new(info, state.weights.clone())?.on(device)?, Vec::new());
        if *whiten {
            let whitened = match self.hierarchy {
                Some(hierarchy) => by_relatives(&model, self.corpus, hierarchy)?,
                None => by_views(&model, self.corpus, self.recipe)?,
            };
            match whitened {
                Some(whitened) => model = whitened.on(device)?,
                None => lines.push(
                    "too few chains or relatives to whiten the vectors; they stay as trained"
                        .into(),
                ),
            }
        }
        if let Some(fitter) = &self.fitter {
            lines.push(fitter.fit(&mut model, observer)?);
        }
        if let Some(validator) = &self.validator {
            let centres = self.hierarchy.map(|groups| fold_centres(&model, self.corpus, groups));
            let centres = centres.transpose()?.unwrap_or_default();
            lines.extend(validator.calibrate(
                &mut model,
                &centres,
                self.fitter.as_ref(),
                observer,
            )?);
        }
        if let Some(table_maker) = &self.table_maker {
            lines.extend(table_maker.attach(&mut model, self.fitter.as_ref(), observer)?);
        }
        Ok((model, lines))
    }
}
