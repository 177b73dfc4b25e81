//! Writing an `.npz`, with bits as ±1 in `int8` and real values in `float64`.

use std::io::{self, BufWriter, Seek, Write};

use puf_core::{Challenges, CrpSet};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{EXTRAS, EXTRAS_VERSION, Extras, header};
use crate::{Metadata, Problem, Result, error::refuse, readings, values::SPREAD};

pub(crate) fn write(out: impl Write + Seek, set: &CrpSet, metadata: &Metadata) -> Result<(), Problem> {
    let (challenges, responses) = (set.challenges(), set.responses());
    let repeats = responses.repeats();
    if responses.readings() != set.len() as u64 * u64::from(repeats) {
        refuse!(
            Unsuitable[crate::Remedy::give(crate::Setting::Majority).when("the votes are enough")],
            "an .npz needs every challenge read equally often; write .crp or .csv"
        );
    }
    let mut zip = ZipWriter::new(out);
    add_challenges(&mut zip, challenges)?;
    member(&mut zip, "information.npy", |out| {
        let shape = [set.len(), responses.width(), repeats as usize];
        if let Some(columns) = responses.reals() {
            out.write_all(&header::of("<f8", &shape))?;
            return (0..set.len())
                .try_for_each(|row| columns.iter().try_for_each(|c| out.write_all(&c[row].to_le_bytes())));
        }
        out.write_all(&header::of("|i1", &shape))?;
        readings::for_each_row(responses, |_, row| row.iter().try_for_each(|bit| out.write_all(&[(bit * 0xff) | 1])))
    })?;
    let (final_bit, real) = (responses.final_bit(), responses.reals().is_some());
    if final_bit.is_some() || !metadata.is_empty() || real {
        let extras = Extras { version: EXTRAS_VERSION, final_bit, metadata: metadata.clone(), real };
        member(&mut zip, EXTRAS, |out| Ok(serde_json::to_writer(out, &extras)?))?;
    }
    zip.finish().map_err(io::Error::from)?;
    Ok(())
}

/// Writes an `.npz` that has challenges alone.
pub(crate) fn write_challenges(out: impl Write + Seek, challenges: &Challenges) -> Result<(), Problem> {
    let mut zip = ZipWriter::new(out);
    add_challenges(&mut zip, challenges)?;
    zip.finish().map_err(io::Error::from)?;
    Ok(())
}

fn add_challenges<W: Write + Seek>(zip: &mut ZipWriter<W>, challenges: &Challenges) -> io::Result<()> {
    member(zip, "challenges.npy", |out| {
        out.write_all(&header::of("|i1", &[challenges.len(), challenges.bits()]))?;
        let mut values = vec![0u64; 8 * challenges.width()];
        challenges.rows().try_for_each(|row| {
            for (eight, &byte) in values.iter_mut().zip(bytemuck::cast_slice::<_, u8>(row)) {
                *eight = (SPREAD[usize::from(byte)] * 0xff) | SPREAD[255];
            }
            out.write_all(&bytemuck::cast_slice(&values)[..challenges.bits()])
        })
    })
}

/// Members are stored, as by `numpy.savez`: deflating them would take most of the time of writing and of reading.
fn member<W: Write + Seek>(
    zip: &mut ZipWriter<W>,
    name: &str,
    fill: impl FnOnce(&mut BufWriter<&mut ZipWriter<W>>) -> io::Result<()>,
) -> io::Result<()> {
    // `DEFAULT` has a fixed date, so that the same set always gives the same bytes.
    zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true))?;
    let mut out = BufWriter::with_capacity(1 << 17, zip);
    fill(&mut out)?;
    out.flush()
}
