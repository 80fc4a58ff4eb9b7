//! A model's sizes, from its `config.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The settings that change the features, under the names that `transformers` gives them.
#[derive(Deserialize, Serialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    pub token_dropout: bool,
    pub vocab_size: usize,
    position_embedding_type: String,
    emb_layer_norm_before: Option<bool>,
}

impl Config {
    /// Reads the file, and refuses any model but ESM-2.
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read(path).map_err(Error::file(path))?;
        let config: Self =
            serde_json::from_slice(&text).map_err(|error| Error::model(path, error))?;
        config.fault().map_or(Ok(config), |fault| Err(Error::model(path, fault)))
    }

    pub fn head_width(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    fn fault(&self) -> Option<&'static str> {
        if self.position_embedding_type != "rotary" {
            Some("position_embedding_type must be \"rotary\"")
        } else if self.emb_layer_norm_before == Some(true) {
            Some("emb_layer_norm_before must be false")
        } else if self.vocab_size != crate::tokens::VOCABULARY_SIZE {
            Some("vocab_size must be 33")
        } else if self.hidden_size == 0 || self.intermediate_size == 0 {
            Some("hidden_size and intermediate_size must be above zero")
        } else if !self.hidden_size.is_multiple_of(self.num_attention_heads.saturating_mul(2)) {
            Some("hidden_size must be an even multiple of num_attention_heads")
        } else {
            None
        }
    }
}
