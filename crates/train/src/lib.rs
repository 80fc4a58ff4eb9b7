//! The train crate of embedsim.
