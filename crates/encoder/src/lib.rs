//! Turns a protein chain into embeddings: chain -> [`Graph`] -> [`Network`] -> [`Vectors`].

mod graph;
mod model;
mod network;
mod ops;
mod weights;

pub use graph::{Graph, Point, Trace, difference, dot};
pub use model::{Model, ModelInfo, Vectors, into_rows};
pub use network::{
    Architecture, Network, POOLED_HEAD, POOLED_WIDTH, RESIDUE_WIDTH, WeightSource, WeightSpec,
};
pub use weights::{Attachments, Weights, WeightsError, read_weights, write_weights};
