"""Device selection, --compare, the selftest and the compile notice."""

import os
import select
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from command import EXAMPLES, PROGRAM, ROOT, assert_rejected, get_result, run_command

CLUE = f"clue '{EXAMPLES}/event.csv' --preset hgcal-silicon"
PULSES = (
    f"pulses '{EXAMPLES}/pulse_queries.csv' --channels '{EXAMPLES}/pulse_channels.csv' "
    f"--shapes '{EXAMPLES}/pulse_shapes.csv'"
)


def test_device_option_overrides_the_environment():
    first = run_command("devices").stdout.splitlines()[0]
    index, _, name = first.split(" (")[0].split(maxsplit=2)
    assert name in run_command(f"{CLUE} --device {index}", env={"HGCLUE_DEVICE": "nonesuch"}).stderr
    assert "nonesuch" in run_command(CLUE, 1, env={"HGCLUE_DEVICE": "nonesuch"}).stderr
    assert_rejected(f"{CLUE} -o out.csv --device nonesuch", 1, "nonesuch", "hgclue-run devices")
    assert_rejected(f"{CLUE} -o out.csv --compare nonesuch", 1, "nonesuch")


def test_schedules_give_identical_results():
    assert "gpu schedule" in run_command(f"{PULSES} --schedule gpu").stderr
    assert get_result(f"{PULSES} --schedule gpu") == get_result(f"{PULSES} --schedule cpu")


@pytest.mark.parametrize(
    "line",
    [
        f"{CLUE} --clusters c.csv",
        f"pixels '{EXAMPLES}/pixel_digis.csv' --clusters c.csv",
        f"strips '{EXAMPLES}/strip_digis.csv' --conditions '{EXAMPLES}/strip_conditions.csv'",
    ],
)
def test_compare_with_identical_results_succeeds(line):
    process = run_command(f"{line} --device 0 --compare 0")
    assert "identical results" in process.stderr
    assert process.stdout == run_command(line).stdout


def write_wrong_kernel():
    """Returns an environment in which every pulse sample is 7 under the CPU schedule."""
    shutil.copytree(ROOT / "cl", "cl")
    source = Path("cl/hcal/hcal.cl")
    source.write_text('#include "prim/math.cl"\n#if !HG_GPU\n#define hg_fma(a, b, c) 7\n#endif\n' + source.read_text())
    return {"HGCLUE_KERNEL_DIR": "cl", "HGCLUE_SCHEDULE": "cpu"}


def test_compare_with_different_results_reports_the_first_difference():
    line = f"{PULSES} -o out.csv --device 0 --schedule gpu --compare 0"
    message = run_command(line, 1, env=write_wrong_kernel()).stderr
    assert "line 2: the devices differ: s0 is 0 on" in message
    assert "and 7 on" in message
    assert not Path("out.csv").exists()


def test_selftest_with_correct_kernels_passes():
    assert run_command("selftest").stdout.count("\nok ") == 8


def test_selftest_with_a_wrong_kernel_and_no_fp64_reports_both():
    process = run_command("selftest", 1, env=write_wrong_kernel() | {"HGCLUE_ASSUME": "no-fp64"})
    assert "FAILED  pulses: pulse differs" in process.stdout
    assert "float64 coordinates at a large offset: the device lacks cl_khr_fp64" in process.stdout
    assert "1 of 8 checks failed" in process.stderr


def test_slow_compile_is_reported_while_it_runs():
    """The kernel source is a FIFO, so the compile lasts until the test writes it."""
    shutil.copytree(ROOT / "cl", "cl")
    source = Path("cl/hcal/hcal.cl")
    source.unlink()
    os.mkfifo(source)
    environment = os.environ | {"HGCLUE_KERNEL_DIR": "cl"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, *shlex.split(PULSES)], env=environment, **pipes) as process:
        try:
            assert select.select([process.stderr], [], [], 120)[0]
            assert process.stderr.readline().startswith("compiling OpenCL kernels")
            source.write_text((ROOT / source).read_text())
            output, _ = process.communicate()
        finally:
            process.kill()
    assert process.returncode == 0
    assert output == run_command(PULSES).stdout
