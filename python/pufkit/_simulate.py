"""Designs, challenges, and the CRPs of simulated devices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence

from . import _native
from ._arrays import plain, raw
from ._crps import Crps
from ._progress import Progress
from ._reports import Report
from .options import Design, Silicon, Values

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack


def random_challenges(stages: int, count: int, seed: int = 0, *, values: Values = (1, -1)) -> NDArray[np.int8]:
    """Uniformly random challenges, one in each row. They are those that `simulate` asks with the same seed.

    >>> random_challenges(64, 1000, values=(0, 1)).shape
    (1000, 64)
    """
    return _native.random_challenges({"stages": stages, "count": count, "seed": seed}, values)


def chosen_challenges(
    design: Design | None = None,
    crps: int = 100_000,
    *,
    stages: int | None = None,
    seed: int = 0,
    values: Values = (1, -1),
) -> NDArray[np.int8]:
    """The challenges to ask of a device, from whose responses `attack` learns most. It is `puf challenges`.

    With no design, the list suits any. `stages` is by default that of the circuit, or 64.
    """
    return _native.chosen_challenges({"design": design, "crps": crps, "stages": stages, "seed": seed}, values)


def simulate(
    design: Design | None = None,
    crps: int = 10_000,
    *,
    challenges: ArrayLike | None = None,
    stages: int | None = None,
    seed: int = 0,
    challenge_seed: int | None = None,
    repeats: int = 1,
    majority: bool = False,
    chains: bool = False,
    values: Values | None = None,
    progress: bool | None = None,
    **silicon: Unpack[Silicon],
) -> Crps:
    """Reads a simulated device.

    Args:
        design: A name such as "xor:4", the text of a circuit, or a `.puf` file.
        crps: The number of challenges.
        challenges: The challenges to ask, one in each row, in place of random ones.
        stages: The length of a challenge; by default that of the circuit, or 64.
        seed: The seed of the device, and by default of the challenges and the noise.
        challenge_seed: The seed of the challenges and the noise, to measure the same device afresh.
        repeats: Readings of each challenge.
        majority: Keeps only their majority vote.
        chains: Keeps each chain's response too, before the final one.
        values: The numbers for bit 0 and bit 1 in the arrays; by default those of `challenges`, or (1, -1).
        progress: Whether to show progress; by default on a terminal and in a notebook.
        silicon: The device's bias, noise and drift; see `pufkit.options.Silicon`.

    >>> simulate("xor:4", 1000, reliability=0.96, repeats=5)
    <Crps of device 0: 1000 challenges of 64 bits, 1 response bit, 5 readings>
    """
    if not {"devices", "temperatures", "voltages"}.isdisjoint(silicon):
        raise TypeError("simulate() reads one device under one condition; use simulate_campaign() for more")
    device = {"design": design, "stages": stages, "seed": seed, **silicon}
    reading = {"crps": crps, "challenge_seed": challenge_seed, "repeats": repeats, "majority": majority}
    return _simulate(challenges, {**device, **reading, "chains": chains}, values, progress)[0]


def simulate_campaign(
    design: Design | None = None,
    crps: int = 10_000,
    *,
    devices: int = 1,
    temperatures: Sequence[float] = (),
    voltages: Sequence[float] = (),
    challenges: ArrayLike | None = None,
    stages: int | None = None,
    seed: int = 0,
    challenge_seed: int | None = None,
    repeats: int = 1,
    majority: bool = False,
    chains: bool = False,
    values: Values | None = None,
    progress: bool | None = None,
    **silicon: Unpack[Silicon],
) -> list[Crps]:
    """Reads several simulated devices on the same challenges, for `measure` or `audit`.

    Each device is read at each of the `temperatures` in °C and the `voltages`, which are shares of the nominal supply.
    The list has the first device's CRPs under every condition, then the second's. The rest is as for `simulate`.
    """
    device = {"design": design, "stages": stages, "seed": seed, **silicon}
    reading = {"crps": crps, "challenge_seed": challenge_seed, "repeats": repeats, "majority": majority}
    campaign = {"devices": devices, "temperatures": temperatures, "voltages": voltages}
    return _simulate(challenges, {**device, **reading, **campaign, "chains": chains}, values, progress)


def _simulate(
    challenges: ArrayLike | None, keywords: dict[str, Any], values: Values | None, progress: bool | None
) -> list[Crps]:
    listed = None
    if challenges is not None:
        rows = plain(challenges)
        if rows.ndim != 2:
            raise _native.Error(f"the challenges have the shape {rows.shape}; give them a row each")
        listed = raw(rows), rows.shape[1]
        if keywords["stages"] is None:
            keywords["stages"] = rows.shape[1]
    with Progress("simulating", progress) as show:
        return [Crps._of(crps) for crps in _native.simulate(listed, keywords, values, show)]


def list_designs() -> Report:
    """The designs that have a name."""
    return Report(_native.list_designs())


def show_design(design: Design, stages: int | None = None) -> Report:
    """A design as a circuit. It prints as a `.puf` file, from which you can start your own.

    Raises:
        Error: For a mistake in a circuit, with its line and column.
    """
    return Report(_native.show_design(design, {"stages": stages}))
