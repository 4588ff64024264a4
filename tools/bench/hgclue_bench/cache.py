"""Workloads on disk: a directory each, with tables as CSV and npz, and the timer's workload.json and raw columns."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .catalogue import GeneratorCommand, Workload
from .modules import Columns

_SCRIPTS = Path(__file__).parent.parent / "workloads"


def read_csv(path: Path) -> Columns:
    return {str(name): np.asarray(values) for name, values in pd.read_csv(path).items()}


def _generate_table(generator: GeneratorCommand, cache: Path) -> Path:
    """Returns a directory with the generator's output as table.csv and table.npz, which workloads share."""
    script, *arguments = generator
    digest = hashlib.sha256(repr(generator).encode() + (_SCRIPTS / script).read_bytes())
    directory = cache / "tables" / digest.hexdigest()[:16]
    if not directory.exists():
        print(f"running {' '.join(generator)}", file=sys.stderr)
        partial = directory.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        with (partial / "table.csv").open("w") as file:
            subprocess.run([sys.executable, _SCRIPTS / script, *arguments], stdout=file, check=True)
        columns: dict[str, Any] = {
            name: values.astype(np.float32 if values.dtype.kind == "f" else np.uint32)
            for name, values in read_csv(partial / "table.csv").items()
        }
        np.savez(partial / "table.npz", **columns)
        partial.rename(directory)
    return directory


def _write_columns(directory: Path, workload: Workload, sources: dict[str, Path]) -> int:
    tables = {}
    for name, source in sources.items():
        for extension in ("csv", "npz"):
            (directory / f"{name}.{extension}").hardlink_to(source / f"table.{extension}")
        with np.load(source / "table.npz") as table:
            tables[name] = dict(table)
    columns = workload.module.library_columns(tables)
    if workload.params.get("precision") == "double":
        for name in [name for name in columns if name.startswith("dim")]:
            columns[f"f64.{name}"] = columns.pop(name).astype(np.float64)
    for name, values in columns.items():
        values.tofile(directory / f"{name}.raw")
    (directory / "types.json").write_text(json.dumps({name: values.dtype.name for name, values in columns.items()}))
    return len(next(iter(tables["input"].values())))


def prepare(workload: Workload, cache: Path) -> Path:
    """Creates the workload's files unless they are up to date, and returns their directory."""
    directory = cache / workload.name
    sources = {name: _generate_table(generator, cache) for name, generator in workload.generators.items()}
    conversion = hashlib.sha256(
        Path(__file__).read_bytes() + Path(__file__).with_name("modules.py").read_bytes()
    ).hexdigest()[:16]
    fingerprint = [conversion, *(source.name for source in sources.values())]
    # This file is written last, so a directory that has it is complete.
    description_path = directory / "workload.json"
    if (
        description_path.exists()
        and (previous := json.loads(description_path.read_text()))["fingerprint"] == fingerprint
    ):
        row_count = previous["rows"]
    else:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        row_count = _write_columns(directory, workload, sources)
    description = {
        "module": workload.module.name,
        "rows": row_count,
        "params": dict(workload.params),
        "outputs": workload.module.outputs + workload.extra_outputs,
        "fingerprint": fingerprint,
    }
    description_path.write_text(json.dumps(description))
    return directory


def read_row_count(directory: Path) -> int:
    return int(json.loads((directory / "workload.json").read_text())["rows"])


def export(directory: Path, target: Path, crc32: int) -> None:
    """Copies what the timer needs, and records the checksum that its results must have."""
    target.mkdir(parents=True, exist_ok=True)
    for column in directory.glob("*.raw"):
        shutil.copy(column, target)
    description = json.loads((directory / "workload.json").read_text())
    (target / "workload.json").write_text(json.dumps(description | {"crc32": crc32}))
