//! The report crate of embedsim.
