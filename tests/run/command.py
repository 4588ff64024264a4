"""Helpers that run hgclue-run, whose path is $HGCLUE_RUN.

Each combination of dimensions, metric, density kernel, periodic axes, precision, classes, batching and cluster table is
a kernel variant that takes seconds to compile. The tests share variants: most inputs of several events give --clusters.
"""

import csv
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

PROGRAM = os.environ["HGCLUE_RUN"]
ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "docs" / "examples"


def run_command(line, status=0, stdin="", env=None):
    process = subprocess.run(
        [PROGRAM, *shlex.split(line)],
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
    )
    assert process.returncode == status, process.stderr
    return process


def assert_rejected(line, status, *parts, stdin=""):
    """Asserts that the run exits with `status`, prints each of `parts`, and leaves no new file."""
    before = set(os.listdir())
    message = run_command(line, status, stdin).stderr
    for part in parts:
        assert part in message
    assert set(os.listdir()) == before


def parse_csv(text):
    header, *rows = csv.reader(text.splitlines())
    return {name: [row[i] for row in rows] for i, name in enumerate(header)}


def get_result(line, stdin=""):
    return parse_csv(run_command(line, stdin=stdin).stdout)


def read_csv(name):
    return parse_csv(Path(name).read_text())


def write_csv(name, **columns):
    with open(name, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


def to_ints(column):
    return [int(value) for value in column]


def to_floats(column):
    return np.array(column, dtype=np.float32)


def to_bits(column):
    return to_floats(column).view(np.uint32).tolist()


def drop_columns(table, *names):
    return {name: column for name, column in table.items() if name not in names}


def select_event(table, event):
    rows = [i for i, value in enumerate(table["event"]) if value == str(event)]
    return {name: [column[i] for i in rows] for name, column in drop_columns(table, "event").items()}


def make_hits(count=150, seed=0, axes="xy"):
    """Returns hits on a lattice with integer weights, for which the rules are exact in any precision."""
    rng = np.random.default_rng(seed)
    return {axis: rng.integers(0, 24, count) / 2 for axis in axes} | {"weight": rng.integers(1, 9, count)}
