//! The query laid out so that one target residue meets sixteen of its residues at once.
//!
//! The layout is striped (Farrar 2007): residue `lane * stripes + stripe` sits in that lane of
//! that stripe. A 32-bit word holds four components as bytes where the processor can multiply
//! those safely (AVX-512, and mostly AVX2), and elsewhere two as 16-bit integers.

use std::borrow::Cow;

use fearless_simd::{Level, Simd, i16x32, i32x16, prelude::*};

use crate::ResidueVector;
use crate::lanes::{Block, LANES};

/// What a lane past the query's end scores against anything.
const PADDING: i32 = -(1 << 29);
/// The instructions that multiply bytes want one side unsigned, so the target's are raised by this.
const TARGET_OFFSET: i32 = 128;

/// For each stripe, a block of constant terms and then one for each word.
#[derive(Clone)]
pub struct Profile {
    blocks: Vec<Block<i32>>,
    has_bytes: bool,
}

impl Profile {
    pub fn new(level: Level, query: &[ResidueVector], shift: i32) -> Self {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => {
                let constant = |vector| -shift - TARGET_OFFSET * x86::sum(vector, 0..4);
                Self::striped::<8>(query, PADDING, constant, bytemuck::cast)
            }
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) if query.iter().all(x86::never_saturates) => {
                // Each half of a word has a sum of its own, which may wrap on the way.
                let constant = |vector| {
                    let half =
                        |places, shift: i32| -shift - TARGET_OFFSET * x86::sum(vector, places);
                    (half(0..2, shift / 2) & 0xffff) | (half(2..4, shift - shift / 2) << 16)
                };
                Self::striped::<8>(query, bytemuck::cast([i16::MIN; 2]), constant, bytemuck::cast)
            }
            _ => Self::striped(query, PADDING, |_| -shift, widen),
        }
    }

    fn striped<const WORDS: usize>(
        query: &[ResidueVector],
        padding: i32,
        constant: impl Fn(ResidueVector) -> i32,
        words: impl Fn(ResidueVector) -> [i32; WORDS],
    ) -> Self {
        let stripes = query.len().div_ceil(LANES);
        let mut blocks = vec![Block([0; LANES]); stripes * (1 + WORDS)];
        for (stripe, blocks) in blocks.chunks_exact_mut(1 + WORDS).enumerate() {
            blocks[0] = Block([padding; LANES]);
            for (lane, &vector) in query[stripe..].iter().step_by(stripes).enumerate() {
                blocks[0].0[lane] = constant(vector);
                for (block, word) in blocks[1..].iter_mut().zip(words(vector)) {
                    block.0[lane] = word;
                }
            }
        }
        Self { blocks, has_bytes: WORDS * size_of::<i32>() == size_of::<ResidueVector>() }
    }

    /// The target as [`compare`](Self::compare) reads it.
    ///
    /// This is a pass of its own because LLVM 22 never finishes compiling it fused with the products.
    #[inline(always)]
    pub fn prepare<'a>(&self, target: &'a [ResidueVector]) -> Cow<'a, [ResidueVector]> {
        let mut target = Cow::from(target);
        if self.has_bytes {
            for value in target.to_mut().as_flattened_mut() {
                *value = value.wrapping_add_unsigned(TARGET_OFFSET as u8);
            }
        }
        target
    }

    /// Writes a target residue's dot product with each query residue, less the shift.
    ///
    /// Takes the level that made the profile, and a vector from [`prepare`](Self::prepare).
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        vector: &ResidueVector,
        similarities: &mut [Block<i32>],
    ) {
        match simd.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(avx512) => {
                x86::compare_avx512(avx512, &self.blocks, vector, similarities)
            }
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(avx2) if self.has_bytes => {
                x86::compare_avx2(avx2, &self.blocks, vector, similarities)
            }
            _ => {
                let words = widen(*vector);
                for (stripe, similarity) in self.blocks.as_chunks::<17>().0.iter().zip(similarities)
                {
                    let mut sums = stripe[0].load(simd);
                    for (block, word) in stripe[1..].iter().zip(words) {
                        let word: i16x32<S> = i32x16::splat(simd, word).bitcast();
                        sums += word.pairwise_dot_product(block.load(simd).bitcast::<i16x32<S>>());
                    }
                    *similarity = Block(sums.to_array());
                }
            }
        }
    }
}

#[inline(always)]
fn widen(vector: ResidueVector) -> [i32; 16] {
    let mut wide = [0i16; 32];
    for (wide, value) in wide.iter_mut().zip(vector) {
        *wide = value.into();
    }
    bytemuck::cast(wide)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::ops::Range;

    use fearless_simd::{i32x8, i32x16, kernel, prelude::*};

    use crate::ResidueVector;
    use crate::lanes::Block;

    /// The sum of the components at these places in each word.
    pub fn sum(vector: ResidueVector, places: Range<usize>) -> i32 {
        vector.chunks_exact(4).flat_map(|word| &word[places.clone()]).map(|&x| i32::from(x)).sum()
    }

    /// AVX2 adds two products in 16 bits, which only two large components of one sign can pass.
    /// About one chain in a hundred has a residue with such a pair.
    pub fn never_saturates(vector: &ResidueVector) -> bool {
        let mut sums = vector.as_chunks().0.iter().map(|&[x, y]| i32::from(x) + i32::from(y));
        sums.all(|sum| sum.abs() * i32::from(u8::MAX) <= i32::from(i16::MAX))
    }

    kernel!(
        #[inline(always)]
        pub fn compare_avx512(
            avx512: Avx512,
            profile: &[Block<i32>],
            vector: &ResidueVector,
            similarities: &mut [Block<i32>],
        ) {
            let words: [i32; 8] = bytemuck::cast(*vector);
            for (stripe, similarity) in profile.as_chunks::<9>().0.iter().zip(similarities) {
                let mut sums = stripe[0].load(avx512).into();
                for (block, word) in stripe[1..].iter().zip(words) {
                    sums = _mm512_dpbusd_epi32(
                        sums,
                        _mm512_set1_epi32(word),
                        block.load(avx512).into(),
                    );
                }
                *similarity = Block(i32x16::simd_from(avx512, sums).to_array());
            }
        }
    );

    kernel!(
        /// Any part of the dot product of two unit vectors fits 16 bits, so sums widen only once.
        #[inline(always)]
        pub fn compare_avx2(
            avx2: Avx2,
            profile: &[Block<i32>],
            vector: &ResidueVector,
            similarities: &mut [Block<i32>],
        ) {
            let words: [i32; 8] = bytemuck::cast(*vector);
            for (stripe, similarity) in profile.as_chunks::<9>().0.iter().zip(similarities) {
                for half in [0..8, 8..16] {
                    let mut sums = i32x8::from_slice(avx2, &stripe[0].0[half.clone()]).into();
                    for (block, word) in stripe[1..].iter().zip(words) {
                        let query = i32x8::from_slice(avx2, &block.0[half.clone()]).into();
                        sums = _mm256_add_epi16(
                            sums,
                            _mm256_maddubs_epi16(_mm256_set1_epi32(word), query),
                        );
                    }
                    let dots =
                        i32x8::simd_from(avx2, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
                    dots.store_slice(&mut similarity.0[half]);
                }
            }
        }
    );
}
