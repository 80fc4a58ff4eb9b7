//! Tells the copies of a biological assembly from the models of an ensemble, which files store alike.

use crate::chain::{Chain, Point, squared_distance};

/// The C-alphas of a model that are looked at.
const SAMPLES: usize = 64;
/// Two C-alphas nearer than this cannot both be there, in ångströms.
const CLASH: f32 = 3.0;
/// Models lie on top of each other if more than one C-alpha in this many clashes.
const RAREST_CLASH: usize = 8;

/// Whether the chains' models are copies that make up one body: each lies clear of the one before.
/// The models of an NMR or MD ensemble do not. The chains are in the order of their models.
pub fn are_copies(chains: &[Chain]) -> bool {
    let models = chains.chunk_by(|one, next| one.model == next.model);
    !models.clone().zip(models.skip(1)).any(|(before, model)| overlap(before, model))
}

fn overlap(one: &[Chain], other: &[Chain]) -> bool {
    let step = points(one).count().div_ceil(SAMPLES).max(1);
    let clashes = |point: &&Point| {
        points(other).any(|other| squared_distance(**point, *other) < CLASH * CLASH)
    };
    let samples = points(one).step_by(step);
    samples.clone().filter(clashes).count() * RAREST_CLASH > samples.count()
}

fn points(chains: &[Chain]) -> impl Iterator<Item = &Point> + Clone {
    chains.iter().flat_map(|chain| &chain.coordinates)
}
