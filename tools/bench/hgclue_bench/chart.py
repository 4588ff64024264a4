"""A bar chart of the blocking call's speed over the baselines."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .plan import list_comparisons
from .results import Results


def save_chart(all_results: Sequence[Results], path: Path) -> None:
    all_results = [results for results in all_results if results.workload.against is None]
    speeds = [results.compute_ratio(list_comparisons(results.workload, "call")[0]) for results in all_results]
    figure = Figure(figsize=(7, 1.2 + 0.3 * len(all_results)), layout="constrained")
    axes = figure.subplots()
    axes.barh(
        [f"{results.workload.name}: {speed:.1f}" for results, speed in zip(all_results, speeds, strict=True)], speeds
    )
    axes.axvline(1, color="grey", linestyle=":", label="baseline")
    axes.invert_yaxis()
    axes.set_xlabel("speed of the blocking call, as a multiple of the baseline's")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    # Keeps text as SVG text, and makes the file reproducible.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "hgclue"}):
        figure.savefig(path, format="svg", metadata={"Date": None})
