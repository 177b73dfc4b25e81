"""A data frame as CSV, so that its columns are found by the rules for a file's header."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, BinaryIO, Iterator

import numpy as np

if TYPE_CHECKING:
    from ._arrays import Array

# Cells are padded with NULs to whole words of four bytes, which NumPy moves far faster than strings.
WORD = np.dtype(np.uint32)
# So many rows of text stay in the processor's cache while their columns are filled in.
BLOCK_ROWS = 8192


def is_frame(data: object) -> bool:
    """Whether this is a data frame of pandas, Polars or the like."""
    return hasattr(data, "columns") and hasattr(data, "__getitem__")


def write_csv(frame: Any, file: BinaryIO) -> None:
    """Writes the columns, and the named levels of an index. On bits it is many times as fast as pandas' own writer."""
    if any(name is not None for name in getattr(getattr(frame, "index", None), "names", ())):
        frame = frame.reset_index()
    names, columns = zip(*_columns(frame)) if len(frame.columns) else ((), ())
    ends = [b","] * (len(names) - 1) + [b"\n"]
    # Columns that pandas numbered by itself have no header.
    if list(names) != list(range(len(names))):
        file.write(b"".join(_quoted(name) + end for name, end in zip(names, ends)))
    for start in range(0, len(frame) if columns else 0, BLOCK_ROWS):
        cells = [_cells(column[start : start + BLOCK_ROWS], end) for column, end in zip(columns, ends)]
        file.write(np.concatenate(cells, axis=1).tobytes().translate(None, b"\0"))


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


def _cells(column: Array, end: bytes) -> Array:
    """A row of words for each cell: its text, and then `end`."""
    if column.dtype.kind in "biuf" and np.all((column == 0) | (np.abs(column) == 1)):
        return _words(np.array([b"0" + end, b"1" + end, b"-1" + end])).take(column.astype(np.intp), axis=0)
    if column.dtype.kind in "iuf":
        values, places = np.unique(column, return_inverse=True)
        return _words(np.char.add(values.astype("S"), end)).take(places, axis=0)
    cells = column.tolist()
    texts = {cell: _quoted(cell) + end for cell in set(cells)}
    return _words(np.array([texts[cell] for cell in cells]))


def _words(texts: Array) -> Array:
    words = -(-texts.itemsize // WORD.itemsize)
    return texts.astype(f"S{words * WORD.itemsize}").view(WORD).reshape(len(texts), words)


def _quoted(cell: object) -> bytes:
    """A cell as CSV has it, on one line."""
    text = " ".join(str(int(cell) if isinstance(cell, bool) else cell).splitlines())
    if "," in text or '"' in text:
        text = '"' + text.replace('"', '""') + '"'
    return text.encode()
