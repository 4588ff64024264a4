"""A script that uses checks.sh fails for each failure and each skip that is not permitted."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "tools/scripts"


@pytest.fixture
def run_script(tmp_path):
    root = tmp_path / "clone"
    shutil.copytree(SCRIPTS, root / "tools/scripts")
    environment = {name: value for name, value in os.environ.items() if name != "HGCLUE_NESTED_CHECKS"}

    def run_script(body, meson_tests=""):
        if meson_tests:
            (root / "meson.build").write_text(f"project('p')\nsh = find_program('sh')\n{meson_tests}")
            body = f"meson setup build\n{body}"
        command = ["bash", "-c", f"source tools/scripts/checks.sh\n{body}"]
        process = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        return process.returncode, process.stdout.splitlines()[-1]

    return run_script


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("run_check a true; run_in_background run_check b sleep 0.1", (0, "2 passed, 0 failed, 0 skipped")),
        ("run_check a false; run_check b true", (1, "1 passed, 1 failed, 0 skipped")),
        ("f() { false; true; }; run_check a f", (1, "0 passed, 1 failed, 0 skipped")),
        ("run_check a true; run_in_background false", (1, "1 passed, 1 failed, 0 skipped")),
        ("run_required_check a false; run_check b true", (1, "0 passed, 2 failed, 0 skipped")),
        ("bash -c 'source tools/scripts/checks.sh; run_check a false'", (1, "0 passed, 1 failed, 0 skipped")),
        ("run_check a echo 'SKIPPED [1] test_a.py:3: no module'", (1, "1 passed, 1 failed, 0 skipped")),
        ("", (1, "0 passed, 1 failed, 0 skipped")),
    ],
    ids=["pass", "fail", "function", "background", "required", "nested", "pytest-skip", "no-check"],
)
def test_run_check_outcome_sets_exit_status(run_script, body, expected):
    assert run_script(body) == expected


@pytest.mark.parametrize(
    ("command", "options", "expected"),
    [
        ("true", "", (0, "1 passed, 0 failed, 0 skipped")),
        ("false", "", (1, "0 passed, 1 failed, 0 skipped")),
        ("exit 77", "", (1, "0 passed, 1 failed, 0 skipped")),
        ('echo "[  SKIPPED ] test_case"', "", (1, "1 passed, 1 failed, 0 skipped")),
        ("true", "--suite absent", (1, "0 passed, 1 failed, 0 skipped")),
    ],
    ids=["pass", "fail", "skip", "cmocka-skip", "empty-suite"],
)
def test_run_meson_tests_outcome_sets_exit_status(run_script, command, options, expected):
    assert run_script(f"run_meson_tests a build {options}", f"test('t', sh, args: ['-c', '{command}'])") == expected


@pytest.mark.parametrize("is_present", [False, True])
def test_published_skip_is_permitted_only_without_data(run_script, tmp_path, is_present):
    if is_present:
        (tmp_path / "shared/published").mkdir(parents=True)
    expected = (1, "0 passed, 1 failed, 0 skipped") if is_present else (0, "0 passed, 0 failed, 1 skipped")
    assert run_script("run_meson_tests a build", "test('clue-published', sh, args: ['-c', 'exit 77'])") == expected
