//! What a protein language model makes of each chain's sequence.

use std::path::Path;

use candle_core::Device;
use embedsim_core::Observer;
use embedsim_esm::{Esm, Hub, mean_features_cached};
use embedsim_tensor::MatrixBuf;

use super::Corpus;
use crate::{Error, Result};

/// Mean features of the chains that have a sequence.
pub struct LanguageFeatures {
    /// Each feature has a mean of zero and a deviation of one over the corpus. Raw ones share a
    /// large constant part, which makes all sequences look alike.
    pub features: MatrixBuf,
    /// Each entry's row, if it has a sequence.
    pub rows: Vec<Option<usize>>,
}

impl LanguageFeatures {
    /// Takes what `cache` holds, and adds the rest to it as it goes.
    pub fn new(
        model: &str,
        corpus: &Corpus,
        cache: &Path,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut sequences = Vec::new();
        let mut row = |entry| {
            let trace = corpus.trace(entry);
            trace.has_sequence().then(|| {
                sequences.push(trace.sequence);
                sequences.len() - 1
            })
        };
        let rows = (0..corpus.len()).map(&mut row).collect();
        if sequences.is_empty() {
            return Err(Error::NoSequences);
        }
        let announce = |download: &embedsim_esm::Download| {
            observer.notice(&format_args!(
                "downloading {} to {}",
                download.url,
                download.destination.display()
            ))
        };
        let esm = Esm::load(&Hub::from_env().locate(model, announce)?, &Device::Cpu)?;
        let progress = |done, total| {
            if done == 0 {
                observer.begin("running the language model", total)
            } else {
                observer.advance(1)
            }
        };
        let mut features = MatrixBuf {
            values: mean_features_cached(&esm, cache, &sequences, progress)?.concat(),
            width: esm.width(),
        };
        standardise(&mut features);
        Ok(Self { features, rows })
    }
}

fn standardise(matrix: &mut MatrixBuf) {
    let mut columns = matrix.view().transposed();
    for column in columns.values.chunks_exact_mut(columns.width) {
        let count = column.len() as f32;
        let mean = column.iter().sum::<f32>() / count;
        let deviation =
            (column.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
        column.iter_mut().for_each(|value| *value = (*value - mean) / (deviation + 1e-6));
    }
    *matrix = columns.view().transposed();
}
