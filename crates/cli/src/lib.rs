//! The cli crate of embedsim.
