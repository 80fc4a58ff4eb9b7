//! A match, as it is reported.

use embedsim_align::{Transform, fit_weighted, superpose};
use embedsim_core::{Protein, residue_cosine};
use embedsim_structure::Point;
use embedsim_structure::substitution::kind;

use crate::matching::Target;
use crate::{Residue, Site};

/// What a hit's geometry was verified on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// Functional groups, for every residue that has one to compare; C-alphas for the others.
    SideChains,
    /// C-alphas alone, which say little of where the side chains point.
    Alphas,
}

/// A site's match in one structure.
#[derive(Clone)]
pub struct Hit<'a> {
    /// That of the chain which has most of the matched residues.
    pub name: &'a str,
    /// The structure's file.
    pub file: String,
    /// The file's title, or empty.
    pub title: String,
    /// That chain's source organism, or empty.
    pub organism: String,
    /// Each chain that has a matched residue.
    pub chains: Vec<Protein<'a>>,
    /// Log-odds against chance, in nats.
    pub score: f32,
    /// How many chance matches are expected to score as well in all the targets.
    pub evalue: f64,
    /// One slot for each of the site's residues. At least two are filled.
    pub residues: Vec<Option<Residue>>,
    /// What was compared.
    pub geometry: Geometry,
    /// Moves the target onto the site.
    pub transform: Transform,
    /// What that leaves between the compared points, one for each matched residue.
    pub rmsd: f32,
    /// The least RMSD of the matched C-alphas.
    pub alpha_rmsd: f32,
    /// How many matched residues are the same amino acid as the site's.
    pub identical: usize,
    /// The mean cosine of the matched residues' vectors: how alike their surroundings are.
    pub similarity: f32,
}

impl<'a> Hit<'a> {
    pub(crate) fn new(
        site: &Site,
        structure: &[Target<'a>],
        own: usize,
        places: &[Option<(u32, u32)>],
        (score, evalue): (f32, f64),
    ) -> Self {
        /// The C-alphas' weight, which only decides the turn about two groups.
        const SLIGHT: f32 = 1e-4;
        let residue = |(chain, position): (u32, u32)| {
            let Target { chain, vectors, .. } = &structure[chain as usize];
            Residue::new(chain, position as usize, vectors[position as usize])
        };
        let residues: Vec<_> = places.iter().map(|place| place.map(residue)).collect();
        let is_used =
            |chain: &usize| places.iter().flatten().any(|place| place.0 as usize == *chain);
        let pairs: Vec<_> = (site.residues.iter().zip(site.log_odds()).zip(&residues))
            .filter_map(|((own, odds), found)| {
                let found = found.as_ref()?;
                let groups = own.group.zip(found.group).filter(|_| odds[kind(found.letter)] > 0.0);
                Some((own, found, groups))
            })
            .collect();
        let alphas: (Vec<Point>, Vec<Point>) =
            pairs.iter().map(|(own, found, _)| (own.alpha, found.alpha)).unzip();
        let points: (Vec<Point>, Vec<Point>) = pairs
            .iter()
            .map(|(own, found, groups)| groups.unwrap_or((own.alpha, found.alpha)))
            .unzip();
        let transform = fit_weighted((0..pairs.len()).flat_map(|at| {
            [(points.0[at], points.1[at], 1.0), (alphas.0[at], alphas.1[at], SLIGHT)]
        }));
        let has_groups = pairs.iter().any(|(.., groups)| groups.is_some());
        let cosines =
            pairs.iter().map(|(own, found, _)| residue_cosine(&own.vector, &found.vector));
        Self {
            name: structure[own].name,
            file: structure[own].chain.file.clone(),
            title: structure[own].chain.title.clone(),
            organism: structure[own].chain.organism.clone(),
            chains: (0..structure.len())
                .filter(is_used)
                .map(|chain| structure[chain].protein)
                .collect(),
            score,
            evalue,
            geometry: if has_groups { Geometry::SideChains } else { Geometry::Alphas },
            transform,
            rmsd: transform.rmsd(&points.0, &points.1),
            alpha_rmsd: superpose(&alphas.0, &alphas.1).rmsd,
            identical: pairs.iter().filter(|(own, found, _)| own.letter == found.letter).count(),
            similarity: cosines.sum::<f32>() / pairs.len() as f32,
            residues,
        }
    }

    /// How many of the site's residues have a match.
    pub fn matched(&self) -> usize {
        self.residues.iter().flatten().count()
    }
}
