//! Keywords as the settings of the `pufkit` crate. They are the command's options, with `_` for `-`.

use std::{path::PathBuf, str::FromStr, time::Duration};

use pufkit::{
    Budget, Control, DesignSpec, DeviceSpec, Grouping, Guard, MethodSpec, ReadOptions, campaigns, core,
    io::{self, Flat, OtherHalf},
};
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyString};

use crate::{
    error::{Result, refusal},
    keywords::{Keywords, refused},
};

/// The longest time limit in seconds, which stands for none: 32 years.
const LONGEST: f64 = 1e9;

/// A design's name, the text of a circuit, or the path of a file with either a circuit or a wiring.
pub fn design<T>(given: &Bound<'_, PyAny>) -> Result<T>
where
    T: FromStr<Err = core::Error> + From<DesignSpec>,
{
    if let Ok(text) = given.cast::<PyString>() {
        let text = text.to_cow()?;
        return Ok(match io::design_file(&text) {
            Some(path) => pufkit::read_design(path)?.into(),
            None => text.parse()?,
        });
    }
    let not_a_design = |_| PyTypeError::new_err("design: expected a name such as 'xor:4', a circuit, or a path");
    Ok(pufkit::read_design(given.extract::<PathBuf>().map_err(not_a_design)?)?.into())
}

impl Keywords<'_> {
    pub fn design<T: FromStr<Err = core::Error> + From<DesignSpec>>(&mut self) -> Result<Option<T>> {
        self.object("design").as_ref().map(design).transpose()
    }

    pub fn seed(&mut self) -> Result<u64> {
        Ok(self.count("seed")?.unwrap_or(0))
    }

    pub fn guard(&mut self) -> Result<Guard> {
        Ok(Guard::new(self.flag("force")?))
    }

    pub fn control(&mut self) -> Result<Control> {
        let seconds: f64 = self.take("time_limit")?.unwrap_or(LONGEST);
        core::Error::check_range("the time limit", seconds, 0.0..=f64::INFINITY)?;
        Ok(Control::seeded(self.seed()?).with_budget(Budget::Time(Duration::from_secs_f64(seconds.min(LONGEST)))))
    }

    pub fn layout(&mut self) -> Result<ReadOptions> {
        let halves = [
            self.take("responses_file")?.map(OtherHalf::Responses),
            self.take("challenges_file")?.map(OtherHalf::Challenges),
            self.flag("row_challenges")?.then_some(OtherHalf::RowNumber),
            self.flag("gray_challenges")?.then_some(OtherHalf::GrayCode),
            self.flag("responses_only")?.then_some(OtherHalf::Unknown),
        ];
        let flats = [self.flag("raw")?.then_some(Flat::Raw), self.flag("dump")?.then_some(Flat::Dump)];
        Ok(ReadOptions {
            stages: self.count("stages")?,
            response_bits: self.count("response_bits")?,
            other_half: at_most_one(halves, "say in one way only where the other half of the CRPs is")?,
            challenge_columns: self.parse("challenge_columns")?,
            response_columns: self.parse("response_columns")?,
            challenge_base: self.parse("challenge_base")?,
            response_base: self.parse("response_base")?,
            separator: self.separator()?,
            skip_lines: self.count("skip_lines")?.unwrap_or(0),
            challenge_array: self.take("challenge_array")?,
            response_array: self.take("response_array")?,
            part: self.take("part")?,
            transpose: self.flag("transpose")?,
            plus_is_one: self.flag("plus_is_one")?,
            parity_features: self.take("parity_features")?,
            columns_as_repeats: self.flag("columns_as_repeats")?,
            real: self.flag("real")?,
            recover: self.flag("recover")?,
            mean_of: self.count("mean_of")?,
            template: self.parse("line")?,
            flat: at_most_one(flats, "pass raw or dump, not both")?,
            ..ReadOptions::default()
        })
    }

    fn separator(&mut self) -> Result<Option<u8>> {
        match self.take::<String>("separator")?.as_deref().map(str::as_bytes) {
            None => Ok(None),
            Some(b"tab") => Ok(Some(b'\t')),
            Some(b"space") => Ok(Some(b' ')),
            Some(&[byte]) if !byte.is_ascii_alphanumeric() => Ok(Some(byte)),
            Some(_) => Err(refused("separator", "write one punctuation character, tab or space")),
        }
    }

    pub fn grouping(&mut self) -> Result<Grouping> {
        Ok(Grouping {
            pattern: self.parse("pattern")?,
            rows: self.parse("rows")?,
            columns_as_devices: self.flag("columns_as_devices")?,
            device_column: self.parse("device_column")?,
            condition_column: self.parse("condition_column")?,
            pairs: self.parse("pairs")?,
            one_above: self.take("one_above")?,
        })
    }

    pub fn measuring(&mut self) -> Result<campaigns::Settings> {
        let usual = campaigns::Settings::default();
        Ok(campaigns::Settings {
            reference_condition: self.parse("reference_condition")?,
            id_bits: self.count("id_bits")?,
            failure_rate: self.take("failure_rate")?.unwrap_or(usual.failure_rate),
            ..usual
        })
    }

    pub fn method(&mut self) -> Result<MethodSpec> {
        Ok(MethodSpec {
            method: self.parse("method")?,
            degree: self.count("degree")?,
            variables: self.parse("variables")?,
            backend: self.parse("backend")?,
            stop_at: self
                .take("stop_at")?
                .map(|share| core::Error::check_range("stop_at", share, 0.5..=1.0))
                .transpose()?,
            ..MethodSpec::default()
        })
    }

    pub fn device(&mut self) -> Result<DeviceSpec> {
        Ok(DeviceSpec {
            design: self.design()?,
            preset: self.parse("preset")?,
            stages: self.count("stages")?,
            chain_uniformity: self.numbers("uniformity")?,
            chain_bias: self.numbers("bias")?,
            noise: self.take("noise")?,
            reliability: self.take("reliability")?,
            chain_reliability: self.take("chain_reliability")?,
            resemblance: self.take("resemblance")?,
            routing: self.take("routing")?,
            temperature: self.take("temperature")?,
            voltage: self.take("voltage")?,
            temperature_drift: self.take("temperature_drift")?,
            voltage_drift: self.take("voltage_drift")?,
            ..DeviceSpec::default()
        })
    }
}

fn at_most_one<T>(choices: impl IntoIterator<Item = Option<T>>, otherwise: &str) -> Result<Option<T>> {
    let mut given = choices.into_iter().flatten();
    let first = given.next();
    if given.next().is_some() { Err(refusal(otherwise)) } else { Ok(first) }
}
