//! A search's hits, stacked on their queries.

use std::io::Write;

use embedsim_core::{Collection, Comparer, Comparison, Observer, Result, SearchOptions, search};
use embedsim_report::a3m_record;

use crate::output::Output;

/// Writes each query and then its hits. A NUL parts one query's records from the next's, as in
/// the file of Foldseek's `result2msa`.
pub fn search_to_a3m<'a>(
    [queries, targets]: [&'a Collection; 2],
    comparer: &'a Comparer<'a>,
    options: &SearchOptions,
    observer: &dyn Observer,
    mut output: Output,
) -> Result<()> {
    let stack = |hits: Vec<Comparison>| {
        Ok(hits.iter().map(|hit| record(hit, observer)).collect::<Result<Vec<_>>>()?.concat())
    };
    let mut in_order = queries.sorted()?.into_iter().enumerate();
    search([queries, targets], comparer, options, observer, stack, |hits: Vec<u8>| {
        let (index, query) = in_order.next().expect("one result for each query");
        let query = query.chain()?;
        let itself = (0..query.len()).map(|residue| (residue, residue));
        let head = a3m_record(&query.name, &query.sequence, itself, query.len());
        let separator = if index == 0 { "" } else { "\0" };
        Ok(output.write_all(&[separator.as_bytes(), &head, &hits].concat())?)
    })?;
    Ok(output.commit()?)
}

/// A hit with no alignment, which only a global search has, is all gaps.
fn record(hit: &Comparison, observer: &dyn Observer) -> Result<Vec<u8>> {
    let (name, columns) = (hit.target.name()?, hit.query.residues()?);
    Ok(match hit.aligned()? {
        Ok(aligned) => {
            let matches = aligned.alignment.pairs().iter().copied();
            a3m_record(name, aligned.target.sequence, matches, columns)
        }
        Err(reason) => {
            observer.notice(&format_args!("{} and {name}: {reason}", hit.query.name()?));
            a3m_record(name, &[], [], columns)
        }
    })
}
