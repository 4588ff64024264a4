"""Single measurements. All but pandas run in a new process, so that no idle thread pool affects another."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cache import read_csv, read_row_count
from .catalogue import OUTLIER_FACTOR, Workload

Sample = dict[str, Any]
"""Has "ms". Any "clusters", "checksum" and "crc32" must agree with those of the workload's other samples."""

# PoCL takes the instruction set from the first, but still reports the machine's vector width.
_AVX2 = {"POCL_KERNELLIB_NAME": "avx2", "HGCLUE_VECTOR_WIDTH": "8"}
_BASELINE_LINE = re.compile(
    r"(?P<ms>\S+) ms, \d+ \w+(?=,)(, (?P<clusters>\d+) clusters)?(, checksum (?P<checksum>\d+))?"
)
_TRACKSTER_BASELINE_LINE = re.compile(r"\d+ layer clusters, (?P<clusters>\d+) tracksters, (?P<ms>\S+) ms")
_ROWS_PER_PROBE = 4_000_000


class ProbeError(Exception):
    pass


def _limit_cores(count: int) -> dict[str, str]:
    return {"POCL_MAX_PTHREAD_COUNT": str(count), "POCL_CPU_MAX_CU_COUNT": str(count)}


def _run(command: Sequence[object], environment: Mapping[str, str] | None = None) -> str:
    arguments = [str(argument) for argument in command]
    if not Path(arguments[0]).exists():
        raise ProbeError(f"{arguments[0]} does not exist; docs/benchmark.md says what each measurement needs")
    process = subprocess.run(arguments, env={**os.environ, **(environment or {})}, capture_output=True, text=True)
    if process.returncode:
        raise ProbeError(f"{' '.join(arguments)} exited with status {process.returncode}:\n{process.stderr}")
    return process.stdout


@dataclass(frozen=True)
class Probes:
    """The public methods are the ways to measure one workload."""

    workload: Workload
    directory: Path
    programs: Path
    """The build directory of tools/bench."""
    interpreter: Path = Path(sys.executable)
    fixed_repeats: int | None = None

    def _choose_repeat_count(self) -> int:
        return self.fixed_repeats or min(max(_ROWS_PER_PROBE // read_row_count(self.directory), 11), 201) | 1

    def _run_timer(self, mode: str, environment: Mapping[str, str] | None = None, repeats: int | None = None) -> Sample:
        command = [
            self.programs / "hgclue-timer",
            f"--{mode}",
            "--repeats",
            repeats or self._choose_repeat_count(),
            self.directory,
        ]
        return dict(json.loads(_run(command, environment)))

    def call(self) -> Sample:
        return self._run_timer("call")

    def enqueue(self) -> Sample:
        return self._run_timer("enqueue")

    def pinned(self) -> Sample:
        return self._run_timer("pinned")

    def asynchronous(self) -> Sample:
        return self._run_timer("async")

    def asynchronous_pageable(self) -> Sample:
        return self._run_timer("async-pageable")

    def pool(self) -> Sample:
        return self._run_timer("pool")

    def bus(self) -> Sample:
        """Has the transfer rates instead of "ms"."""
        return self._run_timer("bus")

    def passes(self) -> Sample:
        return self._run_timer("passes")

    def one_core(self) -> Sample:
        return self._run_timer("call", _limit_cores(1))

    def two_cores(self) -> Sample:
        return self._run_timer("call", _limit_cores(2))

    def avx2(self) -> Sample:
        sample = self._run_timer("call", _AVX2)
        if "haswell" not in sample["device"]:
            raise ProbeError(f"{sample['device']} cannot be made to compile for AVX2: that needs Debian's PoCL on x86")
        return sample

    def _measure_start(self, environment: Mapping[str, str]) -> Sample:
        sample = self._run_timer("call", environment, repeats=1)
        return sample | {"ms": sample["start_ms"]}

    def cold_start(self) -> Sample:
        with tempfile.TemporaryDirectory() as empty:
            return self._measure_start({"POCL_CACHE_DIR": empty, "CUDA_CACHE_PATH": empty, "XDG_CACHE_HOME": empty})

    def warm_start(self) -> Sample:
        self._measure_start({})
        return self._measure_start({})

    def python(self) -> Sample:
        # -I keeps this directory's modules from hiding others.
        script = Path(__file__).with_name("python_timer.py")
        return dict(json.loads(_run([self.interpreter, "-I", script, self.directory, self._choose_repeat_count()])))

    def _run_baseline(self, suffix: str) -> Sample:
        module, params = self.workload.module, self.workload.params
        files = [self.directory / f"{table}.csv" for table in ("input", *module.conditions)]
        numbers = [params["dc"], params["kappa"], OUTLIER_FACTOR] if params else []
        line = _run([self.programs / f"{module.name}_baseline{suffix}", *files, *numbers, self._choose_repeat_count()])
        if not (match := _BASELINE_LINE.match(line) or _TRACKSTER_BASELINE_LINE.match(line)):
            raise ProbeError(f"the baseline printed no result: {line}")
        return {name: json.loads(number) for name, number in match.groupdict().items() if number}

    def baseline(self) -> Sample:
        return self._run_baseline("")

    def avx2_baseline(self) -> Sample:
        return self._run_baseline("_avx2")

    def _run_command(self, extension: str) -> tuple[float, Path]:
        """The whole process, on its second run."""
        module, output = self.workload.module, self.directory / f"result.{extension}"
        command = [self.programs.parent / "run/hgclue-run", module.command, self.directory / f"input.{extension}"]
        options = [f"--{table}={self.directory / table}.{extension}" for table in module.conditions]
        options += [f"--{name}={value}" for name, value in self.workload.params.items()]
        for _ in range(2):
            output.unlink(missing_ok=True)
            begin = time.perf_counter()
            _run([*command, *options, "-o", output])
        return 1e3 * (time.perf_counter() - begin), output

    def csv(self) -> Sample:
        ms, output = self._run_command("csv")
        return {"ms": ms, **self.workload.module.summary(read_csv(output))}

    def npz(self) -> Sample:
        ms, output = self._run_command("npz")
        with np.load(output) as result:
            return {"ms": ms, **self.workload.module.summary(dict(result))}

    def pandas(self) -> Sample:
        """Reads the tables that the command read, and writes the one that it wrote. Must run after `csv`."""
        result = pd.read_csv(self.directory / "result.csv")
        result = result.astype(dict.fromkeys(result.select_dtypes("float").columns, np.float32))
        copy = self.directory / "pandas.csv"
        copy.unlink(missing_ok=True)
        begin = time.perf_counter()
        for table in self.workload.generators:
            pd.read_csv(self.directory / f"{table}.csv")
        result.to_csv(copy, index=False)
        return {"ms": 1e3 * (time.perf_counter() - begin)}
