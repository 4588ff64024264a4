"""Summarizes the logs of checks.sh. Usage: summarize_checks.py LOG_DIRECTORY SCRIPT_STATUS.

Exits with status 1 if a check failed, no check passed, or a test was skipped without permission.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

PUBLISHED_DIRECTORY = Path(__file__).resolve().parents[3] / "shared/published"
SKIPPED_CASE = re.compile(r"(?m)^(?:\[  SKIPPED \] (?!\d+ test)|SKIPPED \[\d+\] )(.*)")
"""As cmocka and pytest print it."""
MESON_VERDICTS = {"OK": "passed", "SKIP": "skipped"}


def get_permitted_skips() -> dict[str, str]:
    """Maps a pattern for "CHECK: TEST: CASE" to the reason."""
    permitted = {
        r"^(rusticl|oclgrind)-(cpu|gpu)-kernels: [^:]+:[^:]+: ": "needs large inputs, threads or fp64; runs on PoCL",
    }
    if not PUBLISHED_DIRECTORY.is_dir():
        permitted[r"(?i)published|CLUE paper"] = f"the CLUE authors' data is absent from {PUBLISHED_DIRECTORY}"
    return permitted


def find_skipped_cases(name: str, output: str) -> Iterator[tuple[str, str]]:
    for case in dict.fromkeys(SKIPPED_CASE.findall(output)):
        yield "skipped", f"{name}: {case}"


def read_verdicts(status_path: Path) -> Iterator[tuple[str, str]]:
    """Yields a verdict and a name for the check, or else for each of its Meson tests, and for each skipped case."""
    check, meson_log = status_path.stem, status_path.with_suffix(".json")
    has_passed = status_path.read_text().strip() == "0"
    if not meson_log.exists():
        yield "passed" if has_passed else "failed", check
        yield from find_skipped_cases(check, status_path.with_suffix(".log").read_text(errors="replace"))
        return
    tests = [json.loads(line) for line in meson_log.read_text(errors="replace").splitlines()]
    for test in tests:
        name = f"{check}: {test['name']}"
        yield MESON_VERDICTS.get(test["result"], "failed"), name
        yield from find_skipped_cases(name, f"{test['stdout']}\n{test.get('stderr', '')}")
    if not tests or (not has_passed and all(test["result"] in MESON_VERDICTS for test in tests)):
        yield "failed", f"{check}: meson test did not finish"


def main(log_directory: Path, script_status: int) -> int:
    verdicts = [verdict for path in sorted(log_directory.glob("*.status")) for verdict in read_verdicts(path)]
    if script_status or not verdicts:
        verdicts.append(("failed", "a script stopped early"))
    permitted_skips, counts = get_permitted_skips(), Counter[str]()
    print(f"\nLogs are in {log_directory}")
    for verdict, name in verdicts:
        reasons = [reason for pattern, reason in permitted_skips.items() if re.search(pattern, name)]
        if verdict == "skipped" and reasons:
            print(f"skipped: {name} (permitted: {reasons[0]})")
        elif verdict != "passed":
            print(f"FAILED: {name}{' (skipped without permission)' if verdict == 'skipped' else ''}")
            verdict = "failed"
        counts[verdict] += 1
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
