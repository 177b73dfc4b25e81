"""The many forms of a job's data, as the two that the native module takes: paths, and CRPs in memory."""

from __future__ import annotations

import os
import tempfile
from typing import TYPE_CHECKING, Any, Mapping

import numpy as np

from . import _native
from ._arrays import plain, raw
from ._frames import is_frame, write_csv
from .options import Layout

if TYPE_CHECKING:
    from typing_extensions import Self

Data = Any
"""A file or a folder, `Crps`, a pypuf set, a pair of challenges and responses, a data frame, or an array."""


def is_path(data: object) -> bool:
    return isinstance(data, (str, os.PathLike))


def _is_whole(data: object) -> bool:
    """Whether this is an input by itself, and not a row of an array."""
    return is_path(data) or isinstance(data, (tuple, Mapping)) or is_frame(data) or _is_set(data)


def _is_one_crp(data: object) -> bool:
    """Whether this is a challenge with its one response bit, as `zip` gives them."""
    return isinstance(data, tuple) and len(data) == 2 and isinstance(data[1], (int, float, np.number, np.bool_))


def _is_set(data: object) -> bool:
    """Whether this is `Crps` or a pypuf set. The arrays of the former are not made just to find out."""
    return hasattr(data, "_crps") or (hasattr(data, "challenges") and hasattr(data, "responses"))


class Inputs:
    """A job's inputs. `keywords` loses the layout if that was for arrays.

    A data frame, or an array that is not paired with another, is read from a temporary file: it may hold a whole
    campaign, and then needs all the rules that a file does. The file lasts until the `with` block ends.
    """

    def __init__(self, keywords: dict[str, Any]) -> None:
        self._keywords = keywords
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._saved = 0
        self._kinds: set[str] = set()
        self.hidden = ""
        """The start of the temporary files' paths, which no message should show."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._folder is not None:
            self._folder.cleanup()
            if isinstance(error, _native.Error):
                error.args = (str(error).replace(self.hidden, ""),)

    def of(self, data: Data) -> list[_native.Crps | str]:
        """One input, or a list of them."""
        if hasattr(data, "__next__") and not hasattr(data, "read"):
            data = list(data)
        if isinstance(data, list) and data and _is_one_crp(data[0]):
            return [self._arrays(*zip(*data))]
        is_several = isinstance(data, (list, tuple)) and all(_is_whole(one) for one in data)
        return [self._one(one) for one in data] if is_several else [self._one(data)]

    def pair(self, challenges: Data, responses: Data) -> list[_native.Crps | str]:
        """Challenges and responses, as two arrays or as two files."""
        if is_path(challenges) and is_path(responses):
            self._keywords["responses_file"] = responses
            return [self._one(challenges)]
        if is_path(challenges) or is_path(responses) or (_is_set(challenges) and not is_frame(challenges)):
            raise TypeError("give two arrays, two files, or CRPs alone; name any other argument, as in design='xor:4'")
        return [self._arrays(challenges, responses)]

    @property
    def keywords(self) -> dict[str, Any]:
        """The keywords that are left for the job."""
        if self._kinds == {"frame"}:
            return {**self._keywords, "separator": ","}
        if self._kinds == {"arrays"}:
            return {name: value for name, value in self._keywords.items() if name not in Layout.__annotations__}
        return self._keywords

    def _one(self, data: Data) -> _native.Crps | str:
        if is_path(data):
            self._kinds.add("file")
            return str(os.fspath(data))
        if isinstance(data, Mapping) and any(_is_set(one) or is_path(one) for one in data.values()):
            raise TypeError("give several devices as a list; Crps(..., device=name) names one")
        if is_frame(data) or isinstance(data, Mapping):
            return self._save(data)
        if hasattr(data, "_crps"):
            crps: _native.Crps = data._crps
            return crps
        if _is_set(data):
            return self._arrays(data.challenges, data.responses)
        if isinstance(data, tuple) and len(data) == 2:
            return self._arrays(*data)
        if not isinstance(data, (list, tuple)) and not hasattr(data, "__array__"):
            raise TypeError(f"expected CRPs, a path, a data frame or arrays, not {type(data).__name__}")
        return self._save(data)

    def _arrays(self, challenges: Data, responses: Data) -> _native.Crps:
        self._kinds.add("arrays")
        layout = {name: value for name, value in self._keywords.items() if name in Layout.__annotations__}
        return _native.Crps(raw(challenges), raw(responses), layout)

    def _save(self, data: Data) -> str:
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="pufkit-")
            self.hidden = os.path.join(self._folder.name, "")
        self._kinds.add("frame" if is_frame(data) else "file")
        self._saved += 1
        stem = self.hidden + ("data" if self._saved == 1 else f"data {self._saved}")
        if is_frame(data):
            with open(stem + ".csv", "wb") as file:
                write_csv(data, file)
            return stem + ".csv"
        if isinstance(data, Mapping):
            arrays: dict[str, Any] = {str(name): plain(array) for name, array in data.items()}
            np.savez(stem + ".npz", **arrays)
            return stem + ".npz"
        np.save(stem + ".npy", plain(data))
        return stem + ".npy"
