//! Where models come from.

use std::path::Path;

use embedsim_encoder::Model;

use crate::{Error, Result};

/// Reads a model file.
pub fn read_model(path: &Path) -> Result<Model> {
    let fault = |cause: &dyn std::fmt::Display| Error::Model {
        path: path.to_owned(),
        cause: cause.to_string(),
    };
    Model::from_bytes(&std::fs::read(path).map_err(|error| fault(&error))?)
        .map_err(|error| fault(&error))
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
