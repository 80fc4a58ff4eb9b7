//! The fused operations that read the graph.
//!
//! In shapes, `N` is the number of residues and `V` is [`VECTORS`]. Vector features are `[3N, V]`:
//! a row for each of a residue's x, y and z.

mod edge_step;
mod gate;
mod invariants;
mod stack;

use candle_core::{Device, Result, Tensor};
pub use edge_step::edge_step;
pub use gate::add_gated;
pub use invariants::invariants;
pub use stack::stack_vectors;

use crate::graph::{Edge, Graph, NEIGHBOURS};

/// Vector channels: one group of lanes.
pub const VECTORS: usize = embedsim_tensor::LANES;

/// For the plain definitions: the rows of `features` `[N, width]` at each edge's far end,
/// `[N, NEIGHBOURS, width]`.
fn at_neighbours(graph: &Graph, features: &Tensor) -> Result<Tensor> {
    let ends = Tensor::from_iter(
        graph.edges.as_flattened().iter().map(|edge| edge.to),
        features.device(),
    )?;
    features.contiguous()?.index_select(&ends, 0)?.reshape((graph.residues(), NEIGHBOURS, ()))
}

/// For the plain definitions: a weighted sum over each residue's edges, of `[N, NEIGHBOURS, width]`.
fn sum_over_edges(graph: &Graph, values: &Tensor, weigh: impl Fn(&Edge) -> f32) -> Result<Tensor> {
    let weights = Tensor::from_iter(graph.edges.as_flattened().iter().map(weigh), values.device())?;
    values.broadcast_mul(&weights.reshape((graph.residues(), NEIGHBOURS, 1))?)?.sum(1)
}

/// A matrix with a row for each array.
pub fn rows_to_tensor<const WIDTH: usize>(
    rows: &[[f32; WIDTH]],
    device: &Device,
) -> Result<Tensor> {
    Tensor::from_slice(rows.as_flattened(), (rows.len(), WIDTH), device)
}
