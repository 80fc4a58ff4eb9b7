//! Means of chosen rows: pooling, and picking rows out.

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch};

use crate::lanes::add_scaled;
use crate::{Kernel, Matrix, MatrixBuf, apply};

/// One row for each group of row indices: the mean of those rows. Groups may overlap.
pub fn average_rows<G: IntoIterator<Item = usize>>(
    input: &Tensor,
    groups: impl IntoIterator<Item = G>,
) -> Result<Tensor> {
    apply(Average::new(groups), [input])
}

struct Average {
    /// The groups' rows, end to end.
    rows: Vec<u32>,
    /// Where each group starts in `rows`, and where the last ends.
    bounds: Vec<usize>,
}

impl Average {
    fn new<G: IntoIterator<Item = usize>>(groups: impl IntoIterator<Item = G>) -> Self {
        let (mut rows, mut bounds) = (Vec::new(), vec![0]);
        for group in groups {
            rows.extend(group.into_iter().map(|row| row as u32));
            bounds.push(rows.len());
        }
        Self { rows, bounds }
    }

    /// Each group's index, rows and the share of one row in its mean.
    fn groups(&self) -> impl Iterator<Item = (usize, &[u32], f32)> {
        let groups = self.bounds.windows(2).map(|bounds| &self.rows[bounds[0]..bounds[1]]);
        groups.enumerate().map(|(group, rows)| (group, rows, 1.0 / rows.len() as f32))
    }
}

impl Kernel<1> for Average {
    fn plain(&self, [input]: [&Tensor; 1]) -> Result<Tensor> {
        let terms = self
            .groups()
            .flat_map(|(group, rows, share)| rows.iter().map(move |_| (group as u32, share)));
        let (groups, shares): (Vec<u32>, Vec<f32>) = terms.unzip();
        let device = input.device();
        let picked = input.index_select(&Tensor::new(&self.rows[..], device)?, 0)?;
        let shared = picked.broadcast_mul(&Tensor::new(shares, device)?.unsqueeze(1)?)?;
        let zeros = Tensor::zeros((self.bounds.len() - 1, input.dim(1)?), input.dtype(), device)?;
        zeros.index_add(&Tensor::new(groups, device)?, &shared, 0)
    }

    fn forward(&self, level: Level, [input]: [Matrix; 1]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros(self.bounds.len() - 1, input.width);
        dispatch!(level, simd => for (group, rows, share) in self.groups() {
            for &row in rows {
                add_scaled(simd, output.row_mut(group), share, input.row(row as usize));
            }
        });
        output
    }

    fn backward(&self, level: Level, [input]: [Matrix; 1], gradient: Matrix) -> [MatrixBuf; 1] {
        let mut of_input = MatrixBuf::zeros_like(input);
        dispatch!(level, simd => for (group, rows, share) in self.groups() {
            for &row in rows {
                add_scaled(simd, of_input.row_mut(row as usize), share, gradient.row(group));
            }
        });
        [of_input]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_kernel_is_right;

    #[test]
    fn is_right_for_overlapping_single_and_empty_groups() -> Result<()> {
        assert_kernel_is_right(|| Average::new([0..17, 3..9, 4..5, 2..2]), [(20, 32)])
    }
}
