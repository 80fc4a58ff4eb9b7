//! The operations that any of our networks may use.

mod activation;
mod average;
mod choice;
mod linear;
mod norm;

pub use activation::{relu, silu};
pub use average::average_rows;
pub use choice::{Choice, choice_loss};
pub use linear::{LinearMap, linear, linear_onto};
pub use norm::{rms_norm, unit_rows};
