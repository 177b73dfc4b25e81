//! Finding a campaign's devices, conditions and readings.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use puf_io::{Factor, Flat, Format, KnownChallenges, Metadata, OtherHalf, ReadOptions, Remedy, Setting};

use crate::{
    Campaign, Capture, Device, Error, Grouping, Outline, Pattern, Result, Source,
    campaign::Store,
    infer,
    names::{self, Label, joined},
    split::{self, Loaded},
    walk::{self, Found},
};

/// The condition of readings that name none.
const NOMINAL: &str = "nominal";

/// Whether a reading is lines of hex with no challenges. The place of a bit in its line then means nothing.
fn is_hex_dump(file: &Loaded) -> bool {
    let is_bare = |capture: &Capture| capture.challenges.is_none() && capture.responses.counts().is_none();
    let is_hex = file.layout.as_ref().is_some_and(|layout| layout.format == Format::Hex);
    is_hex && matches!(&file.pieces[..], [only] if is_bare(&only.capture))
}

/// Refuses options under which several files would all get the same responses.
pub(crate) fn check_own_responses(options: &ReadOptions) -> Result<()> {
    if let Some(OtherHalf::Responses(_)) = options.other_half {
        let remedy = Remedy::leave_out(Setting::ResponsesFile).and(Setting::ChallengesFile);
        let remedy = remedy.when("you list the files of responses, which answer the same challenges");
        return Err(Error::grouping("one file of responses serves one file of challenges", [remedy]));
    }
    Ok(())
}

impl Campaign {
    /// Finds the devices, conditions and readings in some files and folders. It reads only as many files as that takes.
    ///
    /// # Errors
    ///
    /// If a file that it reads is refused, or if the grouping is in doubt. [`Error::remedies`] tells what settles that.
    pub fn open(paths: &[impl AsRef<Path>], options: &ReadOptions, grouping: &Grouping) -> Result<Self> {
        let options = split::options(options, grouping)?;
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let (mut files, skipped) = walk::files(&paths, grouping.pattern.is_some())?;
        if let Some(OtherHalf::Challenges(shared)) = &options.other_half {
            let shared = shared.canonicalize().ok();
            files.retain(|file| !file.is_in_folder || file.path.canonicalize().ok() != shared);
        }
        if files.is_empty() {
            return Err(Error::grouping("there are no files to read", []));
        } else if files.len() > 1 {
            check_own_responses(&options)?;
        }
        let outline = Outline { skipped, ..Outline::default() };
        let mut campaign =
            Self { devices: Vec::new(), outline, options, grouping: grouping.clone(), is_assumed: false };
        let by_pattern =
            grouping.pattern.as_ref().map(|pattern| campaign.match_paths(&mut files, pattern, paths.len() > 1));
        let by_pattern = by_pattern.transpose()?;
        let mut first = Arc::new(campaign.load(&files[0].path)?);
        campaign.outline.how.extend(first.how.iter().cloned());
        if let ([only], Some(layout)) = (&first.pieces[..], &first.layout) {
            let challenges = only.capture.challenges.as_ref();
            campaign.options.known_challenges =
                challenges.and_then(|challenges| KnownChallenges::of(layout, challenges));
        }
        let is_split = first.pieces.iter().any(|piece| piece.label != Label::default());
        let (labels, is_flat) = match by_pattern {
            Some(labels) => (labels, false),
            None => campaign.label_files(&files, &first)?,
        };
        if !is_flat && !is_split && campaign.options.flat.is_none() && is_hex_dump(&first) && files[0].path.is_file() {
            campaign.options.flat = Some(Flat::Rows);
            first = Arc::new(campaign.load(&files[0].path)?);
        }
        let mut held = vec![Some(first.clone())];
        for file in &files[1..] {
            // The devices in a table are known only once it is read, and a pipe cannot be read again.
            let is_held = is_split || !file.is_in_folder && !file.path.is_file();
            let mut loaded = is_held.then(|| campaign.load(&file.path)).transpose()?;
            let known = first.pieces[0].capture.challenges.as_ref();
            loaded.iter_mut().flat_map(|file| &mut file.pieces).for_each(|piece| _ = piece.capture.share(known));
            held.push(loaded.map(Arc::new));
        }
        campaign.place(&files.into_iter().map(|file| file.path).collect::<Vec<_>>(), &labels, is_flat, held);
        Ok(campaign)
    }

