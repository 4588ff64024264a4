"""Starts the fuzzer's corpus, in the current directory, from the files of the tests."""

from pathlib import Path

import numpy as np
import test_csv
import test_numpy

numbers = np.arange(100) % 7
columns = {"x": numbers.astype("f2"), "n": numbers.astype("u1"), "µ": numbers.astype("U1")}
matrix = np.ones((3, 2))
arrays = [make(columns) for make in test_numpy.FILES.values()] + list(test_numpy.INVALID_FILES.values())
arrays += [test_numpy.save_to_bytes(save, m) for save in (np.save, np.savez_compressed) for m in (matrix, matrix.T)]
texts = [*test_csv.SPELLINGS.values(), *(text[:200] for text, _ in test_csv.INVALID_FILES)]
seeds = {
    "csv": [text.encode() for text in texts] + [test_csv.PLAIN.encode("utf-16")],
    "npy": [content for content in arrays if not content.startswith(b"PK")],
    "npz": [content for content in arrays if content.startswith(b"PK")],
    "bin": [test_numpy.pack_raw([[1, 2, 3, 4]] * 3, [], [[5, 6, 7, 8]])],
}
for extension, contents in seeds.items():
    Path("corpus", extension).mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(contents):
        Path("corpus", extension, f"seed-{number}").write_bytes(content)
