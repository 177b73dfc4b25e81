//! Reads the delays of wires and cells from the Standard Delay Format (IEEE 1497).
//!
//! The one SDF parser on crates.io is under the AGPL, and does not take the timing checks that nextpnr and Vivado write.

use std::{collections::HashMap, path::Path, str::FromStr};

use super::lists::{Item, Lists};
use crate::{Error, Result};

/// The SDF of a full XC7A35T is about a tenth of this.
const MAX_FILE_BYTES: u64 = 1 << 28;
/// A pin's name repeats that of its cell, so without a limit a small file could ask for much memory.
const MAX_NAME_BYTES: usize = 1024;

/// The delays of a routed design.
///
/// A pin is named by its path without escapes and with `.` between the levels, as in `puf.chain0.launch.ff.Q`. Of the
/// corners of a delay, the slowest is kept. Of the timing checks, only setup times are kept.
#[derive(Debug, Clone, Default)]
pub struct Sdf {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
    /// For each pin, the wire or the paths through a cell that end there.
    arcs: Vec<Vec<Arc>>,
    setups: Vec<Setup>,
}

/// How long a register's input must be steady before its clock's edge.
#[derive(Debug, Clone, Copy)]
struct Setup {
    data: usize,
    clock: usize,
    ps: f64,
}

/// A way into a pin.
#[derive(Debug, Clone, Copy)]
pub(super) struct Arc {
    pub from: usize,
    /// The delays of an edge that arrives rising, and of one that arrives falling.
    pub rise_ps: f64,
    pub fall_ps: f64,
}

impl Sdf {
    /// Reads a file of up to 256 MiB.
    ///
    /// # Errors
    /// If it cannot be read, or is not SDF. A mistake has its line.
    pub fn read(path: &Path) -> Result<Self> {
        crate::text::read(path, "an SDF file", MAX_FILE_BYTES)?.parse().map_err(|error: Error| error.in_file(path))
    }

    /// The delay of a rising edge from one pin to the next, if a wire or a cell joins them.
    pub fn delay_ps(&self, from: &str, to: &str) -> Option<f64> {
        Some(self.arc(self.pin(from)?, self.pin(to)?)?.rise_ps)
    }

    /// The shortest period of the clock at which every register's input is in time, if the file has setup times.
    ///
    /// Paths through a loop do not count. Those are the races, which end in an arbiter and are given many cycles.
    pub fn min_period_ps(&self) -> Option<f64> {
        let arrivals = self.arrivals_ps();
        let period = |setup: &Setup| Some(arrivals[setup.data]? + setup.ps - arrivals[setup.clock]?);
        self.setups.iter().filter_map(period).reduce(f64::max)
    }

    pub(super) fn pin(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub(super) fn name(&self, pin: usize) -> &str {
        &self.names[pin]
    }

    pub(super) fn arcs_into(&self, pin: usize) -> &[Arc] {
        &self.arcs[pin]
    }

    /// Of several arcs between two pins, such as those of several conditions, the slowest.
    pub(super) fn arc(&self, from: usize, to: usize) -> Option<Arc> {
        self.arcs[to].iter().copied().filter(|arc| arc.from == from).max_by(|a, b| a.rise_ps.total_cmp(&b.rise_ps))
    }

    /// For each pin, the latest that a change reaches it after the clock's edge. Within and behind a loop there is none.
    pub(super) fn arrivals_ps(&self) -> Vec<Option<f64>> {
        let mut onward = vec![Vec::new(); self.arcs.len()];
        for (to, arcs) in self.arcs.iter().enumerate() {
            arcs.iter().for_each(|arc| onward[arc.from].push(to));
        }
        let mut unknown_inputs: Vec<usize> = self.arcs.iter().map(Vec::len).collect();
        let mut ready: Vec<usize> = (0..self.arcs.len()).filter(|&pin| unknown_inputs[pin] == 0).collect();
        let mut arrivals = vec![None; self.arcs.len()];
        while let Some(pin) = ready.pop() {
            let through = |arc: &Arc| arrivals[arc.from].unwrap_or(0.0) + arc.rise_ps.max(arc.fall_ps);
            arrivals[pin] = Some(self.arcs[pin].iter().map(through).fold(0.0, f64::max));
            for &next in &onward[pin] {
                unknown_inputs[next] -= 1;
                if unknown_inputs[next] == 0 {
                    ready.push(next);
                }
            }
        }
        arrivals
    }

    fn add_pin(&mut self, name: String) -> usize {
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.arcs.push(Vec::new());
            self.arcs.len() - 1
        })
    }
}

impl FromStr for Sdf {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Without a TIMESCALE, the unit is a nanosecond.
        let mut reader =
            Reader { lists: Lists::new(text), sdf: Self::default(), unit_ps: 1e3, instance: String::new() };
        match reader.file() {
            Ok(()) => Ok(reader.sdf),
            Err(mistake) => Err(Error::Malformed(format!("line {}: {mistake}", reader.lists.line()))),
        }
    }
}

struct Reader<'a> {
    lists: Lists<'a>,
    sdf: Sdf,
    unit_ps: f64,
    /// The path of the cell that is being read, with a `.` after it.
    instance: String,
}

type Parsed<T> = Result<T, &'static str>;

