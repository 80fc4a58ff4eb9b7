//! The network: the one definition that training and inference both run.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Device, Result, Tensor};
use embedsim_tensor::{LANES, LinearMap, average_rows, relu, rms_norm, silu, unit_rows};
use serde::{Deserialize, Serialize};

use crate::graph::{EDGE_FEATURES, Graph, NODE_FEATURES};
use crate::ops::{VECTORS, add_gated, edge_step, invariants, rows_to_tensor, stack_vectors};

/// The length of the vector of a chain or a part of one.
pub const POOLED_WIDTH: usize = 128;
/// The length of a residue's vector.
pub const RESIDUE_WIDTH: usize = 32;

/// The name of the last linear map before a pooled vector is scaled to unit length.
pub const POOLED_HEAD: &str = "pooled_head";
/// Likewise for a residue's vector.
pub const RESIDUE_HEAD: &str = "residue_head";
/// The name of the first linear map, which has a row for each node feature.
pub const INPUT: &str = "input_in";

/// The network's sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Architecture {
    /// GVP layers.
    pub layers: usize,
    /// Scalar channels of a residue.
    pub scalars: usize,
    /// Channels of a message along an edge.
    pub messages: usize,
    /// Hidden channels of a layer's update.
    pub hidden: usize,
    /// Channels that are averaged when residues are pooled.
    pub features: usize,
}

impl Default for Architecture {
    fn default() -> Self {
        Self { layers: 5, scalars: 96, messages: 64, hidden: 192, features: 384 }
    }
}

impl Architecture {
    /// Says which size is out of range, if any is.
    pub fn validate(&self) -> std::result::Result<(), String> {
        if !(1..=32).contains(&self.layers) {
            return Err("`layers` must be from 1 to 32".into());
        }
        let widths = [
            ("scalars", self.scalars),
            ("messages", self.messages),
            ("hidden", self.hidden),
            ("features", self.features),
        ];
        match widths
            .iter()
            .find(|(_, width)| !(1..=4096).contains(width) || !width.is_multiple_of(LANES))
        {
            Some((name, _)) => {
                Err(format!("`{name}` must be a multiple of {LANES}, from {LANES} to 4096"))
            }
            None => Ok(()),
        }
    }
}

/// A weight matrix that a network asks for: `inputs` rows, then a row for the bias if it has one.
#[derive(Clone, Debug)]
pub struct WeightSpec {
    /// Its name in a model file.
    pub name: String,
    /// The width of what it is applied to.
    pub inputs: usize,
    /// The width of the result.
    pub outputs: usize,
    /// Whether a row for the bias follows.
    pub has_bias: bool,
}

impl WeightSpec {
    /// A linear map with a bias.
    pub fn affine(name: impl Into<String>, inputs: usize, outputs: usize) -> Self {
        Self { name: name.into(), inputs, outputs, has_bias: true }
    }

    /// A linear map with no bias.
    pub fn linear(name: impl Into<String>, inputs: usize, outputs: usize) -> Self {
        Self { has_bias: false, ..Self::affine(name, inputs, outputs) }
    }

    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.inputs + usize::from(self.has_bias), self.outputs)
    }
}

/// Supplies weights: constants from a file, or variables to train.
pub type WeightSource<'a> = dyn FnMut(WeightSpec) -> Result<Tensor> + 'a;

type MapSource<'a> = dyn FnMut(WeightSpec) -> Result<LinearMap> + 'a;

/// A geometric vector perceptron over the graph. Its scalars `[N, S]` ignore rotation, and its
/// vectors `[3N, V]` turn with the structure.
struct Layer {
    node_to_message: LinearMap,
    edge_to_message: LinearMap,
    mix_vectors: LinearMap,
    update_in: LinearMap,
    update_out: LinearMap,
    gates: LinearMap,
}

impl Layer {
    fn new(index: usize, sizes: &Architecture, weights: &mut MapSource) -> Result<Self> {
        let name = |part| format!("layers.{index}.{part}");
        let invariants = sizes.scalars + sizes.messages + 4 * VECTORS;
        Ok(Self {
            node_to_message: weights(WeightSpec::affine(
                name("node_to_message"),
                sizes.scalars,
                2 * sizes.messages,
            ))?,
            edge_to_message: weights(WeightSpec::linear(
                name("edge_to_message"),
                EDGE_FEATURES,
                sizes.messages,
            ))?,
            mix_vectors: weights(WeightSpec::linear(name("mix_vectors"), 3 * VECTORS, VECTORS))?,
            update_in: weights(WeightSpec::affine(name("update_in"), invariants, sizes.hidden))?,
            update_out: weights(WeightSpec::affine(
                name("update_out"),
                sizes.hidden,
                sizes.scalars,
            ))?,
            gates: weights(WeightSpec::affine(name("gates"), sizes.hidden, VECTORS))?,
        })
    }

