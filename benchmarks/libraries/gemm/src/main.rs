//! The layer's widest product, by the `gemm` crate with its AVX-512 kernels.

use std::hint::black_box;

use trial_common::{report_products, values};

fn main() {
    report_products(|[rows, inner], [_, columns]| {
        let (left, right) = (values(&[rows, inner]), values(&[inner, columns]));
        let mut product = vec![0.0_f32; rows * columns];
        // SAFETY: each pointer is to a row-major matrix of the sizes and strides given with it.
        #[rustfmt::skip]
        let multiply = move || unsafe {
            gemm::gemm(
                rows, columns, inner,
                black_box(product.as_mut_ptr()), 1, columns as isize, false,
                left.as_ptr(), 1, inner as isize,
                right.as_ptr(), 1, columns as isize,
                0.0, 1.0, false, false, false, gemm::Parallelism::None,
            )
        };
        multiply
    });
}
