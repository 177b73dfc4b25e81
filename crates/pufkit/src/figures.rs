//! A page's plots and tables as files for a paper, and the masks of stable bits.

use std::path::{Path, PathBuf};

use puf_campaign::Metrics;
use puf_report::{Figure, Page, Table};
use puf_save::Target;

use crate::{Guard, Result, campaign::file_for};

/// Saves each plot of a page as SVG, PNG and PDF, and each table as CSV and LaTeX. Gives the files.
pub(crate) fn save_figures(page: &Page, folder: &Path, guard: &Guard) -> Result<Vec<PathBuf>> {
    let (mut files, mut stems) = (Vec::new(), Vec::new());
    let mut paths = |title: &str, extensions: &[&str]| -> Vec<_> {
        let words = title.split(" (").next().unwrap_or(title).split(|c: char| !c.is_ascii_alphanumeric());
        let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
        let earlier = stems.iter().filter(|&other| *other == (stem.clone(), extensions.len())).count();
        stems.push((stem.clone(), extensions.len()));
        let stem = if earlier == 0 { stem } else { format!("{stem}-{}", earlier + 1) };
        extensions.iter().map(|extension| folder.join(format!("{stem}.{extension}"))).collect()
    };
    for figure in page.figures() {
        for path in paths(&figure.title, &["svg", "png", "pdf"]) {
            files.push((
                Figure::target(&path).with_folders(),
                figure.to_format_of(&path).map_err(puf_audit::Error::Page)?,
            ));
        }
    }
    for (heading, table) in page.tables() {
        for path in paths(heading, &["csv", "tex"]) {
            files.push((
                Table::target(&path).with_folders(),
                table.to_format_of(&path).map_err(puf_audit::Error::Page)?,
            ));
        }
    }
    save(files, guard)
}

/// Saves a file for each device, with a line for each bit: 1 if it is stable, and else 0.
pub(crate) fn save_masks(metrics: &Metrics, folder: &Path, guard: &Guard) -> Result<Vec<PathBuf>> {
    let file = |device: &puf_campaign::DeviceReport| {
        let lines = device.stable_bits.as_ref()?.mask.iter().flat_map(|stable| [b'0' + u8::from(*stable), b'\n']);
        let name = file_for(Path::new("stable-{device}.csv"), &[("device", &device.name, true)]);
        Some((Target::new(folder.join(name), "mask of stable bits").with_folders(), lines.collect()))
    };
    let files: Vec<_> = metrics.devices.iter().filter_map(file).collect();
    if files.is_empty() {
        return Err(puf_core::Error::Unsupported("stable bits take more than one reading of a device").into());
    }
    save(files, guard)
}

fn save(files: Vec<(Target, Vec<u8>)>, guard: &Guard) -> Result<Vec<PathBuf>> {
    let paths = files.iter().map(|(target, _)| target.path().to_path_buf()).collect();
    guard.save_all(files)?;
    Ok(paths)
}
