//! Turns comparisons into tables, text and pages.

mod a3m;
mod cluster_files;
mod columns;
mod complex_columns;
mod map;
mod matrix;
mod moved;
mod page;
mod row;
mod site_page;
mod table;

pub use a3m::search_to_a3m;
pub use cluster_files::ClusterFiles;
pub use columns::{Columns, Named, author_ranges, choose_columns};
pub use complex_columns::COMPLEX_COLUMNS;
pub use map::write_map;
pub use matrix::MatrixSink;
pub use moved::Moved;
pub use page::{Page, Section, print_alignments};
pub use row::Row;
pub use site_page::SitePage;
pub use table::{PairTable, TableArgs};
