//! The figures and tables of a PUF paper, from a campaign's metrics.

use puf_campaign::{ConditionReport, DeviceReport, Metrics};
use puf_metrics::{Authentication, Distances, Entropy, Estimate};
use puf_report::{
    Axis, Bin, Cell, Figure, Marks, Page, Point, Series, Table,
    number::{grouped, percent},
};

use super::{devices::aliasing, interval, places, point, range, table};

/// Modelled rates below this are too far from anything measured to be worth the space.
const LEAST_RATE: f64 = 1e-12;
/// The most conditions that are drawn in one plot.
const MOST_SERIES: usize = 8;

/// The figures of a campaign as a page of their own, with no attack.
pub fn metrics_page(metrics: &Metrics) -> Page {
    let mut page = Page::new("PUF metrics");
    let mut paper = Paper { metrics, page: &mut page };
    paper.devices();
    paper.sections();
    page
}

pub(super) struct Paper<'a> {
    pub metrics: &'a Metrics,
    pub page: &'a mut Page,
}

impl Paper<'_> {
    /// What an audit's own sections do not show.
    pub fn sections(&mut self) {
        self.distances();
        self.conditions();
        self.metrics.entropy.iter().for_each(|entropy| self.entropy(entropy));
        self.metrics.authentication.iter().for_each(|ids| self.authentication(ids));
    }

    fn title(&self, text: &str) -> String {
        super::title(text, self.metrics.devices.iter().map(|device| device.simulated))
    }

    fn figure(&self, title: &str, x: Axis, y: Axis) -> Figure {
        Figure::new(self.title(title), x, y).size(720, 200)
    }

    fn device_axis(&self) -> Axis {
        places("Device", self.metrics.devices.iter().map(|device| device.name.clone()).collect())
    }

    fn devices(&mut self) {
        let metrics = self.metrics;
        self.page.heading("Devices");
        let mut rows = Table::new(["Device", "Uniformity", "Reliability"]);
        for DeviceReport { name, metrics, .. } in &metrics.devices {
            let reliability = metrics.reliability.as_ref().map(|measured| interval(measured.overall));
            rows.row([name.into(), interval(metrics.uniformity.overall), reliability.into()]);
        }
        table(self.page, rows);
        let ones = metrics.devices.iter().enumerate().map(|(at, device)| point(at, device.metrics.uniformity.overall));
        let figure =
            self.figure("Uniformity", self.device_axis(), Axis::linear("Fraction of ones").percent().range(0.4, 0.6));
        self.page.figure(figure.with(Series::scatter("", ones)).horizontal(0.5, "Ideal"), "");
        if let Some(comparison) = metrics.comparison.as_ref().filter(|_| metrics.devices.len() > 2) {
            self.page.figure(aliasing(self.title("Bit aliasing"), &comparison.aliasing.histogram), "");
        }
    }

    fn distances(&mut self) {
        let hamming = &self.metrics.hamming;
        let kinds = [("Intra-device", &hamming.intra), ("Inter-device", &hamming.inter)];
        if kinds.iter().all(|(_, distances)| distances.is_none()) {
            return;
        }
        self.page.heading("Hamming distances").paragraph(
            "Intra-device distances are those of each reading from its device's majority at the reference condition, \
             ideally 0. Inter-device distances are those between two devices' majorities, ideally 50%.",
        );
        let mut rows = Table::new(["Distance", "Count", "Mean", "Deviation", "Least", "Greatest"]);
        let x = Axis::linear("Fractional Hamming distance").percent().range(0.0, 0.55);
        let mut figure = self.figure("Hamming distances", x, Axis::linear("Fraction of distances").percent());
        for (style, (name, distances)) in kinds.into_iter().enumerate() {
            let Some(distances) = distances else { continue };
            let shares = [distances.mean, distances.deviation, distances.least, distances.most].map(Cell::percent);
            rows.row([name.into(), Cell::count(distances.count)].into_iter().chain(shares));
            let worst = if style == 0 { distances.most } else { distances.least };
            figure = figure
                .with(histogram(name, distances).style(style))
                .vertical(worst, format!("Worst {}: {}", name.to_lowercase(), percent(worst)));
        }
        table(self.page, rows);
        let farthest = hamming
            .farthest_reading
            .iter()
            .map(|[device, condition, _]| format!("The farthest reading is of {device}, at {condition}."));
        let closest = hamming.closest_devices.iter().map(|[a, b]| format!("The closest devices are {a} and {b}."));
        let dealt = hamming
            .from_counts
            .then(|| "Some files hold counts, so their single readings were drawn at random to fit them.".into());
        self.page.figure(figure, farthest.chain(closest).chain(dealt).collect::<Vec<String>>().join(" "));
    }

    fn conditions(&mut self) {
        let metrics = self.metrics;
        if metrics.conditions.iter().all(|condition| condition.bit_error_rate.is_none()) {
            return;
        }
        self.page.heading("Reliability by condition").paragraph(format!(
            "Each reading is compared with the majority of its device's other readings at the reference condition, {}. \
             A code that corrects this many errors in {} bits fails at a rate of at most {:e}, \
             if bits fail independently.",
            metrics.reference_condition, metrics.id_bits, metrics.failure_rate
        ));
        let header = [
            "Condition",
            "Devices",
            "Uniformity",
            "Reliability",
            "Bit error rate",
            "Worst device",
            "Worst reading",
            "Errors to correct",
        ];
        let mut rows = Table::new(header);
        for condition in &metrics.conditions {
            rows.row([
                (&condition.name).into(),
                condition.devices.into(),
                Cell::percent(condition.uniformity),
                condition.reliability.map(Cell::percent).into(),
                condition.bit_error_rate.map(|rate| range(rate.estimate, rate.low, rate.high)).into(),
                condition.worst_reliability.map(|reliability| Cell::percent(1.0 - reliability)).into(),
                condition.intra.as_ref().map(|intra| Cell::percent(intra.most)).into(),
                condition.errors_to_correct.into(),
            ]);
        }
        table(self.page, rows);
        let errors = || Axis::linear("Bit error rate").percent().range(0.0, 0.0);
        if metrics.conditions.len() > 1 {
            let by_condition = |point: fn(f64, &ConditionReport) -> Option<Point>| {
                metrics.conditions.iter().enumerate().filter_map(move |(at, condition)| point(at as f64, condition))
            };
            let mean =
                by_condition(|x, at| at.bit_error_rate.map(|rate| (x, rate.estimate, rate.low, rate.high).into()));
            let worst = by_condition(|x, at| at.worst_reliability.map(|reliability| (x, 1.0 - reliability).into()));
            let x = places("Condition", metrics.conditions.iter().map(|condition| condition.name.clone()).collect());
            let figure =
                self.figure("Bit error rate by condition", x, errors()).with(Series::line("Mean of the devices", mean));
            self.page.figure(
                figure.with_all((metrics.devices.len() > 1).then(|| Series::scatter("Worst device", worst))),
                "",
            );
        }
        if metrics.devices.len() > 1 {
            let series = |(index, condition): (usize, &ConditionReport)| {
                let rate = |(at, device): (usize, &DeviceReport)| {
                    Some((at as f64, 1.0 - device.reliability_by_condition[index]?))
                };
                Series::scatter(&condition.name, metrics.devices.iter().enumerate().filter_map(rate))
            };
            let figure = self.figure("Bit error rate by device", self.device_axis(), errors());
            let caption = if metrics.conditions.len() > MOST_SERIES { "The first eight conditions." } else { "" };
            self.page
                .figure(figure.with_all(metrics.conditions.iter().enumerate().take(MOST_SERIES).map(series)), caption);
        }
        self.page
            .subheading("Stable bits")
            .paragraph("A bit is stable if it is the same in every reading, under every condition.");
        let mut rows = Table::new(["Device", "Readings", "Stable bits", "Share"]);
        for device in &metrics.devices {
            let (readings, stable) = (device.readings.iter().sum::<u32>(), device.stable_bits.as_ref());
            let cells = [stable.map(|stable| Cell::count(stable.count)), stable.map(|stable| interval(stable.share))];
            rows.row([(&device.name).into(), readings.into()].into_iter().chain(cells.map(Cell::from)));
        }
        table(self.page, rows);
    }

    fn entropy(&mut self, entropy: &Entropy) {
        let (devices, neighbours) = (self.metrics.devices.len(), &self.metrics.neighbour_correlation);
        self.page.heading("Entropy").paragraph(format!(
            "Each bit's entropy comes from the fraction of the {devices} devices on which it is 1. Few devices \
             understate it, so compare it with what as many perfect devices would show. It judges each bit alone, and says nothing \
             of what a model can learn from other responses."
        ));
        let mut rows = Table::new(["For one bit", "Found", "Perfect devices"]);
        let shown = |found: Estimate| Cell::shown(found.estimate, format!("{found:.3}"));
        rows.row(["Shannon entropy".into(), shown(entropy.shannon), Cell::fixed(entropy.ideal_shannon, 3)]);
        rows.row(["Min-entropy".into(), shown(entropy.min), Cell::fixed(entropy.ideal_min, 3)]);
        neighbours
            .iter()
            .take(1)
            .for_each(|&r| _ = rows.row(["Correlation with the next bit".into(), shown(r), Cell::fixed(0.0, 3)]));
        table(self.page, rows);

        // More points than this run together.
        let run = entropy.min_by_bit.len().div_ceil(64);
        let along = |values: &[f64]| -> Vec<_> {
            let mean = |(at, run_of): (usize, &[f64])| {
                ((at * run * entropy.bits_per_point) as f64, run_of.iter().sum::<f64>() / run_of.len() as f64)
            };
            values.chunks(run).enumerate().map(mean).collect()
        };
        let figure = self.figure(
            "Entropy along the response",
            Axis::whole("Bit"),
            Axis::linear("Entropy of one bit").range(0.0, 1.0),
        );
        let figure = figure
            .with(Series::line("Shannon", along(&entropy.shannon_by_bit)))
            .with(Series::line("Min-entropy", along(&entropy.min_by_bit)));
        let caption = match run * entropy.bits_per_point {
            1 => String::new(),
            bits => format!("Each point is the mean of {} bits.", grouped(bits as u64)),
        };
        self.page.figure(figure.horizontal(entropy.ideal_min, "Min-entropy of perfect devices"), caption);
        if !neighbours.is_empty() {
            let points = (1..).zip(neighbours).map(|(lag, r)| (f64::from(lag), r.estimate, r.low, r.high));
            let y = Axis::linear("Correlation").range(-0.05, 0.05);
            let figure = self.figure("Correlation of neighbouring bits", Axis::whole("Bits apart"), y).size(720, 140);
            self.page.figure(figure.with(Series::scatter("", points)).horizontal(0.0, "Ideal"), "");
        }
    }

    fn authentication(&mut self, ids: &Authentication) {
        self.page.heading("Authentication").paragraph(format!(
            "Each response is cut into IDs of {} bits. An ID is accepted if it differs from the enrolled one in at most {} \
             bits, which is the equal-error point. The model takes bits to fail independently, at the rates measured on \
             each device and each pair; where measured rates lie above it, they do not.",
            ids.id_bits, ids.threshold
        ));
        let mut rows = Table::new(["Error", "Modelled rate", "Measured", "Trials"]);
        for (name, modelled, measured, trials) in [
            ("False accept", ids.false_accept, ids.measured_false_accept, ids.impostor_trials),
            ("False reject", ids.false_reject, ids.measured_false_reject, ids.genuine_trials),
        ] {
            let count = Cell::count((measured * trials as f64).round() as u64);
            rows.row([name.into(), Cell::shown(modelled, format!("{modelled:.1e}")), count, Cell::count(trials)]);
        }
        table(self.page, rows);

        let least = LEAST_RATE.min(ids.false_accept.max(ids.false_reject) / 100.0).max(LEAST_RATE * LEAST_RATE);
        let rates = &ids.by_threshold;
        // Beyond the threshold that accepts nearly every device, nothing changes.
        let last = rates.false_accept.iter().position(|&rate| rate > 0.99).unwrap_or(ids.id_bits);
        let points = |rates: &[f64]| -> Vec<_> {
            let all = rates[..=last].iter().enumerate().step_by(last.div_ceil(96).max(1));
            all.filter(|&(_, &rate)| rate >= least).map(|(threshold, &rate)| (threshold as f64, rate)).collect()
        };
        let figure = self
            .figure(
                "False accept and false reject rates",
                Axis::whole("Threshold: differing bits accepted"),
                Axis::log("Rate"),
            )
            .with(Series::band("False reject, modelled", points(&rates.false_reject)).style(0))
            .with(Series::scatter("False reject, measured", points(&rates.measured_false_reject)).style(2))
            .with(Series::band("False accept, modelled", points(&rates.false_accept)).style(1))
            .with(Series::scatter("False accept, measured", points(&rates.measured_false_accept)).style(3));
        self.page.figure(figure.vertical(ids.threshold as f64, "Equal-error point").size(720, 260), "");
    }
}

fn histogram(name: &str, distances: &Distances) -> Series {
    let steps = (distances.histogram.len() - 1) as f64;
    let bin = |(step, &count): (usize, &u64)| Bin {
        low: (step as f64 - 0.5).max(0.0) / steps,
        high: (step as f64 + 0.5) / steps,
        height: count as f64 / distances.count as f64,
    };
    let filled = distances.histogram.iter().enumerate().filter(|&(_, &count)| count > 0);
    Series::new(name, Marks::Histogram(filled.map(bin).collect()))
}
