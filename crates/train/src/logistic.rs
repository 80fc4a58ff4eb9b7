//! Logistic regression, for the few weights of a calibration.

/// One observation.
pub struct Case<const N: usize> {
    pub features: [f64; N],
    pub outcome: bool,
    /// How many observations it counts for.
    pub weight: f64,
}

/// The weight of each feature in the log-odds of the outcome, by Newton's method. A slight `pull`
/// towards zero keeps them finite when the outcomes separate perfectly.
pub fn regress<const N: usize>(cases: &[Case<N>], pull: f64) -> [f64; N] {
    let mut weights = [0.0; N];
    for _ in 0..30 {
        let mut gradient = weights.map(|weight| pull * weight);
        let mut hessian: [[f64; N]; N] = std::array::from_fn(|row| {
            std::array::from_fn(|column| pull * f64::from(row == column))
        });
        for Case { features, outcome, weight } in cases {
            let log_odds: f64 = weights.iter().zip(features).map(|(weight, x)| weight * x).sum();
            let probability = (1.0 + (-log_odds).exp()).recip();
            add(&mut gradient, weight * (probability - f64::from(*outcome)), features);
            for (row, x) in hessian.iter_mut().zip(features) {
                add(row, weight * probability * (1.0 - probability) * x, features);
            }
        }
        add(&mut weights, -1.0, &solve(hessian, gradient));
    }
    weights
}

fn add<const N: usize>(sum: &mut [f64; N], scale: f64, terms: &[f64; N]) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

/// Gauss-Jordan elimination. A positive definite matrix needs no pivoting.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut vector: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        let pivot_row = matrix[pivot];
        for row in (0..N).filter(|&row| row != pivot) {
            let scale = -matrix[row][pivot] / pivot_row[pivot];
            add(&mut matrix[row], scale, &pivot_row);
            vector[row] += scale * vector[pivot];
        }
    }
    std::array::from_fn(|row| vector[row] / matrix[row][row])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regression_finds_known_odds() {
        // Odds of 1 to 3 at 0, and 3 to 1 at 1.
        let cases = [(0.0, true, 1e3), (0.0, false, 3e3), (1.0, true, 3e3), (1.0, false, 1e3)]
            .map(|(x, outcome, weight)| Case { features: [x, 1.0], outcome, weight });
        let [slope, intercept] = regress(&cases, 0.01);
        assert!((slope - 9f64.ln()).abs() < 1e-3 && (intercept + 3f64.ln()).abs() < 1e-3);
    }
}