impl Reader<'_> {
    fn file(&mut self) -> Parsed<()> {
        if !self.lists.enter()?.is_some_and(|keyword| keyword.eq_ignore_ascii_case("DELAYFILE")) {
            return Err("an SDF file begins with (DELAYFILE");
        }
        // Delays lie within these lists, in this order, so one loop can walk them all.
        let mut depth = 1;
        while depth > 0 {
            let Some(keyword) = self.lists.enter()? else {
                depth -= 1;
                continue;
            };
            match keyword.to_ascii_uppercase().as_str() {
                "CELL" | "DELAY" | "ABSOLUTE" | "CONDELSE" | "TIMINGCHECK" => depth += 1,
                "SETUP" | "SETUPHOLD" => self.setup()?,
                "COND" => self.conditional()?,
                "TIMESCALE" => self.timescale()?,
                "INSTANCE" => self.instance()?,
                "INTERCONNECT" | "IOPATH" => {
                    let items = self.lists.rest()?;
                    self.arc(&items)?;
                }
                "INCREMENT" | "PORT" | "NETDELAY" | "DEVICE" => {
                    return Err("only absolute INTERCONNECT and IOPATH delays can be read");
                }
                _ => drop(self.lists.rest()?),
            }
        }
        Ok(())
    }

    fn timescale(&mut self) -> Parsed<()> {
        let text: String = self.lists.rest()?.iter().filter_map(Item::word).collect::<String>().to_ascii_lowercase();
        let (count, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
        let unit = ["fs", "ps", "ns", "us"].iter().position(|known| *known == unit);
        let count = count.parse().ok().filter(|count| [1.0, 10.0, 100.0].contains(count));
        let scale = count.zip(unit).map(|(count, unit): (f64, usize)| count * [1e-3, 1.0, 1e3, 1e6][unit]);
        self.unit_ps = scale.ok_or("a TIMESCALE is 1, 10 or 100 of fs, ps, ns or us")?;
        Ok(())
    }

    fn instance(&mut self) -> Parsed<()> {
        self.instance = match &self.lists.rest()?[..] {
            [] => String::new(),
            [Item::Word(path)] => plain(path)? + ".",
            _ => return Err("an INSTANCE has one path"),
        };
        Ok(())
    }

    /// A condition, which does not matter here, and then an IOPATH.
    fn conditional(&mut self) -> Parsed<()> {
        match self.lists.rest()?.last() {
            Some(Item::List(path)) if path.len() > 1 => self.arc(&path[1..]),
            _ => Err("a COND ends with an IOPATH"),
        }
    }

    fn setup(&mut self) -> Parsed<()> {
        let [data, clock, time, ..] = &self.lists.rest()?[..] else { return Err("a setup needs two pins and a time") };
        let ps = value(time)?.unwrap_or(0.0) * self.unit_ps;
        let (data, clock) = (self.pin(data)?, self.pin(clock)?);
        self.sdf.setups.push(Setup { data, clock, ps });
        Ok(())
    }

    fn arc(&mut self, items: &[Item]) -> Parsed<()> {
        let [from, to, values @ ..] = items else { return Err("a delay needs two pins") };
        let is_retain = |item: &&Item| matches!(item, Item::List(list) if list.first().and_then(Item::word).is_some_and(|word| word.eq_ignore_ascii_case("RETAIN")));
        let mut values = values.iter().filter(|item| !is_retain(item)).map(value);
        let rise = values.next().ok_or("a delay needs a value")??;
        let fall = values.next().transpose()?.flatten();
        // An edge that has no value of its own cannot happen.
        let (rise_ps, fall_ps) =
            (rise.or(fall).unwrap_or(0.0) * self.unit_ps, fall.or(rise).unwrap_or(0.0) * self.unit_ps);
        let (from, to) = (self.pin(from)?, self.pin(to)?);
        self.sdf.arcs[to].push(Arc { from, rise_ps, fall_ps });
        Ok(())
    }

    /// A pin, which may stand last in the list of an edge or a condition, such as `(posedge C)`.
    fn pin(&mut self, item: &Item) -> Parsed<usize> {
        let name = match item {
            Item::List(items) => return self.pin(items.last().ok_or("expected a pin")?),
            Item::Word(word) => self.instance.clone() + &plain(word)?,
        };
        Ok(self.sdf.add_pin(name))
    }
}

fn plain(path: &str) -> Parsed<String> {
    if path.len() > MAX_NAME_BYTES {
        return Err("a name is longer than 1,024 bytes");
    }
    Ok(path.replace('\\', "").replace('/', "."))
}

/// The last number of `(min:typ:max)`, any of which may be missing. Limits for pulses may follow it in a further list.
fn value(item: &Item) -> Parsed<Option<f64>> {
    let Item::List(parts) = item else { return Err("expected a delay in brackets") };
    if let Some(first @ Item::List(_)) = parts.first() {
        return value(first);
    }
    let text: String = parts.iter().filter_map(Item::word).collect();
    let Some(slowest) = text.rsplit(':').find(|number| !number.is_empty()) else { return Ok(None) };
    slowest.parse().ok().filter(|delay: &f64| delay.abs() < 1e9).map(Some).ok_or("a delay is not a number below 1e9")
}
