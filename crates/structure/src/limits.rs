//! The sizes past which an input is refused. The upper ones lie far above real files.

/// The fewest residues that make a chain.
pub const MIN_RESIDUES: usize = 3;

/// The most residues in one chain.
pub const MAX_RESIDUES: usize = 100_000;

/// The most bytes in one structure file or list, after decompression.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// The most rows in a BinaryCIF table, whose run lengths could otherwise claim any number.
pub const MAX_BINARY_ROWS: usize = 10_000_000;

/// The largest magnitude of a coordinate, in ångströms.
pub const MAX_COORDINATE: f64 = 100_000.0;
