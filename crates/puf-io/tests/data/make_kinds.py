"""Writes one small set into `kinds/` in many ways, with NumPy, SciPy, h5py and openpyxl themselves."""

import gzip
import zipfile

import h5py
import numpy as np
import openpyxl
import scipy.io

ROWS, STAGES = 20, 16
numbers = (np.arange(1, ROWS + 1) * 40503 % 65536).astype("u2")
c = (numbers[:, None] >> np.arange(STAGES - 1, -1, -1) & 1).astype("i1")
r = (np.arange(ROWS) % 3 == 0).astype("i1")
table = np.column_stack([c, r])
strings = [f"{number:016b}" for number in numbers]
lines = "".join(f"{number:04X};{bit}\n" for number, bit in zip(numbers, r, strict=True))

np.save("kinds/table.npy", table)
np.save("kinds/challenges.npy", c)
np.save("kinds/responses.npy", r)
np.save("kinds/numbers.npy", np.column_stack([numbers, r]))
for name, arrays in {
    "unnamed": {"arr_0": c, "arr_1": r},
    "xy": {"X": c.astype("c8"), "y": r[:, None], "seed": 7},
    "transposed": {"challenges": c.T, "responses": r[None]},
    "rank3": {"challenges": c.reshape(ROWS, 4, 4), "responses": r.reshape(ROWS, 1, 1, 1)},
    "integers": {"challenges": numbers, "responses": r.astype(bool)},
    "bytes": {"challenges": np.packbits(c, axis=1), "responses": r},
    "strings": {"challenges": strings, "responses": r},
}.items():
    np.savez_compressed(f"kinds/{name}.npz", **arrays)
np.savez_compressed("kinds/split.npz", X_train=c, y_train=r, X_test=c[:5], y_test=r[:5])

scipy.io.savemat("kinds/plain.mat", {"C": c, "R": r, "n_chal": 16})
scipy.io.savemat("kinds/struct.mat", {"run": {"note": "x", "challenge": 1.0 * c, "response": r}}, do_compression=True)
scipy.io.savemat("kinds/mixed.mat", {"crps": np.column_stack([1 - 2 * c, r])})
scipy.io.savemat("kinds/chars.mat", {"challenges": strings, "responses": r.astype(bool)})
with h5py.File("kinds/workspace.mat73", "w", userblock_size=512) as file:
    file.create_dataset("challenge", data=1.0 * c.T, compression="gzip", chunks=(16, 8))
    file["response"] = 1.0 * r[None]
with open("kinds/workspace.mat73", "r+b") as raw:
    raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")

book = openpyxl.Workbook()
book.active.append(["Measured at room temperature"])
book.create_sheet("Empty")
sheet = book.create_sheet("Data")
sheet.append(["Board A"])
sheet.append([])
sheet.append([None, "No."] + [f"C{bit}" for bit in range(STAGES)] + ["Response"])
for index, row in enumerate(table.tolist()):
    sheet.append([None, index + 1] + row)
book.save("kinds/book.xlsx")

with open("kinds/lines.gz", "wb") as raw:
    raw.write(gzip.compress(lines.encode(), mtime=0))
with zipfile.ZipFile("kinds/pair.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("run/challenges.txt", "\n".join(strings))
    archive.writestr("run/responses.txt", ",".join(map(str, r)))
    archive.writestr("__MACOSX/run/._challenges.txt", "x")
with zipfile.ZipFile("kinds/nested.zip", "w") as archive:
    archive.writestr("README", "Some notes.")
    archive.write("kinds/lines.gz", "lines.txt.gz")
