"""Devices that can be asked: simulated ones, and the user's own."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from . import _native
from ._arrays import raw, raw_challenges
from ._model import Model
from .options import Design, Silicon, Values

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from ._arrays import Array, Raw


class Device:
    """A simulated chip. It is the one that `simulate` and `puf simulate` read with the same settings and seed.

    Args:
        design: A name such as "xor:4", the text of a circuit, or a `.puf` file. `list_designs` has the names.
        stages: The length of a challenge; by default that of the circuit, or 64.
        seed: The seed of its weights and its noise.
        index: Which device it is, of the population that the seed names.
        silicon: Its bias, noise and drift; see `pufkit.options.Silicon`.

    >>> device = Device("ipuf:1,5", seed=1, reliability=0.96)
    >>> device.eval(np.eye(3, 64), repeats=5).shape
    (3, 1, 5)
    """

    def __init__(
        self,
        design: Design | None = None,
        stages: int | None = None,
        *,
        seed: int = 0,
        index: int = 0,
        **silicon: Unpack[Silicon],
    ) -> None:
        self._keywords = {"design": design, "stages": stages, "seed": seed, "index": index, **silicon}
        self._device = _native.Device(self._keywords)

    def eval(self, challenges: ArrayLike, values: Values | None = None, *, repeats: int | None = None) -> Array:
        """Reads the device, with fresh noise on every call. It answers in the values of `challenges`.

        The shape is (N,), or (N, response bits). With `repeats` it is (N, response bits, repeats).

        Args:
            challenges: A row for each, of 0 and 1 or of +1 and -1, in any numeric type; or a single challenge.
            values: The numbers for bit 0 and bit 1. They are needed only if +1 is bit 1, or if every value is 1.
        """
        rows, is_single = raw_challenges(challenges, self._device.stages)
        readings = self._device.eval(rows, values, 1 if repeats is None else repeats)
        responses = readings[0]
        if repeats is not None:
            responses = np.array(readings)
            responses = np.moveaxis(responses[..., np.newaxis] if responses.ndim == 2 else responses, 0, -1)
        return responses[0] if is_single else responses

    __call__ = eval

    @property
    def model(self) -> Model:
        """The device without its noise, which has its true weights."""
        return Model(self._device.model())

    @property
    def stages(self) -> int:
        """The length of a challenge."""
        return self._device.stages

    def __repr__(self) -> str:
        hidden = ("design", "stages", "index") if self._keywords["index"] == 0 else ("design", "stages")
        settings = [f"{name}={value}" for name, value in self._keywords.items() if name not in hidden]
        return f"<Device: {self._device.design}, {self.stages} stages, {', '.join(settings)}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._keywords, self._device.state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._keywords, self._device = state[0], _native.Device.from_state(*state[1])


def as_function(device: Any, stages: int | None, values: Values) -> tuple[Callable[[Array], Raw], int, Values]:
    """A function or a pypuf simulation, as the native module asks it."""
    is_simulation = hasattr(device, "eval") and hasattr(device, "challenge_length")
    ask = device.eval if is_simulation else device
    if not callable(ask):
        raise TypeError(f"expected a function from challenges to responses, not {type(device).__name__}")
    if isinstance(device, (Device, Model)):
        ask = functools.partial(device, values=values)
    if stages is None:
        stages = device.challenge_length if is_simulation else getattr(device, "stages", None)
    if stages is None:
        raise TypeError("pass stages=N, the length of the challenges that the function takes")
    if not isinstance(stages, (int, np.integer)) or stages < 1:
        raise _native.Error(f"stages: {stages!r} is not the length of a challenge")
    return (lambda challenges: raw(ask(challenges))), stages, values
