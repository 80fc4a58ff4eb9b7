//! With labels: the pooled vectors are whitened by how much relatives differ.

use candle_core::{DType, Device, Tensor};
use embedsim_encoder::{Model, POOLED_HEAD, POOLED_WIDTH};
use embedsim_tensor::MatrixBuf;
use rayon::prelude::*;

use super::algebra::{blend, spread, whitener};
use crate::Result;
use crate::data::{Corpus, Hierarchy};

/// Members of one group that are looked at, so that large groups do not decide.
const MEMBERS: usize = 8;
/// With fewer differences between relatives than this, the estimate would be noise.
const FEWEST_DIFFERENCES: usize = 4 * POOLED_WIDTH;
/// The shares of the variation between relatives, of all variation, and of an even floor.
const BLEND: [f64; 3] = [0.6, 0.25, 0.15];

type Vector = [f64; POOLED_WIDTH];

/// The model with its pooled vectors whitened, or `None` if the corpus has too few relatives.
pub fn by_relatives(
    model: &Model,
    corpus: &Corpus,
    hierarchy: &Hierarchy,
) -> Result<Option<Model>> {
    let embed = |&entry: &usize| Ok(corpus.embed(entry, model)?.map(f64::from));
    let groups = hierarchy.levels[hierarchy.relatives_level()].members.par_iter();
    let groups = groups.map(|members| {
        members.iter().step_by(members.len().div_ceil(MEMBERS)).map(embed).collect()
    });
    let groups: Vec<Vec<Vector>> = groups.collect::<Result<_>>()?;
    let neighbours = groups.iter().flat_map(|group| group.windows(2));
    let differences: Vec<Vector> =
        neighbours.map(|pair| std::array::from_fn(|axis| pair[0][axis] - pair[1][axis])).collect();
    if differences.len() < FEWEST_DIFFERENCES {
        return Ok(None);
    }

    let spread_of = |vectors: &[Vector]| {
        spread(&Tensor::from_slice(vectors.as_flattened(), ((), POOLED_WIDTH), &Device::Cpu)?)
    };
    let map = whitener(&blend([&spread_of(&differences)?, &spread_of(&groups.concat())?], BLEND)?)?;
    let mut weights = model.weights().clone();
    let head = weights[POOLED_HEAD].clone().into_tensor(&Device::Cpu)?.to_dtype(DType::F64)?;
    let head = (head.matmul(&map)? / (POOLED_WIDTH as f64).sqrt())?;
    weights.insert(POOLED_HEAD.into(), MatrixBuf::from_tensor(&head.to_dtype(DType::F32)?)?);
    Ok(Some(Model::new(model.info.clone(), weights)?))
}
