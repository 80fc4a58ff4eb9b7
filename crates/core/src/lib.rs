//! The core crate of embedsim.
