//! Boards as data: the part, the pins, the clock, the UART and the area for chains.

use std::{fmt, path::Path, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Family, Result};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 16;
/// No FPGA has more tiles in a row.
const MAX_COORDINATE: usize = 1000;
/// A receiver samples a bit near its middle only if the bit lasts this many cycles.
const MIN_DIVISOR: f64 = 4.0;
/// Two UARTs may be 4% apart in all, and the adapter takes half of that.
const BAUD_TOLERANCE: f64 = 0.02;

const BUILT_IN: [&str; 4] = [
    include_str!("../boards/basys3.toml"),
    include_str!("../boards/icebreaker.toml"),
    include_str!("../boards/ulx3s-12f.toml"),
    include_str!("../boards/ulx3s-85f.toml"),
];

/// An FPGA board. It is read from the text of a board file, and prints as that text.
///
/// ```
/// let board = fpga_link::BoardSpec::find("icebreaker")?;
/// let mine: fpga_link::BoardSpec = board.to_string().replace("mhz = 12", "mhz = 16").parse()?;
/// assert_eq!(mine.clock_mhz(), 16.0);
/// # Ok::<(), fpga_link::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BoardSpec {
    #[serde(flatten)]
    pub(crate) file: BoardFile,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardFile {
    version: u32,
    pub name: Word,
    pub family: Family,
    pub part: Word,
    pub package: Word,
    pub speed: Option<u8>,
    pub luts: usize,
    pub load: Option<String>,
    pub clock: Clock,
    pub reset: Option<Reset>,
    pub uart: Uart,
    #[serde(rename = "area")]
    pub areas: Vec<Area>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clock {
    pub pin: Word,
    pub mhz: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reset {
    pub pin: Word,
    #[serde(default)]
    pub active_low: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Uart {
    pub rx: Word,
    pub tx: Word,
    max_baud: Option<u32>,
    #[serde(default)]
    extra_bauds: Vec<u32>,
}

/// A rectangle of tiles, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Area {
    pub x: [usize; 2],
    pub y: [usize; 2],
}

/// A name that is safe in a script, on a command line and as a file name. A pin may be given as a number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Word(pub String);

impl TryFrom<toml::Value> for Word {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map(|text| text.trim().into()).or(value.as_integer().map(|pin| pin.to_string()));
        let is_plain = |text: &String| {
            text.starts_with(|first: char| first.is_ascii_alphanumeric())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        text.filter(is_plain).map(Self).ok_or("expected one word of letters, digits, hyphens and underscores")
    }
}

impl BoardSpec {
    /// The boards that come with pufkit.
    pub fn built_in() -> Vec<Self> {
        BUILT_IN.iter().map(|text| text.parse().expect("a test reads every built-in board")).collect()
    }

    /// The built-in board of that name, or else the board file at that path.
    ///
    /// # Errors
    /// If it is neither, or as for [`Self::read`].
    pub fn find(name_or_path: &str) -> Result<Self> {
        let (boards, path) = (Self::built_in(), Path::new(name_or_path));
        match boards.iter().find(|board| board.name().eq_ignore_ascii_case(name_or_path.trim())) {
            Some(board) => Ok(board.clone()),
            None if path.extension().is_some() || path.is_file() => Self::read(path),
            None => {
                let names: Vec<_> = boards.iter().map(Self::name).collect();
                let forms = format!("{}, or a board file such as mine.toml", names.join(", "));
                Err(puf_core::Error::Unknown { what: "a board", text: name_or_path.into(), forms }.into())
            }
        }
    }

    /// Reads a board file, in UTF-8 or UTF-16.
    ///
    /// # Errors
    /// If the file cannot be read, or has a mistake.
    pub fn read(path: &Path) -> Result<Self> {
        crate::text::read(path, "a board file", MAX_FILE_BYTES)?.parse().map_err(|error: Error| error.in_file(path))
    }

    /// Its name, which is one word.
    pub fn name(&self) -> &str {
        &self.file.name.0
    }

    /// The family of its FPGA.
    pub fn family(&self) -> Family {
        self.file.family
    }

    /// The FPGA, as the tools call it.
    pub fn part(&self) -> &str {
        &self.file.part.0
    }

    /// The frequency of its clock.
    pub fn clock_mhz(&self) -> f64 {
        self.file.clock.mhz
    }

    /// The command that loads a bitstream, whose path is to follow it, if the board file names one.
    pub fn loader(&self) -> Option<&str> {
        self.file.load.as_deref()
    }

    pub(crate) fn cycle_ns(&self) -> f64 {
        1e3 / self.clock_mhz()
    }

    /// Each port of the top level, with its pin.
    pub(crate) fn pins(&self) -> Vec<(&'static str, String)> {
        let BoardFile { clock, reset, uart, .. } = &self.file;
        let reset = reset.iter().map(|reset| ("reset_button", &reset.pin));
        let pins = [("clk", &clock.pin)].into_iter().chain(reset).chain([("rx", &uart.rx), ("tx", &uart.tx)]);
        pins.map(|(port, pin)| (port, pin.0.to_ascii_uppercase())).collect()
    }

    /// The clock cycles of a UART bit.
    pub(crate) fn divisor(&self, baud: u32) -> Result<usize> {
        puf_core::Error::check_range("the baud rate", baud, 300..=crate::port::MAX_BAUD)?;
        let (Uart { max_baud, extra_bauds, .. }, name, mhz) = (&self.file.uart, self.name(), self.clock_mhz());
        if let Some(most) = max_baud.filter(|&most| baud > most && !extra_bauds.contains(&baud)) {
            let extra: String = extra_bauds.iter().map(|extra| format!(", or {extra}")).collect();
            return Err(Error::Impossible(format!("the UART of {name} takes up to {most} baud{extra}; not {baud}")));
        }
        let divisor = (mhz * 1e6 / f64::from(baud)).round().max(MIN_DIVISOR);
        let nearest = mhz * 1e6 / divisor;
        if (nearest / f64::from(baud) - 1.0).abs() > BAUD_TOLERANCE {
            let cause =
                format!("the {mhz} MHz clock cannot give {baud} baud to within 2%; the nearest is {nearest:.0}");
            return Err(Error::Impossible(cause));
        }
        Ok(divisor as usize)
    }

    /// What is wrong with the values, if anything is.
    fn mistake(&self) -> Option<String> {
        let BoardFile { family, part, speed, clock, load, areas, .. } = &self.file;
        let (parts, pins) = (family.facts().parts, self.pins());
        let shared = |(at, (port, pin)): (usize, &(&str, String))| {
            let (other, _) = pins[..at].iter().find(|(_, earlier)| earlier == pin)?;
            Some(format!("pin {pin} is given to both {other} and {port}"))
        };
        Some(match speed {
            _ if !parts.is_empty() && !parts.contains(&part.0.as_str()) => {
                format!("`part` must be one of {}, not {}", parts.join(", "), part.0)
            }
            Some(_) if *family == Family::Ice40 => "an iCE40 has no `speed`".into(),
            None | Some(..6 | 9..) if *family == Family::Ecp5 => "an ECP5 needs a `speed` of 6, 7 or 8".into(),
            None | Some(0 | 4..) if *family == Family::Xc7 => "a 7-series part needs a `speed` of 1, 2 or 3".into(),
            _ if !(0.1..=300.0).contains(&clock.mhz) => format!("`mhz` must be from 0.1 to 300, not {}", clock.mhz),
            _ if load.as_ref().is_some_and(|load| load.contains(char::is_control)) => "`load` must be one line".into(),
            _ if areas.is_empty() => "the chains need at least one `[[area]]`".into(),
            _ => return pins.iter().enumerate().find_map(shared).or_else(|| area_mistake(areas)),
        })
    }
}

fn area_mistake(areas: &[Area]) -> Option<String> {
    let meet = |[a_low, a_high]: [usize; 2], [b_low, b_high]: [usize; 2]| a_low <= b_high && b_low <= a_high;
    areas.iter().zip(1..).find_map(|(area, number)| {
        if [area.x, area.y].iter().any(|&[low, high]| low > high || high > MAX_COORDINATE) {
            return Some(format!("in area {number}, `x` and `y` must each be [low, high], up to {MAX_COORDINATE}"));
        }
        let other = areas[..number - 1].iter().position(|other| meet(area.x, other.x) && meet(area.y, other.y))?;
        Some(format!("areas {} and {number} overlap", other + 1))
    })
}

impl FromStr for BoardSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let malformed = |error: toml::de::Error| Error::Malformed(error.to_string().trim_end().into());
        let Versioned { version } = toml::from_str(text).map_err(malformed)?;
        if version != VERSION {
            return Err(Error::Malformed(format!("this pufkit reads version {VERSION} of board files, not {version}")));
        }
        let mut board = Self { file: toml::from_str(text).map_err(malformed)?, text: text.into() };
        board.file.part.0.make_ascii_lowercase();
        match board.family() {
            Family::Ecp5 => board.file.package.0.make_ascii_uppercase(),
            _ => board.file.package.0.make_ascii_lowercase(),
        }
        board.mistake().map_or(Ok(board), |mistake| Err(Error::Malformed(mistake)))
    }
}

impl fmt::Display for BoardSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
