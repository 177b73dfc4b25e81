//! Measures the campaign in a folder, and prints its headline figures. `benches/campaign/run` times it.

use puf_campaign::{Campaign, Grouping, Settings};
use puf_io::{Flat, ReadOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, kind] = &arguments[..] else { return Err("usage: campaign FOLDER EXTENSION".into()) };
    let options = ReadOptions { flat: (kind == "bin").then_some(Flat::Raw), ..ReadOptions::default() };
    let metrics = Campaign::open(&[folder], &options, &Grouping::default())?.measure(&Settings::default())?;
    let worst = metrics.hamming.intra.map(|intra| intra.most);
    println!(
        "{}",
        [metrics.uniqueness, metrics.min_entropy, worst].map(|figure| figure.unwrap_or(f64::NAN).to_string()).join(" ")
    );
    Ok(())
}
