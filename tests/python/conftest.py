import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run_python(tmp_path):
    """Runs a new interpreter outside the checkout, and returns its output. A hang is a failure."""

    def run_python(*arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "MPLBACKEND": "agg"} | variables
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_python


@pytest.fixture(scope="session")
def queue():
    """pyopencl's own, made through the OpenCL loader that its wheel carries."""
    import pyopencl as cl

    return cl.CommandQueue(cl.create_some_context(interactive=False))


@pytest.fixture
def record_run(monkeypatch):
    """Returns the parameters and columns that an action passes to Clue.run, without compiling a kernel variant."""

    class Recorded(Exception):
        pass

    def raise_arguments(clue, **columns):
        raise Recorded(clue._keywords, columns)

    def record_run(action):
        with monkeypatch.context() as patch, pytest.raises(Recorded) as caught:
            patch.setattr("hgclue.Clue.run", raise_arguments)
            action()
        return caught.value.args

    return record_run
