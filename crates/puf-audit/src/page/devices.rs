//! The devices against each other.

use puf_metrics::Comparison;
use puf_report::{
    Axis, Bin, Figure, Marks, Series, Table,
    number::{grouped, percent},
};

use super::{Writer, interval, places};
use crate::{CrossDevice, Group, names::listing};

impl Writer<'_> {
    pub(super) fn comparisons(&mut self) {
        let (devices, groups) = (&self.audit.devices, &self.audit.groups);
        if devices.len() == 1 {
            self.page.small("Uniqueness and cross-device accuracy take two or more devices: give a file for each.");
            return;
        }
        self.page.heading("Across devices");
        let is_alone = |device: &usize| groups.iter().all(|group| !group.devices.contains(device));
        let alone: Vec<_> = (0..devices.len()).filter(is_alone).map(|at| self.names.device(at).to_owned()).collect();
        if !alone.is_empty() {
            self.page.paragraph(format!(
                "Not compared: {}. Devices can be compared only if they have the same challenge length and response \
                 bits, or, without challenges, the same number of rows.",
                listing(alone.into_iter())
            ));
        }
        for group in groups {
            if group.devices.len() < devices.len() {
                let members = listing(group.devices.iter().map(|&at| self.names.device(at).into()));
                self.page.subheading(members);
            }
            group.not_compared.iter().for_each(|why| _ = self.page.paragraph(format!("No uniqueness: {why}.")));
            group.comparison.iter().for_each(|comparison| self.uniqueness(group, comparison));
            match &group.cross_device {
                Some(cross) => self.cross_device(group, cross),
                None => _ = self.page.paragraph("There is no cross-device accuracy, because no device has a model."),
            }
        }
    }

    fn axis(&self, label: &str, devices: &[usize]) -> Axis {
        places(label, devices.iter().map(|&device| self.names.device(device).into()).collect())
    }

    fn heat_map(&self, title: &str, [x, y, colour]: [Axis; 3], rows: Vec<Vec<f64>>) -> Figure {
        let height = (40 * rows.len()).clamp(130, 360) as u32;
        Figure::heat_map(self.title(title), x, y, colour.percent(), rows).size(720, height)
    }

    fn uniqueness(&mut self, group: &Group, comparison: &Comparison) {
        let (count, uniqueness) = (group.devices.len(), comparison.uniqueness.overall);
        let mut table = Table::new([&format!("On {} common challenges", grouped(uniqueness.count)), "Found", "Ideal"]);
        table.row(["Uniqueness: responses in which two devices differ".into(), interval(uniqueness), "50%".into()]);
        let unanimous = percent(0.5f64.powi(count as i32 - 1));
        table.row([
            "Responses that are the same on all".into(),
            interval(comparison.aliasing.unanimous),
            unanimous.into(),
        ]);
        self.table(table);

        if let Some(distances) = comparison.distances.as_ref().filter(|_| count > 2) {
            let mut rows = distances.clone();
            rows.iter_mut().enumerate().for_each(|(at, row)| row[at] = f64::NAN);
            let axis = self.axis("Device", &group.devices);
            let axes = [axis.clone(), axis, Axis::linear("Differing").range(0.0, 0.5)];
            let closest = group.closest().map(|(a, b, distance)| {
                format!(
                    "The closest pair is {} and {}, at {}.",
                    self.names.device(a),
                    self.names.device(b),
                    percent(distance)
                )
            });
            let figure = self.heat_map("Responses in which two devices differ", axes, rows);
            self.page.figure(figure, closest.unwrap_or_default());
        }
        if count > 2 {
            let figure = aliasing(self.title("Bit aliasing"), &comparison.aliasing.histogram);
            self.page.figure(figure, "Tall bars at the two ends mean that the devices give the same answers.");
        }
    }

    fn cross_device(&mut self, group: &Group, cross: &CrossDevice) {
        let pairs: Vec<_> = cross.pairs(&group.devices).map(|(_, _, transfer)| transfer).collect();
        let mean = |sum: f64| percent(sum / pairs.len() as f64);
        self.page.paragraph(match pairs.len() {
            0 => "The other devices have too few challenges that a model has not seen.".into(),
            count => format!(
                "On another device a model scores {} on average, against a baseline of {}. It clearly beats the \
                 baseline, as it is or inverted, in {} of {} pairs.",
                mean(pairs.iter().map(|pair| pair.accuracy.estimate).sum()),
                mean(pairs.iter().map(|pair| pair.baseline).sum()),
                grouped(pairs.iter().filter(|pair| pair.advantage).count() as u64),
                grouped(count as u64),
            ),
        });
        let row_of = |device: &usize| {
            let row = cross.trained_on.iter().position(|from| from == device).map(|at| &cross.rows[at]);
            let cell = |at: usize| row.and_then(|row| row[at]).map_or(f64::NAN, |cell| cell.accuracy.estimate);
            (0..group.devices.len()).map(cell).collect()
        };
        // Devices that go by number must keep their rows, with or without a model.
        let sources = if group.devices.len() > super::NAMED { &group.devices } else { &cross.trained_on };
        let axes = [
            self.axis("Tested on device", &group.devices),
            self.axis("Model of device", sources),
            Axis::linear("Accuracy").range(0.5, 1.0),
        ];
        let figure = self.heat_map("Cross-device accuracy", axes, sources.iter().map(row_of).collect());
        self.page.figure(
            figure,
            "Each cell uses only challenges that its model was not trained on, and is a mean if several response bits \
             were learned. Grey cells have no figure.",
        );
    }
}

pub(super) fn aliasing(title: String, histogram: &[u64]) -> Figure {
    let total = histogram.iter().sum::<u64>() as f64;
    let bin = |(ones, height): (usize, f64)| Bin { low: ones as f64 - 0.5, high: ones as f64 + 0.5, height };
    let bins = |shares: Vec<f64>| Marks::Histogram(shares.into_iter().enumerate().map(bin).collect());

    let y = Axis::linear("Fraction of responses").percent();
    (Figure::new(title, Axis::whole("Devices that answer 1"), y).size(720, 160))
        .with(Series::new("These devices", bins(histogram.iter().map(|&count| count as f64 / total).collect())))
        .with(Series::new("Independent, unbiased devices", bins(puf_metrics::binomial(histogram.len() - 1, 0.5))))
}
