//! Which amino acids may stand at a position of a site, and the evidence that each gives.

use embedsim_structure::substitution::{KINDS, OTHER, blosum62, is_standard, kind};

/// The share of each in proteins of known structure, in per cent.
const PERCENTAGES: [f32; 20] = [
    8.0, 5.2, 4.2, 5.8, 1.4, 3.8, 6.9, 7.2, 2.4, 5.8, 9.4, 5.9, 2.1, 4.0, 4.6, 6.0, 5.5, 1.4, 3.4,
    7.0,
];

const NATS_PER_HALF_BIT: f32 = std::f32::consts::LN_2 / 2.0;

/// What may stand at a position, besides the amino acid that the query has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// These, or nothing else.
    Listed(Option<Allowed>),
    /// Anything, as far as evolution makes it likely.
    Any,
}

impl Rule {
    /// For each kind, how much likelier it is at the position than anywhere, in nats.
    pub fn log_odds(self, letter: u8) -> [f32; KINDS] {
        match self {
            Self::Listed(further) => {
                further.into_iter().fold(Allowed::only(letter), Allowed::or).log_odds()
            }
            Self::Any => substitution_log_odds(letter),
        }
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowed(u32);

impl Allowed {
    pub const ALL: Self = Self((1 << KINDS) - 1);

    /// Only this residue's kind; but an unknown residue could be any.
    fn only(letter: u8) -> Self {
        if is_standard(letter) { Self(1 << kind(letter)) } else { Self::ALL }
    }

    /// What a letter of a substitution stands for, in Folddisco's syntax.
    pub fn from_code(code: char) -> Option<Self> {
        let own = [u8::try_from(code).ok()?];
        let letters: &[u8] = match code {
            'X' | 'x' => return Some(Self::ALL),
            'p' => b"RHK",
            'n' => b"DE",
            'h' => b"NQSTY",
            'b' => b"ACGILMFPV",
            'a' => b"HFWY",
            'B' => b"ND",
            'Z' => b"QE",
            'J' => b"IL",
            'A'..='Z' => &own,
            _ => return None,
        };
        letters.iter().map(|&letter| Self::only(letter)).reduce(Self::or)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn contains(self, kind: usize) -> bool {
        self.0 >> kind & 1 == 1
    }

    fn log_odds(self) -> [f32; KINDS] {
        let allowed = (0..OTHER).filter(|&kind| self.contains(kind));
        let share = allowed.map(|kind| PERCENTAGES[kind]).sum::<f32>() / 100.0;
        let odds = if self == Self::ALL { 0.0 } else { -share.ln() };
        std::array::from_fn(|kind| if self.contains(kind) { odds } else { f32::NEG_INFINITY })
    }
}

fn substitution_log_odds(letter: u8) -> [f32; KINDS] {
    let own = kind(letter);
    std::array::from_fn(|other| blosum62(own, other).map_or(0.0, f32::from) * NATS_PER_HALF_BIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of each kind at the position, summed.
    fn total(log_odds: [f32; KINDS]) -> f32 {
        PERCENTAGES.iter().zip(log_odds).map(|(share, odds)| share / 100.0 * odds.exp()).sum()
    }

    #[test]
    fn log_odds_are_those_of_a_distribution() {
        for code in "XpnhbaBZJUHS".chars() {
            let sum = total(Allowed::from_code(code).unwrap().log_odds());
            assert!((sum - 1.0).abs() < 1e-4, "{code}: {sum}");
        }
        // BLOSUM62 is rounded, and was counted on proteins with more cysteine.
        for &letter in embedsim_structure::substitution::LETTERS {
            let sum = total(substitution_log_odds(letter));
            assert!((sum - 1.0).abs() < 0.2, "{}: {sum}", char::from(letter));
        }
    }
}
