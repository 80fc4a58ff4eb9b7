//! Scaling each row to a set length.

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch};

use crate::lanes::{add_scaled, dot};
use crate::{Kernel, Matrix, MatrixBuf, apply};

/// Keeps a row of zeros, and its gradient, finite.
const EPSILON: f32 = 1e-8;

/// Scales each row to a root mean square of one. There is no gain: a linear map always follows.
pub fn rms_norm(input: &Tensor) -> Result<Tensor> {
    apply(Norm { length: (input.dim(1)? as f32).sqrt() }, [input])
}

/// Scales each row to unit length.
pub fn unit_rows(input: &Tensor) -> Result<Tensor> {
    apply(Norm { length: 1.0 }, [input])
}

struct Norm {
    length: f32,
}

impl Kernel<1> for Norm {
    fn plain(&self, [input]: [&Tensor; 1]) -> Result<Tensor> {
        let lengths = (input.sqr()?.sum_keepdim(1)? + f64::from(EPSILON))?.sqrt()?;
        input.broadcast_div(&lengths)? * f64::from(self.length)
    }

    fn forward(&self, level: Level, [input]: [Matrix; 1]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros_like(input);
        dispatch!(level, simd => for index in 0..input.height() {
            let row = input.row(index);
            let scale = self.length / (dot(simd, row, row) + EPSILON).sqrt();
            add_scaled(simd, output.row_mut(index), scale, row);
        });
        output
    }

    fn backward(&self, level: Level, [input]: [Matrix; 1], gradient: Matrix) -> [MatrixBuf; 1] {
        let mut of_input = MatrixBuf::zeros_like(input);
        dispatch!(level, simd => for index in 0..input.height() {
            let (row, of_row) = (input.row(index), gradient.row(index));
            let square = dot(simd, row, row) + EPSILON;
            let scale = self.length / square.sqrt();
            add_scaled(simd, of_input.row_mut(index), scale, of_row);
            add_scaled(simd, of_input.row_mut(index), -scale * dot(simd, row, of_row) / square, row);
        });
        [of_input]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_kernel_is_right;

    #[test]
    fn is_right() -> Result<()> {
        assert_kernel_is_right(|| Norm { length: 1.0 }, [(1, 16)])?;
        assert_kernel_is_right(|| Norm { length: 3.0 }, [(17, 96)])
    }
}
