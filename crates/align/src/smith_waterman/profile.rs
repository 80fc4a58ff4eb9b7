//! The query laid out so that one target residue meets sixteen of its residues at once.
//!
//! The layout is striped (Farrar 2007): residue `lane * stripes + stripe` sits in that lane of
//! that stripe. A 32-bit word holds four components as bytes where the processor can multiply
//! those (AVX-512 and AVX2), and elsewhere two as 16-bit integers.

use std::borrow::Cow;

use fearless_simd::{Level, Simd, i16x32, i32x16, prelude::*};

use crate::ResidueVector;
use crate::lanes::{Block, LANES};

/// What a lane past the query's end scores against anything.
const PADDING: i32 = -(1 << 29);

/// For each stripe, a block of constant terms and then one for each word.
#[derive(Clone)]
pub struct Profile(Vec<Block<i32>>);

impl Profile {
    pub fn new(level: Level, query: &[ResidueVector], shift: i32) -> Self {
        match level {
            // The instruction wants one side unsigned, so 128 is added to each target byte.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Self::striped::<8>(query, shift, 128, bytemuck::cast),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Self::striped::<8>(query, shift, 0, bytemuck::cast),
            _ => Self::striped(query, shift, 0, widen),
        }
    }

    fn striped<const WORDS: usize>(
        query: &[ResidueVector],
        shift: i32,
        target_offset: i32,
        words: impl Fn(ResidueVector) -> [i32; WORDS],
    ) -> Self {
        let stripes = query.len().div_ceil(LANES);
        let mut blocks = vec![Block([0; LANES]); stripes * (1 + WORDS)];
        for (stripe, blocks) in blocks.chunks_exact_mut(1 + WORDS).enumerate() {
            blocks[0] = Block([PADDING; LANES]);
            for (lane, &vector) in query[stripe..].iter().step_by(stripes).enumerate() {
                let sum: i32 = vector.into_iter().map(i32::from).sum();
                blocks[0].0[lane] = -shift - target_offset * sum;
                for (block, word) in blocks[1..].iter_mut().zip(words(vector)) {
                    block.0[lane] = word;
                }
            }
        }
        Self(blocks)
    }

    /// Writes a target residue's dot product with each query residue, less the shift.
    ///
    /// Takes the level that made the profile, and a vector from [`prepare_target`].
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        vector: &ResidueVector,
        similarities: &mut [Block<i32>],
    ) {
        match simd.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(avx512) => x86::compare_avx512(avx512, &self.0, vector, similarities),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(avx2) => x86::compare_avx2(avx2, &self.0, vector, similarities),
            _ => {
                let words = widen(*vector);
                for (stripe, similarity) in self.0.as_chunks::<17>().0.iter().zip(similarities) {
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

/// The target as [`Profile::compare`] reads it.
///
/// This is a pass of its own because LLVM 22 never finishes compiling it fused with the products.
#[inline(always)]
pub fn prepare_target<S: Simd>(simd: S, target: &[ResidueVector]) -> Cow<'_, [ResidueVector]> {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => {
            let mut unsigned = target.to_vec();
            for value in unsigned.as_flattened_mut() {
                *value ^= i8::MIN;
            }
            unsigned.into()
        }
        _ => target.into(),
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

    use fearless_simd::{i32x8, i32x16, kernel, prelude::*};

    use crate::ResidueVector;
    use crate::lanes::Block;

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
                    let mut sums = _mm256_setzero_si256();
                    for (block, word) in stripe[1..].iter().zip(words) {
                        let query = i32x8::from_slice(avx2, &block.0[half.clone()]).into();
                        let target = _mm256_set1_epi32(word);
                        let (unsigned, signed) =
                            (_mm256_abs_epi8(target), _mm256_sign_epi8(query, target));
                        sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(unsigned, signed));
                    }
                    let dots =
                        i32x8::simd_from(avx2, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
                    let constants = i32x8::from_slice(avx2, &stripe[0].0[half.clone()]);
                    (dots + constants).store_slice(&mut similarity.0[half]);
                }
            }
        }
    );
}
