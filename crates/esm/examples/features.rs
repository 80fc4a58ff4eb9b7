//! Writes the residue features of each line of standard input to standard output, as little-endian
//! `f32`. `benchmarks/esm.py` runs it.
//!
//!     features MODEL < sequences.txt > features.bin

use std::io::{BufWriter, Write, stdin, stdout};

use candle_core::Device;
use embedsim_esm::{Esm, Hub};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).ok_or("give a model's name or folder")?;
    let folder = Hub::from_env().locate(&name, |download| {
        eprintln!("Downloading {} to {}", download.url, download.destination.display());
    })?;
    let model = Esm::load(&folder, &Device::Cpu)?;
    let mut output = BufWriter::new(stdout().lock());
    for sequence in stdin().lines() {
        for value in model.residue_features(sequence?.as_bytes())?.values {
            output.write_all(&value.to_le_bytes())?;
        }
    }
    Ok(output.flush()?)
}
