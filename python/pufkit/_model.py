"""A model of a device."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Iterable

import numpy as np

from . import _native
from ._arrays import raw_challenges
from .options import Design, Path, Values

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Array


class Model:
    """A noise-free function from challenges to responses. `attack` learns one, and a `Device` has its true one.

    >>> model = Model.from_weights([[1.0, -2.0, 0.5]])
    >>> model.predict([[1, 1], [1, -1]])
    array([-1,  1], dtype=int8)
    """

    def __init__(self, model: _native.Model) -> None:
        if not isinstance(model, _native.Model):
            raise TypeError("use Model.load, Model.from_weights or Model.from_delays")
        self._model = model

    @staticmethod
    def load(path: Path) -> Model:
        """Reads a file that `save` or `puf attack -o` wrote."""
        return Model(_native.Model.load(path))

    @staticmethod
    def from_weights(chains: Iterable[ArrayLike], design: Design | None = None) -> Model:
        """The device whose chains have these weights, each with its bias last.

        Upper chains come first. With no design, the chains are XORed.
        """
        return Model(_native.Model.from_weights(_lists(chains, 1), {"design": design}))

    @staticmethod
    def from_delays(chains: Iterable[ArrayLike], design: Design | None = None) -> Model:
        """The device whose chains have these path delays, in any one unit.

        A chain has a row for each stage: top to top, bottom to bottom, top to bottom, and bottom to top.
        """
        return Model(_native.Model.from_delays(_lists(chains, 2), {"design": design}))

    def predict(self, challenges: ArrayLike, values: Values | None = None) -> Array:
        """The response to each row of `challenges`, or to a single challenge.

        The shape is (N,), or (N, response bits). A model that `attack` returned answers in the values that its
        responses had, and any other in those of `challenges`.

        Args:
            challenges: 0 and 1, or +1 and -1, in any numeric type.
            values: The numbers for bit 0 and bit 1. They are needed only if +1 is bit 1, or if every value is 1.
        """
        rows, is_single = raw_challenges(challenges, self._model.stages)
        responses = self._model.predict(rows, values)
        return responses[0] if is_single else responses

    __call__ = predict

    def delays(
        self, challenges: ArrayLike, values: Values | None = None, bit: int | None = None
    ) -> NDArray[np.float32]:
        """The delay difference of each chain, with a row for each challenge. A negative one is bit 1."""
        rows, is_single = raw_challenges(challenges, self._model.stages)
        delays = self._model.delays(rows, values, bit)
        return delays[0] if is_single else delays

    def weights(self, bit: int | None = None) -> list[NDArray[np.float64]]:
        """The weights of each chain, with its bias last. `bit` chooses among the models of several response bits."""
        return [np.array(chain) for chain in self._model.weights(bit)]

    @property
    def stages(self) -> int:
        """The length of a challenge."""
        return self._model.stages

    @property
    def design(self) -> str | None:
        """The design, if this is a model of one response bit and is made of chains."""
        return self._model.design

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a model file. Without `force`, it replaces only a model file that has not been edited."""
        self._model.save(path, force)

    def __eq__(self, other: object) -> bool:
        return self._model.equals(other._model) if isinstance(other, Model) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.stages, self.design))

    def __repr__(self) -> str:
        parts = [self.design] if self.design else []
        parts += [f"{self.stages} stages"]
        parts += [f"{len(self._model.bits)} outputs"] if len(self._model.bits) > 1 else []
        return f"<Model: {', '.join(parts)}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._model.state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._model = _native.Model.from_state(*state)


def _lists(chains: Iterable[ArrayLike], axes: int) -> list[Any]:
    """The chains, which may differ in length, as lists."""
    arrays = [np.asarray(chain, dtype=np.float64) for chain in chains]
    for array in arrays:
        if array.ndim != axes or (axes == 2 and array.shape[1] != 4):
            form = "a vector of weights" if axes == 1 else "a row of four delays for each stage"
            raise _native.Error(f"give a list of chains, each {form}; one has the shape {array.shape}")
    return [array.tolist() for array in arrays]
