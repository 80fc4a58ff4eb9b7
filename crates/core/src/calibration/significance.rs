//! What a score means: its E-value, and the probability of a shared superfamily.

use serde::{Deserialize, Serialize};

/// Two curves over the logarithm of the score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Significance {
    /// Points of `[ln score, ln false hits for each residue searched]`, by rising score. Lines join
    /// them. Past the last, false hits fall exponentially with the score, as chance alignments do.
    pub false_hits: Vec<[f64; 2]>,
    /// The log-odds of a shared superfamily are `slope * ln score + intercept`.
    pub slope: f32,
    /// See `slope`.
    pub intercept: f32,
}

impl Significance {
    /// The expected number of unrelated chains that score at least this among so many residues.
    pub fn evalue(&self, score: f32, residues: u64) -> f64 {
        let (Some(&[lowest, _]), Some(last)) =
            (self.false_hits.first(), self.false_hits.windows(2).last())
        else {
            return f64::NAN;
        };
        let position = f64::from(score).ln().max(lowest);
        let line = self.false_hits.windows(2).find(|line| position <= line[1][0]).unwrap_or(last);
        let ([left, start], [right, end]) = (line[0], line[1]);
        let past_right =
            if position > right { (position - right).exp_m1() } else { position - right };
        residues as f64 * (end + (end - start) / (right - left) * past_right).exp()
    }

    /// The probability that a hit with this score shares the query's superfamily.
    pub fn probability(&self, score: f32) -> f32 {
        (1.0 + (-self.slope * score.ln() - self.intercept).exp()).recip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_pass_through_their_points_and_go_on_beyond_them() {
        let false_hits =
            [[1.0, 1e-2], [10.0, 1e-4], [100.0, 1e-8]].map(|point| point.map(f64::ln)).into();
        let curves = Significance { false_hits, slope: 2.0, intercept: -2.0 * 10f32.ln() };
        for (score, expected) in
            [(0.0, 10.0), (10.0, 0.1), (10f32.powf(1.5), 1e-3), (200.0, 1e-5 * (-4f64).exp())]
        {
            assert!((curves.evalue(score, 1000) / expected - 1.0).abs() < 1e-5, "{score}");
        }
        assert_eq!(
            [0.0, 10.0, 30.0].map(|score| (curves.probability(score) * 100.0).round()),
            [0.0, 50.0, 90.0]
        );
    }
}
