//! The sizes, inputs and clock that the trials share.

use std::hint::black_box;

use cpu_time::ProcessTime;

/// Residues in a batch.
pub const N: usize = 4096;
/// Neighbours of a residue.
pub const K: usize = 16;
/// Scalar channels.
pub const S: usize = 96;
/// Vector channels.
pub const V: usize = 4;
/// The width of a message.
pub const M: usize = 64;
/// Features of an edge.
pub const E: usize = 32;

/// Values between -0.25 and 0.25 that depend only on the shape.
pub fn values(shape: &[usize]) -> Vec<f32> {
    let mut state = shape.iter().fold(1_u32, |seed, &size| seed * 31 + size as u32);
    let next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 25) as f32 - 0.25
    };
    std::iter::repeat_with(next).take(shape.iter().product()).collect()
}

/// `K` neighbours for each residue, within a chain of 128.
pub fn neighbours() -> Vec<i64> {
    let neighbour =
        |(edge, value): (usize, f32)| edge / K / 128 * 128 + (value * 256.0 + 64.0) as usize % 128;
    values(&[N, K]).into_iter().enumerate().map(|edge| neighbour(edge) as i64).collect()
}

/// The median CPU seconds, user and system, of seven runs.
fn cpu_seconds(mut run: impl FnMut()) -> f64 {
    let mut times = [0; 7].map(|_| {
        let start = ProcessTime::now();
        run();
        start.elapsed()
    });
    times.sort();
    times[3].as_secs_f64()
}

/// Times a forward and backward pass that returns its loss and the squared norm of a gradient.
pub fn report_layer(mut step: impl FnMut() -> (f32, f32)) {
    let (loss, gradient) = step();
    let seconds = cpu_seconds(|| _ = black_box(step()));
    println!("layer: {:.1} ms (loss {loss:.5}, gradient {gradient:.4e})", seconds * 1e3);
}

/// Times the product that `prepare` makes of two row-major shapes, for one chain and for a batch.
pub fn report_products<F: FnMut()>(prepare: impl Fn([usize; 2], [usize; 2]) -> F) {
    for rows in [170, N] {
        let mut multiply = prepare([rows, S], [S, 2 * S]);
        let repeats = 20 * N / rows;
        let seconds = cpu_seconds(|| (0..repeats).for_each(|_| multiply()));
        let rate = (2 * rows * S * 2 * S * repeats) as f64 / seconds / 1e9;
        println!("[{rows}, {S}] x [{S}, {}]: {rate:.0} GFLOP/s", 2 * S);
    }
}
