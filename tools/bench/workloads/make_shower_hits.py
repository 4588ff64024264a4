#!/usr/bin/env python3
"""Write a synthetic HGCal event of silicon and scintillator hits as CSV, grouped by detector and layer.

Not a physics simulation. Showers point from the origin through 47 layers per endcap, over uncorrelated pile-up and
noise, some of which fails the cut of 3 sigma. `truth` is the shower with the largest deposit in the hit, or -1. Needs
numpy.
"""

import argparse
import sys
from typing import Any

import numpy as np
from make_hits import (  # type: ignore[import-not-found]
    COARSE_NOISE,
    COARSE_PITCH,
    FINE_NOISE,
    FINE_PITCH,
    FINE_RADIUS,
    LAYERS_PER_SIDE,
    find_nearest_cell,
)
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

EM_LAYER_COUNT, FIRST_SCINTILLATOR_LAYER = 26, 33
LAYER_Z = np.r_[np.linspace(322, 362, EM_LAYER_COUNT), 368 + 6.3 * np.arange(11), 439.2 + 8.2 * np.arange(10)]  # cm
MIN_ETA, MAX_ETA = 1.5, 3.0
SCINTILLATOR_MIN_RADIUS, RING_TILE_COUNT, SCINTILLATOR_NOISE = 140.0, 288, 0.008
TILE_WIDTH = 2 * np.pi / RING_TILE_COUNT  # in phi, and in the logarithm of the radius
SPEED_OF_LIGHT = 29.9792458  # cm/ns
DEPOSIT_ENERGY = 0.022  # GeV, on average
MIN_TIMED_ENERGY = 0.05
READOUT_CUT = 2.5  # sigma
PILEUP_BLOBS_PER_SHOWER, NOISE_HITS_PER_SHOWER = 14, 25


def sample_slopes(rng: np.random.Generator, count: int) -> NDArray[np.complex128]:
    """(x + iy) / |z| of directions that are uniform in eta and phi."""
    slopes: NDArray[np.complex128] = np.exp(1j * rng.uniform(-np.pi, np.pi, count))
    slopes /= np.sinh(rng.uniform(MIN_ETA, MAX_ETA, count))
    return slopes


def make_deposits(
    rng: np.random.Generator, source_count: int, source: NDArray[Any], depth: NDArray[Any], spread: NDArray[Any]
) -> Columns:
    """Each of the sources has a direction, an endcap and a time. The arrays have an entry per deposit."""
    offset = spread * (rng.normal(size=source.size) + 1j * rng.normal(size=source.size))
    slope = sample_slopes(rng, source_count)[source]
    return {
        "slope": slope,
        "position": slope * LAYER_Z[depth] + offset,
        "layer": depth + LAYERS_PER_SIDE * rng.integers(2, size=source_count)[source],
        "energy": rng.exponential(DEPOSIT_ENERGY, source.size),
        "delay": rng.normal(0, 0.18, source_count)[source],
        "truth": np.full(source.size, -1),
    }


def make_showers(rng: np.random.Generator, count: int) -> Columns:
    energy, is_hadron = np.minimum(3 * (1 + rng.pareto(1.3, count)), 500), rng.random(count) < 0.4
    return develop_showers(rng, energy, is_hadron)


def develop_showers(rng: np.random.Generator, energy: NDArray[Any], is_hadron: NDArray[Any]) -> Columns:
    count = len(energy)
    first_depth = np.where(is_hadron, np.minimum(rng.exponential(16, count), 40), 0)
    shape, scale = np.where(is_hadron, 2, 3 + 0.5 * np.log(energy)), np.where(is_hadron, 2.5, 2)
    shower = np.repeat(np.arange(count), rng.poisson(energy / DEPOSIT_ENERGY))
    depth = (first_depth[shower] + rng.gamma(shape[shower], scale[shower])).astype(int)
    shower, depth = shower[depth < LAYERS_PER_SIDE], depth[depth < LAYERS_PER_SIDE]
    spread = np.where(is_hadron[shower], 1.2, 0.7) * np.where(rng.random(shower.size) < 0.3, 3, 1)
    return make_deposits(rng, count, shower, depth, spread) | {"truth": shower}


def make_pileup(rng: np.random.Generator, count: int, mean_deposit_count: float, mean_depth: float) -> Columns:
    """Blobs on one layer each."""
    blob = np.repeat(np.arange(count), rng.geometric(1 / mean_deposit_count, count))
    depth = rng.exponential(mean_depth, count).astype(int) % LAYERS_PER_SIDE
    return make_deposits(rng, count, blob, depth[blob], np.full(blob.size, 0.8))


