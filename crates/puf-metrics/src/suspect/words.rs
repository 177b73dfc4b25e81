//! Each suspect in words.

use std::fmt;

use super::Suspect;

/// Rising bit numbers as `bit 3` or `bits 0-7, 12`.
fn list(bits: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = bits.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    format!("bit{} {}", if bits.len() == 1 { "" } else { "s" }, runs.join(", "))
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ConstantResponse { bits, value } => {
                write!(f, "constant response: {} always {value}; check the arbiter and its read-out", list(bits))
            }
            Self::ConstantValue { columns } => {
                write!(f, "constant response: no change in {}; check the sensor", list(columns).replace("bit", "value"))
            }
            Self::StuckChallengeBits { bits } => {
                write!(f, "stuck challenge {}: no model can learn the effect of a bit that never changes", list(bits))
            }
            Self::CopiedBit { response_bit, challenge_bit, inverted } => write!(
                f,
                "response bit {response_bit} {} challenge bit {challenge_bit} in every row; the capture is probably broken",
                if *inverted { "is the inverse of" } else { "equals" }
            ),
            Self::Duplicates { rows, distinct, conflicts } => write!(
                f,
                "duplicates: {rows} rows repeat an earlier challenge, leaving {distinct} distinct, of which {conflicts} have conflicting responses"
            ),
            Self::SkewedChallengeBits { bits } => {
                write!(f, "the challenges are far from uniform: one value is much commoner in {}", list(bits))
            }
            Self::DeadStretch { rows } => write!(
                f,
                "dead stretch: the response does not change from CRP {} to CRP {}; check the board and its link",
                rows.start + 1,
                rows.end
            ),
            Self::PolarityFlip { row } => {
                write!(
                    f,
                    "polarity flip: near CRP {}, the responses turn into their inverse; check the read-out",
                    row + 1
                )
            }
            Self::StuckReadOut { values } => {
                write!(f, "stuck read-out: the responses take only {values} different values; check the read-out")
            }
            Self::NearCopyRows => {
                f.write_str("the rows are near copies of one another, so each is probably a reading of one response")
            }
            Self::SkewedByRecovery { rows } => write!(
                f,
                "skewed figures: {rows} rows were left out because of their responses, so the rest are no fair sample"
            ),
            Self::CutLastLine { line } => {
                write!(f, "cut last line: the file ends within line {line}, so the capture or the copy stopped early")
            }
            Self::LinkedChallengeBits { bits } => {
                write!(f, "the challenges are far from uniform: the next bit is predictable from {}", list(bits))
            }
        }
    }
}
