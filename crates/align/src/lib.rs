//! The align crate of embedsim.
