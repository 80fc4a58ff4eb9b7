//! The vocabulary, which all sizes of ESM-2 share.

pub const VOCABULARY_SIZE: usize = 33;
pub const START: u8 = 0;
pub const PADDING: u8 = 1;
pub const END: u8 = 2;

/// The amino acids in order of their tokens.
const LETTERS: &[u8] = b"LAGVSERTIDPKQNFYMHWCXBUZO";
const FIRST_LETTER: u8 = 4;
const X: u8 = 24;

/// One token for each letter, of either case. Anything but an amino acid is read as X.
pub fn tokenise(sequence: &[u8]) -> Vec<u8> {
    let token = |letter: &u8| {
        let place = LETTERS.iter().position(|known| known.eq_ignore_ascii_case(letter));
        place.map_or(X, |place| FIRST_LETTER + place as u8)
    };
    sequence.iter().map(token).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignores_case_and_reads_strange_letters_as_x() {
        assert_eq!(tokenise(b"LlCOX"), [4, 4, 23, 28, 24]);
        assert_eq!(tokenise(b"J*-. \xff"), tokenise(b"XXXXXX"));
    }
}
