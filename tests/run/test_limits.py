"""Signals during long computations, and limits on address space."""

import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import PROGRAM, run_command

CLUE = "clue in.npz --dc 1 --kappa 1 -o out.npz"


def write_random_hits(count, side, **columns):
    x, y = np.random.default_rng(0).random((2, count), np.float32) * side
    np.savez("in.npz", x=x, y=y, **columns)


def read_cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize(("phase", "signal_number"), [("kernel", signal.SIGINT), ("compile", signal.SIGTERM)])
def test_signal_during_a_long_phase_ends_the_process_and_keeps_the_earlier_output(
    phase, signal_number, tmp_path_factory
):
    """Measures CPU time, since wall time depends on the machine's load."""
    write_random_hits(1, 1)
    run_command(CLUE)
    earlier_output = Path("out.npz").read_bytes()
    write_random_hits(4_000_000 if phase == "kernel" else 1, 1)
    cache = {"POCL_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))} if phase == "compile" else {}
    with subprocess.Popen(
        [PROGRAM, *shlex.split(CLUE)],
        env=os.environ | cache,
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    ) as process:
        while (cpu_seconds := read_cpu_seconds(process.pid)) < 0.8:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal_number)
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == -signal_number
    assert usage.ru_utime + usage.ru_stime - cpu_seconds < 1
    assert sorted(os.listdir()) == ["in.npz", "out.npz"]
    assert Path("out.npz").read_bytes() == earlier_output


def test_address_space_limit_gives_an_error_or_the_result():
    write_random_hits(600_000, 500, event=np.arange(600_000) // 100_000)
    line = f"{CLUE} --clusters /dev/null"
    run_command(line)
    expected = np.load("out.npz")["clusterId"]
    statuses = []
    for mebibytes in 12, 24, 100, *range(300, 900, 100), 16_000:
        Path("out.npz").unlink(missing_ok=True)
        process = subprocess.run(
            [PROGRAM, *shlex.split(line)],
            capture_output=True,
            text=True,
            timeout=120,
            preexec_fn=lambda limit=mebibytes << 20: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
        )
        statuses.append(process.returncode)
        if process.returncode == 0:
            assert np.array_equal(np.load("out.npz")["clusterId"], expected)
        else:
            assert (process.returncode, os.listdir()) == (1, ["in.npz"]), (mebibytes, process.stderr)
            assert "memory" in process.stderr, mebibytes
    assert (statuses[0], statuses[-1]) == (1, 0)
