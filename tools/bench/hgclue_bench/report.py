"""The results as Markdown tables."""

import re
import statistics
from collections.abc import Iterable, Sequence

from .catalogue import GPU_TARGETS_MS, TARGET_BUS_BYTES_PER_MS
from .modules import CLUE
from .plan import GPU_METHODS, Comparison, Probe, list_comparisons
from .results import Results

SCRATCH_BYTES_PER_HIT, SCRATCH_BYTES_FIXED = 96, 4 << 20


def _format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell) for cell in line) + " |" for line in lines)


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&])", r"\\\1", text)


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _format_verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _format_comparison_row(results: Results, comparison: Comparison) -> list[str]:
    subject, reference, target = comparison.subject, comparison.reference, comparison.target
    ratio = results.compute_ratio(comparison)
    row = [
        results.workload.name,
        f"{results.row_counts[results.workload.name]:,}",
        subject.key[1],
        _format_number(results.get_median_ms(subject)),
    ]
    if reference is None:
        row += ["", "", ""]
    else:
        name = reference.key[reference.workload.name == results.workload.name]
        kind = "speed" if not comparison.as_cost else "cost per row" if comparison.per_row else "cost"
        row += [name, _format_number(results.get_median_ms(reference)), f"{kind} {_format_number(ratio)}"]
    if target is None:
        return [*row, "", ""]
    if reference and not comparison.as_cost:
        return [*row, f"at least {target:g}", _format_verdict(ratio >= target)]
    return [*row, f"at most {target:g}{'' if reference else ' ms'}", _format_verdict(ratio <= target)]


def _format_passes(results: Results) -> str:
    samples, rows = results.get_samples("passes"), results.row_counts[results.workload.name]
    rate = statistics.median(sample["copy_bytes_per_ms"] for sample in samples)
    column_bytes = samples[0]["column_bytes"]
    launches = {name: entry["launches"] for name, entry in samples[0]["passes"].items()}
    times = {name: statistics.median(sample["passes"][name]["ms"] for sample in samples) for name in launches}
    total = sum(times.values())
    lines = [(f"`{name}`", launches[name], ms) for name, ms in times.items()] + [("all", sum(launches.values()), total)]
    cells = (
        (name, count, _format_number(ms), f"{ms / total:.0%}", _format_number(ms * rate / rows))
        for name, count, ms in lines
    )
    return (
        f"## Passes of {results.workload.name}\n\n"
        f"A plain copy moves {_format_number(rate / 1e6)} GB/s. The inputs and outputs are "
        f"{_format_number(column_bytes / rows)} "
        f"bytes per row, which is a lower bound of {_format_number(column_bytes / rate)} ms.\n\n"
        + _format_table(("pass", "launches", "ms", "share", "bytes per row that a copy moves in that time"), cells)
    )


def _format_scratch_row(results: Results) -> list[str]:
    rows, used = results.row_counts[results.workload.name], results.get_samples("call")[0]["scratch_bytes"]
    row = [results.workload.name, f"{used:,}", _format_number(used / rows)]
    if results.workload.module is not CLUE or set(results.workload.params) != {"dc", "kappa"}:
        return [*row, "", ""]
    max_bytes = SCRATCH_BYTES_PER_HIT * rows + SCRATCH_BYTES_FIXED
    return [*row, f"at most {max_bytes:,}", _format_verdict(used <= max_bytes)]


_COUNTS = ("launches", "arguments", "uploads", "upload_bytes", "downloads", "download_bytes", "waits")


def _format_gpu_row(results: Results, probe: Probe, bus_bytes_per_ms: float) -> list[str]:
    name, method = probe.key
    sample, ms = results.samples[probe.key][0], results.get_median_ms(probe)
    row = [name, method, _format_number(ms), *(f"{sample['per_event'][count]:,.0f}" for count in _COUNTS)]
    target = GPU_TARGETS_MS.get(name, {}).get(method)
    if target is None or not sample["is_gpu"]:
        return [*row, "", ""]
    if method != "enqueue":
        target *= TARGET_BUS_BYTES_PER_MS / bus_bytes_per_ms
    return [*row, f"at most {_format_number(target)} ms", _format_verdict(ms <= target)]


def _format_gpu_section(all_results: Sequence[Results]) -> str:
    upload, download = (
        statistics.median(
            sample[f"{direction}_bytes_per_ms"] for results in all_results for sample in results.get_samples("bus")
        )
        for direction in ("upload", "download")
    )
    rate = statistics.harmonic_mean((upload, download))
    rows = (
        _format_gpu_row(results, Probe(results.workload, method), rate)
        for results in all_results
        for method in GPU_METHODS
    )
    header = ("workload", "measure", "ms", *(count.replace("_", " ") for count in _COUNTS), "target", "")
    return (
        f"## Per event\n\nThe bus moves {_format_number(upload / 1e6)} GB/s up "
        f"and {_format_number(download / 1e6)} GB/s down.\n\n" + _format_table(header, rows)
    )


def format_report(all_results: Sequence[Results], measures: Sequence[str]) -> str:
    samples = (sample for results in all_results for samples in results.samples.values() for sample in samples)
    devices = dict.fromkeys(_escape_markdown(sample["device"]) for sample in samples if "device" in sample)
    parts = [f"Device: {'; '.join(devices)}"] if devices else []
    rows = [
        _format_comparison_row(results, comparison)
        for measure in measures
        for results in all_results
        for comparison in list_comparisons(results.workload, measure)
    ]
    if rows:
        parts.append(
            _format_table(("workload", "rows", "measure", "ms", "against", "reference ms", "ratio", "target", ""), rows)
        )
    enqueued = [results for results in all_results if not results.workload.is_digi_batch]
    if "gpu" in measures and enqueued:
        parts.append(_format_gpu_section(enqueued))
    if "scratch" in measures:
        parts.append(
            "## Scratch\n\n"
            + _format_table(("workload", "bytes", "per row", "target", ""), map(_format_scratch_row, all_results))
        )
    if "passes" in measures:
        parts += map(_format_passes, enqueued)
    return "\n\n".join(parts)
