//! The reliability attack.

use std::ops::Range;

/// More samples than this only slow the search for planes down; LR gets them all.
pub(crate) const MOST_SAMPLES: usize = 1 << 22;

/// With fewer, no plane could be significant.
pub(crate) const LEAST_SAMPLES: usize = 64;

/// The readings after the first of each challenge that it takes for each weight, at 98% reliability a chain.
pub(crate) const READINGS_PER_WEIGHT: f64 = 400.0;

/// The further readings of one challenge that count towards those. Later ones tell ever less.
pub(crate) const MOST_TELLING_READINGS: f64 = 10.0;

/// The probes of one round, which share each pass over the samples.
pub(crate) const PROBES: usize = 12;

/// One sample in this many is held out to judge probes by, up to the most that a score needs.
pub(crate) const HELD_OUT_PARTS: usize = 8;
pub(crate) const MOST_HELD_OUT: usize = 1 << 14;

/// A round's inverse temperature, for each sample. As for LR, it is about 1 and varies from round to round.
pub(crate) const PER_SAMPLE: Range<f32> = 0.7..1.4;

/// The gain of a bump that feels a plane from afar: it spans 1.7 deviations of the delay each way.
pub(crate) const FIRST_GAIN: f32 = 0.6;

/// The inverse temperatures of samples for which probes climb at that gain. Each failed round adds as many again.
pub(crate) const WIDE_CLIMB: f32 = 4.0;

/// The factor by which a bump then narrows at each stage. The plane must stay within the narrower bump.
pub(crate) const NARROWING: f32 = 1.5;

/// The inverse temperatures of samples in such a stage.
pub(crate) const NARROW_CLIMB: f32 = 0.5;

/// Below this gain, a bump is so wide that a blend of several chains fits it too.
pub(crate) const LEAST_GAIN: f32 = 1.5;

/// Bumps narrow to this gain even if none fits better on the way, since a true plane may only begin to show there.
pub(crate) const PATIENT_GAIN: f32 = 3.0;

/// They narrow no further than this, where hardly a sample lies inside one.
pub(crate) const MOST_GAIN: f32 = 200.0;

/// A plane counts if its dip is this many standard errors deep on the held-out samples. Hundreds are scored in a run.
pub(crate) const SIGNIFICANT: f32 = 5.0;

/// A broad dip that is no chain's is divided out if it is this deep, up to this many times.
pub(crate) const SIGNIFICANT_BLEND: f32 = 10.0;
pub(crate) const MOST_BLENDS: usize = 6;

/// Planes with this cosine are the same. Chains that resemble each other as much as on an FPGA stay below it.
pub(crate) const SAME_PLANE: f32 = 0.97;

/// The two planes of a lower Interpose chain are about equally deep. A probe with one under this share of the other has
/// found an upper chain.
pub(crate) const EVEN_DEPTHS: f32 = 0.4;

/// The rounds in a row that may find nothing: one more for every two restarts, up to a limit.
pub(crate) const RESTARTS_PER_FAILURE: usize = 2;
pub(crate) const MOST_FAILURES_BY_RESTARTS: usize = 4;

/// A search that has found a chain is on the right track, so each chain allows more, up to a limit.
pub(crate) const FAILURES_PER_CHAIN: usize = 2;
pub(crate) const MOST_FAILURES_BY_CHAINS: usize = 6;

/// The samples that settle the signs of the chains.
pub(crate) const SIGN_SAMPLES: usize = 1 << 14;

/// The most lower chains whose halves can be matched: it takes a sum for each subset of them.
pub(crate) const MOST_LOWER_CHAINS: usize = 20;

/// A layer is whole if its agreement with the responses covers this share of the way from the baseline's to 1. With a
/// chain missing, it covers none.
pub(crate) const WHOLE_LAYER: f32 = 0.75;

/// The random chains that are added to a layer of unknown size which is not whole.
pub(crate) const SPARE_CHAINS: usize = 2;

/// Up to this many upper chains are left to LR, which finds them sooner.
pub(crate) const FEW_UPPER_CHAINS: usize = 3;
