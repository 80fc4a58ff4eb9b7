//! Logistic and linear regression, for the few weights of a calibration.

/// The most that one of Newton's steps changes a weight.
const LONGEST_STEP: f64 = 2.0;

/// One observation.
pub struct Case<const N: usize> {
    pub features: [f64; N],
    /// What is added to its log-odds, whatever the weights.
    pub offset: f64,
    pub outcome: bool,
    /// How many observations it counts for.
    pub weight: f64,
}

impl<const N: usize> Case<N> {
    /// Of the outcome being true.
    pub fn log_odds(&self, weights: &[f64; N]) -> f64 {
        self.offset + weights.iter().zip(&self.features).map(|(weight, x)| weight * x).sum::<f64>()
    }
}

/// The weight of each feature in the log-odds of the outcome, by Newton's method. A slight `pull`
/// towards zero keeps them finite when the outcomes separate perfectly.
pub fn regress<const N: usize>(cases: &[Case<N>], pull: f64) -> [f64; N] {
    let mut weights = [0.0; N];
    for _ in 0..100 {
        let mut gradient = weights.map(|weight| pull * weight);
        let mut hessian = diagonal(pull);
        for case @ Case { features, outcome, weight, .. } in cases {
            let probability = (1.0 + (-case.log_odds(&weights)).exp()).recip();
            add(&mut gradient, weight * (probability - f64::from(*outcome)), features);
            for (row, x) in hessian.iter_mut().zip(features) {
                add(row, weight * probability * (1.0 - probability) * x, features);
            }
        }
        let step = solve(hessian, gradient);
        // A full step overshoots while some cases are far on the wrong side.
        let longest = step.iter().fold(0.0, |longest: f64, part| longest.max(part.abs()));
        add(&mut weights, -(LONGEST_STEP / longest).min(1.0), &step);
        if longest < 1e-6 {
            break;
        }
    }
    weights
}

/// The weight of each feature in the value, by least squares with the same `pull`.
pub fn least_squares<const N: usize>(
    cases: impl Iterator<Item = ([f64; N], f64)>,
    pull: f64,
) -> [f64; N] {
    let (mut products, mut sums) = (diagonal(pull), [0.0; N]);
    for (features, value) in cases {
        add(&mut sums, value, &features);
        products.iter_mut().zip(features).for_each(|(row, x)| add(row, x, &features));
    }
    solve(products, sums)
}

fn diagonal<const N: usize>(value: f64) -> [[f64; N]; N] {
    std::array::from_fn(|row| std::array::from_fn(|column| value * f64::from(row == column)))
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
            .map(|(x, outcome, weight)| Case { features: [x, 1.0], offset: 5.0, outcome, weight });
        let [slope, intercept] = regress(&cases, 0.01);
        assert!((slope - 9f64.ln()).abs() < 1e-3 && (intercept + 5.0 + 3f64.ln()).abs() < 1e-3);
    }

    #[test]
    fn least_squares_finds_the_line_through_the_means() {
        let cases = [(0.0, 1.0), (0.0, 3.0), (2.0, 7.0), (2.0, 9.0)].map(|(x, y)| ([x, 1.0], y));
        let [slope, intercept] = least_squares(cases.into_iter(), 1e-9);
        assert!((slope - 3.0).abs() < 1e-6 && (intercept - 2.0).abs() < 1e-6);
    }
}
