//! The attack on neighbouring challenges.

/// The CRPs that the attack takes for each weight of a chain, and the factor for a second layer.
pub(crate) const CRPS_PER_WEIGHT: f64 = 40.0;
pub(crate) const FOR_INTERPOSE: f64 = 3.0;

/// Each chain adds this to them, over the root of the number of stages: 35% at 64. A flip turns a short chain more often.
pub(crate) const PER_CHAIN: f64 = 2.8;

/// Fewer challenges than this have no pattern.
pub(crate) const LEAST_MEMBERS: usize = 4;

/// Clusters with a member for one feature in this many are large, and show a pattern.
pub(crate) const LARGE_PARTS: usize = 3;

/// The most challenges of a cluster. It holds a challenge and all its neighbours at any number of stages.
pub(crate) const MOST_MEMBERS: usize = 2048;

/// A member differs from the first of its cluster in at most one feature in this many. A delay then moves by about half
/// of its spread. Two members with two flips each are always near enough.
pub(crate) const REACH_PARTS: usize = 16;
pub(crate) const LEAST_REACH: usize = 4;

/// The latest clusters of a group that a challenge may join, so that a stray row does not cut a cluster in two.
pub(crate) const OPEN_PIECES: usize = 8;

/// More CRPs than this only slow the search for planes down; LR gets them all.
pub(crate) const MOST_ROWS: usize = 1 << 20;

/// The most planes of a run. An Interpose PUF with 20 chains in each layer has this many.
pub(crate) const MOST_PLANES: usize = 60;

/// The rounds that may find nothing: one for each plane found, up to this many.
pub(crate) const MOST_FAILURES: usize = 3;

/// The directions of one round that may lead to no new plane. Later ones are less promising still.
pub(crate) const MOST_MISSES: usize = 3;

/// Planes with this cosine are the same. Chains that resemble each other as much as on an FPGA stay below it.
pub(crate) const SAME_PLANE: f32 = 0.97;

/// The search for rough directions.
pub(crate) mod directions {
    /// The random directions that start together. About half of them end at distinct chains of a 16-XOR.
    pub const STARTS: usize = 32;

    /// The steps of the iteration, and the last of them that are not damped.
    pub const ITERATIONS: usize = 30;
    pub const SETTLING: usize = 4;

    /// The share of Newton's correction that a step takes. With all of it, steps overshoot on a few hundred clusters.
    pub const DAMPING: f32 = 0.7;

    /// How fast a cluster's log-odds rise with its projection. With less, directions blend chains; with more, they cling
    /// to single clusters.
    pub const SHARPNESS: f32 = 0.5;

    /// The log-odds that a cluster whose responses are evenly split shows a given chain: about one in a hundred.
    pub const PRIOR: f32 = -4.6;

    /// They rise as the responses lean to one value, since then few other chains are near a tie, up to this lean.
    pub const PRIOR_BY_LEAN: f32 = 4.0;
    pub const MOST_LEAN: f32 = 0.5;

    /// A pattern takes more than one response that differs from the rest.
    pub const LEAST_DISSENT: f32 = 1.5;

    /// Fewer patterns than this show no direction.
    pub const LEAST_PATTERNS: usize = 8;

    /// The most values in all patterns together, which keeps a step to some milliseconds.
    pub const MOST_VALUES: usize = 1 << 20;

    /// Directions with this cosine lead to the same plane.
    pub const SAME_DIRECTION: f32 = 0.9;
}

/// The fit of one plane.
pub(crate) mod plane {
    /// One over the variance of the other chains' mean answer in a cluster.
    pub const PRIOR_PRECISION: f32 = 4.0;

    /// The gain of a first climb. Its switch spans two thirds of a delay's spread each way, which covers the error of a
    /// rough direction.
    pub const FIRST_GAIN: f32 = 1.5;

    /// The factor by which the switch then narrows at each stage. The plane must stay within the narrower one.
    pub const NARROWING: f32 = 1.5;

    /// It narrows to this gain even if that fits no better on the way, and never past the second, where LR takes over.
    pub const PATIENT_GAIN: f32 = 3.0;
    pub const MOST_GAIN: f32 = 10.0;

    /// The steps at each gain, the length of the first in half-widths of the switch, and its growth after a success.
    pub const STEPS: usize = 8;
    pub const FIRST_STEP: f32 = 0.2;
    pub const STEP_GROWTH: f32 = 1.2;

    /// How far beyond its switch a plane reaches, in root-mean-square weights. One flip in twenty moves a delay farther.
    pub const REACH: f32 = 4.0;

    /// The share of clusters in which a plane is first taken to act, and the bounds of its estimate. Below 1, a cluster
    /// that the plane fits badly costs little, so that a rough plane can climb.
    pub const FIRST_SHARE: f32 = 0.5;
    pub const LEAST_SHARE: f32 = 0.3;
    pub const MOST_SHARE: f32 = 0.97;

    /// A cluster counts towards that estimate if the plane changes its log-likelihood by this much.
    pub const DECISIVE: f32 = 3.0;

    /// What the gains of an assembled model are multiplied by to bring them back to about those of its planes.
    pub const SURE: f32 = 2.5;

    /// The log-likelihood that a plane must gain for each weight. One that is fitted to nothing gains up to half of it.
    pub const EVIDENCE_PER_WEIGHT: f32 = 1.5;
}

/// The assembly of planes.
pub(crate) mod layers {
    /// The samples that settle the signs and judge a model.
    pub const SAMPLES: usize = 1 << 14;

    /// A plane with this cosine to a stronger one is a rough copy of it. Chains of an FPGA resemble each other less.
    pub const ROUGH_COPY: f32 = 0.87;

    /// Two planes are twins if they have this cosine once one has its first weights negated. Chance gives under 0.5.
    pub const TWIN_COSINE: f32 = 0.85;

    /// A model is whole if it keeps under this share of the baseline's errors. A lower Interpose layer alone keeps half.
    pub const WHOLE_ERRORS: f64 = 0.4;

    /// With under this share, that layer is whole. With a chain missing, it keeps nearly all of them.
    pub const LOWER_LAYER_ERRORS: f64 = 0.7;

    /// The gain at which the planes go to LR, so that they can still turn.
    pub const RESUMED_GAIN: f32 = 4.0;
}
