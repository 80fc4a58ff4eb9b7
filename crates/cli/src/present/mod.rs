//! Turns comparisons into tables, text and pages.

mod columns;
mod page;
mod table;

pub use columns::{Columns, Named, choose_columns};
pub use page::{Page, Section, print_alignment};
pub use table::{PairTable, TableArgs};
