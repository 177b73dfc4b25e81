//! What lies behind an error, so that a front end can name the option of its own that mends it.

use std::error::Error;

use puf_io::{Problem, Remedy};

/// An error of any of the crates.
pub type Cause<'a> = &'a (dyn Error + 'static);

/// An error and everything that it wraps, outermost first. [`Error::source`] would pass over transparent wrappers.
pub fn causes(error: Cause<'_>) -> impl Iterator<Item = Cause<'_>> {
    std::iter::successors(Some(error), |&cause| wrapped(cause).or(cause.source()))
}

/// The settings that may get past an error, the likeliest first.
pub fn remedies(error: Cause<'_>) -> Vec<Remedy> {
    let own = |cause: Cause<'_>| match (cause.downcast_ref::<Problem>(), cause.downcast_ref(), cause.downcast_ref()) {
        (Some(problem), ..) => problem.remedies(),
        (_, Some(error @ puf_campaign::Error::Grouping { .. }), _) => error.remedies(),
        (.., Some(crate::Error::NoChallenges)) => Remedy::for_missing_half(),
        _ => Vec::new(),
    };
    causes(error).map(own).find(|remedies| !remedies.is_empty()).unwrap_or_default()
}

fn wrapped(error: Cause<'_>) -> Option<Cause<'_>> {
    macro_rules! unwrap {
        ($($wrapper:pat => $inner:expr,)*) => {
            $(if let Some($wrapper) = error.downcast_ref() {
                return Some($inner);
            })*
        };
    }
    unwrap! {
        crate::Error::Attack(inner) => inner,
        crate::Error::Audit(inner) => inner,
        crate::Error::Campaign(inner) => inner,
        crate::Error::Core(inner) => inner,
        crate::Error::File(inner) => inner,
        crate::Error::Fpga(inner) => inner,
        crate::Error::In { cause, .. } => &**cause,
        crate::Error::Metrics(inner) => inner,
        crate::Error::Save(inner) => inner,
        fpga_link::Error::Crps(inner) => inner,
        fpga_link::Error::Save(inner) => inner,
        nn_sbox::Error::File { cause, .. } => &**cause,
        nn_sbox::Error::Io(inner) => inner,
        nn_sbox::Error::Save(inner) => inner,
        puf_attacks::Error::Core(inner) => inner,
        puf_attacks::Error::Device(inner) => &**inner,
        puf_attacks::Error::Learn(inner) => inner,
        puf_attacks::Error::Metrics(inner) => inner,
        puf_audit::Error::Campaign(inner) => inner,
        puf_audit::Error::Device { problem, .. } => &**problem,
        puf_audit::Error::Page(inner) => inner,
        puf_audit::Error::Read(inner) => inner,
        puf_campaign::Error::File(inner) => inner,
        puf_io::Error { problem, .. } => problem,
        Problem::Data(inner) => inner,
        Problem::Io(inner) => inner,
        Problem::Other(inner) => &**inner,
        Problem::Save(inner) => inner,
        puf_learn::Error::Core(inner) => inner,
        puf_metrics::Error::Data(inner) => inner,
        puf_report::Error::Save(inner) => inner,
        puf_save::Error { problem, .. } => problem,
        puf_save::Problem::Io(inner) => inner,
        puf_study::Error::Attack(inner) => inner,
        puf_study::Error::Campaign(inner) => inner,
        puf_study::Error::Core(inner) => inner,
        puf_study::Error::Read(inner) => inner,
        puf_study::Error::Save(inner) => inner,
    }
    None
}