    fn forward(
        &self,
        graph: &Arc<Graph>,
        scalars: &Tensor,
        vectors: &Tensor,
    ) -> Result<(Tensor, Tensor)> {
        let normed = rms_norm(scalars)?;
        // Projecting before the edge step costs once a residue, not once an edge.
        let messages = edge_step(graph, &self.node_to_message.of(&normed)?, &self.edge_to_message)?;
        let mixed = self.mix_vectors.of(&stack_vectors(graph, vectors, &messages)?)?;
        let hidden = silu(&self.update_in.of(&invariants(graph, &normed, &messages, &mixed)?)?)?;
        let vectors = add_gated(vectors, &mixed, &self.gates.of(&hidden)?)?;
        Ok((self.update_out.onto(scalars, &hidden)?, vectors))
    }
}

/// The encoder.
pub struct Network {
    input_in: LinearMap,
    input_out: LinearMap,
    axes_to_vectors: LinearMap,
    layers: Vec<Layer>,
    to_features: LinearMap,
    residue_head: LinearMap,
    pooled_head: LinearMap,
}

impl Network {
    /// Builds the network from whatever `weights` supplies.
    pub fn new(sizes: &Architecture, weights: &mut WeightSource) -> Result<Self> {
        Self::of_maps(sizes, &mut |spec| weights(spec).map(LinearMap::new))
    }

    /// The same from weights that never change, which runs faster.
    pub fn frozen(sizes: &Architecture, weights: &mut WeightSource) -> Result<Self> {
        Self::of_maps(sizes, &mut |spec| {
            // Narrow maps would gain nothing. The heads' whitening would magnify the rounding, and an
            // input that has no weight would still change the rounding of the others.
            let is_exact = spec.outputs <= VECTORS
                || [INPUT, POOLED_HEAD, RESIDUE_HEAD].contains(&&*spec.name);
            let map = if is_exact { LinearMap::new } else { LinearMap::frozen };
            weights(spec).map(map)
        })
    }

    fn of_maps(sizes: &Architecture, weights: &mut MapSource) -> Result<Self> {
        Ok(Self {
            input_in: weights(WeightSpec::affine(INPUT, NODE_FEATURES, sizes.scalars))?,
            input_out: weights(WeightSpec::affine("input_out", sizes.scalars, sizes.scalars))?,
            axes_to_vectors: weights(WeightSpec::linear("axes_to_vectors", LANES, VECTORS))?,
            layers: (0..sizes.layers)
                .map(|index| Layer::new(index, sizes, weights))
                .collect::<Result<_>>()?,
            to_features: weights(WeightSpec::affine("to_features", sizes.scalars, sizes.features))?,
            residue_head: weights(WeightSpec::affine(RESIDUE_HEAD, sizes.features, RESIDUE_WIDTH))?,
            pooled_head: weights(WeightSpec::affine(POOLED_HEAD, sizes.features, POOLED_WIDTH))?,
        })
    }

    /// Where its weights are.
    pub fn device(&self) -> &Device {
        self.input_in.weights.device()
    }

    /// A row of features for each residue, from which both kinds of embedding are made.
    pub fn features(&self, graph: &Arc<Graph>) -> Result<Tensor> {
        let device = self.device();
        let nodes = rows_to_tensor(&graph.node_features, device)?;
        let mut scalars = self.input_out.of(&silu(&self.input_in.of(&nodes)?)?)?;
        let mut vectors = self.axes_to_vectors.of(&rows_to_tensor(&graph.axes(), device)?)?;
        for layer in &self.layers {
            (scalars, vectors) = layer.forward(graph, &scalars, &vectors)?;
        }
        relu(&self.to_features.of(&rms_norm(&scalars)?)?)
    }

    /// A unit vector of [`RESIDUE_WIDTH`] for each residue.
    pub fn residue_vectors(&self, features: &Tensor) -> Result<Tensor> {
        unit_rows(&self.residue_head.of(features)?)
    }

    /// A unit vector of [`POOLED_WIDTH`] for each span of residues.
    pub fn pooled_vectors(&self, features: &Tensor, spans: &[Range<usize>]) -> Result<Tensor> {
        unit_rows(&self.pooled_head.of(&Self::pooled_features(features, spans)?)?)
    }

    /// What the pooled head reads of each span.
    pub fn pooled_features(features: &Tensor, spans: &[Range<usize>]) -> Result<Tensor> {
        rms_norm(&average_rows(features, spans.iter().cloned())?)
    }
}
