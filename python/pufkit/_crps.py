"""One device's challenge-response pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np

from . import _native
from ._arrays import raw
from .options import Layout, Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from ._arrays import Array


class Crps:
    """The challenge-response pairs of one device under one condition, packed to a bit each.

    `read` and `simulate` make them too. Slices, masks and lists of rows select from them.

    Args:
        challenges: A row for each challenge, of 0 and 1 or of +1 and -1, in any numeric type. A challenge may also be
            one number or one string. `None` means that they are unknown, as for an SRAM PUF.
        responses: The shape is (N,), (N, response bits), or (N, response bits, repeated readings). Fractions are taken
            for the means of readings if they can be that, and otherwise for real values.
        device, condition: Labels by which `measure` and `audit` group several sets.
        layout: See `pufkit.options.Layout`.

    >>> Crps([[0, 1, 1], [1, 1, 0]], [1, 0])
    <Crps: 2 challenges of 3 bits, 1 response bit>
    """

    def __init__(
        self,
        challenges: ArrayLike | None,
        responses: ArrayLike,
        *,
        device: str | int | None = None,
        condition: str | float | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        keywords = {"device": device, "condition": condition, **layout}
        self._crps = _native.Crps(None if challenges is None else raw(challenges), raw(responses), keywords)
        self._arrays: dict[str, Array] = {}

    @classmethod
    def _of(cls, crps: _native.Crps) -> Crps:
        new = cls.__new__(cls)
        new._crps, new._arrays = crps, {}
        return new

    @property
    def challenges(self) -> NDArray[np.int8]:
        """A row for each challenge, in the values that it was given in. The array is read-only."""
        return self._array("challenges")

    @property
    def responses(self) -> Array:
        """The shape is (N,), or (N, response bits). Repeated readings give their majority. The array is read-only."""
        return self._array("responses")

    def counts(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """How many readings were bit 1, in the shape of `responses`, and how often each challenge was read."""
        return self._crps.counts()

    @property
    def stages(self) -> int | None:
        """The length of a challenge, if the challenges are known."""
        return self._crps.stages

    @property
    def name(self) -> str:
        """What reports call these CRPs: their file or their device."""
        return self._crps.name

    @property
    def metadata(self) -> dict[str, str]:
        """The facts that are stored with them, such as their origin, device and condition."""
        return self._crps.metadata

    def sample(self, count: int, seed: int = 0) -> Crps:
        """So many different rows, drawn at random."""
        return Crps._of(self._crps.sample({"count": count, "seed": seed}))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a `.crp`, `.npz`, `.csv` or `.txt` file. pypuf reads the `.npz`.

        Raises:
            FileExistsError: Without `force`, if it would replace a file that pufkit could not make again.
        """
        _native.convert([self._crps], path, {"force": force})

    def __array__(self, *how: object, **named: object) -> NoReturn:
        raise TypeError("an array is needed here, and Crps hold two: take .challenges or .responses")

    def __len__(self) -> int:
        return len(self._crps)

    @overload
    def __getitem__(self, rows: int) -> tuple[Array, Any]: ...
    @overload
    def __getitem__(self, rows: slice | ArrayLike) -> Crps: ...
    def __getitem__(self, rows: Any) -> Crps | tuple[Array, Any]:
        if isinstance(rows, (int, np.integer)):
            return self.challenges[rows], self.responses[rows]
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(len(self))
            return Crps._of(self._crps.slice(start, max(start, stop)))
        return Crps._of(self._crps.select(np.arange(len(self), dtype=np.uintp)[rows].ravel()))

    def __repr__(self) -> str:
        crps = self._crps
        rows = f"{len(self)} rows" if crps.stages is None else f"{len(self)} challenges of {crps.stages} bits"
        kind = "real value" if crps.is_real else "response bit"
        parts = [rows, f"{crps.response_bits} {kind}{'s' if crps.response_bits > 1 else ''}"]
        parts += [f"{crps.repeats} readings"] if crps.repeats > 1 else []
        return f"<Crps{'' if crps.name == 'CRPs' else ' of ' + crps.name}: {', '.join(parts)}>"

    def __getstate__(self) -> dict[str, Any]:
        return self._crps.state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._crps, self._arrays = _native.Crps.from_state(state), {}

    def _array(self, half: str) -> Array:
        """Unpacks a half once. A change to the array would not reach the packed bits, so none is allowed."""
        if half not in self._arrays:
            array = getattr(self._crps, half)()
            array.flags.writeable = False
            self._arrays[half] = array
        return self._arrays[half]
