//! Tests of the public interface, mostly on a tiny random model.

mod cache;
mod hub;
mod model;

use std::collections::HashMap;
use std::path::Path;

use candle_core::Device;
use embedsim_tensor::check::random_matrix;
use tempfile::TempDir;

use crate::{CONFIG_FILE, Esm, Result, WEIGHTS_FILE};

const WIDTH: usize = 12;
const CONFIG: &str = r#"{"hidden_size": 12, "intermediate_size": 20, "num_attention_heads": 2,
    "num_hidden_layers": 2, "layer_norm_eps": 1e-5, "token_dropout": true, "vocab_size": 33,
    "position_embedding_type": "rotary", "emb_layer_norm_before": false}"#;

/// A folder with random weights, whose names begin with `prefix`.
fn tiny_folder(seed: u64, prefix: &str) -> TempDir {
    let mut tensors = HashMap::new();
    let mut add = |name: String, shape: &[usize]| {
        let values = random_matrix(1, shape.iter().product(), 1000 * seed + tensors.len() as u64);
        let tensor = values.into_tensor(&Device::Cpu).unwrap().reshape(shape).unwrap();
        tensors.insert(format!("{prefix}{name}"), tensor);
    };
    add("embeddings.word_embeddings.weight".into(), &[33, WIDTH]);
    add("rotary_emb.inv_freq".into(), &[3]);
    let mut add_module = |name: String, shape: &[usize]| {
        add(format!("encoder.{name}.weight"), shape);
        add(format!("encoder.{name}.bias"), &shape[..1]);
    };
    add_module("emb_layer_norm_after".into(), &[WIDTH]);
    for layer in 0..2 {
        for name in ["self.query", "self.key", "self.value", "output.dense"] {
            add_module(format!("layer.{layer}.attention.{name}"), &[WIDTH, WIDTH]);
        }
        add_module(format!("layer.{layer}.attention.LayerNorm"), &[WIDTH]);
        add_module(format!("layer.{layer}.LayerNorm"), &[WIDTH]);
        add_module(format!("layer.{layer}.intermediate.dense"), &[20, WIDTH]);
        add_module(format!("layer.{layer}.output.dense"), &[WIDTH, 20]);
    }
    let folder = tempfile::tempdir().unwrap();
    candle_core::safetensors::save(&tensors, folder.path().join(WEIGHTS_FILE)).unwrap();
    std::fs::write(folder.path().join(CONFIG_FILE), CONFIG).unwrap();
    folder
}

fn load(folder: impl AsRef<Path>) -> Result<Esm> {
    Esm::load(folder.as_ref(), &Device::Cpu)
}

fn tiny_model(seed: u64) -> Esm {
    load(tiny_folder(seed, "esm.")).unwrap()
}

/// A seeded sequence. A shorter one is the start of a longer one.
fn sequence(length: usize) -> Vec<u8> {
    let letter = |value: f32| b"ACDEFGHIKLMNPQRSTVWY"[(value.abs() * 19.9) as usize];
    random_matrix(1, length, 7).values.into_iter().map(letter).collect()
}

#[track_caller]
fn assert_fails_with<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
