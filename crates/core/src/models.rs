//! Where models come from.

use std::path::Path;

use embedsim_encoder::Model;

use crate::{Error, Result};

/// The name of the model in a training run's folder.
pub const MODEL_FILE: &str = "model.safetensors";

/// Reads a model file, or the one in a training run's folder.
fn read_model(path: &Path) -> Result<Model> {
    let path = &if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() };
    let fault = |cause: &dyn std::fmt::Display| Error::Model {
        path: path.to_owned(),
        cause: cause.to_string(),
    };
    let bytes = std::fs::read(path)
        .map_err(|error| fault(&format_args!("{error}; the only built-in model is `default`")))?;
    Model::from_bytes(&bytes).map_err(|error| fault(&error))
}

/// The model that is built in.
pub fn default_model() -> Model {
    Model::from_bytes(include_bytes!("../models/default.safetensors"))
        .expect("tests open the built-in model")
}

/// The model that a user means by `default` or by a path.
pub fn choose_model(choice: &Path) -> Result<Model> {
    if choice == "default" { Ok(default_model()) } else { read_model(choice) }
}
