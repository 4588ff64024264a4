"""Checks that the benchmark runs, and that it detects a wrong result."""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from hgclue_bench.catalogue import make_catalogue
from hgclue_bench.plan import GPU_METHODS, Probe, list_comparisons
from hgclue_bench.report import format_report
from hgclue_bench.results import Results

BENCH = Path(os.environ["HGCLUE_BENCH"])
TIMER = BENCH.with_name("hgclue-timer")
WORKLOADS = make_catalogue(None)


def run_command(*command, expected_status=0):
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == expected_status, process.stderr
    return process


def export_workload(name, directory):
    run_command(BENCH, name, "--export", directory)
    return directory / name


def make_results(name, subject_sample, reference_sample):
    results = Results(WORKLOADS[name], {"pu200": 1000, "batch": 4000})
    (comparison,) = list_comparisons(results.workload, "call")
    results.samples[comparison.subject.key].append(subject_sample)
    results.samples[comparison.reference.key].append(reference_sample)
    return results


def test_bench_small_workloads_match_baselines():
    measures = "--measure=call,enqueue,gpu,passes,scratch"
    report = run_command(BENCH, "pu1", "pixels", "--rounds=1", "--repeats=1", measures).stdout
    assert "| pu1 | 1,946 | call |" in report
    assert "| pixels | asynchronous |" in report
    assert "## Passes of pixels" in report


def test_timer_changed_parameters_fails_recorded_crc32(tmp_path):
    directory = export_workload("pu1", tmp_path)
    run_command(TIMER, "--repeats=1", "--enqueue", directory)
    path = directory / "workload.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"params": {"dc": 1.0, "kappa": 9}}))
    assert "differs" in run_command(TIMER, "--repeats=1", "--enqueue", directory, expected_status=1).stderr


def test_timer_discrete_device_counts_transfers(tmp_path, monkeypatch):
    directory, table = export_workload("pu20", tmp_path), tmp_path / "table.txt"
    monkeypatch.setenv("HGCLUE_ASSUME", "discrete")
    lines = run_command(TIMER, "--repeats=1", "--table", table, directory).stdout.splitlines()
    assert re.search(r"\npu20( +[0-9.]+){6}  ok\n$", table.read_text())
    input_bytes = sum(column.stat().st_size for column in directory.glob("*.raw"))
    reports = {report["mode"]: report for report in map(json.loads, lines)}
    assert reports.pop("bus")["upload_bytes_per_ms"] > 0
    assert all(report["matches_record"] for report in reports.values())
    assert reports["enqueue"]["per_event"]["upload_bytes"] == 0
    for mode in ("pinned", "async", "pool"):
        counts = reports[mode]["per_event"]
        assert (counts["uploads"], counts["upload_bytes"], counts["waits"]) == (1, input_bytes, 1)
        assert counts["launches"] == reports["enqueue"]["per_event"]["launches"] > 0


def test_report_slow_bus_scales_only_transfer_targets():
    results = Results(WORKLOADS["pu200"], {"pu200": 1000})
    results.get_samples("bus").append({"upload_bytes_per_ms": 25e6, "download_bytes_per_ms": 25e6})
    for method in GPU_METHODS:
        sample = {"ms": 0.9, "is_gpu": True, "per_event": defaultdict(int)}
        results.samples[Probe(results.workload, method).key].append(sample)
    report = format_report([results], ["gpu"])
    assert re.search(r"\| enqueue \|.*\| at most 0.110 ms \| \*\*missed", report)
    assert re.search(r"\| pinned \|.*\| at most 1.00 ms \| met", report)


@pytest.mark.parametrize(("cluster_count", "mismatch_count"), [(500, 0), (501, 1)])
def test_results_cluster_count_is_compared_with_baseline(cluster_count, mismatch_count):
    results = make_results("pu200", {"clusters": 500}, {"clusters": cluster_count})
    assert len(results.find_mismatches()) == mismatch_count


def test_report_ratios_are_compared_with_targets():
    all_results = [make_results("pu200", {"ms": 10}, {"ms": 60}), make_results("batch", {"ms": 60}, {"ms": 10})]
    report = format_report(all_results, ["call"])
    assert "| baseline | 60.0 | speed 6.00 | at least 9 | **missed** |" in report
    assert "| pu200 | 10.0 | cost per row 1.50 | at most 2 | met |" in report
