"""Anything like an array, as the plain bytes that the native module reads."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from ._native import Error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Array = NDArray[Any]
    Raw = tuple[str, tuple[int, ...], bool, NDArray[np.uint8]]


def plain(values: ArrayLike) -> Array:
    """An array of numbers or of text, with no Python objects in it. A NumPy array of those is not copied."""
    # Only a program that has imported numpy.ma can have a masked array.
    if type(values) is not np.ndarray and "numpy.ma" in sys.modules and np.ma.is_masked(values):
        raise Error("the array has masked values; leave out those CRPs")
    array = np.asarray(values)
    if array.dtype.kind in "OT":
        # Such as a column of a data frame with a list in each cell, or columns of several types.
        array = np.array(array.tolist())
    if array.dtype.kind == "O":
        odd = next((item for item in array.flat if not isinstance(item, (int, str, np.integer))), 0)
        if odd is None or not isinstance(odd, int):
            raise Error(f"an array holds {odd!r:.60}, where a number was expected")
        # Whole numbers of more than 64 bits.
        return array.astype(str)
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return array.astype(np.float64)
    return array


def raw(values: ArrayLike) -> Raw:
    """An array's type string, its shape, whether it is in Fortran order, and its bytes."""
    array = plain(values)
    is_fortran = array.flags.fnc
    return array.dtype.str, array.shape, is_fortran, array.ravel("F" if is_fortran else "C").view(np.uint8)


def raw_challenges(challenges: ArrayLike, stages: int) -> tuple[Raw, bool]:
    """Challenges with one in each row, and whether a single one was given as a vector of its bits."""
    array = plain(challenges)
    if array.ndim == 0 and array.dtype.kind in "SU":
        return raw(array[np.newaxis]), True
    # Any other vector is a list of challenges, each written as one number or one string.
    is_vector = array.ndim == 1 and array.size > 0 and array.dtype.kind in "biufc" and stages > 1
    if is_vector and np.all(np.abs(array) <= 1):
        return raw(array[np.newaxis]), True
    if array.ndim not in (1, 2):
        raise Error(f"the challenges have the shape {array.shape}; give them a row each")
    return raw(array), False
