import os
import subprocess

import numpy as np
import pytest


class Copier:
    """Runs copy_table in a test's directory."""

    def __init__(self, directory):
        self.directory = directory
        self.program = os.environ["COPY_TABLE"]

    def make_command(self, inputs, output, types="", chunk=1 << 40):
        return [self.program, str(output), str(chunk), *types.split(), *map(str, inputs)]

    def run(self, source, output="-", types="", chunk=1 << 40, **options):
        """The source is a file's name, a list of names, or a file's content."""
        if isinstance(source, bytes):
            (self.directory / "input").write_bytes(source)
            source = "input"
        command = self.make_command(source if isinstance(source, list) else [source], output, types, chunk)
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(command, cwd=self.directory, stderr=subprocess.PIPE, check=False, **options)

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return (done.stdout or b"").decode(errors="surrogateescape")

    def get_error(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 1 and done.stderr.count(b"\n") == 1, done.stderr
        return done.stderr.decode(errors="replace").strip()


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Copier(tmp_path)


@pytest.fixture
def columns():
    """Every type, with its extremes."""
    random = np.random.default_rng(1)
    table = {"flag": random.random(100) < 0.5}
    for name in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"):
        limits = np.iinfo(name)
        table[name] = random.integers(limits.min, limits.max, 100, name, endpoint=True)
        table[name][:2] = limits.min, limits.max
    for name in ("f4", "f8"):
        table[name] = random.normal(size=100).astype(name)
        table[name][:4] = np.nan, -np.inf, -0.0, np.finfo(name).max
    table["it's µ"] = np.array(["", "007", 'a "b", c', "π\n😀", "12"] * 20)
    return table


@pytest.fixture
def assert_same():
    def check(table, expected):
        assert list(table.dtype.names if isinstance(table, np.ndarray) else table) == list(expected)
        for name, values in expected.items():
            assert table[name].dtype == values.dtype, name
            assert table[name].tobytes() == values.tobytes(), name

    return check
