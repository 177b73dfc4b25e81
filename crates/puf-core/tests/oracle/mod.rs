//! The delay model as the textbooks give it, one challenge and one stage at a time.

use puf_core::{DelayPuf, Puf, ndarray::ArrayView1};

pub fn features(challenge: &[bool]) -> Vec<f64> {
    let mut product = 1.0;
    let mut features = vec![0.0; challenge.len()];
    for (feature, &bit) in features.iter_mut().zip(challenge).rev() {
        product *= if bit { -1.0 } else { 1.0 };
        *feature = product;
    }
    features
}

fn delay(weights: ArrayView1<'_, f64>, challenge: &[bool]) -> f64 {
    features(challenge).iter().chain([&1.0]).zip(weights).map(|(feature, weight)| feature * weight).sum()
}

pub fn xor_of_signs(delays: &[f64]) -> bool {
    delays.iter().fold(false, |bit, &delay| bit ^ (delay < 0.0))
}

/// Every chain's delay, upper chains first, and the response.
pub fn race(puf: &DelayPuf, challenge: &[bool]) -> (Vec<f64>, bool) {
    let (mut challenge, mut delays) = (challenge.to_vec(), Vec::new());
    if let (Some(upper), Some(position)) = (puf.upper(), puf.design().position(puf.challenge_bits())) {
        delays.extend(upper.outer_iter().map(|chain| delay(chain, &challenge)));
        challenge.insert(position, xor_of_signs(&delays));
    }
    let lower: Vec<f64> = puf.lower().outer_iter().map(|chain| delay(chain, &challenge)).collect();
    delays.extend(&lower);
    (delays, xor_of_signs(&lower))
}