def locate_cells(position: NDArray[Any], layer: NDArray[Any]) -> Columns:
    """The columns that the cell of each position determines."""
    depth, radius = layer % LAYERS_PER_SIDE, np.abs(position)
    is_tile, is_fine = (depth >= FIRST_SCINTILLATOR_LAYER) & (radius > SCINTILLATOR_MIN_RADIUS), radius < FINE_RADIUS
    pitch = np.where(is_fine, FINE_PITCH, COARSE_PITCH)
    q, r = find_nearest_cell(position.real, position.imag, pitch)
    ieta = np.where(is_tile, np.log(radius / SCINTILLATOR_MIN_RADIUS) // TILE_WIDTH, 0).astype(int)
    iphi = np.where(is_tile, np.angle(position) // TILE_WIDTH % RING_TILE_COUNT, 0).astype(int)
    tile_centre = SCINTILLATOR_MIN_RADIUS * np.exp((ieta + 0.5 + 1j * (iphi + 0.5)) * TILE_WIDTH)
    centre = np.where(is_tile, tile_centre, pitch * (q + r * np.exp(1j * np.pi / 3)))
    z = np.where(layer < LAYERS_PER_SIDE, -1, 1) * LAYER_Z[depth]
    cell = np.where(is_tile, 1 << 28 | ieta << 10 | iphi, is_fine.astype(int) << 20 | (q + 512) << 10 | (r + 512))
    return {
        "x": centre.real,
        "y": centre.imag,
        "z": z,
        "layer": layer,
        "sigma_noise": np.where(is_tile, SCINTILLATOR_NOISE, np.where(is_fine, FINE_NOISE, COARSE_NOISE)),
        "detid": cell | layer << 21,
        "class_index": np.where(is_tile, 2, depth >= EM_LAYER_COUNT),
        "eta": np.arcsinh(z / np.abs(centre)),
        "phi": np.angle(centre),
        "ieta": ieta,
        "iphi": iphi,
    }


def make_event(rng: np.random.Generator, shower_count: int) -> Columns:
    parts = [
        make_showers(rng, shower_count),
        make_pileup(rng, PILEUP_BLOBS_PER_SHOWER * shower_count, 8, 14),
        make_pileup(rng, NOISE_HITS_PER_SHOWER * shower_count, 1, 200),
    ]
    return sum_deposits(rng, parts)


def sum_deposits(rng: np.random.Generator, parts: list[Columns]) -> Columns:
    """The hits that pass the readout cut."""
    order = np.argsort(-np.concatenate([part["energy"] for part in parts]), kind="stable")
    deposits = {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}
    cells = locate_cells(deposits["position"], deposits["layer"])
    _, largest, hit_index = np.unique(cells["detid"], return_index=True, return_inverse=True)
    hits = {name: values[largest] for name, values in cells.items()}
    weight = np.bincount(hit_index, deposits["energy"]).astype(float)
    has_time, time_error = (hits["class_index"] < 2) & (weight > MIN_TIMED_ENERGY), np.hypot(0.02, 0.005 / weight)
    flight_time = np.hypot(np.hypot(hits["x"], hits["y"]), hits["z"]) / SPEED_OF_LIGHT
    hits |= {
        "weight": weight,
        "time": np.where(has_time, rng.normal(flight_time + deposits["delay"][largest], time_error), -99),
        "time_error": np.where(has_time, time_error, -1),
        "truth": deposits["truth"][largest],
    }
    rows = rng.permutation(np.flatnonzero(weight >= READOUT_CUT * hits["sigma_noise"]))
    rows = rows[np.argsort(hits["detid"][rows] >> 21, kind="stable")]
    return {name: values[rows] for name, values in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--showers", type=int, default=2000, help="2000 gives about 370,000 hits, as pile-up 200 does")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shuffle", action="store_true", help="write the hits in random order")
    args = parser.parse_args()
    if args.showers < 0 or args.seed < 0:
        parser.error(f"--showers ({args.showers}) and --seed ({args.seed}) must not be negative")
    rng = np.random.default_rng(args.seed)
    hits = make_event(rng, args.showers)
    rows = np.column_stack(list(hits.values()))
    formats = ["%.7g" if values.dtype.kind == "f" else "%d" for values in hits.values()]
    rows = rng.permutation(rows) if args.shuffle else rows
    np.savetxt(sys.stdout, rows, fmt=formats, delimiter=",", header=",".join(hits), comments="")


if __name__ == "__main__":
    main()
