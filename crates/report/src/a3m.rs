//! Sequences stacked on a query, as A3M.

use embedsim_structure::printable;

/// The record of a sequence, of which `matches` pairs positions with those of a query of `columns`
/// residues: `(query, sequence)`, from 0, both rising and in range.
///
/// Each column has a capital or a `-`. Residues between two matches are inserted in lower case, and
/// those before the first and after the last are left out.
pub fn a3m_record(
    name: &str,
    sequence: &[u8],
    matches: impl IntoIterator<Item = (usize, usize)>,
    columns: usize,
) -> Vec<u8> {
    let mut record = format!(">{}\n", printable(name)).into_bytes();
    let (mut next_column, mut next_residue) = (0, None);
    for (column, residue) in matches {
        record.extend((next_column..column).map(|_| b'-'));
        record.extend(sequence[next_residue.unwrap_or(residue)..residue].to_ascii_lowercase());
        record.push(sequence[residue]);
        (next_column, next_residue) = (column + 1, Some(residue + 1));
    }
    record.extend((next_column..columns).map(|_| b'-'));
    record.push(b'\n');
    record
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insertions_are_lower_case_and_deletions_are_dashes() {
        let record = a3m_record("a\nb", b"MKVLAGHW", [(1, 1), (2, 4), (5, 6)], 8);
        assert_eq!(record, b">a\\nb\n-KvlA--gH--\n");
    }
}
