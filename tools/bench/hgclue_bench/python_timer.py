"""Times the hgclue package on a workload's directory, and prints a line of JSON as hgclue-timer does.

Usage: python_timer.py DIRECTORY REPEATS.
It imports nothing from hgclue_bench, because the package may be in another interpreter.
"""

import json
import re
import statistics
import sys
import time
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import hgclue


def _prepare_call(description: dict[str, Any], columns: dict[str, Any]) -> Any:
    prefix = "conditions."
    conditions = {name.removeprefix(prefix): columns.pop(name) for name in list(columns) if name.startswith(prefix)}
    outputs = list(dict.fromkeys(name.rstrip("0123456789") for name in description["outputs"]))
    if description["module"] == "clue":
        if dim_sigma := [columns.pop(name) for name in list(columns) if name.startswith("dim_sigma")]:
            columns["dim_sigma"] = dim_sigma
        dim = [columns.pop(name) for name in list(columns) if re.fullmatch(r"(f64\.)?dim\d+", name)]
        return partial(hgclue.Clue(**description["params"]).run, outputs=outputs, dim=dim, **columns)
    if description["module"] == "layer":
        return partial(hgclue.Clue(preset="hgcal").run, outputs=outputs, **columns)
    if description["module"] in ("trackster", "chain"):
        return partial(hgclue.Tracksters(from_hits=description["module"] == "chain").run, outputs=outputs, **columns)
    if description["module"] == "pixel":
        return partial(hgclue.Pixels().run, outputs=outputs, **columns)
    if description["module"] == "strip":
        return partial(hgclue.Strips().run, hgclue.StripConditions(**conditions), outputs=outputs, **columns)
    ids = conditions.pop("shape_id")
    shapes = dict(zip(ids.tolist(), conditions.pop("shape_bins").reshape(len(ids), -1), strict=True))
    return partial(hgclue.Pulses().run, hgclue.HcalConditions(shapes=shapes, **conditions), **columns)


def main(directory: Path, repeats: int) -> None:
    description, types = (json.loads((directory / name).read_text()) for name in ("workload.json", "types.json"))
    call = _prepare_call(
        description, {name: np.fromfile(directory / f"{name}.raw", dtype) for name, dtype in types.items()}
    )
    seconds = []
    # As in a user's loop, each result is alive during the next call, so two calls allocate.
    for _ in range(2 + repeats):
        begin = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - begin)
    crc32 = zlib.crc32(b"".join(result[name].tobytes() for name in description["outputs"]))
    print(json.dumps({"ms": 1e3 * statistics.median(seconds[2:]), "crc32": crc32}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
