//! From random weights to a finished model of one design.

/// The steps of gradient ascent.
pub(crate) mod descent {
    /// The gain at which chains are searched for, and below which they never fall. A delay is then within the soft
    /// part of its response 96% of the time, so nearly every sample has a gradient.
    pub const BASE_GAIN: f32 = 0.48;

    /// A model's delay `D` is this many of the learner's units, which makes `tanh(D)` close to the learner's cubic.
    pub const TANH_UNITS: f64 = 1.9;

    /// The likelihood is `log(1 + TRUST · r · E)`. Below 1, it keeps mislabelled samples from dominating.
    pub const TRUST: f32 = 0.98;

    /// The steps in which the samples of one inverse temperature pass. Each step has a fixed cost, so batches are as
    /// large as they can be while a step stays a small turn: about 0.3 radians.
    pub const STEPS_PER_INVERSE_TEMPERATURE: usize = 20;

    /// The most tiles in a batch. This many are one chunk of the engine, which needs no second thread.
    pub const MOST_BATCH_TILES: usize = 32;

    /// Above this inverse temperature a run takes seconds, and its batches grow so that threads can share them.
    pub const LONG_RUN: f32 = 1e7;

    /// The most tiles in such a batch.
    pub const MOST_SHARED_BATCH_TILES: usize = 256;

    /// The largest turn of one step, in radians at the base gain. It binds only on sets of a few tiles.
    pub const MOST_TURN: f32 = 0.5;

    /// The relative change of a gain in one step, for each radian of turn. Gains follow directions, and must not outrun them.
    pub const GAIN_RATE: f32 = 0.25;

    /// The weight of the latest batch in the running mean square of a gradient, which so spans about ten steps.
    pub const SCALE_RATE: f32 = 0.1;

    /// The share of a gradient's square that rounding may leave across a chain's direction. It must not be blown up.
    pub const ROUNDING: f32 = 1e-6;

    /// Up to this gain, the kernel's coarse error of 6% of a delay's spread is an eighth of the half-width of a switch.
    pub const MOST_COARSE_GAIN: f32 = 2.0;

    /// The same for its medium error, which is a fifteenth of that.
    pub const MOST_MEDIUM_GAIN: f32 = 30.0;

    /// The samples between looks at the clock: about a millisecond.
    pub const SAMPLES_BETWEEN_POLLS: usize = 1 << 17;
}

/// The escape from chance level.
pub(crate) mod explore {
    use std::ops::RangeInclusive;

    /// The inverse temperature that finds a clean 4-XOR of 64 stages soonest when data is plentiful.
    pub const FOR_FOUR_CHAINS: f32 = 25e3;

    /// The weights in a chain of that device.
    pub const USUAL_WEIGHTS: f32 = 65.0;

    /// The factor for each further chain, by which the CRPs that a design needs grow too.
    pub const PER_CHAIN: f32 = 3.5;

    /// The factor for an Interpose PUF, whose unknown bit hides about half of the lower layer's signal.
    pub const FOR_INTERPOSE: f32 = 2.5;

    /// The factor for each further chain with inputs of its own. Such chains cannot stand in for each other, so there
    /// is one solution in place of `k!`.
    pub const PER_SEPARATE_CHAIN: f32 = 3.0;

    /// The least inverse temperature, at which a single tile is a full step.
    pub const LEAST_INVERSE_TEMPERATURE: f32 = 4e3;

    /// The most, which only keeps the figure finite for an absurd design.
    pub const MOST_INVERSE_TEMPERATURE: f32 = 1e12;

    /// A restart doubles the inverse temperature a random number of times: from this up to log₂ of the restart's
    /// number. The range leans upwards because noise and resemblance both weaken the signal.
    pub const LEAST_DOUBLINGS: f32 = -0.5;

    /// The most doublings.
    pub const MOST_DOUBLINGS: f32 = 5.0;

    /// The most inverse temperature for each training sample. Far above 1, a model learns the data's noise and freezes.
    pub const PER_SAMPLE: f32 = 1.05;

    /// What a restart adds to that.
    pub const PER_SAMPLE_SPREAD: RangeInclusive<f32> = -0.3..=0.35;

    /// The root mean square cosine at which chains are held. Near 1 they fit noise, and near 0 they detect nothing.
    pub const OVERLAP: f32 = 0.4;

    /// What a restart adds to that.
    pub const OVERLAP_SPREAD: RangeInclusive<f32> = -0.12..=0.1;

    /// The share of that overlap for chains with separate inputs, which can overlap only in their bias.
    pub const OVERLAP_BY_BIAS: f32 = 0.6;

    /// A first run gives up after this many times its inverse temperature in samples, and each doubling of the
    /// restart's number adds as much again. Successes mostly come early, so many short runs beat one long one.
    pub const LIFETIME: f32 = 20.0;

    /// The doublings after which runs grow no longer.
    pub const MOST_LIFETIME_DOUBLINGS: f32 = 9.0;

    /// From this odd number of chains on, the linear part of the labels is noise, and restarts take it out. A 7-XOR whose
    /// chains overlap little then falls about three times as soon. The parts of degree 2 and 3 must stay: without either,
    /// hardly any device falls.
    pub const LEAST_CHAINS_WITHOUT_LINEAR_PART: usize = 7;

    /// One run in this many keeps that part, since it does tell of chains that are biased or resemble each other.
    pub const LINEAR_PART_PERIOD: usize = 8;

    /// What the labels are then scaled by, so that they stay within a byte.
    pub const LABEL_SCALE: f32 = 0.9;

    /// The root mean square of a chain's soft response at the base gain.
    pub const TYPICAL_RESPONSE: f32 = 0.59;