    /// A campaign of captures that are in memory. Each is a device, unless their metadata says otherwise.
    ///
    /// # Errors
    ///
    /// If there are none, or `grouping` says more than that columns are devices.
    pub fn from_sources(sources: Vec<Source>, grouping: &Grouping) -> Result<Self> {
        if sources.is_empty() {
            return Err(Error::grouping("there are no captures", []));
        }
        let (outline, options) = Default::default();
        let mut campaign =
            Self { devices: Vec::new(), outline, options, grouping: grouping.clone(), is_assumed: false };
        let metadata: Vec<_> = sources.iter().map(|source| source.metadata.clone()).collect();
        let by_metadata = infer::from_metadata(&metadata);
        let is_flat = by_metadata.is_none();
        let by_name = |source: &Source| Label { device: source.name.clone(), ..Label::default() };
        let mut labels = by_metadata.unwrap_or_else(|| sources.iter().map(by_name).collect());
        if !is_flat {
            campaign.outline.how.push("the metadata names the device".into());
            campaign.label_conditions(&mut labels, &metadata);
        }
        let names: Vec<_> = sources.iter().map(|source| PathBuf::from(&source.name)).collect();
        let hold = |source| Ok(Some(Arc::new(split::in_memory(source, grouping)?)));
        campaign.place(&names, &labels, is_flat, sources.into_iter().map(hold).collect::<Result<_>>()?);
        Ok(campaign)
    }

    /// Keeps the files that match, and gives their labels.
    fn match_paths(
        &mut self,
        files: &mut Vec<Found>,
        pattern: &Pattern,
        has_several_roots: bool,
    ) -> Result<Vec<Label>> {
        let (mut labels, mut others) = (Vec::new(), Vec::new());
        files.retain(|file| {
            let is_relative = file.is_in_folder && !has_several_roots;
            let start = if is_relative { 0 } else { file.parts.len().saturating_sub(pattern.depth()) };
            let label = pattern.label(&file.parts[start..].join("/"));
            others.extend(label.is_none().then(|| file.parts.join("/")));
            label.map(|label| labels.push(label)).is_some()
        });
        if files.is_empty() {
            let cause = format!("no file matches the pattern `{pattern}`; there are {}", names::listing(others.iter()));
            return Err(Error::grouping(cause, []));
        } else if !others.is_empty() {
            self.outline
                .skipped
                .push(format!("files that do not match the pattern: {}", names::listing(others.iter())));
        }
        self.outline.how.push(format!("paths are {pattern}"));
        Ok(labels)
    }

