//! Fast CPU operations for [candle](candle_core) tensors, with gradients.
//!
//! Each operation is a [`Kernel`]: a plain definition in stock tensor operations, which any device
//! can run, beside a fused forward and backward pass for the CPU. All take `f32` matrices whose
//! width is a multiple of [`LANES`].

pub mod check;
mod kernel;
pub mod lanes;
mod matmul;
mod ops;

pub use kernel::{Kernel, Matrix, MatrixBuf, apply};
pub use lanes::LANES;
pub use matmul::{Columns, Precision, Rows};
pub use ops::{
    Choice, LinearMap, average_rows, choice_loss, linear, linear_onto, relu, rms_norm, silu,
    unit_rows,
};
