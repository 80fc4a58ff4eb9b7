//! The weights of a run, and how a step changes them.

mod gradients;
mod muon;
mod state;
mod update;

pub use gradients::Problem;
pub use state::{Progress, State};
pub use update::{learning_rate, update};
