//! Messages along the edges, made and averaged in one pass so that they never leave the cache.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{LANES, add_to, load, store};
use embedsim_tensor::{Kernel, LinearMap, Matrix, MatrixBuf, Rows, apply};
use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{VECTORS, at_neighbours, rows_to_tensor, sum_over_edges};
use crate::graph::{EDGE_FEATURES, Graph, NEIGHBOURS};

/// Residues whose messages are in the cache at once.
const BLOCK: usize = 6;

/// The message of edge `i -> j` is `relu(own[i] + sent[j] + map(edge features))`, where
/// `projected` is `[N, own | sent]` and the map is `[EDGE_FEATURES, M]`.
///
/// Returns `[N, M + 3V]`: the mean message, then for each axis the mean of its first `V` channels
/// times the edge's direction. Those are the messages' vector part.
pub fn edge_step(graph: &Arc<Graph>, projected: &Tensor, map: &LinearMap) -> Result<Tensor> {
    let weights = &map.weights;
    let remembered_width =
        if weights.track_op() || projected.track_op() { weights.dim(1)? } else { 0 };
    apply(EdgeStep::new(graph, remembered_width, map), [projected, weights])
}

struct EdgeStep {
    graph: Arc<Graph>,
    map: LinearMap,
    /// Which channels of each message were positive, a group of lanes at a time. Only training
    /// needs them; otherwise this is empty.
    active: Vec<AtomicU16>,
}

impl EdgeStep {
    fn new(graph: &Arc<Graph>, remembered_width: usize, map: &LinearMap) -> Self {
        let groups = graph.residues() * NEIGHBOURS * remembered_width / LANES;
        Self {
            graph: graph.clone(),
            map: map.clone(),
            active: std::iter::repeat_with(AtomicU16::default).take(groups).collect(),
        }
    }

    fn edge_features(&self, residues: &Range<usize>) -> Matrix<'_> {
        let rows =
            &self.graph.edge_features[residues.start * NEIGHBOURS..residues.end * NEIGHBOURS];
        Matrix { values: rows.as_flattened(), width: EDGE_FEATURES }
    }
}

impl Kernel<2> for EdgeStep {
    fn plain(&self, [projected, weights]: [&Tensor; 2]) -> Result<Tensor> {
        let (graph, width) = (&*self.graph, weights.dim(1)?);
        let own = projected.narrow(1, 0, width)?.unsqueeze(1)?;
        let received = at_neighbours(graph, &projected.narrow(1, width, width)?)?;
        let edges = rows_to_tensor(&graph.edge_features, weights.device())?.matmul(weights)?;
        let messages =
            (edges.reshape(received.shape())? + received)?.broadcast_add(&own)?.relu()?;
        let strengths = messages.narrow(2, 0, VECTORS)?;
        let mut parts = vec![sum_over_edges(graph, &messages, |edge| edge.weight)?];
        for axis in 0..3 {
            parts.push(sum_over_edges(graph, &strengths, |edge| {
                edge.weight * edge.direction[axis]
            })?);
        }
        Tensor::cat(&parts, 1)
    }

    fn forward(&self, level: Level, [projected, weights]: [Matrix; 2]) -> MatrixBuf {
        let output_width = weights.width + 3 * VECTORS;
        let quantised = self.map.columns(level, weights, EDGE_FEATURES).map(|columns| {
            let quantise = || Rows::new(level, self.edge_features(&(0..projected.height())));
            (columns, self.graph.quantised_edge_features.get_or_init(quantise))
        });
        MatrixBuf::from_blocks(projected.height(), output_width, |start, output| {
            let mut buffer = vec![0.0; BLOCK * NEIGHBOURS * weights.width];
            for (block, output) in output.chunks_mut(BLOCK * output_width).enumerate() {
                let first = start + block * BLOCK;
                let residues = first..first + output.len() / output_width;
                let from_edges = &mut buffer[..residues.len() * NEIGHBOURS * weights.width];
                if let Some((columns, rows)) = quantised {
                    columns.multiply(
                        rows,
                        first * NEIGHBOURS..residues.end * NEIGHBOURS,
                        from_edges,
                    );
                } else {
                    from_edges.fill(0.0);
                    let features = self.edge_features(&residues);
                    self.map.precision().add_product(level, from_edges, features, weights);
                }
                let each = from_edges
                    .chunks_exact(NEIGHBOURS * weights.width)
                    .zip(output.chunks_exact_mut(output_width));
                for (residue, (from_edges, output)) in residues.zip(each) {
                    dispatch!(level, simd => average_messages(simd, self, residue, projected, from_edges, output));
                }
            }
        })
    }

