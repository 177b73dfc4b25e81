"""A data frame as CSV, so that its columns are found by the rules for a file's header."""

from __future__ import annotations

import csv
import io
from typing import TYPE_CHECKING, Any, BinaryIO, Iterator

import numpy as np

if TYPE_CHECKING:
    from ._arrays import Array

# The cells of 0, 1 and -1, each with its comma. NumPy pads them with NULs.
BIT_CELLS = np.array([b"0,", b"1,", b"-1,"], dtype="S4")
# So many rows of text stay in the processor's cache while their columns are filled in.
BLOCK_ROWS = 4096


def is_frame(data: object) -> bool:
    """Whether this is a data frame of pandas, Polars or the like."""
    return hasattr(data, "columns") and hasattr(data, "__getitem__")


def write_csv(frame: Any, file: BinaryIO) -> None:
    """Writes the columns, and the named levels of an index. On bits it is many times as fast as pandas' own writer."""
    if any(name is not None for name in getattr(getattr(frame, "index", None), "names", ())):
        frame = frame.reset_index()
    names, columns = zip(*_columns(frame)) if len(frame.columns) else ((), ())
    # Columns that pandas numbered by itself have no header.
    if list(names) != list(range(len(names))):
        file.write(b"".join(_quoted(name) for name in names)[:-1] + b"\n")
    cells = [_cells(column) for column in columns]
    for start in range(0, len(frame) if cells else 0, BLOCK_ROWS):
        block = [column[start : start + BLOCK_ROWS] for column in cells]
        rows = np.rec.fromarrays([*block, np.full(len(block[0]), b"\n")])
        file.write(rows.tobytes().replace(b"\0", b"").replace(b",\n", b"\n"))


def _columns(frame: Any) -> Iterator[tuple[object, Array]]:
    """Each column with its name. One with a vector in each cell becomes several."""
    named = frame.items() if hasattr(frame, "items") else ((name, frame[name]) for name in frame.columns)
    for name, column in named:
        values = np.asarray(column)
        if values.dtype.kind == "O" and len(values) and isinstance(values[0], (list, tuple, np.ndarray)):
            values = np.array(values.tolist())
        if values.ndim == 1:
            yield name, values
        else:
            yield from ((f"{name}{index}", part) for index, part in enumerate(values.reshape(len(values), -1).T))


def _cells(column: Array) -> Array:
    if column.dtype.kind in "biuf" and np.all((column == 0) | (np.abs(column) == 1)):
        return BIT_CELLS[column.astype(np.int8)]
    if column.dtype.kind in "iuf":
        return np.char.add(column.astype("S"), b",")
    known: dict[object, bytes] = {}
    return np.array([known.get(cell) or known.setdefault(cell, _quoted(cell)) for cell in column.tolist()], dtype="S")


def _quoted(cell: object) -> bytes:
    """A cell with its comma."""
    line = io.StringIO()
    csv.writer(line).writerow([str(int(cell) if isinstance(cell, bool) else cell).replace("\n", " "), ""])
    return line.getvalue().rstrip("\r\n").encode()
