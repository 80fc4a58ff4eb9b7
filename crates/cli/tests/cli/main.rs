//! Runs the built command as a user would.

mod bad_input;
mod compare;
mod embed;
mod matrix;
mod search;
mod support;
mod train;
