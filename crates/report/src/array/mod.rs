//! Embeddings and score matrices, in formats that numpy, pandas and polars read.

mod matrix;
mod npy;
mod parquet;
mod vectors;

pub use matrix::MatrixWriter;
pub use vectors::{VectorShape, VectorWriter};
