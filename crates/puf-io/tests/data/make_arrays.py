"""Writes the small NumPy archives in `arrays/`, all of one set, with NumPy itself."""

import numpy as np

ROWS, STAGES = 70, 67
row, stage = np.indices((ROWS, STAGES))
challenges = (row * row + 3 * row * stage + stage) % 7 % 2
row, bit, repeat = np.indices((ROWS, 2, 3))
responses = (row + 2 * bit + row * repeat) % 5 % 2

for dtype in ["|b1", "|u1", "|i1", ">i2", "<u4", "<i8", "<f2", ">f4", "<f8"]:
    for order in "CF":
        arrays = [1 - 2 * bits if dtype[1] in "if" else bits for bits in (challenges, responses)]
        c, r = (np.array(array, dtype=dtype, order=order) for array in arrays)
        np.savez_compressed(f"arrays/{dtype[1:]}_{order}.npz", challenges=c, responses=r)

good = np.ones((4, 8))
np.savez_compressed("bad/lengths.npz", challenges=good, responses=np.ones(3))
np.savez_compressed("bad/delays.npz", challenges=good, responses=[1, 1, 0.25, -1])
np.savez_compressed("bad/mixed.npz", challenges=good, responses=[1, -1, 1, 0])
np.savez_compressed("bad/objects.npz", challenges=np.array([[0], [1, 0]], dtype=object), responses=[0, 1])
