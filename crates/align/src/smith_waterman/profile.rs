//! The query laid out so that one target residue meets sixteen of its residues at once.
//!
//! The layout is striped (Farrar 2007): residue `lane * stripes + stripe` sits in that lane of
//! that stripe. A 32-bit word holds four components as bytes where the processor can multiply
//! those (AVX-512 VNNI), and elsewhere two as 16-bit integers.

use std::slice::ChunksExact;

use fearless_simd::{Simd, i16x32, i32x16, prelude::*};

use crate::ResidueVector;
use crate::lanes::{Block, LANES};

/// What a lane past the query's end scores against anything.
const PADDING: i32 = -(1 << 29);

/// For each stripe, a block of constant terms and then one for each word.
#[derive(Clone)]
pub struct Profile(Vec<Block<i32>>);

impl Profile {
    pub fn new<S: Simd>(simd: S, query: &[ResidueVector], shift: i32) -> Self {
        let (stripes, size) = (query.len().div_ceil(LANES), 1 + word_count(simd));
        let mut blocks = vec![Block([0; LANES]); stripes * size];
        for (stripe, blocks) in blocks.chunks_exact_mut(size).enumerate() {
            blocks[0] = Block([PADDING; LANES]);
            for (lane, vector) in query[stripe..].iter().step_by(stripes).enumerate() {
                let sum: i32 = vector.iter().map(|&value| i32::from(value)).sum();
                blocks[0].0[lane] = -shift - if has_vnni(simd) { 128 * sum } else { 0 };
                for (block, word) in blocks[1..].iter_mut().zip(words(simd, vector)) {
                    block.0[lane] = word;
                }
            }
        }
        Self(blocks)
    }

    /// Takes the `simd` that made the profile.
    #[inline(always)]
    pub fn stripes<S: Simd>(&self, simd: S) -> ChunksExact<'_, Block<i32>> {
        self.0.chunks_exact(1 + word_count(simd))
    }
}

/// Writes the target's words into `buffer`, and gives them residue by residue.
///
/// This is a pass of its own because LLVM 22 never finishes compiling it fused with [`Probe::new`].
#[inline(always)]
pub fn target_words<'a, S: Simd>(
    simd: S,
    target: &[ResidueVector],
    buffer: &'a mut Vec<i32>,
) -> ChunksExact<'a, i32> {
    buffer.resize(target.len() * word_count(simd), 0);
    // VNNI wants one side unsigned. That adds 128 to each byte, which the constant terms undo.
    let flip = if has_vnni(simd) { i32::from_ne_bytes([0x80; 4]) } else { 0 };
    for (slots, vector) in buffer.chunks_exact_mut(word_count(simd)).zip(target) {
        for (slot, word) in slots.iter_mut().zip(words(simd, vector)) {
            *slot = word ^ flip;
        }
    }
    buffer.chunks_exact(word_count(simd))
}

/// One target residue, each of its words in every lane.
pub struct Probe<S: Simd>([i32x16<S>; 16]);

impl<S: Simd> Probe<S> {
    #[inline(always)]
    pub fn new(simd: S, words: &[i32]) -> Self {
        let mut splats = [i32x16::splat(simd, 0); 16];
        for (splat, &word) in splats.iter_mut().zip(&words[..word_count(simd)]) {
            *splat = i32x16::splat(simd, word);
        }
        Self(splats)
    }

    /// The dot products with a stripe's residues, less the shift.
    #[inline(always)]
    pub fn similarities(&self, simd: S, stripe: &[Block<i32>]) -> i32x16<S> {
        let mut sums = stripe[0].load(simd);
        for word in 0..word_count(simd) {
            sums = add_products(simd, sums, self.0[word], stripe[1 + word].load(simd));
        }
        sums
    }
}

#[inline(always)]
fn has_vnni<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(_) => true,
        _ => false,
    }
}

#[inline(always)]
fn word_count<S: Simd>(simd: S) -> usize {
    if has_vnni(simd) { 8 } else { 16 }
}

#[inline(always)]
fn words<S: Simd>(simd: S, vector: &ResidueVector) -> [i32; 16] {
    if has_vnni(simd) {
        bytemuck::cast([*vector, [0; 32]])
    } else {
        bytemuck::cast(vector.map(i16::from))
    }
}

#[inline(always)]
fn add_products<S: Simd>(
    simd: S,
    sums: i32x16<S>,
    target: i32x16<S>,
    query: i32x16<S>,
) -> i32x16<S> {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(avx512) => {
            vnni::add_products(avx512, sums.into(), target.into(), query.into()).simd_into(simd)
        }
        _ => {
            sums + target.bitcast::<i16x32<S>>().pairwise_dot_product(query.bitcast::<i16x32<S>>())
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod vnni {
    use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn add_products(
            avx512: Avx512,
            sums: __m512i,
            unsigned: __m512i,
            signed: __m512i,
        ) -> __m512i {
            _mm512_dpbusd_epi32(sums, unsigned, signed)
        }
    );
}
