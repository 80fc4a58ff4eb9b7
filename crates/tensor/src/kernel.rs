//! What a fused operation provides, and how it joins candle's graph.

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Storage, Tensor, bail};
use fearless_simd::Level;
use rayon::prelude::*;

/// Rows that one thread takes at a time: few enough to stay in its cache, and a multiple of
/// every tile height of the matrix product.
const BLOCK_ROWS: usize = 384;

/// A borrowed row-major matrix.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// The rows, end to end.
    pub values: &'a [f32],
    /// The length of a row.
    pub width: usize,
}

impl<'a> Matrix<'a> {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// One row.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.width..][..self.width]
    }

    /// `count` rows from `start`.
    pub fn rows(&self, start: usize, count: usize) -> Self {
        Self { values: &self.values[start * self.width..][..count * self.width], width: self.width }
    }

    /// Consecutive runs of at most `rows` rows.
    pub fn blocks(self, rows: usize) -> impl Iterator<Item = Self> {
        self.values.chunks(rows * self.width).map(move |values| Self { values, width: self.width })
    }

    /// A copy with rows and columns exchanged.
    pub fn transposed(&self) -> MatrixBuf {
        let mut values = Vec::with_capacity(self.values.len());
        for column in 0..self.width {
            values.extend(self.values.chunks_exact(self.width).map(|row| row[column]));
        }
        MatrixBuf { values, width: self.height() }
    }

    fn of(storage: &'a CpuStorage, layout: &Layout) -> Result<Self> {
        let Some((start, end)) = layout.contiguous_offsets() else {
            bail!("fused operations need contiguous tensors")
        };
        Ok(Self { values: &storage.as_slice()?[start..end], width: layout.shape().dims2()?.1 })
    }
}

/// An owned row-major matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct MatrixBuf {
    /// The rows, end to end.
    pub values: Vec<f32>,
    /// The length of a row.
    pub width: usize,
}

impl MatrixBuf {
    /// A matrix of zeros.
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { values: vec![0.0; height * width], width }
    }

    /// Zeros in the shape of `other`.
    pub fn zeros_like(other: Matrix) -> Self {
        Self::zeros(other.height(), other.width)
    }

    /// Lets `fill` write zeroed blocks of rows, on all cores. It is told each block's first row.
    pub fn from_blocks(
        height: usize,
        width: usize,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Self {
        let mut matrix = Self::zeros(height, width);
        if height <= 2 * BLOCK_ROWS {
            fill(0, &mut matrix.values);
        } else {
            let blocks = matrix.values.par_chunks_mut(BLOCK_ROWS * width).enumerate();
            blocks.for_each(|(index, block)| fill(index * BLOCK_ROWS, block));
        }
        matrix
    }

    /// Copies a matrix from any device.
    pub fn from_tensor(tensor: &Tensor) -> Result<Self> {
        Ok(Self { values: tensor.detach().flatten_all()?.to_vec1()?, width: tensor.dims2()?.1 })
    }

    /// Moves the matrix to a device.
    pub fn into_tensor(self, device: &candle_core::Device) -> Result<Tensor> {
        let shape = (self.view().height(), self.width);
        Tensor::from_vec(self.values, shape, device)
    }

    /// Borrows the matrix.
    pub fn view(&self) -> Matrix<'_> {
        Matrix { values: &self.values, width: self.width }
    }

    /// One row, to write.
    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.width..][..self.width]
    }
}

/// An operation on one to three matrices.
pub trait Kernel<const INPUTS: usize>: Send + Sync + 'static {
    /// The definition, in stock operations. Other devices run it, and tests hold the rest to it.
    fn plain(&self, inputs: [&Tensor; INPUTS]) -> Result<Tensor>;

    /// The same result, fast.
    fn forward(&self, level: Level, inputs: [Matrix; INPUTS]) -> MatrixBuf;

    /// The gradient of each input, given that of the output. A kernel of a frozen network leaves
    /// this out, and must then never be given a variable.
    fn backward(
        &self,
        _level: Level,
        _inputs: [Matrix; INPUTS],
        _gradient: Matrix,
    ) -> [MatrixBuf; INPUTS] {
        panic!("{} has no gradient", std::any::type_name::<Self>())
    }
}

/// Runs a kernel: fused on the CPU, plainly elsewhere.
pub fn apply<const INPUTS: usize>(
    kernel: impl Kernel<INPUTS>,
    inputs: [&Tensor; INPUTS],
) -> Result<Tensor> {
    if inputs[0].device().is_cpu() {
        apply_fused(kernel, embedsim_simd::level(), inputs)
    } else {
        kernel.plain(inputs)
    }
}

pub(crate) fn apply_fused<const INPUTS: usize>(
    kernel: impl Kernel<INPUTS>,
    level: Level,
    inputs: [&Tensor; INPUTS],
) -> Result<Tensor> {
    // Repeating the last input lets candle's three-input hook serve every kernel.
    let [first, second, third] = [0, 1, 2].map(|index| inputs[index.min(INPUTS - 1)]);
    first.apply_op3(second, third, Fused { kernel, level })
}

struct Fused<K, const INPUTS: usize> {
    kernel: K,
    level: Level,
}

impl<K: Kernel<INPUTS>, const INPUTS: usize> CustomOp3 for Fused<K, INPUTS> {
    fn name(&self) -> &'static str {
        std::any::type_name::<K>()
    }

    fn cpu_fwd(
        &self,
        s1: &CpuStorage,
        l1: &Layout,
        s2: &CpuStorage,
        l2: &Layout,
        s3: &CpuStorage,
        l3: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let inputs = [Matrix::of(s1, l1)?, Matrix::of(s2, l2)?, Matrix::of(s3, l3)?];
        let output = self.kernel.forward(self.level, std::array::from_fn(|index| inputs[index]));
        let shape = (output.view().height(), output.width).into();
        Ok((CpuStorage::F32(output.values), shape))
    }

    fn bwd(
        &self,
        first: &Tensor,
        second: &Tensor,
        third: &Tensor,
        _output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = gradient.contiguous()?;
        let stored = [first, second, third, &gradient].map(Tensor::storage_and_layout);
        let matrices = stored.iter().map(|(storage, layout)| match &**storage {
            Storage::Cpu(storage) => Matrix::of(storage, layout),
            _ => bail!("fused operations run on the CPU"),
        });
        let matrices = matrices.collect::<Result<Vec<_>>>()?;
        let inputs = std::array::from_fn(|index| matrices[index]);
        let gradients = self.kernel.backward(self.level, inputs, matrices[3]);
        let mut tensors = gradients.into_iter().map(|matrix| matrix.into_tensor(first.device()));
        Ok((tensors.next().transpose()?, tensors.next().transpose()?, tensors.next().transpose()?))
    }
}
