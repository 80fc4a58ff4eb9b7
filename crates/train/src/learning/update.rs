//! One step of the optimiser: Muon for the network's large matrices, AdamW for the rest.

use embedsim_encoder::Weights;
use embedsim_tensor::{Matrix, MatrixBuf};
use rayon::prelude::*;

use super::State;
use super::muon::{orthogonalised, squared_norm};
use crate::recipe::Optimiser;
use crate::{Error, Result};

/// The whole gradient is scaled down to this norm if it is longer.
const LARGEST_GRADIENT: f32 = 4.0;
const MUON_MOMENTUM: f32 = 0.95;
const ADAM_MOMENTA: (f32, f32) = (0.9, 0.999);
/// Muon suits a linear map with both sides at least this long, not a `.table`, whose rows stand alone.
const MUON_SIDES: std::ops::RangeInclusive<usize> = 32..=4097;

/// The rate rises over the first steps, holds, and falls in a line over the last share of the run.
pub fn learning_rate(settings: &Optimiser, steps: u64, share_done: f64) -> f32 {
    let warming = (steps + 1) as f64 / settings.warm_up_steps as f64;
    let cooling = (1.0 - share_done) / settings.decay_share + 0.01;
    settings.learning_rate * warming.min(cooling).min(1.0) as f32
}

/// Moves the weights against their gradients, and counts the step.
pub fn update(
    state: &mut State,
    gradients: &Weights,
    settings: &Optimiser,
    rate: f32,
) -> Result<()> {
    let step = state.progress.steps + 1;
    let norm =
        gradients.values().map(|gradient| squared_norm(&gradient.values)).sum::<f32>().sqrt();
    if !norm.is_finite() {
        return Err(Error::NotFinite { what: "gradient".into(), step });
    }
    let clip = (LARGEST_GRADIENT / norm).min(1.0);
    let each: Vec<_> = state
        .weights
        .iter_mut()
        .zip(state.momenta.values_mut().zip(state.squares.values_mut()))
        .collect();
    each.into_par_iter().with_max_len(1).for_each(|((name, weights), (momentum, squares))| {
        let Some(gradient) = gradients.get(name).map(MatrixBuf::view) else { return };
        let is_map = !name.ends_with(".table")
            && [gradient.height(), gradient.width].iter().all(|side| MUON_SIDES.contains(side));
        let direction = if is_map {
            muon(gradient, clip, momentum)
        } else {
            adam(gradient, clip, momentum, squares, step)
        };
        for (weight, direction) in weights.values.iter_mut().zip(direction) {
            *weight -= rate * (direction + settings.weight_decay * *weight);
        }
    });
    state.progress.steps = step;
    Ok(())
}

fn muon(gradient: Matrix, clip: f32, momentum: &mut MatrixBuf) -> Vec<f32> {
    let ahead = momentum.values.iter_mut().zip(gradient.values).map(|(momentum, gradient)| {
        *momentum = MUON_MOMENTUM * *momentum + clip * gradient;
        MUON_MOMENTUM * *momentum + clip * gradient
    });
    let mut direction =
        orthogonalised(Matrix { values: &ahead.collect::<Vec<_>>(), width: gradient.width }).values;
    // As large as Adam's steps usually are, so that one rate serves both.
    let scale = 0.2 * (gradient.height().max(gradient.width) as f32).sqrt();
    direction.iter_mut().for_each(|value| *value *= scale);
    direction
}

fn adam(
    gradient: Matrix,
    clip: f32,
    momentum: &mut MatrixBuf,
    squares: &mut MatrixBuf,
    step: u64,
) -> Vec<f32> {
    let (first, second) = ADAM_MOMENTA;
    let correction = (1.0 - second.powf(step as f32)).sqrt() / (1.0 - first.powf(step as f32));
    let each = momentum.values.iter_mut().zip(&mut squares.values).zip(gradient.values);
    each.map(|((momentum, square), gradient)| {
        let gradient = clip * gradient;
        *momentum = first * *momentum + (1.0 - first) * gradient;
        *square = second * *square + (1.0 - second) * (gradient * gradient + 1e-16);
        correction * *momentum / square.sqrt()
    })
    .collect()
}
