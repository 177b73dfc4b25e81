//! How the files were read, and what is suspect in them.

use puf_report::{Cell, Table, Tone};

use super::Writer;
use crate::names::listing;

impl Writer<'_> {
    pub(super) fn grouping(&mut self, metrics: &puf_campaign::Metrics) {
        let outline = &metrics.grouping;
        if !outline.how.is_empty() {
            self.page.paragraph(format!("Grouped as {outline}."));
        }
        if outline.conditions.len() > 1 {
            self.page.paragraph(format!(
                "Devices are attacked and compared at the reference condition, {}.",
                metrics.reference_condition
            ));
        }
        outline.skipped.iter().for_each(|files| _ = self.page.small(format!("Skipped {files}.")));
        if !metrics.doubts.is_empty() {
            let doubts: Vec<_> = metrics.doubts.iter().map(ToString::to_string).collect();
            self.page.callout(Tone::Warning, "The grouping is in doubt", &doubts);
        }
    }

    pub(super) fn suspects(&mut self) {
        let mut found = Grouped::default();
        for (at, device) in self.audit.devices.iter().enumerate() {
            device.inspection.suspects.iter().for_each(|suspect| found.add(suspect.to_string(), at));
            device.misalignment.iter().for_each(|misalignment| found.add(misalignment.to_string(), at));
            let skipped = device.layout.iter().flat_map(|layout| &layout.skipped);
            skipped.for_each(|part| found.add(format!("skipped {part}"), at));
        }
        if found.0.is_empty() {
            self.page.small("The checks for a bad capture found nothing suspect.");
        } else {
            self.page.heading("Suspect or skipped data");
            self.grouped("What was found", found);
        }
    }

    pub(super) fn files(&mut self) {
        self.page.heading("How the data was read");
        let mut sizes = Table::new(["Device", "Rows", "Distinct", "Stages", "Response bits", "Repeats", "Origin"]);
        let (mut layouts, mut facts) = (Grouped::default(), Grouped::default());
        for (at, device) in self.audit.devices.iter().enumerate() {
            let set = &device.inspection;
            let last = set.final_bit.filter(|_| set.response_bits > 1).map(|bit| format!(" (final: bit {bit})"));
            sizes.row([
                (&device.name).into(),
                Cell::count(set.crps as u64),
                set.distinct.map(|distinct| Cell::count(distinct as u64)).into(),
                set.stages.into(),
                Cell::shown(set.response_bits as f64, format!("{}{}", set.response_bits, last.unwrap_or_default())),
                set.repeats.into(),
                device.metadata.get("origin").map_or("not stated", String::as_str).into(),
            ]);
            device.layout.iter().for_each(|layout| layouts.add(layout.to_string(), at));
            let others = device.metadata.iter().filter(|(key, _)| *key != "origin");
            others.for_each(|(key, value)| facts.add(format!("{key}: {value}"), at));
        }
        self.table(sizes);
        self.grouped("Read as", layouts);
        self.grouped("Metadata", facts);
    }

    fn grouped(&mut self, heading: &str, lines: Grouped) {
        let mut table = Table::new(["Device", heading]);
        for (text, devices) in lines.0 {
            let which = match devices.len() {
                all @ 2.. if all == self.audit.devices.len() => format!("all {all}"),
                _ => listing(devices.iter().map(|&device| self.names.device(device).into())),
            };
            table.row([which.into(), text.into()]);
        }
        if !table.rows.is_empty() {
            self.table(table);
        }
    }
}

/// Lines of text, each with the devices that it holds for, so that a hundred like files take one row.
#[derive(Default)]
struct Grouped(Vec<(String, Vec<usize>)>);

impl Grouped {
    fn add(&mut self, text: String, device: usize) {
        match self.0.iter_mut().find(|line| line.0 == text) {
            Some((_, devices)) => devices.push(device),
            None => self.0.push((text, vec![device])),
        }
    }
}
