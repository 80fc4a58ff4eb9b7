//! The database crate of embedsim.
