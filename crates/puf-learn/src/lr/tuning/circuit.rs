//! The fit of a circuit. These were chosen on the rows of the `circuits` benchmark.
//!
//! A **span** is as many samples as the inverse temperature.

/// The escape from chance level, annealing, the judgement of a model, and the finishing stage.
pub(crate) mod attempt {
    use std::ops::Range;

    /// The inverse temperature of a first run, for each weight. It finds every published design soonest, or nearly so.
    pub const PER_WEIGHT: f32 = 200.0;

    /// A restart doubles that a random number of times: from the first up to the second times log₂ of its number.
    pub const DOUBLINGS: (f32, f32) = (-0.5, 2.5);

    /// The most for each training sample, in a restart. Far above 1, a model learns the data's noise and freezes.
    pub const PER_SAMPLE: Range<f32> = 0.6..1.4;

    /// The trust with which every other restart searches. A low trust lets XORed chains overlap, and so hear a fainter
    /// signal: a 6-XOR at 200k CRPs is found with 0.05 to 0.4, and not with 1.
    pub const LOW_TRUST: (f32, f32) = (0.04, 0.4);

    /// The spans after which a first run gives up at chance level. Later runs last longer.
    pub const LIFETIME: f32 = 20.0;

    /// A model has left chance level at this many standard errors of correlation, which random data reaches once in
    /// 300,000 looks. One that is short of it at the end goes on if it has two thirds of that.
    pub const ESCAPE_ERRORS: f32 = 4.5;

    /// It must also have this correlation. Sharpening a model that has less would freeze it.
    pub const ESCAPE_CORRELATION: f32 = 0.1;

    /// The validation samples that steer a run, at most. With under the least, the training samples do.
    pub const STEERING_SAMPLES: Range<usize> = 100..4096;

    /// The training samples by which models are compared, for each weight and at least. A wrong chain then stands out.
    pub const CHECK_SAMPLES_PER_WEIGHT: usize = 16;
    pub const LEAST_CHECK_SAMPLES: usize = 8192;

    /// The most gain that the data supports, for each sample per weight, and its limits. Beyond it, too few samples lie
    /// near a chain's switch to place it.
    pub const GAIN_PER_SAMPLE: f32 = 0.4;
    pub const GAIN_LIMITS: (f32, f32) = (8.0, 1500.0);

    /// The gain at which annealing ends. It tells a right chain from a wrong one, and the finishing stage does the
    /// rest.
    pub const ANNEALED_GAIN: f32 = 16.0;

    /// The factor by which the gains may grow each time that the fit has stopped improving.
    pub const GAIN_STEP: f32 = 1.6;

    /// The gain from which a given model is annealed again: soft enough to move, and sharp enough to keep what it has.
    pub const SOFTENED_GAIN: f32 = 3.0;

    /// Noise blunts all chains alike. One whose gain for each stage is under this share of another's stands in for
    /// something else.
    pub const LEAST_GAIN_SHARE: f32 = 0.4;

    /// The share of certain answers that may be wrong in a sharp model. Noise flips close races only.
    pub const MOST_CERTAIN_ERRORS: f32 = 0.008;

    /// Shares of the errors of always giving the commoner answer. Under the first a model is flawless. Under the second
    /// the finishing stage will remove most of its errors, so they are not searched for a pattern. Over the third, on
    /// unseen samples, it is never complete.
    pub const FLAWLESS: f32 = 0.025;
    pub const NEGLIGIBLE: f32 = 0.07;
    pub const MOST_ERRORS: f32 = 0.6;

    /// The share of its advantage over that answer which a model may lose on unseen samples.
    pub const MOST_OVERFIT: f32 = 0.2;

    /// The finishing stage cools until its inverse temperature is this many times the data, or the second number of
    /// samples.
    pub const LAST_INVERSE_TEMPERATURE: (f32, f32) = (3.0, 30e6);

    /// The models whose mean the finishing stage gives.
    pub const SNAPSHOTS: usize = 32;
}

/// Changes to a model that has settled short of the truth.
pub(crate) mod repair {
    use crate::lr::tuning::fit::descent::BASE_GAIN;

    /// The repairs in a row that may fail, besides one for every two chains.
    pub const PATIENCE: usize = 6;

    /// The same for a model whose errors already look like noise.
    pub const CONFIRMATIONS: usize = 3;

    /// The gains through which changed chains are fitted while the others stay sharp, and the spans at each.
    pub const LONE_GAINS: [f32; 3] = [BASE_GAIN, 0.8, 1.3];
    pub const LONE_SPANS: f32 = 1.5;

    /// The most chains that are drawn afresh on their own. Up to three XORed chains are found from almost any data.
    pub const MOST_REDRAWN: usize = 3;

    /// A fork is grown again if one of its chains has under this share of the highest gain.
    pub const BLUNT_SHARE: f32 = 0.7;

    /// The correlation that a model of a higher standing may lack, and still be taken.
    pub const STANDING_WORTH: f32 = 0.003;
}

/// Growing a tree of multiplexers.
pub(crate) mod forks {
    /// The fits of each level, of which each fork keeps its best. About half of them find the right selector.
    pub const TRIALS: usize = 6;

    /// The share of the run's inverse temperature that they have. Few chains differ as yet, so a shorter one serves.
    pub const INVERSE_TEMPERATURE_SHARE: f32 = 0.25;

    /// The gains that a new selector is taken through, and the spans at each.
    pub const SELECTOR_GAINS: [f32; 3] = [0.7, 1.5, 3.0];
    pub const SPANS: f32 = 1.5;

    /// The gain of a selector whose level is yet to come, and of one whose level is done.
    pub const IDLE_GAIN: f32 = 1e-3;
    pub const GROWN_GAIN: f32 = 6.0;

    /// Two chains with this cosine are the same. One that stands in for a missing selector is blunt, and has about 0.93.
    pub const SAME_CHAIN: f32 = 0.9;

    /// The chance that a repair promotes a chain where it could. Below 1, a false lead does not hide those under it.
    pub const PROMOTION_CHANCE: f64 = 0.8;

    /// The gains of the other chains. Each stands for the mean of many, which is soft. Held under 1, they lose to a
    /// selector that copies one of the true chains.
    pub const SIDE_GAINS: (f32, f32) = (0.1, 1.0);
}

/// Starting from the chains that unsteady readings reveal.
pub(crate) mod place {
    /// The rounds of probes in a row that may find nothing, in a hunt that has found no chain and in one that has.
    pub const FAILED_ROUNDS: (usize, usize) = (1, 4);

    /// The times that every move is tried, with a fit of the chains that were not revealed after each.
    pub const ROUNDS: usize = 4;

    /// The spans of each such fit.
    pub const SPANS: f32 = 3.0;
}
