//! The core of Muon (Jordan et al., 2024): a step that moves a matrix equally far in every
//! direction that its gradient spans.

use embedsim_tensor::{LANES, Matrix, MatrixBuf, Precision::Rounded};

/// Each round maps a singular value `s` to `a s + b s³ + c s⁵`. The published coefficients bring
/// all but the tiniest to between 0.7 and 1.2 in five rounds.
const COEFFICIENTS: [f32; 3] = [3.4445, -4.775, 2.0315];
const ROUNDS: usize = 5;

/// The matrix with its singular values all near one.
pub fn orthogonalised(matrix: Matrix) -> MatrixBuf {
    if matrix.height() >= matrix.width {
        return orthogonalised_tall(matrix);
    }
    // The cost grows with the square of the width, so a wide matrix is turned on its side.
    let mut padded = matrix.values.to_vec();
    padded.resize(matrix.height().next_multiple_of(LANES) * matrix.width, 0.0);
    let tall = Matrix { values: &padded, width: matrix.width }.transposed();
    let mut result = orthogonalised_tall(tall.view()).view().transposed();
    result.values.truncate(matrix.values.len());
    result
}

fn orthogonalised_tall(matrix: Matrix) -> MatrixBuf {
    let (level, width, [a, b, c]) = (embedsim_simd::level(), matrix.width, COEFFICIENTS);
    let scaled = |matrix: Matrix, factor: f32| MatrixBuf {
        values: matrix.values.iter().map(|value| value * factor).collect(),
        width,
    };
    let mut current = scaled(matrix, 1.0 / (squared_norm(matrix.values).sqrt() + 1e-12));
    for _ in 0..ROUNDS {
        let mut gram = MatrixBuf::zeros(width, width);
        Rounded.add_transposed_product(level, &mut gram.values, current.view(), current.view());
        let mut polynomial = scaled(gram.view(), b);
        Rounded.add_product(
            level,
            &mut polynomial.values,
            scaled(gram.view(), c).view(),
            gram.view(),
        );
        let mut next = scaled(current.view(), a);
        Rounded.add_product(level, &mut next.values, current.view(), polynomial.view());
        current = next;
    }
    current
}

/// The sum of squares, of whole groups of lanes.
pub fn squared_norm(values: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for group in values.as_chunks::<LANES>().0 {
        sums.iter_mut().zip(group).for_each(|(sum, value)| *sum += value * value);
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unequal_singular_values_all_come_near_one() {
        for (height, width) in [(33, 16), (17, 48)] {
            let mut matrix = MatrixBuf::zeros(height, width);
            (0..16).for_each(|index| {
                matrix.row_mut(index + 1)[index] = -0.7f32.powi(index as i32 / 2)
            });
            let result = orthogonalised(matrix.view());
            for (before, after) in matrix.values.iter().zip(&result.values) {
                assert!(
                    if *before == 0.0 { *after == 0.0 } else { (-1.25..-0.65).contains(after) },
                    "{before} to {after}"
                );
            }
        }
    }
}