    /// What averaging over an unknown interposed bit leaves of a lower layer's response.
    pub const TYPICAL_WITH_UPPER_LAYER: f32 = 0.8;

    /// The overlap is held by a proportional-integral controller. This is the repulsion that it starts from, in a unit
    /// that is about as strong as the noise in the gradient.
    pub const FIRST_REPULSION: f32 = 1.0;

    /// Its proportional gain.
    pub const PROPORTIONAL_GAIN: f32 = 10.0;

    /// Its integral gain, over one inverse temperature of samples.
    pub const INTEGRAL_GAIN: f32 = 4.0;

    /// The bounds of the integral, against wind-up. It may attract, since a product of many chains has little pull of its own.
    pub const LEAST_REPULSION: f32 = -5.0;
    pub const MOST_REPULSION: f32 = 16.0;

    /// How often the controller acts in one inverse temperature of samples, so that it is faster than what it holds.
    pub const UPDATES: f32 = 8.0;

    /// The most samples between its actions.
    pub const MOST_SAMPLES_PER_UPDATE: f32 = 250e3;

    /// How often the model is validated in one inverse temperature of samples.
    pub const CHECKS: f32 = 2.0;

    /// The most samples between checks, a few milliseconds, which is all that a late check can waste.
    pub const MOST_SAMPLES_PER_CHECK: f32 = 500e3;

    /// The fewest, for each validation sample, so that checks stay a small part of the work.
    pub const LEAST_TRAINING_PER_CHECK: f32 = 8.0;

    /// The standard errors of correlation that end the exploration. A run makes dozens of checks, so the bar is high.
    pub const ESCAPE_ERRORS: f32 = 4.5;

    /// The least correlation that ends it, however large the validation set. Bias alone gives less.
    pub const ESCAPE_CORRELATION: f32 = 0.1;

    /// The standard errors that count at the last check, since the run would otherwise be thrown away.
    pub const LAST_CHECK_ERRORS: f32 = 3.0;

    /// An escape takes about one part in this many of the usual inverse temperature in samples.
    pub const ESCAPE_PARTS: u64 = 4;

    /// The samples for each weight from which a model reaches 95%.
    pub const SAMPLES_PER_WEIGHT: u64 = 10;
}

/// From that escape to a sharp model.
pub(crate) mod sharpen {
    /// The most gain for each sample and weight of a chain. Beyond it, too few samples lie near a chain's switch to
    /// place it, and the chain freezes wherever it first fits them.
    pub const GAIN_PER_SAMPLE: f32 = 0.4;

    /// The gain that is allowed however few the samples. With less, a model is never certain.
    pub const LEAST_GAIN_LIMIT: f32 = 4.0;

    /// The gain that is never passed. The kernel's fine rounding would show there.
    pub const MOST_GAIN_LIMIT: f32 = 1500.0;

    /// Above this correlation the signal is strong, and a low inverse temperature follows it sooner.
    pub const STRONG_SIGNAL: f32 = 0.5;

    /// That inverse temperature, for each weight of the model.
    pub const TRACKING_PER_WEIGHT: f32 = 100.0;

    /// The factor by which gains may grow between checks. A gain that outran its direction would freeze it there.
    pub const GAIN_GROWTH: f32 = 2.0;

    /// How often the model is validated in one inverse temperature of samples.
    pub const CHECKS: f32 = 2.0;

    /// The fewest training samples between checks, for each validation sample.
    pub const LEAST_TRAINING_PER_CHECK: f32 = 4.0;

    /// A check shows progress if the correlation has risen by this much, and by a share of what it still lacks.
    pub const PROGRESS: f32 = 0.002;
    pub const PROGRESS_SHARE: f32 = 0.02;

    /// The checks without progress after which the descent first cools. While it is hot, a lost chain may yet come back.
    pub const FIRST_PATIENCE: usize = 4;

    /// The same for each later cooling.
    pub const LATER_PATIENCE: usize = 2;

    /// The factor by which each cooling raises the inverse temperature.
    pub const COOLING: f32 = 3.0;

    /// The coolings of a run. They bring it within a point of what it can reach, and the finish does the rest.
    pub const COOLINGS: usize = 2;

    /// A run passes a caller's target accuracy by this much, since it checks on only a part of the validation set.
    pub const TARGET_MARGIN: f64 = 0.002;

    /// The gain that a given model is lowered to, so that it can still turn.
    pub const RESUMED_GAIN: f32 = 4.0;
}

/// From the best sharp model to the best that the data allows.
pub(crate) mod finish {
    /// The last inverse temperature, for each sample. The steps' noise is then below that of the data itself.
    pub const PER_SAMPLE: f32 = 3.0;

    /// Its bound, which keeps the finish under a second.
    pub const MOST_INVERSE_TEMPERATURE: f32 = 30e6;

    /// The cooling starts at least this many times hotter, and doubles the inverse temperature at each stage.
    pub const LEAST_COOLING: f32 = 4.0;

    /// The fewest samples of a stage, so that a small set too gets enough steps.
    pub const LEAST_STAGE_SAMPLES: f32 = 50e3;

    /// The models that are averaged at the end. Their mean is nearer the truth than any of them.
    pub const SNAPSHOTS: usize = 32;

    /// The fewest samples over which they are taken.
    pub const LEAST_AVERAGED_SAMPLES: f32 = 500e3;

    /// The samples on which the finished model is compared with the unfinished one.
    pub const CHECK_SAMPLES: usize = 1 << 16;

    /// The accuracy that it may lose there and still be kept: about two standard errors on a noisy device.
    pub const ALLOWED_LOSS: f64 = 0.002;
}
