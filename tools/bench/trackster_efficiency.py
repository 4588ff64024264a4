#!/usr/bin/env python3
"""Measures how often the chain separates two showers of equal energy, against their distance. Needs numpy.

Prints a Markdown table. docs/efficiency.md defines the quantities.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).with_name("workloads")))
import make_shower_hits as generator  # type: ignore[import-not-found]

Array = NDArray[Any]

ETA = 2.0


class Rates(NamedTuple):
    efficiency: float
    merge_rate: float
    energy_fraction: float


def make_pair(rng: np.random.Generator, particle: str, energy: float, separation: float) -> dict[str, Array]:
    """Returns the hits of two showers in one endcap, whose axes are `separation` apart in its first layer."""
    deposits = generator.develop_showers(rng, np.full(2, energy), np.full(2, particle == "hadron"))
    centre, direction = np.exp(2j * np.pi * rng.random(2))
    slope = centre / np.sinh(ETA) + (deposits["truth"] - 0.5) * direction * separation / generator.LAYER_Z[0]
    deposits["layer"] %= generator.LAYERS_PER_SIDE
    deposits["position"] += (slope - deposits["slope"]) * generator.LAYER_Z[deposits["layer"]]
    return dict(generator.sum_deposits(rng, [deposits]))


def find_tracksters(program: str, events: list[dict[str, Array]]) -> list[Array]:
    """Returns the trackster of each hit, for each event."""
    sizes = [len(event["x"]) for event in events]
    columns: dict[str, Any] = {name: np.concatenate([event[name] for event in events]) for name in events[0]}
    columns["event"] = np.repeat(range(len(events)), sizes)
    with tempfile.TemporaryDirectory() as directory:
        hits, result = Path(directory, "hits.npz"), Path(directory, "result.npz")
        np.savez(hits, **columns)
        command = [program, "tracksters", str(hits), "--from-hits", "--hits", str(result), "-o", "/dev/null"]
        if (process := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise SystemExit(process.stderr)
        with np.load(result) as table:
            return np.split(table["tracksterId"], np.cumsum(sizes)[:-1])


def score_event(trackster_ids: Array, hits: dict[str, Array]) -> Rates:
    energies = [hits["weight"] * (hits["truth"] == shower) for shower in range(2)]
    fractions = np.array([np.bincount(trackster_ids + 1, row, 2)[1:] / row.sum() for row in energies])
    best_fractions = fractions.max(1)
    is_merged = (fractions > 0.5).all(0).any()
    return Rates(0 if is_merged else np.mean(best_fractions > 0.5), float(is_merged), best_fractions.mean())


def measure_rates(program: str, particle: str, energy: float, separation: float, event_count: int) -> Rates:
    rng = np.random.default_rng(1)
    events = [make_pair(rng, particle, energy, separation) for _ in range(event_count)]
    return Rates(*np.mean([*map(score_event, find_tracksters(program, events), events)], 0))


def draw_rates(path: Path, separations: list[float], rates: dict[str, list[Rates]]) -> None:
    import matplotlib.figure

    figure = matplotlib.figure.Figure((9, 3.4), layout="constrained")
    for index, (axes, label) in enumerate(zip(figure.subplots(1, 2), ["efficiency", "merge rate"], strict=True)):
        for sample, points in rates.items():
            axes.plot(separations, [point[index] for point in points], "o-", label=sample)
        axes.set(xlabel="separation in the first layer [cm]", ylabel=label, ylim=(-0.03, 1.03))
        axes.grid(alpha=0.3)
        axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hgclue"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--program", default="hgclue-run", help="the path of hgclue-run")
    parser.add_argument("--events", type=int, default=100, help="the pairs of showers for each point")
    parser.add_argument(
        "--particles", choices=["photon", "hadron"], nargs="+", default=["photon", "hadron"], help="the shower shapes"
    )
    parser.add_argument("--energies", type=float, nargs="+", default=[5, 50], help="of each shower, in GeV")
    parser.add_argument("--separations", type=float, nargs="+", default=[1, 2, 2.5, 3, 4, 5, 7, 10], help="in cm")
    parser.add_argument("--plot", type=Path, help="also draw the rates to this .svg or .png file; needs matplotlib")
    args = parser.parse_args()
    if min(args.events, *args.energies) < 1:
        parser.error(f"--events ({args.events}) and --energies ({min(args.energies):g}) must be at least 1")
    rates = {
        f"{particle}, {energy:g} GeV": [
            measure_rates(args.program, particle, energy, separation, args.events) for separation in args.separations
        ]
        for particle in args.particles
        for energy in args.energies
    }
    print("| showers | separation [cm] | efficiency | merge rate | energy fraction |\n" + "| --- " * 5 + "|")
    for sample, points in rates.items():
        for separation, point in zip(args.separations, points, strict=True):
            print(f"| {sample} | {separation:g} |", *(f"{value:.3f} |" for value in point))
    if args.plot:
        draw_rates(args.plot, args.separations, rates)


if __name__ == "__main__":
    main()
