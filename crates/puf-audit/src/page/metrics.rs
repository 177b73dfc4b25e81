//! Uniformity and reliability.

use puf_metrics::Share;
use puf_report::{Axis, Cell, Series, Table};

use super::{Writer, interval, places, point};
use crate::Device;

/// The most devices that have their response bits in one plot.
const MOST_SERIES: usize = 6;

impl Writer<'_> {
    pub(super) fn metrics(&mut self) {
        let devices = &self.audit.devices;
        self.page.heading("Uniformity and reliability");
        let mut table = Table::new(["Device", "Uniformity", "Reliability", "Challenges read again"]);
        for (at, Device { uniformity, reliability, .. }) in devices.iter().enumerate() {
            let reliability = reliability.as_ref().map(|reliability| reliability.overall);
            table.row([
                self.names.device(at).into(),
                interval(uniformity.overall),
                reliability.map(interval).into(),
                reliability.map(|share| Cell::count(share.count)).into(),
            ]);
        }
        let has_repeats = devices.iter().any(|device| device.reliability.is_some());
        self.page.paragraph(format!(
            "Uniformity is the fraction of ones, ideally 50%. {}",
            match has_repeats {
                true =>
                    "Reliability is the fraction of readings that agree with the other readings of their challenge.",
                false => "Reliability is unknown, because no challenge was read twice.",
            }
        ));
        self.table(table);

        let ones = || Axis::linear("Fraction of ones").percent().range(0.0, 1.0);
        let by_device = || places("Device", (0..devices.len()).map(|at| self.names.device(at).into()).collect());
        let overall = |share: fn(&Device) -> Option<Share>| {
            Series::scatter("", devices.iter().enumerate().filter_map(|(at, device)| Some(point(at, share(device)?))))
        };
        let widest = devices.iter().map(|device| device.inspection.response_bits).max().unwrap_or(1);
        let mut figures = Vec::new();
        if devices.len() > 1 || widest == 1 {
            let series = overall(|device| Some(device.uniformity.overall));
            figures.push((self.figure("Uniformity", by_device(), ones()).with(series).horizontal(0.5, "Ideal"), ""));
        }
        if has_repeats && devices.len() > 1 {
            let axis = Axis::linear("Agreeing readings").percent().range(0.9, 1.0);
            let series = overall(|device| Some(device.reliability.as_ref()?.overall));
            figures.push((self.figure("Reliability", by_device(), axis).with(series), ""));
        }
        if widest > 1 {
            let wide = || devices.iter().enumerate().filter(|(_, device)| device.inspection.response_bits > 1);
            let caption = if wide().count() > MOST_SERIES { "The first six devices." } else { "" };
            let by_bit = |shares: fn(&Device) -> Option<&Vec<Share>>| {
                wide()
                    .take(MOST_SERIES)
                    .enumerate()
                    .filter_map(|(style, (at, device))| {
                        let points = shares(device)?.iter().enumerate().map(|(bit, &share)| point(bit, share));
                        Some(Series::scatter(self.names.device(at), points).style(style))
                    })
                    .collect::<Vec<_>>()
            };
            let bits = || Axis::whole("Response bit").range(-0.5, widest as f64 - 0.5);
            let figure = self.figure("Uniformity of each response bit", bits(), ones());
            let series = by_bit(|device| Some(&device.uniformity.by_bit));
            figures.push((figure.with_all(series).horizontal(0.5, "Ideal"), caption));
            let series = by_bit(|device| Some(&device.reliability.as_ref()?.by_bit));
            if !series.is_empty() {
                let axis = Axis::linear("Agreeing readings").percent().range(0.9, 1.0);
                figures.push((self.figure("Reliability of each response bit", bits(), axis).with_all(series), caption));
            }
        }
        for (figure, caption) in figures {
            let width = if devices.len() == 1 && widest == 1 { 400 } else { 720 };
            self.page.figure(figure.size(width, 160), caption);
        }
    }
}
