"""What a lab would write in NumPy for the same figures. Usage: plain.py FOLDER EXTENSION"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]


def load(path: Path) -> Bits:
    """The responses of one reading, whose challenges are taken on trust to be those of the others."""
    if path.suffix == ".bin":
        return np.unpackbits(np.fromfile(path, np.uint8))
    if path.suffix == ".npz":
        arrays = dict(np.load(path))
        return np.asarray(arrays["information"].ravel() < 0, np.uint8)
    if path.suffix == ".csv":
        return np.loadtxt(path, np.uint8, delimiter=",")[:, -1]
    return np.loadtxt(path, str, delimiter=";")[:, 1].astype(np.uint8)


def main(folder: Path, extension: str) -> None:
    majorities, distances, stable = [], [], []
    for device in sorted(folder.iterdir()):
        readings = {
            condition.name: np.array([load(path) for path in sorted(condition.glob(f"*.{extension}"))])
            for condition in device.iterdir()
        }
        reference = readings["T25"]
        ones = reference.mean(axis=0)
        majority = np.where(ones == 0.5, reference[0], ones > 0.5)
        majorities.append(majority)
        errors = np.concatenate([bits != majority for bits in readings.values()])
        distances.extend(errors.mean(axis=1))
        stable.append((~errors.any(axis=0)).sum())
    devices = np.array(majorities)
    between = [(devices[a] != devices[:a]).mean(axis=1) for a in range(1, len(devices))]
    shares = devices.mean(axis=0)
    print(np.concatenate(between).mean(), -np.log2(np.maximum(shares, 1 - shares)).mean(), max(distances))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
