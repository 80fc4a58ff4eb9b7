//! Trains a model from a recipe: data -> batches -> losses -> updates -> a model file.

mod batch;
mod classify;
mod data;
mod error;
mod export;
mod learning;
mod losses;
mod recipe;
mod regression;
mod run;
mod sequences;
mod validation;
mod whitening;

pub use error::{Error, Result};
pub use learning::Progress;
pub use recipe::Recipe;
pub use run::{Outcome, train};
