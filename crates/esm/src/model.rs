//! A loaded model, and the features it gives a sequence of any length.

use std::fs::File;
use std::path::Path;

use candle_core::Device;
use embedsim_tensor::MatrixBuf;
use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::config::Config;
use crate::network::Network;
use crate::tokens::tokenise;
use crate::{CONFIG_FILE, Error, Result, WEIGHTS_FILE, windows};

/// An ESM-2 model of any size, in single precision. Threads may share it.
pub struct Esm {
    network: Network,
    width: usize,
    identity: [u8; 16],
}

impl Esm {
    /// Loads `config.json` and `model.safetensors` from a folder.
    pub fn load(folder: &Path, device: &Device) -> Result<Self> {
        let config_path = folder.join(CONFIG_FILE);
        let config = Config::read(&config_path)?;
        let settings =
            serde_json::to_vec(&config).map_err(|error| Error::model(&config_path, error))?;

        let path = folder.join(WEIGHTS_FILE);
        let file = File::open(&path).map_err(Error::file(&path))?;
        // SAFETY: the map ends with this call, and downloads replace a file, never rewrite it.
        let weights = unsafe { Mmap::map(&file) }.map_err(Error::file(&path))?;
        let network =
            Network::load(&config, &weights, device).map_err(|error| Error::model(&path, error))?;
        let identity = xxh3_128_with_seed(&weights, xxh3_64(&settings)).to_le_bytes();
        Ok(Self { network, width: config.hidden_size, identity })
    }

    /// The number of features of a residue.
    pub fn width(&self) -> usize {
        self.width
    }

    /// A hash of the weights and of the settings that affect features, wherever they came from.
    pub fn identity(&self) -> [u8; 16] {
        self.identity
    }

    /// The last hidden state, `[residues, width]`, without the start and end tokens.
    ///
    /// Letters may be of either case, and any byte that is no amino acid is read as X. A sequence
    /// over 1,022 residues is read in overlapping windows. Work is shared among rayon's threads,
    /// and the result does not depend on their number.
    pub fn residue_features(&self, sequence: &[u8]) -> Result<MatrixBuf> {
        let mut features = MatrixBuf::zeros(sequence.len(), self.width);
        if sequence.is_empty() {
            return Ok(features);
        }
        let tokens = tokenise(sequence);
        let cover = windows::cover(tokens.len());
        for window in &cover {
            let state = self.network.forward(&tokens[window.clone()])?;
            for (residue, row) in window.clone().zip(state.values.chunks_exact(self.width)) {
                add_scaled(features.row_mut(residue), windows::share(residue, window, &cover), row);
            }
        }
        Ok(features)
    }

    /// The mean of [`residue_features`](Self::residue_features). Refuses an empty sequence.
    pub fn mean_features(&self, sequence: &[u8]) -> Result<Vec<f32>> {
        if sequence.is_empty() {
            return Err(Error::EmptySequence);
        }
        let mut mean = vec![0.0; self.width];
        for row in self.residue_features(sequence)?.values.chunks_exact(self.width) {
            add_scaled(&mut mean, 1.0 / sequence.len() as f32, row);
        }
        Ok(mean)
    }
}

fn add_scaled(target: &mut [f32], scale: f32, source: &[f32]) {
    target.iter_mut().zip(source).for_each(|(sum, value)| *sum += scale * value);
}
