//! A chain to be classified, and the vectors of its parts.

use std::ops::Range;

use candle_core::Tensor;
use embedsim_encoder::{Model, Trace, into_rows};

use super::contacts::Contacts;
use crate::Result;
use crate::cosines::Direction;
use crate::sequences::Projection;

/// A chain that is not empty.
pub enum Subject<'a> {
    /// With the model that embeds it.
    Structure(&'a Model, Trace<'a>),
    /// With what [`Projection::read`] made of each of its residues.
    Sequence(&'a Projection, Tensor),
}

impl Subject<'_> {
    /// Its length.
    pub fn residues(&self) -> usize {
        match self {
            Self::Structure(_, trace) => trace.sequence.len(),
            Self::Sequence(_, features) => features.dims()[0],
        }
    }

    pub(super) fn contacts(&self) -> Contacts {
        match self {
            Self::Structure(_, trace) => Contacts::new(trace.coordinates),
            Self::Sequence(..) => Contacts::none(self.residues()),
        }
    }

    /// A vector for each span, of which there is at least one, from one pass over the whole chain.
    pub(super) fn windows(&self, spans: &[Range<usize>]) -> Result<Vec<Direction>> {
        Ok(match self {
            Self::Structure(model, trace) => model.pool(*trace, spans)?,
            Self::Sequence(projection, features) => {
                into_rows(&projection.pool(features, spans.iter().cloned())?)?
            }
        })
    }

    /// The vector of these segments. A structure's are embedded with nothing around them, as the
    /// references were; the language model is too slow for that.
    pub fn piece(&self, segments: &[Range<usize>]) -> Result<Direction> {
        let positions = segments.iter().flat_map(Range::clone);
        Ok(match self {
            Self::Structure(model, trace) => {
                let (coordinates, sequence): (Vec<_>, Vec<_>) = positions
                    .map(|index| (trace.coordinates[index], trace.sequence[index]))
                    .unzip();
                let (whole, trace) =
                    (0..sequence.len(), Trace { coordinates: &coordinates, sequence: &sequence });
                model.pool(trace, &[whole])?[0]
            }
            Self::Sequence(projection, features) => {
                into_rows(&projection.pool(features, [positions])?)?[0]
            }
        })
    }
}