    fn backward(
        &self,
        level: Level,
        [projected, weights]: [Matrix; 2],
        gradient: Matrix,
    ) -> [MatrixBuf; 2] {
        let (mut of_projected, mut of_weights) =
            (MatrixBuf::zeros_like(projected), MatrixBuf::zeros_like(weights));
        let mut buffer = vec![0.0; BLOCK * NEIGHBOURS * weights.width];
        for first in (0..projected.height()).step_by(BLOCK) {
            let residues = first..projected.height().min(first + BLOCK);
            let of_messages = &mut buffer[..residues.len() * NEIGHBOURS * weights.width];
            for (residue, of_messages) in
                residues.clone().zip(of_messages.chunks_exact_mut(NEIGHBOURS * weights.width))
            {
                let of_output = gradient.row(residue);
                dispatch!(level, simd => spread_gradient(simd, self, residue, of_output, of_messages, &mut of_projected.values));
            }
            let of_messages = Matrix { values: of_messages, width: weights.width };
            self.map.precision().add_transposed_product(
                level,
                &mut of_weights.values,
                self.edge_features(&residues),
                of_messages,
            );
        }
        [of_projected, of_weights]
    }
}

/// Completes one residue's messages from their edge terms, and writes its row of the output.
#[simd]
fn average_messages<S: Simd>(
    simd: S,
    step: &EdgeStep,
    residue: usize,
    projected: Matrix,
    from_edges: &[f32],
    output: &mut [f32],
) {
    let groups = projected.width / (2 * LANES);
    let zero = f32x16::splat(simd, 0.0);
    let (projected, from_edges) =
        (projected.values.as_chunks::<LANES>().0, from_edges.as_chunks::<LANES>().0);
    let mut pull = [zero; 3];
    for group in 0..groups {
        let own = f32x16::load_array_ref(simd, &projected[2 * residue * groups + group]);
        let active = step.active.as_chunks::<NEIGHBOURS>().0.get(residue * groups + group);
        let mut mean = zero;
        for (slot, edge) in step.graph.edges[residue].iter().enumerate() {
            let sent = f32x16::load_array_ref(
                simd,
                &projected[(2 * edge.to as usize + 1) * groups + group],
            );
            let sum = own + sent + f32x16::load_array_ref(simd, &from_edges[slot * groups + group]);
            if let Some(active) = active {
                active[slot].store(sum.simd_gt(zero).to_bitmask() as u16, Relaxed);
            }
            let share = sum.max(zero) * edge.weight;
            mean += share;
            if group == 0 {
                for (pull, component) in pull.iter_mut().zip(edge.direction) {
                    *pull = share.mul_add(component, *pull);
                }
            }
        }
        store(output, group, mean);
    }
    for (axis, pull) in pull.into_iter().enumerate() {
        store(output, groups + axis, pull);
    }
}

/// Writes the gradients of one residue's messages, and adds them to both ends of each edge.
#[simd]
fn spread_gradient<S: Simd>(
    simd: S,
    step: &EdgeStep,
    residue: usize,
    of_output: &[f32],
    of_messages: &mut [f32],
    of_projected: &mut [f32],
) {
    let groups = of_output.len() / LANES - 3;
    let zero = f32x16::splat(simd, 0.0);
    for group in 0..groups {
        let of_mean = load(simd, of_output, group);
        let active = &step.active.as_chunks::<NEIGHBOURS>().0[residue * groups + group];
        let mut of_own = zero;
        for (slot, edge) in step.graph.edges[residue].iter().enumerate() {
            let mut of_share = of_mean;
            if group == 0 {
                for (axis, component) in edge.direction.into_iter().enumerate() {
                    of_share = load(simd, of_output, groups + axis).mul_add(component, of_share);
                }
            }
            let is_active = mask32x16::from_bitmask(simd, active[slot].load(Relaxed).into());
            let of_sum = is_active.select(of_share * edge.weight, zero);
            store(of_messages, slot * groups + group, of_sum);
            add_to(of_projected, (2 * edge.to as usize + 1) * groups + group, of_sum);
            of_own += of_sum;
        }
        add_to(of_projected, 2 * residue * groups + group, of_own);
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use embedsim_tensor::check::{assert_forward_is_right, assert_kernel_is_right, random_matrix};

    use super::*;
    use crate::graph::random_graph;

    #[test]
    fn is_right() -> Result<()> {
        for (lengths, width) in [(&[2][..], 16), (&[1, 16, 17, 18], 64), (&[800], 32)] {
            let graph = random_graph(lengths);
            let shapes = [(graph.residues(), 2 * width), (EDGE_FEATURES, width)];
            let [projected, weights] = shapes
                .map(|(height, width)| random_matrix(height, width, 1).into_tensor(&Device::Cpu));
            let (projected, weights) = (projected?, weights?);
            assert_kernel_is_right(
                || EdgeStep::new(&graph, width, &LinearMap::new(weights.clone())),
                shapes,
            )?;
            let frozen =
                || EdgeStep::new(&random_graph(lengths), 0, &LinearMap::frozen(weights.clone()));
            assert_forward_is_right(frozen, [&projected, &weights])?;
        }
        Ok(())
    }
}
