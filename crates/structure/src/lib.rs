//! Reads protein chains from structure files.

mod chain;

pub use chain::{Chain, Point, ResidueId};
