//! What cannot be asked of a sequence, refused before any work.

use embedsim_core::{Inputs, Method, Result};

/// The columns that need the coordinates of both sides.
const GEOMETRY_COLUMNS: [&str; 10] =
    ["qtmscore", "ttmscore", "alntmscore", "rmsd", "lddt", "lddtfull", "u", "t", "ttm_u", "ttm_t"];
/// Those that need the query's, and the target's.
const SIDE_COLUMNS: [&str; 2] = ["qca", "tca"];
/// Those that need a ranking.
const RANKED_COLUMNS: [&str; 4] = ["score", "bits", "evalue", "prob"];

/// Refuses FASTA on either side if a column, the method, or one of the `options` that is set needs
/// its coordinates.
pub fn refuse_geometry(
    sides: [&Inputs; 2],
    columns: &[&str],
    method: Method,
    options: &[(&str, bool)],
) -> Result<()> {
    for (inputs, own_column) in sides.into_iter().zip(SIDE_COLUMNS) {
        refuse_options(inputs, options)?;
        refuse_options(inputs, &[("--alignment tm", method == Method::Tm)])?;
        for name in columns {
            if GEOMETRY_COLUMNS.contains(name) || *name == own_column {
                inputs.require_structures(format_args!("the column `{name}`"))?;
            }
        }
    }
    Ok(())
}

/// Refuses FASTA if any of the `options` is set.
pub fn refuse_options(inputs: &Inputs, options: &[(&str, bool)]) -> Result<()> {
    let first = options.iter().find(|(_, is_set)| *is_set);
    first.map_or(Ok(()), |(option, _)| inputs.require_structures(option))
}

/// Whether any column comes from a ranking.
pub fn is_ranked(columns: &[&str]) -> bool {
    columns.iter().any(|name| RANKED_COLUMNS.contains(name))
}
