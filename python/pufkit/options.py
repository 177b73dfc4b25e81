"""The keywords that several calls share. Each is the option of the `puf` command that has its name, with `_` for `-`."""

from __future__ import annotations

import os
from typing import Literal, Sequence, Tuple, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]

Design = Path
"""A name such as "xor:4" or "ipuf:1,5", the text of a circuit, or the path of a `.puf` or wiring file."""

Values = Tuple[int, int]
"""The numbers for bit 0 and for bit 1: (0, 1), or pypuf's (1, -1), or (-1, 1)."""

Columns = Union[str, int, Sequence[Union[str, int]]]
"""Columns by name or by number from 1, such as "2-65" or ["r0", "r1"]."""

Base = Literal["binary", "decimal", "hex"]


class Layout(TypedDict, total=False):
    """How to read a file or an array. Whatever is left out is inferred, and `inspect` shows the outcome.

    stages, response_bits: The length of a challenge, and of a response.
    responses_file, challenges_file: The file with the other half of the CRPs.
    row_challenges, gray_challenges: The challenge is the row number, in binary or in Gray code.
    responses_only: The challenges are unknown.
    challenge_columns, response_columns, challenge_base, response_base: Where each half is, and how it is written.
    separator, skip_lines, line: The character between columns, lines to pass over, and a template for a log.
    challenge_array, response_array, part: The arrays, and the sheet or zip member.
    transpose: Arrays have a column for each CRP.
    plus_is_one: Of +1 and -1, +1 is bit 1.
    parity_features: The challenges are stored as parity features.
    columns_as_repeats: The response columns are repeated readings.
    real, mean_of: The responses are real values, or each is the mean of so many readings.
    recover: Keep what is whole in a damaged file.
    raw, dump: The file is one response, as raw bytes or as a dump.
    """

    stages: int
    response_bits: int
    responses_file: Path
    challenges_file: Path
    row_challenges: bool
    gray_challenges: bool
    responses_only: bool
    challenge_columns: Columns
    response_columns: Columns
    challenge_base: Base
    response_base: Base
    separator: str
    skip_lines: int
    line: str
    challenge_array: str
    response_array: str
    part: str
    transpose: bool
    plus_is_one: bool
    parity_features: bool
    columns_as_repeats: bool
    real: bool
    mean_of: int
    recover: bool
    raw: bool
    dump: bool


class Grouping(Layout, total=False):
    """A `Layout`, and how files and rows make devices, conditions and readings.

    pattern: Where a path names each, such as "{device}/T{condition}/rep{reading}.csv".
    rows: What each row of responses is.
    columns_as_devices: Each response column is a device.
    device_column, condition_column: The columns that name each row's device and condition.
    pairs: Makes bits by comparing counters or frequencies.
    one_above: Makes bits of voltages: 1 above this level.
    """

    pattern: str
    rows: Literal["readings", "devices"]
    columns_as_devices: bool
    device_column: Columns
    condition_column: Columns
    pairs: Literal["neighbours", "disjoint"]
    one_above: float


class Selection(Grouping, total=False):
    """A `Grouping`, and the `device` and the `condition` to take out of it."""

    device: str | int
    condition: str | float


class Method(TypedDict, total=False):
    """The attack, where the default will not do.

    method: "lr", "reliability", "mlp", "lmn", "least-squares" or another that `puf attack --help` lists.
    degree, variables: For "lmn" and "least-squares", the most variables in a product, and what they are.
    backend: For "mlp" and "split-mlp", where they train.
    stop_at: Stop at this validation accuracy.
    """

    method: str
    degree: int
    variables: Literal["bits", "parity"]
    backend: str
    stop_at: float


class Measuring(Grouping, total=False):
    """A `Grouping`, and what the devices are measured against.

    reference_condition: The condition that the others are compared with; by default the nominal one.
    id_bits: The bits in an ID, for the false accept and false reject rates; by default 128.
    failure_rate: How often a key may fail, for the errors that a code must correct; by default 1e-6.
    """

    reference_condition: str | float
    id_bits: int
    failure_rate: float


class Attacking(Selection, Method, total=False):
    """A `Selection` and a `Method`."""


class Auditing(Measuring, Method, total=False):
    """`Measuring` and a `Method`."""


class Silicon(TypedDict, total=False):
    """The imperfections of a simulated device. Shares run from 0 to 1, and lists have the upper chains first.

    preset: A biased, noisy FPGA design, in place of a design.
    uniformity, bias: Each chain's share of ones or its bias weight, or one for all.
    noise: pypuf's noisiness.
    reliability, chain_reliability: The share of readings that agree with the noise-free device, or chain.
    resemblance, routing: The share of the weights' variance that a device's chains, or all devices, have in common.
    temperature, voltage: In °C, and as a share of the nominal supply.
    temperature_drift, voltage_drift: The deviation of a weight's drift for each unit of those.
    """

    preset: Literal["rand1", "rand2", "pattern1", "pattern2"]
    uniformity: float | Sequence[float]
    bias: float | Sequence[float]
    noise: float
    reliability: float
    chain_reliability: float
    resemblance: float
    routing: float
    temperature: float
    voltage: float
    temperature_drift: float
    voltage_drift: float
