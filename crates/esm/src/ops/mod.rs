//! The network's operations, fused on the CPU and in stock operations elsewhere.
//!
//! Activations are `[features, columns]`: a column for each token, padded to whole groups of
//! [`LANES`]. With tokens across the vector lanes, any head width is as fast as any other, and
//! weights are used in the order they are stored.

mod attention;
mod gelu;
mod layer_norm;
mod linear;

pub use attention::{attend, rotary_table};
use embedsim_tensor::{LANES, Matrix, MatrixBuf};
pub use gelu::gelu;
pub use layer_norm::layer_norm;
pub use linear::{linear, linear_onto};

/// The columns that the matrix product's widest tile covers.
const PANEL_WIDTH: usize = 4 * LANES;

/// Cuts a matrix into contiguous strips of columns, which stay in the cache during a product.
/// Gives each with its first column, and with room for one more row.
fn panels(matrix: Matrix<'_>) -> impl Iterator<Item = (usize, MatrixBuf)> {
    (0..matrix.width).step_by(PANEL_WIDTH).map(move |start| {
        let width = PANEL_WIDTH.min(matrix.width - start);
        let mut values = Vec::with_capacity((matrix.height() + 1) * width);
        for row in matrix.values.chunks_exact(matrix.width) {
            values.extend_from_slice(&row[start..][..width]);
        }
        (start, MatrixBuf { values, width })
    })
}

#[cfg(test)]
mod testing {
    use candle_core::{Device, Tensor};

    /// Seeded values between `-reach` and `reach`.
    pub fn random(height: usize, width: usize, reach: f32) -> Tensor {
        let mut matrix = embedsim_tensor::check::random_matrix(height, width, height as u64);
        matrix.values.iter_mut().for_each(|value| *value *= reach);
        matrix.into_tensor(&Device::Cpu).unwrap()
    }
}
