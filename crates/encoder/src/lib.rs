//! The encoder crate of embedsim.
