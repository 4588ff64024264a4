"""Runs hgclue and its baselines alternately, checks that they agree, and prints ratios beside their targets."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from . import cache
from .catalogue import TOY_FILE, Workload, make_catalogue
from .plan import MEASURES, list_probes
from .probes import ProbeError, Probes
from .report import format_report
from .results import Results


def _parse_positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def _parse_measures(text: str) -> list[str]:
    names = list(dict.fromkeys(MEASURES if text == "all" else text.split(",")))
    if unknown := set(names) - set(MEASURES):
        raise argparse.ArgumentTypeError(f"{', '.join(sorted(unknown))} is not among {', '.join(MEASURES)}")
    return names


def _parse_arguments() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(
        "hgclue-bench",
        description=__doc__,
        epilog=f"workloads: {', '.join(make_catalogue(None))}; toy-1M with --published",
    )
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument(
        "-m",
        "--measure",
        type=_parse_measures,
        default=["call"],
        help=f"all, or some of {','.join(MEASURES)}; default: call",
    )
    parser.add_argument("--rounds", type=_parse_positive, default=3, help="runs of each program; default: 3")
    parser.add_argument("--repeats", type=_parse_positive, help="calls in each run; default: by the workload's size")
    parser.add_argument("--published", type=Path, metavar="DIRECTORY", help=f"holds the CLUE authors' {TOY_FILE}")
    parser.add_argument("--python", default=sys.executable, metavar="PROGRAM", help="an interpreter that has hgclue")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the blocking call's speeds")
    parser.add_argument("--export", type=Path, metavar="DIRECTORY", help="only write the workloads for hgclue-timer")
    args = parser.parse_args()
    if args.published and not (args.published / TOY_FILE).is_file():
        parser.error(f"{args.published} has no {TOY_FILE}")
    known = make_catalogue(args.published)
    if unknown := [name for name in args.workloads if name not in known]:
        parser.error(f"{', '.join(unknown)} is not among {', '.join(known)}")
    if args.chart and "call" not in args.measure:
        args.measure.insert(0, "call")
    return args, [known[name] for name in dict.fromkeys(args.workloads or known)]


def _create_probes(workload: Workload, programs: Path, args: argparse.Namespace) -> Probes:
    directory = cache.prepare(workload, programs / "cache")
    return Probes(workload, directory, programs, Path(shutil.which(args.python) or args.python), args.repeats)


def _measure_workload(workload: Workload, programs: Path, args: argparse.Namespace) -> Results:
    requested = list_probes(workload, args.measure)
    involved = {each.name: each for each in (workload, *(probe.workload for probe in requested))}
    probes = {name: _create_probes(each, programs, args) for name, each in involved.items()}
    results = Results(workload, {name: cache.read_row_count(each.directory) for name, each in probes.items()})
    print(f"measuring {workload.name}", file=sys.stderr)
    for _ in range(args.rounds):
        for probe in requested:
            results.samples[probe.key].append(probe.method(probes[probe.workload.name]))
    return results


def _export_workloads(workloads: list[Workload], programs: Path, args: argparse.Namespace) -> None:
    args.repeats = 1
    for workload in workloads:
        probes = _create_probes(workload, programs, args)
        cache.export(probes.directory, args.export / workload.name, probes.call()["crc32"])


def _measure_all(workloads: list[Workload], programs: Path, args: argparse.Namespace) -> list[str]:
    """Prints the report and returns the error messages. A workload that fails is omitted from the report."""
    if args.chart:
        from .chart import save_chart  # Only this needs matplotlib. Fail before measuring if it is missing.
    all_results, errors = [], []
    for workload in workloads:
        try:
            all_results.append(_measure_workload(workload, programs, args))
            errors += all_results[-1].find_mismatches()
        except ProbeError as error:
            errors.append(f"{workload.name}: {error}")
    print(format_report(all_results, args.measure))
    if args.chart:
        save_chart(all_results, args.chart)
    return errors


def main(programs: Path) -> int:
    args, workloads = _parse_arguments()
    errors = []
    try:
        if args.export:
            _export_workloads(workloads, programs, args)
        else:
            errors = _measure_all(workloads, programs, args)
    except (ProbeError, OSError, ImportError, subprocess.CalledProcessError) as error:
        errors.append(str(error))
    for message in errors:
        print(f"hgclue-bench: {message}", file=sys.stderr)
    return 1 if errors else 0
