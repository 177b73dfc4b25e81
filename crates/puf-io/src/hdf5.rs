//! MATLAB v7.3 files, which are HDF5 with the axes reversed; and so other HDF5 files too.

use std::io::Read;

use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File, OpenOptions, error::Error, group::Group};

use crate::{
    Format, Problem, Result,
    arrays::{self, Element, Entry, Header, Kind},
    container::{check_unpacked, contained},
    error::{damaged, refuse, unsupported},
    job::{Contents, Job},
    matlab::{MAX_DEPTH, MAX_VARIABLES},
};

/// A variable is unpacked whole.
const MAX_VARIABLE_BYTES: u64 = 4 << 30;

pub(crate) fn read(source: &mut dyn Read, job: Job) -> Result<Contents, Problem> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let is_matlab = bytes.starts_with(b"MATLAB");
    contained(|| {
        let options = OpenOptions::default().with_chunk_cache_bytes(0);
        let file = Hdf5File::from_vec_with_options(bytes, options).map_err(damaged)?;
        let mut datasets = Vec::new();
        collect(&file.root_group().map_err(damaged)?, "", 0, &mut 0, &mut datasets)?;
        let entry =
            |(name, dataset): &(String, Dataset)| Entry { name: name.clone(), header: header(dataset, is_matlab) };
        let entries: Vec<_> = datasets.iter().map(entry).collect();
        let format = if is_matlab { Format::Mat } else { Format::Hdf5 };
        arrays::read(format, &entries, job, &mut |index, take| {
            let dataset = &datasets[index].1;
            check_unpacked(dataset.raw_byte_len().map_err(damaged)? as u64, job.budget.min(MAX_VARIABLE_BYTES))?;
            take(&mut &dataset.read_raw_bytes().map_err(unread)?[..])
        })
    })
}

fn unread(error: Error) -> Problem {
    let cause = std::iter::successors(Some(&error), |error| {
        if let Error::Context { source, .. } = error { Some(&**source) } else { None }
    });
    match cause.last() {
        Some(Error::UnsupportedFilter(_)) => unsupported(error, "save it with gzip or no compression"),
        _ => damaged(error),
    }
}

fn collect(
    group: &Group,
    prefix: &str,
    depth: usize,
    count: &mut usize,
    found: &mut Vec<(String, Dataset)>,
) -> Result<(), Problem> {
    let (groups, datasets) = group.members().map_err(damaged)?;
    *count += groups.len() + datasets.len();
    if *count > MAX_VARIABLES {
        refuse!(Invalid, "there are more than {MAX_VARIABLES} variables; save the CRPs alone");
    }
    let path = |name: &str| format!("{prefix}{}", name.rsplit('/').next().unwrap_or(name));
    found.extend(datasets.into_iter().map(|dataset| (path(dataset.name()), dataset)));
    // MATLAB keeps the insides of cells and objects in groups whose names start with #.
    let mut structs = groups.iter().filter(|group| depth < MAX_DEPTH && !group.name().contains('#'));
    structs.try_for_each(|group| collect(group, &(path(group.name()) + "."), depth + 1, count, found))
}

fn header(dataset: &Dataset, is_matlab: bool) -> Result<Header, String> {
    let class = dataset.attribute("MATLAB_class").and_then(|class| class.read_string()).unwrap_or_default();
    // h5py stores booleans as an enumeration.
    let stored = if let Datatype::Enum { base, .. } = dataset.dtype() { base } else { dataset.dtype() };
    let (kind, size, order) = match stored {
        _ if dataset.attribute("MATLAB_empty").is_ok() => return Err("it is empty".into()),
        Datatype::FixedPoint { size, byte_order, .. } if class == "char" => (Kind::Char, size, byte_order),
        Datatype::FixedPoint { size, signed: true, byte_order } => (Kind::Int, size, byte_order),
        Datatype::FixedPoint { size, signed: false, byte_order } => (Kind::Uint, size, byte_order),
        Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
        _ => return Err(crate::matlab::NOT_A_MATRIX.into()),
    };
    let element = Element::new(kind, usize::from(*size), matches!(order, ByteOrder::BigEndian));
    let mut shape: Vec<_> = dataset.shape().iter().map(|&size| size as usize).collect();
    if is_matlab {
        shape.reverse();
    }
    Header::new(element.ok_or(crate::matlab::NOT_A_MATRIX)?, is_matlab, shape)
}
