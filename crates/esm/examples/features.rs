//! Writes the features of each line of standard input to standard output, as little-endian `f32`:
//! those of every residue or, given a cache to keep them in, their mean. The benchmarks run it.
//!
//!     features MODEL [CACHE] < sequences.txt > features.bin

use std::io::{BufWriter, Write, stdin, stdout};

use candle_core::Device;
use embedsim_esm::{Esm, Hub, mean_features_cached};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).ok_or("give a model's name or folder")?;
    let folder = Hub::from_env().locate(&name, |download| {
        eprintln!("Downloading {} to {}", download.url, download.destination.display());
    })?;
    let model = Esm::load(&folder, &Device::Cpu)?;
    let sequences = stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let mut output = BufWriter::new(stdout().lock());
    let mut write = |values: Vec<f32>| {
        values.iter().try_for_each(|value| output.write_all(&value.to_le_bytes()))
    };
    if let Some(cache) = std::env::args().nth(2) {
        write(mean_features_cached(&model, cache.as_ref(), &sequences, |_, _| ())?.concat())?;
    } else {
        for sequence in sequences {
            write(model.residue_features(sequence.as_bytes())?.values)?;
        }
    }
    Ok(output.flush()?)
}
