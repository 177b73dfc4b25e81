"""Loads the same 64-stage CRPs with pufkit and with Python, and prints CPU times and peak memory."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ROWS, STAGES, RUNS, MIB = 1_000_000, 64, 3, 2**20
Table = NDArray[np.int8]


class Case(NamedTuple):
    """`write` saves the table so many times over, and `rival` must take `least` times as long as pufkit."""

    name: str
    write: Callable[[Path, Table, int], None]
    rival: Callable[[Path], int]
    least: float
    large: bool


def csv(signed: bool) -> Callable[[Path, Table, int], None]:
    def write(path: Path, table: Table, copies: int) -> None:
        cells = np.full((*table.shape, 2), ord(","), dtype="u1")
        cells[:, :, 0] = table + ord("0")
        cells[:, -1, 1] = ord("\n")
        text = cells.tobytes()
        with path.open("wb") as file:
            file.writelines([text.replace(b"1", b"-1").replace(b"0", b"1") if signed else text] * copies)

    return write


def npz(save: Callable[..., None], dtype: str) -> Callable[[Path, Table, int], None]:
    def write(path: Path, table: Table, copies: int) -> None:
        values = np.tile(1 - 2 * table, (copies, 1))
        with path.open("wb") as file:
            save(file, challenges=values[:, :-1].astype(dtype), information=values[:, -1:, None].astype("f8"))

    return write


def read_csv(path: Path) -> int:
    return len(pd.read_csv(path, header=None))


def load(path: Path) -> int:
    with np.load(path) as arrays:
        return min(len(arrays["challenges"]), len(arrays["information"]))


CASES = [
    Case("CSV of 0/1", csv(False), read_csv, 5, True),
    Case("CSV of ±1", csv(True), read_csv, 5, False),
    Case("npz, int8", npz(np.savez, "i1"), load, 1, True),
    Case("npz, float64", npz(np.savez, "f8"), load, 1, False),
    Case("npz, int8, deflated", npz(np.savez_compressed, "i1"), load, 1, False),
]


def ours(path: Path, table: Table, copies: int) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    rows, ones, seconds, peak = subprocess.check_output([sys.argv[1], path], text=True).split()
    assert (int(rows), int(ones)) == (copies * ROWS, copies * int(table[:, -1].sum()))
    return float(seconds), int(peak) / 1024


def theirs(case: Case, path: Path) -> float:
    start = time.process_time()
    assert case.rival(path) == ROWS
    return time.process_time() - start


def main() -> int:
    table = np.random.default_rng(1).integers(0, 2, (ROWS, STAGES + 1), dtype="i1")
    print(f"numpy {np.__version__}, pandas {pd.__version__}; CPU seconds, the best of {RUNS}")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crps")
        for case in CASES:
            for copies in [1, 10] if case.large else [1]:
                case.write(path, table, copies)
                seconds, peak = min(ours(path, table, copies) for _ in range(RUNS))
                limit = 2 * copies * ROWS * (STAGES + 1) / 8 / MIB + 50
                line = f"{case.name:20}{copies:3}M rows  pufkit {seconds:.3f} s, {peak:3.0f} MiB (limit {limit:3.0f})"
                met &= peak <= limit
                if copies == 1:
                    rival = min(theirs(case, path) for _ in range(RUNS))
                    line += f"  {case.rival.__name__} {rival:.3f} s  {rival / seconds:.1f}x (target {case.least}x)"
                    met &= rival / seconds >= case.least
                print(line, flush=True)
    print("Every target is met." if met else "A target is missed.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
