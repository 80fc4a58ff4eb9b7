//! The ESM-2 protein language model, for inference.
//!
//! [`Hub`] finds or downloads a model, [`Esm`] turns sequences into features, and
//! [`mean_features_cached`] keeps them on disk. Nothing here prints.
//!
//! ```no_run
//! use embedsim_esm::{Esm, Hub};
//!
//! let folder = Hub::from_env().locate("facebook/esm2_t6_8M_UR50D", |download| {
//!     eprintln!("Downloading {} to {}", download.url, download.destination.display());
//! })?;
//! let model = Esm::load(&folder, &candle_core::Device::Cpu)?;
//! assert_eq!(model.mean_features(b"MQIFVKTLTGKTITLEV")?.len(), model.width());
//! # Ok::<(), embedsim_esm::Error>(())
//! ```

mod cache;
mod config;
mod error;
mod hub;
mod model;
mod network;
mod ops;
#[cfg(test)]
mod tests;
mod tokens;
mod windows;

pub use cache::{ResidueFeatures, mean_features_cached, residue_features_cached};
pub use error::{Error, Result};
pub use hub::{Download, Hub};
pub use model::Esm;

/// The file that gives a model's sizes.
const CONFIG_FILE: &str = "config.json";
/// The file that holds a model's weights.
const WEIGHTS_FILE: &str = "model.safetensors";