    /// Labels the files by their metadata, or else by their paths. Tells too whether each file is a device.
    fn label_files(&mut self, files: &[Found], first: &Loaded) -> Result<(Vec<Label>, bool)> {
        let is_ours = |file: &&Found| {
            file.path.extension().is_some_and(|end| ["crp", "npz"].iter().any(|known| end.eq_ignore_ascii_case(known)))
        };
        let read =
            |file: &Found| Some(file).filter(is_ours).map(|file| puf_io::read_metadata(&file.path)).unwrap_or_default();
        let metadata: Vec<_> = files.iter().map(read).collect();
        let names_devices = first.pieces.iter().any(|piece| !piece.label.device.is_empty() && piece.column.is_none());
        // One file that is given twice is not two readings.
        let are_different = files.iter().map(|file| &file.path).collect::<HashSet<_>>().len() == files.len();
        let by_metadata = infer::from_metadata(&metadata).filter(|_| are_different);
        let (mut labels, is_flat) = if let Some(labels) = by_metadata {
            self.outline.how.push("the metadata names the device".into());
            (labels, false)
        } else if names_devices && self.grouping.rows != Some(crate::Rows::Devices) {
            (vec![Label::default(); files.len()], false)
        } else {
            let inferred = infer::from_paths(files, &mut |a, b| {
                let read = |file: usize| if file == 0 { Ok(first.clone()) } else { self.load(&files[file].path) };
                Ok(read(a)?.pieces[0].capture.is_near_copy_of(&read(b)?.pieces[0].capture))
            })?;
            self.is_assumed =
                inferred.pattern.is_none() && !inferred.is_named && first.pieces[0].label == Label::default();
            let how = inferred.pattern.as_ref().map(|pattern| format!("paths are {pattern}"));
            self.outline.how.extend(how.or(
                (files.len() > 1 && first.pieces[0].label.device.is_empty()).then(|| "each file is a device".into()),
            ));
            (inferred.labels, inferred.pattern.is_none())
        };
        // Devices that each have a condition of their own are compared as they are.
        if !is_flat {
            self.label_conditions(&mut labels, &metadata);
        }
        Ok((labels, is_flat))
    }

    /// Takes the conditions from the metadata, if it tells some apart.
    fn label_conditions(&mut self, labels: &mut [Label], metadata: &[Metadata]) {
        let conditions: Vec<_> = metadata.iter().map(|metadata| metadata.get(infer::CONDITION)).collect();
        if conditions.iter().any(|condition| *condition != conditions[0]) {
            let named = labels.iter_mut().zip(conditions).filter_map(|(label, name)| Some((label, name?)));
            named.for_each(|(label, name)| label.condition = joined(name, ""));
            self.outline.how.push("the metadata names the condition".into());
        }
    }

    /// Gives each file, or each piece of one that is `held` in memory, to its device.
    fn place(&mut self, files: &[PathBuf], labels: &[Label], is_flat: bool, held: Vec<Option<Arc<Loaded>>>) {
        let mut places = HashMap::new();
        let names_devices = self.grouping.pattern.as_ref().is_some_and(|pattern| pattern.names(Factor::Device));
        for (index, ((path, label), held)) in files.iter().zip(labels).zip(held).enumerate() {
            for piece in 0..held.as_ref().map_or(1, |file| file.pieces.len()) {
                let (inner, column) = held
                    .as_ref()
                    .map(|file| (file.pieces[piece].label.clone(), file.pieces[piece].column))
                    .unwrap_or_default();
                let mut name = joined(&label.device, &inner.device);
                if name.is_empty() {
                    let stem = path.file_stem().filter(|_| files.len() == 1 && !names_devices);
                    name = stem.map_or("device".into(), |stem| joined(&stem.to_string_lossy(), ""));
                }
                let place = *places.entry((is_flat.then_some(index), name.clone())).or_insert(self.devices.len());
                if place == self.devices.len() {
                    self.devices.push(Device { name, column, sources: Vec::new() });
                }
                let condition = Some(joined(&label.condition, &inner.condition))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(NOMINAL.into());
                let sources = &mut self.devices[place].sources;
                match sources
                    .iter_mut()
                    .rev()
                    .take_while(|source| source.path == *path)
                    .find(|source| source.condition == condition)
                {
                    Some(Store { held: Some((_, pieces)), .. }) if piece > 0 => pieces.push(piece),
                    _ => sources.push(Store {
                        condition,
                        path: path.clone(),
                        held: held.clone().map(|file| (file, vec![piece])),
                    }),
                }
            }
        }
        let sources = self.devices.iter().flat_map(|device| &device.sources);
        let conditions: std::collections::BTreeSet<_> = sources.map(|source| source.condition.clone()).collect();
        self.outline.conditions = conditions.into_iter().collect();
        names::sort_conditions(&mut self.outline.conditions);
        (self.outline.devices, self.outline.files) = (self.devices.len(), files.len());
    }
}
