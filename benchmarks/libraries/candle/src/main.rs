//! One layer in candle's stock operations.

use std::hint::black_box;

use candle_core::{Device, Result, Tensor, Var};
use trial_common::{E, K, M, N, S, V, neighbours, report_layer, report_products, values};

fn constant(shape: &[usize]) -> Result<Tensor> {
    Tensor::from_vec(values(shape), shape, &Device::Cpu)
}

fn variable(shape: &[usize]) -> Result<Tensor> {
    Ok(Var::from_tensor(&constant(shape)?)?.into_inner())
}

/// A weight and a bias, of a linear map or of a layer norm.
struct Affine(Tensor, Tensor);

impl Affine {
    fn new(inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self(variable(&[inputs, outputs])?, variable(&[outputs])?))
    }

    fn linear(&self, x: &Tensor) -> Result<Tensor> {
        x.matmul(&self.0)?.broadcast_add(&self.1)
    }

    fn norm(&self, x: &Tensor) -> Result<Tensor> {
        let centred = x.broadcast_sub(&x.mean_keepdim(1)?)?;
        let deviation = (centred.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?;
        centred.broadcast_div(&deviation)?.broadcast_mul(&self.0)?.broadcast_add(&self.1)
    }
}

fn main() -> Result<()> {
    let neighbours = Tensor::from_vec(neighbours(), N * K, &Device::Cpu)?;
    let (edge_features, frames) = (constant(&[N * K, E])?, constant(&[N, 3, 3])?);
    let directions = constant(&[N, K, 3, 1])?;
    let (scalars, vectors) = (variable(&[N, S])?, variable(&[N, 3, V])?);

    let (message_norm, update_norm) = (Affine::new(1, S)?, Affine::new(1, S)?);
    let (node_to_message, edge_to_message) = (Affine::new(S, 2 * M)?, variable(&[E, M])?);
    let (message_to_scalars, message_to_vectors) = (Affine::new(M, S)?, Affine::new(M, V)?);
    let mix_vectors = variable(&[2 * V + 3, V])?;
    let (update_in, update_out) = (Affine::new(S + 4 * V, 2 * S)?, Affine::new(2 * S, S + V)?);

    let step = || -> Result<(f32, f32)> {
        let projected = node_to_message.linear(&message_norm.norm(&scalars)?)?;
        let own = projected.narrow(1, 0, M)?.unsqueeze(1)?;
        let received = projected.narrow(1, M, M)?.contiguous()?.index_select(&neighbours, 0)?;
        let edges = (received + edge_features.matmul(&edge_to_message)?)?;
        let messages = edges.reshape((N, K, M))?.broadcast_add(&own)?.relu()?;
        let gathered = (&scalars + message_to_scalars.linear(&messages.mean(1)?)?)?;

        let strengths = message_to_vectors.linear(&messages.reshape((N * K, M))?)?;
        let pull = strengths.reshape((N, K, 1, V))?.broadcast_mul(&directions)?.mean(1)?;
        let nearby = vectors.index_select(&neighbours, 0)?.reshape((N, K, 3, V))?.mean(1)?;
        let stacked = Tensor::cat(&[(&vectors + pull)?, nearby, frames.transpose(1, 2)?], 2)?;
        let mixed = stacked.reshape((N * 3, ()))?.matmul(&mix_vectors)?.reshape((N, 3, V))?;

        let lengths = (mixed.sqr()?.sum(1)? + 1e-4)?.sqrt()?;
        let in_frame = frames.unsqueeze(3)?.broadcast_mul(&mixed.unsqueeze(1)?)?.sum(2)?;
        let invariants = [update_norm.norm(&gathered)?, lengths, in_frame.reshape((N, 3 * V))?];
        let update =
            update_out.linear(&update_in.linear(&Tensor::cat(&invariants, 1)?)?.silu()?)?;
        let gates = (update.narrow(1, S, V)?.neg()?.exp()? + 1.0)?.recip()?.unsqueeze(1)?;
        let new_scalars = (gathered + update.narrow(1, 0, S)?)?;
        let new_vectors = (&vectors + mixed.broadcast_mul(&gates)?)?;

        let loss = (new_scalars.sqr()?.mean_all()? + new_vectors.sqr()?.mean_all()?)?;
        let gradients = loss.backward()?;
        let gradient = gradients.get(&node_to_message.0).expect("the loss depends on it");
        Ok((loss.to_scalar()?, gradient.sqr()?.sum_all()?.to_scalar()?))
    };
    report_layer(|| step().unwrap());
    report_products(|left, right| {
        let (left, right) = (constant(&left).unwrap(), constant(&right).unwrap());
        move || _ = black_box(left.matmul(&right).unwrap())
    });
    Ok(())
}
