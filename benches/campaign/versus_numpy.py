"""Times pufkit and plain.py on the same campaigns. Usage: versus_numpy.py PROGRAM DEVICES [EXTENSION..]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CRPS = 100_000
SRAM_BITS = 256 * 1024
LEAST_RATIO = 10
# CRP files are large, so each condition has this many different ones, and its other readings are links to them.
DIFFERENT_CRP_FILES = 3


def write(path: Path, challenges: NDArray[np.uint8], bits: NDArray[np.bool_]) -> None:
    if path.suffix == ".bin":
        np.packbits(bits).tofile(path)
    elif path.suffix == ".npz":
        signs = 1 - 2 * bits.astype(np.int8)
        np.savez(path, challenges=1 - 2 * challenges.astype(np.int8), information=signs[:, None, None])
    elif path.suffix == ".csv":
        text = np.full((CRPS, 130), ord(","), np.uint8)
        text[:, :128:2], text[:, 128], text[:, 129] = challenges + 48, bits + 48, 10
        text.tofile(path)
    else:
        text = np.full((CRPS, 19), ord(";"), np.uint8)
        text[:, :16] = np.frombuffer(np.packbits(challenges).tobytes().hex().encode(), np.uint8).reshape(CRPS, 16)
        text[:, 17], text[:, 18] = bits + 48, 10
        text.tofile(path)


def make(folder: Path, extension: str, devices: int, readings: int) -> None:
    rng = np.random.default_rng(0)
    challenges = rng.integers(0, 2, (CRPS, 64), np.uint8)
    is_sram = extension == "bin"
    for device in range(devices):
        cells = rng.random(SRAM_BITS if is_sram else CRPS, np.float32) - 0.5
        for celsius in [25] if is_sram else [0, 25, 85]:
            place = folder / f"board{device:03}" / f"T{celsius}"
            place.mkdir(parents=True)
            for reading in range(readings):
                path = place / f"rep{reading:03}.{extension}"
                if is_sram or reading < DIFFERENT_CRP_FILES:
                    noise = (rng.random(len(cells), np.float32) - 0.5) * (0.2 + abs(celsius - 25) / 300)
                    write(path, challenges, cells + noise > 0)
                else:
                    os.link(path.with_stem(f"rep{reading % DIFFERENT_CRP_FILES:03}"), path)


def run(*command: str) -> tuple[list[float], float, float, float]:
    """The figures that a command prints, its CPU and wall seconds, and its peak memory in MiB."""
    started = time.perf_counter()
    timed = ["/usr/bin/time", "--format=%U %S %M", *command]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    figures = [float(word) for word in done.stdout.split()]
    return figures, user + system, time.perf_counter() - started, kibibytes / 1024


def main(program: str, devices: int, extensions: list[str]) -> bool:
    is_met = True
    print("files  readings  pufkit CPU s  NumPy CPU s  CPU ratio  wall ratio  MiB  MiB with twice the readings")
    for extension in extensions:
        readings = 100 if extension == "bin" else 11
        with tempfile.TemporaryDirectory() as folder:
            make(Path(folder), extension, devices, readings)
            ours, cpu, wall, memory = run(program, folder, extension)
            plain = str(Path(__file__).with_name("plain.py"))
            theirs, their_cpu, their_wall, _ = run(sys.executable, plain, folder, extension)
            for path in list(Path(folder).glob(f"*/*/*.{extension}")):
                os.link(path, path.with_stem(f"{path.stem}1"))
            doubled = run(program, folder, extension)[3]
        print(
            f"{extension:5}  {readings:8}  {cpu:12.2f}  {their_cpu:11.2f}  {their_cpu / cpu:9.1f}  "
            f"{their_wall / wall:10.1f}  {memory:3.0f}  {doubled:3.0f}",
            flush=True,
        )
        # The worst reading differs a little, since pufkit leaves each reading out of the majority that judges it.
        assert np.allclose(ours[:2], theirs[:2]) and abs(ours[2] - theirs[2]) < 0.01, (ours, theirs)
        is_met &= their_cpu >= LEAST_RATIO * cpu and doubled < memory + 32
    return is_met


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1], int(sys.argv[2]), sys.argv[3:] or ["bin", "txt", "csv", "npz"]) else 1)
