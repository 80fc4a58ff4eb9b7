//! The twenty standard amino acids, and how readily one takes another's place.

/// Their letters, in the order of their kinds.
pub const LETTERS: &[u8; 20] = b"ARNDCQEGHILKMFPSTWYV";
/// The number of kinds of residue: the standard ones, then all the others as one.
pub const KINDS: usize = LETTERS.len() + 1;
/// The kind of all the others.
pub const OTHER: usize = LETTERS.len();

/// Henikoff and Henikoff's BLOSUM62, in half bits: the lower triangle, in the order of [`LETTERS`].
#[rustfmt::skip]
const BLOSUM62: [&[i8]; 20] = [
    &[ 4],
    &[-1,  5],
    &[-2,  0,  6],
    &[-2, -2,  1,  6],
    &[ 0, -3, -3, -3,  9],
    &[-1,  1,  0,  0, -3,  5],
    &[-1,  0,  0,  2, -4,  2,  5],
    &[ 0, -2,  0, -1, -3, -2, -2,  6],
    &[-2,  0,  1, -1, -3,  0,  0, -2,  8],
    &[-1, -3, -3, -3, -1, -3, -3, -4, -3,  4],
    &[-1, -2, -3, -4, -1, -2, -3, -4, -3,  2,  4],
    &[-1,  2,  0, -1, -3,  1,  1, -2, -1, -3, -2,  5],
    &[-1, -1, -2, -3, -1,  0, -2, -3, -2,  1,  2, -1,  5],
    &[-2, -3, -3, -3, -2, -3, -3, -3, -1,  0,  0, -3,  0,  6],
    &[-1, -2, -2, -1, -3, -1, -1, -2, -2, -3, -3, -1, -2, -4,  7],
    &[ 1, -1,  1,  0, -1,  0,  0,  0, -1, -2, -2,  0, -1, -2, -1,  4],
    &[ 0, -1,  0, -1, -1, -1, -1, -2, -2, -1, -1, -1, -1, -2, -1,  1,  5],
    &[-3, -3, -4, -4, -2, -2, -3, -2, -2, -3, -2, -3, -1,  1, -4, -3, -2, 11],
    &[-2, -2, -2, -3, -2, -1, -2, -3,  2, -1, -1, -2, -1,  3, -3, -2, -2,  2,  7],
    &[ 0, -3, -3, -3, -1, -2, -2, -3, -3,  3,  1, -2,  1, -1, -2, -2,  0, -3, -1,  4],
];

/// The kind of a residue by its letter, below [`KINDS`].
#[inline]
pub fn kind(letter: u8) -> usize {
    const KIND_OF: [u8; 256] = {
        let (mut kinds, mut kind) = ([OTHER as u8; 256], 0);
        while kind < LETTERS.len() {
            kinds[LETTERS[kind] as usize] = kind as u8;
            kind += 1;
        }
        // Selenocysteine and pyrrolysine have their groups where cysteine and lysine do.
        kinds[b'U' as usize] = kinds[b'C' as usize];
        kinds[b'O' as usize] = kinds[b'K' as usize];
        kinds
    };
    KIND_OF[usize::from(letter)].into()
}

/// Whether a letter says which amino acid it is.
pub fn is_standard(letter: u8) -> bool {
    kind(letter) != OTHER
}

/// The BLOSUM62 score of two kinds, unless one is [`OTHER`].
#[inline]
pub fn blosum62(one: usize, other: usize) -> Option<i8> {
    BLOSUM62.get(one.max(other)).map(|row| row[one.min(other)])
}
