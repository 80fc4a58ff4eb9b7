//! One layer in burn's stock operations, on its flex backend.

use std::hint::black_box;

use burn_autodiff::Autodiff;
use burn_flex::Flex;
use burn_tensor::activation::{relu, sigmoid, silu};
use burn_tensor::backend::Backend;
use burn_tensor::{Int, TensorData};
use trial_common::{E, K, M, N, S, V, neighbours, report_layer, report_products, values};

type Tensor<const D: usize> = burn_tensor::Tensor<Autodiff<Flex>, D>;

fn constant<B: Backend, const D: usize>(shape: [usize; D]) -> burn_tensor::Tensor<B, D> {
    TensorData::new(values(&shape), shape).into()
}

fn variable<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    constant(shape).require_grad()
}

/// A weight and a bias, of a linear map or of a layer norm.
struct Affine(Tensor<2>, Tensor<1>);

impl Affine {
    fn new(inputs: usize, outputs: usize) -> Self {
        Self(variable([inputs, outputs]), variable([outputs]))
    }

    fn linear(&self, x: Tensor<2>) -> Tensor<2> {
        x.matmul(self.0.clone()) + self.1.clone().unsqueeze()
    }

    fn norm(&self, x: Tensor<2>) -> Tensor<2> {
        let centred = x.clone() - x.mean_dim(1);
        let deviation = (square(centred.clone()).mean_dim(1) + 1e-5).sqrt();
        centred / deviation * self.0.clone() + self.1.clone().unsqueeze()
    }
}

fn square<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    x.clone() * x
}

fn main() {
    let neighbours: burn_tensor::Tensor<_, 1, Int> = TensorData::new(neighbours(), [N * K]).into();
    let (edge_features, frames) = (constant([N * K, E]), constant([N, 3, 3]));
    let directions = constant([N, K, 3, 1]);
    let (scalars, vectors) = (variable([N, S]), variable([N, 3, V]));

    let (message_norm, update_norm) = (Affine::new(1, S), Affine::new(1, S));
    let (node_to_message, edge_to_message) = (Affine::new(S, 2 * M), variable([E, M]));
    let (message_to_scalars, message_to_vectors) = (Affine::new(M, S), Affine::new(M, V));
    let mix_vectors = variable([2 * V + 3, V]);
    let (update_in, update_out) = (Affine::new(S + 4 * V, 2 * S), Affine::new(2 * S, S + V));

    report_layer(|| {
        let projected = node_to_message.linear(message_norm.norm(scalars.clone()));
        let own = projected.clone().narrow(1, 0, M).unsqueeze_dim(1);
        let received = projected.narrow(1, M, M).select(0, neighbours.clone());
        let edges = received + edge_features.clone().matmul(edge_to_message.clone());
        let messages = relu(edges.reshape([N, K, M]) + own);
        let mean_message = messages.clone().mean_dim(1).reshape([N, M]);
        let gathered = scalars.clone() + message_to_scalars.linear(mean_message);

        let strengths = message_to_vectors.linear(messages.reshape([N * K, M]));
        let mean = |edges: Tensor<4>| edges.mean_dim(1).reshape([N, 3, V]);
        let pull = mean(strengths.reshape([N, K, 1, V]) * directions.clone());
        let nearby = mean(vectors.clone().select(0, neighbours.clone()).reshape([N, K, 3, V]));
        let axes = frames.clone().swap_dims(1, 2);
        let stacked = Tensor::cat(vec![vectors.clone() + pull, nearby, axes], 2);
        let mixed = stacked.reshape([N * 3, 2 * V + 3]).matmul(mix_vectors.clone());
        let mixed = mixed.reshape([N, 3, V]);

        let lengths = (square(mixed.clone()).sum_dim(1) + 1e-4).sqrt().reshape([N, V]);
        let in_frame = frames.clone().unsqueeze_dim::<4>(3) * mixed.clone().unsqueeze_dim(1);
        let in_frame = in_frame.sum_dim(2).reshape([N, 3 * V]);
        let invariants = vec![update_norm.norm(gathered.clone()), lengths, in_frame];
        let update = update_out.linear(silu(update_in.linear(Tensor::cat(invariants, 1))));
        let gates = sigmoid(update.clone().narrow(1, S, V)).unsqueeze_dim(1);
        let new_scalars = gathered + update.narrow(1, 0, S);
        let new_vectors = vectors.clone() + mixed * gates;

        let loss = square(new_scalars).mean() + square(new_vectors).mean();
        let gradient = node_to_message.0.grad(&loss.backward()).expect("the loss depends on it");
        (loss.into_scalar(), (gradient.clone() * gradient).sum().into_scalar())
    });
    report_products(|left, right| {
        let (left, right) = (constant::<Flex, 2>(left), constant(right));
        move || _ = black_box(left.clone().matmul(right.clone()))
    });
}
