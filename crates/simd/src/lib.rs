//! The one place that decides which vector instructions the kernels use.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The environment variable that caps the choice: `avx2` or `portable`.
pub const CAP_VARIABLE: &str = "EMBEDSIM_SIMD";

/// The widest instructions this processor has, within the cap of [`CAP_VARIABLE`].
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> =
        LazyLock::new(|| match std::env::var(CAP_VARIABLE).as_deref() {
            Ok("portable") => Level::baseline(),
            Ok("avx2") => avx2().unwrap_or_else(Level::new),
            _ => Level::new(),
        });
    *LEVEL
}

/// Every level this processor can run, so that tests can try each against a plain kernel.
pub fn all_levels() -> Vec<Level> {
    [Some(Level::new()), avx2(), Some(Level::baseline())].into_iter().flatten().collect()
}

fn avx2() -> Option<Level> {
    #[cfg(target_arch = "x86_64")]
    return Level::new().as_avx2().map(Level::Avx2);
    #[cfg(not(target_arch = "x86_64"))]
    None
}
