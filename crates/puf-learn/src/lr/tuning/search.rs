//! Judging a model, repairing it, and finding its design.

/// The checks that steer a run.
pub(crate) mod checks {
    /// The validation samples of a check. They measure a correlation to 0.02, and cost less than a step.
    pub const SAMPLES: usize = 2048;

    /// Fewer validation samples than this cannot steer a run, and the training samples of so small a set can.
    pub const LEAST_VALIDATION: usize = 100;

    /// An expected response beyond this is all but certain.
    pub const CERTAIN: f32 = 0.97;

    /// The least variance of the expected responses, as a share of their mean square. It gives a constant answer a
    /// correlation of 0, where rounding would give it any.
    pub const LEAST_VARIANCE: f32 = 1e-4;
}

/// Whether a model leaves only noise. Errors are counted as a share of those that the baseline makes.
pub(crate) mod complete {
    /// The training samples that are looked at. They count a rate of errors of 1% to within a tenth of it.
    pub const SAMPLES: usize = 1 << 14;

    /// A model that makes more errors on the validation set is not worth a closer look.
    pub const MOST_ERRORS: f64 = 0.7;

    /// With fewer, it cannot be half of a design, such as the lower layer of an Interpose PUF, which leaves just this.
    pub const FEW_ERRORS: f64 = 0.5;

    /// With fewer on the training set, 99.5% on a balanced device, it is complete whatever its gains.
    pub const FLAWLESS: f64 = 0.01;

    /// A sharp model with fewer is not searched for a pattern. Most of its errors come from weights that the finishing
    /// stage has yet to settle.
    pub const NEGLIGIBLE: f64 = 0.14;

    /// A chain with this gain is sharp, whatever the others have.
    pub const VERY_SHARP: f32 = 8.0;

    /// Below that, it needs this share of the largest gain. Noise lowers all gains alike, and a wrong design does not.
    pub const EVEN_GAINS: f32 = 0.55;

    /// It also needs this gain, or this share of the most that the data can support if that is less.
    pub const LEAST_SHARP: f32 = 3.0;
    pub const SHARE_OF_GAIN_LIMIT: f32 = 0.5;

    /// The share of its certain answers that a sharp model may get wrong. Noise on delays flips close races alone.
    pub const CERTAIN_BUT_WRONG: f32 = 0.008;

    /// In a model that is not sharp, a chain with under this share of another's gain stands in for something else.
    pub const LEAST_GAIN_SHARE: f32 = 0.4;

    /// The share of its lead over the baseline that a model may lose from the training set to the validation set. One
    /// that has learned its samples by heart loses more, and shows no pattern on them either.
    pub const MOST_OVERFIT: f64 = 0.2;

    /// The standard errors of the validation accuracy that are allowed beyond that.
    pub const OVERFIT_ERRORS: f64 = 2.0;

    /// The passes over its samples that the search for a pattern counts as.
    pub const PATTERN_PASSES: usize = 4;
}

/// The repair of a model that is partly right.
pub(crate) mod repair {
    use std::ops::RangeInclusive;

    /// Repairs in a row that may fail before the run ends. That is enough for each kind to have its turn.
    pub const PATIENCE: usize = 3;

    /// The gain in correlation that makes a repair a success: one standard error of a check.
    pub const SUCCESS: f32 = 0.02;

    /// The correlation that a complete model may lack and still replace one that is not.
    pub const COMPLETE_FAVOUR: f32 = 0.01;

    /// The gain that the kept chains are lowered to, so that they can give way to the new ones.
    pub const SOFT_GAIN: f32 = 1.5;

    /// The chains that start again. A lost chain usually has a partner that cancels it, so one is too few.
    pub const NEW_CHAINS: RangeInclusive<usize> = 2..=3;
}

/// The upper layer of an Interpose PUF, and its position.
pub(crate) mod interpose {
    /// One restart in this many seeks the lower layer as a plain XOR PUF, which needs no position.
    pub const PLAIN_PERIOD: usize = 4;

    /// The samples from which an upper layer is learned, for each unit of its inverse temperature. About half of them
    /// hang on the interposed bit, and more would only cost time to select.
    pub const UPPER_SAMPLES: f32 = 32.0;
    pub const LEAST_UPPER_SAMPLES: f32 = 1e5;
    pub const MOST_UPPER_SAMPLES: f32 = 5e7;

    /// The runs that an upper layer of several chains may take.
    pub const UPPER_RUNS: usize = 4;

    /// The accuracy that ends them. Its labels are only as good as the lower layer, and the joint fit does the rest.
    pub const UPPER_ACCURACY: f32 = 0.8;

    /// The samples on which every position is scored.
    pub const LOCATE_SAMPLES: usize = 4096;

    /// A weight whose square is under this share of the mean is idle, which hints that the position is off.
    pub const IDLE_WEIGHT: f32 = 0.15;

    /// The gain in correlation for which a run moves the position by a stage.
    pub const MOVE_GAIN: f32 = 0.002;

    /// The samples on which the finish compares positions. One stage changes about one response in a hundred.
    pub const SETTLE_SAMPLES: usize = 1 << 17;

    /// Two standard errors of the difference between such models, times the root of the number of samples.
    pub const SETTLE_MARGIN: f64 = 0.2;

    /// The position moves on until it is this many margins worse than the best, since one small weight makes a plateau.
    pub const SETTLE_REACH: f64 = 4.0;
}

/// The search among designs.
pub(crate) mod designs {
    /// The first run tries layers of up to this many chains, which take a few hundredths of a second, and each later
    /// run one more.
    pub const FIRST_WIDTH: usize = 5;

    /// The widest layer that is ever tried. It would take billions of CRPs.
    pub const MOST_WIDTH: usize = 12;

    /// A design is tried if the data has one part in this many of the samples that it usually needs.
    pub const SAMPLE_SHORTFALL: u64 = 2;

    /// Bias and resemblance make small models partly right, and large ones learnable from few samples. So a model with
    /// this correlation is followed by those with up to this many more chains, however few the samples.
    pub const PARTLY_RIGHT: f32 = 0.1;
    pub const NEAR_CHAINS: usize = 2;

    /// A model that correlates this well may have a whole lower layer: that alone gives 0.7 on a steady device.
    pub const WHOLE_LOWER_LAYER: f32 = 0.45;

    /// Upper layers of up to this many chains are tried however few the samples.
    pub const EASY_UPPER_CHAINS: usize = 2;

    /// A later, larger model must gain this much correlation, and this share of what the earlier one lacks.
    pub const LARGER_GAIN: f32 = 0.002;
    pub const LARGER_GAIN_SHARE: f32 = 0.01;

    /// The samples on which a model is compared with itself less a chain or a layer.
    pub const SIMPLIFY_SAMPLES: usize = 1 << 14;

    /// A spare chain fits a little of the noise, so the simpler model may lose this much accuracy, and this many
    /// standard errors more.
    pub const SIMPLIFY_LOSS: f64 = 0.001;
    pub const SIMPLIFY_ERRORS: f64 = 2.0;
}
