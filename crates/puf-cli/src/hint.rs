//! What the command adds to a library's error, which names no flag.

use puf_save::Problem;

/// The option that overcomes `error`, if there is one.
pub fn of(error: &anyhow::Error) -> Option<&'static str> {
    let is_kept = error.chain().filter_map(save_problem).any(|problem| matches!(problem, Problem::Kept(_)));
    is_kept.then_some("choose another name, or give --force to replace it")
}

/// Why a file was not saved, through whichever library tried to save it.
fn save_problem<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Problem> {
    if let Some(puf_io::Error { problem: puf_io::Problem::Save(problem), .. }) = error.downcast_ref() {
        return Some(problem);
    }
    let cause: &puf_save::Error = if let Some(puf_report::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(puf_study::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(nn_sbox::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(fpga_link::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(fpga_link::Error::Crps(cause)) = error.downcast_ref() {
        return save_problem(cause);
    } else {
        error.downcast_ref()?
    };
    Some(&cause.problem)
}
