//! The weights of a run, and how a step changes them.

mod gradients;
mod muon;
mod state;
mod update;
mod variables;

pub use gradients::Problem;
pub use state::{Progress, State, random_weights};
pub use update::{learning_rate, update};
pub use variables::Variables;
