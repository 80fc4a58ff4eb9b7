//! Where models come from.

use std::path::Path;

use embedsim_encoder::Model;

use crate::{Error, Result};

/// The name of the model in a training run's folder.
pub const MODEL_FILE: &str = "model.safetensors";

/// The name and the file of each model that is built in.
pub static BUILT_IN: [(&str, &[u8]); 2] = [
    ("default", include_bytes!("../models/default.safetensors")),
    ("paper", include_bytes!("../models/paper.safetensors")),
];

/// Reads a model file, or the one in a training run's folder.
fn read_model(path: &Path) -> Result<Model> {
    let path = &if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() };
    let fault = |cause: &dyn std::fmt::Display| Error::Model {
        path: path.to_owned(),
        cause: cause.to_string(),
    };
    let bytes = std::fs::read(path).map_err(|error| {
        fault(&format_args!("{error}; the built-in models are `default` and `paper`"))
    })?;
    Model::from_bytes(&bytes).map_err(|error| fault(&error))
}

/// The model that is used unless another is chosen.
pub fn default_model() -> Model {
    choose_model("default".as_ref()).expect("it is built in")
}

/// The place in [`BUILT_IN`] of the model that a choice names. Any other choice is a path.
pub fn built_in(choice: &Path) -> Option<usize> {
    BUILT_IN.iter().position(|(name, _)| choice == *name)
}

/// The model that a user means by a built-in one's name or by a path.
pub fn choose_model(choice: &Path) -> Result<Model> {
    match built_in(choice) {
        Some(at) => Ok(Model::from_bytes(BUILT_IN[at].1).expect("tests open the built-in models")),
        None => read_model(choice),
    }
}
